# Finding a word's vector, or composing one.

cdef enum:
    LONGEST_PIECE = 24  # bytes: eight Chinese characters

LARGEST_INT8 = INT8_MAX_VALUE
cdef double[16][4] SIGNS  # of four bits, the lowest first
SIGNS = [signs[::-1] for signs in itertools.product((-1, 1), repeat=4)]


cdef inline bint is_continuation(char byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef inline bint is_chinese_lead(char byte) noexcept nogil:
    return 0xE3 <= <unsigned char>byte <= 0xE9 or <unsigned char>byte >= 0xF0  # emoji too


cdef void add_spelling(const char *word, size_t size, size_t dims, double *total) noexcept nogil:
    """Add a direction fixed by the string's trigrams of bytes, of about unit length.

    Strings that share no trigram come out nearly orthogonal, and a misspelling stays close.
    """
    cdef size_t at, d, k, i
    cdef uint32_t window = 0, bits
    cdef double step = 1 / sqrt(<double>(dims * (size + 1)))
    for at in range(size + 1):
        window = (window << 8 | (<unsigned char>word[at] if at < size else 0)) & 0xFFFFFF
        for d in range(dims // 32):
            bits = <uint32_t>(mix(mix(window, 32 * d), 0) >> 16)
            for k in range(8):
                for i in range(4):
                    total[32 * d + 4 * k + i] += step * SIGNS[bits >> 4 * k & 15][i]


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

    cdef void add_row(self, Py_ssize_t row, double *total) noexcept nogil:
        cdef const int8_t *values = <const int8_t *>self.rows + row * self.row_bytes
        cdef size_t d
        cdef int squares = 0
        for d in range(self.row_bytes):
            squares += values[d] * values[d]
        cdef double scale = self.lengths[row] / sqrt(max(squares, 1))
        for d in range(self.row_bytes):
            total[d] += scale * values[d]

    cdef float compose(self, const char *word, size_t size, char *out) noexcept nogil:
        """The sum of the longest known pieces, from the left. A Latin word or a number is one piece."""
        cdef double total[MOST_INT8_DIMS]
        cdef size_t dims = self.row_bytes, at = 0, end, shortest, d
        cdef Py_ssize_t row, pieces = 0
        cdef double largest = 0, squares = 0
        memset(total, 0, dims * sizeof(double))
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
                self.add_row(row, total)
            else:
                add_spelling(word + at, end - at, dims, total)
            at, pieces = end, pieces + 1
        for d in range(dims):
            largest = max(largest, fabs(total[d]))
            squares += total[d] * total[d]
        if largest == 0:
            return 0
        for d in range(dims):
            out[d] = <int8_t>rint(total[d] * (<int>INT8_MAX_VALUE / largest))
        return <float>sqrt(squares / pieces)
