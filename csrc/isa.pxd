from pysim._core.kernels cimport Kernels


cdef const Kernels *kernels() except NULL
