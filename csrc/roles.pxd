from pysim._core.alignment cimport Alignment, Finding
from pysim._core.fusion cimport Fusion
from pysim._core.kernels cimport Kernels
from pysim._core.memory cimport Buffer


cdef Finding swapped_roles(Alignment texts, Fusion fusion, const Kernels *kernels) noexcept nogil
cdef int reversed_order(Alignment texts, Buffer *scratch, Finding *finding) except -1 nogil
