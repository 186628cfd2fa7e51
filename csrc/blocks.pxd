from libc.stdint cimport int64_t, uint32_t

from pysim._core.encoded cimport Encoded, View
from pysim._core.formula cimport Formula
from pysim._core.kernels cimport Profiles
from pysim._core.memory cimport Buffer
from pysim._core.overlap cimport Postings


cdef class Block:
    cdef readonly Encoded encoded
    cdef readonly object ids
    cdef const View *view
    cdef const int64_t *id_at
    cdef const uint32_t *tokens
    cdef const float *weights  # of each token
    cdef Profiles profiles
    cdef Formula formula
    cdef Postings postings
    cdef size_t padded
    cdef Buffer buffer
