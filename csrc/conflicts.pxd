from pysim._core.alignment cimport Alignment, Finding
from pysim._core.antonyms cimport Sides
from pysim._core.encoded cimport Text
from pysim._core.formula cimport Formula
from pysim._core.kernels cimport Kernels
from pysim._core.memory cimport Buffer


cdef class Judge:
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Alignment texts
    cdef Text a
    cdef bint prepared
    cdef Sides sides_a, sides_b
    cdef Buffer scratch
    cdef Finding findings[6]

    cdef void set_left(self, const Text *a) noexcept nogil
    cdef double final_score(self, const Text *b, double base) except -1 nogil
    cdef int find(self, const Text *b) except -1 nogil
