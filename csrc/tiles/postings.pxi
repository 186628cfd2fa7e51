# The form and order sums of a tile of rows with a block of columns, a run of the columns at a time.

cdef enum:
    PLANE_FROM = 16  # a feature that one sentence in so many has gets a plane: a value for every sentence

cdef struct Posting:
    uint32_t column
    float value

cdef struct Progress:  # of a row, in one of its features
    const Posting *at
    const float *plane
    float value
    bint is_order


@cython.final
cdef class Postings:
    """For each feature, a plane; or the sentences of a block that have it, in order, and then one of the column END."""
    cdef KeyMap lists  # where a feature's postings start, and how many it has; or its plane, and -1
    cdef Buffer buffer, plane_room
    cdef size_t columns

    def __cinit__(self, Formula formula not None, Tokens block not None, size_t start, size_t count,
                  bint is_relevance):
        self.columns, self.lists, (self.buffer, self.plane_room) = count, KeyMap(), buffers(2)
        cdef Features features = Features(formula)
        cdef Sides sides = Sides()
        cdef Buffer found_room = Buffer(), end_room = Buffer()
        cdef size_t *ends = <size_t *>end_room.reserve(count * sizeof(size_t))
        cdef size_t column, i, total = 0, plane_count = 0
        cdef Feature *found = NULL
        cdef Text text
        cdef Slot *slot
        cdef Posting *postings
        cdef float *planes
        with nogil:
            self.lists.clear(block.offsets[start + count] - block.offsets[start])
            for column in range(count):
                text = block.text(start + column)
                list_offered(features, sides, &text) if is_relevance else features.extract(&text)
                found = <Feature *>found_room.reserve((total + features.count) * sizeof(Feature))
                for i in range(features.count):
                    if features.items[i].value:
                        found[total], total = features.items[i], total + 1
                        self.lists.insert(features.items[i].key).second += 1
                ends[column] = total
            postings, total = <Posting *>self.buffer.reserve((total + self.lists.count) * sizeof(Posting)), 0
            for slot in self.lists.slots[:self.lists.mask + 1]:
                if slot.second * PLANE_FROM > max(count, <size_t>TILE):
                    slot.first, slot.second, plane_count = <int32_t>plane_count, -1, plane_count + 1
                elif slot.key:
                    postings[total + slot.second] = Posting(END, 0)
                    slot.first, total, slot.second = <int32_t>total, total + slot.second + 1, 0
            planes = <float *>self.plane_room.zeroed(plane_count * count * sizeof(float))
            for column in range(count):
                for i in range(ends[column - 1] if column else 0, ends[column]):
                    slot = self.lists.probe(found[i].key)
                    if slot.second < 0:
                        planes[slot.first * count + column] = found[i].value
                    else:
                        postings[slot.first + slot.second] = Posting(<uint32_t>column, found[i].value)
                        slot.second += 1


@cython.final
cdef class Overlaps:
    """One thread's, for up to TILE rows."""
    cdef const Kernels *kernels
    cdef Features features
    cdef Buffer room
    cdef size_t starts[64 + 1]  # of each row's features

    def __cinit__(self, Formula formula not None):
        self.kernels, self.features, self.room = active_kernels(), Features(formula), Buffer()

    cdef int set_row(self, size_t row, Postings postings) except -1 nogil:
        """From the `features`; the rows in order, from 0."""
        cdef size_t i, count = self.starts[row]
        cdef const Slot *slot
        cdef Progress *out = <Progress *>self.room.reserve((count + self.features.count + 1) * sizeof(Progress))
        for i in range(self.features.count):
            slot = postings.lists.probe(self.features.items[i].key)
            out[count] = Progress(NULL, NULL, self.features.items[i].value, i >= self.features.form_count)
            if slot.second < 0:
                out[count].plane = <const float *>postings.plane_room.data + slot.first * postings.columns
            else:
                out[count].at = <const Posting *>postings.buffer.data + slot.first
            count += slot.key != 0
        self.starts[row + 1] = count
        return 0

    cdef void add(self, size_t row, uint32_t start, uint32_t stop, int32_t *shared, int32_t *order) noexcept nogil:
        """The next columns, whose sums stand from 0."""
        cdef Progress *features = <Progress *>self.room.data
        cdef Progress *feature
        cdef const Posting *at
        cdef float value
        for feature in features[self.starts[row]:self.starts[row + 1]]:
            if feature.at:
                prefetch_bytes(feature.at, 0, 128)
            else:
                self.kernels.add_overlap(feature.plane + start, stop - start, feature.value, feature.is_order,
                                         order if feature.is_order else shared)
        for feature in features[self.starts[row]:self.starts[row + 1]]:
            at, value = feature.at, feature.value
            if at == NULL:
                continue
            if feature.is_order:
                while at.column < stop:
                    order[at.column - start] += order_product(value, at.value)
                    at += 1
            else:
                while at.column < stop:
                    shared[at.column - start] += <int32_t>min(value, at.value)
                    at += 1
            feature.at = at
