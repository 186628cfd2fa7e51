# The inverted index of a corpus. It is working memory: made from tokens, and never stored.

cdef enum:
    RUN = 256  # texts that are bounded alike

cdef struct Run:
    Profile least  # the least of each field, and a size of 0 if a text has only stop words
    float light, heavy  # the most weight that a text has in light words, and in all
    int longest


@cython.final
cdef class Catalogue:
    """Of a vocabulary's texts from `start` to `stop`, which are best sorted by `by_weight`.

    A posting is a text's place << 8 | what the word's count there is worth to relevance, in 255ths.
    """
    cdef Formula formula
    cdef Tokens texts
    cdef size_t start, count, run_count
    cdef Vocabulary vocabulary
    cdef Lists by_word  # once for each occurrence
    cdef Lists by_unit  # and by two units in a row; made when relevance first needs it
    cdef Buffer run_room
    cdef Run *runs

    def __cinit__(self, Vocabulary vocabulary not None, size_t start, size_t stop):
        self.vocabulary, self.formula, self.texts = vocabulary, vocabulary.formula, vocabulary.texts
        if not start < stop <= self.texts.count or stop - start > MOST_CATALOGUED - RUN or (
                self.texts.offsets[stop] - self.texts.offsets[start] > 1 << 28):
            raise ValueError("these texts do not fit a catalogue")
        self.start, self.count, self.run_room = start, stop - start, Buffer()
        self.run_count = round_up(self.count, RUN) // RUN
        self.runs = <Run *>self.run_room.reserve(self.run_count * sizeof(Run))
        cdef size_t i
        with nogil:
            for i in range(self.count):
                self.add_to_run(i)
        self.by_word = self.word_postings(vocabulary.places)

    cdef inline Text text(self, size_t i) noexcept nogil:
        return self.texts.text(self.start + i)

    cdef void add_to_run(self, size_t i) noexcept nogil:
        cdef Text text = self.text(i)
        cdef Profile own = self.formula.profile(&text)
        cdef Run *run = self.runs + i // RUN
        cdef double light = 0, heavy = text.sentence.weight
        cdef int at, has_content = 0
        for at in range(text.length):
            light += word_at(&text, at).weight * (word_at(&text, at).weight < self.vocabulary.light)
            has_content |= not flagged(&text, at, STOP)
        own.weight, own.size = text.sentence.weight, own.size * has_content
        if i % RUN:
            own = Profile(min(own.weight, run.least.weight), min(own.size, run.least.size), 1,
                          min(own.stretch, run.least.stretch))
            light, heavy, text.length = max(light, run.light), max(heavy, run.heavy), max(text.length, run.longest)
        run[0] = Run(own, <float>light, <float>heavy, text.length)

    cdef inline uint32_t posting(self, size_t i, uint32_t count, int length) noexcept nogil:
        return <uint32_t>i << 8 | min(<uint32_t>(255 * saturated(&self.formula.w, count, length)) + 1, <uint32_t>255)

    cdef Lists word_postings(self, Places places):
        """Synonyms are counted together."""
        cdef Lists lists = Lists(places.count)
        cdef KeyMap keys = KeyMap()
        cdef Buffer room = Buffer()
        cdef uint32_t *heads = <uint32_t *>room.zeroed(8 * places.count)
        cdef uint32_t *counts = heads + places.count
        cdef Slot *slot
        cdef size_t i, _
        cdef Text text
        cdef int at, v
        with nogil:
            for v in range(<int>places.count):
                slot = keys.insert(places.words[v].key)
                slot.first = slot.first or v + 1
                heads[v] = slot.first - 1
            for _ in range(2):
                for i in range(self.count):
                    text = self.text(i)
                    for at in range(text.length):
                        counts[heads[places.of(&text, at)]] += 1
                    for at in range(text.length):
                        v = places.of(&text, at)
                        lists.put(v, self.posting(i, counts[heads[v]], text.length))
                    for at in range(text.length):
                        counts[heads[places.of(&text, at)]] = 0
                lists.turn()
        return lists

    def add_unit_postings(self):
        if self.by_unit is not None:
            return
        cdef Lists lists = keyed_lists(4 * self.vocabulary.count)
        cdef Buffer count_room = Buffer(), number_room = Buffer()
        cdef uint32_t *counts = <uint32_t *>count_room.zeroed(4 * lists.count)
        cdef uint32_t *numbers
        cdef uint32_t number, unit, previous
        cdef size_t i, size, _
        cdef Text text
        cdef int at, u, k
        with nogil:
            for _ in range(2):
                for i in range(self.count):
                    text, size = self.text(i), 0
                    numbers = <uint32_t *>number_room.reserve(4 * (2 * MAX_UNITS * text.length + 1))
                    for at in range(text.length):
                        for u in range(word_at(&text, at).unit_count):
                            unit, previous = word_at(&text, at).units[u], unit_before(&text, at, u)
                            for k in range(2 if previous else 1):
                                number = lists.number_of(pair_key(previous, unit) if k else form_key(unit))
                                numbers[size], size = number, size + (counts[number] == 0)
                                counts[number] += 1
                    for number in numbers[:size]:
                        lists.put(number, self.posting(i, counts[number], text.length))
                        counts[number] = 0
                lists.turn()
        if self.by_unit is None:  # or another thread was quicker, and is reading its own now
            self.by_unit = lists
