# A batch of texts with words of its own, whose vectors and weights a fit changes between scorings.

@cython.final
cdef class Draft:
    """The caller changes each word's unit vector in `units`, and the logarithm of a factor on its weight in `logs`.

    The texts are scored as any others are, by a PairScorer, but from those float vectors.
    """
    cdef readonly list words
    cdef readonly object units, logs
    cdef Tokens texts
    cdef Words start  # the records as they were
    cdef PairScorer scorer
    cdef const float *log_of

    def __cinit__(self, PairScorer scorer not None, Tokens source not None, size_t dimensions):
        """The scorer and its formula become the draft's own."""
        scorer.formula.accept(source.lexicon)
        if dimensions * (1 if source.lexicon.vectors.composes else 4) > source.lexicon.vectors.row_bytes:
            raise ValueError("the vectors have fewer dimensions")
        cdef Places places = Places(source.lexicon)
        cdef Text text
        cdef size_t i, d, width = round_up(max(dimensions, <size_t>1), 16)
        cdef uint32_t *tokens
        cdef int at
        self.scorer, self.start, self.texts = scorer, Words(source.lexicon), Tokens(source.lexicon).extend(source)
        self.texts.overflow = Words(source.lexicon)
        scorer.formula.is_int8, scorer.formula.row_bytes = False, 4 * width
        for i in range(source.count):
            text, tokens = source.text(i), self.texts.tokens + self.texts.offsets[i]
            for at in range(text.length):
                tokens[at] = tokens[at] >> MARK_SHIFT << MARK_SHIFT | OVERFLOW | places.of(&text, at)
        self.words = [source.spelling(id) for id in places.ids[:places.count]]
        self.units, self.logs = np.zeros((places.count, width), np.float32), np.zeros(places.count, np.float32)
        self.log_of = <const float *>address(self.logs)
        cdef float *units = <float *>address(self.units, 0, True)
        cdef Word word
        for i in range(places.count):
            word = places.words[i][0]
            for d in range(dimensions):
                units[i * width + d] = ((<const int8_t *>word.vector)[d] * word.scale if source.lexicon.vectors.composes
                                        else (<const float *>word.vector)[d])
            word.vector, word.scale = <const char *>(units + i * width), word.scale > 0
            self.start.add(NULL, 0, &word, False)
            self.texts.overflow.add(NULL, 0, &word, False)

    def words_in(self, rows):
        """The place among `words` of each word of these texts."""
        cdef Tokens taken = self.texts.take(rows)
        return as_array(taken.tokens, taken.size, np.uint32) % <uint32_t>OVERFLOW

    cdef inline size_t place_of(self, const Word *word) noexcept nogil:
        return word - self.texts.overflow.at

    cdef inline void weigh(self, const Word *word, float more) noexcept nogil:
        """By its logarithm, and this much more."""
        cdef size_t place = self.place_of(word)
        cdef double factor = exp(self.log_of[place] + more)
        self.texts.overflow.at[place].weight = <float>(self.start.at[place].weight * factor)
        self.texts.overflow.at[place].factor = <float>(self.start.at[place].factor * factor)

    cdef Text text(self, size_t i) noexcept nogil:
        """With its weights as they now are."""
        cdef Text text = self.texts.text(i)
        cdef double weight = 0
        cdef int at
        for at in range(text.length):
            self.weigh(word_at(&text, at), 0)
            weight += word_at(&text, at).weight
        self.texts.sentences[i].weight = <float>weight
        return text

    cdef const int64_t *rows_of(self, pairs) except? NULL:
        if pairs.dtype != np.int64 or pairs.shape[1:] != (2,) or ((pairs < 0) | (pairs >= self.texts.count)).any():
            raise ValueError("no such pair of texts")
        return <const int64_t *>address(pairs)

    def scores(self, Formula formula not None, pairs):
        """Of each pair of rows, by the constants of this formula."""
        result = np.empty(len(pairs), np.float32)
        cdef const int64_t *rows = self.rows_of(pairs)
        cdef float *scores = <float *>address(result, 0, True)
        cdef size_t i, count = len(pairs)
        cdef Text a, b
        self.scorer.formula.w = formula.w
        with nogil:
            for i in range(count):
                a, b = self.text(rows[2 * i]), self.text(rows[2 * i + 1])
                self.scorer.set_left(&a, True)
                scores[i] = self.scorer.score(&b)
        return result
