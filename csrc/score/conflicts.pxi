# From a base score to the final one: 1 for equal texts, less for texts that contradict each other.
#
# Every rule gives the same verdict with the texts exchanged. docs/method.md states them in words.

cdef enum:
    MOST_MOVED = 32  # numbers that changed their unit; more than this is a conflict without a closer look
    MOST_SUBSTITUTED = 2

cdef Finding NOTHING = Finding(False, -1, -1)


cdef bint equal(const Text *a, const Text *b) noexcept nogil:
    cdef int at
    if a.length != b.length or a.sentence.negations != b.sentence.negations:
        return False
    for at in range(a.length):
        if word_at(a, at).key != word_at(b, at).key:
            return False
    return True


cdef int added_negation(Alignment texts, bint on_left) noexcept nogil:
    """Where both texts negate, and one has a negation more and little else of its own: its last target, or -1."""
    cdef const Text *text = &texts.a if on_left else &texts.b
    cdef int at, own = 0, target = -1
    for at in range(text.length):
        own += is_surplus(texts, on_left, at)
        if marked(text, at, TARGET):
            target = at
    return target if own <= MOST_SUBSTITUTED else -1


cdef Finding negation(Alignment texts) noexcept nogil:
    cdef uint32_t in_a = texts.a.sentence.negations, in_b = texts.b.sentence.negations
    cdef int at, first, only_a = -1, only_b = -1
    cdef bint failure_a = False, failure_b = False
    # A target counts if the other text has no negation, or has the same word outside the reach of any.
    for at in range(texts.a.length - 1, -1, -1):
        first = texts.left[at].first
        failure_a |= word_at(&texts.a, at).flags & FAILURE != 0 and texts.left[first].count_right == 0
        if marked(&texts.a, at, TARGET) and (
                in_b == 0 or (texts.left[first].count_right and not texts.left[first].scoped_right)):
            only_a = at
    for at in range(texts.b.length - 1, -1, -1):
        first = texts.right[at].first
        failure_b |= word_at(&texts.b, at).flags & FAILURE != 0 and first < 0
        if marked(&texts.b, at, TARGET) and (in_a == 0 or (first >= 0 and not texts.left[first].scoped)):
            only_b = at
    if only_a >= 0 and only_b >= 0:
        return Finding(True, only_a, only_b)
    if only_a < 0 and in_a > in_b:
        only_a = added_negation(texts, True)
    if only_b < 0 and in_b > in_a:
        only_b = added_negation(texts, False)
    if only_a >= 0 and in_a > in_b and not failure_b:
        return Finding(True, only_a, -1)
    if only_b >= 0 and in_b > in_a and not failure_a:
        return Finding(True, -1, only_b)
    return NOTHING


cdef inline uint64_t unit_after(const Text *text, int at) noexcept nogil:
    return word_at(text, at + 1).key if at + 1 < text.length and not word_at(text, at + 1).flags & COORDINATOR else 0


cdef inline bint is_measured(const Text *text, int at) noexcept nogil:
    return at + 1 < text.length and word_at(text, at + 1).flags & MEASURED != 0


cdef Finding numbers(Alignment texts) noexcept nogil:
    """Each text has a number that the other lacks, one measures something else, or two exchanged their units."""
    cdef int moved[MOST_MOVED]
    cdef int at, other, only_a = -1, only_b = -1, count = 0, i, j
    for at in range(texts.a.length - 1, -1, -1):
        if word_at(&texts.a, at).flags & NUMBER:
            other = texts.left[at].partner
            if is_surplus(texts, True, at):
                only_a = at
            elif other >= 0 and unit_after(&texts.a, at) != unit_after(&texts.b, other):
                if count == MOST_MOVED or (is_measured(&texts.a, at) and is_measured(&texts.b, other)):
                    return Finding(True, at, other)
                moved[count] = at
                count += 1
    for at in range(texts.b.length - 1, -1, -1):
        if word_at(&texts.b, at).flags & NUMBER and is_surplus(texts, False, at):
            only_b = at
    if only_a >= 0 and only_b >= 0:
        return Finding(True, only_a, only_b)
    for i in range(count):
        for j in range(count):
            at, other = moved[i], texts.left[moved[j]].partner
            if (0 != unit_after(&texts.a, at) == unit_after(&texts.b, other)
                    and word_at(&texts.a, at).key != word_at(&texts.b, other).key):
                return Finding(True, at, other)
    return NOTHING


cdef inline bint is_content(const Text *text, int at) noexcept nogil:
    return not word_at(text, at).flags & (STOP | NO_PIVOT)


cdef Finding substitution(Alignment texts, Formula formula, const Kernels *kernels) noexcept nogil:
    """The texts differ in a word or two, and those are no synonyms: an antonym that no list has, or another name."""
    cdef int only_a[MOST_SUBSTITUTED]
    cdef int only_b[MOST_SUBSTITUTED]
    cdef int at, in_a = 0, in_b = 0, i, j
    for at in range(texts.a.length):
        if is_surplus(texts, True, at) and is_content(&texts.a, at):
            if in_a == MOST_SUBSTITUTED:
                return NOTHING
            only_a[in_a] = at
            in_a += 1
    for at in range(texts.b.length):
        if is_surplus(texts, False, at) and is_content(&texts.b, at):
            if in_b == MOST_SUBSTITUTED:
                return NOTHING
            only_b[in_b] = at
            in_b += 1
    for i in range(in_a):
        for j in range(in_b):
            if formula.are_synonyms(kernels, word_at(&texts.a, only_a[i]), word_at(&texts.b, only_b[j])):
                return NOTHING
    return Finding(True, only_a[0], only_b[0]) if in_a and in_b else NOTHING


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
        self.scratch = Buffer()
        self.formula, self.kernels, self.texts = formula, active_kernels(), Alignment()
        self.sides_a, self.sides_b = Sides(), Sides()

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
        found[NUMBERS] = numbers(self.texts) if self.texts.flags_a & self.texts.flags_b & NUMBER else NOTHING
        found[ANTONYM] = found[WORD_ORDER] = found[SUBSTITUTION] = NOTHING
        if self.a.sentence.axes & b.sentence.axes:
            self.sides_a.collect(self.texts, True)
            if self.sides_a.count:
                self.sides_b.collect(self.texts, False)
                self.sides_a.oppose(self.sides_b, found + ANTONYM, &negated_antonym)
        cdef bint explained = found[NEGATION].found or found[ANTONYM].found or found[NUMBERS].found
        if negated_antonym.found and found[NEGATION].found:  # 不贵 is 便宜
            found[NEGATION] = NOTHING
        elif not found[ANTONYM].found:
            found[ANTONYM] = negated_antonym
        found[ROLE] = swapped_roles(self.texts, self.formula, self.kernels)
        if not found[ROLE].found:
            reversed_order(self.texts, self.scratch, found + WORD_ORDER)
        elif (self.texts.flags_a & self.texts.flags_b & CONVERSE
              and found[ANTONYM].found != (self.a.sentence.negations != b.sentence.negations)):
            found[ROLE] = found[ANTONYM] = found[NEGATION] = NOTHING  # 甲比乙贵 is 乙比甲便宜, and 乙不如甲贵
        if not (explained or negated_antonym.found or found[ROLE].found or found[WORD_ORDER].found):
            found[SUBSTITUTION] = substitution(self.texts, self.formula, self.kernels)
        for kind in range(CONFLICTS):
            kinds |= found[kind].found << kind
        return kinds
