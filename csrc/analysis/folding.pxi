# Normalising: width, letter case, traditional and variant characters, invisible ones, and spaces inside Chinese.

cpdef enum Kind:
    SKIP    # spaces and most punctuation
    BREAK   # punctuation that ends a clause
    HAN
    LETTER
    DIGIT
    SYMBOL  # emoji, currency and mathematical signs: a word each
    TARGET_OF_LINK  # no character has this kind until markup is stripped

# A character's cell has its kind in the low bits, then these, and from bit 8 on itself XOR what it folds to.
cpdef enum Cell:
    KIND_BITS = 7
    EXPANDS = 8    # to any number of characters: the high bits say where those start
    COMBINES = 16  # perhaps with the one before it
    VARIES = 32    # in some words it stands for another
    IS_WIDE = 64   # a Chinese comma, which parts no thousands
    MAY_BE_MARKUP = 128  # a text without such a character has no tag, entity or Markdown link

cdef enum:
    MARGIN = 8  # zeros on either side of a folded text, so that neighbours can always be looked at


@cython.final
cdef class Folding:
    """The tables that scripts/build_dictionary.py makes. The last words of `spellings` stand for its `standards`."""
    cdef readonly Dictionary spellings
    cdef Dictionary pairs
    cdef list arrays
    cdef const uint32_t *pages
    cdef const uint32_t *cells
    cdef const uint32_t *expansions
    cdef const uint32_t *composed  # of each of the pairs
    cdef const uint32_t *standards
    cdef int first_variant

    def __cinit__(self, Dictionary spellings not None, Dictionary pairs not None, pages, cells, expansions, composed,
                  standards):
        self.spellings, self.pairs, self.arrays = spellings, pairs, [pages, cells, expansions, composed, standards]
        self.pages, self.cells = <const uint32_t *>address(pages, 4 * 0x1100), <const uint32_t *>address(cells)
        self.expansions, self.composed = <const uint32_t *>address(expansions), <const uint32_t *>address(composed)
        self.standards, self.first_variant = <const uint32_t *>address(standards), len(spellings) - len(standards)

    cdef inline uint32_t cell(self, uint32_t code) noexcept nogil:
        return self.cells[self.pages[code >> 8] + (code & 255)]

    def fold(self, str text not None):
        cdef Folded folded = Folded(self)
        cdef Raw raw = Raw(PyUnicode_DATA(text), PyUnicode_KIND(text), len(text), False)
        if len(text) > LONGEST_TEXT:  # no text can hold it
            return text
        folded.read(&raw, 0, raw.length, True)
        return folded.string(0, folded.size)

    def size(self, str text not None):
        """How many characters the text has once its ligatures and the like are expanded."""
        cdef const void *data = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        cdef Py_ssize_t at, size = 0
        cdef const uint32_t *more
        cdef uint32_t cell
        for at in range(len(text)):
            cell = self.cell(PyUnicode_READ(width, data, at))
            size += 1
            if cell & EXPANDS:
                more = self.expansions + (cell >> 8)
                while more[0] and more[1]:
                    size += 1
                    more += 1
        return size

    def changeable(self, Strings words not None):
        """The places of those that folding may change."""
        cdef size_t at, i
        cdef uint32_t seen
        places = []
        for i in range(words.count):
            at = seen = 0
            while at < words.size_of(i):
                seen |= self.cell(next_code(words.start(i), &at)) | VARIES * (words.start(i)[at - 1] == 32)
            if seen & ~MAY_BE_MARKUP > KIND_BITS:
                places.append(i)
        return places


@cython.final
cdef class Folded:
    """One text at a time."""
    cdef Folding tables
    cdef Buffer code_room, kind_room, origin_room, path
    cdef Py_UCS4 *codes
    cdef uint8_t *kinds
    cdef int *origins  # where each character stood in the user's text
    cdef int size, seen  # `seen` has the bits of all their cells
    cdef int closed_gaps  # spaces between Chinese characters that were taken out

    def __cinit__(self, Folding tables not None):
        self.code_room, self.kind_room, self.origin_room, self.path = buffers(4)
        self.tables = tables

    cdef int make_room(self, size_t size) except -1 nogil:
        self.codes = <Py_UCS4 *>memset(self.code_room.reserve(4 * (size + 2 * MARGIN)), 0, 4 * MARGIN) + MARGIN
        self.kinds = <uint8_t *>memset(self.kind_room.reserve(size + 2 * MARGIN), 0, MARGIN) + MARGIN
        self.origins = <int *>self.origin_room.reserve(4 * size)
        return 0

    cdef inline void put(self, uint32_t code, uint32_t cell, int origin, bint closes_gaps) noexcept nogil:
        cdef int at = self.size, pair
        self.codes[at] = code
        if cell & COMBINES and at:
            pair = self.tables.pairs.find(self.codes + at - 1, 2)
            if pair >= 0:
                self.codes[at - 1] = self.tables.composed[pair]
                return
        elif cell & KIND_BITS == HAN and self.codes[at - 1] == " " and closes_gaps:  # as OCR leaves them
            while self.codes[at - 1] == " ":
                at -= 1
            at = at if self.kinds[at - 1] == HAN else self.size
            self.closed_gaps += at < self.size
        self.codes[at], self.kinds[at], self.origins[at] = code, cell & KIND_BITS, origin
        self.size, self.seen = at + 1, self.seen | cell

    cdef inline int read_plain(self, const Raw *raw, int start, int stop) noexcept nogil:
        """Up to the first character that needs more than its cell, which most texts lack. Gives that place."""
        cdef const uint16_t *given = <const uint16_t *>raw.data + start
        cdef const uint32_t *pages = self.tables.pages
        cdef const uint32_t *cells = self.tables.cells
        cdef Py_UCS4 *codes = self.codes
        cdef uint8_t *kinds = self.kinds
        cdef int *origins = self.origins
        cdef uint32_t cell, code, seen = 0
        cdef int size = 0
        while size < stop - start:
            cell = cells[pages[given[size] >> 8] + (given[size] & 255)]
            code = given[size] ^ cell >> 8
            if cell & (EXPANDS | COMBINES) or code == 32:
                break
            codes[size], kinds[size], origins[size] = code, cell & KIND_BITS, start + size
            size, seen = size + 1, seen | cell
        self.size, self.seen = size, seen
        return start + size

    cdef int read(self, const Raw *raw, int start, int stop, bint closes_gaps) except -1 nogil:
        cdef uint32_t code, cell
        cdef const uint32_t *more
        cdef int at
        self.make_room(stop - start)
        self.closed_gaps = 0
        for at in range(self.read_plain(raw, start, stop if raw.width == 2 else start), stop):
            code = PyUnicode_READ(raw.width, raw.data, at)
            cell = self.tables.cell(code)
            if not cell & EXPANDS:
                self.put(code ^ cell >> 8, cell, at, closes_gaps)
                continue
            more = self.tables.expansions + (cell >> 8)
            self.make_room(self.size + LONGEST_ENTRY + stop - at)
            while more[0]:
                self.put(more[0], self.tables.cell(more[0]), at, closes_gaps)
                more += 1
        self.end_at(self.size)
        return self.respell() if self.seen & VARIES else 0

    cdef inline void end_at(self, int size) noexcept nogil:
        self.size = size
        memset(self.codes + size, 0, 4 * MARGIN)
        memset(self.kinds + size, 0, MARGIN)

    cdef int respell(self) except -1 nogil:
        """乾淨 is 干净 and 睡不著 is 睡不着, while 王乾 and 著名 stay: the likeliest cut tells."""
        cdef Step *steps = self.tables.spellings.best_path(self.codes, self.size, None, self.path)
        cdef Py_UCS4 standard[LONGEST_ENTRY]
        cdef int at = 0
        while at < self.size:
            if steps[at].id >= self.tables.first_variant:
                self.tables.spellings.spell(self.tables.standards[steps[at].id - self.tables.first_variant], standard)
                memcpy(self.codes + at, standard, 4 * steps[at].length)
            at += steps[at].length
        return 0

    cdef inline int run_end(self, int at, int stop) noexcept nogil:
        cdef int kind = self.kinds[at]
        while at < stop and self.kinds[at] == kind:
            at += 1
        return at

    cdef str string(self, int start, int stop):
        return PyUnicode_FromKindAndData(4, self.codes + start, stop - start)
