from libc.stdint cimport int64_t


cdef class Sink:
    cdef size_t rows
    cdef float cutoff
    cdef readonly object ids

    cdef float least(self, size_t row) noexcept nogil
    cdef bint wants(self, size_t row, int64_t id) noexcept nogil
    cdef void offer(self, size_t row, int64_t id, float score) noexcept nogil
