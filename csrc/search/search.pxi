# One query against many texts: those that are given, or those that a catalogue's bounds leave, the likeliest first.

cdef enum:
    LADDER = 256  # rungs between the bounds of 0 and 1
    LONGEST_QUERY = 1000  # words, whose roundings up still fit in a height

cdef uint64_t ONES = 0x0001000100010001ULL


cdef inline int16_t highest(const int16_t *heights) noexcept nogil:
    cdef int16_t most = 0
    cdef int i
    for i in range(RUN):
        most = max(most, heights[i])
    return most


@cython.final
cdef class Searcher:
    """One thread uses it at a time. `ids` name all the texts to a sink."""
    cdef PairScorer scorer
    cdef bint is_relevance
    cdef Table table
    cdef Shares shares
    cdef Bounds bounds
    cdef Trade trades[2]  # the second is for a query that the first leaves too many texts
    cdef Buffer sum_room, waiting_room, near_room, top_room, cosine_room, mark_room, taken_room
    cdef size_t *waiting  # texts whose words the table has noted
    cdef size_t waiting_count, row
    cdef Tokens texts
    cdef const int64_t *ids
    cdef Best sink
    cdef float *scores  # of all the texts, without a sink
    cdef uint32_t *taken  # the texts that their heights have left
    cdef size_t taken_count, sifted

    def __cinit__(self, PairScorer scorer not None, trades):
        self.sum_room, self.waiting_room, self.near_room, self.top_room, self.cosine_room, self.mark_room = buffers(6)
        self.taken_room = Buffer()
        self.scorer, self.table, self.shares = scorer, scorer.table, Shares(scorer.features_a)
        self.bounds, self.is_relevance = Bounds(scorer, self.shares), scorer.is_relevance
        self.trades[0], self.trades[1] = trades

    cdef int begin(self, Tokens queries, size_t query, Tokens texts, ids, Best sink, size_t row) except -1:
        self.scorer.formula.accept(queries.lexicon)
        self.scorer.formula.accept(texts.lexicon)
        if query >= queries.count or (sink is not None and row >= sink.rows):
            raise ValueError("no such query")
        cdef Text text = queries.text(query)
        self.ids = <const int64_t *>(NULL if sink is None else address(ids, 8 * texts.count))
        self.texts, self.sink, self.row, self.waiting_count = texts, sink, row, 0
        self.scorer.set_left(&text)
        self.table.set_left(&text)
        return self.shares.set_query(&text, not self.is_relevance)

    cdef inline int offer(self, size_t j) except -1 nogil:
        if self.sink is not None and not self.sink.wants(self.row, self.ids[j]):
            return 0
        prefetch_bytes(self.texts.offsets + j, 0, 1)
        prefetch_bytes(self.texts.sentences + j, 0, 1)
        self.waiting = <size_t *>self.waiting_room.reserve(8 * self.waiting_count + 8)
        self.waiting[self.waiting_count], self.waiting_count = j, self.waiting_count + 1
        return self.flush() if self.waiting_count == (64 if self.table.width <= TILE else 2048) else 0

    cdef int flush(self) except -1 nogil:
        """In as few batches as the table has room for."""
        cdef size_t first = 0, last, tokens, known, i
        cdef Sums *sums
        cdef Text text
        for i in range(self.waiting_count):
            prefetch_bytes(self.texts.text(self.waiting[i]).tokens, 0, 64)
        while first < self.waiting_count:
            self.table.make_room()
            last, tokens, known = first, 0, self.table.filled
            while last < self.waiting_count:
                text = self.texts.text(self.waiting[last])
                tokens += text.length
                if tokens > self.table.most_rows:
                    break
                self.table.note(&text, 0, text.length)
                last += 1
            self.table.fill()
            sums = <Sums *>self.sum_room.reserve(self.table.filled * sizeof(Sums))
            for i in range(known, self.table.filled):
                if self.is_relevance:
                    sums[i].shared = self.scorer.cover.counts_in(self.table.rows.words[i])
                else:
                    sums[i] = self.shares.of(self.table.rows.words[i], max(self.table.tops[i], self.scorer.floor()))
            for i in range(first, last):
                self.score(self.waiting[i], sums)
            if last == first:  # it is too long to be kept
                self.deliver(self.waiting[last], self.scorer.score(&text))
                self.table.set_left(&self.scorer.a)
                last += 1
            first = last
        self.waiting_count = 0
        return 0

    cdef inline void deliver(self, size_t j, float score) noexcept nogil:
        if self.sink is None:
            self.scores[j] = score
        else:
            self.sink.offer(self.row, self.ids[j], score)

    cdef inline int score(self, size_t j, const Sums *sums) except -1 nogil:
        """A similarity is bounded twice on the way: before the query's best matches are known, and after."""
        cdef const Weights *w = &self.scorer.formula.w
        cdef Text text = self.texts.text(j)
        cdef const uint32_t *rows = self.table.note(&text, 0, text.length)
        cdef float least = 0 if self.sink is None else self.sink.least(self.row)
        cdef bint is_bounded = not self.scorer.is_relevance and text.length
        cdef Profile query = self.scorer.profile_a, profile = self.scorer.formula.profile(&text)
        cdef Sums most = Sums(0, 0, self.shares.granted)
        cdef double matched = 0
        cdef uint32_t row
        if self.is_relevance and self.is_unrelated(&text, rows, sums):
            return 0
        for row in rows[:text.length if is_bounded else 0]:
            matched, most.shared, most.order = (matched + sums[row].matched, most.shared + sums[row].shared,
                                                most.order + sums[row].order)
        most.matched = <float>matched + query.weight
        if is_bounded and base_bound(w, query, profile, most) < least:
            return 0
        self.scorer.clear_matches(&text, self.scorer.floor())
        self.table.gather(rows, text.length, self.scorer.matches, self.scorer.matches + self.scorer.a.length)
        most.matched = <float>matched + weighted(&self.scorer.a, self.scorer.matches, self.scorer.floor())
        if not is_bounded or base_bound(w, query, profile, most) >= least:
            self.deliver(j, self.scorer.finish(&text, least))
        return 0

    cdef inline bint is_unrelated(self, const Text *text, const uint32_t *rows, const Sums *sums) noexcept nogil:
        """Whether a text has none of the query's terms, and no match that could matter."""
        cdef float best = 0, shared = 0
        cdef uint32_t row
        for row in rows[:text.length]:
            best, shared = max(best, self.table.tops[row]), shared + sums[row].shared
        return not shared and self.sink is not None and (
            self.scorer.cover.most_without_terms(text, best) < self.sink.least(self.row))

    def score_all(self, Tokens queries not None, size_t query, Tokens texts not None, scores, size_t start,
                  size_t stop):
        self.begin(queries, query, texts, None, None, 0)
        self.scores = <float *>address(scores, 4 * texts.count, True)
        cdef size_t j
        with nogil:
            for j in range(start, min(stop, texts.count)):
                self.offer(j)
            self.flush()
        self.texts = None

    def among(self, Tokens queries not None, size_t query, Tokens texts not None, ids, rows, Best sink not None,
              size_t row):
        """Offer these of the texts to one row of the sink."""
        self.begin(queries, query, texts, ids, sink, row)
        rows = np.ascontiguousarray(rows, np.int64)
        cdef const int64_t *chosen = <const int64_t *>address(rows)
        cdef size_t count = rows.size, i
        with nogil:
            for i in range(count):
                if <size_t>chosen[i] < texts.count:
                    self.offer(chosen[i])
            self.flush()
        self.texts = self.sink = None

    cpdef list look_up(self, Tokens queries, size_t query, Vocabulary vocabulary):
        """Find the neighbours of a query's words, which the vocabulary then keeps."""
        self.scorer.formula.accept(queries.lexicon)
        if vocabulary.formula is not self.scorer.formula or not queries.length(query):
            raise ValueError("the query is empty, or the texts are another model's")
        return vocabulary.neighbours(self.scorer.kernels, queries, query, self.cosine_room, self.mark_room)

    def through(self, Tokens queries not None, size_t query, Catalogue catalogue not None, ids, allowed,
                Best sink not None, size_t row):
        """The same for a catalogue's texts. `allowed`, unless None, is a mask of all the texts."""
        self.begin(queries, query, catalogue.texts, ids, sink, row)
        cdef const uint8_t *mask = NULL if allowed is None else <uint8_t *>address(allowed, catalogue.texts.count)
        cdef Near *near = <Near *>self.near_room.reserve(self.table.lanes.count * sizeof(Near))
        cdef list found = self.look_up(queries, query, catalogue.vocabulary)
        cdef uint32_t j
        cdef int at
        if self.scorer.a.length > LONGEST_QUERY:
            raise ValueError("the query is too long for postings")
        for at in range(len(found)):
            near[at] = Near(<const uint32_t *><const char *>found[at], len(found[at]) // 4, 0)
        for at in range(self.scorer.a.length):
            near[self.table.lane_of[at]].weight += (self.scorer.cover.part(at) if self.is_relevance
                                                    else word_at(&self.scorer.a, at).weight)
        if self.scorer.is_relevance:
            catalogue.add_unit_postings()
        self.bounds.catalogue = catalogue
        with nogil:
            self.taken_count = self.sifted = 0
            for at in range(2):
                self.bounds.trade = self.trades[at]
                self.bounds.make(near, mask + catalogue.start if mask else NULL)
                for j in self.taken[:self.taken_count]:
                    self.bounds.heights[j - catalogue.start] = 0
                if self.descend(catalogue):
                    break
        self.texts = self.sink = self.bounds.catalogue = None

    cdef inline float least_bound(self) noexcept nogil:
        """Returns the bound under which a text cannot enter the sink. Those of relevance are on its raw value."""
        cdef float least = self.sink.least(self.row)
        return least_raw(&self.scorer.formula.w, least) if self.is_relevance else least

    cdef inline float top(self, size_t run) noexcept nogil:
        """The highest bound that is left in a run, or -1."""
        cdef int height = highest(self.bounds.heights + run * RUN)
        cdef Line line = self.bounds.lines[run]
        return -1 if height == 0 else min(line.start + line.slope * (height - 1), <float>1)

    cdef int descend(self, Catalogue catalogue) except -1 nogil:
        """Each round takes the texts above a rung that more runs reach, until no text that is left can matter.

        Gives False if it ran out of patience before that.
        """
        cdef float *tops = <float *>self.top_room.reserve(8 * catalogue.run_count)
        cdef uint32_t *runs = <uint32_t *>tops + catalogue.run_count
        cdef uint32_t reaching[LADDER + 1]
        cdef size_t wanted = self.sink.k * catalogue.count // self.texts.count + 1, passed = 0, run
        cdef int rung = LADDER + 1
        cdef float bar = 2, patience = 4 * self.sink.k + self.bounds.trade.patience * catalogue.count
        memset(reaching, 0, sizeof(reaching))
        for run in range(catalogue.run_count):
            tops[run] = self.top(run)
            reaching[<int>(LADDER * max(tops[run], <float>0))] += 1
        while bar > self.least_bound():
            while rung and passed < wanted:
                rung -= 1
                passed += reaching[rung]
            bar, wanted = max(<float>rung / LADDER, self.least_bound()), 2 * passed
            for run in runs[:self.scorer.kernels.at_least(tops, catalogue.run_count, bar, runs)]:
                self.take(catalogue.start, run, max(bar, self.least_bound()))
                tops[run] = self.top(run)
                if self.taken_count > patience:
                    break
            self.sift()
            self.flush()
            if self.taken_count > patience:
                return False
        return True

    cdef inline int take(self, size_t start, size_t run, float bar) except -1 nogil:
        """Four heights at a time: with `lift` added, the top bit says which are high enough."""
        cdef Line line = self.bounds.lines[run]
        cdef int16_t *heights = self.bounds.heights + run * RUN
        cdef uint64_t least = <uint64_t>min(max((bar - line.start) / line.slope + 1, <float>1), <float>TALLEST)
        cdef uint64_t lift = (0x8000 - least) * ONES, four
        cdef size_t first, i
        self.taken = <uint32_t *>self.taken_room.reserve(4 * (self.taken_count + RUN + 1))
        for first in range(0, RUN, 4):
            memcpy(&four, heights + first, 8)
            if not (four + lift) & ONES << 15:
                continue
            for i in range(first, first + 4):
                self.taken[self.taken_count] = <uint32_t>(start + run * RUN + i)
                self.taken_count += heights[i] >= <int>least
                heights[i] *= heights[i] < <int>least
            prefetch_bytes(self.texts.offsets + start + run * RUN + first, 0, 1)
            prefetch_bytes(self.texts.sentences + start + run * RUN + first, 0, 4 * sizeof(Sentence))
        return self.sift() if self.taken_count >= self.sifted + 64 else 0

    cdef int sift(self) except -1 nogil:
        cdef Text text
        cdef size_t i
        for i in range(self.sifted, self.taken_count + 12):
            if i < self.taken_count:
                prefetch_bytes(self.texts.text(self.taken[i]).tokens, 0, 65)
            if i >= self.sifted + 12:
                text = self.texts.text(self.taken[i - 12])
                if self.is_relevance or self.bounds.second_look(&text) >= self.sink.least(self.row):
                    self.offer(self.taken[i - 12])
        self.sifted = self.taken_count
        return 0
