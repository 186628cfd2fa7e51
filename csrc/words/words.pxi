# Words' records outside the lexicon.

@cython.final
cdef class Words:
    """Records in a row: of the words that a model's dictionary lacks, or a kernel's working copy of any."""
    cdef Lexicon lexicon
    cdef Buffer records, vectors, blob, ends
    cdef KeyMap places
    cdef Word *at
    cdef size_t count, vector_bytes, blob_bytes

    def __cinit__(self, Lexicon lexicon not None):
        self.records, self.vectors, self.blob, self.ends = buffers(4)
        self.lexicon, self.places = lexicon, KeyMap()

    def __len__(self):
        return self.count

    cdef inline int clear(self) except -1 nogil:
        self.count = self.vector_bytes = self.blob_bytes = 0
        return self.places.clear(16)

    cdef int add(self, const char *text, size_t size, const Word *known, bint packs) except -1 nogil:
        """A copy of a known record, or else a new one. With `packs`, its vector is copied beside the others."""
        cdef size_t i, row_bytes = self.lexicon.vectors.row_bytes, before = <size_t>self.vectors.data
        cdef char *room = <char *>self.vectors.reserve(self.vector_bytes + row_bytes) + self.vector_bytes
        self.at = <Word *>self.records.reserve((self.count + 1) * sizeof(Word))
        for i in range(self.count if before != <size_t>self.vectors.data else 0):  # the vectors have moved
            if <size_t>self.at[i].vector - before < self.vector_bytes:
                self.at[i].vector = self.vectors.data + (<size_t>self.at[i].vector - before)
        cdef Word *word = self.at + self.count
        if known:
            word[0] = known[0]
        else:
            self.lexicon.describe(text, size, word, room)
        if packs and word.vector != room:
            word.vector = <const char *>memcpy(room, word.vector, row_bytes)
        self.count, self.vector_bytes = self.count + 1, self.vector_bytes + row_bytes * (word.vector == room)
        return 0

    cdef inline int place_of(self, const Word *word) except -1 nogil:
        """Of its copy here."""
        cdef Slot *slot = self.places.insert(mix(0, <uintptr_t>word))
        if slot.first == 0:
            slot.first = <int>self.count + 1
            self.add(NULL, 0, word, False)
        return slot.first - 1

    cdef int intern(self, const char *text, size_t size, Words source, int place=0) except -1 nogil:
        """The place of a word, which is kept with its spelling. A `source` has its record already, at `place`."""
        cdef Slot *slot = self.places.insert(hash_bytes(text, size))
        if slot.first == 0:
            if self.count == OVERFLOW - 1:
                with gil:
                    raise ValueError(f"more than {OVERFLOW:,} words that the model lacks; work in smaller batches")
            memcpy(<char *>self.blob.reserve(self.blob_bytes + size) + self.blob_bytes, text, size)
            self.blob_bytes += size
            (<int64_t *>self.ends.reserve(8 * (self.count + 2)))[0] = 0
            (<int64_t *>self.ends.data)[self.count + 1] = self.blob_bytes
            self.add(text, size, NULL if source is None else source.at + place, source is not None and (
                <size_t>source.at[place].vector - <size_t>source.vectors.data < source.vector_bytes))
            slot.first = <int>self.count
        return slot.first - 1
