# Numbered lists of integers, end to end.

cdef enum:
    STRIDE = 4  # values that a loop may take at a time: so many ENDs follow each list

cdef extern from "<stdint.h>":
    const uint32_t END "UINT32_MAX"


@cython.final
cdef class Lists:
    """Every value is `put` twice: once to be counted, and after `turn` to be kept."""
    cdef Buffer end_room, value_room
    cdef uint32_t *ends
    cdef uint32_t *values
    cdef size_t count

    def __cinit__(self, size_t count):
        self.end_room, self.value_room = buffers(2)
        self.count, self.ends = count, <uint32_t *>self.end_room.zeroed(4 * (count + 1))

    cdef inline void put(self, size_t number, uint32_t value) noexcept nogil:
        if self.values:
            self.values[self.ends[number + 1]] = value
        self.ends[number + 1] += 1

    cdef int turn(self) except -1 nogil:
        """The second call does nothing."""
        cdef size_t total = STRIDE, number
        if not self.values:
            for number in range(1, self.count + 1):
                self.ends[number], total = <uint32_t>total, total + self.ends[number] + STRIDE
            self.values = <uint32_t *>memset(self.value_room.reserve(4 * total), 0xFF, 4 * total)
        return 0

    cdef inline const uint32_t *at(self, size_t number) noexcept nogil:
        return self.values + self.ends[number] + STRIDE

    cdef inline uint32_t size(self, size_t number) noexcept nogil:
        return self.ends[number + 1] - self.ends[number] - STRIDE

    cdef inline size_t number_of(self, uint64_t key) noexcept nogil:
        """Where the count is a power of two. Keys may share a list."""
        return key >> 8 & self.count - 1


cdef Lists keyed_lists(size_t keys):
    return Lists(<size_t>2 << highest_bit(<uint32_t>keys | 1))
