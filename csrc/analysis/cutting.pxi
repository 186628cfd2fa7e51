# A folded text to pieces. Chinese takes the best path through the dictionary, unless a tokenizer supplies the cuts.

cdef enum:
    LONGEST_RUN = 2000  # that a tokenizer gets; jieba takes quadratic time over unknown characters
    KNOWN_HALVES = 2048

cdef struct Halves:
    int whole  # its id + 1
    int middle, first, second  # the first one's length, or 0 if it is not split; and the ids


@cython.final
cdef class Rules:
    """How a model reads. A tokenizer gets runs of Chinese, or with `takes_all` all but the user's words.

    Among `short_words`, two characters are joined again if they are one of the `compounds`.
    """
    cdef Folding folding
    cdef Phrases phrases
    cdef Traits traits
    cdef Sounds sounds
    cdef Dictionary words, users, compounds
    cdef Starts compound_starts, polite_starts
    cdef readonly object tokenizer
    cdef bint takes_all, short_words, reads_numbers, reads_asides, finds_negations

    def __cinit__(self, Folding folding not None, Phrases phrases not None, Traits traits not None, Sounds sounds,
                  Dictionary words not None, Dictionary users, list compounds not None, tokenizer,
                  bint takes_all, settings):
        self.folding, self.phrases, self.words, self.users = folding, phrases, words, users
        self.compounds = Dictionary.of(compounds)
        self.tokenizer, self.takes_all, self.short_words = tokenizer, takes_all, settings.short_words
        self.reads_numbers, self.finds_negations = settings.read_numerals, settings.negation_penalty > 0
        self.traits, self.sounds, self.reads_asides = traits, sounds, settings.read_asides
        self.compound_starts = Starts(compounds if self.short_words else ())
        self.polite_starts = phrases.polite if self.reads_asides else Starts(())


@cython.final
cdef class Cutter:
    cdef Rules rules
    cdef Folded text, word
    cdef Pieces pieces
    cdef MarkupStripper markup
    cdef Buffer path
    cdef Halves known_halves[KNOWN_HALVES]
    cdef const Raw *raw
    cdef int single  # where the last piece ended, if it may be the first half of a compound

    def __cinit__(self, Rules rules not None):
        self.text, self.word = Folded(rules.folding), Folded(rules.folding)
        self.rules, self.pieces, self.path = rules, Pieces(rules.phrases), Buffer()
        self.markup = MarkupStripper(self.text, rules.phrases)

    cdef int cut(self, const Raw *raw) except -1 nogil:
        cdef int start = 0, at = 0, end
        self.pieces.count, self.pieces.size, self.single, self.raw = 0, 0, -1, raw
        if raw.is_cut:
            for at in range(raw.length + 1):
                if at == raw.length or PyUnicode_READ(raw.width, raw.data, at) == 0:
                    self.word.read(raw, start, at, True)
                    self.add_ready(start, at)
                    start = at + 1
            return 0
        self.text.read(raw, 0, raw.length, not self.rules.takes_all)
        if self.text.seen & MAY_BE_MARKUP and self.rules.reads_asides and not self.rules.takes_all:
            self.markup.strip()
        while self.rules.reads_asides and not self.rules.takes_all:
            end = add_link(self.text, raw, at, self.text.size, self.pieces, 1ULL << FORWARD)
            if not end:
                break
            start = at = end + (self.text.codes[end] == " ")
        while self.rules.users is not None and at < self.text.size:
            end = self.mixed_word_end(at)
            if end:
                self.cut_around_users(start, at)
                self.add(at, end, LETTER).is_users = True
                start = end
            at = end or at + 1
        return self.cut_around_users(start, self.text.size)

    cdef inline Piece *add(self, int start, int end, int kind) except NULL nogil:
        return self.pieces.add(self.text.codes + start, end - start, kind, self.text.origins[start],
                               self.text.origins[end - 1] + 1)

    cdef int add_ready(self, int first, int last) except -1 nogil:
        """A word that someone else cut: dropped if it is all punctuation."""
        cdef Py_UCS4 comma = ","
        cdef const Py_UCS4 *codes = self.word.codes
        cdef int start = 0, end = self.word.size, most = SKIP, at
        for at in range(end):
            most = max(most, self.word.kinds[at])
        while most > BREAK and Py_UNICODE_ISSPACE(codes[start]):
            start += 1
        while most > BREAK and Py_UNICODE_ISSPACE(codes[end - 1]):
            end -= 1
        if most == BREAK:
            self.pieces.add(&comma, 1, BREAK, first, last)
        elif most != SKIP:
            self.pieces.add(codes + start, end - start, most, first, last)
        return 0

    cdef int mixed_word_end(self, int start) noexcept nogil:
        """Of the longest user word from here that is not all Chinese. None splits a Latin word or a number."""
        cdef const uint8_t *kinds = self.text.kinds
        cdef uint32_t node = 0
        cdef int end, id, found = 0
        if kinds[start] in (LETTER, DIGIT) and kinds[start - 1] == kinds[start]:
            return 0
        for end in range(start + 1, self.text.size + 1):
            id = self.rules.users.follow(&node, self.text.codes[end - 1])
            if not node:
                break
            if id >= 0 and self.rules.users.cost_of[id] == NEVER:
                found = found if kinds[end] in (LETTER, DIGIT) and kinds[end - 1] == kinds[end] else end
        return found

    cdef int cut_around_users(self, int start, int stop) except -1 nogil:
        """No tokenizer is ever changed: the user's words are set aside where the best path has them."""
        cdef int at = start, first = start
        cdef Step *steps
        if self.rules.tokenizer is not None and self.rules.users is not None:
            steps = self.rules.words.best_path(self.text.codes + start, stop - start, self.rules.users, self.path)
            while at < stop:
                if steps[at - first].is_users:
                    self.cut_plain(start, at)
                    start = at + steps[at - first].length
                    self.add(at, start, HAN).is_users = True
                at += steps[at - first].length
        return self.cut_plain(start, stop)

    cdef int cut_plain(self, int at, int stop) except -1 nogil:
        if self.rules.takes_all:
            return self.supply_words(at, stop) if at < stop else 0
        while at < stop:
            if self.text.kinds[at] == HAN and self.rules.tokenizer is None:
                at = self.add_chinese(at, self.text.run_end(at, stop))
            elif self.text.kinds[at] == HAN:
                at = self.supply_cuts(at, self.text.run_end(at, min(stop, at + LONGEST_RUN)))
            elif self.text.kinds[at] == TARGET_OF_LINK:
                at = add_link_target(self.text, at, self.text.run_end(at, stop), self.pieces)
            else:
                at = self.add_non_chinese(at, stop)
        return 0

    cdef inline int add_non_chinese(self, int at, int stop) except -1 nogil:
        """Adds whatever starts here, and returns where it ends."""
        cdef int end = 0
        if self.rules.reads_asides:
            end = add_link(self.text, self.raw, at, stop, self.pieces, 1ULL << LINK)
        if not end and self.rules.reads_numbers and self.text.kinds[at] == DIGIT:
            end = add_grouped_digits(self.text, at, stop, self.pieces)
        return end or add_other(self.text, self.raw, at, stop, self.pieces)

    cdef int add_chinese(self, int start, int stop) except -1 nogil:
        cdef Step *step = self.rules.words.best_path(self.text.codes + start, stop - start, self.rules.users, self.path)
        while start < stop:
            if step.is_users:
                self.add(start, start + step.length, HAN).is_users = True
            else:
                self.add_word(start, start + step.length, step.id)
            start, step = start + step.length, step + step.length
        return stop

    cdef inline int cut_id(self, int start, int end) noexcept nogil:
        cdef int id = self.rules.words.find(self.text.codes + start, end - start)
        return id if self.rules.words.cost_of[id] != NEVER else -1

    cdef Halves halves(self, int start, int end, int id) noexcept nogil:
        cdef Halves *kept = self.known_halves + <uint32_t>id % KNOWN_HALVES
        cdef int middle
        if id >= 0 and kept.whole == id + 1:
            return kept[0]
        kept[0] = Halves(id + 1, 0, -1, -1)
        for middle in range(start + 2, end - 1):
            kept.first = self.cut_id(start, middle)
            kept.second = self.cut_id(middle, end) if kept.first >= 0 else -1
            if kept.second >= 0:
                if not self.rules.traits.of_codes(self.text.codes + start, end - start) & ABBREVIATED:
                    kept.middle = middle - start
                break
        return kept[0]

    cdef int add_word(self, int start, int end, int id) except -1 nogil:
        """Short words are cut the same way in more texts: a compound of two words comes in its halves."""
        cdef Halves halves
        cdef bint is_single = end - start == 1
        if is_single & (self.single == start) & self.rules.compound_starts.may_hold(self.text.codes + start - 1):
            if self.rules.compounds.find(self.text.codes + start - 1, 2) >= 0:
                self.pieces.count, self.pieces.size = self.pieces.count - 1, self.pieces.size - 1
                start, id, is_single = start - 1, -1, False
        self.single = end * is_single - (not is_single)
        if self.rules.short_words and end - start > 3:
            halves = self.halves(start, end, id)
            if halves.middle > 0:
                self.add(start, start + halves.middle, HAN).id = halves.first
                start, id = start + halves.middle, halves.second
        if end - start <= SHORT:
            self.pieces.add_short(self.text.codes + start, end - start, self.text.origins[start],
                                  self.text.origins[end - 1] + 1, id)
        else:
            self.add(start, end, HAN).id = id
        return 0

    cdef int supply_cuts(self, int start, int stop) except -1 with gil:
        for word in self.rules.tokenizer(self.text.string(start, stop)):
            if not 0 < len(word) <= stop - start:
                raise RuntimeError("the tokenizer changed the text")
            self.add_word(start, start + len(word), -1)
            start += len(word)
        return stop

    cdef int supply_words(self, int start, int stop) except -1 with gil:
        """These may be anything. One that is not next in the text gets an empty span."""
        cdef str text = self.text.string(start, stop)
        cdef int done = 0, at
        cdef Raw raw
        for word in plain_text(list(self.rules.tokenizer(text))):
            word, at = hold(word, &raw), text.find(word, done, done + len(word) + LONGEST_ENTRY) if word else -1
            self.word.read(&raw, 0, raw.length, True)
            if at >= 0:
                done = at + raw.length
                self.add_ready(self.text.origins[start + at], self.text.origins[start + done - 1] + 1)
            else:
                self.add_ready(self.text.origins[start], self.text.origins[start])
        return 0
