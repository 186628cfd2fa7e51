# Sentences as ids over a vocabulary of their own: all that the kernels read.

# What a token's high bits say of its place. Saved indexes hold these values.
cpdef enum Mark:
    DIRECT = 1        # negated outright, as 贵 is in 不贵
    TARGET = 2        # what a negation is about
    SCOPE = 4         # within a negation's reach
    CLAUSE_START = 8

cdef struct View:
    const Word *words
    const char *vectors
    const uint32_t *tokens
    const int64_t *offsets
    const Sentence *sentences
    size_t vocabulary, count, row_bytes

cdef struct Text:
    const View *view
    const uint32_t *tokens
    const Sentence *sentence
    int length

WORD = np.dtype([
    ("key", "u8"), ("spelling", "u8"), ("weight", "f4"), ("idf", "f4"), ("scale", "f4"), ("total", "i4"),
    ("entry", "i4"), ("units", "u4", MAX_UNITS), ("poles", "u2", MAX_POLES), ("unit_poles", "u2", MAX_UNITS),
    ("unit_count", "u2"), ("flags", "u2"),
])
SENTENCE = np.dtype([("weight", "f4"), ("size", "u4"), ("axes", "u4"), ("numbers", "u4"), ("negations", "u4")])
ID_BITS = TOKEN_ID


@cython.final
cdef class Encoded:
    """Wraps arrays without copying them. `check` must pass before arrays from a file are scored."""
    cdef View view
    cdef readonly dict arrays
    cdef float greatest_weight

    def __cinit__(self, words, vectors, tokens, offsets, sentences):
        self.arrays = {"words": words, "vectors": vectors, "tokens": tokens, "offsets": offsets, "sentences": sentences}
        for array, dtype in zip(self.arrays.values(), (WORD, np.uint8, np.uint32, np.int64, SENTENCE)):
            if array.dtype != dtype or array.ndim != (2 if array is vectors else 1):
                raise ValueError("an array has the wrong type")
        if len(vectors) != len(words) or len(offsets) != len(sentences) + 1:
            raise ValueError("its arrays disagree in length")
        self.view = View(<const Word *>address(words, len(words) * sizeof(Word)),
                         <const char *>address(vectors), <const uint32_t *>address(tokens),
                         <const int64_t *>address(offsets),
                         <const Sentence *>address(sentences, len(sentences) * sizeof(Sentence)),
                         len(words), len(sentences), vectors.shape[1])

    def __reduce__(self):
        return Encoded, tuple(self.arrays.values())

    def __len__(self):
        return self.view.count

    @property
    def vocabulary(self):
        return self.view.vocabulary

    @property
    def heaviest(self):
        """The greatest weight of a word."""
        if self.greatest_weight == 0:
            self.greatest_weight = self.arrays["words"]["weight"].max(initial=1e-6)
        return self.greatest_weight

    def check(self, size_t row_bytes, Py_ssize_t entries):
        """Refuse anything that would lead a kernel out of bounds, or to a score that is no number."""
        words, _, tokens, offsets, sentences = self.arrays.values()
        cdef size_t at
        cdef uint32_t largest = 0
        for at in range(<size_t>len(tokens)):
            largest = max(largest, self.view.tokens[at] & TOKEN_ID)
        lengths = np.diff(offsets)
        if offsets[0] != 0 or offsets[self.view.count] != len(tokens) or ((lengths < 0) | (lengths > 2 ** 24)).any():
            raise ValueError("the offsets of its sentences are out of order")
        if len(tokens) and largest >= self.view.vocabulary:
            raise ValueError("a sentence names a word that is not there")
        if self.view.row_bytes != row_bytes or (words["entry"] >= entries).any():
            raise ValueError("its words do not belong to its model")
        numbers = words["weight"], words["idf"], words["scale"], sentences["weight"]
        if (not all([((0 <= x) & (x < 1e15)).all() for x in numbers]) or (words["unit_count"] > MAX_UNITS).any()
                or not words["key"].all() or not words["spelling"].all()):
            raise ValueError("a word's record makes no sense")

    def take(self, rows):
        """These sentences, over just the words that they use."""
        builder = Builder(self.view.row_bytes)
        builder.extend(self, rows)
        return builder.finish()

    def block(self, size_t start, size_t most_sentences, size_t most_words, size_t most_tokens):
        """The sentences from `start` on, in whole tiles, until they pass one of the limits."""
        cdef Builder builder = Builder(self.view.row_bytes)
        cdef size_t i, done
        cdef Text text
        with nogil:
            for i in range(start, min(self.view.count, start + most_sentences)):
                done = i - start
                if done % TILE == 0 and (builder.view.vocabulary > most_words
                                         or <size_t>builder.view.offsets[done] > most_tokens):
                    break
                text = text_at(&self.view, i)
                builder.copy(&text)
        return builder.finish()


cdef as_array(const void *data, shape, dtype):
    array = np.empty(shape, dtype)
    if array.nbytes:
        memcpy(address(array, 0, True), data, array.nbytes)
    return array


cdef renumber(tokens, ids):
    cdef uint32_t *token = <uint32_t *>address(tokens, 0, True)
    cdef const uint32_t *new_id = <const uint32_t *>address(ids)
    cdef size_t at
    for at in range(<size_t>len(tokens)):
        token[at] = token[at] & ~TOKEN_ID | new_id[token[at] & TOKEN_ID]


@cython.final
cdef class Builder:
    """An Encoded in the making. Its view is valid until the next word or sentence is added."""
    cdef View view
    cdef Buffer words, vectors, tokens, offsets, sentences
    cdef KeyMap ids

    def __cinit__(self, size_t row_bytes):
        self.words, self.vectors, self.tokens, self.offsets, self.sentences = buffers(5)
        self.ids = KeyMap()
        self.reset(row_bytes)

    cdef int reset(self, size_t row_bytes) except -1 nogil:
        self.ids.clear(32)
        self.view.vocabulary, self.view.count, self.view.row_bytes = 0, 0, row_bytes
        self.view.words = <Word *>self.words.reserve(32 * sizeof(Word))
        self.view.vectors = <char *>self.vectors.reserve(32 * row_bytes)
        self.view.offsets = <int64_t *>self.offsets.reserve(4 * sizeof(int64_t))
        (<int64_t *>self.view.offsets)[0] = 0
        return 0

    cdef Word *new_word(self) except NULL nogil:
        cdef size_t count = self.view.vocabulary + 1
        if count > min(TOKEN_ID, <uint32_t>INT32_MAX):
            with gil:
                raise ValueError(f"more than {TOKEN_ID:,} distinct words; work in smaller batches")
        self.view.words = <Word *>self.words.reserve(count * sizeof(Word))
        self.view.vectors = <char *>self.vectors.reserve(count * self.view.row_bytes)
        self.view.vocabulary = count
        return <Word *>self.view.words + count - 1

    cdef uint32_t *new_sentence(self, size_t most_tokens) except NULL nogil:
        """Room for its tokens. The caller writes its record and its end, then counts it."""
        cdef int64_t used = self.view.offsets[self.view.count]
        self.view.tokens = <uint32_t *>self.tokens.reserve((used + most_tokens) * sizeof(uint32_t))
        self.view.offsets = <int64_t *>self.offsets.reserve((self.view.count + 2) * sizeof(int64_t))
        self.view.sentences = <Sentence *>self.sentences.reserve((self.view.count + 1) * sizeof(Sentence))
        return <uint32_t *>self.view.tokens + used

    cdef int copy(self, const Text *text) except -1 nogil:
        cdef uint32_t *tokens = self.new_sentence(text.length)
        cdef size_t row_bytes = self.view.row_bytes, count = self.view.count
        cdef Slot *slot
        cdef int at
        for at in range(text.length):
            slot = self.ids.insert(word_at(text, at).spelling)
            if slot.first == 0:
                self.new_word()[0] = word_at(text, at)[0]
                slot.first = <int>self.view.vocabulary
                memcpy(<char *>self.view.vectors + (slot.first - 1) * row_bytes, vector_at(text, at), row_bytes)
            tokens[at] = text.tokens[at] & ~TOKEN_ID | <uint32_t>(slot.first - 1)
        (<Sentence *>self.view.sentences)[count] = text.sentence[0]
        (<int64_t *>self.view.offsets)[count + 1] = self.view.offsets[count] + text.length
        self.view.count += 1
        return 0

    def extend(self, Encoded source not None, rows):
        """Append these sentences of another Encoded of the same model."""
        rows = np.ascontiguousarray(rows, np.int64)
        if source.view.row_bytes != self.view.row_bytes or ((rows < 0) | (rows >= len(source))).any():
            raise ValueError("no such sentence")
        cdef const int64_t *chosen = <const int64_t *>address(rows)
        cdef size_t i, count = rows.size
        cdef Text text
        with nogil:
            for i in range(count):
                text = text_at(&source.view, chosen[i])
                self.copy(&text)

    def finish(self, bint sort=True):
        """`sort` puts the vocabulary in the thesaurus's order, which makes a strip's look-ups predictable."""
        cdef const View *view = &self.view
        words = as_array(view.words, view.vocabulary, WORD)
        vectors = as_array(view.vectors, (view.vocabulary, view.row_bytes), np.uint8)
        tokens = as_array(view.tokens, view.offsets[view.count], np.uint32)
        if sort and view.vocabulary > TILE:
            order = np.argsort(words["entry"], kind="stable")
            words, vectors = words.take(order), vectors.take(order, 0)
            renumber(tokens, np.argsort(order).astype(np.uint32))
        return Encoded(words, vectors, tokens, as_array(view.offsets, view.count + 1, np.int64),
                       as_array(view.sentences, view.count, SENTENCE))


cdef inline Text text_at(const View *view, size_t i) noexcept nogil:
    return Text(view, view.tokens + view.offsets[i], view.sentences + i, <int>(view.offsets[i + 1] - view.offsets[i]))


cdef inline const Word *word_at(const Text *text, int at) noexcept nogil:
    return text.view.words + (text.tokens[at] & TOKEN_ID)


cdef inline const char *vector_at(const Text *text, int at) noexcept nogil:
    return text.view.vectors + (text.tokens[at] & TOKEN_ID) * text.view.row_bytes


cdef inline bint marked(const Text *text, int at, int mark) noexcept nogil:
    return (text.tokens[at] >> MARK_SHIFT & mark) != 0
