# Everything that a model knows of a word, gathered into one record.

# Saved indexes hold these values.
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

cdef size_t RECENT_BYTES = 16 << 20
cdef tuple NO_RULE = (0, (), 1.0)
cdef uint32_t HASHED = 0x80000000U  # keeps a hash apart from characters


cdef void set_units(str word, Word *out) noexcept:
    """A word that starts in Chinese counts by characters, the last unit taking all that is left of a long one."""
    cdef Py_UCS4 code
    if word and not is_han(<Py_UCS4>word[0]):
        out.units[0], out.unit_count = <uint32_t>out.key | HASHED, 1
        return
    for code in word:
        if out.unit_count < MAX_UNITS:
            out.units[out.unit_count] = code
            out.unit_count += 1
        else:
            out.units[MAX_UNITS - 1] = <uint32_t>mix(out.units[MAX_UNITS - 1], code) | HASHED


@cython.final
cdef class Lexicon:
    """`rules` maps a word to (flags, poles, weight factor), and `synonyms` to the word that it counts as.

    A word without poles takes those of what follows one of the `modifiers`, as 很脏 does of 脏.
    """
    cdef readonly VectorTable vectors
    cdef dict entries, rules, weights, synonyms, character_poles
    cdef str modifiers
    cdef Strings idf_words
    cdef object idf_array
    cdef const float *idf
    cdef double idf_power, length_power
    cdef KeyMap recent  # a word's place among the records + 1
    cdef Buffer records

    def __cinit__(self, VectorTable vectors not None, dict entries not None, Strings idf_words not None, idf,
                  dict rules not None, dict weights not None, dict synonyms not None, dict character_poles not None,
                  str modifiers not None, double idf_power, double length_power):
        self.records = Buffer()
        self.recent = KeyMap()
        self.vectors, self.entries, self.rules, self.synonyms = vectors, entries, rules, synonyms
        self.character_poles, self.modifiers, self.weights = character_poles, modifiers, weights
        self.idf_words, self.idf_array = idf_words, np.ascontiguousarray(idf, np.float32)
        self.idf = <const float *>address(self.idf_array, len(idf_words) * sizeof(float))
        self.idf_power, self.length_power = idf_power, length_power
        self.recent.clear(0)

    cdef int look_up(self, str word, uint64_t spelling, Word *out, char *vector) except -1:
        """`describe`, through a bounded store of recent words. The GIL guards it: no Python code runs in here."""
        cdef size_t size = sizeof(Word) + self.vectors.row_bytes, place = self.recent.probe(spelling).first
        cdef char *record
        if place:
            record = self.records.data + (place - 1) * size
            memcpy(out, record, sizeof(Word))
            memcpy(vector, record + sizeof(Word), self.vectors.row_bytes)
            return 0
        self.describe(word, spelling, out, vector)
        if (self.recent.count + 1) * size > RECENT_BYTES:
            self.recent.clear(0)
        place = self.recent.count + 1
        record = <char *>self.records.reserve(place * size) + (place - 1) * size
        memcpy(record, out, sizeof(Word))
        memcpy(record + sizeof(Word), vector, self.vectors.row_bytes)
        self.recent.insert(spelling).first = <int>place
        return 0

    cdef int describe(self, str word, uint64_t spelling, Word *out, char *vector) except -1:
        cdef Py_ssize_t size, at
        cdef const char *text = PyUnicode_AsUTF8AndSize(word, &size)
        cdef float length = self.vectors.fetch(text, size, vector)
        cdef int squares = 0, total = 0
        cdef size_t d
        cdef double factor = self.weights.get(word, 1)
        memset(out, 0, sizeof(Word))
        out.key = out.spelling = spelling
        out.entry = self.entries.get(word, -1)
        out.scale = length > 0
        if self.vectors.quantised:
            for d in range(self.vectors.row_bytes):
                squares += <int8_t>vector[d] * <int8_t>vector[d]
                total += <int8_t>vector[d]
            out.total, out.scale = total, <float>(1 / sqrt(squares)) if squares else 0
        if self.synonyms and word in self.synonyms:
            word = self.synonyms[word]
            text = PyUnicode_AsUTF8AndSize(word, &size)
            out.key = spelling_of(word)
        at = self.idf_words.locate(text, size)
        out.idf = self.idf[at] if at >= 0 else 1
        cdef tuple rule = self.rules.get(word, NO_RULE)
        out.flags = rule[0]
        out.weight = <float>(factor * <double>rule[2] * pow(out.idf, self.idf_power)
                             * pow(length if length > 0 else 1, self.length_power))
        out.weight = min(max(out.weight, <float>1e-6), <float>1e6)
        if size and 48 <= text[text[0] == 45] <= 57:  # a digit, perhaps after a minus
            out.flags |= NUMBER
        set_units(word, out)
        return self.add_poles(word, rule[1], out) if self.character_poles else 0

    cdef int add_poles(self, str word, tuple poles, Word *out) except -1:
        cdef int at
        if not (poles and word[0] == "不"):  # 不少 is listed under "many", and its 少 says nothing
            for at in range(out.unit_count):
                out.unit_poles[at] = self.character_poles.get(out.units[at], 0)
        while not poles and 1 < len(word) < 8 and word[0] in self.modifiers:
            word = word[1:]
            poles = self.rules.get(word, NO_RULE)[1]
        for at in range(min(len(poles), MAX_POLES)):
            out.poles[at] = poles[at]
        return 0


cdef inline uint64_t spelling_of(str word) noexcept:
    cdef uint64_t state = mix(0, 1)
    cdef Py_UCS4 code
    for code in word:
        state = mix(state, code)
    return state
