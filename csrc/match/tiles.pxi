# The all-pairs kernel. docs/architecture.md explains the method; scoring/tiles.py drives it.
#
# One direction of WSSim takes two steps. `match` finds, for each word of one block (the readers), its best
# match in each sentence of another (the lanes). A reader's sum over its words is then one vector add a word
# for a whole tile of lanes. `first_way` stores those sums; `second_way` computes the other direction and finishes.

cdef enum:
    SINK_RUN = 512  # scores that a sink's threshold is held fixed for

TILE_SIZE = TILE


cdef size_t slab_size(Block readers) noexcept nogil:
    """The floats that hold one tile's best matches."""
    return round_up(readers.words.count, TILE) * TILE


cdef float *slabs(best, Block lanes, Block readers) except? NULL:
    cdef void *start = address(best, lanes.padded // TILE * slab_size(readers) * sizeof(float), True)
    if <size_t>start % 64:
        raise ValueError("the best matches must start on a cache line")
    return <float *>start


cdef float *corner(scores, size_t row, size_t rows, size_t column, size_t columns) except? NULL:
    if row + rows > <size_t>scores.shape[0] or column + columns > <size_t>scores.shape[1]:
        raise ValueError("a block lies outside the matrix")
    return <float *>address(scores, scores.size * sizeof(float), True) + row * <size_t>scores.shape[1] + column


cdef void add_edge(const float *square, float *out, size_t stride, size_t height, size_t width) noexcept nogil:
    cdef size_t i, j
    for i in range(height):
        for j in range(width):
            out[i * stride + j] += square[j * TILE + i]


@cython.final
cdef class TileScorer:
    """One thread's scratch space. Each method takes a range, in words or in sentences, that starts on a tile."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef Strip strip
    cdef Features features
    cdef Judge judge
    cdef Buffer table, square, edge, sums, places

    def __cinit__(self, Formula formula not None):
        self.table, self.square, self.edge, self.sums, self.places = buffers(5)
        self.formula, self.kernels = formula, active_kernels()
        self.strip, self.features, self.judge = Strip(formula), Features(formula), Judge(formula)

    def match(self, Block lanes not None, Block readers not None, best, size_t start, size_t stop):
        cdef float *out = slabs(best, lanes, readers)
        cdef float *table = <float *>self.table.reserve(lanes.words.count * TILE * sizeof(float))
        cdef size_t tile
        with nogil:
            while start < min(stop, readers.words.count):
                self.strip.load(readers.words.at + start, min(readers.words.count - start, <size_t>TILE), TILE)
                self.strip.fill(lanes.words.at, lanes.words.count, table)
                for tile in range(lanes.padded // TILE):
                    self.kernels.best_matches(table, lanes.tokens, lanes.offsets + tile * TILE,
                                              min(lanes.count - tile * TILE, <size_t>TILE),
                                              self.formula.w.floor, out + tile * slab_size(readers) + start * TILE)
                start += TILE
            self.kernels.flush()

    def first_way(self, Block lanes not None, Block readers not None, best, scores, size_t row, size_t column,
                  size_t start, size_t stop):
        """The readers are rows of `scores` from `row` on, and the lanes are columns from `column` on."""
        cdef const float *matches = slabs(best, lanes, readers)
        cdef size_t stride = scores.shape[1], height = readers.count, width, i
        cdef float *out = corner(scores, row, height, column, lanes.count)
        cdef float *edge
        with nogil:
            while start < min(stop, lanes.count):
                width = min(lanes.count - start, <size_t>TILE)
                edge = <float *>self.edge.reserve(height * TILE * sizeof(float)) if width < TILE else NULL
                self.kernels.weighted_sums(matches + start // TILE * slab_size(readers), readers.tokens,
                                           readers.weights, readers.offsets, height,
                                           edge if edge else out + start, TILE if edge else stride)
                for i in range(height if edge else 0):
                    memcpy(out + i * stride + start, edge + i * TILE, width * sizeof(float))
                start += TILE
            self.kernels.flush()

    def second_way(self, Block lanes not None, Block readers not None, best, scores, size_t row, size_t column,
                   Best sink, size_t start, size_t stop):
        """The lanes are rows now, and the readers columns. With a sink, `scores` is only scratch."""
        cdef const float *matches = slabs(best, lanes, readers)
        cdef size_t stride = scores.shape[1], width = readers.count, height, first, count, i
        cdef float *out = corner(scores, row, lanes.count, column, width)
        cdef float *square = <float *>self.square.zeroed(TILE * TILE * sizeof(float))
        readers.add_postings()
        lanes.check_rows(sink)
        self.sums.zeroed(2 * readers.padded * sizeof(int32_t))
        self.places.reserve(readers.padded * sizeof(uint32_t))
        with nogil:
            while start < min(stop, lanes.count):
                height = min(lanes.count - start, <size_t>TILE)
                for i in range(readers.padded // TILE):
                    first = i * TILE
                    count = min(width - first, <size_t>TILE)
                    self.kernels.weighted_sums(matches + start // TILE * slab_size(readers), readers.tokens,
                                               readers.weights, readers.offsets + first,
                                               count, square, TILE)
                    if height == TILE == count:
                        self.kernels.add_transposed(square, out + start * stride + first, stride)
                    else:
                        add_edge(square, out + start * stride + first, stride, height, count)
                for i in range(start, start + height):
                    self.finish_row(lanes, i, readers, out + i * stride, sink)
                start += TILE

    cdef int finish_row(self, Block rows, size_t i, Block columns, float *scores, Best sink) except -1 nogil:
        cdef Text text = rows.text(i), other
        cdef Profile profile = self.formula.profile(&text)
        cdef int32_t *shared = <int32_t *>self.sums.data
        cdef uint32_t *places = <uint32_t *>self.places.data
        cdef size_t width = columns.count, first = 0, count, found, j
        cdef float least = self.formula.gate
        self.features.extract(&text)
        columns.postings.accumulate(self.features, 0, <uint32_t>width, shared, shared + columns.padded)
        self.kernels.finish(&self.formula.w, profile, columns.profiles, width, shared, shared + columns.padded, scores)
        self.judge.set_left(&text)
        while first < width:
            count = width if sink is None else min(width - first, <size_t>SINK_RUN)
            if sink is not None:
                least = min(sink.least(rows.id_at[i]), <float>0.999)  # equal texts may fall just short of 1 here
            # Two empty texts have a base score of 0 and are equal, so an empty row looks at every column.
            for found in range(self.kernels.at_least(scores + first, count, least if text.length else 0, places)):
                j = first + places[found]
                other = columns.text(j)
                if sink is None:
                    scores[j] = self.judge.score(&other, scores[j])
                elif sink.wants(rows.id_at[i], columns.id_at[j]):
                    sink.offer(rows.id_at[i], columns.id_at[j], self.judge.score(&other, scores[j]))
            first += count
        return 0
