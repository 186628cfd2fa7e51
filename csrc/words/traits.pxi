# What kind of word a word is, as the bundled dictionary has it.

cpdef enum Trait:
    NAME = 1
    VERB = 2
    ABBREVIATED = 4  # it has a short form, and so is never split
    # The rest are not stored.
    LATIN = 8        # it starts with a Latin letter
    HYPERLINK = 16   # an aside that is a URL or an @name
    FRAGMENT = 32    # these two are the kinds of alternative token; see analysis/alternatives.pxi
    RESTATEMENT = 64


cdef inline bint starts_with(const char *text, size_t size, const char *prefix) noexcept nogil:
    return size >= strlen(prefix) and memcmp(text, prefix, strlen(prefix)) == 0


cdef bint is_hyperlink(const char *text, size_t size) noexcept nogil:
    """Returns whether a word is a URL or an @name between the marks of an aside. The text is UTF-8."""
    if not starts_with(text, size, b"\xe2\x80\xb9"):
        return False
    text += 3
    size -= 3
    return (starts_with(text, size, b"http") or starts_with(text, size, b"ftp:") or starts_with(text, size, b"www.")
            or starts_with(text, size, b"@"))


cdef bint is_link_target(const char *text, size_t size) noexcept nogil:
    """Returns whether a word is the target of a Markdown link, which is an aside in round brackets."""
    return starts_with(text, size, b"\xe2\x80\xb9(")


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
        if size and (c"a" <= text[0] <= c"z" or c"A" <= text[0] <= c"Z"):
            return LATIN
        return self.by_id[id] if id >= 0 else 0

    def __getitem__(self, str word not None):
        cdef bytes text = word.encode("utf-8", "replace")
        return self.of(text, len(text))
