# Conflicts of word order: two words that took each other's place, where that turns the meaning.

cdef enum:
    REACH = 12      # the most words from one party to the other
    FAR_REACH = 48  # the same for the order rule

cdef float ALIKE = 0.45  # words this similar can play the same role

# A phrase is a run of the words that both texts have, which follow each other in a clause of both.
cdef struct Beside:  # the nearest such words outside a word's phrase, as places in the left text; or -1
    int before, after

cdef struct Gap:  # the words between two; their marks include the second one's
    int length, flags, traits, marks

cdef struct Swap:  # two words of the left text, x before y, that stand the other way round in the right
    int x, y
    bint has_pivot, has_verb  # between them in both texts; a link or a marker counts as a verb


cdef inline Gap gap_of(const Text *text, int start, int end) noexcept nogil:
    cdef Gap gap = Gap(end - start - 1, 0, 0, text.tokens[end] >> MARK_SHIFT)
    cdef int at
    for at in range(start + 1, end):
        gap.flags, gap.traits = gap.flags | word_at(text, at).flags, gap.traits | word_at(text, at).traits
        gap.marks |= text.tokens[at] >> MARK_SHIFT
    return gap


cdef inline bint joins(Gap gap, bint is_local) noexcept nogil:
    """Whether it makes a list of its two ends. 加 does, and 加到 does not."""
    return gap.flags & (COORDINATOR | MARKER) == COORDINATOR and (is_local or gap.length <= 3)


cdef inline bint keeps_marker(const Text *a, int i, const Text *b, int j) noexcept nogil:
    """从北京 is the source wherever it stands."""
    return i > 0 and j > 0 and flagged(a, i - 1, MARKER) and word_at(a, i - 1).key == word_at(b, j - 1).key


cdef Finding turned_passive(Alignment texts, int side) noexcept nogil:
    """猫被狗追 on this side, against 猫追狗 or 猫把狗追."""
    cdef const Text *passive = texts.text + side
    cdef int at, patient, agent, verb
    for at in range(1, passive.length - 2):
        if not flagged(passive, at, PASSIVE) or flagged(passive, at - 1, NO_PARTY):
            continue
        patient, agent = texts.at[side][at - 1].partner, texts.at[side][at + 1].partner
        if patient < 0 or not 2 <= agent - patient <= REACH:
            continue
        for verb in range(at + 2, min(at + REACH, passive.length)):
            if (patient < texts.at[side][verb].partner < agent and not flagged(passive, verb, NO_PARTY)
                    or agent == patient + 2 and flagged(texts.text + 1 - side, patient + 1, OBJECT_MARKER)):
                return found_at(side, at - 1, patient)
    return NOTHING


@cython.final
cdef class Roles:
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Alignment texts
    cdef Buffer room
    cdef Beside *beside[2]  # in either text, by a word's place in the left one

    def __cinit__(self, Formula formula not None, Alignment texts not None):
        self.formula, self.kernels, self.texts, self.room = formula, active_kernels(), texts, Buffer()

    cdef void find_beside(self, int side) noexcept nogil:
        cdef const Text *text = self.texts.text + side
        cdef int at, own, last = -1
        for at in range(text.length):
            last = -1 if marked(text, at, CLAUSE_START | LISTED) else last
            if self.texts.at[side][at].partner >= 0 and not flagged(text, at, NO_PIVOT):
                own = self.texts.at[1][at].partner if side else at
                self.beside[side][own] = Beside(last, -1)
                if last >= 0:
                    self.beside[side][last].after = own
                last = own

    cdef void join_phrases(self) noexcept nogil:
        cdef Beside *a = self.beside[0]
        cdef Beside *b = self.beside[1]
        cdef int at, other, length = self.texts.text[0].length
        for at in range(length):
            other = a[at].before
            if 0 <= other == b[at].before:
                a[at].before, b[at].before = a[other].before, b[other].before
        for at in range(length - 1, -1, -1):
            other = a[at].after
            if 0 <= other == b[at].after:
                a[at].after, b[at].after = a[other].after, b[other].after

    cdef bint are_alike(self, int x, int y) noexcept nogil:
        """In either text, since synonyms have vectors of their own."""
        cdef const Word *first = word_at(self.texts.text, x)
        cdef const Word *second = word_at(self.texts.text, y)
        if first.traits & second.traits & NAME or first.flags & second.flags & NUMBER:
            return True
        return self.formula.pair(self.kernels, first, second) >= ALIKE or self.formula.pair(
            self.kernels, word_at(self.texts.text + 1, self.texts.at[0][x].partner),
            word_at(self.texts.text + 1, self.texts.at[0][y].partner)) >= ALIKE

    cdef int kind_of(self, Swap swap) noexcept nogil:
        """ROLE, WORD_ORDER, or -1 for a harmless move."""
        cdef const Text *a = self.texts.text
        cdef const Text *b = self.texts.text + 1
        cdef int x = swap.x, y = swap.y, x_in_b = self.texts.at[0][x].partner, y_in_b = self.texts.at[0][y].partner
        cdef Beside xa = self.beside[0][x], ya = self.beside[0][y], xb = self.beside[1][x], yb = self.beside[1][y]
        cdef bint is_near = max(y - x, x_in_b - y_in_b) <= REACH
        if not (is_near or swap.has_pivot) or keeps_marker(a, x, b, x_in_b) or keeps_marker(a, y, b, y_in_b):
            return -1
        cdef Gap in_a = gap_of(a, x, y), in_b = gap_of(b, y_in_b, x_in_b)
        if (in_a.flags ^ in_b.flags) & PASSIVE or in_a.marks & in_b.marks & LISTED:
            return -1
        # The neighbours that each took over from the other: before the first and the second, and after them.
        cdef bint before_first = 0 <= yb.before == xa.before, before_second = 0 <= xb.before == ya.before
        cdef int inner = before_second + (0 <= yb.after == xa.after)
        cdef int taken = inner + before_first + (0 <= xb.after == ya.after)
        cdef bint is_local = is_near and not (in_a.marks | in_b.marks) & (CLAUSE_START | LISTED)
        cdef bint are_kin = not (word_at(a, x).traits ^ word_at(a, y).traits) & VERB, turns
        if joins(in_a, is_local) or joins(in_b, is_local):  # but in 100美元等于多少人民币 the number stays behind
            turns = before_first and flagged(a, xa.before, NUMBER) or before_second and flagged(a, ya.before, NUMBER)
            return ROLE if is_local and turns and self.are_alike(x, y) else -1
        if not is_local:
            turns = swap.has_pivot and max(xa.before, xa.after, xb.before, xb.after) >= 0 <= max(
                ya.before, ya.after, yb.before, yb.after)  # neither is a whole clause
            return WORD_ORDER if turns and (taken and are_kin or self.are_alike(x, y)) else -1
        if before_first and before_second and flagged(a, xa.before, NO_PARTY):  # 先吃药再吃饭
            return ROLE
        if (in_a.flags ^ in_b.flags) & ATTRIBUTIVE:
            return -1
        if swap.has_verb and inner == 2 and (are_kin or (yb.before == xa.before and xb.after == ya.after)):
            return ROLE
        turns = inner and taken > 1 if swap.has_pivot else (
            xa.after == y and yb.after == x and in_a.traits & in_b.traits & VERB)
        return ROLE if turns and self.are_alike(x, y) else -1

    cdef int find(self, Finding *found) except -1 nogil:
        """Fills in the findings of role and of order; the second only where the first has none."""
        cdef const Text *a = self.texts.text
        cdef int x, y, x_in_b, y_in_b, pivot, verb, kind
        cdef size_t size = 2 * a.length * sizeof(Beside)
        found[ROLE] = found[WORD_ORDER] = NOTHING
        if (self.texts.flags[0] ^ self.texts.flags[1]) & PASSIVE:
            found[ROLE] = turned_passive(self.texts, self.texts.flags[1] & PASSIVE != 0)
        if found[ROLE].strength or not self.texts.crossed:
            return 0
        self.beside[0] = <Beside *>memset(self.room.reserve(size), -1, size)
        self.beside[1] = self.beside[0] + a.length
        self.find_beside(0)
        self.find_beside(1)
        self.join_phrases()
        for x in range(a.length):
            x_in_b, pivot, verb = self.texts.at[0][x].partner, -1, -1  # of those passed, the last before x in the right
            if x_in_b < 2 or flagged(a, x, NO_PARTY):
                continue
            for y in range(x + 1, min(x + FAR_REACH + 1, a.length)):
                y_in_b = self.texts.at[0][y].partner
                if y_in_b < 0 or y_in_b > x_in_b or flagged(a, y, NO_PIVOT):
                    continue
                if y - x >= 2 and 2 <= x_in_b - y_in_b <= FAR_REACH and not flagged(a, y, NO_PARTY):
                    kind = self.kind_of(Swap(x, y, pivot > y_in_b, verb > y_in_b))
                    if kind == ROLE:
                        found[ROLE], found[WORD_ORDER] = finding(1, x, y_in_b), NOTHING
                        return 0
                    if kind == WORD_ORDER and found[kind].strength < 1:
                        found[kind] = finding(1 if self.are_alike(x, y) else UNLIKE_SWAP, x, y_in_b)
                pivot = max(pivot, y_in_b)
                verb = max(verb, y_in_b) if word_at(a, y).traits & VERB or flagged(a, y, NO_PARTY) else verb
        return 0
