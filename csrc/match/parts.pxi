# The parts of a pair's score, for explaining it.

def similarity_parts(PairScorer scorer not None, Tokens pair not None):
    """Of two texts: the figures; the conflicts, each with a place in either text and its factor; and for each word of
    both its best match, that one's place, its share of the weight, and what a whole match would add."""
    scorer.formula.accept(pair.lexicon)
    if pair.count != 2 or scorer.is_relevance:
        raise ValueError("this takes two texts, and a scorer of similarity")
    cdef Text a = pair.text(0), b = pair.text(1)
    cdef const Weights *w = &scorer.formula.w
    cdef const Finding *findings
    with nogil:
        scorer.set_left(&a)
        scorer.match_words(&b, 0, True)
        scorer.finish(&b, 0)
        findings = scorer.judge.find(&b, 1)
    cdef Profile of_a = scorer.profile_a, of_b = scorer.formula.profile(&b)
    cdef Sums whole = scorer.sums
    cdef float base = base_score(w, of_a, of_b, scorer.sums), weight
    figures = {"score": final_score(w, base, findings), "base": base}
    for at in range(TERMS):
        figures[TERM_NAMES[at]] = min(term(w, of_a, of_b, scorer.sums, at), 1)
    conflicts = [(CONFLICT_NAMES[at], findings[at].a, findings[at].b,
                  conflict_factor(w, base, at, findings[at])) for at in range(CONFLICTS)]
    words = []
    for at in range(a.length + b.length):
        weight = word_at(&a, at).weight if at < a.length else word_at(&b, at - a.length).weight
        whole.matched = scorer.sums.matched + weight * (1 - max(scorer.matches[at].score, w.floor))
        words.append((scorer.matches[at].score, scorer.matches[at].place,
                      weight / (a.sentence.weight + b.sentence.weight), base_score(w, of_a, of_b, whole) - base))
    if equal(&a, &b):
        figures, conflicts = dict.fromkeys(figures, 1.0), []
    return figures | {"chance": chance_of(of_a, of_b)}, conflicts, words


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
        scorer.match_words(&b, scorer.floor(), True)
        score = scorer.finish(&b, 0)
    figures = {"score": score, "base": cover.base, "focus": cover.focus, "opposites": cover.opposites}
    figures["raw"] = cover.base * cover.opposites
    figures |= dict(zip(COVER_NAMES, cover.parts), weights=dict(zip(COVER_NAMES, cover.weights)))
    return figures, [(scorer.matches[at].score, scorer.matches[at].place, cover.terms[at].share,
                      cover.focus * cover.part(at) * max(once - cover.worth(at, once, b.length, scorer.matches), 0),
                      cover.counts[cover.terms[at].tally], cover.opposed[at].score, cover.opposed[at].place)
                     for at in range(a.length)]
