# From a text to its tokens, in one pass: fold, cut, read numbers, join noise, mark negations, look the words up.

cdef inline bint is_gap(const Raw *raw, int at) noexcept nogil:
    if not 0 <= at < raw.length:
        return True
    cdef Py_UCS4 code = PyUnicode_READ(raw.width, raw.data, at)
    return Py_UNICODE_ISSPACE(code) or code in "/|｜"


cdef inline void mark_lists(Pieces text, const Raw *raw) noexcept nogil:
    """At a gap between Chinese words, unless a single character stands beside it: 北京 到 上海 is no list."""
    cdef int i, before, after
    for i in range(1, text.count):
        before, after = text.at[i - 1].last, text.at[i].first
        if after > before and text.at[i].kind == HAN == text.at[i - 1].kind and is_gap(raw, before):
            text.at[i].marks |= 0 if is_gap(raw, before - 2) or is_gap(raw, after + 1) else LISTED


cdef inline bint ends_sentence(const Piece *clause_break, const Raw *raw) noexcept nogil:
    """The "<" is that of a tag that was stripped."""
    return raw_code(raw, clause_break.first) in "。！？!?.｡．…\r\n<"


cdef inline void expect_cut(Rules rules, const Raw *raw, bint is_second_round) noexcept nogil:
    rules.words.expect(<const uint16_t *>raw.data, min(raw.length, 256) * (raw.width == 2), is_second_round)


cdef inline void expect_text(Rules rules, const Raw *raws, size_t i, size_t stop) noexcept nogil:
    """Prefetches for the texts after this one, each a step further than the next."""
    prefetch_bytes(raws[min(i + 3, stop - 1)].data, 0, 128)
    expect_cut(rules, raws + min(i + 2, stop - 1), False)
    expect_cut(rules, raws + min(i + 1, stop - 1), True)


cdef list spelt(Pieces pieces):
    return [PyUnicode_FromKindAndData(4, pieces.codes + pieces.at[i].start, pieces.at[i].end - pieces.at[i].start)
            for i in range(pieces.count)]


cdef list in_full(Pieces pieces):
    return [(word, (pieces.at[i].first, pieces.at[i].last), pieces.at[i].marks)
            for i, word in enumerate(spelt(pieces)) if pieces.at[i].kind != BREAK]


@cython.final
cdef class Analyser:
    """One thread uses it at a time."""
    cdef Rules rules
    cdef Lexicon lexicon
    cdef Cutter cutter
    cdef Alternatives alternatives
    cdef Quantities quantities
    cdef Joiner joiner
    cdef Words met  # words that the model lacks, so that each piece of a batch need not describe them again
    cdef bint recalls, joins
    cdef Buffer room

    def __cinit__(self, Rules rules not None, Lexicon lexicon not None):
        self.rules, self.lexicon, self.cutter, self.room = rules, lexicon, Cutter(rules), Buffer()
        self.alternatives = Alternatives(rules, self.cutter.pieces)
        self.quantities = Quantities(self.cutter.pieces, self.alternatives)
        self.joiner, self.met = Joiner(rules), Words(lexicon)
        self.joins = True

    cdef void *read(self, const Raw *raw, bint joins) except NULL nogil:
        """Gives the Pieces of the last step that changed anything. Words that come ready cut are never guessed at."""
        cdef void *text = <void *>self.cutter.pieces
        self.cutter.cut(raw)
        if self.rules.reads_numbers:
            keep_capital_units(self.cutter.pieces, raw)
        self.alternatives.collect(raw)
        if self.rules.reads_numbers and self.quantities.read():
            text = <void *>self.quantities.out
        if joins and self.joiner.read(<Pieces>text, raw):
            text = <void *>self.joiner.out
        if self.rules.finds_negations:
            mark_negations(<Pieces>text, self.room)
        if not raw.is_cut:
            mark_lists(<Pieces>text, raw)
        return text

    cdef inline int add(self, const Raw *raw, Tokens out) except -1 nogil:
        return self.add_pieces(<Pieces>self.read(raw, self.joins), raw, out)

    cdef int add_pieces(self, Pieces text, const Raw *raw, Tokens out) except -1 nogil:
        cdef uint32_t *tokens = out.open_sentence(text.count + self.alternatives.out.count)
        cdef uint32_t mark = CLAUSE_START, apart, token
        cdef Piece *pieces = text.at
        cdef Piece *piece
        cdef const Word *records = self.lexicon.words
        cdef int i, length = 0, count = text.count
        for i in range(count):
            piece, apart = pieces + i, 0
            if piece.kind == BREAK:
                mark |= CLAUSE_START
                if length and ends_sentence(piece, raw):
                    mark |= SENTENCE_START
                continue
            if piece.id < 0:
                piece.id = self.lexicon.dictionary.find(text.codes + piece.start, piece.end - piece.start)
            token = piece.id
            if piece.id < 0:
                token = self.overflow_token(text, i, out)
                apart = CLAUSE_START * (text.codes[piece.start] == ASIDE_MARKS[0])  # an aside is a clause of its own
            else:
                prefetch_bytes(records + token, 0, 64)
            tokens[length] = (mark | apart | piece.marks) << MARK_SHIFT | token
            length, mark = length + 1, apart
        for i in range(self.alternatives.out.count):
            tokens[length + i] = CLAUSE_START << MARK_SHIFT | self.overflow_token(self.alternatives.out, i, out)
        return out.close_sentence(length + self.alternatives.out.count)

    cdef inline int overflow_token(self, Pieces text, int i, Tokens out) except -1 nogil:
        """Returns the token of a piece that the dictionary lacks."""
        cdef int length = text.at[i].end - text.at[i].start
        cdef char *word = <char *>self.room.reserve(4 * length)
        cdef int size = to_utf8(text.codes + text.at[i].start, length, word)
        if not self.recalls:
            return OVERFLOW | out.overflow.intern(word, size, None)
        return OVERFLOW | out.overflow.intern(word, size, self.met, self.met.intern(word, size, None))

    cdef int add_all(self, Texts texts, size_t start, size_t stop, Tokens out) except -1:
        cdef const Raw *raws = <const Raw *>texts.raws.data
        cdef size_t i
        stop = min(stop, <size_t>len(texts))
        with nogil:
            for i in range(start, stop):
                expect_text(self.rules, raws, i, stop)
                self.add(raws + i, out)
        return 0

    def encode(self, Texts texts not None, size_t start, size_t stop, bint joins=True):
        """Unless it `joins`, courtesies and typos stay in pieces."""
        cdef Tokens out = Tokens(self.lexicon)
        if self.met.blob_bytes > 1 << 16:
            self.met.clear()
        self.recalls, self.joins = True, joins
        self.add_all(texts, start, stop, out)
        self.recalls, self.joins = False, True
        return out

    def words(self, text, bint joins=True):
        """With a comma for each clause break."""
        cdef Raw raw
        text = hold(text, &raw)
        return spelt(<Pieces>self.read(&raw, joins))

    def words_in_full(self, text):
        """Without the breaks, and each with its span and its marks."""
        cdef Raw raw
        text = hold(text, &raw)
        return in_full(<Pieces>self.read(&raw, True))

    def alternatives_in_full(self, text):
        """The same for the alternative tokens, which are spelt with their marks."""
        cdef Raw raw
        text = hold(text, &raw)
        self.read(&raw, True)
        return in_full(self.alternatives.out)
