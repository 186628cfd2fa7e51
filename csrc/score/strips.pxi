# The similarities of a strip of words, laid across the vector lanes, with many others.

cdef enum:
    NEIGHBOUR_SLOTS = 4096
    ROWS = 48  # filled at a time, so that they are fused while still in the first cache


cdef void pack(Formula formula, char *lanes, size_t lane, const char *vector) noexcept nogil:
    """Four bytes at a time, which is one float or the four that an int8 instruction takes."""
    cdef char *out = lanes + lane // GROUP * GROUP * formula.row_bytes + lane % GROUP * 4
    cdef uint8_t bias = INT8_BIAS if formula.is_int8 else 0
    cdef size_t at, k
    for at in range(formula.row_bytes // 4):
        for k in range(4):
            out[at * 4 * GROUP + k] = <char>(vector[at * 4 + k] + bias)


cdef inline void cosines(Formula formula, const Kernels *kernels, const Word *words, size_t count, const char *lanes,
                         const float *scales, float *out, size_t width) noexcept nogil:
    if formula.is_int8:
        kernels.cosines_i8(words, count, formula.row_bytes, <const uint8_t *>lanes, scales, out, width)
    else:
        kernels.cosines_f32(words, count, formula.row_bytes // 4, <const float *>lanes, out, width)


@cython.final
cdef class Strip:
    """Up to TILE words. One thread uses it at a time."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Lanes lanes
    cdef const Word *words
    cdef size_t count
    cdef float scales[64]
    cdef bint have_vectors  # all its words that the thesaurus has
    cdef Buffer packed, neighbours, block, weights, room

    def __cinit__(self, Formula formula not None):
        self.packed, self.neighbours, self.block, self.weights, self.room = buffers(5)
        self.formula, self.kernels = formula, active_kernels()

    cdef inline uint64_t *lanes_with(self, uint32_t unit) noexcept nogil:
        """The lanes that may hold this character or key."""
        return <uint64_t *>self.neighbours.data + unit % NEIGHBOUR_SLOTS

    cdef int load(self, const Word *words, size_t count, size_t step) except -1 nogil:
        """Rows are then as wide as the next multiple of `step`."""
        cdef size_t lane, width = round_up(count, step)
        cdef float *weights = <float *>self.weights.reserve(5 * TILE * sizeof(float))  # a Blend a lane, and a spare row
        cdef Blend blend
        cdef int u
        self.packed.zeroed(width * self.formula.row_bytes)
        self.neighbours.zeroed(NEIGHBOUR_SLOTS * sizeof(uint64_t))
        self.words, self.count, self.lanes.width, self.have_vectors = words, count, width, True
        for lane in range(width):
            self.lanes.entries[lane] = words[lane].entry if lane < count else -1
            self.scales[lane] = words[lane].scale if lane < count else 0
            blend = blend_of(&self.formula.w, self.lanes.entries[lane] >= 0 and self.scales[lane] > 0)
            weights[lane], weights[TILE + lane], weights[2 * TILE + lane] = blend.cosine, blend.listed, blend.cubed
            weights[3 * TILE] = blend.steep  # the same in all
        for lane in range(count):
            self.have_vectors &= words[lane].entry < 0 or words[lane].scale > 0
            pack(self.formula, self.packed.data, lane, words[lane].vector)
            for u in range(words[lane].unit_count if self.formula.w.characters else 0):
                self.lanes_with(words[lane].units[u])[0] |= <uint64_t>1 << lane
            self.lanes_with(<uint32_t>words[lane].key)[0] |= <uint64_t>1 << lane
        return self.formula.thesaurus.prepare(self.kernels, &self.lanes, self.room)

    cdef void fill(self, const Word *words, size_t count, float *out, bint is_rough=False) noexcept nogil:
        """out[word][lane]. If it `is_rough`, the thesaurus is not asked about two words that have vectors."""
        cdef size_t width = self.lanes.width, rows, i
        cdef float *weights = <float *>self.weights.data
        cdef const float *listed
        while count:
            rows = min(count, <size_t>ROWS)
            cosines(self.formula, self.kernels, words, rows, self.packed.data, self.scales, out, width)
            for i in range(rows):
                if words[i].entry >= 0 and not (is_rough and self.have_vectors and words[i].scale > 0):
                    listed = self.formula.thesaurus.row(self.kernels, &self.lanes, words[i].entry, weights + 4 * TILE)
                    if words[i].scale > 0:
                        self.kernels.blend(out, listed, weights, width)
                    else:
                        memcpy(out, listed, width * sizeof(float))
                out += width
            self.add_spelling(words, rows, out - rows * width)
            words, count = words + rows, count - rows

    cdef inline void add_spelling(self, const Word *words, size_t count, float *out) noexcept nogil:
        """Few words share a character with any lane. They are listed first, without a branch for each."""
        cdef uint64_t nears[ROWS]
        cdef uint8_t rows[ROWS]
        cdef size_t found = 0, i
        cdef const Word *word
        cdef float *cell
        cdef int lane
        for i in range(count):
            nears[found], rows[found] = self.lanes_near(words + i), <uint8_t>i
            found += nears[found] != 0
        for i in range(found):
            word = words + rows[i]
            while nears[i]:
                lane, nears[i] = lowest_bit(nears[i]), nears[i] & (nears[i] - 1)
                cell = out + rows[i] * self.lanes.width + lane
                cell[0] = 1 if word.key == self.words[lane].key else with_spelling(
                    &self.formula.w, cell[0], common_characters(word, self.words + lane))

    cdef inline uint64_t lanes_near(self, const Word *word) noexcept nogil:
        """Equal words have equal characters, so one of the two look-ups finds them."""
        if not (self.formula.w.characters and word.unit_count):
            return self.lanes_with(<uint32_t>word.key)[0]
        cdef uint64_t near = 0
        cdef int u
        for u in range(4):
            near |= self.lanes_with(word.units[u])[0]
        for u in range(4, word.unit_count):
            near |= self.lanes_with(word.units[u])[0]
        return near

    def table(self, Words rows not None, Words columns not None, out, size_t start, size_t stop):
        """Fill columns `start` to `stop` of the matrix of two lists of words."""
        cdef size_t stride = columns.count, row, count, i
        cdef float *scores = <float *>address(out, rows.count * stride * sizeof(float), True)
        cdef float *block = <float *>self.block.reserve(ROWS * TILE * sizeof(float))
        self.formula.accept(rows.lexicon)
        self.formula.accept(columns.lexicon)
        with nogil:
            while start < min(stop, stride):
                self.load(columns.at + start, min(min(stop, stride) - start, <size_t>TILE), GROUP)
                for row from 0 <= row < rows.count by ROWS:
                    count = min(rows.count - row, <size_t>ROWS)
                    self.fill(rows.at + row, count, block)
                    for i in range(count):
                        memcpy(scores + (row + i) * stride + start, block + i * self.lanes.width, 4 * self.count)
                start += self.count
