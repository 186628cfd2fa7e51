# What the kernels ask of a thesaurus.

cdef struct Lanes:
    # The thesaurus entries of a strip of words, -1 for a word that it lacks and for padding.
    int32_t entries[64]
    size_t width
    float *table  # whatever the thesaurus prepares for them


cdef class Thesaurus:
    """Similarities between entries, numbered from 0. This base class is the thesaurus with none."""
    cdef float ceilings[3]  # the most that two entries score if they share no class, a broad one, or a narrow one too

    cdef void add_classes(self, int32_t entry, uint64_t *classes) noexcept nogil:
        classes[0] = classes[1] = 1

    cdef int narrow_class(self, int32_t entry, int sense) noexcept nogil:
        """-1 after the last sense."""
        return -sense

    cdef void prefetch(self, int32_t entry) noexcept nogil:
        pass

    cdef float pair(self, int32_t a, int32_t b) noexcept nogil:
        return 0

    cdef int prepare(self, const Kernels *kernels, Lanes *lanes, Buffer room) except -1 nogil:
        return 0

    cdef const float *row(self, const Kernels *kernels, const Lanes *lanes, int32_t entry, float *out) noexcept nogil:
        """One entry against prepared lanes; 0 where a lane has no entry. It is in `out`, or somewhere already."""
        cdef size_t lane
        for lane in range(lanes.width):
            out[lane] = self.pair(entry, lanes.entries[lane]) if lanes.entries[lane] >= 0 else 0
        return out
