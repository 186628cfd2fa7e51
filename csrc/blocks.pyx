"""A run of sentences, laid out for the vector primitives."""
import numpy as np

from pysim._core.encoded cimport Text, text_at
from pysim._core.kernels cimport TILE, TOKEN_ID, Profile
from pysim._core.memory cimport address, release, round_up, zeroed

cdef enum:
    PADDING = 32  # tokens that a prefetch may read past the end


cdef class Block:
    """`ids` names each sentence to a sink."""

    def __cinit__(self, Formula formula not None, Encoded encoded not None, ids):
        formula.fusion.accept(&encoded.view)
        self.encoded, self.view, self.ids = encoded, &encoded.view, np.ascontiguousarray(ids, np.int64)
        self.id_at = <const int64_t *>address(self.ids, self.view.count * sizeof(int64_t), False)
        self.padded = round_up(self.view.count, TILE)
        cdef size_t count = self.view.offsets[self.view.count], padded = self.padded, i
        cdef float *fields = <float *>zeroed(&self.buffer, 4 * (4 * padded + 2 * count + PADDING))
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

    def __dealloc__(self):
        release(&self.buffer)

    def __len__(self):
        return self.view.count
