"""From a base score to the final one: 1 for equal texts, less for texts that contradict each other.

Every rule gives the same verdict with the texts exchanged. docs/method.md states them in words.
"""
from libc.stdint cimport uint32_t, uint64_t

from pysim._core.encoded cimport DIRECT, TARGET, marked, word_at
from pysim._core.formula cimport ANTONYM, CONFLICTS, NEGATION, NUMBERS, ROLE, WORD_ORDER
from pysim._core.isa cimport kernels
from pysim._core.kernels cimport MAX_POLES
from pysim._core.lexicon cimport CONVERSE, COORDINATOR, FAILURE, NUMBER
from pysim._core.memory cimport Slot, clear_map, insert, mix, probe, release
from pysim._core.roles cimport reversed_order, swapped_roles

cdef enum:
    MOST_MOVED = 32  # numbers that changed their unit; more than this is a conflict without a closer look

cdef Finding NOTHING = Finding(False, -1, -1)


cdef bint equal(const Text *a, const Text *b) noexcept nogil:
    cdef int at
    if a.length != b.length or a.sentence.negations != b.sentence.negations:
        return False
    for at in range(a.length):
        if word_at(a, at).key != word_at(b, at).key:
            return False
    return True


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
    if only_a >= 0 and in_a > in_b and not failure_b:
        return Finding(True, only_a, -1)
    if only_b >= 0 and in_b > in_a and not failure_a:
        return Finding(True, -1, only_b)
    return NOTHING


cdef inline uint64_t unit_after(const Text *text, int at) noexcept nogil:
    return word_at(text, at + 1).key if at + 1 < text.length and not word_at(text, at + 1).flags & COORDINATOR else 0


cdef Finding numbers(Alignment texts) noexcept nogil:
    """Each text has a number that the other lacks, or two numbers exchanged their units."""
    cdef int moved[MOST_MOVED]
    cdef int at, first, other, only_a = -1, only_b = -1, count = 0, i, j
    for at in range(texts.a.length - 1, -1, -1):
        if word_at(&texts.a, at).flags & NUMBER:
            first, other = texts.left[at].first, texts.left[at].partner
            if texts.left[first].count > texts.left[first].count_right:
                only_a = at
            elif other >= 0 and unit_after(&texts.a, at) != unit_after(&texts.b, other):
                if count == MOST_MOVED:
                    return Finding(True, at, other)
                moved[count] = at
                count += 1
    for at in range(texts.b.length - 1, -1, -1):
        first = texts.right[at].first
        if word_at(&texts.b, at).flags & NUMBER and (
                first < 0 or texts.left[first].count_right > texts.left[first].count):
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


cdef int collect_sides(const Text *text, KeyMap *sides) except -1 nogil:
    """For each antonym axis, a bit for each side that the text takes, and a bit for each that it negates outright."""
    cdef int at, p
    cdef uint32_t pole
    cdef Slot *slot
    clear_map(sides, 8)
    for at in range(text.length):
        for p in range(MAX_POLES):
            pole = word_at(text, at).poles[p]
            if pole:
                slot = insert(sides, mix(0, pole >> 4))
                slot.first |= 1 << (pole & 15)
                slot.second |= marked(text, at, DIRECT) << (pole & 15)
    return 0


cdef int place_of_side(const Text *text, uint64_t axis, int sides) noexcept nogil:
    cdef int at, p
    cdef uint32_t pole
    for at in range(text.length):
        for p in range(MAX_POLES):
            pole = word_at(text, at).poles[p]
            if pole and mix(0, pole >> 4) == axis and sides >> (pole & 15) & 1:
                return at
    return -1


cdef class Judge:
    """One left text against any number of right ones. One thread uses it at a time."""

    def __cinit__(self, Formula formula not None):
        self.formula, self.kernels, self.texts = formula, kernels(), Alignment()

    def __dealloc__(self):
        release(&self.sides_a.buffer)
        release(&self.sides_b.buffer)
        release(&self.scratch)

    cdef void set_left(self, const Text *a) noexcept nogil:
        self.a, self.prepared = a[0], False

    cdef double final_score(self, const Text *b, double base) except -1 nogil:
        cdef int kind
        if base <= self.formula.gate:
            return 1 if self.a.length == 0 and b.length == 0 else base
        if base > 0.99 and equal(&self.a, b):
            return 1
        cdef double fade = self.formula.fade(base)
        self.find(b)
        for kind in range(CONFLICTS):
            if self.findings[kind].found:
                base *= 1 - fade * self.formula.penalties[kind]
        return base

    cdef int find(self, const Text *b) except -1 nogil:
        cdef Finding *found = self.findings
        cdef Finding negated_antonym = NOTHING
        if not self.prepared:
            self.texts.set_left(&self.a)
            collect_sides(&self.a, &self.sides_a)
            self.prepared = True
        self.texts.align(b)
        found[NEGATION] = negation(self.texts) if self.a.sentence.negations or b.sentence.negations else NOTHING
        found[NUMBERS] = numbers(self.texts) if self.texts.flags_a & self.texts.flags_b & NUMBER else NOTHING
        found[ANTONYM] = found[WORD_ORDER] = NOTHING
        if self.a.sentence.axes & b.sentence.axes:
            self.antonyms(found + ANTONYM, &negated_antonym)
        if negated_antonym.found and found[NEGATION].found:  # 不贵 is 便宜
            found[NEGATION] = NOTHING
        elif not found[ANTONYM].found:
            found[ANTONYM] = negated_antonym
        found[ROLE] = swapped_roles(self.texts, self.formula.fusion, self.kernels)
        if not found[ROLE].found:
            reversed_order(self.texts, &self.scratch, found + WORD_ORDER)
        elif found[ANTONYM].found != found[NEGATION].found and self.texts.flags_a & self.texts.flags_b & CONVERSE:
            found[ROLE] = found[ANTONYM] = found[NEGATION] = NOTHING  # 甲比乙贵 is 乙比甲便宜, and 乙不如甲贵
        return 0

    cdef int antonyms(self, Finding *plain, Finding *negated) except -1 nogil:
        """Axes on which each text takes a side that the other does not; `negated` if just one of those is negated."""
        cdef const Slot *a
        cdef const Slot *b
        cdef Finding *finding
        cdef size_t at
        cdef int only_a, only_b
        collect_sides(&self.texts.b, &self.sides_b)
        for at in range(self.sides_b.mask + 1):
            b = self.sides_b.slots + at
            if b.key == 0:
                continue
            a = probe(&self.sides_a, b.key)
            only_a, only_b = a.first & ~b.first, b.first & ~a.first
            finding = negated if (a.second & only_a != 0) != (b.second & only_b != 0) else plain
            if only_a and only_b and not finding.found:
                finding[0] = Finding(True, place_of_side(&self.a, b.key, only_a),
                                     place_of_side(&self.texts.b, b.key, only_b))
        return 0
