# CiLin similarity over codes packed into 32 bits.

cdef enum:
    LEVELS = 5
    UPPER = 3  # the levels that get a row in a strip's table
    MOST_CHILDREN = 100

# A packed code holds, for each level, the branch's rank among its siblings; the top level is highest.
cdef int[5] SHIFT = [24, 19, 12, 7, 0]
cdef int[5] MASK = [31, 31, 127, 31, 127]
cdef float[5] NEARNESS = [0.15, 0.4, 0.65, 0.9, 1.0]  # 1.05 - 0.05 d, for d = 18, 13, 8, 3, 1
cdef int[32] LEVEL_OF_BIT
cdef float[101][101] DECAY  # sqrt(exp(-k / 2n)), by n and k

LEVEL_OF_BIT = [min(level for level in range(LEVELS) if SHIFT[level] <= bit) for bit in range(32)]
cdef int siblings, gap
for siblings in range(1, MOST_CHILDREN + 1):
    for gap in range(siblings):
        DECAY[siblings][gap] = <float>exp(-gap / (4.0 * siblings))

cdef struct Sense:
    uint32_t code
    uint8_t siblings[5]
    uint8_t related  # flagged '#': the words of this code are related, not synonyms
    uint16_t middle  # its class of the second level, as a node

SENSE = np.dtype([("code", "u4"), ("siblings", "u1", LEVELS), ("related", "u1"), ("middle", "u2")])


cdef inline float sense_similarity(const Sense *a, const Sense *b) noexcept nogil:
    if a.code == b.code:
        return 0.5 if a.related else 1
    cdef int level = LEVEL_OF_BIT[highest_bit(a.code ^ b.code)]
    cdef int gap = <int>(a.code >> SHIFT[level] & MASK[level]) - <int>(b.code >> SHIFT[level] & MASK[level])
    return NEARNESS[level] * DECAY[a.siblings[level]][abs(gap)]


@cython.final
cdef class CilinTable(Thesaurus):
    """`paths` has a row for each distinct code, sorted: its five branches as numbers.

    Entry e has the codes `senses[offsets[e]:offsets[e + 1]]`.
    """
    cdef list arrays
    cdef const Sense *senses
    cdef const int64_t *offsets
    cdef const uint32_t *classes  # each sense's small class, as a node
    cdef const uint32_t *parents
    cdef float *apart  # by two middle classes: all their codes score alike
    cdef size_t nodes, roots, middles

    def __cinit__(self, paths, related, senses, offsets):
        codes = np.zeros(len(paths), SENSE)
        codes["related"] = related
        # Nodes of the upper levels are numbered level by level, so siblings are neighbours.
        parent, parents = np.zeros(len(paths), np.int64), []
        for level in range(LEVELS):
            distinct, node = np.unique(parent * MOST_CHILDREN + paths[:, level], return_inverse=True)
            above = distinct // MOST_CHILDREN
            rank = np.arange(len(distinct)) - np.searchsorted(above, above)
            if (rank > min(MASK[level], MOST_CHILDREN - 1)).any():
                raise ValueError("a class has too many branches")
            codes["code"] |= rank[node].astype(np.uint32) << np.uint32(SHIFT[level])
            codes["siblings"][:, level] = np.bincount(above)[parent]
            if level < UPPER:
                parents.append(above + self.nodes - (len(parents[level - 1]) if level else 0))
                classes = node + self.nodes
                self.nodes += len(distinct)
            if level == 1:
                codes["middle"], self.middles, firsts = node, len(distinct), np.unique(node, return_index=True)[1]
            parent = node
        self.roots, self.ceilings = len(parents[0]), [NEARNESS[1], NEARNESS[2], 1]
        self.arrays = [codes[senses], np.array(offsets, np.int64), classes[senses].astype(np.uint32),
                       np.concatenate(parents).astype(np.uint32), codes[firsts], np.empty(self.middles ** 2, "f4")]
        self.senses = <const Sense *>address(self.arrays[0], len(senses) * sizeof(Sense))
        self.offsets = <const int64_t *>address(self.arrays[1])
        self.classes = <const uint32_t *>address(self.arrays[2])
        self.parents = <const uint32_t *>address(self.arrays[3])
        self.apart = <float *>address(self.arrays[5], 0, True)
        cdef const Sense *first = <const Sense *>address(self.arrays[4])
        cdef size_t at
        for at in range(self.middles * self.middles):
            self.apart[at] = sense_similarity(first + at // self.middles, first + at % self.middles)

    cdef void add_classes(self, int32_t entry, uint64_t *classes) noexcept nogil:
        cdef int64_t sense
        for sense in range(self.offsets[entry], self.offsets[entry + 1]):
            classes[0] |= <uint64_t>1 << self.parents[self.classes[sense]] % 64
            classes[1] |= <uint64_t>1 << self.classes[sense] % 64

    cdef int narrow_class(self, int32_t entry, int sense) noexcept nogil:
        cdef int64_t at = self.offsets[entry] + sense
        return <int>self.classes[at] if at < self.offsets[entry + 1] else -1

    cdef void prefetch(self, int32_t entry) noexcept nogil:
        prefetch_bytes(self.senses + self.offsets[max(entry, 0)], 0, 128)

    cdef float pair(self, int32_t entry, int32_t other) noexcept nogil:
        cdef float best = 0
        cdef const Sense *a
        cdef const Sense *b
        cdef int64_t i, j
        for i in range(self.offsets[entry], self.offsets[entry + 1]):
            for j in range(self.offsets[other], self.offsets[other + 1]):
                a, b = self.senses + i, self.senses + j
                best = max(best, sense_similarity(a, b) if a.middle == b.middle
                           else self.apart[a.middle * self.middles + b.middle])
        return best

    cdef int prepare(self, const Kernels *kernels, Lanes *lanes, Buffer room) except -1 nogil:
        """Tabulate each lane against each small class: outside its own, all codes of a class score alike."""
        cdef size_t width = lanes.width, lane, node
        cdef float *table = <float *>room.zeroed(self.nodes * (width * sizeof(float) + sizeof(uint64_t)))
        lanes.table = table
        cdef uint64_t *members = <uint64_t *>(table + self.nodes * width)  # the lanes with a sense in each class
        cdef uint32_t rows[2]
        cdef int64_t sense
        cdef int level, rank, count, sibling
        cdef float *cell
        for lane in range(width):
            if lanes.entries[lane] < 0:
                continue
            for sense in range(self.offsets[lanes.entries[lane]], self.offsets[lanes.entries[lane] + 1]):
                node = self.classes[sense]
                members[node] |= <uint64_t>1 << lane
                for level in range(UPPER - 1, -1, -1):
                    rank = self.senses[sense].code >> SHIFT[level] & MASK[level]
                    count = self.senses[sense].siblings[level]
                    for sibling in range(count):
                        if sibling != rank:
                            cell = table + (node - rank + sibling) * width + lane
                            cell[0] = max(cell[0], NEARNESS[level] * DECAY[count][abs(sibling - rank)])
                    node = self.parents[node]
        for node in range(self.roots, self.nodes):
            rows[0], rows[1] = <uint32_t>node, self.parents[node]
            kernels.max_rows(table, rows, 2, width, table + node * width)
        return 0

    cdef const float *row(self, const Kernels *kernels, const Lanes *lanes, int32_t entry, float *out) noexcept nogil:
        cdef const float *table = lanes.table
        cdef const uint64_t *members = <const uint64_t *>(table + self.nodes * lanes.width)
        cdef int64_t first = self.offsets[entry], last = self.offsets[entry + 1], sense, other
        cdef uint64_t close
        cdef int lane
        if last - first == 1 and not members[self.classes[first]]:
            return table + self.classes[first] * lanes.width
        kernels.max_rows(table, self.classes + first, last - first, lanes.width, out)
        for sense in range(first, last):
            close = members[self.classes[sense]]
            while close:
                lane = lowest_bit(close)
                close &= close - 1
                for other in range(self.offsets[lanes.entries[lane]], self.offsets[lanes.entries[lane] + 1]):
                    out[lane] = max(out[lane], sense_similarity(self.senses + sense, self.senses + other))
        return out
