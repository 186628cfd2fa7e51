# A run of sentences over a vocabulary of their own, laid out for the vector primitives. It is working memory.

cdef enum:
    PADDING = 32  # tokens that a prefetch may read past the end


@cython.final
cdef class Block:
    """The sentences from `start` on, in whole tiles, until they reach `stop` or pass a limit.

    `ids` names each sentence of the source to a sink.
    """
    cdef readonly Tokens source
    cdef readonly object ids
    cdef readonly size_t start, stop
    cdef readonly Words words
    cdef const int64_t *id_at
    cdef int64_t *offsets
    cdef uint32_t *tokens
    cdef float *weights  # of each token
    cdef Profiles profiles
    cdef Formula formula
    cdef Postings postings
    cdef float *spreads  # of each sentence; see formula.h
    cdef uint32_t *rough  # the sentences that may need exact matches: long ones of few distinct words
    cdef size_t count, padded, rough_count
    cdef Buffer token_room, room, spread_room

    def __cinit__(self, Formula formula not None, Tokens source not None, ids, size_t start, size_t stop,
                  size_t most_words, size_t most_tokens):
        formula.accept(source.lexicon)
        self.token_room, self.room, self.spread_room = buffers(3)
        self.formula, self.source, self.ids = formula, source, np.ascontiguousarray(ids, np.int64)
        self.start = self.stop = min(start, source.count)
        self.id_at = <const int64_t *>address(self.ids, source.count * sizeof(int64_t)) + self.start
        cdef Words seen = Words(source.lexicon)
        cdef size_t size = 0
        cdef Text text
        cdef int at
        with nogil:
            while self.stop < min(stop, source.count) and (self.count % TILE or (seen.count <= most_words
                                                                                 and size <= most_tokens)):
                text = source.text(self.stop)
                self.tokens = <uint32_t *>self.token_room.reserve(4 * (size + text.length + PADDING))
                for at in range(text.length):
                    self.tokens[size + at] = seen.place_of(word_at(&text, at))
                self.stop, self.count, size = self.stop + 1, self.count + 1, size + text.length
        self.tokens = <uint32_t *>self.token_room.reserve(4 * (size + PADDING))
        memset(self.tokens + size, 0, 4 * PADDING)
        self.sort_words(seen, size)
        self.lay_out(size)
        self.find_rough()

    cdef int sort_words(self, Words seen, size_t size) except -1:
        """In the thesaurus's order, which makes a strip's look-ups predictable."""
        cdef size_t i
        self.words = Words(seen.lexicon)
        entries = np.empty(seen.count, np.int32)
        cdef int32_t *places = <int32_t *>address(entries, 0, True)
        for i in range(seen.count):
            places[i] = seen.at[i].entry
        order = entries.argsort(kind="stable").astype(np.int32)
        cdef const int32_t *chosen = <const int32_t *>address(order)
        with nogil:
            for i in range(seen.count):
                places[chosen[i]] = <int32_t>i
                self.words.add(NULL, 0, seen.at + chosen[i], True)
            for i in range(size):
                self.tokens[i] = places[self.tokens[i]]
        return 0

    cdef int lay_out(self, size_t size) except -1 nogil:
        cdef size_t padded = round_up(self.count, TILE), i
        cdef float *fields = <float *>self.room.reserve(16 * padded + 8 * (self.count + 1) + 4 * size)
        cdef Profile profile
        cdef Text text
        self.padded, self.profiles, self.offsets = padded, Profiles(fields, padded), <int64_t *>(fields + 4 * padded)
        self.weights = <float *>(self.offsets + self.count + 1)
        for i in range(padded):
            text = self.text(min(i, self.count - 1))
            profile = self.formula.profile(&text)
            fields[i], fields[padded + i] = profile.weight, profile.size
            fields[2 * padded + i], fields[3 * padded + i] = profile.order_scale, profile.stretch
        for i in range(self.count + 1):
            self.offsets[i] = self.source.offsets[self.start + i] - self.source.offsets[self.start]
        for i in range(size):
            self.weights[i] = self.words.at[self.tokens[i]].weight
        return 0

    cdef int find_rough(self) except -1 nogil:
        self.spreads = <float *>self.spread_room.zeroed(4 * (2 * self.count + self.words.count))
        self.rough = <uint32_t *>self.spreads + self.count
        cdef float *sums = self.spreads + 2 * self.count
        cdef size_t i, at
        for i in range(self.count):
            for at in range(self.offsets[i], self.offsets[i + 1]):
                sums[self.tokens[at]] += self.weights[at]
            for at in range(self.offsets[i], self.offsets[i + 1]):
                self.spreads[i], sums[self.tokens[at]] = self.spreads[i] + sums[self.tokens[at]] ** 2, 0
            self.spreads[i] = <float>sqrt(self.spreads[i])
            self.rough[self.rough_count] = <uint32_t>i
            self.rough_count += self.is_rough(i)
        return 0

    cdef inline bint is_rough(self, size_t i) noexcept nogil:
        cdef Profile profile = profile_at(self.profiles, i)
        return needs_exact_matches(&self.formula.w, profile, profile, 2 * self.spreads[i])

    cdef inline Text text(self, size_t i) noexcept nogil:
        return self.source.text(self.start + i)

    cpdef size_t slab_size(self) noexcept:
        """The levels that hold its words' best matches in one tile."""
        return round_up(max(self.words.count, <size_t>1), TILE) * TILE

    cdef int check_rows(self, Best sink) except -1:
        if sink is not None and self.ids[self.start:self.stop].max(initial=-1) >= sink.rows:
            raise ValueError("the block does not fit the sink")
        return 0

    def add_postings(self):
        """What a block of columns needs. Call it before threads share the block as that."""
        if self.postings is None:
            self.postings = Postings(self.formula, self.source, self.start, self.count)

    def __len__(self):
        return self.count
