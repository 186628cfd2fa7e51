# The direct kernel: one pair of sentences at a time.

cdef float weighted(const Text *text, const Match *matches, float floor) noexcept nogil:
    cdef double total = 0
    cdef int at
    for at in range(text.length):
        total += word_at(text, at).weight * <double>max(matches[at].score, floor)
    return <float>total


cdef inline float weighted_both(const Text *a, const Text *b, const Match *matches, float floor) noexcept nogil:
    return weighted(a, matches, floor) + weighted(b, matches + a.length, floor)


@cython.final
cdef class PairScorer:
    """One thread uses it at a time. From `strips_from` word pairs on, it lays words across the vector lanes.

    With `is_relevance`, the left text is a query.
    """
    cdef Formula formula
    cdef readonly Analyser analyser
    cdef bint is_relevance
    cdef const Kernels *kernels
    cdef Judge judge
    cdef Cover cover
    cdef Features features_a, features_b
    cdef Table table
    cdef Tokens own_a, own_b
    cdef Buffer match_room, scratch, block
    cdef Text a
    cdef Profile profile_a
    cdef int extracted  # of the left text's features: none, those of form, or those of order too
    cdef Match *matches  # of the last pair, the left text's first
    cdef Sums sums
    cdef int64_t strips_from

    def __cinit__(self, Formula formula not None, Rules rules not None, int64_t strips_from, bint is_relevance):
        lexicon, (self.match_room, self.scratch, self.block) = formula.lexicon, buffers(3)
        self.formula, self.kernels, self.strips_from = formula, active_kernels(), strips_from
        self.features_a, self.features_b, self.table = Features(formula), Features(formula), Table(formula)
        self.own_a, self.own_b, self.analyser = Tokens(lexicon), Tokens(lexicon), Analyser(rules, lexicon)
        self.judge, self.cover, self.is_relevance = Judge(formula), Cover(formula), is_relevance

    cdef inline float floor(self) noexcept nogil:
        return self.formula.floor(self.is_relevance)

    cdef int set_left(self, const Text *a, bint is_lazy=False) except -1 nogil:
        """Unless it `is_lazy`, its features are there at once."""
        self.a, self.profile_a, self.extracted = a[0], self.formula.profile(a), 0 if is_lazy else 2
        self.judge.set_left(a)
        return self.cover.set_query(a) if self.is_relevance else 0 if is_lazy else self.features_a.extract(a)

    cdef inline void expect(self, Text text) noexcept nogil:
        cdef int at
        for at in range(min(text.length, 64)):
            self.formula.expect(word_at(&text, at))

    cdef inline float score(self, const Text *b) except -1 nogil:
        self.match_words(b, self.floor(), False)
        return self.finish(b, 0)

    cdef inline float matched(self, const Text *b) noexcept nogil:
        return weighted_both(&self.a, b, self.matches, self.formula.w.floor)

    cdef float score_from(self, const Text *b, int most_shared, float least) except -1 nogil:
        """A similarity, or anything under `least` if it is."""
        self.match_words(b, self.floor(), False)
        cdef Sums most = Sums(self.matched(b), most_shared, ORDER_ONE)
        if b.length and base_bound(&self.formula.w, self.profile_a, self.formula.profile(b), most) < least:
            return 0
        return self.finish(b, least)

    cdef float finish(self, const Text *b, float least) except -1 nogil:
        """The score, from the matches. One under `least` may come out too high, though still under it."""
        cdef int32_t shared, order
        cdef bint shares_a_word = False
        cdef float base
        cdef int at
        if self.is_relevance:
            return self.cover.score(b, self.matches, least)
        for at in range(self.a.length):  # texts without a word in common have no order in common
            shares_a_word |= self.matches[at].score == 1
        if self.extracted <= shares_a_word:
            self.features_a.extract(&self.a, shares_a_word)
            self.extracted = 1 + shares_a_word
        self.features_b.extract(b, shares_a_word)
        self.features_a.overlap(self.features_b, &shared, &order)
        self.sums = Sums(self.matched(b), shared, order)
        base = base_score(&self.formula.w, self.profile_a, self.formula.profile(b), self.sums)
        return base if base < min(least, <float>0.999) and b.length else self.judge.score(b, base)

    cdef inline int clear_matches(self, const Text *b, float least) except -1 nogil:
        cdef int at
        self.matches = <Match *>self.match_room.reserve((self.a.length + b.length) * sizeof(Match))
        for at in range(self.a.length + b.length):
            self.matches[at] = Match(least, -1)
        return 0

    cdef int match_words(self, const Text *b, float least, bint wants_places) except -1 nogil:
        """Finds each word's best match above `least`."""
        self.clear_matches(b, least)
        if <int64_t>self.a.length * b.length >= self.strips_from:
            self.table.set_left(&self.a)
            self.table.match(b, self.matches, self.matches + self.a.length, wants_places)
        elif self.a.length and b.length:
            self.match_by_bounds(b, self.matches, self.matches + self.a.length, least)
        return 0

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

    cdef float score_raw(self, const Raw *raw_a, const Raw *raw_b) except -1 nogil:
        self.own_a.restart()
        cdef int at
        for at in range(4):
            expect_cut(self.analyser.rules, raw_b if at % 2 else raw_a, at // 2)
        self.analyser.add(raw_a, self.own_a)
        self.analyser.add(raw_b, self.own_a)
        cdef Text a = self.own_a.text(0), b = self.own_a.text(1)
        self.expect(a)
        self.expect(b)
        self.set_left(&a, True)
        return self.score(&b)

    def single(self, text_a, text_b):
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
                self.set_left(&a, True)
                scores[i] = self.score(&b)
