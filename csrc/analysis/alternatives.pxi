# Alternative tokens: more ways to match a text, beside its words. They follow the words, and weigh nothing there.
#
# This is Lucene's WordDelimiterGraphFilter with `preserve_original`, and its synonym filter for units. A fragment is a
# part of a word: mounted of onMounted, 3.11 of 3.11.4, 大学 of 北京大学. A restatement is a word in another spelling:
# keepalive of keep-alive, gb of G, or the 72 小时 that the user wrote where the words say 3 天.

cdef enum:
    SHORTEST_FRAGMENT = 2
    LONGEST_IDENTIFIER = 64
    # A number of so many digits is quoted by its last four; by its last six; and by its first six.
    TAIL_OF_FOUR_FROM = 7
    TAIL_OF_SIX_FROM = 12
    HEAD_OF_SIX_FROM = 15


cdef void keep_capital_units(Pieces text, const Raw *raw) noexcept nogil:
    """Restores the case of a unit such as the G of 1.5G, which is no gram."""
    cdef Py_UCS4 cased[SHORT]
    cdef Piece *piece
    cdef int i, at, length
    for i in range(1, text.count):
        piece = text.at + i
        length = piece.end - piece.start
        if piece.kind != LETTER or text.at[i - 1].kind != DIGIT or piece.is_users or length > SHORT:
            continue
        for at in range(length):
            cased[at] = as_cased(text.codes[piece.start + at], raw_code(raw, piece.first + at))
        if has(text.phrases.exact(cased, length), CASED):
            memcpy(text.codes + piece.start, cased, length * sizeof(Py_UCS4))


cdef inline bint starts_subword(const Raw *raw, int at) noexcept nogil:
    """Returns whether a capital starts a part of an identifier: the S of httpServer, and of HTTPServer."""
    if not Py_UNICODE_ISUPPER(raw_code(raw, at)):
        return False
    return Py_UNICODE_ISLOWER(raw_code(raw, at - 1)) or Py_UNICODE_ISLOWER(raw_code(raw, at + 1))


@cython.final
cdef class Alternatives:
    """Collects them in `out`, each spelt with the mark of its kind before it."""
    cdef Rules rules
    cdef Pieces text, out
    cdef const Raw *raw

    def __cinit__(self, Rules rules not None, Pieces text not None):
        self.rules = rules
        self.text = text
        self.out = Pieces(rules.phrases)

    cdef int collect(self, const Raw *raw) except -1 nogil:
        cdef const Piece *piece
        cdef int i
        self.raw = raw
        self.out.count = self.out.size = 0
        for i in range(self.text.count):
            piece = self.text.at + i
            if piece.is_users:
                continue
            if piece.kind == HAN:
                if piece.end - piece.start >= 2 * SHORTEST_FRAGMENT and self.rules.short_words:
                    self.add_halves(i, piece.start, piece.end)
            elif piece.kind == LETTER and self.rules.short_words:
                self.add_subwords(i)
                self.add_catenation(i)
            elif piece.kind == DIGIT and self.rules.reads_numbers:
                self.add_number_fragments(i)
                self.add_date_units(i)
                self.add_other_spellings(i - 1)
                self.add_other_spellings(i + 1)
        return 0

    cdef int begin(self, Py_UCS4 mark, int first, int last) except -1 nogil:
        """Starts a token with this span in the user's text. The caller extends `out` by its spelling."""
        self.out.add(&mark, 1, SYMBOL, first, last)
        return 0

    cdef int add_fragment(self, int i, int start, int end) except -1 nogil:
        """Adds these characters of a piece. Its span is exact where folding kept the piece's length."""
        cdef const Piece *piece = self.text.at + i
        if piece.last - piece.first == piece.end - piece.start:
            self.begin(FRAGMENT_MARK, piece.first + start - piece.start, piece.first + end - piece.start)
        else:
            self.begin(FRAGMENT_MARK, piece.first, piece.last)
        return self.out.extend(self.text.codes + start, end - start)

    cdef int add_halves(self, int i, int start, int end) except -1 nogil:
        """Splits a compound that was kept whole, as 上海交通大学 is, and then its halves."""
        cdef const Py_UCS4 *codes = self.text.codes
        cdef int middle
        for middle in range(start + SHORTEST_FRAGMENT, end - SHORTEST_FRAGMENT + 1):
            if self.rules.words.cuts(codes + start, middle - start) and self.rules.words.cuts(
                    codes + middle, end - middle):
                self.add_fragment(i, start, middle)
                self.add_fragment(i, middle, end)
                self.add_halves(i, start, middle)
                return self.add_halves(i, middle, end)
        return 0

    cdef int add_subwords(self, int i) except -1 nogil:
        """Splits a word where it was written with a capital, a hyphen or a space. A known word, such as GitHub, is no
        identifier."""
        cdef const Piece *piece = self.text.at + i
        cdef int start = piece.start, end = piece.start, at
        cdef bint is_separator
        if piece.last - piece.first > LONGEST_IDENTIFIER:
            return 0
        for at in range(piece.first, piece.last):
            is_separator = self.rules.folding.cell(raw_code(self.raw, at)) & KIND_BITS == SKIP and at + 1 < piece.last
            if end > start and end < piece.end and (is_separator or starts_subword(self.raw, at)):
                if start == piece.start and self.rules.words.find(self.text.codes + start, piece.end - start) >= 0:
                    return 0
                if end - start >= SHORTEST_FRAGMENT:
                    self.add_fragment(i, start, end)
                start = end
            end += not is_separator
        if start > piece.start and piece.end - start >= SHORTEST_FRAGMENT:
            self.add_fragment(i, start, piece.end)
        return 0

    cdef inline bint is_joined_to_next(self, int i, int kind) noexcept nogil:
        """Returns whether a hyphen or an underscore is all that parts a piece from a next one of this kind."""
        cdef const Piece *piece = self.text.at + i
        if i < 0 or i + 1 >= self.text.count or piece[1].kind != kind:
            return False
        return piece[1].first == piece.last + 1 and raw_code(self.raw, piece.last) in "-_"

    cdef int add_catenation(self, int i) except -1 nogil:
        """Restates keep-alive as keepalive, and the digits of HT-2024-0017 as 20240017."""
        cdef const Piece *pieces = self.text.at
        cdef int last = i
        if i and pieces[i - 1].kind == LETTER and self.is_joined_to_next(i - 1, LETTER):
            return 0
        while self.is_joined_to_next(last, LETTER):
            last += 1
        if last > i:
            self.begin(RESTATEMENT_MARK, pieces[i].first, pieces[last].last)
            self.out.extend(self.text.codes + pieces[i].start, pieces[last].end - pieces[i].start)
        if last + 3 >= self.text.count or pieces[last + 1].kind != DIGIT or pieces[last + 3].kind != DIGIT:
            return 0
        cdef const Piece *groups = pieces + last + 1
        if self.text.codes[groups[1].start] == "-" and groups[2].last - groups.first > TAIL_OF_FOUR_FROM:
            self.begin(RESTATEMENT_MARK, groups.first, groups[2].last)
            self.out.extend(self.text.codes + groups.start, groups.end - groups.start)
            self.out.extend(self.text.codes + groups[2].start, groups[2].end - groups[2].start)
        return 0

    cdef int add_number_fragments(self, int i) except -1 nogil:
        """Adds a number without its sign or its %, a version's prefixes, or a long number's ends and groups."""
        cdef const Py_UCS4 *codes = self.text.codes
        cdef int start = self.text.at[i].start, end = self.text.at[i].end, points = 0, at
        if codes[start] == "-" or codes[end - 1] == "%":
            return self.add_fragment(i, start + (codes[start] == "-"), end - (codes[end - 1] == "%"))
        for at in range(start, end):
            points += codes[at] == "."
        if points:
            if (points > 1 or (i and self.text.at[i - 1].kind == LETTER)) and end - start <= LONGEST_IDENTIFIER:
                for at in range(start, end):
                    if codes[at] == ".":
                        self.add_fragment(i, start, at)
            return 0
        if end - start >= TAIL_OF_FOUR_FROM and self.has_groups(i):
            self.add_subwords(i)
        if end - start >= TAIL_OF_FOUR_FROM:
            self.add_fragment(i, end - 4, end)
        if end - start >= TAIL_OF_SIX_FROM:
            self.add_fragment(i, end - 6, end)
        if end - start >= HEAD_OF_SIX_FROM:
            self.add_fragment(i, start, start + 6)
        return 0

    cdef inline bint has_groups(self, int i) noexcept nogil:
        cdef int at
        for at in range(self.text.at[i].first, self.text.at[i].last):
            if raw_code(self.raw, at) in " -)）":
                return True
        return False

    cdef int add_date_units(self, int i) except -1 nogil:
        """05-20 may be a month and a day, so it also matches 月 and 日."""
        cdef Py_UCS4[2] units = [ord("月"), ord("日")]
        cdef const Piece *number
        cdef int part
        if i + 2 >= self.text.count or self.text.codes[self.text.at[i + 1].start] not in "-/":
            return 0
        if i and self.text.at[i - 1].kind == SYMBOL:  # A year comes before it.
            return 0
        for part in range(2):
            number = self.text.at + i + 2 * part
            if number.last - number.first != 2:
                return 0
            if not 1 <= digit_string(self.text, number.start, number.end) <= (31 if part else 12):
                return 0
        for part in range(2):
            number = self.text.at + i + 2 * part
            self.begin(RESTATEMENT_MARK, number.first, number.last)
            self.out.extend(units + part, 1)
        return 0

    cdef int add_other_spellings(self, int i) except -1 nogil:
        """Restates a unit or a sign that stands beside a number, by the tables."""
        if not 0 <= i < self.text.count or self.text.at[i].is_users:
            return 0
        cdef const Piece *piece = self.text.at + i
        cdef const Phrase *phrase = self.text.between(piece.start, piece.end)
        if not has(phrase, RESTATED):
            return 0
        cdef Py_UCS4 codes[LONGEST_ENTRY]
        cdef int length = self.text.phrases.words.spell(phrase.other_spellings, codes), start = 0, at
        for at in range(length + 1):
            if at == length or codes[at] == " ":
                self.begin(RESTATEMENT_MARK, piece.first, piece.last)
                self.out.extend(codes + start, at - start)
                start = at + 1
        return 0

    cdef int add_as_written(self, Py_UCS4 mark, int start, int end) except -1 nogil:
        """Adds characters of the text that a conversion has replaced."""
        cdef const int *owners = self.text.owners
        self.begin(mark, self.text.at[owners[start]].first, self.text.at[owners[end - 1]].last)
        return self.out.extend(self.text.codes + start, end - start)

    cdef int add_quantity(self, double value, int start, int unit_start, int end) except -1 nogil:
        """Restates a converted quantity as it was written, with its number in digits."""
        cdef Py_UCS4 digits[LONGEST_NUMBER]
        cdef int length = spell_number(value, 0, False, digits)
        cdef const int *owners = self.text.owners
        self.begin(RESTATEMENT_MARK, self.text.at[owners[start]].first, self.text.at[owners[unit_start - 1]].last)
        self.out.extend(digits, length)
        return self.add_as_written(RESTATEMENT_MARK, unit_start, end)
