# Sentences as ids: all that the kernels read. A token is a word's id, with marks about its place in the high bits.

cpdef enum Mark:
    DIRECT = 1        # negated outright, as 贵 is in 不贵
    TARGET = 2        # what a negation is about
    SCOPE = 4         # within a negation's reach
    CLAUSE_START = 8
    LISTED = 16       # a space parts it from the word before, as in a list of keywords
    SENTENCE_START = 32

cdef enum:  # saved indexes hold tokens
    MARK_SHIFT = 26
    OVERFLOW = 1 << 25  # set where the id is a place among the batch's own words, which the model lacks

cdef struct Text:
    const Word *tables[2]  # the model's words, and the overflow
    const uint32_t *tokens
    const Sentence *sentence
    int length


cdef inline const Word *word_at(const Text *text, int at) noexcept nogil:
    return text.tables[text.tokens[at] // OVERFLOW % 2] + text.tokens[at] % OVERFLOW


cdef inline uint32_t wide_id(uint32_t token, uint32_t known) noexcept nogil:
    """With the overflow's words after the `known` ones of the dictionary."""
    return token % OVERFLOW + token // OVERFLOW % 2 * known


cdef inline int count_words(const Text *text) noexcept nogil:
    """Returns how many of a text's tokens are words. Its alternative tokens follow them."""
    return text.length - text.sentence.alternatives


cdef inline Text without_alternatives(const Text *text) noexcept nogil:
    cdef Text words = text[0]
    words.length = count_words(text)
    return words


cdef inline bint flagged(const Text *text, int at, int flags) noexcept nogil:
    return (word_at(text, at).flags & flags) != 0


cdef inline bint marked(const Text *text, int at, int mark) noexcept nogil:
    return (text.tokens[at] >> MARK_SHIFT & mark) != 0


@cython.final
cdef class Tokens:
    """A batch of sentences. A Text of it is valid until the next sentence is added."""
    cdef Lexicon lexicon
    cdef Words overflow
    cdef Buffer token_room, offset_room, sentence_room
    cdef uint32_t *tokens
    cdef int64_t *offsets
    cdef Sentence *sentences
    cdef size_t count

    def __cinit__(self, Lexicon lexicon not None):
        self.token_room, self.offset_room, self.sentence_room = buffers(3)
        self.lexicon, self.overflow, self.offsets = lexicon, Words(lexicon), <int64_t *>self.offset_room.zeroed(8)

    def __len__(self):
        return self.count

    @property
    def size(self):
        """In words."""
        return self.offsets[self.count]

    def lengths(self):
        return np.diff(as_array(self.offsets, self.count + 1, np.int64))

    def length(self, size_t i):
        return self.text(i).length if i < self.count else 0

    def hashes(self):
        """Equal for sentences of this batch that no score can tell apart."""
        result = np.zeros(self.count, np.uint64)
        cdef uint64_t *hashes = <uint64_t *>address(result, 0, True)
        cdef size_t i
        with nogil:
            for i in range(self.count):
                hashes[i] = hash_bytes(<const char *>(self.tokens + self.offsets[i]),
                                       4 * (self.offsets[i + 1] - self.offsets[i]))
        return result

    def signatures(self):
        """Checksums that ignore order and incidental characters. Fitted models store them."""
        result = np.zeros(self.count, np.uint32)
        cdef uint32_t *sums = <uint32_t *>address(result, 0, True)
        cdef Text text
        cdef size_t i
        cdef int at
        with nogil:
            for i in range(self.count):
                text = self.text(i)
                for at in range(text.length):
                    sums[i] += word_at(&text, at).signature
        return result

    def by_weight(self):
        """The order that brings sentences of about one weight, and then of one size, together."""
        cdef size_t width = sizeof(Sentence) // sizeof(uint32_t)
        fields = as_array(self.sentences, width * self.count, np.uint32)
        return np.argsort((fields[::width] >> 19 << 16) + np.minimum(fields[1::width], 0xFFFF), kind="stable")

    cdef name(self, uint32_t token):
        """The same for a word in any batch."""
        cdef const int64_t *ends = <const int64_t *>self.overflow.ends.data
        cdef uint32_t id = token % OVERFLOW
        return self.overflow.blob.data[ends[id]:ends[id + 1]] if token & OVERFLOW else id

    cdef str spelling(self, uint32_t wide):
        cdef Py_UCS4 codes[LONGEST_ENTRY]
        cdef uint32_t known = self.lexicon.dictionary.count
        if wide >= known:
            return self.name(OVERFLOW + wide - known).decode("utf-8", "surrogatepass")
        return PyUnicode_FromKindAndData(4, codes, self.lexicon.dictionary.spell(wide, codes))

    cdef inline Text text(self, size_t i) noexcept nogil:
        cdef Text text
        text.tables[0], text.tables[1], text.sentence = self.lexicon.words, self.overflow.at, self.sentences + i
        text.tokens, text.length = self.tokens + self.offsets[i], <int>(self.offsets[i + 1] - self.offsets[i])
        return text

    cdef inline int restart(self) except -1 nogil:
        """Empty again, but for the records of a few thousand words."""
        self.count = 0
        return self.overflow.clear() if self.overflow.blob_bytes > 1 << 14 else 0

    cdef inline uint32_t *open_sentence(self, size_t most_tokens, size_t sentences=1) except NULL nogil:
        self.offsets = <int64_t *>self.offset_room.reserve((self.count + sentences + 1) * sizeof(int64_t))
        self.sentences = <Sentence *>self.sentence_room.reserve((self.count + sentences) * sizeof(Sentence))
        self.tokens = <uint32_t *>self.token_room.reserve((self.offsets[self.count] + most_tokens) * sizeof(uint32_t))
        return self.tokens + self.offsets[self.count]

    cdef int close_sentence(self, int length) except -1 nogil:
        self.offsets[self.count + 1] = self.offsets[self.count] + length
        cdef Text text = self.text(self.count)
        cdef Sentence sentence = Sentence(0, 0, 0, 0, 0)
        cdef const Word *word
        cdef double weight = 0
        cdef uint32_t units, with_stops = 0
        cdef int at
        for at in range(length):
            word = word_at(&text, at)
            if not text.tokens[at] & OVERFLOW and not is_published(&word.is_ready):
                self.lexicon.prepare(text.tokens[at] % OVERFLOW)
            units = word.unit_count if self.lexicon.by_characters else 1
            weight, with_stops, sentence.axes = weight + word.weight, with_stops + units, sentence.axes | word.axes
            sentence.size += 0 if word.flags & STOP else units
            sentence.negations += marked(&text, at, TARGET)
            sentence.alternatives += is_alternative(word)
        sentence.weight, sentence.size = <float>weight, sentence.size or with_stops
        self.sentences[self.count] = sentence
        self.count += 1
        return 0

    cdef int copy(self, Tokens source, size_t i) except -1 nogil:
        cdef Text text = source.text(i)
        cdef uint32_t *tokens = <uint32_t *>memcpy(self.open_sentence(text.length), text.tokens, 4 * text.length)
        cdef const int64_t *ends = <const int64_t *>source.overflow.ends.data
        cdef int at, place
        for at in range(text.length if source.overflow is not self.overflow else 0):
            if tokens[at] & OVERFLOW:
                place = tokens[at] % OVERFLOW
                tokens[at] += self.overflow.intern(source.overflow.blob.data + ends[place],
                                                   ends[place + 1] - ends[place], source.overflow, place) - place
        self.offsets[self.count + 1] = self.offsets[self.count] + text.length
        self.sentences[self.count], self.count = text.sentence[0], self.count + 1
        return 0

    def extend(self, Tokens source not None, rows=None):
        """Append these sentences of another batch, or all. No word comes along that they do not use."""
        rows = np.arange(len(source)) if rows is None else np.ascontiguousarray(rows, np.int64)
        if source.lexicon is not self.lexicon or source is self or ((rows < 0) | (rows >= len(source))).any():
            raise ValueError("no such sentence")
        cdef const int64_t *chosen = <const int64_t *>address(rows)
        cdef size_t i, count = rows.size
        with nogil:
            for i in range(count):
                self.copy(source, chosen[i])
        return self

    def take(self, rows):
        cdef Tokens taken = Tokens(self.lexicon)
        taken.overflow = self.overflow
        return taken.extend(self, rows)

    def state(self):
        """The tokens, each sentence's length, and the overflow's words."""
        cdef Words own = self.overflow
        return (as_array(self.tokens, self.size, np.uint32), self.lengths().astype(np.uint32),
                Strings(as_array(own.blob.data, own.blob_bytes, np.uint8),
                        as_array(own.ends.data, own.count + 1, np.int64) if own.count else [0]))

    def load(self, tokens, lengths, Strings overflow not None):
        """Append what `state` gave, which may come from a damaged file."""
        if (tokens.dtype != np.uint32 or lengths.dtype != np.uint32 or lengths.sum(dtype=np.int64) != tokens.size
                or lengths.max(initial=0) > 1 << 24):
            raise ValueError("the lengths of its sentences make no sense")
        cdef const uint32_t *given = <const uint32_t *>address(tokens)
        cdef uint32_t *out = self.open_sentence(tokens.size, lengths.size)
        cdef uint32_t length, id, at
        for length in (<const uint32_t *>address(lengths))[:lengths.size]:
            for at in range(length):
                out[at], id = given[at], given[at] % OVERFLOW
                if id >= (overflow.count if given[at] & OVERFLOW else self.lexicon.dictionary.count):
                    raise ValueError("a sentence names a word that is not there")
                if given[at] & OVERFLOW:
                    out[at] += self.overflow.intern(overflow.start(id), overflow.size_of(id), None) - id
            self.close_sentence(length)
            given, out = given + length, out + length
        return self


@cython.final
cdef class Places:
    """Numbers the distinct words of one batch from 0, in the order of meeting them."""
    cdef Buffer by_id, id_room, word_room
    cdef const Word **words
    cdef uint32_t *ids  # wide ones
    cdef uint32_t known, count

    def __cinit__(self, Lexicon lexicon not None):
        self.known, (self.by_id, self.id_room, self.word_room) = lexicon.dictionary.count, buffers(3)

    cdef inline int of(self, const Text *text, int at) except -1 nogil:
        cdef size_t id = wide_id(text.tokens[at], self.known)
        cdef int *place = <int *>self.by_id.blank(4 * id + 4) + id
        if not place[0]:
            self.ids = <uint32_t *>self.id_room.reserve(4 * self.count + 4)
            self.words = <const Word **>self.word_room.reserve(8 * self.count + 8)
            self.ids[self.count], self.words[self.count] = <uint32_t>id, word_at(text, at)
            prefetch_bytes(self.words[self.count], 0, sizeof(Word))
            self.count += 1
            place[0] = self.count
        return place[0] - 1

    cdef void clear(self) noexcept nogil:
        while self.count:
            self.count -= 1
            (<int *>self.by_id.data)[self.ids[self.count]] = 0
