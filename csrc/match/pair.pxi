# The direct kernel: one pair of sentences at a time.

cdef enum:
    PAIR_ROWS = 256

cdef struct Match:
    float score
    int place  # of the best match in the other text, or -1


cdef inline void improve(Match *match, float score, int place) noexcept nogil:
    match[0] = Match(max(match.score, score), match.place + (score > match.score) * (place - match.place))


cdef float weighted(const Text *text, const Match *matches, float floor) noexcept nogil:
    cdef double total = 0
    cdef int at
    for at in range(text.length):
        total += word_at(text, at).weight * <double>max(matches[at].score, floor)
    return <float>total


@cython.final
cdef class PairScorer:
    """One thread uses it at a time. From `strips_from` word pairs on, it lays words across the vector lanes."""
    cdef Formula formula
    cdef readonly Analyser analyser
    cdef const Kernels *kernels
    cdef Judge judge
    cdef Features features_a, features_b
    cdef Strip strip
    cdef Words rows, lanes
    cdef Tokens own_a, own_b
    cdef Buffer matches, scratch, block
    cdef Text a
    cdef Profile profile_a
    cdef Sums sums  # of the last pair
    cdef int64_t strips_from

    def __cinit__(self, Formula formula not None, Rules rules not None, int64_t strips_from):
        lexicon, (self.matches, self.scratch, self.block) = formula.lexicon, buffers(3)
        self.formula, self.kernels, self.strips_from = formula, active_kernels(), strips_from
        self.features_a, self.features_b, self.strip = Features(formula), Features(formula), Strip(formula)
        self.analyser, self.rows, self.lanes = Analyser(rules, lexicon), Words(lexicon), Words(lexicon)
        self.own_a, self.own_b, self.judge = Tokens(lexicon), Tokens(lexicon), Judge(formula)

    cdef int set_left(self, const Text *a) except -1 nogil:
        self.a, self.profile_a = a[0], self.formula.profile(a)
        self.judge.set_left(a)
        return self.features_a.extract(a)

    cdef inline void expect(self, Text text) noexcept nogil:
        cdef int at
        for at in range(min(text.length, 64)):
            prefetch_bytes(word_at(&text, at).vector, 0, 128)
            self.formula.thesaurus.prefetch(word_at(&text, at).entry)

    cdef inline float score(self, const Text *b) except -1 nogil:
        return self.score_with(b, self.match_words(b, self.formula.w.floor))

    cdef float score_with(self, const Text *b, float matched) except -1 nogil:
        cdef int32_t shared, order
        self.features_b.extract(b)
        self.features_a.overlap(self.features_b, &shared, &order)
        self.sums = Sums(matched, shared, order)
        return self.judge.score(b, base_score(&self.formula.w, self.profile_a, self.formula.profile(b), self.sums))

    cdef float match_words(self, const Text *b, float least) except -1 nogil:
        """Leaves each word's best match above `least` in `matches`, the left text's first."""
        cdef const Text *a = &self.a
        cdef Match *of_a = <Match *>self.matches.reserve((a.length + b.length) * sizeof(Match))
        cdef Match *of_b = of_a + a.length
        cdef int i
        for i in range(a.length + b.length):
            of_a[i] = Match(least, -1)
        if <int64_t>a.length * b.length >= self.strips_from:
            self.match_by_strips(b, of_a, of_b)
        elif a.length and b.length:
            self.match_by_bounds(b, of_a, of_b, least)
        return weighted(a, of_a, self.formula.w.floor) + weighted(b, of_b, self.formula.w.floor)

    cdef int match_by_bounds(self, const Text *b, Match *of_a, Match *of_b, float floor) except -1 nogil:
        """Cosines are cheap and the thesaurus is not: it is asked only of pairs that may be a word's best."""
        cdef size_t n = self.a.length, m = b.length, width = round_up(m, GROUP), i, j
        cdef const Word **words = <const Word **>self.scratch.reserve(8 * (n + m))
        cdef float *cosines = <float *>memset(self.block.reserve(4 * (3 * n * width + width + n)), 0, 4 * n * width)
        cdef uint32_t *pairs = <uint32_t *>cosines + n * width
        cdef uint32_t pair
        cdef float value
        for i in range(n + m):
            words[i] = word_at(b, i) if i < m else word_at(&self.a, i - m)
        for i in range(n):
            (self.kernels.row_i8 if self.formula.is_int8 else self.kernels.row_f32)(
                words[m + i], words, m, self.formula.row_bytes, cosines + i * width)
        for pair in pairs[:self.kernels.contenders(&self.formula.w, self.formula.thesaurus.ceilings, words, m, n,
                                                   cosines, floor, cosines + 2 * n * width, pairs)]:
            i, j = pair >> 16, pair & 0xFFFF
            value = self.formula.with_cosine(words[m + i], words[j], cosines[i * width + j])
            improve(of_a + i, value, j)
            improve(of_b + j, value, i)
        return 0

    cdef int match_by_strips(self, const Text *b, Match *of_a, Match *of_b) except -1 nogil:
        """Match distinct words at their first places, then hand the results to the other places."""
        cdef int *row_places = <int *>self.scratch.reserve(4 * (self.a.length + b.length))
        cdef int *lane_places = row_places + self.a.length
        cdef float *block = <float *>self.block.reserve(PAIR_ROWS * TILE * sizeof(float))
        cdef size_t first = 0, row, count, i, lane
        cdef float value
        cdef int at
        self.rows.clear()
        self.lanes.clear()
        for at in range(self.a.length - 1, -1, -1):
            row_places[self.rows.place_of(word_at(&self.a, at))] = at
        for at in range(b.length - 1, -1, -1):
            lane_places[self.lanes.place_of(word_at(b, at))] = at
        while first < self.lanes.count:
            self.strip.load(self.lanes.at + first, min(self.lanes.count - first, <size_t>TILE), GROUP)
            for row from 0 <= row < self.rows.count by PAIR_ROWS:
                count = min(self.rows.count - row, <size_t>PAIR_ROWS)
                self.strip.fill(self.rows.at + row, count, block)
                for i in range(count):
                    for lane in range(self.strip.count):
                        value = block[i * self.strip.lanes.width + lane]
                        improve(of_a + row_places[row + i], value, lane_places[first + lane])
                        improve(of_b + lane_places[first + lane], value, row_places[row + i])
            first += self.strip.count
        for at in range(self.a.length):
            of_a[at] = of_a[row_places[self.rows.place_of(word_at(&self.a, at))]]
        for at in range(b.length):
            of_b[at] = of_b[lane_places[self.lanes.place_of(word_at(b, at))]]
        return 0

    cdef float score_raw(self, const Raw *raw_a, const Raw *raw_b) except -1 nogil:
        self.own_a.restart()
        cdef int at
        for at in range(4):
            self.analyser.expect(raw_b if at % 2 else raw_a, at // 2)
        self.analyser.add(raw_a, self.own_a)
        self.analyser.add(raw_b, self.own_a)
        cdef Text a = self.own_a.text(0), b = self.own_a.text(1)
        self.expect(a)
        self.expect(b)
        self.set_left(&a)
        return self.score(&b)

    def similarity(self, text_a, text_b):
        """From two texts to their score, without an array in between."""
        cdef Raw a, b
        cdef float score
        text_a, text_b = hold(text_a, &a), hold(text_b, &b)
        if a.length + b.length < 200:  # too brief to be worth handing the GIL over
            return self.score_raw(&a, &b)
        with nogil:
            score = self.score_raw(&a, &b)
        return score

    cdef Tokens tokens_of(self, texts, Tokens own, size_t start, size_t stop):
        if isinstance(texts, Tokens):
            self.formula.accept((<Tokens>texts).lexicon)
            return texts
        own.restart()
        self.analyser.add_all(texts, start, stop, own)
        return own

    def paired(self, texts_a not None, texts_b not None, out, size_t start, size_t stop):
        """Each side is Tokens, or Texts that are analysed on the way."""
        stop = min(stop, len(texts_a), len(texts_b))
        cdef float *scores = <float *>address(out, stop * sizeof(float), True)
        cdef Tokens left = self.tokens_of(texts_a, self.own_a, start, stop)
        cdef Tokens right = self.tokens_of(texts_b, self.own_b, start, stop)
        cdef size_t i, skipped_a = start * (left is self.own_a), skipped_b = start * (right is self.own_b)
        cdef Text a, b
        with nogil:
            for i in range(start, stop):
                a, b = left.text(i - skipped_a), right.text(i - skipped_b)
                self.expect(left.text(min(i + 1, stop - 1) - skipped_a))
                self.expect(right.text(min(i + 1, stop - 1) - skipped_b))
                self.set_left(&a)
                scores[i] = self.score(&b)
