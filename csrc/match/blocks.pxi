# A run of sentences, laid out for the vector primitives.

cdef enum:
    PADDING = 32  # tokens that a prefetch may read past the end


@cython.final
cdef class Block:
    """`ids` names each sentence to a sink."""
    cdef readonly Encoded encoded
    cdef readonly object ids
    cdef const View *view
    cdef const int64_t *id_at
    cdef const uint32_t *tokens
    cdef const float *weights  # of each token
    cdef Profiles profiles
    cdef Formula formula
    cdef Postings postings
    cdef size_t padded
    cdef Buffer buffer

    def __cinit__(self, Formula formula not None, Encoded encoded not None, ids):
        self.buffer = Buffer()
        formula.fusion.accept(&encoded.view)
        self.encoded, self.view, self.ids = encoded, &encoded.view, np.ascontiguousarray(ids, np.int64)
        self.id_at = <const int64_t *>address(self.ids, self.view.count * sizeof(int64_t))
        self.padded = round_up(self.view.count, TILE)
        cdef size_t count = self.view.offsets[self.view.count], padded = self.padded, i
        cdef float *fields = <float *>self.buffer.zeroed(4 * (4 * padded + 2 * count + PADDING))
        cdef float *weights = fields + 4 * padded
        cdef uint32_t *tokens = <uint32_t *>(weights + count)
        cdef Profile profile
        cdef Text text
        for i in range(padded):
            if i < self.view.count:
                text = text_at(self.view, i)
                profile = formula.profile(&text)
            fields[i], fields[padded + i] = profile.weight, profile.size
            fields[2 * padded + i], fields[3 * padded + i] = profile.order_scale, profile.stretch
        for i in range(count):
            tokens[i] = self.view.tokens[i] & TOKEN_ID
            weights[i] = self.view.words[tokens[i]].weight
        self.profiles = Profiles(fields, fields + padded, fields + 2 * padded, fields + 3 * padded)
        self.tokens, self.weights = tokens, weights
        self.formula = formula

    def add_postings(self):
        """What a block of columns needs. Call it before threads share the block as that."""
        if self.postings is None:
            self.postings = Postings(self.formula, self.encoded)

    def __len__(self):
        return self.view.count
