from libc.stdint cimport int32_t, int64_t

from pysim._core.memory cimport Buffer


cdef class Strings:
    cdef readonly object blob, offsets
    cdef const char *data
    cdef const int64_t *starts
    cdef Py_ssize_t count
    cdef Buffer slots
    cdef size_t mask

    cdef int32_t *slot_of(self, const char *text, size_t size) noexcept
    cdef int build_slots(self) except -1
    cdef Py_ssize_t locate(self, const char *text, size_t size) except -2
