# Joining pieces that are one thing: a courtesy, which weighs next to nothing, or a word that was typed by its sound.

# A word that costs less, of one character or of more, is part of no typo: 的, 怎么.
cdef uint32_t COMMON_CHARACTER = 12500, COMMON_WORD = 17500
# A typo's first two pieces together cost more than STRAYS, where one of several characters counts as LONGER.
cdef int STRAYS = 32000, LONGER = 14000
cdef int NO_STRAY = -100000


cdef bint is_quoted(Pieces text, int i, const Raw *raw) noexcept nogil:
    """By a colon or a quotation mark just before it, as in 翻译：谢谢."""
    cdef int at = text.at[i].first - 1
    while Py_UNICODE_ISSPACE(raw_code(raw, at)):
        at -= 1
    cdef Py_UCS4 code = raw_code(raw, at)
    return code in ':："“‘「『《' and not follows_aside(text, i)


cdef inline bint follows_aside(Pieces text, int i) noexcept nogil:
    return i > 0 and text.codes[text.at[i - 1].start] == ASIDE_MARKS[0]


cdef int courtesy_end(Pieces text, int i) noexcept nogil:
    """The piece after a run of polite phrases from here: one that ends its clause, or else opens it."""
    cdef bint opens = text.is_break(i - 1) or follows_aside(text, i), counts = False
    cdef int at = text.at[i].start, found = 0, end
    cdef const Phrase *phrase
    while at < text.size and text.codes[at] != ",":
        end = text.match_any(at, text.size, POLITE if opens or counts else <uint64_t>1 << CLOSING, WITH_A_WORD)
        if not end or text.owners[at] - i > 40 or (end == text.at[i].start + 1 and has(text.between(at, end), ADDRESS)):
            return found
        phrase, at = text.between(at, end), end
        counts |= not has(phrase, ADDRESS)
        if opens and has(phrase, OPENER) and at < text.size and not text.word_is(text.owners[at], QUOTING):
            found = text.owners[at]
    if not counts or text.word_is(i - 1, SAYING):
        return found
    return text.owners[at - 1] + 1


cdef inline bint may_be_mistyped(const Piece *piece, const uint32_t *costs) noexcept nogil:
    return (piece.kind == HAN) & (not piece.is_users) & (
        costs[piece.id] > (COMMON_CHARACTER if piece.end - piece.start == 1 else COMMON_WORD))


cdef inline int as_stray(const Piece *piece, const uint32_t *costs) noexcept nogil:
    cdef int cost = min(costs[piece.id], <uint32_t>UNSEEN) if piece.end - piece.start == 1 else LONGER
    return cost + NO_STRAY * (not may_be_mistyped(piece, costs))


cdef int typo_end(Pieces text, int i, Sounds sounds, const uint32_t *costs) noexcept nogil:
    """The piece after the longest run from here that is a typo. One of its first two is a single character."""
    cdef uint32_t node = 0, cost = 0
    cdef int j, at, sound = -1, found = 0, start = text.at[i].start
    for j in range(i, text.count):
        if text.at[j].end - start > LONGEST_SOUND or not may_be_mistyped(text.at + j, costs):
            break
        for at in range(text.at[j].start, text.at[j].end):
            sound = sounds.follow(&node, text.codes[at])
            if not node:
                return found
        cost += costs[text.at[j].id]
        if j > i and sound >= 0 and cost > sounds.sounds.cost_of[sound] + LEAST_SLIP and (
                sounds.by_characters(text.codes + start, text.at[j].end - start) >= 0):
            for at in range(i, j + 1):
                if text.word_is(at, NEGATOR):
                    return found
            found = j + 1
    return found


cdef int pinyin_end(Pieces text, int i, Sounds sounds) noexcept nogil:
    """The same for syllables with spaces between them."""
    cdef uint32_t node = 0
    cdef int j, syllable, found = 0
    for j in range(i, text.count):
        syllable = sounds.syllables.find(text.codes + text.at[j].start, text.at[j].end - text.at[j].start)
        if syllable < 0 or text.at[j].is_users or text.at[j].end - text.at[j].start < 2:
            break
        found = j + 1 if sounds.sounds.follow(&node, syllable + 1) >= 0 else found
        if not node:
            break
    return found


@cython.final
cdef class Joiner:
    cdef Rules rules
    cdef Pieces out
    cdef Buffer room

    def __cinit__(self, Rules rules not None):
        self.rules, self.out, self.room = rules, Pieces(rules.phrases), Buffer()

    cdef inline int candidates(self, Pieces text, bint guesses) except -1 nogil:
        """Lists the pieces that may start a join, << 2, with 1 if a courtesy and 2 if a sound. Most start none."""
        cdef int *places = <int *>self.room.reserve(4 * text.count + 4)
        cdef const uint32_t *costs = self.rules.words.cost_of
        cdef const Piece *piece
        cdef int i, kinds, stray, last_stray = NO_STRAY, last_kind = SKIP, count = 0
        for i in range(text.count - 1, -1, -1):
            piece = text.at + i
            stray = as_stray(piece, costs)
            kinds = self.rules.polite_starts.may_hold(text.codes + piece.start)
            kinds |= (guesses & ((stray + last_stray > STRAYS) | (piece.kind == LETTER) & (last_kind == LETTER))) << 1
            places[count], count, last_stray, last_kind = i << 2 | kinds, count + (kinds > 0), stray, piece.kind
        return count

    cdef bint read(self, Pieces text, const Raw *raw) except -1 nogil:
        """Gives whether `out` was filled. Courtesies are all that some texts say, and then they stay as they are."""
        cdef bint guesses = self.rules.sounds is not None and not raw.is_cut
        cdef int count = self.candidates(text, guesses), i, kinds, done = 0, end, polite = 0
        cdef bint is_aside
        self.out.count = self.out.size = 0
        while count:  # they were listed from the end
            count -= 1
            i, kinds = (<int *>self.room.data)[count] >> 2, (<int *>self.room.data)[count] & 3
            end = courtesy_end(text, i) if kinds & 1 and i >= done else 0
            end = 0 if end and is_quoted(text, i, raw) else end
            is_aside = end > 0
            if kinds & 2 and not end and i >= done:
                end = (pinyin_end(text, i, self.rules.sounds) if text.at[i].kind == LETTER
                       else typo_end(text, i, self.rules.sounds, self.rules.words.cost_of))
            if end:
                self.copy(text, done, i)
                self.join(text, i, end, is_aside)
                done, polite = end, polite + is_aside
        if not done:
            return False
        self.copy(text, done, text.count)
        for i in range(self.out.count):
            polite += self.out.at[i].kind == BREAK
        return polite < self.out.count

    cdef int copy(self, Pieces text, int start, int stop) except -1 nogil:
        cdef int i
        for i in range(start, stop):
            self.out.add_copy(text, i)
        return 0

    cdef int join(self, Pieces text, int start, int stop, bint is_aside) except -1 nogil:
        cdef Py_UCS4 space = " "
        cdef int i
        self.out.add(ASIDE_MARKS, is_aside, text.at[start].kind, text.at[start].first, text.at[stop - 1].last)
        for i in range(start, stop):
            self.out.extend(&space, i > start and text.at[i].kind == LETTER)
            self.out.extend(text.codes + text.at[i].start, text.at[i].end - text.at[i].start)
        return self.out.extend(ASIDE_MARKS + 1, is_aside)
