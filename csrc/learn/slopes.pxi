# How a draft's scores change with its vectors, its weights and the formula's constants.
#
# A pair is matched once. Then each input of the formula is nudged and the formula is asked again, so no term has a
# second form here. Only two slopes are written out: those of a cosine and of a weighted mean.

cdef float NUDGE = 2e-3

cdef struct Link:  # a word, and the one that matches it best; or NULL if none passes the floor
    const Word *word
    const Word *other
    float cosine
    float slope  # by its match, were that above the floor; 0 for a word that both texts have

cdef enum:
    SOFT = 2  # conflicts whose strength depends on a match: their links follow those of the words

cdef int[2] SOFT_KINDS = [NEGATION, SUBSTITUTION]


cdef inline void add_times(float *total, const char *vector, float factor, size_t width) noexcept nogil:
    cdef size_t d
    for d in range(width if factor else 0):
        total[d] += factor * (<const float *>vector)[d]


@cython.final
cdef class Slopes:
    """Sums over pairs, each times its error. The caller takes them from the two arrays, and sets those to 0.

    The true slope reaches only a word's best match, so it would never bring together two words that start far apart.
    With a `leak`, so much of it also goes to all the words that only the other text has.
    """
    cdef public float leak
    cdef readonly object by_units, by_logs
    cdef Draft draft
    cdef PairScorer scorer
    cdef Formula formula
    cdef float *by_unit
    cdef float *by_log
    cdef Buffer link_room, match_room, variant_room, pool_room
    # Of the pair at hand:
    cdef Text text[2]
    cdef Sentence sentences[2]
    cdef Link *links
    cdef Match *matches
    cdef int count  # of its words' links
    cdef Finding findings[CONFLICTS]

    def __cinit__(self, Draft draft not None):
        self.link_room, self.match_room, self.variant_room, self.pool_room = buffers(4)
        self.draft, self.scorer, self.formula = draft, draft.scorer, draft.scorer.formula
        self.by_units, self.by_logs = np.zeros_like(draft.units), np.zeros_like(draft.logs)
        self.by_unit, self.by_log = <float *>address(self.by_units, 0, True), <float *>address(self.by_logs, 0, True)

    cdef inline void link(self, int k, int side, int at, Match match) noexcept nogil:
        cdef Link *link = self.links + k
        link.word, self.matches[k] = word_at(self.text + side, at), match
        link.other = word_at(self.text + 1 - side, match.place) if match.place >= 0 else NULL
        link.cosine = self.formula.cosine(self.scorer.kernels, link.word, link.other) if link.other else 0
        self.rematch(k)

    cdef inline void rematch(self, int k) noexcept nogil:
        cdef Link link = self.links[k]
        self.matches[k].score = self.formula.with_cosine(link.word, link.other, link.cosine) if link.other else 0

    cdef inline float strength(self, int soft) noexcept nogil:
        cdef int k = self.count + soft
        if SOFT_KINDS[soft] == NEGATION:
            return contradicted(self.matches[k].score)
        return unmatched(self.links[k].word.weight, self.matches[k].score)

    cdef void link_conflict(self, int soft) noexcept nogil:
        """To the word, of those that it blames, that sets its strength."""
        cdef Finding found = self.findings[SOFT_KINDS[soft]]
        cdef int side, at
        cdef bint is_soft = 0 < found.strength < 1 and not self.scorer.judge.is_by_clauses
        for side in range(2 if is_soft else 0):
            at = found.b if side else found.a
            if at >= 0:
                self.link(self.count + soft, side, at, self.scorer.judge.own.best_match(side, at))
                if self.strength(soft) <= found.strength + SLACK:
                    return
        self.links[self.count + soft].word = self.links[self.count + soft].other = NULL

    cdef int take(self, size_t row_a, size_t row_b) except -1 nogil:
        cdef int side, k, length
        for side in range(2):
            self.text[side] = self.draft.text(row_b if side else row_a)
            self.sentences[side], self.text[side].sentence = self.text[side].sentence[0], self.sentences + side
        self.scorer.set_left(self.text, True)
        self.scorer.match_words(self.text + 1, self.scorer.floor(), True)
        self.scorer.finish(self.text + 1, 0)
        length = self.text[0].length
        self.count = length + self.text[1].length * (not self.scorer.is_relevance)
        self.links = <Link *>self.link_room.zeroed((self.count + SOFT) * sizeof(Link))
        self.matches = <Match *>self.match_room.reserve((self.count + SOFT) * sizeof(Match))
        for k in range(self.count):
            self.link(k, k >= length, k - length * (k >= length), self.scorer.matches[k])
        if not self.scorer.is_relevance:
            memcpy(self.findings, self.scorer.judge.find(self.text + 1, 1), sizeof(self.findings))
            for k in range(SOFT):
                self.link_conflict(k)
        return 0

    cdef float mean_match(self) noexcept nogil:
        cdef float matched = weighted_both(self.text, self.text + 1, self.matches, self.formula.w.floor)
        return matched / (self.sentences[0].weight + self.sentences[1].weight)

    cdef float similarity(self, float mean) noexcept nogil:
        cdef Profile a = self.formula.profile(self.text), b = self.formula.profile(self.text + 1)
        cdef Sums sums = Sums(mean * most_matched(a, b), self.scorer.sums.shared, self.scorer.sums.order)
        cdef int soft
        for soft in range(SOFT):
            if self.links[self.count + soft].word:
                self.findings[SOFT_KINDS[soft]].strength = self.strength(soft)
        return final_score(&self.formula.w, base_score(&self.formula.w, a, b, sums), self.findings)

    cdef float score(self, bint is_reweighed=False) except -1 nogil:
        if not self.scorer.is_relevance:
            return self.similarity(self.mean_match())
        if is_reweighed:
            self.scorer.cover.set_query(self.text)
        return self.scorer.cover.rescore(self.text + 1, self.matches)

    cdef inline float *of(self, const Word *word) noexcept nogil:
        return self.by_unit + self.formula.row_bytes // 4 * self.draft.place_of(word)

    cdef void add_to_vectors(self, int k, float by_match) noexcept nogil:
        cdef Link link = self.links[k]
        if link.other == NULL or by_match == 0 or link.cosine == 0 or link.word.key == link.other.key:
            return
        by_match *= self.matches[k].score - self.formula.with_cosine(link.word, link.other, link.cosine - NUDGE)
        add_times(self.of(link.word), link.other.vector, by_match / NUDGE, self.formula.row_bytes // 4)
        add_times(self.of(link.other), link.word.vector, by_match / NUDGE, self.formula.row_bytes // 4)

    cdef float by_match(self, int k, float at) except? -1 nogil:
        cdef float match = self.matches[k].score, higher, lower
        self.matches[k].score = at
        higher, self.matches[k].score = self.score(), at - NUDGE
        lower, self.matches[k].score = self.score(), match
        return (higher - lower) / NUDGE

    cdef int add_leak(self, int side) except -1 nogil:
        """Between this side's words, each by its slope, and the direction of the other side's own words."""
        cdef size_t width = self.formula.row_bytes // 4
        cdef float *theirs = <float *>self.pool_room.zeroed(8 * width)
        cdef float *ours = theirs + width
        cdef const Text *other = self.text + 1 - side
        cdef const Match *matches = self.scorer.matches + self.text[0].length * (1 - side)
        cdef const Word *word
        cdef float squares = 1e-12, scale
        cdef Link link
        cdef size_t d
        cdef int at
        for at in range(other.length):
            add_times(theirs, word_at(other, at).vector, word_at(other, at).weight * (matches[at].score < 1), width)
        for d in range(width):
            squares += theirs[d] * theirs[d]
        scale = self.leak / sqrt(squares)
        for link in (self.links + side * self.text[0].length)[:self.text[side].length]:
            add_times(self.of(link.word), <char *>theirs, scale * link.slope, width)
            add_times(ours, link.word.vector, scale * link.slope, width)
        for at in range(other.length):
            word = word_at(other, at)
            add_times(self.of(word), <char *>ours, word.weight * (matches[at].score < 1), width)
        return 0

    cdef int add_similarity(self, float score, float error) except -1 nogil:
        cdef float mean = self.mean_match(), floor = self.formula.w.floor, share
        cdef float by_mean = error * (score - self.similarity(mean - NUDGE / 4)) / (NUDGE / 4)
        cdef const Word *word
        cdef int k
        for k in range(self.count):
            word = self.links[k].word
            share = by_mean * word.weight / (self.sentences[0].weight + self.sentences[1].weight)
            self.by_log[self.draft.place_of(word)] += share * (max(self.matches[k].score, floor) - mean)
            self.add_to_vectors(k, share * (self.matches[k].score > floor))
            self.links[k].slope = share * (self.matches[k].score < 1)
        for k in range(self.count, self.count + SOFT):
            word = self.links[k].word
            if word:
                self.add_to_vectors(k, error * self.by_match(k, self.matches[k].score))
                self.draft.weigh(word, NUDGE)
                self.by_log[self.draft.place_of(word)] += error * (self.similarity(mean) - score) / NUDGE
                self.draft.weigh(word, 0)
        return 0

    cdef int add_relevance(self, float score, float error) except -1 nogil:
        """The focus goes by the ratio of the two texts' weights, and only a query's words count one by one."""
        cdef float weight = self.sentences[0].weight, by_ratio = 0
        cdef const Word *word
        cdef int side, at, before
        for side in range(2):
            self.sentences[0].weight = weight * (1 - NUDGE if side else 1 + NUDGE)
            by_ratio += (1 - 2 * side) * error * self.score() / (2 * NUDGE)
        self.sentences[0].weight = weight
        for side in range(2):
            for at in range(self.text[side].length):
                word = word_at(self.text + side, at)
                self.by_log[self.draft.place_of(word)] += (1 - 2 * side) * by_ratio * (
                    word.weight / self.sentences[side].weight)
        for at in range(self.count):
            if self.matches[at].score < 1:  # the slope is the same anywhere above the floor
                self.links[at].slope = error * self.by_match(at, 0.99)
                self.add_to_vectors(at, self.links[at].slope)
        for at in range(self.count):
            word, before = self.links[at].word, 0
            while self.links[before].word != word:
                before += 1
            if before == at:
                self.draft.weigh(word, NUDGE)
                self.by_log[self.draft.place_of(word)] += error * (self.score(True) - score) / NUDGE
                self.draft.weigh(word, 0)
        return 0

    cdef float score_by(self, const Weights *variant) except -1 nogil:
        cdef int k
        cdef bint rematches = variant.thesaurus != self.formula.w.thesaurus or (
            variant.characters != self.formula.w.characters)
        self.formula.w = variant[0]
        for k in range(self.count + SOFT if rematches else 0):
            self.rematch(k)
        return self.score(True)

    def add(self, Formula formula not None, list variants not None, pairs, errors):
        """Gives the sum, over the pairs, of the error times how much higher each variant of the formula scores."""
        errors, result = np.ascontiguousarray(errors, np.float32), np.zeros(len(variants))
        cdef size_t i, v, count = len(pairs), kinds = len(variants)
        cdef const int64_t *rows = self.draft.rows_of(pairs)
        cdef const float *error = <const float *>address(errors, 4 * count)
        cdef double *rises = <double *>address(result, 0, True)
        cdef Weights *others = <Weights *>self.variant_room.reserve(kinds * sizeof(Weights))
        cdef float score
        cdef int side
        for v in range(kinds):
            others[v] = (<Formula?>variants[v]).w
        with nogil:
            for i in range(count):
                self.formula.w = formula.w
                self.take(rows[2 * i], rows[2 * i + 1])
                if not (self.text[0].length and self.text[1].length) or (
                        not self.scorer.is_relevance and equal(self.text, self.text + 1)):
                    continue
                score = self.score()
                if self.scorer.is_relevance:
                    self.add_relevance(score, error[i])
                else:
                    self.add_similarity(score, error[i])
                for side in range(2 - self.scorer.is_relevance if self.leak else 0):
                    self.add_leak(side)
                for v in range(kinds):
                    rises[v] += error[i] * <double>(self.score_by(others + v) - score)
        return result
