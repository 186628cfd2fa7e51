# A run of sentences over a vocabulary of their own, laid out for the vector primitives. It is working memory.

@cython.final
cdef class Block:
    """The sentences from `start` on, in whole tiles, until they reach `stop` or pass a limit.

    `ids` names each sentence of the source to a sink.
    """
    cdef readonly Tokens source
    cdef readonly object ids
    cdef readonly size_t start, stop
    cdef Words words
    cdef object records, entries  # of its words: where the source has each, and where the thesaurus does
    cdef const int64_t *id_at
    cdef int64_t *offsets
    cdef uint32_t *tokens  # each sentence's distinct words
    cdef float *weights  # of each token
    cdef Profiles profiles
    cdef Formula formula
    cdef Postings postings
    cdef bint is_relevance
    cdef Cover cover
    cdef float *onces  # what one occurrence in each sentence is worth to relevance
    cdef float *spreads  # of each sentence; see formula.h
    cdef uint32_t *rough  # the sentences that may need exact matches: long ones of few distinct words
    cdef size_t count, padded, rough_count
    cdef Buffer token_room, weight_room, offset_room, last_room, room

    def __cinit__(self, Formula formula not None, Tokens source not None, ids, size_t start, size_t stop,
                  size_t most_words, size_t most_tokens, bint is_relevance):
        formula.accept(source.lexicon)
        self.token_room, self.weight_room, self.offset_room, self.last_room, self.room = buffers(5)
        self.formula, self.source, self.ids = formula, source, np.ascontiguousarray(ids, np.int64)
        self.is_relevance, self.cover = is_relevance, Cover(formula) if is_relevance else None
        self.start = self.stop = min(start, source.count)
        self.id_at = <const int64_t *>address(self.ids, source.count * sizeof(int64_t)) + self.start
        cdef Places seen = Places(source.lexicon)
        cdef Text text
        cdef int at
        with nogil:
            self.offsets = <int64_t *>self.offset_room.zeroed(8 * (min(stop, source.count) - min(self.start, stop) + 1))
            while self.stop < min(stop, source.count) and (
                    self.count % TILE or (seen.count <= most_words and self.offsets[self.count] <= most_tokens)):
                text = source.text(self.stop)
                self.add(&text, seen)
        self.records = as_array(seen.words, seen.count, np.uintp)
        self.entries = np.empty(seen.count, np.int32)
        cdef int32_t *entries = <int32_t *>address(self.entries, 0, True)
        with nogil:
            for at in range(<int>seen.count):
                entries[at] = seen.words[at].entry
            self.lay_out()

    cdef int add(self, const Text *text, Places seen) except -1 nogil:
        """Each of its words once, with the weight of all its occurrences; for relevance, with its share."""
        cdef size_t first = self.offsets[self.count], size = first, place
        cdef uint32_t *lasts  # where each word stood last + 1
        cdef int at
        self.tokens = <uint32_t *>self.token_room.blank(4 * (size + text.length + AHEAD))
        self.weights = <float *>self.weight_room.blank(4 * (size + text.length))
        if self.is_relevance:
            self.cover.set_query(text)
        for at in range(text.length):
            place = seen.of(text, at)
            lasts = <uint32_t *>self.last_room.blank(4 * place + 4)
            if lasts[place] <= first:
                self.tokens[size], lasts[place], size = <uint32_t>place, <uint32_t>size + 1, size + 1
            if self.is_relevance:
                self.weights[lasts[place] - 1] += self.cover.terms[at].share * softness(word_at(text, at))
            else:
                self.weights[lasts[place] - 1] += 1
        for place in range(first, first if self.is_relevance else size):
            self.weights[place] *= seen.words[self.tokens[place]].weight
        self.offsets[self.count + 1], self.stop, self.count = size, self.stop + 1, self.count + 1
        return 0

    cdef size_t arrange(self, Block other) except? 0:
        """Numbers the words: those that the other block has too come first, in the same order as there. Then comes the
        thesaurus's order, which makes a strip's look-ups predictable. Gives how many those are."""
        is_own = ~np.isin(self.records, other.records, assume_unique=True)
        order = np.lexsort((self.records, self.entries, is_own))
        self.records, self.entries, ranks = self.records[order], self.entries[order], order.argsort().astype(np.uint32)
        self.words = Words(self.source.lexicon)
        cdef const uint32_t *rank = <const uint32_t *>address(ranks)
        cdef const Word **records = <const Word **>address(self.records)
        cdef size_t i, count = len(order)
        with nogil:
            self.words.records.reserve(count * sizeof(Word))
            self.words.vectors.reserve((count + 1) * self.formula.row_bytes)
            for i in range(count):
                prefetch_bytes(records[min(i + 16, count - 1)], 0, sizeof(Word))
                prefetch_bytes(records[min(i + 8, count - 1)].vector, 0, 128)
                self.words.add(NULL, 0, records[i], True)
            for i in range(<size_t>self.offsets[self.count]):
                self.tokens[i] = rank[self.tokens[i]]
        return count - int(is_own.sum())

    cdef int lay_out(self) except -1 nogil:
        cdef size_t padded = round_up(self.count, TILE), i
        cdef float *fields = <float *>self.room.zeroed(28 * padded)
        cdef Profile profile
        cdef Text text
        cdef float weight
        self.padded, self.profiles, self.spreads = padded, Profiles(fields, padded), fields + 4 * padded
        self.rough, self.onces = <uint32_t *>fields + 5 * padded, fields + 6 * padded
        for i in range(self.count):
            text = self.text(i)
            profile = self.formula.profile(&text)
            fields[i], fields[padded + i] = profile.weight, profile.size
            fields[2 * padded + i], fields[3 * padded + i] = profile.order_scale, profile.stretch
            self.onces[i] = saturated(&self.formula.w, 1, text.length)
            for weight in self.weights[self.offsets[i]:self.offsets[i + 1]]:
                self.spreads[i] += weight * weight
            self.spreads[i] = <float>sqrt(self.spreads[i])
            self.rough[self.rough_count] = <uint32_t>i
            self.rough_count += self.is_rough(i)
        return 0

    cdef inline bint is_rough(self, size_t i) noexcept nogil:
        cdef Profile profile = profile_at(self.profiles, i)
        return needs_exact_matches(&self.formula.w, profile, profile, 2 * self.spreads[i])

    cdef inline Text text(self, size_t i) noexcept nogil:
        return self.source.text(self.start + i)

    def word_count(self):
        return len(self.records)

    cpdef size_t slab_size(self) noexcept:
        """The levels that hold its words' best matches in one tile."""
        return round_up(max(len(self.records), 1), TILE) * TILE

    cdef int check_rows(self, Best sink) except -1:
        if sink is not None and self.ids[self.start:self.stop].max(initial=-1) >= sink.rows:
            raise ValueError("the block does not fit the sink")
        return 0

    def add_postings(self):
        """What a block of columns needs. Call it before threads share the block as that."""
        if self.postings is None:
            self.postings = Postings(self.formula, self.source, self.start, self.count, self.is_relevance)

    def __len__(self):
        return self.count
