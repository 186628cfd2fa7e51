cimport cython
from libc.stdint cimport uint32_t, uint64_t

from pysim._core.encoded cimport View
from pysim._core.kernels cimport Kernels, Word
from pysim._core.memory cimport Buffer
from pysim._core.thesaurus cimport Lanes, Thesaurus


@cython.final
cdef class Fusion:
    cdef Thesaurus thesaurus
    cdef float thesaurus_weight, sharpness, character_weight
    cdef size_t row_bytes
    cdef bint quantised

    cdef float pair(self, const Kernels *kernels, const Word *a, const char *vector_a,
                    const Word *b, const char *vector_b) noexcept nogil
    cdef float fused(self, const Kernels *kernels, const Word *a, const char *vector_a,
                     const Word *b, const char *vector_b) noexcept nogil
    cdef bint are_synonyms(self, const Kernels *kernels, const Word *a, const char *vector_a,
                           const Word *b, const char *vector_b) noexcept nogil
    cdef int accept(self, const View *view) except -1


@cython.final
cdef class Strip:
    cdef Fusion fusion
    cdef const Kernels *kernels
    cdef Lanes lanes
    cdef const Word *words[64]
    cdef size_t count
    cdef float scales[64]
    cdef Buffer packed, neighbours, block, weights, spare

    cdef int load(self, const View *view, size_t first, size_t count, size_t step) except -1 nogil
    cdef void pack(self, size_t lane, const char *vector) noexcept nogil
    cdef void fill(self, const View *view, size_t first, size_t count, float *out) noexcept nogil
    cdef void add_spelling(self, const Word *word, float *row) noexcept nogil
    cdef uint64_t *lanes_with(self, uint32_t unit) noexcept nogil
