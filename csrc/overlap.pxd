from libc.stdint cimport int32_t, uint32_t, uint64_t

from pysim._core.encoded cimport Text
from pysim._core.formula cimport Formula
from pysim._core.memory cimport Buffer, KeyMap

cdef struct Feature:
    uint64_t key
    uint32_t value  # a count for the form term; for the order term a share of the cosine, of 2 ** 31

cdef struct Posting:
    uint32_t column, value


cdef class Features:
    cdef Formula formula
    cdef KeyMap places  # a feature's place in the list + 1
    cdef Buffer buffer, masses
    cdef Feature *items
    cdef size_t form_count, count  # the form features come first

    cdef int extract(self, const Text *text) except -1 nogil
    cdef Py_ssize_t add(self, uint64_t key) except -1 nogil
    cdef void overlap(self, Features other, int32_t *shared, int32_t *order) noexcept nogil


cdef class Postings:
    cdef KeyMap lists  # where a feature's postings start, and how many it has
    cdef Buffer buffer
    cdef size_t columns

    cdef void accumulate(self, Features features, uint32_t start, uint32_t stop,
                         int32_t *shared, int32_t *order) noexcept nogil
