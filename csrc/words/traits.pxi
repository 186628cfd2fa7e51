# What kind of word a word is, as the bundled dictionary has it.

cpdef enum Trait:
    NAME = 1
    VERB = 2
    ABBREVIATED = 4  # it has a short form, and so is never split
    LATIN = 8        # not stored: it starts with a to z


@cython.final
cdef class Traits:
    cdef Dictionary words
    cdef object array
    cdef const uint8_t *by_id

    def __cinit__(self, Dictionary words not None, traits):
        self.words, self.array, self.by_id = words, traits, <const uint8_t *>address(traits, len(words))

    cdef inline int of_codes(self, const Py_UCS4 *codes, int length) noexcept nogil:
        cdef int id = self.words.find(codes, length)
        return self.by_id[id] if id >= 0 else 0

    cdef int of(self, const char *text, size_t size) noexcept nogil:
        cdef uint32_t node = 0
        cdef size_t at = 0
        cdef int id = -1
        while at < size and (node or not at):
            id = self.words.follow(&node, next_code(text, &at))
        return LATIN if size and 97 <= text[0] <= 122 else self.by_id[id] if id >= 0 else 0

    def __getitem__(self, str word not None):
        cdef bytes text = word.encode("utf-8", "replace")
        return self.of(text, len(text))
