# The C records and primitives, as Cython sees them. The headers describe each.

cdef extern from "base/bits.h" nogil:
    int lowest_bit(uint64_t x)
    int highest_bit(uint32_t x)
    void prefetch_bytes(const void *start, size_t offset, size_t size)

cdef extern from "simd/kernels.h" nogil:
    enum:
        MAX_UNITS
        MAX_POLES
        MARK_SHIFT
        GROUP
        TILE
        MOST_INT8_DIMS
        INT8_MAX_VALUE
        INT8_BIAS
        OF_WORD
        OF_FORM
        OF_ORDER
        FULL_SHARE
    const uint32_t TOKEN_ID
    const float ORDER_ONE

    ctypedef struct Word:
        uint64_t key, spelling
        float weight, idf, scale
        int32_t total, entry
        uint32_t units[6]
        uint16_t poles[2]
        uint16_t unit_poles[6]
        uint16_t unit_count, flags

    ctypedef struct Sentence:
        float weight
        uint32_t size, axes, numbers, negations

    ctypedef struct Mix:
        float form, order, semantic, floor

    ctypedef struct Profile:
        float weight, size, order_scale, stretch

    ctypedef struct Profiles:
        const float *weight
        const float *size
        const float *order_scale
        const float *stretch

    ctypedef struct Query:
        float weight, size, heaviest

    ctypedef struct Kernels:
        const char *name
        int32_t (*dot_i8)(const int8_t *, const int8_t *, size_t) noexcept nogil
        float (*dot_f32)(const float *, const float *, size_t) noexcept nogil
        void (*cosines_i8)(const Word *, const int8_t *, size_t, size_t, const uint8_t *, const float *,
                           float *, size_t) noexcept nogil
        void (*cosines_f32)(const float *, size_t, size_t, const float *, float *, size_t) noexcept nogil
        void (*max_rows)(const float *, const uint32_t *, size_t, size_t, float *) noexcept nogil
        void (*blend)(float *, const float *, const float *, size_t) noexcept nogil
        void (*best_matches)(const float *, const uint32_t *, const int64_t *, size_t, float, float *) noexcept nogil
        void (*weighted_sums)(const float *, const uint32_t *, const float *, const int64_t *, size_t,
                              float *, size_t) noexcept nogil
        void (*flush)() noexcept nogil
        void (*add_transposed)(const float *, float *, size_t) noexcept nogil
        void (*finish)(const Mix *, const Profile *, const Profiles *, size_t,
                       int32_t *, int32_t *, float *) noexcept nogil
        size_t (*at_least)(const float *, size_t, float, uint32_t *) noexcept nogil
        void (*summarise)(const float *, size_t, size_t, const float *, float, float *, float *) noexcept nogil
        void (*bound)(const Mix *, const Query *, const uint64_t *, const Sentence *, size_t,
                      float *, float *) noexcept nogil

    const Kernels *supported_kernels(int rank)
