from pysim._core.conflicts cimport Judge
from pysim._core.encoded cimport Builder, Text
from pysim._core.formula cimport Formula
from pysim._core.fusion cimport Strip
from pysim._core.kernels cimport Kernels, Profile
from pysim._core.memory cimport Buffer
from pysim._core.overlap cimport Features

cdef struct Match:
    float score
    int place  # of the best match in the other text, or -1


cdef class PairScorer:
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Judge judge
    cdef Features features_a, features_b
    cdef Strip strip
    cdef Builder words_a, words_b, texts
    cdef Buffer matches, scratch, block
    cdef Text a
    cdef Profile profile_a
    cdef double form, order, semantic, base  # of the last pair

    cdef int set_left(self, const Text *a) except -1 nogil
    cdef double score(self, const Text *b) except -1 nogil
    cdef double score_with(self, const Text *b, double semantic) except -1 nogil
    cdef double match_words(self, const Text *b) except -1 nogil
    cdef int match_by_strips(self, const Text *b, Match *of_a, Match *of_b) except -1 nogil
