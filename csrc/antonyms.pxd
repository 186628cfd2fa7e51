from libc.stdint cimport uint64_t

from pysim._core.alignment cimport Alignment, Finding
from pysim._core.encoded cimport Text
from pysim._core.memory cimport Buffer, KeyMap

cdef struct Pole:
    uint64_t axis
    int side, place


cdef class Sides:
    cdef KeyMap axes  # a bit for each side that the text takes, and a bit for each that it negates outright
    cdef Buffer buffer
    cdef size_t count

    cdef int collect(self, Alignment texts, bint of_left) except -1 nogil
    cdef int add(self, const Text *text, int place, uint64_t context, int pole) except -1 nogil
    cdef int place_of(self, uint64_t axis, int sides) noexcept nogil
    cdef void oppose(self, Sides other, Finding *plain, Finding *negated) noexcept nogil
