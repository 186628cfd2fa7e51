# Relevance by tiles. The rows are queries.
#
# One way of the best matches gives what each word of a query would be worth if the text had its match once. Postings
# add the repeats, the units and their pairs. They also show which texts take another side of one of the query's axes,
# and those few pairs go to the direct kernel.

@cython.final
cdef class TileCoverer:
    """One thread's scratch space."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef PairScorer scorer
    cdef Overlaps overlaps
    cdef Buffer sums, places

    def __cinit__(self, PairScorer scorer not None):
        if not scorer.is_relevance:
            raise ValueError("this takes a scorer of relevance")
        self.formula, self.kernels, self.scorer = scorer.formula, active_kernels(), scorer
        self.overlaps, (self.sums, self.places) = Overlaps(self.formula), buffers(2)

    cdef int finish(self, Block rows, Block columns, float *out, size_t stride, Best sink, size_t start,
                    size_t stop) except -1:
        """Of these rows, from the sums of `first_way`."""
        cdef size_t i
        columns.add_postings()
        rows.check_rows(sink)
        self.places.reserve(columns.padded * sizeof(uint32_t))
        with nogil:
            for i in range(start, min(stop, rows.count)):
                self.finish_row(rows.text(i), columns, out + i * stride)
                if sink is None:
                    self.oppose_all(columns, out + i * stride)
                else:
                    self.offer(columns, out + i * stride, sink, rows.id_at[i])
        return 0

    cdef int finish_row(self, Text query, Block columns, float *scores) except -1 nogil:
        """Without opposites, which only lower a score."""
        cdef Weights w = self.formula.w
        cdef int32_t *opposed = <int32_t *>self.sums.zeroed(2 * columns.padded * sizeof(int32_t))
        cdef int32_t *counted = opposed + columns.padded
        cdef const float *onces = columns.onces
        cdef const float *weights = columns.profiles.fields
        cdef float weight = query.sentence.weight
        cdef size_t j, count = columns.count
        self.scorer.set_left(&query, True)
        self.scorer.cover.list_wanted(self.overlaps.features)
        self.overlaps.set_row(0, columns.postings)
        self.overlaps.add(0, 0, <uint32_t>count, opposed, counted)
        for j in range(count):
            scores[j] = relevance_of(&w, w.covers[<int>WORDS] * onces[j] * scores[j] + counted[j] * (1 / ORDER_ONE),
                                     weight, weights[j])
        self.mark_magnified(scores, weights, count, opposed)
        for j in range(count):
            scores[j] = scaled(&w, scores[j])
        return 0

    cdef void mark_magnified(self, const float *raws, const float *weights, size_t count,
                             int32_t *marks) noexcept nogil:
        """Marks the texts for which the scale's steep middle could magnify the levels' rounding too much.

        Each word's rounding is its own, so that they cancel, and only a query of very few words has any such text."""
        cdef Weights w = self.formula.w
        cdef float squares = 0, query_weight = self.scorer.a.sentence.weight
        cdef uint32_t j
        cdef int at
        for at in range(self.scorer.a.length):
            squares += self.scorer.cover.part(at) * self.scorer.cover.part(at)
        cdef float error = min(1.2 * sqrt(squares), w.covers[<int>WORDS]) * saturated(&w, 1, 1) * 0.51 / TOP_LEVEL
        if error * scale_slope(&w, 0.88 * w.midpoint) <= TOLERANCE:  # The curve is steepest there.
            return
        cdef uint32_t *places = <uint32_t *>self.places.data
        cdef size_t found = self.kernels.at_least(raws, count, least_raw_with_slope(&w, TOLERANCE / error), places)
        for j in places[:found]:
            marks[j] |= error * focus_factor(&w, query_weight, weights[j]) * scale_slope(&w, raws[j]) > TOLERANCE

    cdef inline float opposed(self, Block columns, size_t j, float score) except -1 nogil:
        if not (<int32_t *>self.sums.data)[j]:
            return score
        cdef Text text = columns.text(j)
        return self.scorer.score(&text)

    cdef int oppose_all(self, Block columns, float *scores) except -1 nogil:
        cdef size_t j
        for j in range(columns.count):
            scores[j] = self.opposed(columns, j, scores[j])
        return 0

    cdef int offer(self, Block columns, const float *scores, Best sink, size_t row) except -1 nogil:
        cdef uint32_t *places = <uint32_t *>self.places.data
        cdef size_t first, count
        cdef uint32_t j
        for first from 0 <= first < columns.count by SINK_RUN:
            count = min(columns.count - first, <size_t>SINK_RUN)
            for j in places[:self.kernels.at_least(scores + first, count, sink.least(row), places)]:
                if scores[first + j] >= sink.least(row):
                    sink.offer(row, columns.id_at[first + j], self.opposed(columns, first + j, scores[first + j]))
        return 0
