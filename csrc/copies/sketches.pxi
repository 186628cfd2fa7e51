# What a near copy of each text must have.
#
# Of two near copies, at least one has its words almost all matched. So for any set of its words that weighs enough, the
# other text holds a neighbour of one of them. Each text gets a few such sets of anchors, the rarest first.

cdef enum:
    SETS = 4


cdef void sort_keys(uint64_t *keys, int count) noexcept nogil:
    """Shell's sort, which for a sentence is plain insertion."""
    cdef int gap = 1, i, j
    cdef uint64_t key
    while 30 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            key, j = keys[i], i
            while j >= gap and keys[j - gap] > key:
                keys[j], j = keys[j - gap], j - gap
            keys[j] = key
        gap //= 3


@cython.final
cdef class Sketches:
    """For each token, its set + 1 << 4 | the last ring that counts, or 0. And for each text a print: what the form term
    counts in it, each hashed to one of so many slots.
    """
    cdef WordGraph graph
    cdef Formula formula
    cdef Tokens texts
    cdef Identifiers identifiers
    cdef Buffer print_room, start_room, mark_room, rarity_room
    cdef uint8_t *marks
    cdef uint16_t *prints
    cdef size_t *starts     # of each print
    cdef float *rarities    # of each listed word: the lower, the better an anchor
    cdef size_t slots
    cdef float threshold, least_form, stretch  # the least of any text

    def __cinit__(self, WordGraph graph not None, float threshold, size_t slots):
        self.print_room, self.start_room, self.mark_room, self.rarity_room = buffers(4)
        self.graph, self.formula, self.texts, self.threshold = graph, graph.formula, graph.texts, threshold
        self.slots = min(max(slots, <size_t>1), <size_t>1 << 16)
        self.starts = <size_t *>self.start_room.zeroed(sizeof(size_t) * (self.texts.count + 1))
        self.marks = <uint8_t *>self.mark_room.zeroed(self.texts.size)
        self.identifiers = Identifiers(self.formula, self.texts, threshold)
        self.rarities = <float *>self.rarity_room.reserve(4 * graph.listed)
        cdef size_t i
        cdef Text text
        self.stretch = 1e6
        for i in range(self.texts.count):
            text = self.texts.text(i)
            self.starts[i + 1] = self.starts[i] + text.sentence.size
            self.stretch = min(self.stretch, self.formula.profile(&text).stretch)
        self.least_form = max(1 - most_lost(&self.formula.w, FORM, self.stretch, threshold), 0)
        self.prints = <uint16_t *>self.print_room.zeroed(2 * self.starts[self.texts.count])
        for i in range(graph.listed):
            self.rarities[i] = graph.costs[i * RINGS + RINGS // 2] / graph.weights[i]

    cdef int make_print(self, size_t i, Features features) except -1 nogil:
        cdef Text text = self.texts.text(i)
        cdef uint16_t *out = self.prints + self.starts[i]
        cdef size_t f, repeat
        features.extract(&text, False)
        for f in range(features.form_count):
            for repeat in range(features.items[f].value):
                out[0] = <uint16_t>(<uint32_t>(mix(features.items[f].key, repeat) >> 8) * <uint64_t>self.slots >> 32)
                out += 1
        return 0

    cdef size_t choose(self, size_t i, uint64_t *order) noexcept nogil:
        """Sorts the text's ids, the best anchors first. A set grows while that lowers its cost. Gives the neighbours
        that the first has."""
        cdef uint32_t *ids = self.graph.ids + self.texts.offsets[i]
        cdef Text text = self.texts.text(i)
        cdef float share = most_missed(&self.formula.w, self.stretch, self.threshold, 1)
        cdef float needed = share * text.sentence.weight / self.graph.gap
        cdef float weight, cost, best
        cdef int count = 0, start = 0, stop, at, j, ring, chosen = 0, number
        cdef size_t entries = 0, near
        for at in range(text.length):
            order[at], count = <uint64_t>END << 32 | ids[at], count + (ids[at] < self.graph.listed)
            if ids[at] < self.graph.listed:
                order[at] = <uint64_t>(<uint32_t *>self.rarities)[ids[at]] << 32 | ids[at]
        sort_keys(order, text.length)
        for at in range(text.length):
            ids[at] = <uint32_t>order[at]
        for number in range(1, SETS + 1):
            weight, best, stop = 0, self.texts.count * 0.6 + 100 * ENTRY_COST, start
            for at in range(start, count):
                weight += self.graph.weights[ids[at]]
                if needed < weight * RINGS:
                    ring, cost = min(<int>(needed / weight), RINGS - 1), 0
                    for j in range(start, at + 1):
                        cost += self.graph.costs[ids[j] * RINGS + ring]
                    if cost < best:
                        best, stop, chosen = cost, at + 1, ring
                    elif stop > start or ring == 0 or at > start + 64:
                        break
            for j in range(start, stop):
                self.marks[self.texts.offsets[i] + j] = number << 4 | chosen
                self.graph.near(ids[j], chosen, &near)
                entries += near * (number == 1)
            if stop == start:
                break
            start = stop
        return entries

    def fill(self, size_t start, size_t stop):
        """Each text once. Gives how many neighbours their first sets have."""
        cdef Features features = Features(self.formula)
        cdef Buffer room = Buffer()
        cdef size_t i, entries = 0
        with nogil:
            for i in range(start, min(stop, self.texts.count)):
                self.make_print(i, features)
                self.identifiers.note(i)
                entries += self.choose(i, <uint64_t *>room.reserve(8 * self.texts.text(i).length))
        return entries

    def finish(self):
        """Call it once, when every text has been filled in."""
        self.identifiers.classify()
