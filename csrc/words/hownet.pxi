# Liu and Li's HowNet similarity over definitions packed as integers.

cdef enum:
    SENSE_PARTS = 4
    LARGEST_SET = 32

MOST_ITEMS = LARGEST_SET

cdef double GAMMA = 0.2, DELTA = 0.2
cdef double[4] BETA = [0.5, 0.2, 0.17, 0.13]

cdef struct Item:
    int32_t key    # the role or symbol; 0 for a plain sememe
    int32_t value  # a sememe, or from `sememes` upwards a literal word


@cython.final
cdef class HowNetTable(Thesaurus):
    """Part p of definition d is `items[bounds[4d + p]:bounds[4d + p + 1]]`, sorted by key.

    A function sense has its sememes in part 1 and is flagged in `function`. Entry e has the
    definitions `senses[offsets[e]:offsets[e + 1]]`.
    """
    cdef list arrays
    cdef const float *nearness
    cdef const Item *items
    cdef const int64_t *bounds
    cdef const int64_t *function
    cdef const int64_t *senses
    cdef const int64_t *offsets
    cdef int32_t sememes

    def __cinit__(self, nearness, items, bounds, function, senses, offsets):
        self.sememes, self.ceilings = len(nearness), [1, 1, 1]
        self.arrays = [np.array(nearness, np.float32), np.array(items, np.int32)]
        self.arrays += [np.array(array, np.int64) for array in (bounds, function, senses, offsets)]
        self.nearness = <const float *>address(self.arrays[0], 4 * len(nearness) ** 2)
        self.items = <const Item *>address(self.arrays[1], bounds[len(bounds) - 1] * sizeof(Item))
        self.bounds = <const int64_t *>address(self.arrays[2], (SENSE_PARTS * len(function) + 1) * 8)
        self.function = <const int64_t *>address(self.arrays[3])
        self.senses = <const int64_t *>address(self.arrays[4], offsets[len(offsets) - 1] * 8)
        self.offsets = <const int64_t *>address(self.arrays[5])

    cdef inline double values(self, int32_t a, int32_t b) noexcept nogil:
        if a < self.sememes and b < self.sememes:
            return self.nearness[<size_t>a * self.sememes + b]
        if a >= self.sememes and b >= self.sememes:
            return a == b
        return GAMMA

    cdef double sets(self, const Item *a, int m, const Item *b, int n) noexcept nogil:
        """Pair off greedily, best first; what is left over meets nothing."""
        cdef uint32_t used_a = 0, used_b = 0
        cdef double total = 0, best, value
        cdef int i, j, best_i = 0, best_j = 0, _
        if m == 0 or n == 0:
            return 1 if m == n else DELTA
        for _ in range(min(m, n)):
            best = -1
            for i in range(m):
                if used_a >> i & 1:
                    continue
                for j in range(n):
                    if not used_b >> j & 1:
                        value = self.values(a[i].value, b[j].value)
                        if value > best:
                            best, best_i, best_j = value, i, j
            total += best
            used_a |= <uint32_t>1 << best_i
            used_b |= <uint32_t>1 << best_j
        return (total + DELTA * (max(m, n) - min(m, n))) / max(m, n)

    cdef double part(self, int64_t a, int64_t b) noexcept nogil:
        """The mean, over the keys of either side, of the similarity of the sets under that key."""
        cdef int64_t i = self.bounds[a], j = self.bounds[b], from_i, from_j
        cdef int64_t end_i = self.bounds[a + 1], end_j = self.bounds[b + 1]
        cdef int32_t key
        cdef int keys = 0
        cdef double total = 0
        while i < end_i or j < end_j:
            if j == end_j or (i < end_i and self.items[i].key < self.items[j].key):
                key = self.items[i].key
            else:
                key = self.items[j].key
            from_i, from_j = i, j
            while i < end_i and self.items[i].key == key:
                i += 1
            while j < end_j and self.items[j].key == key:
                j += 1
            total += self.sets(self.items + from_i, <int>(i - from_i), self.items + from_j, <int>(j - from_j))
            keys += 1
        return total / keys if keys else 1

    cdef double definitions(self, int64_t a, int64_t b, double to_beat) noexcept nogil:
        cdef double product = 1, total = 0, remaining = 1
        cdef int p
        if a > b:  # greedy pairing breaks ties by position, so fix which side is which
            a, b = b, a
        if self.function[a] or self.function[b]:
            return self.part(SENSE_PARTS * a + 1, SENSE_PARTS * b + 1) if self.function[a] == self.function[b] else 0
        for p in range(SENSE_PARTS):
            product *= self.part(SENSE_PARTS * a + p, SENSE_PARTS * b + p)
            total += BETA[p] * product
            remaining -= BETA[p]
            if total + remaining * product < to_beat:
                break
        return total

    cdef float pair(self, int32_t a, int32_t b) noexcept nogil:
        cdef double best = 0
        cdef int64_t i, j
        for i in range(self.offsets[a], self.offsets[a + 1]):
            for j in range(self.offsets[b], self.offsets[b + 1]):
                best = max(best, self.definitions(self.senses[i], self.senses[j], best))
        return <float>min(best, 1)
