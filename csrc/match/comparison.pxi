# Pairs with the parts of their scores kept, for explaining them and for fitting.

cdef struct Parts:
    Profile a, b
    Sums sums
    bint is_equal
    Finding findings[CONFLICTS]

cdef float STEP = 1e-3  # of a numerical slope


@cython.final
cdef class Comparison:
    """Words are numbered through the first pair's left text, then its right one, then the next pair's."""
    cdef Formula formula
    cdef Tokens left, right
    cdef Buffer part_room, match_room
    cdef Parts *parts
    cdef Match *matches
    cdef size_t count

    def __cinit__(self, PairScorer scorer not None, Tokens left not None, Tokens right not None):
        self.part_room, self.match_room = buffers(2)
        self.formula, self.left, self.right, self.count = scorer.formula, left, right, min(left.count, right.count)
        self.formula.accept(left.lexicon)
        self.formula.accept(right.lexicon)
        self.parts = <Parts *>self.part_room.reserve(self.count * sizeof(Parts))
        self.matches = <Match *>self.match_room.reserve((left.size + right.size) * sizeof(Match))
        cdef Text a, b
        cdef size_t i
        with nogil:
            for i in range(self.count):
                a, b = left.text(i), right.text(i)
                scorer.set_left(&a)
                scorer.match_words(&b, 0, True)
                scorer.finish(&b, 0)
                memcpy(self.matches + self.first(i), scorer.matches, (a.length + b.length) * sizeof(Match))
                self.parts[i].a, self.parts[i].b = scorer.profile_a, self.formula.profile(&b)
                memcpy(self.parts[i].findings, scorer.judge.find(&b, 1), sizeof(self.parts[i].findings))
                self.parts[i].sums, self.parts[i].is_equal = scorer.sums, equal(&a, &b)

    cdef inline size_t first(self, size_t i) noexcept nogil:
        return self.left.offsets[i] + self.right.offsets[i]

    cdef inline float weight(self, size_t i, int at) noexcept nogil:
        cdef Text a = self.left.text(i), b = self.right.text(i)
        return word_at(&a, at).weight if at < a.length else word_at(&b, at - a.length).weight

    def describe(self, size_t i):
        """A pair's figures; its conflicts, each with a place in either text and its factor; and for each word its
        best match, that one's place, its share of the weight, and what a whole match would add."""
        if i >= self.count:
            raise IndexError(i)
        cdef const Weights *w = &self.formula.w
        cdef Parts parts = self.parts[i]
        cdef Match *matches = self.matches + self.first(i)
        cdef float base = base_score(w, parts.a, parts.b, parts.sums)
        cdef Sums whole = parts.sums
        cdef float total = self.left.sentences[i].weight + self.right.sentences[i].weight
        figures = {"score": final_score(w, base, parts.findings), "base": base}
        for at in range(TERMS):
            figures[TERM_NAMES[at]] = min(term(w, parts.a, parts.b, parts.sums, at), 1)
        conflicts = [(CONFLICT_NAMES[at], parts.findings[at].a, parts.findings[at].b,
                      conflict_factor(w, base, at, parts.findings[at].strength))
                     for at in range(0 if parts.is_equal else CONFLICTS)]
        words = []
        for at in range(<int>(self.first(i + 1) - self.first(i))):
            whole.matched = parts.sums.matched + self.weight(i, at) * (1 - max(matches[at].score, w.floor))
            words.append((matches[at].score, matches[at].place, self.weight(i, at) / total,
                          base_score(w, parts.a, parts.b, whole) - base))
        figures = dict.fromkeys(figures, 1.0) if parts.is_equal else figures
        return figures | {"chance": chance_of(parts.a, parts.b)}, conflicts, words

    cdef float rescore(self, Formula formula, size_t i, float weight, float matched) noexcept nogil:
        cdef Parts *parts = self.parts + i
        cdef Profile a = parts.a, b = parts.b
        cdef Sums sums = parts.sums
        a.weight, b.weight, sums.matched = weight, 0, matched
        return 1 if parts.is_equal else final_score(&formula.w, base_score(&formula.w, a, b, sums), parts.findings)

    def weigh(self, Formula formula not None, given):
        """The scores by another formula, with a factor on each word's weight; and their slopes by its logarithm."""
        given, result = np.ascontiguousarray(given, float), (np.empty(self.count), np.empty(self.first(self.count)))
        cdef const double *factors = <const double *>address(given, 8 * self.first(self.count))
        cdef double *scores = <double *>address(result[0], 0, True)
        cdef double *slopes = <double *>address(result[1], 0, True)
        cdef double weight, matched, by_mean
        cdef size_t i, at
        for i in range(self.count):
            weight, matched = 1e-30, 0
            for at in range(self.first(i), self.first(i + 1)):
                slopes[at] = factors[at] * self.weight(i, <int>(at - self.first(i)))
                weight += slopes[at]
                matched += slopes[at] * max(self.matches[at].score, formula.w.floor)
            scores[i] = self.rescore(formula, i, weight, matched)
            by_mean = (self.rescore(formula, i, weight, matched + STEP * weight)
                       - self.rescore(formula, i, weight, matched - STEP * weight)) / (2 * STEP)
            for at in range(self.first(i), self.first(i + 1)):
                slopes[at] *= by_mean * (max(self.matches[at].score, formula.w.floor) - matched / weight) / weight
        return result


def relevance_parts(PairScorer scorer not None, Tokens pair not None):
    """Of a query and a text: the figures; and for each word of the query its best match, that one's place, its share
    of the weight, what the word itself would add, its count, how far the text says the opposite, and where."""
    scorer.formula.accept(pair.lexicon)
    if pair.count != 2 or not scorer.is_relevance:
        raise ValueError("this takes two texts, and a scorer of relevance")
    cdef Text a = pair.text(0), b = pair.text(1)
    cdef Cover cover = scorer.cover
    cdef float score, once = saturated(&scorer.formula.w, 1, b.length)
    with nogil:
        scorer.set_left(&a)
        scorer.match_words(&b, scorer.floor, True)
        score = scorer.finish(&b, 0)
    figures = {"score": score, "base": cover.base, "focus": cover.focus, "opposites": cover.opposites}
    figures |= dict(zip(COVER_NAMES, cover.parts), weights=dict(zip(COVER_NAMES, cover.weights)))
    return figures, [(scorer.matches[at].score, scorer.matches[at].place, cover.terms[at].share,
                      cover.focus * cover.part(at) * max(once - cover.worth(at, once, b.length, scorer.matches), 0),
                      cover.counts[cover.terms[at].tally], cover.opposed[at].score, cover.opposed[at].place)
                     for at in range(a.length)]
