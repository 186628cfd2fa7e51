# Words as a trie in one array, so that it can be stored and mapped; and the best path through a run of Chinese.
#
# It is a double array. Each node has a base of its own, and its edge for a character is at base + character. An edge
# holds the base of the node that it leads to, its character, and the id + 1 of the word that it ends.

cpdef enum:
    LONGEST_ENTRY = 32  # characters, in a dictionary whose words are spelt out again
    NO_PATH = 0xFFFF    # the cost of a word that has an id and is never cut

cdef enum:
    FIELD = 0x1FFFFF  # of 21 bits
    LEAF = 1          # the base of every node without edges; the root's is 0
    UNSEEN = 35800    # the cost of a character that the dictionary lacks
    NEVER = 1 << 24   # more than a word's characters can cost one by one

cdef struct Step:
    uint64_t cost  # of the best way from here to the end, << 27
    int id
    uint32_t length
    bint is_users


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x3400 <= code < 0xA000 or 0x20000 <= code < 0x40000 or code == 0x3007


def is_chinese(Py_UCS4 code):
    return is_han(code)


cdef dict place_nodes(dict edges, uint32_t mask):
    """A base for each node at which all its edges are free, the largest nodes first; None if there is no room."""
    cdef Buffer room = Buffer()
    cdef uint8_t *taken = <uint8_t *>room.zeroed(mask + 1)  # 1 as an edge, 2 as a base
    cdef uint32_t base = 0, tries, at, count
    cdef const uint32_t *codes
    bases, taken[0], taken[LEAF] = {}, 2, 2
    for node in sorted(edges, key=lambda node: -len(edges[node]) if node else -FIELD):
        characters = "".join(edges[node]).encode("utf-32-le")
        codes, count = <const uint32_t *><const char *>characters, len(characters) // 4
        for tries in range(mask + 1 if node else 0):
            base, at = base + 1 & mask, 0
            while at < count and not taken[base] & 2 and not taken[base + codes[at] & mask] & 1:
                at += 1
            if at == count:
                break
        for at in range(count):
            if taken[base + codes[at] & mask] & 1 or (node and taken[base] & 2):
                return None
            taken[base + codes[at] & mask] |= 1
        bases[node], taken[base] = base, taken[base] | 2
    return bases


@cython.final
cdef class Dictionary:
    """A word's cost is -2000 ln(its probability)."""
    cdef readonly object slots, costs
    cdef const uint64_t *edges
    cdef object wide_costs
    cdef const uint32_t *cost_of  # NEVER for a word that is not cut, and for the id -1
    cdef Buffer ways_back  # the edge that leads to each base, and then the one that ends each word
    cdef uint32_t mask, count

    def __cinit__(self, slots, costs):
        self.slots, self.costs, self.mask, self.count = slots, costs, slots.size - 1, costs.size
        self.ways_back, sizes = Buffer(), 2 ** np.arange(1, 23)
        if slots.dtype != np.uint64 or costs.dtype != np.uint16 or not costs.size or slots.size not in sizes:
            raise ValueError("its dictionary makes no sense")
        self.wide_costs = np.append(NEVER, np.where(costs == NO_PATH, np.uint32(NEVER), costs)).astype(np.uint32)
        self.edges, self.cost_of = <const uint64_t *>address(slots), <const uint32_t *>address(self.wide_costs) + 1
        cdef uint32_t *back = <uint32_t *>self.ways_back.zeroed(4 * (slots.size + costs.size + 1))
        cdef uint32_t at
        for at in range(self.mask + 1):
            if self.edges[at] >> 42 > self.mask or self.edges[at] & FIELD > self.count:
                raise ValueError("its dictionary names a word that is not there")
            back[self.edges[at] >> 42] = back[self.mask + 1 + (self.edges[at] & FIELD)] = at

    @staticmethod
    def of(words, costs=None):
        """Each of the distinct words has its place for an id."""
        cdef uint64_t code  # `ord` gives a C long, which has only 32 bits on Windows.
        edges, bases, nodes = {}, None, itertools.count(1)  # by node and character: the next node, and its word
        for id, word in enumerate(words, 1):
            edge = [0, 0]
            for character in <str>word:
                edge = edges.setdefault(edge[0], {}).setdefault(character, [next(nodes), 0])
            edge[1] = id
        size = 2 << (sum(map(len, edges.values())) * 3 // 4).bit_length()
        while size <= 1 << 22 and (bases := place_nodes(edges, size - 1)) is None:
            size *= 2
        if bases is None or len(words) >= FIELD:
            raise ValueError("too many words for a dictionary; the limit is about a million")
        slots = np.zeros(size, np.uint64)
        for node, base in bases.items():
            for character, (child, id) in edges[node].items():
                code = ord(character)
                slots[base + code & size - 1] = bases.get(child, LEAF) << 42 | code << 21 | id
        return Dictionary(slots, np.array(costs or [NO_PATH] * max(len(words), 1), np.uint16))

    def __reduce__(self):
        return Dictionary, (self.slots, self.costs)

    def __len__(self):
        return self.count

    cdef inline int follow(self, uint32_t *node, Py_UCS4 code) noexcept nogil:
        """From node 0 on, a character at a time. Gives the word that ends here, or -1; node is 0 at a dead end."""
        cdef uint64_t edge = self.edges[node[0] + <uint32_t>code & self.mask]
        edge &= -<uint64_t>(edge >> 21 & FIELD == <uint32_t>code)
        node[0] = edge >> 42
        return <int>(edge & FIELD) - 1

    cdef inline void expect(self, const uint16_t *codes, int length, bint is_second_round) noexcept nogil:
        """Most of a cut's time would go in waiting for its second and third edges."""
        cdef uint32_t node
        cdef int at
        for at in range(length - 1 - is_second_round):
            node = self.edges[codes[at] & self.mask] >> 42
            if is_second_round:
                prefetch_bytes(self.cost_of, 4 * self.follow(&node, codes[at + 1]), 1)
            prefetch_bytes(self.edges, 8 * (node + codes[at + 1 + is_second_round] & self.mask), 1)

    cdef int find(self, const Py_UCS4 *codes, int length) noexcept nogil:
        cdef uint32_t node = 0
        cdef int at, id = -1
        for at in range(length):
            id = self.follow(&node, codes[at])
            if not node:
                break
        return id

    cdef inline bint cuts(self, const Py_UCS4 *codes, int length) noexcept nogil:
        """Returns whether these characters are a word that a best path may take."""
        return self.cost_of[self.find(codes, length)] != NEVER

    cdef int spell(self, int id, Py_UCS4 *out) noexcept nogil:
        """Gives the length, which is at most LONGEST_ENTRY: a damaged trie may have a loop."""
        cdef const uint32_t *back = <const uint32_t *>self.ways_back.data
        cdef uint32_t edge = back[self.mask + 2 + id], base = 1
        cdef int at = LONGEST_ENTRY
        while base and at:
            at -= 1
            out[at] = self.edges[edge] >> 21 & FIELD
            base = edge - <uint32_t>out[at] & self.mask
            edge = back[base]
        memmove(out, out + at, 4 * (LONGEST_ENTRY - at))
        return LONGEST_ENTRY - at

    cdef inline uint64_t way(self, uint32_t *node, Py_UCS4 code, const Step *step, int length) noexcept nogil:
        """The word of this length as cost << 27 | 63 - length << 21 | id + 1, so that the best is the least."""
        cdef int64_t id = self.follow(node, code)
        node[0] += node[0] == 0
        return (<uint64_t>self.cost_of[id] << 27) + step[length].cost + (63 - length << 21) + id + 1

    cdef inline Step *best_path(self, const Py_UCS4 *codes, int length, Dictionary users,
                                Buffer room) except NULL nogil:
        return self.best_steps(codes, length, users, <Step *>room.reserve((length + 3) * sizeof(Step)))

    cdef Step *best_steps(self, const Py_UCS4 *codes, int length, Dictionary users, Step *steps) noexcept nogil:
        """For each character, the first word of the likeliest cut from there on. Two more codes must be readable."""
        cdef Step *step = steps + length
        cdef uint64_t best
        cdef uint32_t node
        cdef int most, size
        step[0].cost, codes = 0, codes + length
        step[1].cost = step[2].cost = <uint64_t>NEVER << 27
        for most in range(1, length + 1):
            step, codes, node = step - 1, codes - 1, 0
            best = step[1].cost + (<uint64_t>UNSEEN << 27 | 62 << 21)
            for size in range(1, 4):  # without a branch, so that the waits for memory overlap
                best = min(best, self.way(&node, codes[size - 1], step, size))
            size = 4
            while node > LEAF and size <= min(most, <int>LONGEST_ENTRY):
                best, size = min(best, self.way(&node, codes[size - 1], step, size)), size + 1
            step[0], node = Step(best >> 27 << 27, <int>(best & FIELD) - 1, 63 - (best >> 21 & 63), False), 0
            for size in range(1, most + 1 if users is not None else 0):
                best = (<uint64_t>users.cost_of[users.follow(&node, codes[size - 1])] << 27) + step[size].cost
                if best <= step.cost and best - step[size].cost < <uint64_t>NEVER << 27:
                    step[0] = Step(best, -1, size, True)
                if not node:
                    break
        return step

    def cost(self, str word not None):
        """Of its best cut."""
        room, codes = Buffer(), f"{word}\0\0".encode("utf-32-le")
        return self.best_path(<const Py_UCS4 *>address(codes), len(word), None, room).cost >> 27
