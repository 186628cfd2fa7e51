# Texts to an Encoded.

cdef Py_ssize_t WORDS_AT_A_TIME = 500
cdef uint64_t BREAK_SPELLING = spelling_of(CLAUSE_BREAK)


cdef Sentence summary(const Text *text, bint by_characters) noexcept:
    cdef Sentence sentence = Sentence(0, 0, 0, 0, 0)
    cdef const Word *word
    cdef double weight = 0
    cdef uint32_t units, with_stops = 0, numbers = 0
    cdef int at, p
    for at in range(text.length):
        word = word_at(text, at)
        weight += word.weight
        units = word.unit_count if by_characters else 1
        with_stops += units
        if not word.flags & STOP:
            sentence.size += units
        if word.flags & NUMBER:
            numbers += 1
            sentence.numbers += <uint32_t>word.key
        sentence.negations += marked(text, at, TARGET)
        for p in range(MAX_POLES):
            if word.poles[p]:
                sentence.axes |= <uint32_t>1 << (word.poles[p] >> 4 & 31)
        for p in range(word.unit_count):
            if word.unit_poles[p]:
                sentence.axes |= <uint32_t>1 << (word.unit_poles[p] >> 4 & 31)
    sentence.weight = <float>weight
    sentence.size = sentence.size or with_stops
    sentence.numbers = min(numbers, <uint32_t>15) << 28 | sentence.numbers >> 4
    return sentence


@cython.final
cdef class Encoder:
    """`find_negations` gives a byte of marks for each word, given the places of those with any of the `negators`."""
    cdef readonly Cutter cutter
    cdef Lexicon lexicon
    cdef object find_negations
    cdef CharacterSet negators
    cdef bint by_characters

    def __cinit__(self, Cutter cutter not None, Lexicon lexicon not None, find_negations, str negators not None,
                  bint by_characters):
        self.cutter, self.lexicon, self.by_characters = cutter, lexicon, by_characters
        self.find_negations, self.negators = find_negations, CharacterSet(negators)

    def encode(self, list texts not None, advance=None, bint sort=True):
        cdef Builder builder = Builder(self.lexicon.vectors.row_bytes)
        cdef Py_ssize_t start = 0, step = 8, words
        while start < len(texts):
            batch, words = self.cutter.cut_all(texts[start:start + step]), 1
            for each in batch:
                self.add(builder, each)
                words += len(each)
            start, step = start + len(batch), min(4 * step, 1 + WORDS_AT_A_TIME * len(batch) // words)
            PyErr_CheckSignals()
            if advance:
                advance(len(batch))
        return builder.finish(sort)

    def encode_words(self, words):
        """An Encoded without sentences, whose vocabulary is these folded words, in order and repeats too."""
        cdef Builder builder = Builder(self.lexicon.vectors.row_bytes)
        cdef Word *record
        for word in words:
            record = builder.new_word()
            self.lexicon.describe(word, spelling_of(word), record, last_vector(builder))
        return builder.finish(False)

    cdef int add(self, Builder builder, list words) except -1:
        cdef list places = self.negators.places_in(words)
        cdef bytearray marks = self.find_negations(words, places) if places else None
        cdef uint32_t *tokens = builder.new_sentence(len(words))
        cdef uint32_t mark = CLAUSE_START
        cdef size_t length = 0, count = builder.view.count
        cdef Py_ssize_t at
        cdef uint64_t spelling
        cdef Slot *slot
        cdef Word *record
        for at in range(len(words)):
            spelling = spelling_of(words[at])
            if spelling == BREAK_SPELLING:
                mark = CLAUSE_START
                continue
            slot = builder.ids.insert(spelling)
            if slot.first == 0:
                record = builder.new_word()
                self.lexicon.look_up(words[at], spelling, record, last_vector(builder))
                slot.first = <int>builder.view.vocabulary
            if marks is not None:
                mark |= <unsigned char>marks[at]
            tokens[length] = mark << MARK_SHIFT | <uint32_t>(slot.first - 1)
            length, mark = length + 1, 0
        (<int64_t *>builder.view.offsets)[count + 1] = builder.view.offsets[count] + length
        cdef Text text = text_at(&builder.view, count)
        (<Sentence *>builder.view.sentences)[count] = summary(&text, self.by_characters)
        builder.view.count += 1
        return 0


cdef inline char *last_vector(Builder builder) noexcept:
    return <char *>builder.view.vectors + (builder.view.vocabulary - 1) * builder.view.row_bytes
