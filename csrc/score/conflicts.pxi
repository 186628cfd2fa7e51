# From a base score to the final one: 1 for equal texts, less for texts that contradict each other.
#
# Every rule gives the same verdict with the texts exchanged. docs/method.md states them in words.

cdef enum:
    MOST_MOVED = 32  # numbers that changed their unit; more than this is a conflict without a closer look
    MOST_SUBSTITUTED = 2


cdef bint equal(const Text *a, const Text *b) noexcept nogil:
    cdef int at
    if a.length != b.length or a.sentence.negations != b.sentence.negations:
        return False
    for at in range(a.length):
        if word_at(a, at).key != word_at(b, at).key:
            return False
    return True


cdef Finding negation(Alignment texts) noexcept nogil:
    cdef int side, at, own = 0, last = -1
    cdef int more = texts.text[1].sentence.negations > texts.text[0].sentence.negations  # the side that has
    cdef int[2] only = [-1, -1]
    cdef const Tally *tally
    cdef bint is_answered = texts.text[0].sentence.negations == texts.text[1].sentence.negations
    for side in range(2):
        for at in range(texts.text[side].length - 1, -1, -1):
            tally = texts.tally(side, at)
            is_answered |= side != more and flagged(texts.text + side, at, FAILURE) and not tally.count[more]
            own += side == more and texts.is_surplus(side, at)
            if marked(texts.text + side, at, TARGET):
                last = max(last, at) if side == more else last
                # A target counts if the other text has no negation, or has the same word outside the reach of any.
                if not texts.text[1 - side].sentence.negations or tally.count[1 - side] and not tally.scoped[1 - side]:
                    only[side] = at
    if only[0] >= 0 and only[1] >= 0:
        return Finding(True, only[0], only[1])
    at = last if only[more] < 0 and own <= MOST_SUBSTITUTED else only[more]  # a negation more, and little else
    return found_at(more, at, -1) if at >= 0 and not is_answered else NOTHING


cdef inline uint64_t unit_after(const Text *text, int at) noexcept nogil:
    return word_at(text, at + 1).key if at + 1 < text.length and not flagged(text, at + 1, COORDINATOR) else 0


cdef inline bint is_measured(const Text *text, int at) noexcept nogil:
    return at + 1 < text.length and flagged(text, at + 1, MEASURED)


cdef Finding numbers(Alignment texts) noexcept nogil:
    """Each text has a number that the other lacks, one measures something else, or two exchanged their units."""
    cdef const Text *a = texts.text
    cdef const Text *b = texts.text + 1
    cdef int moved[MOST_MOVED]
    cdef int[2] only = [-1, -1]
    cdef int side, at, other, count = 0, i
    for side in range(2):
        for at in range(texts.text[side].length - 1, -1, -1):
            if not flagged(texts.text + side, at, NUMBER):
                continue
            only[side], other = at if texts.is_surplus(side, at) else only[side], texts.at[side][at].partner
            if side == 0 and other >= 0 and unit_after(a, at) != unit_after(b, other):
                if count == MOST_MOVED or (is_measured(a, at) and is_measured(b, other)):
                    return Finding(True, at, other)
                moved[count], count = at, count + 1
    if only[0] >= 0 and only[1] >= 0:
        return Finding(True, only[0], only[1])
    for i in range(count * count):
        at, other = moved[i // count], texts.at[0][moved[i % count]].partner
        if 0 != unit_after(a, at) == unit_after(b, other) and word_at(a, at).key != word_at(b, other).key:
            return Finding(True, at, other)
    return NOTHING


cdef Finding substitution(Alignment texts, Formula formula, const Kernels *kernels) noexcept nogil:
    """The texts differ in a word or two, and those are no synonyms: an antonym that no list has, or another name."""
    cdef int only[2][MOST_SUBSTITUTED]
    cdef int[2] count = [0, 0]
    cdef int side, at, other
    for side in range(2):
        for at in range(texts.text[side].length):
            if texts.is_surplus(side, at) and not flagged(texts.text + side, at, STOP | NO_PIVOT):
                if count[side] == MOST_SUBSTITUTED:
                    return NOTHING
                only[side][count[side]], count[side] = at, count[side] + 1
    for at in only[0][:count[0]]:
        for other in only[1][:count[1]]:
            if formula.are_synonyms(kernels, word_at(texts.text, at), word_at(texts.text + 1, other)):
                return NOTHING
    return Finding(True, only[0][0], only[1][0]) if count[0] and count[1] else NOTHING


@cython.final
cdef class Judge:
    """One left text against any number of right ones. One thread uses it at a time."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Alignment texts
    cdef Text a
    cdef bint prepared
    cdef Sides sides_a, sides_b
    cdef Buffer scratch
    cdef Finding findings[CONFLICTS]

    def __cinit__(self, Formula formula not None):
        self.formula, self.kernels, self.texts = formula, active_kernels(), Alignment()
        self.sides_a, self.sides_b, self.scratch = Sides(), Sides(), Buffer()

    cdef void set_left(self, const Text *a) noexcept nogil:
        self.a, self.prepared = a[0], False

    cdef inline float score(self, const Text *b, float base) except -1 nogil:
        if base <= self.formula.gate:
            return 1 if self.a.length == 0 and b.length == 0 else base
        return 1 if base > 0.99 and equal(&self.a, b) else final_score(&self.formula.w, base, self.find(b))

    cdef int find(self, const Text *b) except -1 nogil:
        """A bit for each kind of conflict."""
        cdef Finding *found = self.findings
        cdef int kinds = 0, kind
        cdef Finding negated_antonym = NOTHING
        if not self.prepared:
            self.texts.set_left(&self.a)
            self.prepared = True
        self.texts.align(b)
        found[NEGATION] = negation(self.texts) if self.a.sentence.negations or b.sentence.negations else NOTHING
        found[NUMBERS] = numbers(self.texts) if self.texts.flags[0] & self.texts.flags[1] & NUMBER else NOTHING
        found[ANTONYM] = found[WORD_ORDER] = found[SUBSTITUTION] = NOTHING
        if self.a.sentence.axes & b.sentence.axes:
            self.sides_a.collect(&self.a, self.texts, 0)
            if self.sides_a.count:
                self.sides_b.collect(b, self.texts, 1)
                self.sides_a.oppose(self.sides_b, found + ANTONYM, &negated_antonym)
        cdef bint explained = found[NEGATION].found or found[ANTONYM].found or found[NUMBERS].found
        if negated_antonym.found and found[NEGATION].found:  # 不贵 is 便宜
            found[NEGATION] = NOTHING
        elif not found[ANTONYM].found:
            found[ANTONYM] = negated_antonym
        found[ROLE] = swapped_roles(self.texts, self.formula, self.kernels)
        if not found[ROLE].found:
            if self.texts.crossed:
                found[WORD_ORDER] = reversed_order(self.texts, <int *>self.scratch.reserve(4 * self.a.length + 4))
        elif (self.texts.flags[0] & self.texts.flags[1] & CONVERSE
              and found[ANTONYM].found != (self.a.sentence.negations != b.sentence.negations)):
            found[ROLE] = found[ANTONYM] = found[NEGATION] = NOTHING  # 甲比乙贵 is 乙比甲便宜, and 乙不如甲贵
        if not (explained or negated_antonym.found or found[ROLE].found or found[WORD_ORDER].found):
            found[SUBSTITUTION] = substitution(self.texts, self.formula, self.kernels)
        for kind in range(CONFLICTS):
            kinds |= found[kind].found << kind
        return kinds
