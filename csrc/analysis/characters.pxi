# A cache of what Unicode and OpenCC say of each character, so that most texts fold in one pass.

cpdef enum Kind:
    SKIP = 0   # spaces and most punctuation
    BREAK = 1  # punctuation that ends a clause
    HAN = 2
    LETTER = 3
    DIGIT = 4
    SYMBOL = 5  # emoji, currency and mathematical signs: a word each

cdef struct Character:
    uint32_t folded  # 0 where folding depends on the neighbours, or gives no single character
    uint8_t kind


def is_chinese(Py_UCS4 code):
    return is_han(code)


@cython.final
cdef class Characters:
    """`describe_page(p)` gives (folded, kind) for the 256 characters from 256 p."""
    cdef object describe_page, fold_slowly
    cdef Character *pages[0x1100]
    cdef Buffer buffer

    def __cinit__(self, describe_page, fold_slowly):
        self.buffer = Buffer()
        self.describe_page, self.fold_slowly = describe_page, fold_slowly

    def __dealloc__(self):
        cdef int page
        for page in range(0x1100):
            free(self.pages[page])

    cdef Character *load_page(self, uint32_t page) except NULL:
        cdef Character described[256]
        cdef int at
        for at, (folded, kind) in zip(range(256), self.describe_page(page)):
            described[at] = Character(folded, kind)
        if self.pages[page] == NULL:  # another thread may have been here meanwhile
            self.pages[page] = <Character *>malloc(sizeof(described))
            if self.pages[page] == NULL:
                raise MemoryError
            for at in range(256):
                self.pages[page][at] = described[at]
        return self.pages[page]

    cpdef str fold(self, str text):
        cdef Py_UCS4 code
        cdef uint32_t folded
        cdef uint32_t *out
        cdef bint changed = False
        cdef Py_ssize_t at = 0
        for code in text:
            folded = character(self, code).folded
            if folded == 0:
                return self.fold_slowly(text)
            changed |= folded != <uint32_t>code
        if not changed:
            return text
        # Every page is loaded by now, so no Python runs while the shared buffer is in use.
        out = <uint32_t *>self.buffer.reserve(4 * len(text))
        for code in text:
            out[at] = character(self, code).folded
            at += 1
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, at)


@cython.final
cdef class CharacterSet:
    """Tells quickly where a rule written in Python has anything to do."""
    cdef uint8_t bits[0x2000]

    cdef inline bint has(self, uint32_t code) noexcept:
        return self.bits[code >> 3 & 0x1FFF] >> (code & 7) & 1

    def __cinit__(self, str members not None):
        cdef uint32_t code
        for code in map(ord, members):
            self.bits[code >> 3 & 0x1FFF] |= 1 << (code & 7)

    cdef list places_in(self, list words):
        """The places of the words that hold a member; None if there are none."""
        cdef list places = None
        cdef Py_ssize_t at
        cdef Py_UCS4 code
        for at in range(len(words)):
            for code in <str>words[at]:
                if self.has(code):
                    places = places or []
                    places.append(at)
                    break
        return places


cdef inline const Character *character(Characters table, uint32_t code) except NULL:
    cdef Character *page = table.pages[code >> 8]
    if page == NULL:
        page = table.load_page(code >> 8)
    return page + (code & 255)


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x3400 <= code < 0xA000 or 0x20000 <= code < 0x40000 or code == 0x3007
