# Finding the pairs that reach a high threshold.
#
# A bucket is split again while that is cheaper than comparing its texts. A pair then passes three tests, each dearer
# than the last: its prints, its words' rings, and its score.

cdef enum:
    AT_ONCE = 2048  # askers, whose prints stay in the cache
    WAITING = 32  # pairs whose texts are fetched from memory together
    LONGEST_PRINT = 16000  # so that counts fit in 16 bits; a longer one passes

cdef struct Asker:
    uint32_t id, start, size  # of its print, among those gathered

cdef struct Close:  # by their prints
    uint32_t asker, other
    int shared

cdef struct Edge:
    uint32_t later, earlier
    float score

# Rough times in nanoseconds: of each pair's prints and of a pair's second test, for a word of one text; of dealing an
# asker and a candidate, likewise; and of a whole score, for a word pair.
cdef double PRINT_COST = 0.015, LOOK_COST = 10, SCORE_COST = 12
cdef double[2] DEAL_COSTS = [260, 110]


@cython.final
cdef class Join:
    """One thread's. It stops once it has `most_edges`, or has spent `most_waste` on pairs that fall short.

    On a sample, which is the share `scale` of a batch, it splits as finely as it would the whole.
    """
    cdef Sketches sketches
    cdef Formula formula
    cdef Tokens texts
    cdef PairScorer scorer
    cdef Buckets second, third, fourth, fifth
    cdef KeyMap scored
    cdef Buffer edge_room, asker_room, print_room, table_room, held_room
    cdef Close waiting[WAITING]
    cdef size_t count, most_edges, waiting_count
    cdef double most_waste, compared, scale
    cdef readonly double waste

    def __cinit__(self, Sketches sketches not None, PairScorer scorer not None, size_t most_edges, double most_waste,
                  double scale):
        if scorer.formula is not sketches.formula or scorer.is_relevance:
            raise ValueError("this takes a scorer of the same similarity")
        self.sketches, self.formula, self.texts, self.scorer = sketches, sketches.formula, sketches.texts, scorer
        self.second, self.third, self.fourth, self.fifth = [Buckets(sketches, depth) for depth in range(1, DEPTHS)]
        self.scored, (self.edge_room, self.asker_room, self.print_room) = KeyMap(), buffers(3)
        self.table_room, self.held_room = buffers(2)
        self.table_room.zeroed(sketches.slots * TILE)
        self.held_room.zeroed(sketches.graph.words.count)
        self.most_edges, self.most_waste, self.scale = most_edges, most_waste, scale

    def has_stopped(self):
        return self.is_spent()

    cdef inline bint is_spent(self) noexcept nogil:
        return self.count >= self.most_edges or self.waste > self.most_waste

    cdef float lacks(self, uint32_t text, uint32_t other, float enough) noexcept nogil:
        """At least this much of a text's weight is unmatched in another. It stops once that is `enough`."""
        cdef const int64_t *offsets = self.texts.offsets
        cdef const uint32_t *ids = self.sketches.graph.ids
        cdef uint8_t *is_held = <uint8_t *>self.held_room.data
        cdef float total = 0
        cdef uint32_t word
        for word in ids[offsets[other]:offsets[other + 1]]:
            is_held[word] = True
        for word in ids[offsets[text]:offsets[text + 1]]:
            if not is_held[word] and word < self.sketches.graph.listed:
                total += self.sketches.graph.lack(word, is_held) * self.sketches.graph.weights[word]
                if total > enough:
                    break
        for word in ids[offsets[other]:offsets[other + 1]]:
            is_held[word] = False
        return total

    cdef bint may_match(self, Close pair) noexcept nogil:
        """Unless the asker's own words may be matched well enough, it is for the other text to find the pair."""
        cdef const Weights *w = &self.formula.w
        cdef Text a = self.texts.text(pair.asker), b = self.texts.text(pair.other)
        cdef Profile of_a = self.formula.profile(&a), of_b = self.formula.profile(&b)
        cdef float whole = most_matched(of_a, of_b), threshold = self.sketches.threshold
        self.waste += LOOK_COST * (a.length + 5) / 2
        if not (a.length and b.length):
            return a.length == b.length
        # The bound is a line in the share of the weight that is unmatched, until it reaches 0 or the floor.
        cdef float most = base_bound(w, of_a, of_b, Sums(whole, pair.shared, ORDER_ONE))
        if most < threshold:
            return False
        cdef float step = (1 - w.floor) / 16
        cdef float fall = most - base_bound(w, of_a, of_b, Sums(whole * (1 - step), pair.shared, ORDER_ONE))
        cdef float spare = (most - threshold + SLACK) * step / max(fall, <float>1e-9)
        cdef float own = self.lacks(pair.asker, pair.other, spare * of_a.weight)
        if own > spare * of_a.weight:
            return False
        return own + self.lacks(pair.other, pair.asker, spare * whole - own) <= spare * whole

    cdef int try_pair(self, Close pair) except -1 nogil:
        cdef Edge edge = Edge(max(pair.asker, pair.other), min(pair.asker, pair.other), 0)
        cdef uint64_t key = mix(edge.later, edge.earlier)
        cdef double waste = self.waste
        self.waste += LOOK_COST
        if (not self.may_match(pair) or self.sketches.numbers_differ(pair.asker, pair.other)
                or self.scored.probe(key).key):
            return 0
        cdef Text a = self.texts.text(edge.later), b = self.texts.text(edge.earlier)
        if self.scored.count > self.most_edges + (1 << 20):
            self.scored.clear(0)
        self.scored.insert(key)
        self.scorer.set_left(&a, True)
        edge.score = self.scorer.score(&b)
        if edge.score < self.sketches.threshold:
            self.waste += SCORE_COST * (a.length + 5) * (b.length + 5)
            return 0
        (<Edge *>self.edge_room.reserve((self.count + 1) * sizeof(Edge)))[self.count] = edge
        self.count, self.waste = self.count + 1, waste
        return 0

    cdef int try_waiting(self) except -1 nogil:
        cdef Close pair
        cdef uint32_t text
        cdef int side
        for pair in self.waiting[:self.waiting_count]:
            for side in range(2):
                text = pair.other if side else pair.asker
                prefetch_bytes(self.sketches.graph.ids + self.texts.offsets[text], 0, 128)
                prefetch_bytes(self.texts.sentences + text, 0, 1)
            prefetch_bytes(self.sketches.classes + pair.asker, 0, 1)
        for pair in self.waiting[:self.waiting_count]:
            if not self.is_spent():
                self.try_pair(pair)
        self.waiting_count = 0
        return 0

    cdef inline int wait(self, Close pair) except -1 nogil:
        prefetch_bytes(self.texts.offsets + pair.asker, 0, 1)
        prefetch_bytes(self.texts.offsets + pair.other, 0, 1)
        self.waiting[self.waiting_count] = pair
        self.waiting_count += pair.asker != pair.other
        return self.try_waiting() if self.waiting_count == WAITING else 0

    cdef inline void expect(self, Some texts, size_t at) noexcept nogil:
        prefetch_bytes(self.sketches.starts + texts.ids[min(at + 16, texts.count - 1)], 0, 1)
        prefetch_bytes(self.sketches.prints + self.sketches.starts[texts.ids[min(at + 8, texts.count - 1)]], 0, 128)

    cdef int gather(self, Some askers) except -1 nogil:
        cdef Asker *out = <Asker *>self.asker_room.reserve(askers.count * sizeof(Asker))
        cdef const size_t *starts = self.sketches.starts
        cdef size_t i, total = 0
        cdef uint32_t id
        for i in range(askers.count):
            self.expect(askers, i)
            id = askers.ids[i]
            out[i] = Asker(id, <uint32_t>total, <uint32_t>(starts[id + 1] - starts[id]))
            total += out[i].size
            memcpy(<uint16_t *>self.print_room.reserve(2 * total) + out[i].start,
                   self.sketches.prints + starts[id], 2 * out[i].size)
        return 0

    cdef inline size_t mark(self, uint32_t text, size_t lane, uint8_t value) noexcept nogil:
        """Its print in the table. Gives its size."""
        cdef const uint16_t *slots = self.sketches.prints + self.sketches.starts[text]
        cdef uint8_t *column = <uint8_t *>self.table_room.data + lane
        cdef size_t at, size = self.sketches.starts[text + 1] - self.sketches.starts[text]
        for at in range(size):
            column[slots[at] * TILE] = value
        return size

    cdef int compare_tile(self, size_t askers, Some candidates, size_t start) except -1 nogil:
        """The gathered askers with TILE candidates."""
        cdef size_t lane, marked_count = 0, lanes = min(candidates.count - start, <size_t>TILE)
        cdef float half = self.sketches.least_form / 2
        cdef int16_t needs[64]
        cdef int16_t hits[64]
        cdef float shares[64]  # of what a pair needs, exactly
        cdef int16_t need
        cdef Asker asker
        cdef int size
        for lane in range(TILE):
            needs[lane] = LONGEST_PRINT + 1
        for lane in range(lanes):
            self.expect(candidates, start + lane)
            size = <int>self.mark(candidates.ids[start + lane], lane, 1)
            shares[lane] = half * size
            needs[lane], marked_count = <int16_t>(half * min(size, <int>LONGEST_PRINT)), marked_count + size
        for asker in (<Asker *>self.asker_room.data)[:askers]:
            size = min(asker.size, <uint32_t>LONGEST_PRINT)
            self.waste += PRINT_COST * lanes * size
            need = -LONGEST_PRINT if size < asker.size else <int16_t>ceil(half * size)
            if self.scorer.kernels.count_hits(<uint8_t *>self.table_room.data,
                                              <uint16_t *>self.print_room.data + asker.start, size, needs, need, hits):
                for lane in range(lanes):
                    if hits[lane] - need >= needs[lane] and (
                            hits[lane] + asker.size - size >= shares[lane] + half * asker.size):
                        self.wait(Close(asker.id, candidates.ids[start + lane], hits[lane] + asker.size - size))
        if marked_count > self.sketches.slots:
            memset(self.table_room.data, 0, self.sketches.slots * TILE)
        for lane in range(0 if marked_count > self.sketches.slots else lanes):
            self.mark(candidates.ids[start + lane], lane, 0)
        self.compared += askers * lanes
        return 0

    cdef int compare(self, Some askers, Some candidates) except -1 nogil:
        cdef size_t first, start, count
        for first from 0 <= first < askers.count by AT_ONCE:
            count = min(askers.count - first, <size_t>AT_ONCE)
            self.gather(Some(askers.ids + first, count))
            for start from 0 <= start < candidates.count by TILE:
                if not self.is_spent():
                    self.compare_tile(count, candidates, start)
        return 0

    cdef int join(self, Some askers, Some candidates, int depth) except -1 nogil:
        if askers.count == 0 or self.is_spent():
            return 0
        cdef double length = 1 + <double>self.texts.offsets[self.texts.count] / self.texts.count
        cdef double dealing = length * (DEAL_COSTS[0] * askers.count + DEAL_COSTS[1] * candidates.count)
        cdef double least_pairs = self.scale * dealing * (self.compared + 1000) / (self.waste + 1000)
        if depth == DEPTHS or <double>askers.count * candidates.count <= least_pairs:
            return self.compare(askers, candidates)
        cdef void *buckets = (<void *>self.second if depth == 1 else <void *>self.third if depth == 2
                              else <void *>self.fourth if depth == 3 else <void *>self.fifth)
        cdef size_t i
        (<Buckets>buckets).split(askers, candidates, least_pairs / 2)
        for i in range((<Buckets>buckets).count):
            self.join((<Buckets>buckets).pairs[2 * i], (<Buckets>buckets).pairs[2 * i + 1], depth + 1)
        return self.join((<Buckets>buckets).rest, candidates, depth + 1)

    def run(self, Buckets first not None, size_t start, size_t stop):
        cdef size_t i
        if first.sketches is not self.sketches:
            raise ValueError("these are another batch's buckets")
        with nogil:
            for i in range(start, min(stop, first.count)):
                self.join(first.pairs[2 * i], first.pairs[2 * i + 1], 1)
            self.try_waiting()

    def edges(self):
        """A pair may come more than once."""
        return as_array(self.edge_room.data, self.count, [("later", "u4"), ("earlier", "u4"), ("score", "f4")])
