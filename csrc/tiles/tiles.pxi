# The all-pairs kernel. docs/architecture.md explains the method; scoring/tiles.py drives it.
#
# One direction of WSSim takes two steps. `match` finds, for each word of one block (the readers), its best
# match in each sentence of another (the lanes). A reader's sum over its words is then one vector add a word
# for a whole tile of lanes. `first_way` stores those sums; `second_way` computes the other direction and finishes.

cdef enum:
    COLUMN_RUN = 2048  # columns that are finished at a time, so that a tile's sums stay in the caches
    PANEL = 2064  # floats from one row's run to the next's, which is not a multiple of the cache's size

TILE_SIZE = TILE


@cython.final
cdef class BestMatches:
    """For each word of the readers, its best level in each sentence of a run of the lanes: as many as fit the `room`.

    Unless it `is_turned`, the readers are the rows.
    """
    cdef WordPairs pairs
    cdef Block readers, lanes
    cdef bint is_turned
    cdef object room
    cdef uint16_t *levels
    cdef size_t slab  # the levels of one tile
    cdef readonly size_t start, count

    def __cinit__(self, WordPairs pairs not None, bint is_turned, size_t start, size_t count, room):
        self.readers, self.lanes = (pairs.columns, pairs.rows) if is_turned else (pairs.rows, pairs.columns)
        self.pairs, self.is_turned, self.room, self.slab = pairs, is_turned, room, self.readers.slab_size()
        self.start, self.count = start, min(count, self.lanes.count - min(start, self.lanes.count))
        self.levels = <uint16_t *>address(room, round_up(self.count, TILE) // TILE * self.slab * 2, True)
        if <size_t>self.levels % 64:
            raise ValueError("the best matches must start on a cache line")

    cdef inline void sums(self, const Kernels *kernels, size_t lane, size_t first, size_t count, float *out,
                          size_t stride) noexcept nogil:
        """Of some readers, against the tile that starts at this lane of the run. Relevance starts at its floor."""
        kernels.weighted_sums(self.levels + lane // TILE * self.slab, self.readers.tokens, self.readers.weights,
                              self.readers.offsets + first, count,
                              0 if self.readers.is_relevance else self.pairs.floor, out, stride)


cdef float *corner(scores, size_t row, size_t rows, size_t column, size_t columns) except? NULL:
    if row + rows > <size_t>scores.shape[0] or column + columns > <size_t>scores.shape[1]:
        raise ValueError("a block lies outside the matrix")
    return <float *>address(scores, scores.size * sizeof(float), True) + row * <size_t>scores.shape[1] + column


@cython.final
cdef class TileScorer:
    """One thread's scratch space. Each method takes a range, in words or in sentences, that starts on a tile."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef LevelTable table
    cdef Overlaps overlaps
    cdef Judge judge
    cdef PairScorer scorer  # for the few pairs that levels are too coarse for
    cdef TileCoverer coverer
    cdef Buffer square, edge, panel, sums, places

    def __cinit__(self, PairScorer scorer not None):
        formula = scorer.formula
        self.square, self.edge, self.panel, self.sums, self.places = buffers(5)
        self.formula, self.kernels, self.scorer = formula, active_kernels(), scorer
        self.table, self.overlaps, self.judge = LevelTable(formula), Overlaps(formula), scorer.judge

    def cover(self, WordPairs pairs not None, scores, size_t row, size_t column, Best sink, size_t start, size_t stop):
        """For relevance, in place of the second way. With a sink, `scores` is only scratch."""
        cdef float *out = corner(scores, row, pairs.rows.count, column, pairs.columns.count)
        self.coverer = self.coverer or TileCoverer(self.scorer)
        self.coverer.finish(pairs.rows, pairs.columns, out, scores.shape[1], sink, start, stop)

    def match(self, BestMatches best not None, size_t start, size_t stop):
        cdef const uint16_t *table
        cdef size_t lane
        self.table.use(best.pairs)
        with nogil:
            while start < min(stop, best.readers.words.count):
                table = self.table.fill(best.is_turned, start)
                for lane from 0 <= lane < best.count by TILE:
                    self.kernels.best_matches(table, best.lanes.tokens, best.lanes.offsets + best.start + lane,
                                              min(best.count - lane, <size_t>TILE),
                                              best.levels + lane // TILE * best.slab + start * TILE)
                start += TILE
            self.kernels.flush()

    def first_way(self, BestMatches best not None, scores, size_t row, size_t column, size_t start, size_t stop):
        """The two blocks have their corner of `scores` at `row` and `column`."""
        cdef size_t stride = scores.shape[1], height = best.readers.count, width, i
        cdef float *out = corner(scores, row, height, column + best.start, best.count)
        cdef float *edge
        with nogil:
            while start < min(stop, best.count):
                width = min(best.count - start, <size_t>TILE)
                edge = <float *>self.edge.reserve(height * TILE * sizeof(float)) if width < TILE else NULL
                best.sums(self.kernels, start, 0, height, edge if edge else out + start, TILE if edge else stride)
                for i in range(height if edge else 0):
                    memcpy(out + i * stride + start, edge + i * TILE, width * sizeof(float))
                start += TILE
            self.kernels.flush()

    def second_way(self, BestMatches best not None, scores, size_t row, size_t column, Best sink, size_t start,
                   size_t stop):
        """The lanes are rows now, and the readers columns. With a sink, `scores` is only scratch."""
        cdef Block rows = best.lanes, columns = best.readers
        cdef size_t stride = scores.shape[1], height, first, count, at, i
        cdef float *out = corner(scores, row + best.start, best.count, column, columns.count)
        cdef float *square = <float *>self.square.zeroed(SQUARE * sizeof(float))
        cdef float *panel = <float *>self.panel.reserve(TILE * PANEL * sizeof(float))
        cdef Text text
        columns.add_postings()
        rows.check_rows(sink)
        self.sums.zeroed(2 * PANEL * sizeof(int32_t))
        self.places.reserve(COLUMN_RUN * sizeof(uint32_t))
        with nogil:
            while start < min(stop, best.count):
                height = min(best.count - start, <size_t>TILE)
                for i in range(height):
                    text = rows.text(best.start + start + i)
                    self.overlaps.features.extract(&text)
                    self.overlaps.set_row(i, columns.postings)
                for first from 0 <= first < columns.count by COLUMN_RUN:
                    count = min(columns.count - first, <size_t>COLUMN_RUN)
                    for at from 0 <= at < count by TILE:
                        best.sums(self.kernels, start, first + at, min(count - at, <size_t>TILE), square, TILE)
                        self.kernels.transpose(square, panel + at, PANEL)
                    for i in range(height):
                        self.finish_run(rows, best.start + start + i, columns, first, count, panel + i * PANEL,
                                        out + (start + i) * stride + first, stride, sink)
                start += TILE

    cdef int mend_rough(self, Block rows, size_t i, Block columns, size_t first, size_t count, const float *ours,
                        float *theirs) except -1 nogil:
        cdef bint is_rough = rows.is_rough(i)
        cdef Text other
        cdef size_t at, j
        for at in range(count if is_rough else columns.rough_count):
            j = first + at if is_rough else columns.rough[at]
            if j - first < count and needs_exact_matches(
                    &self.formula.w, profile_at(rows.profiles, i), profile_at(columns.profiles, j),
                    <float>hypot(rows.spreads[i], columns.spreads[j])):
                other = columns.text(j)
                self.scorer.match_words(&other, self.formula.w.floor, False)
                theirs[j - first] = self.scorer.matched(&other) - ours[j - first]
        return 0

    cdef inline float judged(self, const Text *other, float base) except -1 nogil:
        """A conflict that fades in steeply magnifies the levels' error."""
        cdef float score = self.judge.score(other, base)
        if score >= base:
            return score
        cdef float error = level_error(&self.formula.w, self.scorer.profile_a, self.formula.profile(other))
        if fabs(final_score(&self.formula.w, base + error, self.judge.findings) - score) > TOLERANCE:
            return self.scorer.score(other)
        return score

    cdef int finish_run(self, Block rows, size_t i, Block columns, size_t first, size_t count, float *theirs,
                        float *scores, size_t stride, Best sink) except -1 nogil:
        """`scores` has the sums of the row's words, and `theirs` those of the columns'."""
        cdef Text text = rows.text(i)
        cdef int32_t *shared = <int32_t *>self.sums.data
        cdef size_t at
        self.scorer.set_left(&text, True)
        self.mend_rough(rows, i, columns, first, count, scores, theirs)
        self.overlaps.add(i % TILE, <uint32_t>first, <uint32_t>(first + count), shared, shared + PANEL)
        self.kernels.finish(&self.formula.w, self.scorer.profile_a,
                            Profiles(columns.profiles.fields + first, columns.padded), count, shared, shared + PANEL,
                            theirs, scores, stride)
        if sink is None:
            return self.judge_run(columns, first, count, scores, None, 0)
        for at from 0 <= at < count by SINK_RUN:
            self.judge_run(columns, first + at, min(count - at, <size_t>SINK_RUN), scores + at, sink, rows.id_at[i])
        return 0

    cdef inline int judge_run(self, Block columns, size_t first, size_t count, float *scores, Best sink,
                              size_t row) except -1 nogil:
        cdef uint32_t *places = <uint32_t *>self.places.data
        # Equal texts may fall just short of 1 here, and two empty ones have a base score of 0.
        cdef float least = self.formula.gate if sink is None else min(sink.least(row), <float>0.999)
        cdef size_t at, j, found = self.kernels.at_least(scores, count, least * (self.judge.a.length > 0), places)
        cdef Text other
        cdef int word
        for at in range(found):
            prefetch_bytes(columns.source.sentences + columns.start + first + places[at], 0, 1)
            prefetch_bytes(columns.text(first + places[at]).tokens, 0, 1)
        for at in range(found):
            j = places[at]
            other = columns.text(first + places[min(at + 1, found - 1)])
            for word in range(min(other.length, 16) if scores[j] > self.formula.gate else 0):
                prefetch_bytes(word_at(&other, word), 0, sizeof(Word))
            other = columns.text(first + j)
            if sink is None:
                scores[j] = self.judged(&other, scores[j])
            elif sink.wants(row, columns.id_at[first + j]):
                sink.offer(row, columns.id_at[first + j], self.judged(&other, scores[j]))
        return 0
