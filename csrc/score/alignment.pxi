# Which word of one text is which word of another.
#
# A word that both texts hold equally often is aligned: its first occurrence with the first, and so on.

cdef struct Place:
    int first    # the same word's first place in the left text, or -1
    int partner  # its place in the other text, or -1
    int next     # in the left text, the same word's next place

cdef struct Tally:  # of one word in each text
    int count[2]
    bint scoped[2]  # whether any occurrence is within a negation's reach
    int cursor

cdef Finding NOTHING = Finding(0, -1, -1, False)


cdef inline Finding finding(float strength, int in_a, int in_b) noexcept nogil:
    return Finding(strength, in_a, in_b, False)


cdef inline Finding found_at(int side, int own, int other, float strength=1) noexcept nogil:
    return finding(strength, other, own) if side else finding(strength, own, other)


cdef inline int32_t *value_on(Slot *slot, int side) noexcept nogil:
    return &slot.second if side else &slot.first


cdef inline uint64_t key_at(const Text *text, int at) noexcept nogil:
    return word_at(text, at).key if 0 <= at < text.length else 0


cdef inline Finding found_in_slot(const Text *a, int i, const Text *b, int j) noexcept nogil:
    """Two words contradict each other more surely where the same word, or the text's end, stands beside both."""
    cdef bint is_same = key_at(a, i - 1) == key_at(b, j - 1) or key_at(a, i + 1) == key_at(b, j + 1)
    return finding(1 if is_same else OUT_OF_SLOT, i, j)


@cython.final
cdef class Alignment:
    """Side 0, the left text, is prepared once for any number of right ones."""
    cdef Text text[2]
    cdef Place *at[2]
    cdef int flags[2]    # of all the words of a text
    cdef int traits[2]
    cdef Tally *tallies  # by `first`
    cdef bint crossed    # whether any two partners changed places
    cdef int lead, tail  # how many words the texts start with alike, and then end with
    cdef KeyMap places
    cdef KeyMap alternatives  # by key, the kinds of alternative token that the left and the right text have of it
    cdef Buffer left_room, right_room, tally_room

    def __cinit__(self):
        self.places, (self.left_room, self.right_room, self.tally_room) = KeyMap(), buffers(3)
        self.alternatives = KeyMap()

    cdef int note_alternatives(self, const Text *a, const Text *b) except -1 nogil:
        """Takes two whole texts. What it notes holds for their clauses too."""
        cdef const Text *text
        cdef int side, at
        if self.alternatives.count:
            self.alternatives.clear(0)
        for side in range(2):
            text = b if side else a
            for at in range(count_words(text), text.length):
                value_on(self.alternatives.insert(word_at(text, at).key), side)[0] |= word_at(text, at).traits
        return 0

    cdef inline int alternatives_in(self, int holder, int side, int at) noexcept nogil:
        """Returns the kinds of alternative token that the `holder` side has of a word of either side."""
        if not self.alternatives.count:
            return 0
        return value_on(self.alternatives.probe(key_at(self.text + side, at)), holder)[0]

    cdef inline bint is_restated(self, int side, int at) noexcept nogil:
        """Returns whether the other text has a word of this one in another spelling."""
        return self.alternatives_in(1 - side, side, at) & RESTATEMENT != 0

    cdef inline void note(self, int side, int at, int first) noexcept nogil:
        self.at[side][at] = Place(first, -1, -1)
        self.tallies[first].count[side] += 1
        self.tallies[first].scoped[side] |= marked(self.text + side, at, SCOPE)
        self.flags[side] |= word_at(self.text + side, at).flags
        self.traits[side] |= word_at(self.text + side, at).traits

    cdef int set_left(self, const Text *a) except -1 nogil:
        cdef Slot *slot
        cdef int i
        self.text[0], self.at[0], self.flags[0] = a[0], <Place *>self.left_room.reserve(a.length * sizeof(Place)), 0
        self.tallies = <Tally *>self.tally_room.zeroed((a.length + 1) * sizeof(Tally)) + 1
        self.traits[0] = 0
        self.places.clear(2 * a.length)
        for i in range(a.length):
            slot = self.places.insert(word_at(a, i).key)
            if slot.first:
                self.at[0][slot.second].next = i
            slot.first, slot.second = slot.first or i + 1, i
            self.note(0, i, slot.first - 1)
        return 0

    cdef int align(self, const Text *b) except -1 nogil:
        cdef Tally *tally
        cdef int i, j, last = -1
        self.text[1], self.at[1], self.flags[1] = b[0], <Place *>self.right_room.reserve(b.length * sizeof(Place)), 0
        (self.tallies - 1).count[1] = self.crossed = self.traits[1] = 0
        for i in range(self.text[0].length):
            self.at[0][i].partner, self.tallies[i].cursor = -1, i
            self.tallies[i].count[1] = self.tallies[i].scoped[1] = 0
        for j in range(b.length):
            self.note(1, j, self.places.probe(word_at(b, j).key).first - 1)
        for j in range(b.length):
            tally = self.tally(1, j)
            if tally.count[0] == tally.count[1]:
                i = tally.cursor
                tally.cursor, self.at[0][i].partner, self.at[1][j].partner = self.at[0][i].next, j, i
                self.crossed, last = self.crossed | (i < last), i
        self.lead, self.tail, last = 0, 0, min(self.text[0].length, b.length)
        while self.lead < last and key_at(self.text, self.lead) == key_at(b, self.lead):
            self.lead += 1
        while self.lead + self.tail < last and (key_at(self.text, self.text[0].length - 1 - self.tail)
                                                == key_at(b, b.length - 1 - self.tail)):
            self.tail += 1
        return 0

    cdef inline Tally *tally(self, int side, int at) noexcept nogil:
        return self.tallies + self.at[side][at].first

    cdef double shared_weight(self) noexcept nogil:
        """Returns the weight, in both texts together, of the words that the other has too."""
        cdef double total = 0
        cdef int side, at
        for side in range(2):
            for at in range(self.text[side].length):
                if self.tally(side, at).count[1 - side]:
                    total += word_at(self.text + side, at).weight
        return total

    cdef inline bint is_surplus(self, int side, int at) noexcept nogil:
        """Whether a text has this word more often than the other does, and this is where they differ."""
        return (self.tally(side, at).count[side] > self.tally(side, at).count[1 - side]
                and self.lead <= at < self.text[side].length - self.tail)
