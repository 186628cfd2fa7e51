# Finding a word's vector, or composing one.

cdef enum:
    LONGEST_PIECE = 24  # bytes: eight Chinese characters

cdef double AS_TYPED = 0.3  # of a typo's own vector, beside the whole of its word's
cdef double UNKNOWN = 0.85  # of a direction of its own, beside its characters, for a word that has no other pieces

LARGEST_INT8, MOST_INT8_DIMENSIONS = INT8_MAX_VALUE, MOST_INT8_DIMS
cdef double[16][4] SIGNS  # of four bits, the lowest first
SIGNS = [signs[::-1] for signs in itertools.product((-1, 1), repeat=4)]


cdef inline bint is_continuation(char byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef inline bint is_chinese_lead(char byte) noexcept nogil:
    return 0xE3 <= <unsigned char>byte <= 0xE9 or <unsigned char>byte >= 0xF0  # emoji too


cdef void add_direction_of(uint64_t key, size_t dims, double length, double *total) noexcept nogil:
    """Those of different keys are nearly orthogonal."""
    cdef size_t d, k, i
    cdef uint32_t bits
    length /= sqrt(<double>dims)
    for d in range(dims // 32):
        bits = <uint32_t>(mix(mix(key, 32 * d), 0) >> 16)
        for k in range(8):
            for i in range(4):
                total[32 * d + 4 * k + i] += length * SIGNS[bits >> 4 * k & 15][i]


cdef void add_spelling(const char *word, size_t size, size_t dims, double *total) noexcept nogil:
    """Of about unit length, from the string's trigrams of bytes, so that a misspelling stays close."""
    cdef uint32_t window = 0
    cdef size_t at
    for at in range(size + 1):
        window = (window << 8 | (<unsigned char>word[at] if at < size else 0)) & 0xFFFFFF
        add_direction_of(window, dims, 1 / sqrt(<double>size + 1), total)


cdef void add_direction(const char *vector, size_t dims, double length, double *total) noexcept nogil:
    cdef const int8_t *values = <const int8_t *>vector
    cdef size_t d
    cdef int squares = 0
    for d in range(dims):
        squares += values[d] * values[d]
    length /= sqrt(max(squares, 1))
    for d in range(dims):
        total[d] += length * values[d]


cdef double length_of(const double *total, size_t dims) noexcept nogil:
    cdef double squares = 0
    cdef size_t d
    for d in range(dims):
        squares += total[d] * total[d]
    return sqrt(squares)


cdef void quantise(const double *total, size_t dims, char *out) noexcept nogil:
    cdef double largest = 1e-30
    cdef size_t d
    for d in range(dims):
        largest = max(largest, fabs(total[d]))
    for d in range(dims):
        out[d] = <int8_t>rint(total[d] * (<int>INT8_MAX_VALUE / largest))


@cython.final
cdef class VectorTable:
    """Rows are int8, or float32 of unit length, padded with zeros to a multiple of 64 bytes.

    `lengths` are relative to the median. Only an int8 table composes words that it lacks.
    """
    cdef readonly size_t row_bytes
    cdef readonly bint composes
    cdef readonly Names names
    cdef list arrays
    cdef const char *rows
    cdef const char *zeros
    cdef const float *lengths

    def __cinit__(self, Names names not None, rows, lengths):
        self.names, self.composes = names, rows.dtype == np.int8
        if rows.ndim != 2 or len(rows) != len(names.words) or not (self.composes or rows.dtype == np.float32):
            raise ValueError("its vectors do not match its words")
        self.row_bytes = rows.shape[1] * rows.itemsize
        if self.row_bytes % 64 or self.row_bytes > (MOST_INT8_DIMS if self.composes else 1 << 16):
            raise ValueError(f"its vectors cannot have {rows.shape[1]} columns")
        if self.composes and (rows.min(initial=0) < -LARGEST_INT8 or rows.max(initial=0) > LARGEST_INT8):
            raise ValueError(f"a vector holds a number beyond ±{LARGEST_INT8}")
        self.arrays = [rows, np.ascontiguousarray(lengths, np.float32), np.zeros(self.row_bytes // 4 + 1, np.float32)]
        if not (np.isfinite(self.arrays[1]) & (self.arrays[1] > 0)).all():
            raise ValueError("a vector's length is not a positive number")
        self.rows, self.zeros = <const char *>address(rows), <const char *>address(self.arrays[2])
        self.lengths = <const float *>address(self.arrays[1], len(rows) * sizeof(float))

    def vector(self, str word not None):
        """The word's stored or composed row and its length; the length is 0 if there is none."""
        cdef bytes encoded = word.encode("utf-8", "surrogatepass")
        cdef char room[MOST_INT8_DIMS]
        cdef const char *row
        cdef float length = self.fetch(encoded, len(encoded), &row, room)
        return np.frombuffer(row[:self.row_bytes], self.arrays[0].dtype), length

    cdef float fetch(self, const char *word, size_t size, const char **vector, char *room) noexcept nogil:
        cdef Py_ssize_t row = self.names.row_of(word, size)
        cdef float length = self.lengths[row] if row >= 0 else self.compose(word, size, room) if self.composes else 0
        vector[0] = self.rows + row * self.row_bytes if row >= 0 else <const char *>room if length else self.zeros
        return length

    cdef const char *hedge(self, const char *meant, const char *typed, size_t size, char *out) noexcept nogil:
        """A typo costs a little, and a false guess keeps something of what was typed."""
        cdef double total[MOST_INT8_DIMS]
        memset(total, 0, self.row_bytes * sizeof(double))
        add_direction(meant, self.row_bytes, 1, total)
        self.compose(typed, size, out)
        add_direction(out, self.row_bytes, AS_TYPED, total)
        quantise(total, self.row_bytes, out)
        return out

    cdef float compose(self, const char *word, size_t size, char *out) noexcept nogil:
        """The sum of the longest known pieces, from the left. A Latin word or a number is one piece."""
        cdef double total[MOST_INT8_DIMS]
        cdef size_t dims = self.row_bytes, at = 0, end, shortest
        cdef Py_ssize_t row, pieces = 0
        cdef bint by_characters = True
        memset(total, 0, dims * sizeof(double))
        # Two URLs of one site are spelt alike, and name different things.
        if is_hyperlink(word, size) or is_link_target(word, size):
            add_direction_of(hash_bytes(word, size), dims, 1, total)
            quantise(total, dims, out)
            return 1
        while at < size:
            shortest = at + 1
            while shortest < size and (is_continuation(word[shortest])
                                       or not (is_chinese_lead(word[at]) or is_chinese_lead(word[shortest]))):
                shortest += 1
            end = max(shortest, min(size, at + LONGEST_PIECE)) if is_chinese_lead(word[at]) else shortest
            while True:
                row = -1 if end < size and is_continuation(word[end]) else self.names.row_of(word + at, end - at)
                if row >= 0 or end == shortest:
                    break
                end -= 1
            if row >= 0:
                add_direction(self.rows + row * dims, dims, self.lengths[row], total)
            else:
                add_spelling(word + at, end - at, dims, total)
            by_characters &= end == shortest and is_chinese_lead(word[at])
            at, pieces = end, pieces + 1
        cdef double length = length_of(total, dims)
        if by_characters and pieces > 1:  # two names are not alike for having characters that are
            add_direction_of(hash_bytes(word, size), dims, UNKNOWN * length, total)
        quantise(total, dims, out)
        return <float>(length / sqrt(max(pieces, 1)))
