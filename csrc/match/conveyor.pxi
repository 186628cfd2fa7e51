# Hands batches of pairs from the thread that cuts them to threads that score them.
#
# The scoring threads never take the GIL on the way. A thread that waited for it would starve, and slow the
# cutting thread too, because the tokenizer drops and retakes it too quickly for anyone else to get it.

cdef struct Batch:
    PyThread_type_lock ready  # held until the batch is there
    const View *view          # NULL if it never came
    float *scores


@cython.final
cdef class Conveyor:
    """A batch of n pairs is an Encoded of the n left texts and then the n right ones."""
    cdef Buffer buffer
    cdef Batch *batches
    cdef size_t size, count
    cdef list kept

    def __cinit__(self, size_t size):
        self.buffer = Buffer()
        self.batches, self.kept = <Batch *>self.buffer.zeroed(size * sizeof(Batch)), []
        while self.size < size:
            self.batches[self.size].ready = PyThread_allocate_lock()
            if self.batches[self.size].ready == NULL:
                raise MemoryError
            PyThread_acquire_lock(self.batches[self.size].ready, WAIT_LOCK)
            self.size += 1

    def __dealloc__(self):
        cdef size_t at
        for at in range(self.size):
            PyThread_free_lock(self.batches[at].ready)

    def put(self, Encoded texts not None, out):
        if self.count == self.size:
            raise ValueError("the conveyor is full")
        self.batches[self.count].scores = <float *>address(out, texts.view.count // 2 * sizeof(float), True)
        self.batches[self.count].view = &texts.view
        self.kept.append((texts, out))
        self.count += 1
        PyThread_release_lock(self.batches[self.count - 1].ready)

    def close(self):
        """No more will come. The scoring threads wait until this is called."""
        while self.count < self.size:
            self.count += 1
            PyThread_release_lock(self.batches[self.count - 1].ready)

    def score(self, PairScorer scorer not None, size_t first, size_t step):
        """Batches `first`, `first + step` and so on, each as soon as it is there."""
        cdef Batch *batch
        cdef Text a, b
        cdef size_t i
        with nogil:
            while first < self.size:
                batch = self.batches + first
                PyThread_acquire_lock(batch.ready, WAIT_LOCK)
                PyThread_release_lock(batch.ready)
                for i in range(batch.view.count // 2 if batch.view else 0):
                    a, b = text_at(batch.view, i), text_at(batch.view, batch.view.count // 2 + i)
                    scorer.set_left(&a)
                    batch.scores[i] = <float>scorer.score(&b)
                first += step
