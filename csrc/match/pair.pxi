# The direct kernel: one pair of sentences at a time.

cdef struct Match:
    float score
    int place  # of the best match in the other text, or -1

cdef enum:
    STRIPS_FROM = 2000  # word pairs, from which laying words across vector lanes pays
    PAIR_ROWS = 256

MATCH = np.dtype([("score", "f4"), ("place", "i4")])
PARTS = np.dtype([("score", "f8"), ("base", "f8"), ("form", "f8"), ("order", "f8"), ("semantic", "f8"),
                  ("chance", "f8"), ("fade", "f8"), ("conflicts", "i8", (CONFLICTS, 3))])

cdef struct Parts:
    double score, base, form, order, semantic, chance, fade
    int64_t conflicts[6][3]  # whether found, and a place in each text


cdef inline void improve(Match *match, float score, int place) noexcept nogil:
    if score > match.score:
        match[0] = Match(score, place)


cdef double weighted(const Text *text, const Match *matches, float floor) noexcept nogil:
    cdef double total = 0
    cdef int at
    for at in range(text.length):
        total += word_at(text, at).weight * <double>max(matches[at].score - floor, <float>0)
    return total


@cython.final
cdef class PairScorer:
    """One thread uses it at a time."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Judge judge
    cdef Features features_a, features_b
    cdef Strip strip
    cdef Builder words_a, words_b, texts
    cdef Buffer matches, scratch, block
    cdef Text a
    cdef Profile profile_a
    cdef double form, order, semantic, base  # of the last pair

    def __cinit__(self, Formula formula not None):
        self.matches, self.scratch, self.block = buffers(3)
        self.formula, self.kernels, self.judge = formula, active_kernels(), Judge(formula)
        self.features_a, self.features_b, self.strip = Features(formula), Features(formula), Strip(formula.fusion)
        self.words_a, self.words_b = Builder(formula.fusion.row_bytes), Builder(formula.fusion.row_bytes)
        self.texts = Builder(formula.fusion.row_bytes)

    cdef int set_left(self, const Text *a) except -1 nogil:
        self.a, self.profile_a = a[0], self.formula.profile(a)
        self.judge.set_left(a)
        return self.features_a.extract(a)

    cdef double score(self, const Text *b) except -1 nogil:
        return self.score_with(b, self.match_words(b))

    cdef double score_with(self, const Text *b, double semantic) except -1 nogil:
        cdef Profile profile_b = self.formula.profile(b)
        cdef int32_t shared, order
        self.features_b.extract(b)
        self.features_a.overlap(self.features_b, &shared, &order)
        self.form = 2.0 * shared / (self.profile_a.size + profile_b.size) if shared else 0
        self.order = order / <double>ORDER_ONE * min(self.profile_a.order_scale, profile_b.order_scale)
        self.semantic = semantic
        self.base = self.formula.combine(&self.profile_a, &profile_b, self.form, self.order, semantic)
        return self.judge.final_score(b, self.base)

    cdef double match_words(self, const Text *b) except -1 nogil:
        """The semantic term. Leaves each word's best match in `matches`, the left text's first."""
        cdef const Text *a = &self.a
        cdef Match *of_a = <Match *>self.matches.reserve((a.length + b.length) * sizeof(Match))
        cdef Match *of_b = of_a + a.length
        cdef float value, floor = self.formula.mix.floor
        cdef int i, j
        for i in range(a.length + b.length):
            of_a[i] = Match(0, -1)
        if a.length == 0 or b.length == 0:
            return 0
        if <int64_t>a.length * b.length >= STRIPS_FROM:
            self.match_by_strips(b, of_a, of_b)
        else:
            for i in range(a.length):
                for j in range(b.length):
                    value = self.formula.fusion.pair(self.kernels, word_at(a, i), vector_at(a, i),
                                                     word_at(b, j), vector_at(b, j))
                    improve(of_a + i, value, j)
                    improve(of_b + j, value, i)
        return (weighted(a, of_a, floor) + weighted(b, of_b, floor)) / (
            (<double>a.sentence.weight + b.sentence.weight) * (1 - floor))

    cdef int match_by_strips(self, const Text *b, Match *of_a, Match *of_b) except -1 nogil:
        """Match distinct words, then hand the results to their occurrences."""
        self.words_a.reset(b.view.row_bytes)
        self.words_b.reset(b.view.row_bytes)
        self.words_a.copy(&self.a)
        self.words_b.copy(b)
        cdef const View *rows = &self.words_a.view
        cdef const View *lanes = &self.words_b.view
        cdef size_t words = rows.vocabulary + lanes.vocabulary, first = 0, row, count, i, lane
        cdef Match *best = <Match *>self.scratch.reserve(words * (sizeof(Match) + sizeof(int)))
        cdef Match *best_of_lanes = best + rows.vocabulary
        cdef int *places = <int *>(best + words)  # where each distinct word first stands
        cdef int *places_of_lanes = places + rows.vocabulary
        cdef float *block = <float *>self.block.reserve(PAIR_ROWS * TILE * sizeof(float))
        cdef float value
        cdef int at
        for i in range(words):
            best[i] = Match(0, -1)
        for at in range(self.a.length - 1, -1, -1):
            places[rows.tokens[at] & TOKEN_ID] = at
        for at in range(b.length - 1, -1, -1):
            places_of_lanes[lanes.tokens[at] & TOKEN_ID] = at
        while first < lanes.vocabulary:
            self.strip.load(lanes, first, min(lanes.vocabulary - first, <size_t>TILE), GROUP)
            row = 0
            while row < rows.vocabulary:
                count = min(rows.vocabulary - row, <size_t>PAIR_ROWS)
                self.strip.fill(rows, row, count, block)
                for i in range(count):
                    for lane in range(self.strip.count):
                        value = block[i * self.strip.lanes.width + lane]
                        improve(best + row + i, value, places_of_lanes[first + lane])
                        improve(best_of_lanes + first + lane, value, places[row + i])
                row += count
            first += self.strip.count
        for at in range(self.a.length):
            of_a[at] = best[rows.tokens[at] & TOKEN_ID]
        for at in range(b.length):
            of_b[at] = best_of_lanes[lanes.tokens[at] & TOKEN_ID]
        return 0

    def similarity(self, Encoder encoder not None, text_a, text_b):
        """Two texts from cutting to score, without an array in between."""
        self.texts.reset(self.formula.fusion.row_bytes)
        for words in encoder.cutter.cut_all([text_a, text_b]):
            encoder.add(self.texts, words)
        cdef Text a = text_at(&self.texts.view, 0), b = text_at(&self.texts.view, 1)
        cdef float score
        self.set_left(&a)
        if <int64_t>a.length * b.length < STRIPS_FROM:  # too brief to be worth handing the GIL over
            return <float>self.score(&b)
        with nogil:
            score = <float>self.score(&b)
        return score

    def paired(self, Encoded texts_a not None, Encoded texts_b not None, out, size_t start, size_t stop):
        stop = min(stop, texts_a.view.count, texts_b.view.count)
        cdef float *scores = <float *>address(out, stop * sizeof(float), True)
        cdef Text a, b
        cdef size_t i
        self.formula.fusion.accept(&texts_a.view)
        self.formula.fusion.accept(&texts_b.view)
        with nogil:
            for i in range(start, stop):
                a, b = text_at(&texts_a.view, i), text_at(&texts_b.view, i)
                self.set_left(&a)
                scores[i] = <float>self.score(&b)

    def analyse(self, Encoded texts_a not None, Encoded texts_b not None):
        """Each pair's parts, and the best match of each token of either side. Conflicts are sought in every pair."""
        cdef size_t i, count = min(texts_a.view.count, texts_b.view.count)
        result = (np.zeros(count, PARTS), np.zeros(texts_a.view.offsets[count], MATCH),
                  np.zeros(texts_b.view.offsets[count], MATCH))
        cdef Parts *parts = <Parts *>address(result[0], count * sizeof(Parts), True)
        cdef Match *of_a = <Match *>address(result[1], 0, True)
        cdef Match *of_b = <Match *>address(result[2], 0, True)
        cdef Text a, b
        cdef int kind
        self.formula.fusion.accept(&texts_a.view)
        self.formula.fusion.accept(&texts_b.view)
        with nogil:
            for i in range(count):
                a, b = text_at(&texts_a.view, i), text_at(&texts_b.view, i)
                self.set_left(&a)
                parts[i].score = <float>self.score(&b)
                parts[i].base, parts[i].fade = self.base, self.formula.fade(self.base)
                parts[i].form, parts[i].order, parts[i].semantic = self.form, self.order, self.semantic
                parts[i].chance = 1 - 1.0 / min(self.profile_a.stretch, self.formula.profile(&b).stretch)
                memcpy(of_a + texts_a.view.offsets[i], self.matches.data, a.length * sizeof(Match))
                memcpy(of_b + texts_b.view.offsets[i], <Match *>self.matches.data + a.length, b.length * sizeof(Match))
                self.judge.find(&b)
                for kind in range(CONFLICTS):
                    parts[i].conflicts[kind][0] = self.judge.findings[kind].found
                    parts[i].conflicts[kind][1] = self.judge.findings[kind].a
                    parts[i].conflicts[kind][2] = self.judge.findings[kind].b
        return result
