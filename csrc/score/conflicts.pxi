# From a base score to the final one: 1 for equal texts, less for texts that contradict each other.
#
# Every rule gives the same verdict with the texts exchanged. docs/method.md states them in words.

cdef enum:
    MOST_MOVED = 32  # numbers that changed their unit; more than this is a conflict without a closer look
    MOST_ADDED = 2  # words, with a negation, that leave a text otherwise the same


cdef bint equal(const Text *a, const Text *b) noexcept nogil:
    cdef int at
    if a.length != b.length or a.sentence.negations != b.sentence.negations:
        return False
    for at in range(a.length):
        if word_at(a, at).key != word_at(b, at).key:
            return False
    return True


cdef Finding negation(Alignment texts, OwnWords own) noexcept nogil:
    cdef int side, at, surplus = 0, last = -1
    cdef int more = texts.text[1].sentence.negations > texts.text[0].sentence.negations  # the side that has
    cdef int[2] only = [-1, -1]
    cdef float[2] strengths = [0, 0]
    cdef float strength
    cdef const Tally *tally
    cdef bint is_answered = texts.text[0].sentence.negations == texts.text[1].sentence.negations
    for side in range(2):
        for at in range(texts.text[side].length - 1, -1, -1):
            tally = texts.tally(side, at)
            is_answered |= side != more and flagged(texts.text + side, at, FAILURE) and not tally.count[more]
            surplus += side == more and texts.is_surplus(side, at)
            if marked(texts.text + side, at, TARGET):
                last = max(last, at) if side == more else last
                # A target counts if the other text has no negation, or has the same word outside the reach of any.
                if not texts.text[1 - side].sentence.negations or tally.count[1 - side] and not tally.scoped[1 - side]:
                    strength = contradicted(1 if tally.count[1 - side] else own.best_match(side, at).score)
                    if strength >= strengths[side]:
                        only[side], strengths[side] = at, strength
    if only[0] >= 0 and only[1] >= 0:
        return Finding(1, only[0], only[1])
    if only[more] < 0 and surplus <= MOST_ADDED:  # a negation more, and little else
        only[more], strengths[more] = last, 1
    return found_at(more, only[more], -1, strengths[more]) if only[more] >= 0 and not is_answered else NOTHING


cdef inline uint64_t unit_after(const Text *text, int at) noexcept nogil:
    return 0 if key_at(text, at + 1) and flagged(text, at + 1, COORDINATOR) else key_at(text, at + 1)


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
                    return Finding(1, at, other)
                moved[count], count = at, count + 1
    if only[0] >= 0 and only[1] >= 0:
        return found_in_slot(a, only[0], b, only[1])
    for i in range(count * count):
        at, other = moved[i // count], texts.at[0][moved[i % count]].partner
        if 0 != unit_after(a, at) == unit_after(b, other) and word_at(a, at).key != word_at(b, other).key:
            return Finding(1, at, other)
    return NOTHING


@cython.final
cdef class Judge:
    """One left text against any number of right ones. One thread uses it at a time."""
    cdef Formula formula
    cdef Alignment texts
    cdef Roles roles
    cdef OwnWords own
    cdef Text a
    cdef bint prepared
    cdef int asked_by_a, question_at
    cdef Sides sides_a, sides_b
    cdef Finding findings[CONFLICTS]

    def __cinit__(self, Formula formula not None):
        self.formula, self.texts, self.sides_a, self.sides_b = formula, Alignment(), Sides(), Sides()
        self.roles, self.own = Roles(formula, self.texts), OwnWords(formula, self.texts)

    cdef void set_left(self, const Text *a) noexcept nogil:
        self.a, self.prepared = a[0], False

    cdef inline float score(self, const Text *b, float base) except -1 nogil:
        if base <= self.formula.gate:
            return 1 if self.a.length == 0 and b.length == 0 else base
        return 1 if base > 0.99 and equal(&self.a, b) else final_score(&self.formula.w, base, self.find(b, base))

    cdef Finding *find(self, const Text *b, float base) except NULL nogil:
        """One for each kind of conflict that can matter at this base score."""
        cdef Finding *found = self.findings
        cdef Finding negated_antonym = NOTHING
        if not self.prepared:
            self.texts.set_left(&self.a)
            self.prepared, self.asked_by_a = True, asked(&self.a, &self.question_at)
        self.texts.align(b)
        self.own.is_collected = False
        found[NEGATION] = (negation(self.texts, self.own) if self.a.sentence.negations or b.sentence.negations
                           else self.own.undoing())
        found[NUMBERS] = numbers(self.texts) if self.texts.flags[0] & self.texts.flags[1] & NUMBER else NOTHING
        found[ANTONYM] = NOTHING
        if self.a.sentence.axes & b.sentence.axes:
            self.sides_a.collect(&self.a, self.texts, 0)
            if self.sides_a.count:
                self.sides_b.collect(b, self.texts, 1)
                self.sides_a.oppose(self.sides_b, found + ANTONYM, &negated_antonym)
        if negated_antonym.strength and found[NEGATION].strength:  # 不贵 is 便宜
            found[NEGATION] = NOTHING
        elif not found[ANTONYM].strength:
            found[ANTONYM] = negated_antonym
        cdef float explained = negated_antonym.strength + found[ANTONYM].strength + found[NUMBERS].strength
        self.roles.find(found)
        if (found[ROLE].strength and self.texts.flags[0] & self.texts.flags[1] & CONVERSE
                and (found[ANTONYM].strength > 0) != (self.a.sentence.negations != b.sentence.negations)):
            found[ROLE] = found[ANTONYM] = found[NEGATION] = NOTHING  # 甲比乙贵 is 乙比甲便宜, and 乙不如甲贵
        found[QUESTION], found[NAMES] = question(self.asked_by_a, self.question_at, b), self.own.name()
        found[SUBSTITUTION] = NOTHING
        if fade_of(&self.formula.w, base, SUBSTITUTION) and not explained + found[NAMES].strength:
            found[SUBSTITUTION] = self.own.substitution()
        return found
