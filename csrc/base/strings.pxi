# Many strings in two arrays, so that they can be memory-mapped and still be looked up.


@cython.final
cdef class Strings:
    """UTF-8 bytes end to end, and where each string starts."""
    cdef readonly object blob, offsets
    cdef const char *data
    cdef const int64_t *starts
    cdef Py_ssize_t count
    cdef Buffer slots
    cdef size_t mask

    def __cinit__(self, blob, offsets):
        self.slots = Buffer()
        self.blob = np.ascontiguousarray(blob, np.uint8)
        self.offsets = np.ascontiguousarray(offsets, np.int64)
        self.count = self.offsets.size - 1
        if (self.offsets.ndim != 1 or not 0 <= self.count < 2 ** 30 or self.offsets[0] != 0
                or self.offsets[self.count] != self.blob.size
                or (self.offsets[1:] < self.offsets[:self.count]).any()):
            raise ValueError("the offsets of its strings are out of order")
        self.data = <const char *>address(self.blob)
        self.starts = <const int64_t *>address(self.offsets)

    def __reduce__(self):
        return Strings, (self.blob, self.offsets)

    @staticmethod
    def pack(strings):
        encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
        return Strings(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)]))

    def __len__(self):
        return self.count

    def __getitem__(self, Py_ssize_t i):
        if not 0 <= i < self.count:
            raise IndexError(i)
        return PyUnicode_DecodeUTF8(self.data + self.starts[i], self.starts[i + 1] - self.starts[i], "surrogatepass")

    def __iter__(self):
        return map(self.__getitem__, range(self.count))

    def take(self, rows):
        rows = np.ascontiguousarray(rows, np.int64)
        if ((rows < 0) | (rows >= self.count)).any():
            raise IndexError("no such string")
        offsets = np.concatenate([[0], np.cumsum(self.offsets[rows + 1] - self.offsets[rows])])
        blob = np.empty(offsets[len(rows)], np.uint8)
        cdef const int64_t *chosen = <const int64_t *>address(rows)
        cdef char *out = <char *>address(blob, 0, True)
        cdef size_t i, size
        for i in range(<size_t>len(rows)):
            size = self.starts[chosen[i] + 1] - self.starts[chosen[i]]
            out = <char *>memcpy(out, self.data + self.starts[chosen[i]], size) + size
        return Strings(blob, offsets)

    def find(self, str string not None):
        """The first place that holds the string, or -1."""
        cdef bytes encoded = string.encode("utf-8", "surrogatepass")
        return self.locate(encoded, len(encoded))

    cdef int32_t *slot_of(self, const char *text, size_t size) noexcept:
        cdef int32_t *slots = <int32_t *>self.slots.data  # a place + 1, or 0
        cdef const int64_t *start
        cdef uint64_t state = size, chunk = 0
        cdef size_t at
        for at in range(size):
            chunk = chunk << 8 | <unsigned char>text[at]
            if at % 6 == 5:
                state, chunk = mix(state, chunk), 0
        at = mix(state, chunk) >> 8 & self.mask
        while slots[at]:
            start = self.starts + slots[at] - 1
            if <size_t>(start[1] - start[0]) == size and memcmp(self.data + start[0], text, size) == 0:
                break
            at = (at + 1) & self.mask
        return slots + at

    cdef int build_slots(self) except -1:
        # Built at the first look-up, with the GIL held throughout, so no thread sees half a table.
        cdef size_t size = 2
        cdef Py_ssize_t i
        cdef int32_t *slot
        while size < 2 * <size_t>self.count:
            size *= 2
        self.slots.zeroed(size * sizeof(int32_t))
        self.mask = size - 1
        for i in range(self.count):
            slot = self.slot_of(self.data + self.starts[i], self.starts[i + 1] - self.starts[i])
            if slot[0] == 0:
                slot[0] = <int32_t>(i + 1)
        return 0

    cdef Py_ssize_t locate(self, const char *text, size_t size) except -2:
        if self.mask == 0:
            self.build_slots()
        return self.slot_of(text, size)[0] - 1
