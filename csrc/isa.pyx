"""Which instruction set the kernels use."""
import os

from pysim._core.kernels cimport supported_kernels

cdef const Kernels *chosen = NULL


def available():
    """The names of those that this processor runs, fastest first."""
    names = []
    while supported_kernels(len(names)) != NULL:
        names.append(supported_kernels(len(names)).name.decode())
    return names


def use(str name):
    global chosen
    names = available()
    if name not in names:
        raise ValueError(f"this processor cannot run {name!r}; set PYSIM_ISA to one of {', '.join(names)}, or unset it")
    chosen = supported_kernels(names.index(name))


def active():
    return kernels().name.decode()


cdef const Kernels *kernels() except NULL:
    if chosen == NULL:
        use(os.environ.get("PYSIM_ISA", "").strip().lower() or available()[0])
    return chosen
