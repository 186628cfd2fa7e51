# One query against a large corpus.
#
# The query's words go across the lanes and meet each word of the corpus's vocabulary once. That gives every
# word four shares, whose sums over a sentence bound its score from above. One pass over the tokens adds them
# up, and only a sentence whose bound could enter the result is scored. The shares are:
#
# - how much of the query's weight the word matches;
# - how much of its own weight the query matches, as a part of the heaviest word's;
# - its characters that the query has, or 1 for a word that the query has;
# - what it can add to the order term.

cdef enum:
    LONGEST = 128  # words, whose shares cannot overflow their fields
    RUN = 256      # words or sentences at a time
    RUN_TOKENS = 8192
    UNIT_SLOTS = 16384

cdef float SLACK = 1e-4  # covers the rounding of a bound
cdef uint64_t NO_BOUND = <uint64_t>-1


cdef inline uint64_t share(float part) noexcept nogil:
    """Rounded up, since the sums are upper bounds."""
    return <uint64_t>(<int>(min(part, <float>1) * FULL_SHARE + <float>0.999))


@cython.final
cdef class Scan:
    """`query` holds one sentence and no other word. Threads may `fill`, and then `search`, different ranges."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Encoded query, corpus
    cdef Text text
    cdef size_t strips
    cdef float heaviest, per_heaviest
    cdef Buffer table, best, shares, weights, units
    cdef KeyMap order_shares

    def __cinit__(self, Formula formula not None, Encoded query not None, Encoded corpus not None):
        self.table, self.best, self.shares, self.weights, self.units = buffers(5)
        self.order_shares = KeyMap()
        formula.fusion.accept(&query.view)
        formula.fusion.accept(&corpus.view)
        if query.view.count != 1:
            raise ValueError("a scan takes one query")
        self.formula, self.kernels, self.heaviest = formula, active_kernels(), corpus.heaviest
        self.per_heaviest = 1 / self.heaviest
        self.query, self.corpus, self.text = query, corpus, text_at(&query.view, 0)
        self.strips = round_up(query.view.vocabulary, TILE) // TILE
        self.table.reserve(corpus.view.vocabulary * round_up(query.view.vocabulary, GROUP) * sizeof(float))
        self.best.reserve(corpus.view.vocabulary * sizeof(float))
        self.shares.reserve(corpus.view.vocabulary * sizeof(uint64_t))
        self.describe_query()

    cdef int describe_query(self) except -1:
        cdef float *weights = <float *>self.weights.zeroed(self.strips * TILE * sizeof(float))
        cdef uint8_t *units = <uint8_t *>self.units.zeroed(UNIT_SLOTS)
        cdef const double *gram_weights = self.formula.gram_weights
        cdef const Word *word
        cdef Slot *slot
        cdef int at, u
        cdef size_t v
        cdef double squares = 0, grams, scale = self.formula.profile(&self.text).order_scale
        self.order_shares.clear(64)
        for at in range(self.text.length):
            word = word_at(&self.text, at)
            for u in range(word.unit_count):
                units[word.units[u] % UNIT_SLOTS] = 1
            slot = self.order_shares.insert(word.key)
            squares += (2 * slot.first + 1) * <double>word.idf * word.idf
            slot.first += 1
        # A cosine is at most the length of the part of the query's vector that is shared. A shared word brings
        # its own component, and starts at most one shared bigram and one shared trigram.
        grams = (gram_weights[1] + gram_weights[2]) / sqrt(max(self.order_shares.count - 2.0, 1.0))
        for at in range(self.text.length):
            word = word_at(&self.text, at)
            slot = self.order_shares.probe(word.key)
            slot.second = <int>share(<float>((gram_weights[0] * slot.first * word.idf / sqrt(squares) + grams) * scale))
            weights[self.text.tokens[at] & TOKEN_ID] += 1
        for v in range(self.query.view.vocabulary):
            weights[v] *= self.query.view.words[v].weight
        return 0

    cdef inline size_t lanes(self, size_t strip) noexcept nogil:
        return min(self.query.view.vocabulary - strip * TILE, <size_t>TILE)

    cdef inline float *strip_table(self, size_t strip) noexcept nogil:
        return <float *>self.table.data + strip * TILE * self.corpus.view.vocabulary

    def fill(self, size_t start, size_t stop):
        """Compare these words of the corpus with the query's."""
        cdef Strip strip = Strip(self.formula.fusion)
        cdef float *best = <float *>self.best.data
        cdef uint64_t *shares = <uint64_t *>self.shares.data
        cdef float run_best[RUN]
        cdef float run_sums[RUN]
        cdef float *table
        cdef size_t s, first, count, i
        cdef float per_span = 1 / (1 - self.formula.mix.floor), per_query = per_span / self.text.sentence.weight
        stop = min(stop, self.corpus.view.vocabulary)
        with nogil:
            for i in range(start, stop):
                best[i], shares[i] = 0, 0
            for s in range(self.strips):
                strip.load(&self.query.view, s * TILE, self.lanes(s), GROUP)
                first = start
                while first < stop:
                    count = min(stop - first, <size_t>RUN)
                    table = self.strip_table(s) + first * strip.lanes.width
                    strip.fill(&self.corpus.view, first, count, table)
                    self.kernels.summarise(table, count, strip.lanes.width, <float *>self.weights.data + s * TILE,
                                           self.formula.mix.floor, run_best, run_sums)
                    for i in range(count):
                        best[first + i] = max(best[first + i], run_best[i])
                        shares[first + i] += share(run_sums[i] * per_query)
                        shares[first + i] = min(shares[first + i], <uint64_t>FULL_SHARE)
                        if s + 1 == self.strips:
                            shares[first + i] |= self.other_shares(first + i, best[first + i] * per_span)
                    first += count

    cdef inline uint64_t other_shares(self, size_t v, float best) noexcept nogil:
        cdef const Word *word = self.corpus.view.words + v
        cdef uint64_t order = self.order_shares.probe(word.key).second if best > 0.999 else 0
        cdef uint64_t form = 0 if self.formula.by_characters else order > 0
        cdef int u
        for u in range(MAX_UNITS if self.formula.by_characters else 0):  # no branch on the word's length
            form += self.units.data[word.units[u] % UNIT_SLOTS] & (u < word.unit_count)
        return share(best * word.weight * self.per_heaviest) << OF_WORD | form << OF_FORM | order << OF_ORDER

    cdef double semantic(self, const Text *text) noexcept nogil:
        cdef float lanes[64]
        cdef float floor = self.formula.mix.floor
        cdef double total = 0
        cdef size_t s, lane
        cdef int at
        if text.length == 0 or self.text.length == 0:
            return 0
        for at in range(text.length):
            total += <double>word_at(text, at).weight * (<float *>self.best.data)[text.tokens[at] & TOKEN_ID]
        for s in range(self.strips):
            self.kernels.max_rows(self.strip_table(s), text.tokens, text.length, round_up(self.lanes(s), GROUP), lanes)
            for lane in range(self.lanes(s)):
                total += <double>(<float *>self.weights.data)[s * TILE + lane] * max(lanes[lane] - floor, <float>0)
        return total / ((<double>self.text.sentence.weight + text.sentence.weight) * (1 - floor))

    cdef size_t add_shares(self, size_t first, size_t stop, uint64_t *sums) noexcept nogil:
        """The sums of up to RUN sentences, from running totals, which spares a hard branch at each sentence's end."""
        cdef const View *view = &self.corpus.view
        cdef const uint64_t *shares = <const uint64_t *>self.shares.data
        cdef const int64_t *offsets = view.offsets + first
        cdef const uint32_t *tokens = view.tokens + offsets[0]
        cdef uint64_t totals[RUN_TOKENS + 1]
        cdef uint64_t total = 0
        cdef int64_t longest = LONGEST if self.text.length else -1  # an empty query equals empty sentences
        cdef size_t count = min(stop - first, <size_t>RUN), i
        while count and offsets[count] - offsets[0] > RUN_TOKENS:
            count //= 2
        totals[0], sums[0] = 0, NO_BOUND
        cdef size_t length = offsets[count] - offsets[0]
        cdef size_t at = 0
        while at < length:
            prefetch_bytes(tokens + at, 4096, 256)
            for i in range(at, min(at + 64, length)):
                total += shares[tokens[i] & TOKEN_ID]
                totals[i + 1] = total
            at += 64
        for i in range(count):
            if i % 8 == 0:
                prefetch_bytes(offsets + i, RUN * sizeof(int64_t), 64)
                prefetch_bytes(view.sentences + first + i, RUN * sizeof(Sentence), 8 * sizeof(Sentence))
            sums[i] = totals[offsets[i + 1] - offsets[0]] - totals[offsets[i] - offsets[0]]
            sums[i] |= NO_BOUND if offsets[i + 1] - offsets[i] > longest else 0
        return max(count, <size_t>1)  # a sentence too long for the totals is too long for a bound as well

    def search(self, Sink sink not None, size_t row, ids, alive, size_t start, size_t stop):
        """Offer these sentences to one row of the sink. `ids` names them; `alive`, unless None, picks among them."""
        cdef const View *view = &self.corpus.view
        cdef const int64_t *id_at = <const int64_t *>address(ids, view.count * sizeof(int64_t))
        cdef uint8_t *picked = NULL if alive is None else <uint8_t *>address(alive, view.count)
        cdef PairScorer scorer = PairScorer(self.formula)
        cdef uint64_t sums[RUN]
        cdef float bounds[RUN]
        cdef float overlaps[RUN]
        cdef Query query = Query(self.text.sentence.weight, self.text.sentence.size, self.heaviest)
        cdef uint32_t places[RUN]
        cdef size_t count, i, found, j
        cdef double semantic, most
        cdef Text text
        if row >= sink.rows:
            raise ValueError("the sink has no such row")
        stop = min(stop, view.count)
        with nogil:
            scorer.set_left(&self.text)
            while start < stop:
                count = self.add_shares(start, stop, sums)
                self.kernels.bound(&self.formula.mix, &query, sums, view.sentences + start, count, overlaps, bounds)
                for found in range(self.kernels.at_least(bounds, count, sink.least(row) - SLACK, places)):
                    i = places[found]
                    j = start + i
                    if (picked and not picked[j]) or not sink.wants(row, id_at[j]):
                        continue
                    text = text_at(view, j)
                    semantic = self.semantic(&text)
                    most = min(overlaps[i], 1 - self.formula.mix.semantic) + self.formula.mix.semantic * semantic
                    most = 1 - (1 - most) * min(scorer.profile_a.stretch, self.formula.profile(&text).stretch)
                    if max(most, 0) >= sink.least(row) - SLACK or text.length == 0:
                        sink.offer(row, id_at[j], <float>scorer.score_with(&text, semantic))
                start += count
