from pysim._core.alignment cimport Alignment
from pysim._core.fusion cimport Fusion
from pysim._core.kernels cimport Kernels
from pysim._core.memory cimport Buffer

cdef struct Finding:
    bint found
    int a, b  # a place in each text to show, or -1


cdef Finding swapped_roles(Alignment texts, Fusion fusion, const Kernels *kernels) noexcept nogil
cdef int reversed_order(Alignment texts, Buffer *scratch, Finding *finding) except -1 nogil
