# Words that only one text has: another name, another model of a product, or any word in another's place.

cdef enum:
    MOST_OWN = 6  # of each text's own words, only the heaviest are looked at
    LONGEST_NAME = 4  # words that a full name may be cut into
    WORDS_OF_A_CONFLICT = 2  # in one text: a negator and its target, or a number and its unit

cdef float SAME_NAME = 0.9, TRANSLATED_NAME = 0.45


cdef inline bint is_code(const Text *text, int at) noexcept nogil:
    return word_at(text, at).traits & LATIN or flagged(text, at, NUMBER)


cdef inline bint lies_in(const Word *part, const Word *whole) noexcept nogil:
    """Whether all its characters do: 北京 in 北京市."""
    return common_characters(part, whole) * (part.unit_count + whole.unit_count) > 2 * part.unit_count - 0.5


cdef bint abbreviates(const Word *name, Alignment texts, int side, int start) noexcept nogil:
    """Returns whether a name is short for the words of this side's own from `start` on: 中国 for 中华 人民共和国.

    It then starts as they do, and has the rest of its characters among theirs, in order."""
    cdef const Text *text = texts.text + side
    cdef const Word *word
    cdef int at, u, found = 0
    if word_at(text, start).units[0] != name.units[0]:
        return False
    for at in range(start, min(start + LONGEST_NAME, text.length)):
        if at > start and (marked(text, at, CLAUSE_START) or not texts.is_surplus(side, at)):
            break
        word = word_at(text, at)
        for u in range(word.unit_count):
            if found < name.unit_count and word.units[u] == name.units[found]:
                found += 1
    return found == name.unit_count


cdef int own_link(Alignment texts, int side) noexcept nogil:
    """Returns the place of a URL or an @name that only this side has, or -1."""
    cdef int at
    for at in range(texts.text[side].length):
        if word_at(texts.text + side, at).traits & HYPERLINK and texts.is_surplus(side, at):
            return at
    return -1


@cython.final
cdef class OwnWords:
    """The content words that a text has more often than the other, which has no alternative token of them either."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Alignment texts
    cdef int places[2][MOST_OWN + 1]  # the heaviest first
    cdef int counts[2]
    cdef bint is_collected  # most pairs never need them

    def __cinit__(self, Formula formula not None, Alignment texts not None):
        self.formula, self.kernels, self.texts = formula, active_kernels(), texts

    cdef inline const Word *word(self, int side, int i) noexcept nogil:
        return word_at(self.texts.text + side, self.places[side][i])

    cdef void collect(self) noexcept nogil:
        cdef const Text *text
        cdef int side, at, i
        for side in range(0 if self.is_collected else 2):
            text, self.counts[side] = self.texts.text + side, 0
            for at in range(text.length):
                if not self.texts.is_surplus(side, at) or flagged(text, at, STOP | NO_PIVOT):
                    continue
                if not self.texts.alternatives_in(1 - side, side, at):
                    i = self.counts[side]
                    while i and self.word(side, i - 1).weight < word_at(text, at).weight:
                        self.places[side][i], i = self.places[side][i - 1], i - 1
                    self.places[side][i], self.counts[side] = at, min(self.counts[side] + 1, <int>MOST_OWN)
        self.is_collected = True

    cdef Match best_match(self, int side, int at) noexcept nogil:
        """Of any word of a text, among the other's own."""
        cdef const Word *word = word_at(self.texts.text + side, at)
        cdef Match best = Match(0, -1)
        cdef int j
        self.collect()
        for j in range(self.counts[1 - side]):
            improve(&best, self.formula.pair(self.kernels, word, self.word(1 - side, j)), self.places[1 - side][j])
        return best

    cdef int strange_name(self, int side, int trait) noexcept nogil:
        """The place of a name that none of the other text's own words stands for, or -1."""
        cdef const Word *name
        cdef const Word *other
        cdef int i, j
        cdef bint is_strange
        for i in range(self.counts[side]):
            name = self.word(side, i)
            is_strange = name.traits & trait and not name.flags & MEASURED
            for j in range(self.counts[1 - side] if is_strange else 0):
                other = self.word(1 - side, j)
                is_strange = is_strange and not abbreviates(name, self.texts, 1 - side, self.places[1 - side][j])
                is_strange = is_strange and not (lies_in(name, other) or lies_in(other, name)) and (
                    self.formula.fused(name, other, self.formula.cosine(self.kernels, name, other))
                    < (TRANSLATED_NAME if (name.traits ^ other.traits) & LATIN else SAME_NAME))
            if is_strange:
                return self.places[side][i]
        return -1

    cdef Finding name(self) noexcept nogil:
        """A few Latin words among Chinese are names too; and one more after a code is another model: RTX 4070 Ti."""
        cdef const Text *text
        cdef int side, at, latin = 0, other = 0, in_a, in_b, i
        if self.texts.traits[0] & self.texts.traits[1] & HYPERLINK:
            in_a = own_link(self.texts, 0)
            in_b = own_link(self.texts, 1)
            if in_a >= 0 and in_b >= 0:
                return finding(OTHER_LINK, in_a, in_b)
        if not (self.texts.traits[0] & self.texts.traits[1] & (NAME | LATIN)
                or (self.texts.flags[0] | self.texts.flags[1]) & VARIANT):
            return NOTHING
        self.collect()
        for side in range(2):
            for at in range(self.texts.text[side].length):
                latin += word_at(self.texts.text + side, at).traits & LATIN != 0
                other += not is_code(self.texts.text + side, at)
        for i in range(1 + (latin <= min(other, <int>MOST_OWN))):
            in_a, in_b = self.strange_name(0, LATIN if i else NAME), self.strange_name(1, LATIN if i else NAME)
            if in_a >= 0 and in_b >= 0:
                return found_in_slot(self.texts.text, in_a, self.texts.text + 1, in_b)
        for side in range(2):
            text = self.texts.text + side
            for i in range(self.counts[side]):
                at = self.places[side][i]
                if (at and flagged(text, at, VARIANT) and is_code(text, at - 1)
                        and not self.texts.is_surplus(side, at - 1)):
                    return found_at(side, at, -1)
        return NOTHING

    cdef Finding undoing(self) noexcept nogil:
        """One text only adds a word that undoes the rest: 解除拉黑."""
        cdef int side = self.texts.flags[1] & FAILURE != 0
        if not (self.texts.flags[0] ^ self.texts.flags[1]) & FAILURE:
            return NOTHING
        self.collect()
        if self.counts[side] == 1 and not self.counts[1 - side] and self.word(side, 0).flags & FAILURE:
            return found_at(side, self.places[side][0], -1)
        return NOTHING

    cdef bint are_few(self) noexcept nogil:
        """Returns whether one conflict can account for all the words that only one text has."""
        self.collect()
        return max(self.counts[0], self.counts[1]) <= WORDS_OF_A_CONFLICT

    cdef Finding substitution(self) noexcept nogil:
        cdef float[2] worst = [0, 0]
        cdef int[2] place = [-1, -1]
        cdef float miss
        cdef int side, i
        self.collect()
        for side in range(2):
            for i in range(self.counts[side]):
                miss = unmatched(self.word(side, i).weight, self.best_match(side, self.places[side][i]).score)
                if miss > worst[side]:
                    worst[side], place[side] = miss, self.places[side][i]
        return finding(min(worst[0], worst[1]), place[0], place[1])
