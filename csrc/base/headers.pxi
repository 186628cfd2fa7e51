# The C headers, as Cython sees them. They describe each name.

cdef extern from "Python.h" nogil:
    void *PyUnicode_DATA(object text)
    int PyUnicode_KIND(object text)
    Py_UCS4 PyUnicode_READ(int width, void *data, Py_ssize_t at)
    bint Py_UNICODE_ISSPACE(Py_UCS4 code)
    bint Py_UNICODE_ISUPPER(Py_UCS4 code)
    bint Py_UNICODE_ISLOWER(Py_UCS4 code)
    Py_UCS4 Py_UNICODE_TOUPPER(Py_UCS4 code)

cdef extern from "base/bits.h" nogil:
    int lowest_bit(uint64_t x)
    int highest_bit(uint32_t x)
    void prefetch_bytes(const void *start, size_t offset, size_t size)
    void ask_for_huge_pages(void *start, size_t size)
    bint is_published(const int32_t *flag)
    void publish(int32_t *flag)
    uint32_t take_ticket(int32_t *next)
    void order_stores()

cdef extern from "words/records.h" nogil:
    enum:
        MAX_UNITS, MAX_POLES
    ctypedef struct Word:
        uint64_t key, letters
        uint64_t classes[2]
        const char *vector
        float weight, idf, scale, factor, in_query
        int32_t total, entry, is_ready
        uint8_t unit_count, traits
        uint16_t flags, asks, intent
        uint32_t axes, signature
        uint32_t units[6]
        uint16_t poles[2]
        uint16_t unit_poles[6]
    ctypedef struct Sentence:
        float weight
        uint32_t size, axes, negations, alternatives

cdef extern from "score/formula.h" nogil:
    enum:
        WORDS, UNITS, UNIT_PAIRS, COVERS
        FORM, TERMS, NEGATION, ANTONYM, NUMBERS, ROLE, WORD_ORDER, QUESTION, NAMES, SUBSTITUTION, CONFLICTS
    const char *TERM_WORDS
    const char *COVER_WORDS
    const char *CONFLICT_WORDS
    const float SLACK, TOLERANCE, ORDER_ONE, OUT_OF_SLOT, UNLIKE_SWAP, OTHER_LINK, NUMBER_SOFTNESS, TOP_LEVEL
    ctypedef struct Weights:
        float *terms
        float *penalties
        double grams[3]
        float thesaurus, sharpness, characters, floor, chance, chance_length, conflict_start, conflict_full
        float contradiction_ceiling
        float *covers
        float relevance_floor, saturation, saturation_length, focus, code_weight, midpoint, zero, one
    ctypedef struct Profile:
        float weight, size, order_scale, stretch
    ctypedef struct Sums:
        float matched, shared, order
    ctypedef struct Finding:
        float strength
        int a, b
        bint is_plain
    ctypedef struct Blend:
        float cosine, listed, cubed, steep
    Blend blend_of(const Weights *w, bint both_know)
    float fuse(Blend blend, float cosine, float listed)
    float with_spelling(const Weights *w, float fused, float common_characters)
    float level_error(const Weights *w, Profile a, Profile b)
    bint needs_exact_matches(const Weights *w, Profile a, Profile b, float spread)
    Profile profile_of(const Weights *w, float weight, float size, int length)
    float most_matched(Profile a, Profile b)
    float form_term(Profile a, Profile b, Sums sums)
    int32_t order_product(float a, float b)
    float term(const Weights *w, Profile a, Profile b, Sums sums, int which)
    float chance_of(Profile a, Profile b)
    float base_score(const Weights *w, Profile a, Profile b, Sums sums)
    float base_bound(const Weights *w, Profile a, Profile b, Sums most)
    Sums rates_for(Profile query, Profile text)
    float gain_of(const Weights *w, Sums rates, Sums sums)
    float bound_without_gains(const Weights *w, Profile query, Profile least, Sums rates, Sums granted)
    float bound_per_gain(Profile query, Profile least)
    float fade_of(const Weights *w, float base, int kind)
    float conflict_factor(const Weights *w, float base, int kind, Finding found)
    float contradicted(float best_match)
    float unmatched(float weight, float best_match)
    float most_after(const Weights *w, int kind, float strength)
    float most_lost(const Weights *w, int which, float stretch, float threshold)
    float most_missed(const Weights *w, float stretch, float threshold, float form)
    float least_without_thesaurus(const Weights *w, float match)
    float final_score(const Weights *w, float base, const Finding *findings)
    float saturated(const Weights *w, float count, int length)
    float softened(const Weights *w, float best_match)
    float focus_factor(const Weights *w, float query_weight, float text_weight)
    float relevance_of(const Weights *w, float covered, float query_weight, float text_weight)
    float leaning(int against, int rest, int length)
    float opposed_factor(const Weights *w, float share)
    float scaled(const Weights *w, float raw)
    float least_raw(const Weights *w, float score)
    float scale_slope(const Weights *w, float raw)
    float least_raw_with_slope(const Weights *w, float slope)

cdef extern from "simd/kernels.h" nogil:
    enum:
        GROUP, TILE, AHEAD, MOST_INT8_DIMS, INT8_MAX_VALUE, INT8_BIAS
    ctypedef struct Profiles:
        const float *fields
        size_t stride
    Profile profile_at(Profiles columns, size_t at)
    ctypedef struct Kernels:
        const char *name
        void (*row_i8)(const Word *, const Word **, size_t, size_t, float *) noexcept nogil
        void (*row_f32)(const Word *, const Word **, size_t, size_t, float *) noexcept nogil
        size_t (*contenders)(const Weights *, const float *, const Word **, size_t, size_t, const float *, float,
                             float *, uint32_t *) noexcept nogil
        void (*cosines_i8)(const Word *, size_t, size_t, const uint8_t *, const float *, float *, size_t) noexcept nogil
        void (*cosines_f32)(const Word *, size_t, size_t, const float *, float *, size_t) noexcept nogil
        void (*max_rows)(const float *, const uint32_t *, size_t, size_t, float *) noexcept nogil
        void (*blend)(float *, const float *, const float *, size_t) noexcept nogil
        size_t (*to_levels)(const float *, size_t, float, uint16_t *, uint32_t *) noexcept nogil
        void (*best_matches)(const uint16_t *, const uint32_t *, const int64_t *, size_t, uint16_t *) noexcept nogil
        void (*weighted_sums)(const uint16_t *, const uint32_t *, const float *, const int64_t *, size_t, float,
                              float *, size_t) noexcept nogil
        void (*flush)() noexcept nogil
        void (*transpose)(const float *, float *, size_t) noexcept nogil
        void (*add_overlap)(const float *, size_t, float, bint, int32_t *) noexcept nogil
        void (*finish)(const Weights *, Profile, Profiles, size_t, int32_t *, int32_t *, const float *, float *,
                       size_t) noexcept nogil
        size_t (*at_least)(const float *, size_t, float, uint32_t *) noexcept nogil
        void (*spread)(const float *, size_t, size_t, float *, size_t, float *) noexcept nogil
        uint64_t (*count_hits)(const uint8_t *, const uint16_t *, size_t, const int16_t *, int16_t,
                               int16_t *) noexcept nogil
        void (*add_plane)(const uint8_t *, size_t, uint16_t, int16_t *) noexcept nogil
    const Kernels *supported_kernels(int rank)
