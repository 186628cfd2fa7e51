# From postings, a bound on every text's score against one query.
#
# Any word pair under a level is treated as if it scored that level, so only the postings of the query words' nearer
# neighbours are read. They add up to a height for each text. Its bound is a line in that, the same for its whole run.

cdef enum:
    TALLEST = 0x7FFF   # a height leaves its top bit free
    STEPS = 120        # of height, for the word that gains most
    COVERED = 1 << 14  # the height of a text that covers the whole query
    STRETCH = 1 << 14  # texts whose heights stay in the first cache together
    LONG_LIST = 32     # postings in each stretch, from which a list is read a stretch at a time
    LIST_COST = 20     # of starting on a list, in postings

cdef struct Trade:  # between reading more postings and scoring more texts; scoring/planner.py explains it
    float allowance, price, patience

cdef struct Near:  # a distinct word of the query
    const uint32_t *at  # its neighbours
    size_t count
    float weight        # of all its occurrences; for relevance, its part of the score

cdef struct Gain:  # of a word of the corpus
    Sums sums      # with, as `matched`, only what it matches of the query above the level
    float beyond   # the same above each query word's own level, which may be higher
    float above    # its own best match, above the level

cdef struct Brought:  # the sums of a word of the corpus, in 8 bytes
    float matched
    uint16_t shared, order  # the latter >> 15, and rounded up

cdef struct Cursor:
    const uint32_t *at
    float amount

cdef struct Line:
    float start, slope


cdef inline uint32_t ceiling(float value, uint32_t most) noexcept nogil:
    return <uint32_t>min(value + 1, <float>most)


cdef inline void raise_heights(int16_t *heights, Cursor *cursor, float scale, uint32_t end) noexcept nogil:
    cdef const uint32_t *at = cursor.at
    cdef int16_t amount = <int16_t>(cursor.amount * scale + 1)
    cdef int i
    while at[STRIDE - 1] < end:
        for i in range(STRIDE):
            heights[at[i] >> 8] += amount
        at += STRIDE
    while at[0] < end:
        heights[at[0] >> 8] += amount
        at += 1
    cursor.at = at


@cython.final
cdef class Bounds:
    """One thread's scratch space. A height of 0 is for a text that is out; the others start at 1."""
    cdef PairScorer scorer
    cdef Shares shares
    cdef Catalogue catalogue
    cdef Trade trade
    cdef Buffer height_room, line_room, cursor_room, gain_room, brought_room, touched_room, bit_room, plane_room
    cdef int16_t *heights
    cdef Line *lines
    cdef Cursor *cursors
    cdef Gain *gains       # by place in the vocabulary; all 0 between queries
    cdef Brought *brought  # by wide id; all 0 but for those that are `touched`
    cdef uint32_t *touched
    cdef size_t touched_count
    cdef float level
    cdef float minor, raised  # what the query's side is granted: for its minor words, and for its raised levels

    def __cinit__(self, PairScorer scorer not None, Shares shares not None):
        self.height_room, self.line_room, self.cursor_room, self.gain_room = buffers(4)
        self.brought_room, self.touched_room, self.bit_room, self.plane_room = buffers(4)
        self.scorer, self.shares = scorer, shares

    cdef int make(self, const Near *near, const uint8_t *allowed) except -1 nogil:
        """`near` has the neighbours of each of the scorer's lanes."""
        cdef size_t count = self.catalogue.count, padded = self.catalogue.run_count * RUN, i
        cdef int16_t *heights = <int16_t *>self.height_room.reserve(2 * padded)
        self.heights, self.lines = heights, <Line *>self.line_room.reserve(padded // RUN * sizeof(Line))
        self.cursors = <Cursor *>self.cursor_room.reserve(2 * (self.catalogue.vocabulary.count + 1) * sizeof(Cursor))
        self.level = max(self.scorer.floor(), self.catalogue.vocabulary.level)
        if self.scorer.is_relevance:
            self.for_relevance(near)
        else:
            self.find_gains(near)
            self.for_similarity()
        memset(heights + count, 0, 2 * (padded - count))
        for i in range(count if allowed else 0):
            heights[i] *= allowed[i]
        return 0

    cdef uint32_t level_for(self, Near word, float price) noexcept nogil:
        """A word's own level, in 255ths: higher if that spares more postings than its `price` for each text.

        In a similarity it can spare only light words' postings, since the others gain by their own weight too.
        """
        cdef const Outline *outlines = self.catalogue.vocabulary.outlines
        cdef uint32_t each, lowest = <uint32_t>(255 * self.level), level = 255
        cdef float volume = 0, cheapest = 1e30
        price *= self.catalogue.count / 255.0
        for each in word.at[:word.count]:
            if each & 255 <= lowest or volume >= cheapest:
                break
            if volume + price * ((each & 255) - lowest) < cheapest:
                cheapest, level = volume + price * ((each & 255) - lowest), each & 255
            if self.scorer.is_relevance or outlines[each >> 8].weight < self.catalogue.vocabulary.light:
                volume += self.catalogue.by_word.size(each >> 8) + LIST_COST
        return lowest if volume < cheapest else level

    cdef inline Gain *touch(self, uint32_t v) noexcept nogil:
        (<uint64_t *>self.bit_room.data)[v // 64] |= <uint64_t>1 << v % 64
        return self.gains + v

    cdef void list_touched(self) noexcept nogil:
        """In order, so that all that is kept by word is then read forwards."""
        cdef uint64_t *bits = <uint64_t *>self.bit_room.data
        cdef size_t i
        for i in range(self.catalogue.vocabulary.count // 64 + 1):
            while bits[i]:
                self.touched[self.touched_count] = 64 * i + lowest_bit(bits[i])
                self.touched_count, bits[i] = self.touched_count + 1, bits[i] & bits[i] - 1

    cdef int find_gains(self, const Near *near) except -1 nogil:
        cdef size_t words = self.catalogue.vocabulary.count, i, j
        cdef uint32_t each
        cdef float weight, above, raised
        cdef const uint32_t *at
        cdef const Slot *slot
        cdef Gain *gain
        for each in self.touched[:self.touched_count]:
            self.brought[each] = Brought(0, 0, 0)
        self.brought = <Brought *>self.brought_room.blank(2 * self.catalogue.vocabulary.places.by_id.size)
        self.gains = <Gain *>self.gain_room.blank(words * sizeof(Gain))
        self.touched = <uint32_t *>self.touched_room.reserve(4 * words + 4)
        self.bit_room.blank(words // 8 + 8)
        self.touched_count, self.minor, self.raised = 0, 0, 0
        for i in range(self.scorer.table.lanes.count):
            weight, raised = near[i].weight, 0
            if self.scorer.table.lanes.at[i].weight < self.shares.minor:
                self.minor, weight = self.minor + (1 - self.level) * weight, 0
            else:
                raised = self.level_for(near[i], self.trade.price * weight / self.scorer.profile_a.weight)
                raised = max(raised / 255 - self.level, <float>0)
            self.raised += weight * raised
            for j in range(near[i].count):
                prefetch_bytes(self.gains + (near[i].at[min(j + 12, near[i].count - 1)] >> 8), 0, 1)
                above = (near[i].at[j] & 255) * <float>(1.0 / 255) - self.level
                if above <= 0:
                    break
                gain = self.touch(near[i].at[j] >> 8)
                gain.sums.matched, gain.above = gain.sums.matched + weight * above, max(gain.above, above)
                gain.beyond += weight * max(above - raised, <float>0)
        for i in range(self.scorer.features_a.form_count):
            at = self.catalogue.vocabulary.under(self.scorer.features_a.items[i].key)
            while at[0] != END:
                gain, at = self.touch(at[0]), at + 1
                gain.sums.shared = min(gain.sums.shared + 1, <float>MAX_UNITS)
        for i in range(self.shares.orders.mask + 1):  # an equal word is touched already
            slot = self.shares.orders.slots + i
            at = self.catalogue.vocabulary.under(form_key(slot.key))
            while slot.key and at[0] != END:
                if self.catalogue.vocabulary.words[at[0]].key == slot.key:
                    self.gains[at[0]].sums.order = slot.first
                at += 1
        self.list_touched()
        return 0

    cdef inline float settle(self, size_t i, Sums rates) noexcept nogil:
        """Turns a touched word's Gain into what it has Brought. Gives its gain beyond what every text is granted."""
        cdef uint32_t v = self.touched[i], id = self.catalogue.vocabulary.places.ids[v]
        cdef Outline word = self.catalogue.vocabulary.outlines[v]
        cdef Gain gain = self.gains[v]
        cdef uint32_t soon = self.touched[min(i + 12, self.touched_count - 1)]
        prefetch_bytes(self.brought + self.catalogue.vocabulary.places.ids[soon], 0, 1)
        memset(self.gains + v, 0, sizeof(Gain))
        self.touched[i], self.brought[id] = id, Brought(gain.sums.matched + word.weight * gain.above,
                                                        <uint16_t>gain.sums.shared,
                                                        <int32_t>gain.sums.order + 0x7FFF >> 15)
        word.weight *= word.weight >= self.catalogue.vocabulary.light
        return gain_of(&self.scorer.formula.w, rates, Sums(
            gain.beyond + word.weight * (gain.above - self.trade.allowance),
            gain.sums.shared * (word.flags & STOP == 0), gain.sums.order))

    cdef int for_similarity(self) except -1 nogil:
        """A word adds what it matches of the query, and what the query matches of it."""
        cdef Profile query = self.scorer.profile_a
        cdef Sums rates = rates_for(query, Profile(1.4 * query.weight, query.size, 1, 1)), granted
        cdef size_t count = self.catalogue.count, short_count = 0, long_count = 0, i, j
        cdef Cursor *longs = self.cursors + self.touched_count + 1
        cdef float step = 1e-6 * query.weight, gain
        cdef bint is_long
        cdef Run *run
        for i in range(self.touched_count):
            j = self.touched[i]
            gain = self.settle(i, rates)
            self.cursors[short_count] = longs[long_count] = Cursor(self.catalogue.by_word.at(j), gain)
            step, is_long = max(step, gain / STEPS), self.catalogue.by_word.size(j) > LONG_LIST * count // STRETCH
            short_count += (gain > 0) & (not is_long) & (self.catalogue.by_word.size(j) > 0)
            long_count += (gain > 0) & is_long
        for j from 0 <= j < count by STRETCH:
            for i in range(j, min(j + STRETCH, count)):
                self.heights[i] = 1
            for i in range(long_count):
                prefetch_bytes(longs[i + 4 if i + 4 < long_count else 0].at, 0, 256)
                raise_heights(self.heights, longs + i, 1 / step, <uint32_t>min(j + STRETCH, count) << 8)
        for i in range(short_count):
            prefetch_bytes(self.cursors[min(i + 8, short_count - 1)].at, 0, 128)
            raise_heights(self.heights, self.cursors + i, 1 / step, END)
        for i in range(self.catalogue.run_count):
            run = self.catalogue.runs + i
            granted = self.granted(run.least,
                                   self.raised + (1 - self.level) * run.light + self.trade.allowance * run.heavy)
            self.lines[i] = Line(bound_without_gains(&self.scorer.formula.w, query, run.least, rates, granted),
                                 step * bound_per_gain(query, run.least))
            for j in range(i * RUN, min(i * RUN + RUN, count) if run.longest > (TALLEST - 1) // (STEPS + 1) else 0):
                self.heights[j], self.lines[i].start = 1, 1  # it may have overflowed
        return 0

    cdef inline Sums granted(self, Profile text, float more) noexcept nogil:
        return Sums(self.level * most_matched(self.scorer.profile_a, text) + self.minor + more, 0, self.shares.granted)

    cdef inline float second_look(self, const Text *text) noexcept nogil:
        """A closer bound on a similarity, from the text's own words and profile."""
        cdef Profile profile = self.scorer.formula.profile(text)
        cdef uint32_t token, known = self.catalogue.vocabulary.places.known
        cdef int64_t shared = 0, order = 0
        cdef double matched = 0
        cdef Brought word
        for token in text.tokens[:text.length]:
            word = self.brought[wide_id(token, known)]
            matched, shared, order = matched + word.matched, shared + word.shared, order + word.order
        cdef Sums most = self.granted(profile, <float>matched)
        most.shared, most.order = shared, most.order + (order << 15)
        return base_bound(&self.scorer.formula.w, self.scorer.profile_a, profile, most)

    cdef int for_relevance(self, const Near *near) except -1 nogil:
        cdef const Weights *w = &self.scorer.formula.w
        cdef int16_t *heights = self.heights
        cdef float granted = 0, focus, query_weight = self.scorer.a.sentence.weight
        cdef float minor = self.shares.minor / query_weight / 2
        cdef const uint32_t *at
        cdef uint32_t amount
        cdef size_t i
        for i in range(self.catalogue.count):
            heights[i] = 1
        for i in range(self.scorer.table.lanes.count):
            if near[i].weight < minor:
                granted += near[i].weight
            else:
                self.add_plane(near[i])
        for i in range(<size_t>self.scorer.a.length, <size_t>self.scorer.cover.term_count):
            if self.scorer.cover.part(i) < minor / 4:
                granted += self.scorer.cover.part(i)
                continue
            at = self.catalogue.by_unit.at(self.catalogue.by_unit.number_of(self.scorer.cover.terms[i].key))
            amount = ceiling(256.0 / 255 * COVERED * self.scorer.cover.part(i), TALLEST)
            while at[0] != END:
                heights[at[0] >> 8] += amount * (at[0] & 255) + 255 >> 8
                at += 1
        for i in range(self.catalogue.run_count):
            focus = focus_factor(w, query_weight, self.catalogue.runs[i].least.weight)
            self.lines[i] = Line(focus * granted + SLACK, focus / COVERED)
        return 0

    cdef int add_plane(self, Near word) except -1 nogil:
        """A long text has many neighbours of a word, and only the best counts."""
        cdef const Weights *w = &self.scorer.formula.w
        cdef size_t count = self.catalogue.count, lists = 0, i
        cdef uint8_t *plane = <uint8_t *>self.plane_room.reserve(count)
        cdef uint32_t level = self.level_for(word, self.trade.price * word.weight), each, amount
        cdef uint16_t factor = ceiling(256.0 / 255 * COVERED * word.weight, TALLEST)
        cdef const uint32_t *at
        for each in word.at[:word.count]:
            if each & 255 <= level:
                break
            self.cursors[lists] = Cursor(self.catalogue.by_word.at(each >> 8), softened(w, (each & 255) / 255.0))
            lists += 1
        amount = ceiling(255 * softened(w, max(level / 255.0, self.level)) * saturated(w, 1, 1), 255)
        memset(plane, 255 if level == 255 else amount, count)  # the word itself may be there many times
        for i in range(lists):
            prefetch_bytes(self.cursors[min(i + 8, lists - 1)].at, 0, 128)
            at, amount = self.cursors[i].at, ceiling(256 * self.cursors[i].amount, 256)
            while at[0] != END:
                each, at = at[0], at + 1
                plane[each >> 8] = max(<uint32_t>plane[each >> 8], amount * (each & 255) + 255 >> 8)
        self.scorer.kernels.add_plane(plane, count, factor, self.heights)
        return 0
