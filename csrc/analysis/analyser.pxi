# From a text to its tokens, in one pass: fold, cut, read numbers, mark negations, look the words up.

@cython.final
cdef class Analyser:
    """One thread uses it at a time."""
    cdef Rules rules
    cdef Lexicon lexicon
    cdef Cutter cutter
    cdef Quantities quantities
    cdef Words met  # words that the model lacks, so that each piece of a batch need not describe them again
    cdef bint recalls
    cdef Buffer room
    cdef bint is_rewritten  # whether the last text's pieces are those of `quantities`

    def __cinit__(self, Rules rules not None, Lexicon lexicon not None):
        self.rules, self.lexicon, self.cutter, self.room = rules, lexicon, Cutter(rules), Buffer()
        self.quantities, self.met = Quantities(self.cutter.pieces), Words(lexicon)

    cdef inline void expect(self, const Raw *raw, bint is_second_round) noexcept nogil:
        self.rules.words.expect(<const uint16_t *>raw.data, min(raw.length, 256) * (raw.width == 2), is_second_round)

    cdef bint read(self, const Raw *raw) except -1 nogil:
        self.cutter.cut(raw)
        self.is_rewritten = self.rules.reads_numbers and self.quantities.read()
        if self.rules.finds_negations and self.is_rewritten:
            mark_negations(self.quantities.out, self.room)
        elif self.rules.finds_negations:
            mark_negations(self.cutter.pieces, self.room)
        return self.is_rewritten

    cdef inline int add(self, const Raw *raw, Tokens out) except -1 nogil:
        if self.read(raw):
            return self.add_pieces(self.quantities.out, out)
        return self.add_pieces(self.cutter.pieces, out)

    cdef int add_pieces(self, Pieces text, Tokens out) except -1 nogil:
        cdef uint32_t *tokens = out.open_sentence(text.count)
        cdef uint32_t mark = CLAUSE_START, token
        cdef Piece *piece
        cdef int i, length = 0, size
        for i in range(text.count):
            piece = text.at + i
            if piece.kind == BREAK:
                mark = CLAUSE_START
                continue
            if piece.id < 0:
                piece.id = self.lexicon.dictionary.find(text.codes + piece.start, piece.end - piece.start)
            token = piece.id
            if piece.id < 0:
                size = to_utf8(text.codes + piece.start, piece.end - piece.start,
                               <char *>self.room.reserve(4 * (piece.end - piece.start)))
                token = OVERFLOW | self.place_of(size, out)
            else:
                prefetch_bytes(self.lexicon.words + token, 0, 64)
            tokens[length] = (mark | piece.marks) << MARK_SHIFT | token
            length, mark = length + 1, 0
        return out.close_sentence(length)

    cdef inline int place_of(self, size_t size, Tokens out) except -1 nogil:
        """Of the word in `room`, in the overflow."""
        if not self.recalls:
            return out.overflow.intern(self.room.data, size, None)
        return out.overflow.intern(self.room.data, size, self.met, self.met.intern(self.room.data, size, None))

    cdef int add_all(self, Texts texts, size_t start, size_t stop, Tokens out) except -1:
        cdef const Raw *raws = <const Raw *>texts.raws.data
        cdef size_t i
        stop = min(stop, <size_t>len(texts))
        with nogil:
            for i in range(start, stop):
                prefetch_bytes(raws[min(i + 3, stop - 1)].data, 0, 128)
                self.expect(raws + min(i + 2, stop - 1), False)
                self.expect(raws + min(i + 1, stop - 1), True)
                self.add(raws + i, out)
        return 0

    def encode(self, Texts texts not None, size_t start, size_t stop):
        cdef Tokens out = Tokens(self.lexicon)
        if self.met.blob_bytes > 1 << 16:
            self.met.clear()
        self.recalls = True
        self.add_all(texts, start, stop, out)
        self.recalls = False
        return out

    def words(self, text):
        """With a comma for each clause break."""
        cdef Raw raw
        text = hold(text, &raw)
        cdef Pieces pieces = self.quantities.out if self.read(&raw) else self.cutter.pieces
        return [PyUnicode_FromKindAndData(4, pieces.codes + pieces.at[i].start, pieces.at[i].end - pieces.at[i].start)
                for i in range(pieces.count)]

    def words_in_full(self, text):
        """Without the breaks, and each with its span and its marks."""
        words = self.words(text)
        cdef Pieces pieces = self.quantities.out if self.is_rewritten else self.cutter.pieces
        return [(words[i], (pieces.at[i].first, pieces.at[i].last), pieces.at[i].marks)
                for i in range(pieces.count) if pieces.at[i].kind != BREAK]
