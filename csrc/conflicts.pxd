from pysim._core.alignment cimport Alignment
from pysim._core.encoded cimport Text
from pysim._core.formula cimport Formula
from pysim._core.kernels cimport Kernels
from pysim._core.memory cimport Buffer, KeyMap
from pysim._core.roles cimport Finding


cdef class Judge:
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Alignment texts
    cdef Text a
    cdef bint prepared
    cdef KeyMap sides_a, sides_b
    cdef Buffer scratch
    cdef Finding findings[5]

    cdef void set_left(self, const Text *a) noexcept nogil
    cdef double final_score(self, const Text *b, double base) except -1 nogil
    cdef int find(self, const Text *b) except -1 nogil
    cdef int antonyms(self, Finding *plain, Finding *negated) except -1 nogil
