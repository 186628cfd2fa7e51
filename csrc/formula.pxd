from pysim._core.encoded cimport Text
from pysim._core.fusion cimport Fusion
from pysim._core.kernels cimport Mix, Profile

cdef enum:  # the kinds of conflict
    NEGATION
    ANTONYM
    NUMBERS
    ROLE
    WORD_ORDER
    SUBSTITUTION
    CONFLICTS


cdef class Formula:
    cdef readonly Fusion fusion
    cdef Mix mix
    cdef bint by_characters
    cdef double gram_weights[3]
    cdef double chance, chance_length, conflict_start, conflict_full
    cdef double penalties[6]
    cdef float gate

    cdef Profile profile(self, const Text *text) noexcept nogil
    cdef double combine(self, const Profile *a, const Profile *b, double form, double order,
                        double semantic) noexcept nogil
    cdef double most_after(self, int conflict) noexcept nogil
    cdef double fade(self, double base) noexcept nogil
