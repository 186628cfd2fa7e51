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

cdef uint64_t NO_BOUND = <uint64_t>-1


cdef inline uint64_t share(float part) noexcept nogil:
    """Rounded up, however small, since the sums are upper bounds."""
    return min(<int>(min(part, <float>1) * FULL_SHARE) + (part > 0), <int>FULL_SHARE)


@cython.final
cdef class Scan:
    """`query` holds one sentence. Threads may `fill`, and then `search`, different ranges."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Block query, corpus
    cdef Text text
    cdef size_t strips
    cdef Buffer table, best, shares, weights, units
    cdef KeyMap order_shares

    def __cinit__(self, Block query not None, Block corpus not None):
        self.table, self.best, self.shares, self.weights, self.units = buffers(5)
        if query.count != 1 or query.formula is not corpus.formula:
            raise ValueError("a scan takes one query of the corpus's model")
        self.formula, self.kernels, self.order_shares = query.formula, active_kernels(), KeyMap()
        self.query, self.corpus, self.text = query, corpus, query.text(0)
        self.strips = round_up(query.words.count, TILE) // TILE
        self.table.reserve(corpus.words.count * round_up(query.words.count, GROUP) * sizeof(float))
        self.best.reserve(corpus.words.count * sizeof(float))
        self.shares.reserve(corpus.words.count * sizeof(uint64_t))
        self.describe_query()

    cdef int describe_query(self) except -1:
        cdef float *weights = <float *>self.weights.zeroed(self.strips * TILE * sizeof(float))
        cdef uint8_t *units = <uint8_t *>self.units.zeroed(UNIT_SLOTS)
        cdef const double *gram_weights = self.formula.w.grams
        cdef const Word *word
        cdef Slot *slot
        cdef int at, u
        cdef double squares = 0, grams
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
            slot.second = <int>share(<float>(gram_weights[0] * slot.first * word.idf / sqrt(squares) + grams))
            weights[self.query.tokens[at]] += 1  # a sum of thousands of weights would drift
        for at in range(<int>self.query.words.count):
            weights[at] *= self.query.words.at[at].weight
        return 0

    cdef inline size_t lanes(self, size_t strip) noexcept nogil:
        return min(self.query.words.count - strip * TILE, <size_t>TILE)

    cdef inline float *strip_table(self, size_t strip) noexcept nogil:
        return <float *>self.table.data + strip * TILE * self.corpus.words.count

    def fill(self, size_t start, size_t stop):
        """Compare these words of the corpus with the query's."""
        cdef Strip strip = Strip(self.formula)
        cdef float *best = <float *>self.best.data
        cdef uint64_t *shares = <uint64_t *>self.shares.data
        cdef float run_best[RUN]
        cdef float run_sums[RUN]
        cdef float *table
        cdef size_t s, first, count, i
        cdef float per_span = 1 / (1 - self.formula.w.floor), per_query = per_span / self.text.sentence.weight
        stop = min(stop, self.corpus.words.count)
        with nogil:
            for i in range(start, stop):
                best[i], shares[i] = 0, 0
            for s in range(self.strips):
                strip.load(self.query.words.at + s * TILE, self.lanes(s), GROUP)
                for first from start <= first < stop by RUN:
                    count = min(stop - first, <size_t>RUN)
                    table = self.strip_table(s) + first * strip.lanes.width
                    strip.fill(self.corpus.words.at + first, count, table, True)
                    self.kernels.summarise(table, count, strip.lanes.width, <float *>self.weights.data + s * TILE,
                                           self.formula.w.floor, run_best, run_sums)
                    for i in range(count):
                        best[first + i] = max(best[first + i], run_best[i])
                        shares[first + i] += share(run_sums[i] * per_query)
                        shares[first + i] = min(shares[first + i], <uint64_t>FULL_SHARE)
                        if s + 1 == self.strips:
                            shares[first + i] |= self.other_shares(first + i, best[first + i] * per_span)

    cdef inline uint64_t other_shares(self, size_t v, float best) noexcept nogil:
        cdef const Word *word = self.corpus.words.at + v
        cdef uint64_t order = self.order_shares.probe(word.key).second if best > 0.999 else 0
        cdef uint64_t form = 0 if self.formula.lexicon.by_characters else order > 0
        cdef int u
        for u in range(MAX_UNITS if self.formula.lexicon.by_characters else 0):  # no branch on the word's length
            form += self.units.data[word.units[u] % UNIT_SLOTS] & (u < word.unit_count)
        return share(best * word.weight / self.corpus.heaviest) << OF_WORD | form << OF_FORM | order << OF_ORDER

    cdef float matched(self, size_t i) noexcept nogil:
        cdef const uint32_t *tokens = self.corpus.tokens + self.corpus.offsets[i]
        cdef size_t length = self.corpus.offsets[i + 1] - self.corpus.offsets[i], s, at
        cdef float lanes[64]
        cdef float floor = self.formula.w.floor
        cdef double total = 0
        for at in range(length):
            total += self.corpus.words.at[tokens[at]].weight * (<double>floor + (<float *>self.best.data)[tokens[at]])
        for s in range(self.strips):
            self.kernels.max_rows(self.strip_table(s), tokens, length, round_up(self.lanes(s), GROUP), lanes)
            for at in range(self.lanes(s)):
                total += <double>(<float *>self.weights.data)[s * TILE + at] * max(lanes[at], floor)
        return <float>total

    cdef size_t add_shares(self, size_t first, size_t stop, uint64_t *sums) noexcept nogil:
        """The sums of up to RUN sentences, from running totals, which spares a hard branch at each sentence's end."""
        cdef const uint64_t *shares = <const uint64_t *>self.shares.data
        cdef const int64_t *offsets = self.corpus.offsets + first
        cdef const uint32_t *tokens = self.corpus.tokens + offsets[0]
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
                total += shares[tokens[i]]
                totals[i + 1] = total
            at += 64
        for i in range(count):
            sums[i] = totals[offsets[i + 1] - offsets[0]] - totals[offsets[i] - offsets[0]]
            sums[i] |= NO_BOUND if offsets[i + 1] - offsets[i] > longest else 0
        return max(count, <size_t>1)  # a sentence too long for the totals is too long for a bound as well

    def search(self, PairScorer scorer not None, Best sink not None, size_t row, alive, size_t start, size_t stop):
        """Offer these sentences to one row of the sink. `alive`, unless None, picks among them."""
        cdef Block corpus = self.corpus
        cdef uint8_t *picked = NULL if alive is None else <uint8_t *>address(alive, corpus.count)
        cdef const Weights *w = &self.formula.w
        cdef Profile query = self.formula.profile(&self.text)
        cdef uint64_t shares[RUN]
        cdef float bounds[RUN]
        cdef uint32_t places[RUN]
        cdef size_t count, found, j
        cdef Sums most
        cdef Text text
        if row >= sink.rows or scorer.formula is not self.formula:
            raise ValueError("the sink or the scorer does not fit the scan")
        stop = min(stop, corpus.count)
        with nogil:
            scorer.set_left(&self.text)
            while start < stop:
                count = self.add_shares(start, stop, shares)
                self.kernels.bound(w, query, Profiles(corpus.profiles.fields + start, corpus.padded), count,
                                   corpus.heaviest, shares, bounds)
                for found in range(self.kernels.at_least(bounds, count, sink.least(row), places)):
                    j = start + places[found]
                    if (picked and not picked[j]) or not sink.wants(row, corpus.id_at[j]):
                        continue
                    most = most_sums(w, query, profile_at(corpus.profiles, j), corpus.heaviest, shares[j - start])
                    most.matched, text = self.matched(j), corpus.text(j)
                    if base_bound(w, query, profile_at(corpus.profiles, j), most) >= sink.least(row) or not text.length:
                        sink.offer(row, corpus.id_at[j], scorer.score_with(&text, most.matched))
                start += count
