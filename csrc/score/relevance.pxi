# How much of a query a text covers: counts of its terms, best matches for the words that are missing, and opposites.

cdef enum:
    SIEVE = 1024

cdef struct Term:  # a word of the query, a unit or two units in a row; once for each place
    uint64_t key
    float share  # of the weight of its kind; 0 for a repeat
    int kind
    int tally    # the same for equal ones, from 1

cdef struct Stance:  # of a text, on one axis of the query
    int words[2][16]  # on each side: plain, and negated outright


cdef inline float softness(const Word *word) noexcept nogil:
    return NUMBER_SOFTNESS if word.flags & NUMBER else 1


cdef bint is_code_number(const Text *text, int at) noexcept nogil:
    """Returns whether a number names something, and counts nothing: P0171, 第39条, 报错1045."""
    if at == 0 or not flagged(text, at, NUMBER) or is_alternative(word_at(text, at)):
        return False
    cdef const Word *before = word_at(text, at - 1)
    if <Py_UCS4>before.units[max(before.unit_count, 1) - 1] in "第号码错":  # A colon may follow these.
        return True
    return before.traits & LATIN and not marked(text, at, CLAUSE_START)


cdef inline float factor_in_query(const Weights *w, const Text *query, int at) noexcept nogil:
    cdef const Word *word = word_at(query, at)
    if not is_code_number(query, at):
        return word.in_query
    return w.code_weight / word.factor if word.flags & STOP else w.code_weight  # The 1 of 第1条 is no article.


cdef inline uint64_t pair_key(uint32_t previous, uint32_t unit) noexcept nogil:
    return mix(form_key(previous), unit)


cdef inline uint32_t unit_before(const Text *text, int at, int u) noexcept nogil:
    """In the same clause, or 0."""
    if u:
        return word_at(text, at).units[u - 1]
    if at == 0 or marked(text, at, CLAUSE_START):
        return 0
    return word_at(text, at - 1).units[max(word_at(text, at - 1).unit_count, 1) - 1]


cdef inline uint32_t pole_of(const Word *word, int i) noexcept nogil:
    """As it is listed, and then by each unit."""
    return word.poles[i] if i < MAX_POLES else word.unit_poles[i - MAX_POLES]


cdef int list_offered(Features out, Sides sides, const Text *text) except -1 nogil:
    """What answers to `Cover.list_wanted`: a text's sides, and each term's worth; for a word, beyond that of once."""
    cdef const Weights *w = &out.formula.w
    cdef size_t i, words, most = text.length
    cdef int at, u
    sides.collect(text)
    for at in range(text.length):
        most += 2 * word_at(text, at).unit_count
    out.clear(sides.count + most + 1)
    for i in range(sides.count):
        out.add(mix(sides.poles[i].axis, sides.poles[i].side))
    out.form_count = out.count
    for at in range(text.length):
        out.add(word_at(text, at).key)
    words = out.count
    for at in range(text.length):
        for u in range(word_at(text, at).unit_count):
            out.add(form_key(word_at(text, at).units[u]))
            if unit_before(text, at, u):
                out.add(pair_key(unit_before(text, at, u), word_at(text, at).units[u]))
    for i in range(out.form_count, out.count):
        out.items[i].value = <uint32_t>(VALUE_ONE * max(
            saturated(w, out.items[i].value, text.length) - (i < words) * saturated(w, 1, text.length), <float>0))
    return 0


@cython.final
cdef class Cover:
    """One query against any number of texts. One thread uses it at a time."""
    cdef Formula formula
    cdef Text query
    cdef KeyMap tallies, axes
    cdef Sides asked, said
    cdef Buffer term_room, count_room, stance_room, opposed_room
    cdef Term *terms  # the words come first
    cdef int term_count, distinct  # words
    cdef uint64_t letters
    cdef uint8_t has_unit[SIEVE]  # by a unit's lowest bits
    cdef uint16_t sides[SIEVE]    # by an axis's number: a bit for each side that the query takes
    cdef float weights[COVERS]
    # Of the last text:
    cdef int *counts
    cdef int *found  # the tallies of the units and pairs that it has
    cdef int found_count
    cdef double parts[COVERS]
    cdef float focus, base, opposites
    cdef Match *opposed  # for each word of the query, how far the text says the opposite, and where

    def __cinit__(self, Formula formula not None):
        self.term_room, self.count_room, self.stance_room, self.opposed_room = buffers(4)
        self.formula, self.tallies, self.axes, self.asked, self.said = formula, KeyMap(), KeyMap(), Sides(), Sides()

    cdef inline void add_term(self, uint64_t key, int kind, float weight, double *totals) noexcept nogil:
        cdef Slot *slot = self.tallies.probe(key)
        weight *= slot.key == 0
        slot.key, slot.first, totals[kind] = key, slot.first or self.term_count + 1, totals[kind] + weight
        self.terms[self.term_count], self.term_count = Term(key, weight, kind, slot.first), self.term_count + 1

    cdef int set_query(self, const Text *query) except -1 nogil:
        cdef double[3] totals = [0, 0, 0]
        cdef size_t most = query.length
        cdef const Word *word
        cdef float weight = 0, last, factor
        cdef int at, u
        for at in range(query.length):
            most += 2 * word_at(query, at).unit_count
        self.terms = <Term *>self.term_room.reserve(most * sizeof(Term))
        self.query, self.term_count, self.distinct, self.letters = query[0], 0, 0, 0
        memset(self.has_unit, 0, sizeof(self.has_unit))
        memset(self.sides, 0, sizeof(self.sides))
        self.tallies.clear(2 * most)
        for at in range(query.length):
            word = word_at(query, at)
            self.add_term(word.key, WORDS, word.weight * factor_in_query(&self.formula.w, query, at), totals)
            self.distinct += self.terms[at].tally == at + 1
        for at in range(query.length):
            word = word_at(query, at)
            factor = factor_in_query(&self.formula.w, query, at)
            self.letters |= word.letters
            for u in range(MAX_POLES + word.unit_count if word.axes else 0):
                self.sides[(pole_of(word, u) >> 4) % SIEVE] |= (pole_of(word, u) > 0) << (pole_of(word, u) & 15)
            for u in range(word.unit_count):
                self.has_unit[word.units[u] % SIEVE] = True
                weight, last = self.formula.lexicon.unit_weight(word, u) * factor, weight
                self.add_term(form_key(word.units[u]), UNITS, weight, totals)
                if unit_before(query, at, u):
                    self.add_term(pair_key(unit_before(query, at, u), word.units[u]), UNIT_PAIRS, max(weight, last),
                                  totals)
        for at in range(self.term_count):
            self.terms[at].share /= totals[self.terms[at].kind]
        memcpy(self.weights, self.formula.w.covers, sizeof(self.weights))
        if not totals[<int>UNIT_PAIRS]:
            self.weights[<int>UNITS] += self.weights[<int>UNIT_PAIRS]
            self.weights[<int>UNIT_PAIRS] = 0
        self.asked.collect(query)
        self.axes.clear(self.asked.count)
        for at in range(<int>self.asked.count):
            self.axes.insert(self.asked.poles[at].axis).first = at + 1
        return 0

    cdef int list_wanted(self, Features out) except -1 nogil:
        """For postings: as form features the other sides of its axes, and as order features its terms' parts.

        The best matches bring only a word's `softness`. Its one unit, which a text has as often, brings the rest."""
        cdef int at, side
        cdef float soft
        out.clear(15 * self.asked.count + self.term_count + 1)
        for at in range(<int>self.asked.count):
            for side in range(16):
                if side != self.asked.poles[at].side:
                    out.add(mix(self.asked.poles[at].axis, side))
        out.form_count = out.count
        for at in range(self.term_count):
            if self.terms[at].tally != at + 1:
                continue
            soft = softness(word_at(&self.query, at)) if at < self.query.length else 1
            out.add_value(self.terms[at].key, soft * self.part(at))
            if soft < 1:
                out.add_value(form_key(word_at(&self.query, at).units[0]), (1 - soft) * self.part(at))
        return 0

    cdef inline float part(self, int at) noexcept nogil:
        """Of the score, at most, that a term brings."""
        return self.weights[self.terms[at].kind] * self.terms[at].share

    cdef inline bint counts_in(self, const Word *word) noexcept nogil:
        """Whether a word of a text could bring any term."""
        cdef int u
        for u in range(word.unit_count):
            if self.has_unit[word.units[u] % SIEVE] and self.tallies.probe(form_key(word.units[u])).key:
                return True
        return False

    cdef inline float most_without_terms(self, const Text *text, float best_match) noexcept nogil:
        cdef const Weights *w = &self.formula.w
        cdef float covered = self.weights[<int>WORDS] * softened(w, best_match) * saturated(w, 1, text.length)
        return scaled(w, SLACK + relevance_of(w, covered, self.query.sentence.weight, text.sentence.weight))

    cdef float score(self, const Text *text, const Match *matches, float least) except -1 nogil:
        """Given the best match of each word of the query. Opposites are not looked for under `least`."""
        self.count_terms(text)
        self.base, self.opposites = self.covered(text, matches), 1
        cdef float unopposed = scaled(&self.formula.w, self.base)
        if unopposed < least or not self.may_oppose(text):
            return unopposed
        self.find_opposites(text)
        return self.rescore(text, matches) if self.opposed_share() else unopposed

    cdef inline bint may_oppose(self, const Text *text) noexcept nogil:
        cdef const Word *word
        cdef int at, u
        for at in range(text.length if self.query.sentence.axes & text.sentence.axes else 0):
            word = word_at(text, at)
            for u in range(MAX_POLES + word.unit_count if self.query.sentence.axes & word.axes else 0):
                if pole_of(word, u) and self.sides[(pole_of(word, u) >> 4) % SIEVE] & ~(1 << (pole_of(word, u) & 15)):
                    return True
        return False

    cdef float rescore(self, const Text *text, const Match *matches) noexcept nogil:
        """From the counts and the opposites that were last found."""
        self.base, self.opposites = self.covered(text, matches), opposed_factor(&self.formula.w, self.opposed_share())
        return scaled(&self.formula.w, self.base * self.opposites)

    cdef inline float opposed_share(self) noexcept nogil:
        cdef double share = 0
        cdef int at
        for at in range(self.query.length):
            if self.terms[at].share:
                share += max(self.terms[at].share, 1.0 / self.distinct) * self.opposed[at].score
        return <float>share

    cdef inline void count(self, uint64_t key) noexcept nogil:
        cdef int tally = self.tallies.probe(key).first
        self.found[self.found_count] = tally
        self.found_count += (self.counts[tally] == 0) & (tally > self.query.length)
        self.counts[tally] += 1

    cdef inline int count_terms(self, const Text *text) except -1 nogil:
        cdef const Word *word
        cdef int at, u
        self.counts = <int *>self.count_room.reserve(8 * (self.term_count + 1))
        self.found, self.found_count = <int *>memset(self.counts, 0, 4 * (self.term_count + 1)) + self.term_count + 1, 0
        self.opposed = <Match *>self.opposed_room.zeroed(self.query.length * sizeof(Match))
        for at in range(text.length):
            word = word_at(text, at)
            if not word.letters & self.letters:
                continue
            self.count(word.key)
            for u in range(word.unit_count):
                if self.has_unit[word.units[u] % SIEVE]:
                    self.count(form_key(word.units[u]))
                    self.count(pair_key(unit_before(text, at, u), word.units[u]))
        return 0

    cdef inline float worth(self, int at, float once, int length, const Match *matches) noexcept nogil:
        """Of a term. A word that the text says the opposite of has no soft match."""
        cdef int count = self.counts[self.terms[at].tally]
        if at < self.query.length and not count and not self.opposed[at].score:
            return softened(&self.formula.w, matches[at].score) * softness(word_at(&self.query, at)) * once
        return saturated(&self.formula.w, count, length) if count > 1 else count * once

    cdef float covered(self, const Text *text, const Match *matches) noexcept nogil:
        cdef const Weights *w = &self.formula.w
        cdef double total = 0
        cdef float once = saturated(w, 1, text.length)
        cdef int at
        memset(self.parts, 0, sizeof(self.parts))
        for at in range(self.query.length):
            total += self.terms[at].share * self.worth(at, once, text.length, matches)
        self.parts[<int>WORDS], total = total, 0
        for at in self.found[:self.found_count]:
            at -= 1
            self.parts[self.terms[at].kind] += self.terms[at].share * self.worth(at, once, text.length, matches)
        for at in range(COVERS):
            total += self.weights[at] * self.parts[at]
        self.focus = focus_factor(w, self.query.sentence.weight, text.sentence.weight)
        return relevance_of(w, <float>total, self.query.sentence.weight, text.sentence.weight)

    cdef int find_opposites(self, const Text *text) except -1 nogil:
        cdef Stance *stances = <Stance *>self.stance_room.zeroed((self.asked.count + 1) * sizeof(Stance))
        cdef Pole pole
        cdef size_t i
        self.said.collect(text)
        for i in range(self.said.count):
            pole = self.said.poles[i]
            stances[self.axes.probe(pole.axis).first].words[marked(text, pole.place, DIRECT)][pole.side] += 1
        for i in range(self.asked.count):
            pole = self.asked.poles[i]
            self.weigh_sides(pole, stances + self.axes.probe(pole.axis).first, text.length)
        return 0

    cdef void weigh_sides(self, Pole pole, Stance *stance, int length) noexcept nogil:
        """不贵 is no opposite of 便宜, and a query that names both sides asks for neither."""
        cdef const int *alike = stance.words[marked(&self.query, pole.place, DIRECT)]
        cdef int against = 0, total = 0, sides = 0, side
        for side in range(16):
            against += alike[side] * (side != pole.side)
            total += stance.words[0][side] + stance.words[1][side]
            sides |= (alike[side] > 0 and side != pole.side) << side
        cdef int rest = max(total - against, self.counts[self.terms[pole.place].tally])
        if against > rest and self.asked.axes.probe(pole.axis).first == 1 << pole.side:
            improve(self.opposed + pole.place, leaning(against, rest, length), self.said.place_of(pole.axis, sides))
