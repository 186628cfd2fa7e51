# A text's words on their way to ids, and the phrases that the rules for reading them know.

# The classes of the files in pysim/data/reading, which explain them.
cpdef enum Class:
    SIGN, FACE, GRADE, FIGURE, FORMAL, LONE, IDIOM, ORDINAL, MINUS, PERCENT, LEAD, REWRITE, ROMAN, PLAIN_ROMAN, STAGE
    UNIT, MEASURE, SUFFIX, HALF, TAIL, COMPOUND, RANGE, HOUR, MINUTES, DAYTIME
    NEGATOR, INSIDE, NOT_INSIDE, WHOLE, START, PHRASE, ADVERB, DOUBLING, TAG, PARTICLE, DONE, RESULT, BARE, MODAL
    DEGREE, HELPER, NEW_REACH
    COURTESY, CLOSING, SAYING, OPENER, QUOTING, ADDRESS, FORWARD, LINK
    INLINE_TAG, BLOCK_TAG, ENTITY
    CASED, STORAGE, RESTATED, LABEL

cdef struct Phrase:
    uint64_t classes
    double value
    int32_t target  # the phrase that it is rewritten as; of a measure, the largest unit of its kind that is shown
    int32_t below   # of a unit that is shown, the next smaller one, or -1
    int32_t other_spellings  # the phrase whose words restate it, or -1

cdef struct Piece:
    int start, end      # among the characters of all the pieces
    int first, last     # its span in the user's text
    int id              # in the dictionary; -1 if that is not known yet
    uint8_t kind        # a clause break is a comma of the kind BREAK
    uint8_t is_users, marks

cdef enum Ending:  # where a phrase may end
    ANYWHERE
    WITH_A_WORD
    BEFORE_A_SUFFIX  # or with a word

cdef enum:
    FIRSTS = 1 << 15
    SHORT = 4

cdef uint64_t POLITE = 0
for name in (COURTESY, CLOSING, ADDRESS, OPENER):
    POLITE |= <uint64_t>1 << <int>name

cdef Phrase NO_PHRASE = Phrase(0, 0, -1, -1, -1)


cdef inline bint has(const Phrase *phrase, int name) noexcept nogil:
    return phrase.classes >> name & 1


@cython.final
cdef class Starts:
    """Rules out most places where none of some words starts, by two characters and without a branch."""
    cdef uint64_t seconds[1024]

    def __cinit__(self, words):
        for word in words:
            self.seconds[<int>(ord(word[0]) % 1024)] |= 1ULL << <int>(ord(word[1]) % 64) if word[1:] else ~0ULL

    cdef inline bint may_hold(self, const Py_UCS4 *codes) noexcept nogil:
        return self.seconds[<uint32_t>codes[0] % 1024] >> <uint32_t>codes[1] % 64 & 1


@cython.final
cdef class Phrases:
    """`facts` has a Phrase for each of the words."""
    cdef Dictionary words
    cdef object array
    cdef const Phrase *facts
    cdef uint8_t firsts[FIRSTS]  # by a character's low bits: where in `starting` the classes of all that it starts are
    cdef uint64_t starting[256]
    cdef Starts polite

    def __cinit__(self, list words not None, facts):
        self.words, self.array = Dictionary.of(words), np.array(facts, np.dtype("u8, f8, i4, i4, i4", align=True))
        self.facts = <const Phrase *>address(self.array, len(words) * sizeof(Phrase))
        firsts, places = {}, {0: 0}
        for at, word in enumerate(words):
            firsts[ord(word[0]) % FIRSTS] = firsts.get(ord(word[0]) % FIRSTS, 0) | self.facts[<int>at].classes
        for first, classes in firsts.items():
            self.firsts[<int>first] = places.setdefault(classes, len(places))
            self.starting[self.firsts[<int>first]] = classes
        self.polite = Starts([word for at, word in enumerate(words) if self.facts[<int>at].classes & POLITE
                              and (word[1:] or not has(self.facts + <int>at, ADDRESS))])

    cdef inline const Phrase *exact(self, const Py_UCS4 *codes, int length) noexcept nogil:
        cdef int id = self.words.find(codes, length)
        return self.facts + id if id >= 0 else &NO_PHRASE

    cdef inline bint may_start(self, Py_UCS4 code, uint64_t classes) noexcept nogil:
        return self.starting[self.firsts[<uint32_t>code % FIRSTS]] & classes != 0


@cython.final
cdef class Pieces:
    cdef Phrases phrases
    cdef Buffer piece_room, code_room, owner_room
    cdef Piece *at
    cdef Py_UCS4 *codes  # the words end to end, and a zero
    cdef int *owners     # the piece of each character
    cdef int count, size

    def __cinit__(self, Phrases phrases not None):
        self.piece_room, self.code_room, self.owner_room = buffers(3)
        self.phrases = phrases

    cdef inline Piece *add(self, const Py_UCS4 *codes, int length, int kind, int first, int last) except NULL nogil:
        self.at = <Piece *>self.piece_room.reserve((self.count + 1) * sizeof(Piece))
        self.at[self.count] = Piece(self.size, self.size, first, last, -1, kind, False, 0)
        self.count += 1
        self.extend(codes, length)
        return self.at + self.count - 1

    cdef inline int add_short(self, const Py_UCS4 *codes, int length, int first, int last, int id) except -1 nogil:
        """A Chinese word, without a loop over its length. SHORT codes must be readable."""
        cdef int at, size = self.size, count = self.count
        self.at = <Piece *>self.piece_room.reserve((count + 1) * sizeof(Piece))
        self.codes = <Py_UCS4 *>self.code_room.reserve(4 * (size + SHORT + 1))
        self.owners = <int *>self.owner_room.reserve(4 * (size + SHORT))
        memcpy(self.codes + size, codes, 4 * SHORT)
        for at in range(SHORT):
            self.owners[size + at] = count
        self.at[count], self.codes[size + length] = Piece(size, size + length, first, last, id, HAN, False, 0), 0
        self.size, self.count = size + length, count + 1
        return 0

    cdef inline int add_copy(self, Pieces text, int i) except -1 nogil:
        cdef Piece given = text.at[i]
        cdef Piece *piece = self.add(text.codes + given.start, given.end - given.start, given.kind, given.first,
                                     given.last)
        piece.id, piece.is_users = given.id, given.is_users
        return 0

    cdef inline int extend(self, const Py_UCS4 *codes, int length) except -1 nogil:
        """The last piece."""
        cdef int at, size = self.size
        self.codes = <Py_UCS4 *>self.code_room.reserve(4 * (size + length + 1))
        self.owners = <int *>self.owner_room.reserve(4 * (size + length))
        for at in range(length):
            self.codes[size + at], self.owners[size + at] = codes[at], self.count - 1
        self.size = self.at[self.count - 1].end = size + length
        self.codes[self.size] = 0
        return 0

    cdef int add_phrase(self, int id, int first, int last) except -1 nogil:
        """Its words, which spaces part."""
        cdef Py_UCS4 codes[LONGEST_ENTRY]
        cdef int length = self.phrases.words.spell(id, codes), start = 0, at
        for at in range(length + 1):
            if at == length or codes[at] == " ":
                self.add(codes + start, at - start, SYMBOL, first, last)
                start = at + 1
        return 0

    cdef inline bint is_edge(self, int at) noexcept nogil:
        return at == self.size or self.at[self.owners[at]].start == at

    cdef inline const Phrase *between(self, int start, int end) noexcept nogil:
        return self.phrases.exact(self.codes + start, end - start)

    cdef inline bint word_is(self, int i, int name) noexcept nogil:
        return 0 <= i < self.count and has(self.between(self.at[i].start, self.at[i].end), name)

    cdef inline bint is_break(self, int i) noexcept nogil:
        """The ends of the text count too."""
        return not 0 <= i < self.count or self.at[i].kind == BREAK

    cdef inline int match(self, int start, int stop, int name, Ending ending) noexcept nogil:
        return self.match_any(start, stop, <uint64_t>1 << name, ending)

    cdef int match_any(self, int start, int stop, uint64_t classes, Ending ending) noexcept nogil:
        """Where the longest phrase of these classes from here ends, or 0."""
        cdef uint32_t node = 0
        cdef int end, id, found = 0
        for end in range(start + 1, stop + 1):
            id = self.phrases.words.follow(&node, self.codes[end - 1])
            if not node:
                break
            if id >= 0 and self.phrases.facts[id].classes & classes and (ending == ANYWHERE or self.is_edge(end) or (
                    ending == BEFORE_A_SUFFIX and has(self.between(end, self.at[self.owners[end]].end), SUFFIX))):
                found = end
        return found
