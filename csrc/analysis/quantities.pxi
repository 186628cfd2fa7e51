# One spelling for a number, a quantity, a date or a time, however it was written and wherever it was cut.
#
# Where that changes the number that the user wrote, the written one becomes an alternative token.

cdef uint64_t STARTS_A_NUMBER = 0
for name in (FIGURE, ORDINAL, MINUS, PERCENT, LEAD, REWRITE, ROMAN, HALF):
    STARTS_A_NUMBER |= <uint64_t>1 << <int>name

cdef struct Amount:
    double value
    int end, unit_end  # of the number, and of its unit; the same if it has none
    int width          # of a number that is read digit by digit


@cython.final
cdef class Quantities:
    """Rewrites `text` as `out`. Each method gives the place that it has read up to, or 0 if nothing is its to read."""
    cdef Pieces text, out
    cdef Alternatives alternatives
    cdef int stop  # nothing reaches past a clause or into a user's word

    def __cinit__(self, Pieces text not None, Alternatives alternatives not None):
        self.text, self.out, self.alternatives = text, Pieces(text.phrases), alternatives

    cdef inline bint may_start_number(self, int i) noexcept nogil:
        """If one may start at this piece, sets how far it may reach."""
        cdef Piece *pieces = self.text.at
        cdef int j = i
        if pieces[i].kind == DIGIT or self.text.phrases.may_start(self.text.codes[pieces[i].start], STARTS_A_NUMBER):
            while j < i + 40 and not self.text.is_break(j) and not pieces[j].is_users:
                self.stop, j = pieces[j].end, j + 1
        return j > i

    cdef inline int rewrite(self, int i) except -1 nogil:
        return self.may_start_number(i) and (self.date(self.text.at[i].start) or self.phrase(i) or self.quantity(i))

    cdef Amount counted_numeral(self, int i) noexcept nogil:
        """Returns a numeral with Chinese figures and a unit, from this piece on.

        Its value is -1 where that is not sure: 一点 is an idiom, and 两层 is not 二层."""
        cdef const Piece *piece = self.text.at + i
        cdef Amount none = Amount(-1, 0, 0, 0)
        if not self.may_start_number(i) or self.text.codes[piece.start] == "半":
            return none
        cdef Amount found = self.amount(piece.start)
        if found.value < 0 or found.width or found.unit_end == found.end:
            return none
        if is_digit(self.text.codes[found.end - 1]) or self.text.word_is(i, IDIOM):
            return none
        return none if found.end == piece.start + 1 and self.text.codes[piece.start] == "两" else found

    cdef int read(self) except -1 nogil:
        """Gives whether `out` was filled."""
        cdef Piece *pieces = self.text.at
        cdef int i = 0, j, end, first
        cdef int known = self.alternatives.out.count, known_size = self.alternatives.out.size
        self.out.count = self.out.size = 0
        while i < self.text.count and not self.rewrite(i):
            i += 1
        if i == self.text.count:
            return False
        self.out.count = self.out.size = j = 0  # The search for the first has written it already.
        self.alternatives.out.count = known
        self.alternatives.out.size = known_size
        while j < self.text.count:
            first, end = self.out.count, self.rewrite(j) if j >= i else 0
            if not end:
                self.out.add_copy(self.text, j)
            elif not self.text.is_edge(end):
                self.copy(end, pieces[self.text.owners[end]].end)
            end = self.text.owners[end - 1] if end else j
            for first in range(first, self.out.count):
                self.out.at[first].first, self.out.at[first].last = pieces[j].first, pieces[end].last
            j = end + 1
        return True

    cdef inline Piece *copy(self, int start, int end) except NULL nogil:
        return self.out.add(self.text.codes + start, end - start, self.text.at[self.text.owners[start]].kind, 0, 0)

    cdef int put(self, double value, Py_UCS4 unit) except -1 nogil:
        add_number(self.out, value, 0, False)
        if unit:
            self.out.add(&unit, 1, SYMBOL, 0, 0)
        return 0

    cdef inline int match(self, int at, int name, Ending ending=WITH_A_WORD) noexcept nogil:
        return self.text.match(at, self.stop, name, ending)

    cdef int digits_end(self, int start, int most) noexcept nogil:
        cdef int at = start
        while at < min(self.stop, start + most) and is_digit(self.text.codes[at]) and (
                at == start or not self.text.is_edge(at)):
            at += 1
        return at

    cdef int date(self, int start) except -1 nogil:
        """2024.10.1, 2024-10-01, 2024/10/1 and 20241001, unless that is labelled as a code."""
        cdef const Py_UCS4 *codes = self.text.codes
        if self.digits_end(start, 4) != start + 4:
            return 0
        cdef int gap = codes[start + 4] in "./-", month_end = self.digits_end(start + 4 + gap, 2)
        cdef int end = self.digits_end(month_end + gap, 2)
        if end > self.stop or not self.text.is_edge(end) or (
                codes[month_end] != codes[start + 4] if gap else self.digits_end(start, 9) != start + 8):
            return 0
        cdef double year = digit_string(self.text, start, start + 4)
        cdef double day = digit_string(self.text, month_end + gap, end)
        cdef double month = digit_string(self.text, start + 4 + gap, month_end)
        if not (1900 <= year < 2100 and 1 <= month <= 12 and 1 <= day <= 31):
            return 0
        if not gap:
            if self.match(end, UNIT) or self.is_labelled(self.text.owners[start]):
                return 0
            self.alternatives.add_as_written(RESTATEMENT_MARK, start, end)
        self.put(year, "年")
        self.put(month, "月")
        self.put(day, "日")
        return end

    cdef bint is_labelled(self, int i) noexcept nogil:
        """Returns whether letters, or a word such as 单号, stand before a piece, perhaps with a colon."""
        i -= 1 + (i > 1 and self.text.at[i - 1].kind == BREAK)
        if i < 0:
            return False
        cdef int end = self.text.at[i].end
        return self.text.at[i].kind == LETTER or has(self.text.between(end - 1, end), LABEL)

    cdef int phrase(self, int i) except -1 nogil:
        """What the tables rewrite, such as 下周三 and Ⅱ期; and 8:00."""
        cdef Piece *piece = self.text.at + i
        cdef int lead = self.match(piece.start, LEAD, ANYWHERE) or piece.start, end = self.match(lead, REWRITE)
        if end:
            if lead > piece.start:
                self.copy(piece.start, lead)
            self.out.add_phrase(self.text.between(lead, end).target, 0, 0)
            return end
        if self.text.word_is(i, ROMAN if self.match(piece.end, STAGE, ANYWHERE) else PLAIN_ROMAN):
            self.put(self.text.between(piece.start, piece.end).value, 0)
            return piece.end
        if (i + 2 < self.text.count and self.text.codes[piece.end] == ":" and self.text.codes[piece[2].start] == "0"
                and piece[2].end == piece.end + 2 and piece[2].last - piece[2].first == 2
                and self.text.codes[piece[2].end] != ":"
                and 0 <= digit_string(self.text, piece.start, piece.end) <= 24):
            self.put(digit_string(self.text, piece.start, piece.end), "点")
            return piece[2].end
        return 0

    cdef Amount amount(self, int start) noexcept nogil:
        """The longest number from here that ends with a word, or in a unit."""
        cdef const Py_UCS4 *codes = self.text.codes
        cdef Amount found = Amount(-1, start, 0, 0)
        if codes[start] == "半" and start < self.stop and self.match(start + 1, UNIT, BEFORE_A_SUFFIX):
            return Amount(0.5, start + 1, self.match(start + 1, UNIT, BEFORE_A_SUFFIX), 0)
        while found.end < min(self.stop, start + 40) and (
                is_digit(codes[found.end]) or codes[found.end] in ".点" or figure_at(self.text, found.end) >= 0):
            found.end += 1
        while found.end > start:
            found.unit_end = self.match(found.end, UNIT, BEFORE_A_SUFFIX) or found.end
            if found.unit_end > found.end or self.text.is_edge(found.end):
                found.value = numeral(self.text, start, found.end, found.unit_end == found.end or has(
                    self.text.between(found.end, found.unit_end), TAIL) or codes[found.end] in "元多")
                if self.is_spelt_out(start, found.end):
                    found.value, found.width = digit_string(self.text, start, found.end), found.end - start
                if found.value >= 0:
                    break
            found.end -= 1
        return found

    cdef bint is_spelt_out(self, int start, int end) noexcept nogil:
        """As a year is, or 七五折. 三四个 is a range, and 三三两两 an idiom."""
        cdef Py_UCS4 unit = self.text.codes[end]
        cdef bint has_zero = False
        cdef int at
        for at in range(start, end):
            if not 0 <= figure_at(self.text, at) <= 9:
                return False
            has_zero |= figure_at(self.text, at) == 0
        return end - start > 1 and (has_zero or (unit == "折" if end - start == 2 else unit == "年"))

    cdef int quantity(self, int i) except -1 nogil:
        cdef int start = self.text.at[i].start, ordinal = self.match(start, ORDINAL, ANYWHERE), at
        cdef int percent = self.match(start, PERCENT, ANYWHERE), minus = self.match(start, MINUS, ANYWHERE)
        cdef bint after_number = i > 0 and self.text.at[i - 1].kind == DIGIT
        minus = start + 1 if self.text.codes[start] == "-" else 0 if after_number else minus  # not in 3胜2负1平
        cdef int first = ordinal or percent or minus or start
        cdef Amount found = self.amount(first)
        cdef const Phrase *unit = self.text.between(found.end, found.unit_end) if found.value >= 0 else &NO_PHRASE
        cdef bint is_plain = is_digit(self.text.codes[first]) and self.text.at[self.text.owners[first]].end == found.end
        cdef bint is_bare = first == start and not has(unit, UNIT)
        if found.value < 0 or (is_plain and not has(unit, UNIT) and self.text.owners[first] == i):
            return 0
        if found.unit_end <= self.text.at[i].end and self.text.word_is(i, IDIOM) and not (
                has(unit, HOUR) and (self.text.word_is(i - 1, DAYTIME) or self.match(found.unit_end, MINUTES))):
            return 0
        for at in range(start, found.end if is_bare else 0):
            if has(self.text.between(at, at + 1), LONE if found.end == start + 1 else FORMAL):
                return 0
        if ordinal:
            self.copy(start, ordinal)
        found.value *= -1 if minus else 1
        if has(unit, HOUR) and first == start and found.value <= 24 and found.value == floor(found.value):
            return self.clock(found.value, found.unit_end)
        if not is_plain and self.text.at[self.text.owners[first]].kind == DIGIT:  # the 3.5 of 3.5万
            self.alternatives.add_as_written(FRAGMENT_MARK, first, self.text.at[self.text.owners[first]].end)
        cdef double written = found.value
        cdef bint ends_range
        at = found.unit_end if ordinal else self.fraction(&found, unit)
        if has(unit, MEASURE) and not percent and not found.width:
            ends_range = i > 1 and self.text.word_is(i - 1, RANGE) and (
                self.text.at[i - 2].kind == DIGIT or figure_at(self.text, self.text.at[i - 2].start) >= 0)
            if self.measure(found.value, unit, ordinal or ends_range):
                self.alternatives.add_quantity(written, first, found.end, found.unit_end)
            return at
        if is_plain and at == found.unit_end and not (percent or (minus and self.text.owners[first] > i)):
            self.copy(self.text.at[self.text.owners[first]].start, found.end)  # 007 and 3.10 stay as they are
        else:
            add_number(self.out, found.value, found.width if found.width > 2 else 0, percent > 0)
        if has(unit, UNIT):
            self.copy(found.end, found.unit_end)
            if self.text.codes[found.end] == "号" and found.unit_end == found.end + 1 and start and (
                    self.text.codes[start - 1] == "月"):
                self.out.codes[self.out.size - 1] = "日"
        return at

    cdef int fraction(self, Amount *found, const Phrase *unit) noexcept nogil:
        """What follows the unit and belongs to the number: 一年半, 一米七五, 1小时30分钟."""
        cdef int at = found.unit_end, end = at
        cdef Amount more
        cdef const Phrase *smaller
        if has(unit, HALF) or (has(unit, MEASURE) and self.match(at, HALF) == at + 1 and found.value < 1000):
            found.value += 0.5
            return at + (not has(unit, HALF))
        if has(unit, TAIL) and found.value == floor(found.value):
            while end < min(at + 3, self.stop) and digit_string(self.text, at, end + 1) >= 0:
                end += 1
            if 0 < end - at < 3 and self.text.is_edge(end) and self.amount(at).unit_end <= end and (
                    figure_at(self.text, end) < 0 and self.text.codes[at] != "."):
                found.value += digit_string(self.text, at, end) / pow(10, end - at)
                return end
        if has(unit, COMPOUND):
            more = self.amount(at + (self.text.codes[at] == "零" and at < self.stop))
            smaller = self.text.between(more.end, more.unit_end) if more.value > 0 else &NO_PHRASE
            if has(smaller, MEASURE) and smaller.target == unit.target and more.value * smaller.value < unit.value:
                found.value += more.value * smaller.value / unit.value
                return more.unit_end
        return at

    cdef int measure(self, double value, const Phrase *unit, bint keeps_size) except -1 nogil:
        """In the largest unit that makes it a whole number: 0.5g is 500 mg, and 十斤 is 5 kg.

        Returns whether that changed the number."""
        cdef const Phrase *facts = self.text.phrases.facts
        cdef int id = unit.target
        cdef double size = value * unit.value / facts[id].value
        keeps_size |= not 0 < fabs(value * unit.value) < LARGEST_NUMBER
        while facts[id].below >= 0 and (facts[id].value != unit.value if keeps_size
                                        else fabs(size - rint(size)) > 1e-13 * fabs(size)):
            id = facts[id].below
            size = value * unit.value / facts[id].value
        if keeps_size and facts[id].value != unit.value:
            id, size = <int>(unit - facts), value
        add_number(self.out, value if keeps_size else size, 0, False)
        self.out.add_phrase(id, 0, 0)
        return not keeps_size and facts[id].value != unit.value

    cdef int clock(self, double hour, int at) except -1 nogil:
        """九点半 and 9点30分 are 9:30."""
        cdef int end = self.match(at, MINUTES)
        cdef Amount minutes = Amount(self.text.between(at, end).value, end, end, 0) if end else self.amount(at)
        if not end and 0 < minutes.value < 60 and minutes.value == floor(minutes.value):
            if minutes.unit_end == minutes.end + (self.text.codes[minutes.end] == "分") > at + 1:
                end = minutes.unit_end
        self.put(hour, ":" if end else "点")
        if end:
            self.put(minutes.value, 0)
        return end or at
