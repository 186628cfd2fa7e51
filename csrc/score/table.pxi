# One text's words against the words of any number of others, each of which is compared once and remembered.

cdef enum:
    TABLE_CELLS = 8 << 20  # past this the rows are forgotten, so there are never twice as many
    NO_SCORE = -2          # This score is under any that two words can have.

cdef struct Match:
    float score
    int place  # of the best match in the other text, or -1


cdef inline void improve(Match *match, float score, int place) noexcept nogil:
    match[0] = Match(max(match.score, score), match.place + (score > match.score) * (place - match.place))


@cython.final
cdef class Table:
    """The left text's distinct words are its lanes. The others, all of one batch, get a row each."""
    cdef Formula formula
    cdef Strip strip
    cdef Words lanes, fresh
    cdef Places rows
    cdef Buffer lane_room, cell_room, top_room, id_room, block, place_room
    cdef int *lane_of  # each word of the left text
    cdef float *cells
    cdef float *tops  # of each row
    cdef size_t width, filled, most_rows
    cdef int length
    cdef bint is_loaded  # whether the strip holds all the lanes

    def __cinit__(self, Formula formula not None):
        self.lane_room, self.cell_room, self.top_room, self.id_room, self.block, self.place_room = buffers(6)
        self.formula, self.strip, self.rows = formula, Strip(formula), Places(formula.lexicon)
        self.lanes, self.fresh = Words(formula.lexicon), Words(formula.lexicon)

    cdef int set_left(self, const Text *a) except -1 nogil:
        cdef int at
        self.lane_of, self.length = <int *>self.lane_room.reserve(4 * a.length), a.length
        self.lanes.clear()
        self.rows.clear()
        for at in range(a.length):
            self.lane_of[at] = self.lanes.place_of(word_at(a, at))
        self.width, self.filled, self.is_loaded = round_up(max(self.lanes.count, <size_t>1), GROUP), 0, False
        self.most_rows = TABLE_CELLS // self.width
        return 0

    cdef inline void make_room(self) noexcept nogil:
        """For `most_rows` more words."""
        if self.filled > self.most_rows:
            self.rows.clear()
            self.filled = 0

    cdef inline uint32_t *note(self, const Text *b, int start, int stop) except NULL nogil:
        """The rows of these words. Those that are new hold nothing until `fill`."""
        cdef uint32_t *ids = <uint32_t *>self.id_room.reserve(4 * (stop - start))
        cdef int at
        for at in range(start, stop):
            ids[at - start] = self.rows.of(b, at)
        return ids

    cdef int fill(self) except -1 nogil:
        cdef float *block = <float *>self.block.reserve(ROWS * TILE * sizeof(float))
        cdef size_t first, row, count, i
        self.cells = <float *>self.cell_room.reserve(4 * self.rows.count * self.width)
        self.tops = <float *>self.top_room.reserve(4 * self.rows.count)
        self.fresh.clear()
        for i in range(self.filled, self.rows.count):
            self.tops[i] = 0
            self.fresh.add(NULL, 0, self.rows.words[i], False)
            self.formula.expect(self.rows.words[i])
        for first from 0 <= first < (self.lanes.count if self.fresh.count else 0) by TILE:
            if not self.is_loaded:
                self.strip.load(self.lanes.at + first, min(self.lanes.count - first, <size_t>TILE), GROUP)
                self.is_loaded = self.lanes.count <= TILE
            for row from self.filled <= row < self.rows.count by ROWS:
                count = min(self.rows.count - row, <size_t>ROWS)
                self.strip.fill(self.fresh.at + row - self.filled, count, block)
                self.strip.kernels.spread(block, count, self.strip.lanes.width, self.cells + row * self.width + first,
                                          self.width, self.tops + row)
        self.filled = self.rows.count
        return 0

    cdef inline int gather(self, const uint32_t *ids, int count, Match *of_a, Match *of_b) except -1 nogil:
        """Raises the matches' scores by these rows."""
        cdef float *best = <float *>self.block.reserve(4 * self.width)
        cdef int at
        self.strip.kernels.max_rows(self.cells, ids, count, self.width, best)
        for at in range(self.length):
            of_a[at].score = max(of_a[at].score, best[self.lane_of[at]])
        for at in range(count):
            of_b[at].score = max(of_b[at].score, self.tops[ids[at]])
        return 0

    cdef int locate(self, const uint32_t *ids, int start, int count, Match *of_a, Match *of_b) except -1 nogil:
        """Raises the matches by these rows, with their places. A word that is repeated is looked at once."""
        cdef size_t lanes = self.lanes.count, rows = self.rows.count
        cdef size_t lane, row
        cdef Match *of_lanes = <Match *>self.place_room.reserve((lanes + rows) * sizeof(Match) + lanes * sizeof(int))
        cdef Match *of_rows = of_lanes + lanes
        cdef int *first_places = <int *>(of_rows + rows)
        cdef float score
        cdef int at
        for lane in range(lanes):
            of_lanes[lane] = Match(NO_SCORE, -1)
        for row in range(rows):
            of_rows[row] = Match(NO_SCORE, -1)
        for at in reversed(range(self.length)):
            first_places[self.lane_of[at]] = at
        for at in range(count):
            row = ids[at]
            if of_rows[row].score == NO_SCORE:
                for lane in range(lanes):
                    score = self.cells[row * self.width + lane]
                    improve(of_lanes + lane, score, start + at)
                    improve(of_rows + row, score, first_places[lane])
            improve(of_b + at, of_rows[row].score, of_rows[row].place)
        for at in range(self.length):
            lane = self.lane_of[at]
            improve(of_a + at, of_lanes[lane].score, of_lanes[lane].place)
        return 0

    cdef int match(self, const Text *b, Match *of_a, Match *of_b, bint wants_places) except -1 nogil:
        cdef int start, count
        cdef const uint32_t *ids
        for start from 0 <= start < b.length by self.most_rows:
            count = min(b.length - start, <int>self.most_rows)
            self.make_room()
            ids = self.note(b, start, start + count)
            self.fill()
            if wants_places:
                self.locate(ids, start, count, of_a, of_b + start)
            self.gather(ids, count, of_a, of_b + start)
        return 0
