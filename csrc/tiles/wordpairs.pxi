# The matches of one block's words with another's, in squares of TILE by TILE words, each of which is computed once.
#
# Most word pairs lie under the floor, so a square is kept as a list of the rest. It then serves both directions, and
# every run of sentences. A full one is kept whole, and one that finds no room is computed again.

cdef enum:
    SQUARE = 4096  # TILE * TILE
    WHOLE_SQUARE = 2048  # cells that its levels fill
    LOT = 65536    # cells that a thread takes from the common room at a time

cdef float LISTED_FROM = 0.05  # the least floor that leaves few enough pairs for a list

cdef struct Kept:
    uint32_t start, size
    int32_t is_ready


@cython.final
cdef class WordPairs:
    """`room` is an array that takes the cells: each a place in its square << 16 | its level."""
    cdef Block rows, columns
    cdef object room
    cdef Buffer directory
    cdef uint32_t *cells
    cdef size_t lots, width
    cdef size_t shared  # strips that are the same in both blocks, so that a square serves as its own mirror image too
    cdef int32_t next_lot
    cdef float floor

    def __cinit__(self, Block rows not None, Block columns not None, room):
        self.rows, self.columns, self.room, self.directory = rows, columns, room, Buffer()
        self.floor = rows.formula.floor(rows.is_relevance)
        self.shared = min(rows.arrange(columns), columns.arrange(rows)) // TILE
        self.lots, self.width = min(room.nbytes // 4, 1 << 31) // LOT, round_up(columns.words.count, TILE) // TILE
        self.cells = <uint32_t *>address(room, 0, True)
        self.directory.zeroed(round_up(rows.words.count, TILE) // TILE * self.width * sizeof(Kept))

    cdef inline Kept *square(self, size_t across, size_t down, bint *is_turned) noexcept nogil:
        """Unless it `is_turned`, the rows' words lie across the lanes. Afterwards that says the same of the list."""
        if max(across, down) < self.shared:
            is_turned[0] = across > down
        if is_turned[0]:
            across, down = down, across
        return <Kept *>self.directory.data + across * self.width + down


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
        self.block.reserve(SQUARE * sizeof(float))

    cdef int use(self, WordPairs pairs) except -1:
        if pairs is not self.pairs:
            self.pairs, self.start, self.stop = pairs, 0, 0
        return 0

    cdef uint32_t *room_for_square(self) noexcept nogil:
        cdef size_t lot
        if self.stop - self.start <= SQUARE:
            lot = take_ticket(&self.pairs.next_lot)
            if lot >= self.pairs.lots:
                return NULL
            self.start, self.stop = lot * LOT, (lot + 1) * LOT
        return self.pairs.cells + self.start

    cdef void compute(self, const Word *words, size_t count, uint16_t *levels, Kept *kept) noexcept nogil:
        cdef uint32_t *cells = self.room_for_square() if kept else NULL
        cdef bint lists = cells and self.pairs.floor > LISTED_FROM
        self.strip.fill(words, count, <float *>self.block.data)
        count = self.strip.kernels.to_levels(<float *>self.block.data, count * TILE, self.pairs.floor, levels,
                                             cells if lists else NULL)
        if cells and (count >= WHOLE_SQUARE or not lists):
            count, cells = WHOLE_SQUARE, <uint32_t *>memcpy(cells, levels, SQUARE * sizeof(uint16_t))
        if cells:
            kept.start, kept.size, self.start = <uint32_t>self.start, <uint32_t>count, self.start + count
            publish(&kept.is_ready)

    cdef inline void restore(self, Kept kept, uint16_t *levels, bint is_turned) noexcept nogil:
        cdef const uint32_t *cells = self.pairs.cells + kept.start
        cdef uint32_t cell, lane
        if kept.size == WHOLE_SQUARE and is_turned:
            for cell in range(TILE):
                for lane in range(TILE):
                    levels[cell * TILE + lane] = (<const uint16_t *>cells)[lane * TILE + cell]
        elif kept.size == WHOLE_SQUARE:
            memcpy(levels, cells, SQUARE * sizeof(uint16_t))
        else:
            memset(levels, 0, SQUARE * sizeof(uint16_t))
            for cell in cells[:kept.size]:
                levels[turned(cell >> 16) if is_turned else cell >> 16] = <uint16_t>cell

    cdef const uint16_t *fill(self, bint is_turned, size_t first) except NULL nogil:
        """[the other block's word][lane], for the words from `first` on."""
        cdef const Word *across = self.pairs.columns.words.at if is_turned else self.pairs.rows.words.at
        cdef const Word *down = self.pairs.rows.words.at if is_turned else self.pairs.columns.words.at
        cdef size_t width = self.pairs.columns.words.count if is_turned else self.pairs.rows.words.count
        cdef size_t height = self.pairs.rows.words.count if is_turned else self.pairs.columns.words.count, at
        cdef uint16_t *table = <uint16_t *>self.room.blank(round_up(height, TILE) * TILE * sizeof(uint16_t))
        cdef bint is_loaded = False, is_mirrored
        cdef Kept *kept
        for at from 0 <= at < height by TILE:
            is_mirrored = is_turned
            kept = self.pairs.square(first // TILE, min(at + 2 * TILE, height - 1) // TILE, &is_mirrored)
            if is_published(&kept.is_ready):
                prefetch_bytes(self.pairs.cells + kept.start, 0, 4 * kept.size)
            is_mirrored = is_turned
            kept = self.pairs.square(first // TILE, at // TILE, &is_mirrored)
            if is_published(&kept.is_ready):
                self.restore(kept[0], table + at * TILE, is_mirrored)
                continue
            if not is_loaded:
                self.strip.load(across + first, min(width - first, <size_t>TILE), TILE)
            is_loaded = True
            self.compute(down + at, min(height - at, <size_t>TILE), table + at * TILE, NULL if is_mirrored else kept)
        return table
