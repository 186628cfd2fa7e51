# Which instruction set the kernels use.

cdef const Kernels *chosen_kernels = NULL


class isa:
    @staticmethod
    def available():
        """The names of those that this processor runs, fastest first."""
        names = []
        while supported_kernels(len(names)) != NULL:
            names.append(supported_kernels(len(names)).name.decode())
        return names

    @staticmethod
    def use(str name):
        global chosen_kernels
        names = isa.available()
        if name not in names:
            raise ValueError(f"this processor cannot run {name!r}; set PYSIM_ISA to one of {', '.join(names)}, "
                             "or unset it")
        chosen_kernels = supported_kernels(names.index(name))

    @staticmethod
    def active():
        return active_kernels().name.decode()


cdef const Kernels *active_kernels() except NULL:
    if chosen_kernels == NULL:
        isa.use(os.environ.get("PYSIM_ISA", "").strip().lower() or isa.available()[0])
    return chosen_kernels
