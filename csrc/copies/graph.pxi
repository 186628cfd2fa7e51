# The words of a batch, and which of them are near each other.

cdef enum:
    RINGS = 12  # a word's neighbours are kept in so many rings, the nearest first

cdef float ENTRY_COST = 10  # of going to a neighbour's texts at all, counted in texts


@cython.final
cdef class WordGraph:
    """Words are numbered by how much of their texts they weigh. Only the first few are `listed`: their neighbours are
    found, among all words. One that is not in a listed word's first n rings lacks at least n * `gap` of matching it.
    """
    cdef Formula formula
    cdef readonly Tokens texts
    cdef Words words
    cdef object arrays, holders, weight_array
    cdef Buffer end_room, cost_room, neighbour_room
    cdef const float *weights
    cdef uint32_t *ids   # of each text's tokens, in any order
    cdef uint32_t *ends  # of each ring; the one before the first is there too
    cdef float *costs    # how many texts hold the neighbours up to each ring
    cdef uint32_t *neighbours
    cdef size_t listed
    cdef float gap

    def __cinit__(self, Formula formula not None, Tokens texts not None):
        formula.accept(texts.lexicon)
        if texts.size >= 1 << 30:
            raise ValueError(f"the texts have more than {1 << 30:,} words; compare them in parts")
        cdef Places places = Places(texts.lexicon)
        cdef Buffer room = Buffer()
        cdef float *sums = NULL  # each word's count, and its shares of its texts' weights
        cdef Text text
        cdef size_t i, token = 0, size = texts.size
        cdef int at, v
        self.formula, self.texts, self.words, self.arrays = formula, texts, Words(texts.lexicon), np.empty(size, "u4")
        self.end_room, self.cost_room, self.neighbour_room = buffers(3)
        self.ids = <uint32_t *>address(self.arrays, 0, True)
        with nogil:
            for i in range(texts.count):
                text = texts.text(i)
                for at in range(text.length):
                    self.ids[token] = v = places.of(&text, at)
                    sums = <float *>room.blank(8 * <size_t>v + 8)
                    sums[2 * v] += 1
                    sums[2 * v + 1] += 1 / text.sentence.weight
                    token += 1
        counts, shares = as_array(sums, 2 * places.count, np.float32).reshape(-1, 2).T
        weights = np.array([places.words[i].weight for i in range(places.count)], np.float32)
        order = np.argsort(-shares * weights, kind="stable")
        self.holders, self.weight_array, ranks = counts[order], weights[order], np.argsort(order).astype(np.uint32)
        self.weights = <const float *>address(self.weight_array)
        cdef const uint32_t *rank = <const uint32_t *>address(ranks)
        for token in range(size):
            self.ids[token] = rank[self.ids[token]]
        for i in order.tolist():
            self.words.add(NULL, 0, places.words[i], True)

    def __len__(self):
        return self.words.count

    def links(self, Strip strip not None, size_t start, size_t stop, float level):
        """From a strip's words to themselves and all later ones: rows of two words and a ring."""
        cdef Buffer room = Buffer()
        cdef float *block = <float *>strip.block.reserve(2 * ROWS * TILE * sizeof(float))
        cdef uint32_t *places = <uint32_t *>block + ROWS * TILE
        cdef const Word *words = self.words.at
        cdef float match, least = least_without_thesaurus(&self.formula.w, level) - SLACK
        cdef size_t row, rows, u, v, count = 0
        cdef uint32_t place
        cdef uint32_t *link
        stop = min(stop, start + TILE, self.words.count)
        if start >= stop or strip.formula is not self.formula or not level < 1:
            raise ValueError("no such strip")
        with nogil:
            strip.load(words + start, stop - start, TILE)
            for row from start <= row < self.words.count by ROWS:
                rows = min(self.words.count - row, <size_t>ROWS)
                strip.fill(words + row, rows, block, True)
                for place in places[:strip.kernels.at_least(block, rows * TILE, least, places)]:
                    u, v = start + place % TILE, row + place // TILE
                    if u >= stop or u > v:
                        continue
                    match = self.formula.pair(strip.kernels, words + u, words + v) + SLACK
                    if match > level:
                        link = <uint32_t *>room.reserve(12 * count + 12) + 3 * count
                        link[0], link[1], count = <uint32_t>u, <uint32_t>v, count + 1
                        link[2] = <uint32_t>min(max(1 - match, 0) / (1 - level) * RINGS, RINGS - 1)
        return as_array(room.data, 3 * count, np.uint32).reshape(-1, 3)

    def keep(self, list parts not None, size_t listed, float level):
        """What `links` gave, for all the listed words."""
        self.listed = listed = min(listed, self.words.count)
        self.gap, self.ends = (1 - level) / RINGS, <uint32_t *>self.end_room.zeroed(4 * (listed * RINGS + 2)) + 1
        self.costs = <float *>self.cost_room.reserve(4 * listed * RINGS)
        cdef const float *holders = <const float *>address(self.holders)
        cdef const uint32_t *link
        cdef size_t turn, i, side, ring, total = 0
        cdef float cost = 0
        for turn in range(2):
            for part in parts:
                link = <const uint32_t *>address(part, 12 * len(part))
                for i in range(len(part)):
                    for side in range(1 + (link[0] != link[1])):
                        if link[side] < listed and link[1 - side] < self.words.count and link[2] < RINGS:
                            ring = link[side] * RINGS + link[2]
                            if turn:
                                self.neighbours[self.ends[ring]] = link[1 - side]
                            self.ends[ring] += 1
                    link += 3
            for ring in range(0 if turn else listed * RINGS):
                self.ends[ring], total = <uint32_t>total, total + self.ends[ring]
            self.neighbours = <uint32_t *>self.neighbour_room.reserve(4 * total)
        for ring in range(listed * RINGS):
            cost *= ring % RINGS > 0
            for i in range((self.ends - 1)[ring], self.ends[ring]):
                cost += holders[self.neighbours[i]] + ENTRY_COST
            self.costs[ring] = cost

    cdef inline const uint32_t *near(self, uint32_t word, int ring, size_t *count) noexcept nogil:
        cdef uint32_t start = (self.ends - 1)[word * RINGS]
        count[0] = self.ends[word * RINGS + ring] - start
        return self.neighbours + start
