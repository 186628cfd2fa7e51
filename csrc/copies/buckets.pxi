# Texts that ask for a near copy and texts that may be one, dealt out by what such a copy must have.

cdef enum:
    BY_NUMBERS = 1  # the depth at which that is the same numbers; at each other it is a set of anchors
    DEPTHS = SETS + 1

cdef struct Some:  # texts, in order
    const uint32_t *ids
    size_t count

cdef struct Bucket:
    uint32_t ends[2]  # of its askers and its candidates: first how many, and then how far they are filled in
    uint32_t last     # the turn of the text that came last, since none may come twice


@cython.final
cdef class Buckets:
    """For one depth. An asker goes to each key that it accepts, and a candidate to each that it has."""
    cdef Sketches sketches
    cdef int depth
    cdef Buffer table_room, key_room, used_room, pair_room, rest_room
    cdef Buffer asker_room, candidate_room
    cdef Bucket *table
    cdef uint32_t *used
    cdef Some *pairs  # of each bucket that has both, the askers and the candidates
    cdef Some rest    # the askers that this depth knows nothing of
    cdef size_t count, used_count
    cdef uint32_t turn
    cdef object held

    def __cinit__(self, Sketches sketches not None, int depth):
        self.table_room, self.key_room, self.used_room, self.pair_room, self.rest_room = buffers(5)
        self.asker_room, self.candidate_room = buffers(2)
        self.sketches, self.depth = sketches, depth

    def __len__(self):
        return self.count

    cdef inline int keys_of(self, uint32_t text, int side, Some *keys) except -1 nogil:
        cdef size_t first = self.sketches.texts.offsets[text], last = self.sketches.texts.offsets[text + 1], at, count
        cdef uint32_t *out = <uint32_t *>self.key_room.reserve(4 * (MOST_GROUPS + 1))
        cdef const uint32_t *near
        keys.ids, keys.count = out, 0
        if self.depth == BY_NUMBERS and side:
            keys.count = self.sketches.identifiers.own_keys(text, out)
        elif self.depth == BY_NUMBERS:
            keys.count = self.sketches.identifiers.accepted_keys(text, out)
        elif side:
            keys.ids, keys.count = self.sketches.graph.ids + first, last - first
        else:
            for at in range(first, last):
                if not 0 < self.sketches.marks[at] >> 4 <= max(self.depth, 1):
                    break
                if self.sketches.marks[at] >> 4 == max(self.depth, 1):
                    near = self.sketches.graph.near(self.sketches.graph.ids[at], self.sketches.marks[at] & 15, &count)
                    keys.ids = <uint32_t *>self.key_room.reserve(4 * (keys.count + count))
                    memcpy(<uint32_t *>keys.ids + keys.count, near, 4 * count)
                    keys.count += count
        return 0

    cdef int deal(self, Some texts, int side, uint32_t *out) except -1 nogil:
        """Without `out` they are only counted."""
        cdef const int64_t *offsets = self.sketches.texts.offsets
        cdef Bucket *bucket
        cdef Some keys
        cdef uint32_t key, ahead
        cdef size_t i
        for i in range(texts.count):
            prefetch_bytes(offsets + texts.ids[min(i + 12, texts.count - 1)], 0, 1)
            ahead = texts.ids[min(i + 6, texts.count - 1)]
            prefetch_bytes(self.sketches.graph.ids + offsets[ahead], 0, 128)
            prefetch_bytes(self.sketches.marks + offsets[ahead], 0, side == 0)
            self.keys_of(texts.ids[i], side, &keys)
            self.turn += 1
            if out == NULL and side == 0 and keys.count == 0:
                (<uint32_t *>self.rest.ids)[self.rest.count], self.rest.count = texts.ids[i], self.rest.count + 1
            for key in keys.ids[:keys.count]:
                bucket = self.table + key
                if bucket.last == self.turn or (bucket.last == 0 and (side or out)):
                    continue
                if out:
                    out[bucket.ends[side]] = texts.ids[i]
                elif bucket.last == 0:
                    self.used[self.used_count], self.used_count = key, self.used_count + 1
                bucket.ends[side], bucket.last = bucket.ends[side] + 1, self.turn
        return 0

    cdef int split(self, Some askers, Some candidates, double least_pairs) except -1 nogil:
        """Unless that leaves under half of the pairs, or spares fewer than so many, all askers are the rest."""
        cdef size_t keys = self.sketches.graph.words.count
        if self.depth == BY_NUMBERS:
            keys = self.sketches.identifiers.class_count
        cdef size_t[2] totals = [0, 0]
        cdef double pairs = 0, whole
        cdef uint32_t *outs[2]
        cdef Bucket *bucket
        cdef uint32_t key
        cdef int side
        self.table = <Bucket *>self.table_room.blank(keys * sizeof(Bucket))
        self.used = <uint32_t *>self.used_room.reserve(4 * keys)
        for key in self.used[:self.used_count]:
            memset(self.table + key, 0, sizeof(Bucket))
        self.rest = Some(<uint32_t *>self.rest_room.reserve(4 * askers.count), 0)
        self.count = self.used_count = self.turn = 0
        self.deal(askers, 0, NULL)
        whole = <double>(askers.count - self.rest.count) * candidates.count
        self.deal(candidates if whole > least_pairs else Some(NULL, 0), 1, NULL)
        for key in self.used[:self.used_count]:
            bucket = self.table + key
            pairs += <double>bucket.ends[0] * bucket.ends[1]
            totals[0], totals[1] = totals[0] + bucket.ends[0] * (bucket.ends[1] > 0), totals[1] + bucket.ends[1]
        if whole <= least_pairs or 2 * pairs > whole or totals[0] >> 32:
            self.rest = askers
            return 0
        outs[0] = <uint32_t *>self.asker_room.reserve(4 * totals[0])
        outs[1] = <uint32_t *>self.candidate_room.reserve(4 * totals[1])
        self.pairs, totals = <Some *>self.pair_room.reserve(2 * self.used_count * sizeof(Some)), [0, 0]
        for key in self.used[:self.used_count]:
            bucket = self.table + key
            bucket.last *= bucket.ends[1] > 0
            for side in range(2 if bucket.last else 0):
                self.pairs[2 * self.count + side] = Some(outs[side] + totals[side], bucket.ends[side])
                bucket.ends[side], totals[side] = <uint32_t>totals[side], totals[side] + bucket.ends[side]
            self.count += bucket.last > 0
        self.deal(askers, 0, outs[0])
        self.deal(candidates, 1, outs[1])
        return 0

    def start(self, askers, candidates):
        """At the first depth, for threads to share. The rest become buckets too, with all the candidates."""
        self.held = [np.array(ids, np.uint32) for ids in (askers, candidates)]
        if any(ids.max(initial=0) >= self.sketches.texts.count for ids in self.held):
            raise ValueError("no such text")
        cdef Some own = Some(<const uint32_t *>address(self.held[0]), len(askers))
        cdef Some others = Some(<const uint32_t *>address(self.held[1]), len(candidates))
        cdef size_t at, step
        with nogil:
            self.split(own, others, 0)
        step = max(self.rest.count // 4 + 1, <size_t>64)
        self.pairs = <Some *>self.pair_room.reserve(2 * (self.count + 4) * sizeof(Some))
        for at from 0 <= at < self.rest.count by step:
            self.pairs[2 * self.count] = Some(self.rest.ids + at, min(step, self.rest.count - at))
            self.pairs[2 * self.count + 1], self.count = others, self.count + 1
