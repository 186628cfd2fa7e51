from libc.stdint cimport int32_t

from pysim._core.kernels cimport Kernels
from pysim._core.memory cimport Buffer


cdef struct Lanes:
    # The thesaurus entries of a strip of words, -1 for a word that it lacks and for padding.
    int32_t entries[64]
    size_t width
    Buffer table  # whatever the thesaurus prepares for them


cdef class Thesaurus:
    cdef readonly Py_ssize_t size

    cdef float pair(self, int32_t a, int32_t b) noexcept nogil
    cdef int prepare(self, const Kernels *kernels, Lanes *lanes) except -1 nogil
    cdef const float *row(self, const Kernels *kernels, const Lanes *lanes, int32_t entry, float *out) noexcept nogil
