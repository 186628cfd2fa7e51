# Everything that a model knows of a word, in one record under one id.

cpdef enum Flag:
    STOP = 1
    NUMBER = 2
    COORDINATOR = 4  # 和: what it joins may change places
    NO_PARTY = 8     # cannot play a role
    NO_PIVOT = 16    # words may change places around it freely
    MARKER = 32      # 从, 把: names the role of the next word
    PASSIVE = 64
    CONVERSE = 128   # 比, 输给: the opposite word with the parties exchanged says the same
    FAILURE = 256    # 失败, 禁止: says what a negation says
    OBJECT_MARKER = 512  # 把
    MODIFIER = 1024  # 很: a word that starts so takes the antonyms of the rest
    MEASURED = 2048  # kg, 小时: a unit that quantities are written in
    INCIDENTAL = 4096  # a character that a checksum of a text leaves out
    ATTRIBUTIVE = 8192  # 的
    VARIANT = 16384  # pro, max
    OPERATOR = 32768  # √, +: changes what the number or the code beside it says

cpdef enum Intent:
    UNDOES = 1   # 取消
    REFUSES = 2  # 不想

cdef struct Rule:
    float factor, in_query  # on its weight: always, and besides in a query
    int32_t head  # the rule of the synonym that it counts as, or -1
    uint16_t flags, pole, second_pole, character_pole, asks, intent

cdef object RULE_FIELDS = np.dtype("f4, f4, i4, u2, u2, u2, u2, u2, u2", align=True)
cdef size_t SIDE_BY_SIDE = 1 << 16
cdef Rule NO_RULE = Rule(1, 1, -1, 0, 0, 0, 0, 0, 0)
cdef Py_UCS4[2] ASIDE_MARKS = [0x2039, 0x203A]  # ‹ and ›, of three bytes each, stand around an aside
cdef float ASIDE_FACTOR = 0.02, ASIDE_IDF = 0.1
cdef float LINK_IN_QUERY = 0.5  # the weight of a URL or an @name in a query, where a rare word has about 1
# An alternative token is spelt with one of these before it. Folding drops both, so no text can hold them.
cdef Py_UCS4 FRAGMENT_MARK = 0x2060, RESTATEMENT_MARK = 0x2061
ALTERNATIVE_MARKS = chr(FRAGMENT_MARK) + chr(RESTATEMENT_MARK)
cdef float ALTERNATIVE_FACTOR = 1e-7  # on its weight, which is then too small to show in any score
cdef float FRAGMENT_IN_QUERY = 0.4    # of the weight that it would have as a word
cdef uint32_t HASHED = 0x80000000U  # keeps a hash apart from characters


cdef inline bint is_alternative(const Word *word) noexcept nogil:
    return word.traits & (FRAGMENT | RESTATEMENT) != 0


cdef void make_alternative(Word *word, Trait kind) noexcept nogil:
    """It matches as its word does, but weighs nothing, except in a query as a part or as the number that was typed."""
    if kind == FRAGMENT:
        word.in_query *= FRAGMENT_IN_QUERY / ALTERNATIVE_FACTOR
    elif word.flags & NUMBER:
        word.in_query /= ALTERNATIVE_FACTOR
    word.weight *= ALTERNATIVE_FACTOR
    word.traits = kind
    word.flags = STOP | word.flags & NUMBER
    word.axes = word.signature = 0
    memset(word.poles, 0, sizeof(word.poles))
    memset(word.unit_poles, 0, sizeof(word.unit_poles))


@cython.final
cdef class Lexicon:
    """A word's id is its place in the dictionary. `rules` has a Rule for each of the `ruled` words."""
    cdef Dictionary dictionary
    cdef VectorTable vectors
    cdef Thesaurus thesaurus
    cdef Traits traits
    cdef Sounds sounds
    cdef Names entries, idf_words, ruled
    cdef list arrays
    cdef const float *idf
    cdef const Rule *rules
    cdef double idf_power, length_power
    cdef bint by_characters
    cdef Word *words     # untouched pages take no memory
    cdef char *composed  # the vectors of words that the table lacks: the first few side by side, the rest by id
    cdef int32_t composed_count

    def __cinit__(self, Dictionary dictionary not None, VectorTable vectors not None, Thesaurus thesaurus not None,
                  Names entries not None, Names idf_words not None, idf, Names ruled not None, rules,
                  Traits traits not None, Sounds sounds, settings):
        self.dictionary, self.vectors, self.thesaurus, self.entries = dictionary, vectors, thesaurus, entries
        self.idf_words, self.ruled, self.by_characters = idf_words, ruled, settings.form_by_characters
        self.idf_power, self.length_power = settings.idf_power, settings.length_power
        self.traits, self.sounds = traits, sounds
        self.arrays = [np.ascontiguousarray(idf, np.float32), np.array(rules, RULE_FIELDS)]
        self.idf = <const float *>address(self.arrays[0], len(idf_words.words) * sizeof(float))
        self.rules = <const Rule *>address(self.arrays[1], len(ruled.words) * sizeof(Rule))
        cdef size_t start = round_up((len(dictionary) + SIDE_BY_SIDE) * vectors.composes * vectors.row_bytes, 1 << 16)
        self.arrays.append(mmap.mmap(-1, start + len(dictionary) * sizeof(Word), access=mmap.ACCESS_COPY))
        with contextlib.suppress(AttributeError, OSError):  # on Linux, this spares the common words their page faults
            self.arrays[2].madvise(mmap.MADV_HUGEPAGE, start, 16 << 20)
        self.composed = <char *>address(self.arrays[2], 0, True)
        self.words = <Word *>(self.composed + start)

    cdef void prepare(self, uint32_t id) noexcept nogil:
        """Threads need no lock for this: any two that meet here write the same, but for where a vector is."""
        cdef Py_UCS4 codes[LONGEST_ENTRY]
        cdef char text[4 * LONGEST_ENTRY]
        cdef char room[MOST_INT8_DIMS]
        cdef size_t place, row_bytes = self.vectors.row_bytes
        cdef Word word
        self.describe(text, to_utf8(codes, self.dictionary.spell(id, codes), text), &word, room)
        if word.vector == room:
            place = take_ticket(&self.composed_count)
            place = place if place < SIDE_BY_SIDE else SIDE_BY_SIDE + id
            word.vector = <const char *>memcpy(self.composed + place * row_bytes, room, row_bytes)
            order_stores()  # the record may be in use already
        self.words[id] = word
        publish(&self.words[id].is_ready)

    cdef inline const Rule *rule(self, const char *text, size_t size) noexcept nogil:
        cdef Py_ssize_t row = self.ruled.row_of(text, size)
        return self.rules + row if row >= 0 else &NO_RULE

    cdef inline float idf_of(self, const char *text, size_t size) noexcept nogil:
        cdef Py_ssize_t row = self.idf_words.row_of(text, size)
        return self.idf[row] if row >= 0 else 1

    cdef inline float weigh(self, double factor, float idf) noexcept nogil:
        return <float>min(max(factor * pow(idf, self.idf_power), 1e-6), 1e6)

    cdef float unit_weight(self, const Word *word, int u) noexcept nogil:
        """A character has the IDF that it has as a word."""
        cdef char text[4]
        cdef float idf = word.idf
        if not word.units[u] & HASHED:
            idf = self.idf_of(text, to_utf8(<const Py_UCS4 *>word.units + u, 1, text))
        return self.weigh(word.factor, idf) * (ALTERNATIVE_FACTOR if is_alternative(word) else 1)

    cdef int mend(self, const char *text, size_t size, char *right) noexcept nogil:
        """The size of the word that an unknown one stands for, or 0."""
        if self.sounds is None or self.vectors.names.row_of(text, size) >= 0 or self.entries.row_of(text, size) >= 0:
            return 0
        return self.sounds.meant(text, size, right) if self.ruled.row_of(text, size) < 0 else 0

    def meant(self, str word not None):
        """The word itself, unless it is found by its sound."""
        cdef bytes text = word.encode("utf-8", "replace")
        cdef char right[4 * LONGEST_ENTRY]
        cdef int size = self.mend(text, len(text), right)
        return right[:size].decode() if size else word

    cdef void describe(self, const char *text, size_t size, Word *out, char *room) noexcept nogil:
        """`room` takes the vector if it has to be composed."""
        cdef size_t start = 0
        cdef Py_UCS4 first = next_code(text, &start) if size else 0
        if first == FRAGMENT_MARK or first == RESTATEMENT_MARK:
            self.describe_word(text + start, size - start, out, room)
            make_alternative(out, FRAGMENT if first == FRAGMENT_MARK else RESTATEMENT)
        else:
            self.describe_word(text, size, out, room)

    cdef void describe_word(self, const char *text, size_t size, Word *out, char *room) noexcept nogil:
        cdef uint64_t key = hash_bytes(text, size)
        self.vectors.names.words.expect(key)
        self.entries.words.expect(key)
        cdef char right[4 * LONGEST_ENTRY]
        cdef size_t mended = 0, at = 0
        cdef bint is_aside = size > 6 and next_code(text, &at) == ASIDE_MARKS[0]
        cdef Word typed
        cdef int squares = 0
        self.describe_plain(text, size, out, room)
        if out.entry < 0 and (out.vector == room or not out.scale):
            mended = self.mend(text, size, right)
        if mended:
            self.describe_plain(right, mended, out, room)
            memset(&typed, 0, sizeof(Word))
            self.add_units(text, size, &NO_RULE, &typed)
            out.key, out.signature = key, typed.signature
            if out.scale:  # the thesaurus would take it for another word of that group
                out.entry, out.classes[0], out.classes[1] = -1, 0, 0
            if out.scale and self.vectors.composes:
                out.vector = self.vectors.hedge(out.vector, text, size, room)
            if not typed.units[0] & HASHED:  # a false guess then loses nothing
                memcpy(out.units, typed.units, sizeof(typed.units))
                memcpy(out.unit_poles, typed.unit_poles, sizeof(typed.unit_poles))
                out.unit_count = typed.unit_count
        elif is_aside:
            out.factor, out.idf, out.flags = out.factor * ASIDE_FACTOR, ASIDE_IDF, STOP | NO_PARTY | NO_PIVOT
            out.weight, out.traits = self.weigh(out.factor, out.idf), 0
            if is_hyperlink(text, size):
                out.traits = HYPERLINK
                out.in_query = LINK_IN_QUERY / out.weight
        if self.vectors.composes:
            for at in range(self.vectors.row_bytes):
                squares += <int8_t>out.vector[at] * <int8_t>out.vector[at]
                out.total += <int8_t>out.vector[at]
            out.scale = <float>(1 / sqrt(squares)) if squares else 0
        for at in range(MAX_UNITS):
            out.letters |= <uint64_t>(at < out.unit_count) << out.units[at] % 61
            out.axes |= <uint32_t>(out.unit_poles[at] > 0) << (out.unit_poles[at] >> 4 & 31)
        for at in range(MAX_POLES):
            out.axes |= <uint32_t>(out.poles[at] > 0) << (out.poles[at] >> 4 & 31)

    cdef void describe_plain(self, const char *text, size_t size, Word *out, char *room) noexcept nogil:
        cdef const Rule *rule = self.rule(text, size)
        memset(out, 0, sizeof(Word))
        out.factor = rule.factor
        cdef float length = self.vectors.fetch(text, size, &out.vector, room)
        prefetch_bytes(out.vector, 0, 128)
        out.scale, out.entry = length > 0, self.entries.row_of(text, size)
        if out.entry >= 0:
            self.thesaurus.add_classes(out.entry, out.classes)
        if rule.head >= 0:
            text, size = self.ruled.words.start(rule.head), self.ruled.words.size_of(rule.head)
            rule = self.rules + rule.head
        out.key, out.idf, out.flags = hash_bytes(text, size), self.idf_of(text, size), rule.flags
        out.asks, out.in_query, out.traits = rule.asks, rule.in_query, self.traits.of(text, size)
        out.intent = rule.intent
        out.weight = self.weigh(out.factor * pow(length or 1, self.length_power), out.idf)
        if size and 48 <= text[size > 1 and text[0] == 45] <= 57:  # a digit, perhaps after a minus
            out.flags |= NUMBER
        self.add_units(text, size, rule, out)

    cdef void add_units(self, const char *text, size_t size, const Rule *rule, Word *out) noexcept nogil:
        """A word that starts in Chinese counts by characters, and a long one has its middle ones in one unit.

        So it keeps its last character, as its short form does: 中华人民共和国 and 中国."""
        cdef size_t at = 0, start
        cdef int length = 0, left
        cdef uint32_t code, digits = 0
        cdef const Rule *own
        cdef bint is_chinese = False
        while at < size:
            start, length = at, length + 1
            code = next_code(text, &at)
            if start == 0:
                is_chinese = is_han(code)
            own = self.rule(text + start, at - start)
            digits = 10 * digits + code - 47 if 48 <= code <= 57 else 0  # or 12 and 21 would add up alike
            if not own.flags & INCIDENTAL:  # however a text is cut or joined, the sum is the same
                out.signature += <uint32_t>mix(digits, code)
            if not is_chinese:
                out.units[0], out.unit_count = <uint32_t>out.key | HASHED, 1
            elif length > MAX_UNITS:
                out.units[MAX_UNITS - 2] = <uint32_t>mix(out.units[MAX_UNITS - 2], out.units[MAX_UNITS - 1]) | HASHED
                out.units[MAX_UNITS - 1] = code
                out.unit_poles[MAX_UNITS - 2] = out.unit_poles[MAX_UNITS - 1] = 0
            else:
                out.units[length - 1], out.unit_count = code, length
                # 不少 is under "many", and its 少 says nothing; nor does the 北 of 北京.
                if not (rule.pole and out.units[0] == 0x4E0D or out.traits & NAME):
                    out.unit_poles[length - 1] = own.character_pole
        at = 0
        for left in range(length if length < 8 else 0, 1, -1):
            start = at
            next_code(text, &at)
            if rule.pole or not self.rule(text + start, at - start).flags & MODIFIER:
                break
            rule = self.rule(text + at, size - at)
        out.poles[0], out.poles[1] = rule.pole, rule.second_pole

    def describe_all(self, words, bint packs=True):
        """These folded words, in order and repeats too."""
        cdef Words table = Words(self)
        cdef bytes text
        for word in words:
            text = word.encode()
            table.add(text, len(text), NULL, packs)
        return table
