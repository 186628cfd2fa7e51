# Antonyms: words on different sides of a listed axis, or opposite characters beside the same character.

cdef struct Pole:
    uint64_t axis
    int side, place

cdef enum:  # what makes an axis one
    IN_LIST
    AFTER
    BEFORE


@cython.final
cdef class Sides:
    """The sides that one text takes."""
    cdef KeyMap axes  # a bit for each side that the text takes, and a bit for each that it negates outright
    cdef Buffer buffer
    cdef Pole *poles
    cdef size_t count

    def __cinit__(self):
        self.buffer, self.axes = Buffer(), KeyMap()

    cdef int add(self, const Text *text, int place, uint64_t context, int pole) except -1 nogil:
        cdef Slot *slot = self.axes.insert(mix(context, pole >> 4))
        self.poles = <Pole *>self.buffer.reserve((self.count + 1) * sizeof(Pole))
        slot.first |= 1 << (pole & 15)
        slot.second |= marked(text, place, DIRECT) << (pole & 15)
        self.poles[self.count] = Pole(slot.key, pole & 15, place)
        self.count += 1
        return 0

    cdef int collect(self, const Text *text, Alignment texts=None, int side=0) except -1 nogil:
        """With an alignment, only in the words that this side has more often than the other."""
        cdef bint counts
        cdef const Word *word
        cdef uint32_t previous = 0
        cdef int at, p, previous_pole = 0, previous_place = 0
        self.axes.clear(8)
        self.count = 0
        for at in range(text.length):
            word, counts = word_at(text, at), texts is None or texts.is_surplus(side, at)
            for p in range(MAX_POLES):
                if counts and word.poles[p]:
                    self.add(text, at, IN_LIST, word.poles[p])
            # Across words, since 转入 may be one word where 转出 is two.
            for p in range(word.unit_count):
                if counts and word.unit_poles[p] and previous:
                    self.add(text, at, mix(AFTER, previous), word.unit_poles[p])
                if previous_pole:
                    self.add(text, previous_place, mix(BEFORE, word.units[p]), previous_pole)
                previous, previous_pole, previous_place = word.units[p], word.unit_poles[p] * counts, at
        return 0

    cdef int place_of(self, uint64_t axis, int sides) noexcept nogil:
        cdef size_t i
        for i in range(self.count):
            if self.poles[i].axis == axis and sides >> self.poles[i].side & 1:
                return self.poles[i].place
        return -1

    cdef void oppose(self, Sides other, Finding *plain, Finding *negated) noexcept nogil:
        """Axes on which each text takes a side that the other does not; `negated` if just one of those is negated."""
        cdef const Slot *a
        cdef const Slot *b
        cdef Finding *found
        cdef size_t i
        cdef int only_a, only_b
        for i in range(other.count):
            a, b = self.axes.probe(other.poles[i].axis), other.axes.probe(other.poles[i].axis)
            only_a, only_b = a.first & ~b.first, b.first & ~a.first
            found = negated if (a.second & only_a != 0) != (b.second & only_b != 0) else plain
            if only_a and only_b and not found.strength:
                found[0] = finding(1, self.place_of(b.key, only_a), other.place_of(b.key, only_b))
