# The matches of one block's words with another's, in squares of TILE by TILE words, each of which is computed once.
#
# Most word pairs lie under the floor, so a square is kept as a list of the rest. It then serves both directions, and
# every run of sentences. One that is not kept, for it is too full or there is no room, is computed again.

cdef enum:
    SQUARE = 4096  # TILE * TILE
    LOT = 16384    # cells that a thread takes from the common room at a time

cdef struct Kept:
    uint32_t start
    uint32_t size  # of its list + 1; 0 if it has none


@cython.final
cdef class WordPairs:
    """`room` is an array that takes the cells: each the place of a row's word and a column's << 16 | their level."""
    cdef Block rows, columns
    cdef object room
    cdef Buffer directory
    cdef uint32_t *cells
    cdef size_t lots, width
    cdef int32_t next_lot

    def __cinit__(self, Block rows not None, Block columns not None, room):
        self.rows, self.columns, self.room, self.directory = rows, columns, room, Buffer()
        self.lots, self.width = min(room.nbytes // 4, 1 << 31) // LOT, round_up(columns.words.count, TILE) // TILE
        self.cells = <uint32_t *>address(room, 0, True)
        self.directory.zeroed(round_up(rows.words.count, TILE) // TILE * self.width * sizeof(Kept))

    cdef inline Kept *square(self, bint is_turned, size_t across, size_t down) noexcept nogil:
        """Unless it `is_turned`, the rows' words lie across the lanes."""
        return <Kept *>self.directory.data + (down * self.width + across if is_turned else across * self.width + down)


cdef inline uint32_t turned(uint32_t place) noexcept nogil:
    return place % TILE * TILE + place // TILE


@cython.final
cdef class LevelTable:
    """One thread's table of a strip of words against all the words of the other block."""
    cdef Strip strip
    cdef WordPairs pairs
    cdef Buffer room, block
    cdef size_t start, stop  # of what is free in its lot

    def __cinit__(self, Formula formula not None):
        self.strip, (self.room, self.block) = Strip(formula), buffers(2)

    cdef int use(self, WordPairs pairs) except -1:
        if pairs is not self.pairs:
            self.pairs, self.start, self.stop = pairs, 0, 0
        return 0

    cdef void keep(self, Kept *kept, const float *matches, const uint16_t *levels, size_t size,
                   bint is_turned) noexcept nogil:
        cdef uint32_t *places = <uint32_t *>matches + SQUARE
        cdef float least = match_of(self.strip.formula.w.floor, 0.25)
        cdef size_t i, count
        if self.stop - self.start < SQUARE // 2:
            i = take_ticket(&self.pairs.next_lot)
            if i >= self.pairs.lots:
                return
            self.start, self.stop = i * LOT, (i + 1) * LOT
        count = self.strip.kernels.at_least(matches, size, least, places)
        if count > SQUARE // 2:
            return
        cdef uint32_t *cells = self.pairs.cells + self.start
        for i in range(count):
            cells[i] = (turned(places[i]) if is_turned else places[i]) << 16 | levels[places[i]]
        kept[0], self.start = Kept(<uint32_t>self.start, <uint32_t>count + 1), self.start + count

    cdef inline void restore(self, Kept kept, uint16_t *levels, bint is_turned) noexcept nogil:
        cdef const uint32_t *cells = self.pairs.cells + kept.start
        cdef uint32_t cell
        memset(levels, 0, SQUARE * sizeof(uint16_t))
        for cell in cells[:kept.size - 1]:
            levels[turned(cell >> 16) if is_turned else cell >> 16] = <uint16_t>cell

    cdef const uint16_t *fill(self, bint is_turned, size_t first) except NULL nogil:
        """[the other block's word][lane], for the words from `first` on."""
        cdef const Word *across = self.pairs.columns.words.at if is_turned else self.pairs.rows.words.at
        cdef const Word *down = self.pairs.rows.words.at if is_turned else self.pairs.columns.words.at
        cdef size_t width = self.pairs.columns.words.count if is_turned else self.pairs.rows.words.count
        cdef size_t height = self.pairs.rows.words.count if is_turned else self.pairs.columns.words.count, at, count
        cdef uint16_t *table = <uint16_t *>self.room.reserve(round_up(height, TILE) * TILE * sizeof(uint16_t))
        cdef float *matches = <float *>self.block.reserve(2 * SQUARE * sizeof(float))
        cdef bint is_loaded = False
        cdef Kept *kept
        for at from 0 <= at < height by TILE:
            kept = self.pairs.square(is_turned, first // TILE, min(at + 2 * TILE, height - 1) // TILE)
            prefetch_bytes(self.pairs.cells + kept.start, 0, 4 * kept.size)
            kept, count = self.pairs.square(is_turned, first // TILE, at // TILE), min(height - at, <size_t>TILE)
            if kept.size:
                self.restore(kept[0], table + at * TILE, is_turned)
                continue
            if not is_loaded:
                is_loaded = self.strip.load(across + first, min(width - first, <size_t>TILE), TILE) == 0
            self.strip.fill(down + at, count, matches)
            self.strip.kernels.to_levels(matches, count * TILE, self.strip.formula.w.floor, table + at * TILE)
            self.keep(kept, matches, table + at * TILE, count * TILE, is_turned)
        return table
