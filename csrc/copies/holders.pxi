# What a text's words lack of a match in up to 64 others at once.

@cython.final
cdef class Holders:
    """For each word, a bit for each lane whose text holds it."""
    cdef WordGraph graph
    cdef Buffer room
    cdef uint64_t *lanes

    def __cinit__(self, WordGraph graph not None):
        self.graph, self.room = graph, Buffer()
        self.lanes = <uint64_t *>self.room.zeroed(8 * graph.words.count)

    cdef inline void flip(self, uint32_t text, int lane, bint holds) noexcept nogil:
        """A text is taken out only along with all others."""
        cdef const int64_t *offsets = self.graph.texts.offsets
        cdef uint32_t word
        for word in self.graph.ids[offsets[text]:offsets[text + 1]]:
            self.lanes[word] = (self.lanes[word] | <uint64_t>1 << lane) if holds else 0

    @staticmethod
    cdef inline uint64_t charge(uint64_t lanes, float cost, float *spares) noexcept nogil:
        """Gives those that cannot pay."""
        cdef uint64_t spent = 0
        cdef int lane
        while lanes:
            lane = lowest_bit(lanes)
            spares[lane] -= cost
            spent, lanes = spent | <uint64_t>(spares[lane] < 0) << lane, lanes & (lanes - 1)
        return spent

    cdef uint64_t afford(self, uint32_t text, uint64_t alive, float *spares) noexcept nogil:
        """Takes from each lane's spare weight the least that is unmatched in it. Gives those that have some left."""
        cdef const int64_t *offsets = self.graph.texts.offsets
        cdef const uint32_t *neighbours = self.graph.neighbours
        cdef const uint32_t *ends
        cdef uint64_t lacking, found
        cdef uint32_t word, at, ring
        cdef float step
        for word in self.graph.ids[offsets[text]:offsets[text + 1]]:
            if word >= self.graph.listed or not alive:  # the listed come first
                break
            lacking = alive & ~self.lanes[word]
            if not lacking:
                continue
            ends, step, ring = self.graph.ends + word * RINGS, self.graph.gap * self.graph.weights[word], 0
            for at in range((ends - 1)[0], ends[RINGS - 1]):
                found = lacking & self.lanes[neighbours[at]]
                if found:
                    while at >= ends[ring]:
                        ring += 1
                    alive, lacking = alive & ~Holders.charge(found, ring * step, spares), lacking & ~found
                    if not lacking:
                        break
            alive &= ~Holders.charge(lacking, RINGS * step, spares)
        return alive
