# A text as the user wrote it, for `same`: unlike its tokens, this keeps every symbol, capital and unit.

# The classes of pysim/data/reading/same.txt, which explains them.
cpdef enum SameClass:
    CASELESS, INTERJECTION, ABOUT_SCRIPT, ABOUT_WORDS, YES_OR_NO, INTERROGATIVE, EMBEDDING, UNIVERSAL, FINAL_PARTICLE
    GREETING, ASKING, THANKS, ALIKE_PHRASE, IN_WHAT_WAY, NOT_A_WAY, ABILITY, ENDING_PHRASE, AFTER_PAUSE, EITHER_WAY
    WHAT_IS, FOR_WHAT_REASON

cdef enum:
    FULL_WIDTH_FIRST = 0xFF01
    FULL_WIDTH_LAST = 0xFF5E
    FULL_WIDTH_OFFSET = 0xFEE0  # from an ASCII character to its wide form


@cython.final
cdef class WrittenText:
    """Lists a text as its Chinese words, with a piece of its own for every other character."""
    cdef Rules rules
    cdef Lexicon lexicon
    cdef bint has_synonyms
    cdef Cutter cutter
    cdef Quantities quantities
    cdef Pieces out
    cdef const Raw *raw
    cdef Buffer spelling

    def __cinit__(self, Rules rules not None, Lexicon lexicon not None, Phrases phrases not None, bint has_synonyms):
        self.rules = rules
        self.lexicon = lexicon
        self.has_synonyms = has_synonyms
        self.cutter = Cutter(rules)
        self.quantities = Quantities(self.cutter.pieces, Alternatives(rules, self.cutter.pieces))
        self.out = Pieces(phrases)
        self.spelling = Buffer()

    cdef int read(self, const Raw *raw) except -1 nogil:
        cdef const Piece *piece
        cdef int i, done = 0
        self.raw = raw
        self.out.count = self.out.size = 0
        self.cutter.cut(raw)
        for i in range(self.cutter.pieces.count):
            piece = self.cutter.pieces.at + i
            if piece.first < done or piece.kind == BREAK:
                continue
            if piece.first > done:
                self.add_characters(done, piece.first)
            done = self.add_synonym(piece) or self.add_numeral(i) or self.add_word(piece) or piece.first
        return self.add_characters(done, raw.length)

    cdef inline int add_word(self, const Piece *piece) except -1 nogil:
        """Adds a word as it was folded, if that lost nothing. Returns where it ends in the user's text, or 0."""
        cdef const Py_UCS4 *codes = self.cutter.pieces.codes + piece.start
        cdef int length = piece.end - piece.start, end = piece.last
        if piece.kind == HAN and piece.last - piece.first == length:
            self.out.add(codes, length, HAN, piece.first, piece.last)
            return end
        if piece.kind != LETTER or not has(self.out.phrases.exact(codes, length), CASELESS):
            return 0
        if raw_code(self.raw, piece.first - 1) in "./\\_-=@$" or raw_code(self.raw, end) in "./\\_-=@(":  # It is code.
            return 0
        self.out.add(codes, length, LETTER, piece.first, piece.last)
        if raw_code(self.raw, end) == " " and is_digit(raw_code(self.raw, end + 1)):  # iPhone 15
            end += 1
        return end

    cdef inline int add_synonym(self, const Piece *piece) except -1 nogil:
        """The same for the word that stands for one of the user's synonyms."""
        if not self.has_synonyms:
            return 0
        cdef char *word = <char *>self.spelling.reserve(4 * (piece.end - piece.start))
        cdef int size = to_utf8(self.cutter.pieces.codes + piece.start, piece.end - piece.start, word)
        cdef int head = self.lexicon.rule(word, size).head
        cdef Py_UCS4 code
        cdef size_t at = 0
        if head < 0:
            return 0
        self.out.add(&code, 0, HAN, piece.first, piece.last)
        while at < self.lexicon.ruled.words.size_of(head):
            code = next_code(self.lexicon.ruled.words.start(head), &at)
            self.out.extend(&code, 1)
        return piece.last

    cdef inline int add_numeral(self, int i) except -1 nogil:
        """The same for a Chinese numeral and its unit, with the numeral in digits. No unit is converted."""
        if not self.rules.reads_numbers or (self.out.size and self.out.codes[self.out.size - 1] in "0123456789."):
            return 0
        cdef Amount amount = self.quantities.counted_numeral(i)
        if amount.value < 0:
            return 0
        cdef const Piece *first = self.cutter.pieces.at + i
        cdef const Piece *last = self.cutter.pieces.at + self.cutter.pieces.owners[amount.unit_end - 1]
        if last.last - first.first != last.end - first.start:  # Something stood between its words.
            return 0
        add_number(self.out, amount.value, 0, False)
        self.out.add(self.cutter.pieces.codes + amount.end, last.end - amount.end, HAN, 0, last.last)
        return last.last

    cdef Py_UCS4 narrowed(self, int at) noexcept nogil:
        """Returns a character in its simplified script and its plain width, or 0 for an invisible one."""
        cdef uint32_t code = raw_code(self.raw, at), cell = self.rules.folding.cell(code)
        if cell & EXPANDS:
            return code if cell >> 8 else 0
        if cell & KIND_BITS == HAN:
            return code ^ cell >> 8
        if cell & IS_WIDE and is_digit(raw_code(self.raw, at - 1)) and is_digit(raw_code(self.raw, at + 1)):
            return code  # 500，300 is two numbers, where 500,300 is one.
        return code - FULL_WIDTH_OFFSET if FULL_WIDTH_FIRST <= code <= FULL_WIDTH_LAST else code

    cdef int add_characters(self, int at, int stop) except -1 nogil:
        cdef Py_UCS4 code
        while at < stop:
            code = self.narrowed(at)
            if Py_UNICODE_ISSPACE(code) or (self.raw.is_cut and raw_code(self.raw, at) == 0):
                at = self.add_spaces(at, stop)
                continue
            if code:
                self.out.add(&code, 1, HAN if is_han(code) else BREAK if code in ",。!?;" else SYMBOL, at, at + 1)
            at += 1
        return 0

    cdef int add_spaces(self, int start, int stop) except -1 nogil:
        """Between Chinese characters they part words, and within code they may count. Returns where they end."""
        cdef Py_UCS4 code = " "
        cdef int end = start, at
        cdef bint is_only_a_cut = True
        while end < stop and (Py_UNICODE_ISSPACE(raw_code(self.raw, end)) or raw_code(self.raw, end) == 0):
            is_only_a_cut &= raw_code(self.raw, end) == 0
            end += 1
        if not self.out.size or end == self.raw.length:
            return end
        cdef int chinese_sides = is_han(self.out.codes[self.out.size - 1]) + is_han(self.narrowed(end))
        if chinese_sides == 2 and not is_only_a_cut:
            self.out.add(&code, 1, BREAK, start, end)
        if chinese_sides:
            return end
        for at in range(start, end):
            code = raw_code(self.raw, at)
            if code != "\r":
                code = code if code in "\t\n" else " "
                self.out.add(&code, 1, SYMBOL, at, at + 1)
        return end
