# A text's canonical form. Two texts are `same` if theirs are equal.
#
# It starts from what the user wrote, character by character, and changes only what cannot matter: script, width, final
# punctuation, a numeral before its unit, the user's synonyms, and in a question its courtesies and the ways of putting
# it that pysim/data/reading/same.txt lists. In doubt, nothing is changed.

cdef enum:
    LONGEST_SUBJECT = 3    # words that 为什么 may be moved across
    LONGEST_PREDICATE = 3  # characters after 能不能

cdef struct Digest:  # 126 bits, from two chains of `mix`
    uint64_t first, second


@cython.final
cdef class Canonicaliser:
    """One thread uses it at a time. Places are those of pieces of `text`, and a range excludes its stop."""
    cdef WrittenText written
    cdef Traits traits
    cdef Pieces text, out
    cdef const Raw *raw
    cdef bint has_question_mark

    def __cinit__(self, Rules rules not None, Lexicon lexicon not None, Phrases phrases not None, bint has_synonyms):
        self.written = WrittenText(rules, lexicon, phrases, has_synonyms)
        self.traits = rules.traits
        self.text = self.written.out
        self.out = Pieces(phrases)

    cdef inline int phrase_end(self, int i, int stop, int name) noexcept nogil:
        """Returns the piece after the longest phrase of this class that starts at piece i, or 0."""
        if i >= stop or not self.text.phrases.may_start(self.text.codes[self.text.at[i].start], <uint64_t>1 << name):
            return 0
        cdef int end = self.text.match(self.text.at[i].start, self.text.at[stop - 1].end, name, WITH_A_WORD)
        return self.text.owners[end - 1] + 1 if end else 0

    cdef inline bint starts_with(self, int i, int name) noexcept nogil:
        """Returns whether a phrase of this class starts at piece i. It may end inside a word."""
        cdef int start = self.text.at[i].start
        return self.text.phrases.may_start(self.text.codes[start], <uint64_t>1 << name) and (
            self.text.match(start, self.text.size, name, ANYWHERE))

    cdef bint holds(self, int name) noexcept nogil:
        cdef int i
        for i in range(self.text.count):
            if self.starts_with(i, name):
                return True
        return False

    cdef inline bint embeds_next(self, int i) noexcept nogil:
        """Returns whether a question after this word is its object, as after 知道 but not after 忘了."""
        return self.text.word_is(i, EMBEDDING) and self.text.codes[self.text.at[i].end - 1] != "了"

    cdef inline Py_UCS4 mark_at(self, int i) noexcept nogil:
        return self.text.codes[self.text.at[i].start] if self.text.at[i].kind != HAN else 0

    cdef bint has_colon(self) noexcept nogil:
        """What follows a colon may be quoted, as in 翻译：好啊."""
        cdef int i
        for i in range(self.text.count):
            if self.mark_at(i) == ":":
                return True
        return False

    cdef int before_final_marks(self, int stop) noexcept nogil:
        """After anything but Chinese, only a Chinese full stop or question mark is sure to be no part of code: :q!"""
        cdef int end = stop, at
        while end and self.mark_at(end - 1) in ",.。!?":
            end -= 1
        if end == 0:
            return stop
        if self.text.at[end - 1].kind != HAN:
            end = stop
            while raw_code(self.raw, self.text.at[end - 1].first) in "。？":
                end -= 1
        self.has_question_mark = False
        for at in range(end, stop):
            self.has_question_mark |= self.mark_at(at) == "?"
        return end

    cdef int before_particles(self, int stop) noexcept nogil:
        while stop > 1 and self.text.word_is(stop - 1, FINAL_PARTICLE) and self.text.at[stop - 2].kind != BREAK:
            stop -= 1
        return stop

    cdef int clause_start(self, int stop) noexcept nogil:
        while stop and self.text.at[stop - 1].kind != BREAK:
            stop -= 1
        return stop

    cdef bint is_question(self, int stop) noexcept nogil:
        """Returns whether the clause that ends here asks, with or without a question mark."""
        cdef int i, after, end
        if stop > 1 and self.text.word_is(stop - 1, YES_OR_NO):
            return True
        for i in range(self.clause_start(stop), stop):
            end = self.phrase_end(i, stop, INTERROGATIVE)
            if end:
                for after in range(end, stop):
                    if self.starts_with(after, UNIVERSAL):
                        return False
                return True
            if self.phrase_end(i, stop, EMBEDDING) and not self.phrase_end(i, stop, ASKING):
                return self.text.word_is(stop - 1, AFTER_PAUSE) and not self.embeds_next(stop - 2)
        return False

    cdef int before_thanks(self, int stop) noexcept nogil:
        """Returns where a question ends that has only thanks after it; for any other text, `stop`."""
        cdef int start = self.clause_start(stop)
        cdef bint had_question_mark = self.has_question_mark
        if start == 0 or self.phrase_end(start, stop, THANKS) != stop:
            return stop
        cdef int end = self.before_final_marks(start)
        if self.is_question(self.before_particles(end)):
            return end
        self.has_question_mark = had_question_mark
        return stop

    cdef int after_greetings(self, int stop) noexcept nogil:
        cdef int start = 0, end
        while True:
            end = self.phrase_end(start, stop, GREETING)
            if not (end and end < stop and self.text.at[end].kind == BREAK):
                end = self.phrase_end(start, stop, ASKING)
            while 0 < end < stop and self.text.at[end].kind == BREAK:
                end += 1
            if not 0 < end < stop - 1:
                return start
            start = end

    cdef inline int copy(self, int start, int stop) except -1 nogil:
        if start < stop:
            self.out.extend(self.text.codes + self.text.at[start].start,
                            self.text.at[stop - 1].end - self.text.at[start].start)
        return 0

    cdef int put(self, Py_UCS4 code) except -1 nogil:
        return self.out.extend(&code, 1)

    cdef int put_standard(self, int start, int stop) except -1 nogil:
        """Writes what the table has in a phrase's place."""
        cdef const Phrase *phrase = self.text.between(self.text.at[start].start, self.text.at[stop - 1].end)
        return self.out.add_phrase(phrase.target, 0, 0)

    cdef int read(self, const Raw *raw) except -1 nogil:
        """Leaves the canonical form in the characters of `out`."""
        cdef int at
        self.raw = raw
        self.has_question_mark = False
        self.written.read(raw)
        self.out.count = self.out.size = 0
        self.out.add(self.text.codes, 0, HAN, 0, 0)
        if self.holds(ABOUT_SCRIPT):
            for at in range(raw.length):
                self.put(raw_code(raw, at))
            return 0
        cdef int stop = self.before_final_marks(self.text.count)
        if self.has_colon():
            return self.write_statement(stop)
        cdef bint is_about_words = self.holds(ABOUT_WORDS)
        if not is_about_words:
            stop = self.before_thanks(stop)
        if self.is_question(self.before_particles(stop)):
            return self.write_question(self.before_particles(stop), is_about_words)
        if not is_about_words and stop > 2 and self.text.word_is(stop - 1, INTERJECTION):
            stop -= self.text.at[stop - 2].kind == HAN
        return self.write_statement(stop)

    cdef int write_statement(self, int stop) except -1 nogil:
        self.copy(0, stop)
        return self.put("?") if self.has_question_mark else 0

    cdef int write_question(self, int stop, bint is_about_words) except -1 nogil:
        cdef int start = 0 if is_about_words else self.after_greetings(stop)
        cdef int ending = start + 1
        while ending < stop and self.phrase_end(ending, stop, ENDING_PHRASE) != stop:
            ending += 1
        if is_about_words:
            self.copy(start, ending)
        elif not (ending == stop and self.write_reordered(start, stop)):
            self.write_phrases(start, ending, stop)
        if ending < stop:
            self.put_standard(ending, stop)
        return self.put("?")

    cdef bint write_reordered(self, int start, int stop) except -1 nogil:
        """Writes a question of one clause and one interrogative in its standard order. Returns False for any other."""
        cdef int i = start, first = -1, end = 0
        if self.clause_start(stop) > start or self.text.word_is(stop - 1, YES_OR_NO):
            return False
        while i < stop:
            if not self.phrase_end(i, stop, INTERROGATIVE):
                i += 1
                continue
            if first >= 0:
                return False
            first = i
            i = end = self.phrase_end(i, stop, INTERROGATIVE)
        if first < 0 or end == stop:
            return False
        if first == start and 0 < self.phrase_end(start, stop, WHAT_IS) < stop:
            end = self.phrase_end(start, stop, WHAT_IS)
            self.copy(end, stop)
            self.put_standard(start, end)
        elif self.phrase_end(first, stop, FOR_WHAT_REASON) == end and self.is_subject(start, first):
            self.put_standard(first, end)
            self.write_phrases(start, first, stop)
            self.write_phrases(end, stop, stop)
        elif (self.phrase_end(first, stop, EITHER_WAY) == end
              and self.text.at[stop - 1].end - self.text.at[end].start <= LONGEST_PREDICATE):
            self.write_phrases(start, first, stop)
            self.put_standard(first, end)
            self.write_phrases(end, stop, stop)
            self.put("吗")
        else:
            return False
        return True

    cdef bint is_subject(self, int start, int stop) noexcept nogil:
        """Returns whether these are a few words and no verb. After a verb, 为什么 may ask about another clause."""
        cdef const Piece *piece
        cdef int i
        for i in range(start, stop):
            piece = self.text.at + i
            if self.traits.of_codes(self.text.codes + piece.start, piece.end - piece.start) & VERB:
                return False
        return stop - start <= LONGEST_SUBJECT

    cdef int write_phrases(self, int i, int until, int stop) except -1 nogil:
        """Writes pieces i to `until` of a question that ends at `stop`, each phrase in its standard spelling."""
        cdef int end
        while i < until:
            end = self.phrase_end(i, until, ALIKE_PHRASE)
            if end:
                self.put_standard(i, end)
            else:
                end = self.write_by_context(i, until, stop)
            i = end
        return 0

    cdef int write_by_context(self, int i, int until, int stop) except -1 nogil:
        """Writes a phrase whose standard spelling depends on the next word, or else one piece. Returns its end."""
        cdef int end = self.phrase_end(i, until, IN_WHAT_WAY)
        if end and self.is_chinese_at(end, stop) and not self.starts_with(end, NOT_A_WAY):
            self.put("怎")
            self.put("么")
            return end
        end = i + 1
        if self.text.word_is(i, ABILITY) and self.is_chinese_at(end, stop) and not self.text.word_is(end, YES_OR_NO):
            self.put("能")
        elif not self.is_idle_pause(i, stop):
            self.copy(i, end)
        return end

    cdef inline bint is_chinese_at(self, int i, int stop) noexcept nogil:
        return i < stop and self.text.at[i].kind == HAN

    cdef inline bint is_idle_pause(self, int i, int stop) noexcept nogil:
        """The comma of 密码忘了，怎么办 is; that of 不知道，怎么办 is not."""
        if self.text.at[i].kind != BREAK or self.embeds_next(i - 1):
            return False
        return self.mark_at(i) in ", " and self.phrase_end(i + 1, stop, AFTER_PAUSE) == stop

    cdef Digest digest(self) noexcept nogil:
        cdef Digest digest = Digest(self.out.size, ~<uint64_t>self.out.size)
        cdef uint64_t code
        cdef int at
        for at in range(self.out.size):
            code = self.out.codes[at]
            digest.first = mix(digest.first, code)
            digest.second = mix(digest.second ^ digest.first >> 17, code << 32)
        return digest

    def canonical_form(self, text):
        cdef Raw raw
        text = hold(text, &raw)
        self.read(&raw)
        return PyUnicode_FromKindAndData(4, self.out.codes, self.out.size)

    def digest_all(self, Texts texts not None, size_t start, size_t stop, uint64_t[:, ::1] out):
        """Writes a hash of the canonical form of each text from `start` to `stop`, as two numbers in its row."""
        cdef const Raw *raws = <const Raw *>texts.raws.data
        cdef Digest digest
        cdef size_t i
        if stop > <size_t>min(len(texts), out.shape[0]) or out.shape[1] != 2:
            raise ValueError("the texts do not fit the array")
        with nogil:
            for i in range(start, stop):
                expect_text(self.written.rules, raws, i, stop)
                self.read(raws + i)
                digest = self.digest()
                out[i, 0] = digest.first
                out[i, 1] = digest.second
