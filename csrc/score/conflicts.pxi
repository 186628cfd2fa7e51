# From a base score to the final one: 1 for equal texts, less for texts that contradict each other.
#
# Every rule gives the same verdict with the texts exchanged. docs/method.md states them in words.

cdef enum:
    MOST_MOVED = 32  # numbers that changed their unit; more than this is a conflict without a closer look
    MOST_ADDED = 2  # words, with a negation, that leave a text otherwise the same

cdef int[3] CONTRADICTIONS = [NEGATION, ANTONYM, NUMBERS]
cdef float SURE = 0.5  # the least strength of a contradiction that is held to the ceiling


cdef bint equal(const Text *a, const Text *b) noexcept nogil:
    """Alternative tokens do not count: 半小时 equals 30分钟."""
    cdef int at, length = count_words(a)
    if length != count_words(b) or a.sentence.negations != b.sentence.negations:
        return False
    for at in range(length):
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
        return finding(1, only[0], only[1])
    if only[more] < 0 and surplus <= MOST_ADDED:  # a negation more, and little else
        only[more], strengths[more] = last, 1
    return found_at(more, only[more], -1, strengths[more]) if only[more] >= 0 and not is_answered else NOTHING


cdef inline uint64_t unit_after(const Text *text, int at) noexcept nogil:
    return 0 if key_at(text, at + 1) and flagged(text, at + 1, COORDINATOR) else key_at(text, at + 1)


cdef inline bint is_measured(const Text *text, int at) noexcept nogil:
    return at + 1 < text.length and flagged(text, at + 1, MEASURED)


cdef bint is_own_number(Alignment texts, int side, int at) noexcept nogil:
    """The other text has the 3000 of 3000跑 if it says 3000米, though that is read as 3 km; but not that of 3000元."""
    if not texts.is_surplus(side, at):
        return False
    if not texts.is_restated(side, at) or texts.alternatives_in(side, side, at) & RESTATEMENT:
        return True
    return is_measured(texts.text + side, at) and not texts.is_restated(side, at + 1)


cdef inline bint measures_differ(Alignment texts, int in_a, int in_b) noexcept nogil:
    """Takes the places of two numbers whose units are spelt differently, as those of 8G and 8GB are."""
    if not (is_measured(texts.text, in_a) and is_measured(texts.text + 1, in_b)):
        return False
    return not (texts.is_restated(0, in_a + 1) and texts.is_restated(1, in_b + 1))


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
            if is_own_number(texts, side, at):
                only[side] = at
            other = texts.at[side][at].partner
            if side == 0 and other >= 0 and unit_after(a, at) != unit_after(b, other):
                if count == MOST_MOVED or measures_differ(texts, at, other):
                    return finding(1, at, other)
                moved[count], count = at, count + 1
    if only[0] >= 0 and only[1] >= 0:
        return found_in_slot(a, only[0], b, only[1])
    for i in range(count * count):
        at, other = moved[i // count], texts.at[0][moved[i % count]].partner
        if 0 != unit_after(a, at) == unit_after(b, other) and word_at(a, at).key != word_at(b, other).key:
            return finding(1, at, other)
    return NOTHING


cdef inline Text clause_text(const Text *text, const Clause *clause, Sentence *summary) noexcept nogil:
    """Returns a clause as a text of its own, which lives as long as `summary` does."""
    cdef Text part = text[0]
    summary[0] = text.sentence[0]
    summary.negations = clause.negations
    part.tokens += clause.start
    part.length = clause.length
    part.sentence = summary
    return part


cdef inline int place_in_text(const Clause *clause, int place) noexcept nogil:
    return clause.start + place if place >= 0 else -1


@cython.final
cdef class Judge:
    """One left text against any number of right ones. One thread uses it at a time."""
    cdef Formula formula
    cdef Alignment texts
    cdef Roles roles
    cdef OwnWords own
    cdef ClauseAlignment clauses
    cdef Text a
    cdef bint prepared  # whether `texts` has all of `a` for its left side
    cdef bint is_by_clauses  # whether the last pair was judged so
    cdef int asked_by_a, question_at
    cdef Sides sides_a, sides_b
    cdef Finding findings[CONFLICTS]

    def __cinit__(self, Formula formula not None):
        self.formula, self.texts, self.sides_a, self.sides_b = formula, Alignment(), Sides(), Sides()
        self.roles, self.own = Roles(formula, self.texts), OwnWords(formula, self.texts)
        self.clauses = ClauseAlignment()

    cdef void set_left(self, const Text *a) noexcept nogil:
        self.a, self.prepared = a[0], False

    cdef inline float score(self, const Text *b, float base) except -1 nogil:
        if base <= self.formula.gate:
            return 1 if self.a.length == 0 and b.length == 0 else base
        return 1 if base > 0.99 and equal(&self.a, b) else final_score(&self.formula.w, base, self.find(b, base))

    cdef Finding *find(self, const Text *b, float base) except NULL nogil:
        """One for each kind of conflict that can matter at this base score."""
        cdef Text left = without_alternatives(&self.a), right = without_alternatives(b)
        self.texts.note_alternatives(&self.a, b)
        self.is_by_clauses = not (is_judged_whole(&left) and is_judged_whole(&right))
        if self.is_by_clauses:
            self.prepared = False
            self.judge_clauses(&left, &right, base)
            return self.findings
        if not self.prepared:
            self.prepare(&left)
            self.prepared = True
        self.apply_rules(&right, base, self.findings)
        if self.formula.w.contradiction_ceiling < 1:
            self.mark_plain_contradiction()
        return self.findings

    cdef void mark_plain_contradiction(self) noexcept nogil:
        """A contradiction is plain where it is all that the texts differ in."""
        cdef int kind
        for kind in CONTRADICTIONS:
            if self.findings[kind].strength >= SURE and self.formula.w.penalties[kind]:
                self.findings[kind].is_plain |= self.own.are_few()
                return

    cdef int prepare(self, const Text *a) except -1 nogil:
        self.asked_by_a = asked(a, &self.question_at)
        return self.texts.set_left(a)

    cdef int judge_clauses(self, const Text *a, const Text *b, float base) except -1 nogil:
        """A conflict takes back only what its two clauses earned, so it counts by the share of the texts' weight that
        their common words have. The largest of each kind is blamed."""
        cdef float whole = a.sentence.weight + b.sentence.weight, share, part
        cdef double strengths[CONFLICTS]
        cdef Finding found[CONFLICTS]
        cdef Sentence summaries[2]
        cdef const Clause *left
        cdef const Clause *right
        cdef Text text
        cdef int i, kind
        for kind in range(CONFLICTS):
            self.findings[kind] = NOTHING
            strengths[kind] = 0
        self.clauses.align(a, b)
        for i in range(self.clauses.counts[0]):
            left = self.clauses.clauses[0] + i
            right = self.clauses.partner_of(i)
            if right == NULL:
                continue
            text = clause_text(a, left, summaries)
            self.prepare(&text)
            text = clause_text(b, right, summaries + 1)
            self.apply_rules(&text, base, found)
            share = <float>self.texts.shared_weight() / whole
            for kind in range(CONFLICTS):
                part = found[kind].strength * share
                strengths[kind] += part
                if part > self.findings[kind].strength:
                    self.findings[kind] = finding(
                        part, place_in_text(left, found[kind].a), place_in_text(right, found[kind].b))
        for kind in range(CONFLICTS):
            self.findings[kind].strength = <float>strengths[kind]
        return 0

    cdef int apply_rules(self, const Text *b, float base, Finding *found) except -1 nogil:
        """Judges the text or the clause that was last prepared against this one."""
        cdef const Sentence *left = self.texts.text[0].sentence
        cdef Finding negated_antonym = NOTHING
        self.texts.align(b)
        self.own.is_collected = False
        found[NEGATION] = (negation(self.texts, self.own) if left.negations or b.sentence.negations
                           else self.own.undoing())
        cdef Finding refused = refusal(self.texts, self.own)
        if refused.strength and refused.strength >= found[NEGATION].strength:
            found[NEGATION] = refused
        found[NUMBERS] = numbers(self.texts) if self.texts.flags[0] & self.texts.flags[1] & NUMBER else NOTHING
        found[ANTONYM] = NOTHING
        if left.axes & b.sentence.axes:
            self.sides_a.collect(self.texts.text, self.texts, 0)
            if self.sides_a.count:
                self.sides_b.collect(b, self.texts, 1)
                self.sides_a.oppose(self.sides_b, found + ANTONYM, &negated_antonym)
        if negated_antonym.strength and found[NEGATION].strength:  # 不贵 is 便宜
            found[NEGATION] = NOTHING
        elif not found[ANTONYM].strength:
            found[ANTONYM] = negated_antonym
        cdef float explained = negated_antonym.strength + found[ANTONYM].strength
        self.roles.find(found)
        if (found[ROLE].strength and self.texts.flags[0] & self.texts.flags[1] & CONVERSE
                and (found[ANTONYM].strength > 0) != (left.negations != b.sentence.negations)):
            found[ROLE] = found[ANTONYM] = found[NEGATION] = NOTHING  # 甲比乙贵 is 乙比甲便宜, and 乙不如甲贵
        found[QUESTION], found[NAMES] = question(self.asked_by_a, self.question_at, b), self.own.name()
        if (self.texts.flags[0] | self.texts.flags[1]) & OPERATOR:
            find_added_sign(self.texts, found)
        found[SUBSTITUTION] = NOTHING
        explained += found[NUMBERS].strength + found[NAMES].strength
        if fade_of(&self.formula.w, base, SUBSTITUTION) and not explained:
            found[SUBSTITUTION] = self.own.substitution()
        return 0
