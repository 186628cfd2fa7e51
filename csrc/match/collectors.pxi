# Where scores go when no matrix is wanted. Threads may share a sink, and even a row.


cdef inline bint worse(float score, int64_t id, float other_score, int64_t other_id) noexcept nogil:
    return score < other_score or (score == other_score and id > other_id)


cdef enum:
    SINK_RUN = 256  # scores that a sink's threshold is held fixed for


@cython.final
cdef class Best:
    """The k best of each row, as a heap with the worst on top. A free place has the score -1.

    Scores above `ceiling` count as that, so with the cutoff for a ceiling the lowest ids that reach it are kept.
    """
    cdef readonly object ids, scores
    cdef size_t rows, k
    cdef float cutoff, ceiling
    cdef PyThread_type_lock lock  # if threads share a row
    cdef int64_t *id_at
    cdef float *score_at

    def __cinit__(self, size_t rows, size_t k, float cutoff, float ceiling=1, bint shares_rows=False):
        if k == 0:
            raise ValueError("k must be positive")
        self.rows, self.k, self.cutoff, self.ceiling = rows, k, cutoff, ceiling
        self.lock = PyThread_allocate_lock() if shares_rows else NULL
        if shares_rows and not self.lock:
            raise MemoryError()
        self.ids, self.scores = np.full((rows, k), -1, np.int64), np.full((rows, k), -1, np.float32)
        self.id_at, self.score_at = <int64_t *>address(self.ids, 0, True), <float *>address(self.scores, 0, True)

    cdef inline float least(self, size_t row) noexcept nogil:
        """No lower score can matter to this row."""
        return max(self.cutoff, self.score_at[row * self.k])

    def __dealloc__(self):
        if self.lock:
            PyThread_free_lock(self.lock)

    cdef inline void hold(self, bint holds) noexcept nogil:
        if self.lock and holds:
            PyThread_acquire_lock(self.lock, True)
        elif self.lock:
            PyThread_release_lock(self.lock)

    cdef inline bint wants(self, size_t row, int64_t id) noexcept nogil:
        if self.score_at[row * self.k] < self.ceiling:
            return True
        self.hold(True)
        cdef bint is_earlier = id < self.id_at[row * self.k]
        self.hold(False)
        return is_earlier

    cdef inline void offer(self, size_t row, int64_t id, float score) noexcept nogil:
        if score >= self.least(row):
            self.hold(True)
            self.push(row, id, min(score, self.ceiling))
            self.hold(False)

    cdef void push(self, size_t row, int64_t id, float score) noexcept nogil:
        cdef int64_t *ids = self.id_at + row * self.k
        cdef float *scores = self.score_at + row * self.k
        cdef size_t at = 0, child = 1
        if not worse(scores[0], ids[0], score, id):
            return
        while child < self.k:
            if child + 1 < self.k and worse(scores[child + 1], ids[child + 1], scores[child], ids[child]):
                child += 1
            if not worse(scores[child], ids[child], score, id):
                break
            scores[at], ids[at] = scores[child], ids[child]
            at, child = child, 2 * child + 1
        scores[at], ids[at] = score, id
