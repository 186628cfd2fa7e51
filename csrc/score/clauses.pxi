# Which clause of one long text is which clause of another.
#
# Clauses that both texts have word for word cancel out, as in a diff. Of the rest, two are aligned if each is the
# other's best match by Dice's coefficient of their words. The result is the same with the texts exchanged.

cdef enum:
    SHORT_TEXT = 32         # words; a text this short is judged whole, however many sentences it has
    LONGEST_SENTENCE = 160  # words; a longer run without a full stop is taken for several sentences
    MOST_CLAUSES = 32       # that a word may stand in and still help to align them, which keeps the work linear

cdef double LEAST_OVERLAP = 0.5

cdef struct Clause:
    int start, length  # in tokens
    uint32_t negations
    uint64_t hash
    int first_word, word_count  # of its distinct words that help to align it, in its side's list
    int partner                 # its best match among the other side's clauses, or -1
    double overlap              # with that one
    int shared                  # words, with the left clause at hand

cdef struct ClausePosting:
    int clause
    int next  # the same word's next posting + 1, or 0


cdef bint is_judged_whole(const Text *text) noexcept nogil:
    """Returns whether a text is short, or one sentence, so that a conflict anywhere in it is about all of it."""
    cdef int at
    if text.length <= SHORT_TEXT:
        return True
    if text.length > LONGEST_SENTENCE:
        return False
    for at in range(text.length):
        if marked(text, at, SENTENCE_START):
            return False
    return True


cdef inline void consider_partner(Clause *clause, int own, int other, double overlap) noexcept nogil:
    """Of equal overlaps the nearest in order wins, and then the earlier."""
    if overlap < clause.overlap:
        return
    if overlap == clause.overlap and clause.partner >= 0:
        if abs(other - own) > abs(clause.partner - own):
            return
        if abs(other - own) == abs(clause.partner - own) and other > clause.partner:
            return
    clause.partner = other
    clause.overlap = overlap


@cython.final
cdef class ClauseAlignment:
    """After `align`, `clauses` has those of each side that the other lacks. One thread uses it at a time."""
    cdef Text text[2]
    cdef Clause *clauses[2]
    cdef int counts[2]
    cdef uint64_t *words[2]  # the keys of each clause's distinct content words, end to end
    cdef KeyMap tallies, heads
    cdef Buffer clause_buffer, word_buffer, posting_buffer, touched_buffer

    def __cinit__(self):
        self.clause_buffer, self.word_buffer, self.posting_buffer, self.touched_buffer = buffers(4)
        self.tallies = KeyMap()
        self.heads = KeyMap()

    cdef int align(self, const Text *a, const Text *b) except -1 nogil:
        cdef size_t tokens = a.length + b.length
        cdef int side
        self.text[0] = a[0]
        self.text[1] = b[0]
        self.clauses[0] = <Clause *>self.clause_buffer.reserve(tokens * sizeof(Clause))
        self.clauses[1] = self.clauses[0] + a.length
        self.words[0] = <uint64_t *>self.word_buffer.reserve(tokens * sizeof(uint64_t))
        self.words[1] = self.words[0] + a.length
        for side in range(2):
            self.split(side)
        self.drop_equal_clauses()
        self.tallies.clear(0)
        for side in range(2):
            self.list_words(side)
        for side in range(2):
            self.drop_common_words(side)
        return self.find_partners()

    cdef inline const Clause *partner_of(self, int left) noexcept nogil:
        """Returns the right clause that a left one is aligned with, or NULL."""
        cdef int right = self.clauses[0][left].partner
        if right < 0 or self.clauses[1][right].partner != left:
            return NULL
        return self.clauses[1] + right

    cdef void split(self, int side) noexcept nogil:
        cdef const Text *text = self.text + side
        cdef Clause *clause = NULL
        cdef int at
        self.counts[side] = 0
        for at in range(text.length):
            if at == 0 or marked(text, at, CLAUSE_START):
                clause = self.clauses[side] + self.counts[side]
                clause[0] = Clause(at, 0, 0, 0, 0, 0, -1, LEAST_OVERLAP, 0)
                self.counts[side] += 1
            clause.length += 1
            clause.negations += marked(text, at, TARGET)
            clause.hash = mix(clause.hash, word_at(text, at).key + marked(text, at, TARGET))

    cdef int drop_equal_clauses(self) except -1 nogil:
        """Each side loses as many copies of a clause as the other side has, the first ones."""
        cdef int32_t *unspent
        cdef int side, i, kept
        self.tallies.clear(self.counts[0] + self.counts[1])
        for side in range(2):
            for i in range(self.counts[side]):
                value_on(self.tallies.insert(self.clauses[side][i].hash), side)[0] += 1
        for side in range(2):
            kept = 0
            for i in range(self.counts[side]):
                unspent = value_on(self.tallies.probe(self.clauses[side][i].hash), 1 - side)
                if unspent[0]:
                    unspent[0] -= 1
                else:
                    self.clauses[side][kept] = self.clauses[side][i]
                    kept += 1
            self.counts[side] = kept
        return 0

    cdef int list_words(self, int side) except -1 nogil:
        """Lists each clause's distinct content words, and tallies the clauses that have each."""
        cdef const Word *word
        cdef Clause *clause
        cdef Slot *last_seen
        cdef int i, at, size = 0
        self.heads.clear(0)
        for i in range(self.counts[side]):
            clause = self.clauses[side] + i
            clause.first_word = size
            for at in range(clause.start, clause.start + clause.length):
                word = word_at(self.text + side, at)
                last_seen = self.heads.insert(word.key)
                if word.flags & STOP or last_seen.first == i + 1:
                    continue
                last_seen.first = i + 1
                value_on(self.tallies.insert(word.key), side)[0] += 1
                self.words[side][size] = word.key
                size += 1
            clause.word_count = size - clause.first_word
        return 0

    cdef void drop_common_words(self, int side) noexcept nogil:
        cdef const Slot *tally
        cdef Clause *clause
        cdef uint64_t *words
        cdef int i, at, kept
        for i in range(self.counts[side]):
            clause = self.clauses[side] + i
            words = self.words[side] + clause.first_word
            kept = 0
            for at in range(clause.word_count):
                tally = self.tallies.probe(words[at])
                if max(tally.first, tally.second) <= MOST_CLAUSES:
                    words[kept] = words[at]
                    kept += 1
            clause.word_count = kept

    cdef ClausePosting *index_right_side(self) except NULL nogil:
        """Builds a linked list of clauses for each word. `heads` has where each list starts."""
        cdef size_t most_bytes = self.text[1].length * sizeof(ClausePosting)
        cdef ClausePosting *postings = <ClausePosting *>self.posting_buffer.reserve(most_bytes)
        cdef const Clause *clause
        cdef Slot *head
        cdef int j, at, count = 0
        self.heads.clear(0)
        for j in range(self.counts[1]):
            clause = self.clauses[1] + j
            for at in range(clause.first_word, clause.first_word + clause.word_count):
                head = self.heads.insert(self.words[1][at])
                postings[count] = ClausePosting(j, head.first)
                count += 1
                head.first = count
        return postings

    cdef int find_partners(self) except -1 nogil:
        cdef const ClausePosting *postings = self.index_right_side()
        cdef int *touched = <int *>self.touched_buffer.reserve(self.counts[1] * sizeof(int))
        cdef Clause *left
        cdef Clause *right
        cdef double overlap
        cdef int i, j, at, posting, touched_count
        for i in range(self.counts[0]):
            left = self.clauses[0] + i
            touched_count = 0
            for at in range(left.first_word, left.first_word + left.word_count):
                posting = self.heads.probe(self.words[0][at]).first
                while posting:
                    j = postings[posting - 1].clause
                    if not self.clauses[1][j].shared:
                        touched[touched_count] = j
                        touched_count += 1
                    self.clauses[1][j].shared += 1
                    posting = postings[posting - 1].next
            for j in touched[:touched_count]:
                right = self.clauses[1] + j
                overlap = 2.0 * right.shared / (left.word_count + right.word_count)
                right.shared = 0
                consider_partner(left, i, j, overlap)
                consider_partner(right, j, i, overlap)
        return 0
