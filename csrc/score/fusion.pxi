# Word similarity: thesaurus and vectors fused, for one pair or for a strip of words against many.

cdef enum:
    NEIGHBOUR_SLOTS = 4096
    ROWS = 48  # filled at a time, so that they are fused while still in the first cache

cdef float NEAR_SYNONYMS = 0.8


cdef inline float shared_characters(const Word *a, const Word *b) noexcept nogil:
    """Dice's coefficient of two words' characters."""
    cdef int i, j, used = 0, shared = 0
    for i in range(a.unit_count):
        for j in range(b.unit_count):
            if a.units[i] == b.units[j] and not used >> j & 1:
                used |= 1 << j
                shared += 1
                break
    return <float>(2 * shared) / (a.unit_count + b.unit_count) if shared else 0


cdef inline float with_spelling(float fused, const Word *a, const Word *b, float character_weight) noexcept nogil:
    if a.key == b.key:
        return 1
    return fused + (1 - fused) * character_weight * shared_characters(a, b) if character_weight else fused


@cython.final
cdef class Fusion:
    cdef Thesaurus thesaurus
    cdef float thesaurus_weight, sharpness, character_weight
    cdef size_t row_bytes
    cdef bint quantised

    def __cinit__(self, Thesaurus thesaurus not None, size_t row_bytes, bint quantised, float thesaurus_weight,
                  float sharpness, float character_weight):
        self.thesaurus, self.row_bytes, self.quantised = thesaurus, row_bytes, quantised
        self.thesaurus_weight, self.sharpness, self.character_weight = thesaurus_weight, sharpness, character_weight

    cdef int accept(self, const View *view) except -1:
        if view.row_bytes != self.row_bytes:
            raise ValueError("these texts were encoded by another model")
        return 0

    cdef float pair(self, const Kernels *kernels, const Word *a, const char *vector_a,
                    const Word *b, const char *vector_b) noexcept nogil:
        if a.key == b.key:
            return 1
        return with_spelling(self.fused(kernels, a, vector_a, b, vector_b), a, b, self.character_weight)

    cdef bint are_synonyms(self, const Kernels *kernels, const Word *a, const char *vector_a,
                           const Word *b, const char *vector_b) noexcept nogil:
        if a.entry >= 0 and b.entry >= 0 and self.thesaurus.pair(a.entry, b.entry) == 1:
            return True
        return self.fused(kernels, a, vector_a, b, vector_b) >= NEAR_SYNONYMS

    cdef float fused(self, const Kernels *kernels, const Word *a, const char *vector_a,
                     const Word *b, const char *vector_b) noexcept nogil:
        cdef float value = 0, listed
        cdef bint has_vectors = a.scale > 0 and b.scale > 0
        if has_vectors:
            if self.quantised:
                value = kernels.dot_i8(<const int8_t *>vector_a, <const int8_t *>vector_b, self.row_bytes)
                value *= a.scale * b.scale
            else:
                value = kernels.dot_f32(<const float *>vector_a, <const float *>vector_b, self.row_bytes // 4)
            value = min(value, <float>1) if value > 0 else 0
        if a.entry >= 0 and b.entry >= 0:
            listed = self.thesaurus.pair(a.entry, b.entry)
            if has_vectors:
                listed *= 1 - self.sharpness + self.sharpness * listed * listed
                listed = min((1 - self.thesaurus_weight) * value + self.thesaurus_weight * listed, <float>1)
            value = listed
        return value

    def paired(self, Encoded a not None, Encoded b not None, out):
        """Word i of one vocabulary against word i of the other."""
        cdef size_t i, count = min(a.view.vocabulary, b.view.vocabulary)
        cdef float *scores = <float *>address(out, count * sizeof(float), True)
        cdef const Kernels *kernels = active_kernels()
        self.accept(&a.view)
        self.accept(&b.view)
        with nogil:
            for i in range(count):
                scores[i] = self.pair(kernels, a.view.words + i, a.view.vectors + i * self.row_bytes,
                                      b.view.words + i, b.view.vectors + i * self.row_bytes)


@cython.final
cdef class Strip:
    """Up to TILE words laid across the vector lanes. One thread uses it at a time."""
    cdef Fusion fusion
    cdef const Kernels *kernels
    cdef Lanes lanes
    cdef const Word *words[64]
    cdef size_t count
    cdef float scales[64]
    cdef Buffer packed, neighbours, block, weights, spare, room

    def __cinit__(self, Fusion fusion not None):
        self.packed, self.neighbours, self.block, self.weights, self.spare, self.room = buffers(6)
        self.fusion, self.kernels = fusion, active_kernels()

    cdef uint64_t *lanes_with(self, uint32_t unit) noexcept nogil:
        """The lanes that may hold this character or key."""
        return <uint64_t *>self.neighbours.data + unit % NEIGHBOUR_SLOTS

    cdef int load(self, const View *view, size_t first, size_t count, size_t step) except -1 nogil:
        """Take `count` words from `first` on. Rows are then as wide as the next multiple of `step`."""
        cdef size_t lane, width = round_up(count, step)
        cdef const Word *word
        cdef int u
        cdef float *weights = <float *>self.weights.reserve(3 * TILE * sizeof(float))  # as `blend` takes them
        self.spare.reserve(TILE * sizeof(float))
        self.packed.zeroed(width * view.row_bytes)
        self.neighbours.zeroed(NEIGHBOUR_SLOTS * sizeof(uint64_t))
        self.count, self.lanes.width = count, width
        for lane in range(width):
            self.lanes.entries[lane], self.scales[lane] = -1, 0
            weights[lane], weights[TILE + lane], weights[2 * TILE + lane] = 1, 1, 0
        for lane in range(count):
            word = self.words[lane] = view.words + first + lane
            self.lanes.entries[lane], self.scales[lane] = word.entry, word.scale
            if word.entry >= 0 and word.scale > 0:  # a source that lacks the word gives 0, so the other counts whole
                weights[lane] = 1 - self.fusion.thesaurus_weight
                weights[TILE + lane] = self.fusion.thesaurus_weight * (1 - self.fusion.sharpness)
                weights[2 * TILE + lane] = self.fusion.thesaurus_weight * self.fusion.sharpness
            self.pack(lane, view.vectors + (first + lane) * view.row_bytes)
            if self.fusion.character_weight and word.unit_count:
                for u in range(word.unit_count):
                    self.lanes_with(word.units[u])[0] |= <uint64_t>1 << lane
            else:
                self.lanes_with(<uint32_t>word.key)[0] |= <uint64_t>1 << lane
        return self.fusion.thesaurus.prepare(self.kernels, &self.lanes, self.room)

    cdef void pack(self, size_t lane, const char *vector) noexcept nogil:
        """Four bytes at a time, which is one float or the four that an int8 instruction takes."""
        cdef size_t row_bytes = self.fusion.row_bytes, at, k
        cdef char *out = self.packed.data + lane // GROUP * GROUP * row_bytes + lane % GROUP * 4
        cdef uint8_t bias = INT8_BIAS if self.fusion.quantised else 0
        for at in range(row_bytes // 4):
            for k in range(4):
                out[at * 4 * GROUP + k] = <char>(vector[at * 4 + k] + bias)

    cdef void fill(self, const View *view, size_t first, size_t count, float *out) noexcept nogil:
        """out[row][lane], for `count` words of a vocabulary from `first` on."""
        cdef size_t width = self.lanes.width, row_bytes = view.row_bytes, rows, i
        cdef const Word *words = view.words + first
        cdef const char *vectors = view.vectors + first * row_bytes
        cdef const char *packed = self.packed.data
        cdef const float *listed
        cdef float *spare = <float *>self.spare.data
        while count:
            rows = min(count, <size_t>ROWS)
            if self.fusion.quantised:
                self.kernels.cosines_i8(words, <const int8_t *>vectors, rows, row_bytes, <const uint8_t *>packed,
                                        self.scales, out, width)
            else:
                self.kernels.cosines_f32(<const float *>vectors, rows, row_bytes // 4, <const float *>packed,
                                         out, width)
            for i in range(rows):
                if width < TILE:  # a query against a corpus's whole vocabulary, which no cache holds
                    prefetch_bytes(vectors + i * row_bytes, ROWS * row_bytes, row_bytes)
                    prefetch_bytes(words + i, ROWS * sizeof(Word), sizeof(Word))
                if words[i].entry >= 0:
                    listed = self.fusion.thesaurus.row(self.kernels, &self.lanes, words[i].entry, spare)
                    if words[i].scale > 0:
                        self.kernels.blend(out, listed, <float *>self.weights.data, width)
                    else:
                        memcpy(out, listed, width * sizeof(float))
                self.add_spelling(words + i, out)
                out += width
            words, vectors, count = words + rows, vectors + rows * row_bytes, count - rows

    cdef void add_spelling(self, const Word *word, float *row) noexcept nogil:
        cdef uint64_t near = 0
        cdef int u, lane
        if self.fusion.character_weight and word.unit_count:
            for u in range(word.unit_count):
                near |= self.lanes_with(word.units[u])[0]
        else:
            near = self.lanes_with(<uint32_t>word.key)[0]
        while near:
            lane = lowest_bit(near)
            near &= near - 1
            row[lane] = with_spelling(row[lane], word, self.words[lane], self.fusion.character_weight)

    def table(self, Encoded rows not None, Encoded columns not None, out, size_t start, size_t stop):
        """Fill columns `start` to `stop` of the matrix of two vocabularies."""
        cdef size_t height = rows.view.vocabulary, stride = columns.view.vocabulary, row, count, i
        cdef float *scores = <float *>address(out, height * stride * sizeof(float), True)
        cdef float *block = <float *>self.block.reserve(ROWS * TILE * sizeof(float))
        self.fusion.accept(&rows.view)
        self.fusion.accept(&columns.view)
        stop = min(stop, stride)
        with nogil:
            while start < stop:
                self.load(&columns.view, start, min(stop - start, <size_t>TILE), GROUP)
                row = 0
                while row < height:
                    count = min(height - row, <size_t>ROWS)
                    self.fill(&rows.view, row, count, block)
                    for i in range(count):
                        memcpy(scores + (row + i) * stride + start, block + i * self.lanes.width,
                               self.count * sizeof(float))
                    row += count
                start += self.count
