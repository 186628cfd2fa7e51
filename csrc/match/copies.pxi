# Finding near copies by form and order alone.
#
# The semantic term is at most 1, so a high threshold needs a high overlap. Postings give the overlap for a
# fraction of the cost of a full score, and the few pairs that pass go to the direct kernel.

cdef size_t first_with_numbers(Block block, uint32_t numbers) noexcept nogil:
    cdef size_t start = 0, stop = block.count, middle
    while start < stop:
        middle = (start + stop) // 2
        if block.source.sentences[block.start + middle].numbers < numbers:
            start = middle + 1
        else:
            stop = middle
    return start


@cython.final
cdef class Sieve:
    """One thread's scratch space."""
    cdef Formula formula
    cdef const Kernels *kernels
    cdef PairScorer scorer
    cdef float threshold
    cdef bint numbers_decide
    cdef Buffer sums, bounds, places
    cdef size_t count, direct_cost

    def __cinit__(self, PairScorer scorer not None, float threshold, size_t direct_cost):
        self.sums, self.bounds, self.places = buffers(3)
        self.formula, self.kernels, self.scorer, self.threshold = scorer.formula, scorer.kernels, scorer, threshold
        self.numbers_decide, self.direct_cost = threshold > most_after(&self.formula.w, NUMBERS), direct_cost

    cdef void sift(self, Block columns, size_t start, size_t stop) noexcept nogil:
        """Add to `places` the columns of this range whose bound against the scorer's left text is high enough."""
        cdef int32_t *shared = <int32_t *>self.sums.data
        cdef int32_t *order = shared + columns.padded
        cdef float *bounds = <float *>self.bounds.data
        cdef uint32_t *places = <uint32_t *>self.places.data + self.count
        cdef size_t first = start // TILE * TILE, j, found
        cdef Profiles profiles = Profiles(columns.profiles.fields + first, columns.padded)
        cdef Profile profile = self.scorer.profile_a
        if start >= stop:
            return
        columns.postings.accumulate(self.scorer.features_a, <uint32_t>start, <uint32_t>stop, shared, order)
        for j in range(first, stop):
            bounds[j] = most_matched(profile, profile_at(columns.profiles, j))
        self.kernels.finish(&self.formula.w, profile, profiles, stop - first, shared + first, order + first,
                            bounds + first)
        found = self.kernels.at_least(bounds + start, stop - start,
                                      self.threshold - SLACK if self.scorer.a.length else 0, places)
        for j in range(found):
            places[j] += <uint32_t>start
        self.count += found

    cdef void sift_by_numbers(self, Block columns) noexcept nogil:
        """Pass over columns that have as many numbers as the left text, but others: a certain conflict.

        Without this, texts made from one template would all be each other's candidates.
        """
        cdef uint32_t numbers = self.scorer.a.sentence.numbers, how_many = numbers >> 28
        cdef size_t start = 0, stop = 0
        if self.numbers_decide and 0 < how_many < 15:
            start, stop = first_with_numbers(columns, how_many << 28), first_with_numbers(columns, how_many + 1 << 28)
        if 4 * (stop - start) < columns.count:
            self.sift(columns, 0, columns.count)
        else:
            self.sift(columns, 0, start)
            self.sift(columns, first_with_numbers(columns, numbers), first_with_numbers(columns, numbers + 1))
            self.sift(columns, stop, columns.count)

    def match(self, Block rows not None, Block columns not None, Best sink not None, crowded,
              size_t start, size_t stop):
        """Offer each row's near copies to the sink. The columns are sorted by their `numbers` field.

        A row with so many candidates that the all-pairs kernel would be faster is flagged in `crowded` instead.
        A block against itself is settled: each sentence meets those before it that were found no copy.
        """
        cdef bint settles = rows is columns
        cdef uint8_t *flags = <uint8_t *>address(crowded, rows.count, True)
        cdef size_t i, j
        cdef Text text
        rows.check_rows(sink)
        columns.add_postings()
        self.sums.zeroed(2 * columns.padded * sizeof(int32_t))
        self.bounds.reserve(columns.padded * sizeof(float))
        self.places.reserve(columns.padded * sizeof(uint32_t))
        with nogil:
            for i in range(start, min(stop, rows.count)):
                text, self.count = rows.text(i), 0
                self.scorer.set_left(&text)
                if settles:
                    self.sift(columns, 0, i)
                else:
                    self.sift_by_numbers(columns)
                flags[i] = not settles and self.count > 8 + columns.count // self.direct_cost
                for j in (<uint32_t *>self.places.data)[:0 if flags[i] else self.count]:
                    if sink.wants(rows.id_at[i], columns.id_at[j]) and not (settles and sink.id_at[rows.id_at[j]] >= 0):
                        text = columns.text(j)
                        sink.offer(rows.id_at[i], columns.id_at[j], self.scorer.score(&text))
