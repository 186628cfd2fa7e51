# Many strings in two arrays, so that they can be memory-mapped and still be looked up.

cdef inline uint64_t hash_bytes(const char *text, size_t size) noexcept nogil:
    cdef uint64_t state = size, chunk = 0
    cdef size_t at
    for at in range(size):
        chunk = chunk << 8 | <uint8_t>text[at]
        if at % 6 == 5:
            state, chunk = mix(state, chunk), 0
    return mix(state, chunk)


cdef inline uint32_t next_code(const char *text, size_t *at) noexcept nogil:
    """Of valid UTF-8."""
    cdef uint32_t code = <uint8_t>text[at[0]]
    cdef int more = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0), i
    code &= 0x7F >> more
    for i in range(more):
        code = code << 6 | text[at[0] + 1 + i] & 0x3F
    at[0] += 1 + more
    return code


cdef int to_utf8(const Py_UCS4 *codes, int length, char *out) noexcept nogil:
    cdef int size = 0, at, more, i
    cdef uint32_t code
    for at in range(length):
        code = codes[at]
        more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
        out[size] = <char>(code >> 6 * more | (0xFF80 >> more if more else 0))
        for i in range(more):
            out[size + more - i] = <char>(0x80 | code >> 6 * i & 0x3F)
        size += 1 + more
    return size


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
        return PyUnicode_DecodeUTF8(self.start(i), self.size_of(i), "surrogatepass")

    def __iter__(self):
        return map(self.__getitem__, range(self.count))

    def __add__(self, Strings other not None):
        return Strings(np.concatenate([self.blob, other.blob]),
                       np.concatenate([self.offsets[:self.count], other.offsets + len(self.blob)]))

    def take(self, rows):
        rows = np.ascontiguousarray(rows, np.int64)
        if ((rows < 0) | (rows >= self.count)).any():
            raise IndexError("no such string")
        offsets = np.concatenate([[0], np.cumsum(self.offsets[rows + 1] - self.offsets[rows])])
        blob = np.empty(offsets[len(rows)], np.uint8)
        cdef const int64_t *chosen = <const int64_t *>address(rows)
        cdef char *out = <char *>address(blob, 0, True)
        cdef size_t i
        for i in range(<size_t>len(rows)):
            out = <char *>memcpy(out, self.start(chosen[i]), self.size_of(chosen[i])) + self.size_of(chosen[i])
        return Strings(blob, offsets)

    cdef inline const char *start(self, Py_ssize_t i) noexcept nogil:
        return self.data + self.starts[i]

    cdef inline size_t size_of(self, Py_ssize_t i) noexcept nogil:
        return self.starts[i + 1] - self.starts[i]

    def find(self, str string not None):
        """The first place that holds the string, or -1."""
        cdef bytes encoded = string.encode("utf-8", "surrogatepass")
        self.build_slots()
        return self.slot_of(encoded, len(encoded))[0] - 1

    def first_places(self):
        """For each string, the first place that holds it."""
        self.build_slots()
        return np.array([self.slot_of(self.start(i), self.size_of(i))[0] - 1 for i in range(self.count)], np.int64)

    cdef inline void expect(self, uint64_t hash) noexcept nogil:
        prefetch_bytes(self.slots.data, 4 * (hash >> 8 & self.mask), 1)

    cdef int32_t *slot_of(self, const char *text, size_t size) noexcept nogil:
        cdef int32_t *slots = <int32_t *>self.slots.data  # a place + 1, or 0
        cdef size_t at = hash_bytes(text, size) >> 8 & self.mask
        while slots[at] and (self.size_of(slots[at] - 1) != size or memcmp(self.start(slots[at] - 1), text, size)):
            at = (at + 1) & self.mask
        return slots + at

    cdef int build_slots(self) except -1:
        # With the GIL held throughout, so no thread sees half a table.
        cdef Py_ssize_t i
        cdef int32_t *slot
        if self.mask == 0:
            self.slots.zeroed(4 * sizeof(int32_t) << highest_bit(self.count | 1))
            self.mask = (<size_t>4 << highest_bit(self.count | 1)) - 1
            for i in range(self.count):
                slot = self.slot_of(self.start(i), self.size_of(i))
                slot[0] = slot[0] or <int32_t>(i + 1)
        return 0


@cython.final
cdef class Names:
    """The rows of a table by their words. Texts are folded, so iPhone and 電腦 have iphone and 电脑 for aliases."""
    cdef readonly Strings words, aliases
    cdef object array
    cdef const int64_t *alias_rows

    def __cinit__(self, Strings words not None, dict aliases not None):
        self.words, self.aliases, self.array = words, Strings.pack(aliases), np.array([*aliases.values()], np.int64)
        self.alias_rows = <const int64_t *>address(self.array)
        self.words.build_slots()
        self.aliases.build_slots()

    cdef Py_ssize_t row_of(self, const char *word, size_t size) noexcept nogil:
        cdef Py_ssize_t row = self.words.slot_of(word, size)[0] - 1
        cdef Py_ssize_t alias = self.aliases.slot_of(word, size)[0] - 1 if row < 0 and self.aliases.count else -1
        return self.alias_rows[alias] if alias >= 0 else row

    def find(self, str word not None):
        cdef bytes encoded = word.encode("utf-8", "surrogatepass")
        return self.row_of(encoded, len(encoded))
