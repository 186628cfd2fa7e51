# Finding the pairs that reach a high threshold.
#
# A bucket is split again while that is cheaper than comparing its texts. A pair then passes three tests, each dearer
# than the last: its prints, its words' rings, and its score.

cdef enum:
    PAIRS_WORTH_A_DEAL = 256  # for each text; dealing by identifiers is cheap, and may spare nearly all pairs
    AT_ONCE = 2048  # askers, whose prints stay in the cache
    LONGEST_PRINT = 16000  # so that counts fit in 16 bits; a longer one passes

cdef struct Asker:
    uint32_t id, start, size  # of its print, among those gathered

cdef struct Close:  # an asker and some lanes, by their prints
    uint64_t lanes
    uint32_t asker, size
    int16_t hits[64]

cdef struct Edge:
    uint32_t later, earlier
    float score

cdef struct JoinCosts:  # see the planner
    double prints, rings, lane, score, asker, candidate


cdef inline int shared_at_most(const Close *close, int lane) noexcept nogil:
    return close.hits[lane] + close.size - min(close.size, <uint32_t>LONGEST_PRINT)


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
    cdef Holders of_tile, of_asker
    cdef Buffer edge_room, asker_room, print_room, table_room, close_room
    cdef float sizes[64]  # of the tile's prints
    cdef JoinCosts costs
    cdef size_t count, most_edges
    cdef double most_waste, compared, scale
    cdef readonly double waste

    def __cinit__(self, Sketches sketches not None, PairScorer scorer not None, JoinCosts costs, size_t most_edges,
                  double most_waste, double scale):
        if scorer.formula is not sketches.formula or scorer.is_relevance:
            raise ValueError("this takes a scorer of the same similarity")
        self.sketches, self.formula, self.texts, self.scorer = sketches, sketches.formula, sketches.texts, scorer
        self.second, self.third, self.fourth, self.fifth = [Buckets(sketches, depth) for depth in range(1, DEPTHS)]
        self.scored, (self.edge_room, self.asker_room, self.print_room) = KeyMap(), buffers(3)
        self.table_room, self.close_room = buffers(2)
        self.table_room.zeroed(sketches.slots * TILE)
        self.close_room.reserve(AT_ONCE * sizeof(Close))
        self.of_tile, self.of_asker = Holders(sketches.graph), Holders(sketches.graph)
        self.costs, self.most_edges, self.most_waste, self.scale = costs, most_edges, most_waste, scale

    def has_stopped(self):
        return self.is_spent()

    cdef inline bint is_spent(self) noexcept nogil:
        return self.count >= self.most_edges or self.waste > self.most_waste

    cdef int try_pair(self, uint32_t asker, uint32_t other, int shared) except -1 nogil:
        cdef Edge edge = Edge(max(asker, other), min(asker, other), 0)
        cdef uint64_t key = mix(edge.later, edge.earlier)
        if asker == other or self.sketches.identifiers.differ(asker, other) or self.scored.probe(key).key:
            return 0
        cdef Text a = self.texts.text(edge.later), b = self.texts.text(edge.earlier)
        if self.scored.count > self.most_edges + (1 << 20):
            self.scored.clear(0)
        self.scored.insert(key)
        self.scorer.set_left(&a, True)
        edge.score = self.scorer.score_from(&b, shared, self.sketches.threshold)
        if edge.score < self.sketches.threshold:
            self.waste += self.costs.score * (a.length + 5) * (b.length + 5)
            return 0
        (<Edge *>self.edge_room.reserve((self.count + 1) * sizeof(Edge)))[self.count] = edge
        self.count += 1
        return 0

    cdef inline float share_to_spare(self, const Close *close, int lane) noexcept nogil:
        cdef Profile a = Profile(0, close.size, 0, 0), b = Profile(0, self.sizes[lane], 0, 0)
        cdef float form = form_term(a, b, Sums(0, shared_at_most(close, lane), 0))
        return most_missed(&self.formula.w, self.sketches.stretch, self.sketches.threshold, form)

    cdef int try_close(self, const Close *close, const uint32_t *others) except -1 nogil:
        """Unless the asker's own words may be matched well enough, it is for the other text to find the pair."""
        cdef Text asker = self.texts.text(close.asker)
        cdef uint64_t lanes = close.lanes
        cdef float spares[64]
        cdef int lane
        self.waste += self.costs.rings * (asker.length + 5)
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            spares[lane] = self.share_to_spare(close, lane) * asker.sentence.weight
            self.waste += self.costs.lane
        lanes = self.of_tile.afford(close.asker, close.lanes, spares)
        if not lanes:
            return 0
        self.of_asker.flip(close.asker, 0, True)
        while lanes and not self.is_spent():
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            spares[lane] += self.share_to_spare(close, lane) * self.texts.sentences[others[lane]].weight
            self.waste += self.costs.rings * (asker.length + 5)
            if self.of_asker.afford(others[lane], 1, spares + lane):
                self.try_pair(close.asker, others[lane], shared_at_most(close, lane))
        self.of_asker.flip(close.asker, 0, False)
        return 0

    cdef inline void expect_words(self, uint32_t text) noexcept nogil:
        prefetch_bytes(self.sketches.graph.ids + self.texts.offsets[text], 0, 128)
        prefetch_bytes(self.texts.sentences + text, 0, 1)

    cdef int try_all_close(self, size_t count, uint64_t used, const uint32_t *others) except -1 nogil:
        """Each pass starts the fetches that the next needs."""
        cdef const Close *close = <Close *>self.close_room.data
        cdef int lanes[64]
        cdef size_t i, size = 0
        while used:
            lanes[size], size, used = lowest_bit(used), size + 1, used & (used - 1)
            prefetch_bytes(self.texts.offsets + others[lanes[size - 1]], 0, 1)
        for i in range(size):
            self.expect_words(others[lanes[i]])
        for i in range(min(count, <size_t>8)):
            self.expect_words(close[i].asker)
        for i in range(size):
            self.of_tile.flip(others[lanes[i]], lanes[i], True)
        for i in range(count):
            self.expect_words(close[min(i + 8, count - 1)].asker)
            self.try_close(close + i, others)
        for i in range(size):
            self.of_tile.flip(others[lanes[i]], lanes[i], False)
        return 0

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
        cdef size_t lane, marked_count = 0, count = 0, lanes = min(candidates.count - start, <size_t>TILE)
        cdef const uint32_t *others = candidates.ids + start
        cdef float half = self.sketches.least_form / 2
        cdef Close *close = <Close *>self.close_room.data
        cdef uint64_t used = 0
        cdef int16_t needs[64]
        cdef int16_t need
        cdef Asker asker
        cdef int size
        cdef size_t own = 0
        for lane in range(TILE):
            needs[lane] = LONGEST_PRINT + 1
        for lane in range(lanes):
            self.expect(candidates, start + lane)
            self.sizes[lane] = size = <int>self.mark(others[lane], lane, 1)
            needs[lane], marked_count = <int16_t>(half * min(size, <int>LONGEST_PRINT)), marked_count + size
        for asker in (<Asker *>self.asker_room.data)[:askers]:
            size = min(asker.size, <uint32_t>LONGEST_PRINT)
            self.waste += self.costs.prints * lanes * size
            need = -LONGEST_PRINT if size < asker.size else <int16_t>ceil(half * size)
            close.lanes = self.scorer.kernels.count_hits(
                <uint8_t *>self.table_room.data, <uint16_t *>self.print_room.data + asker.start, size, needs, need,
                close.hits) & (~<uint64_t>0 >> (TILE - lanes))
            if close.lanes:
                while own < lanes - 1 and others[own] < asker.id:  # both are in order
                    own += 1
                close.lanes &= ~(<uint64_t>(others[own] == asker.id) << own)
                prefetch_bytes(self.texts.offsets + asker.id, 0, 1)
                close.asker, close.size, used = asker.id, asker.size, used | close.lanes
                close, count = close + (close.lanes != 0), count + (close.lanes != 0)
        self.try_all_close(count, used, others)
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
        cdef double dealing = length * (self.costs.asker * askers.count + self.costs.candidate * candidates.count)
        cdef double least_pairs = self.scale * dealing * (self.compared + 1000) / (self.waste + 1000)
        if depth == BY_NUMBERS and self.sketches.identifiers.group_count > 1:
            least_pairs = min(least_pairs, self.scale * PAIRS_WORTH_A_DEAL * (askers.count + candidates.count))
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

    def edges(self):
        """A pair may come more than once."""
        return as_array(self.edge_room.data, self.count, [("later", "u4"), ("earlier", "u4"), ("score", "f4")])
