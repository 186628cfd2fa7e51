# Finding a word's vector, or composing one.

cdef enum:
    LONGEST_PIECE = 24  # bytes: eight Chinese characters

LARGEST_INT8 = INT8_MAX_VALUE


def check_int8(rows):
    if rows.min(initial=0) < -LARGEST_INT8 or rows.max(initial=0) > LARGEST_INT8:
        raise ValueError(f"a vector holds a number beyond ±{LARGEST_INT8}")


cdef inline bint is_continuation(char byte) noexcept:
    return byte & 0xC0 == 0x80


cdef inline bint is_chinese_lead(char byte) noexcept:
    return 0xE3 <= <unsigned char>byte <= 0xE9 or <unsigned char>byte >= 0xF0  # emoji too


cdef void add_spelling(const char *word, size_t size, size_t dims, double *total) noexcept:
    """Add a direction fixed by the string's trigrams of bytes, of about unit length.

    Strings that share no trigram come out nearly orthogonal, and a misspelling stays close.
    """
    cdef size_t at, d
    cdef uint64_t window = 0, bits = 0
    cdef double step = 1 / sqrt(<double>(dims * (size + 1)))
    for at in range(size + 1):
        window = (window << 8 | (<unsigned char>word[at] if at < size else 0)) & 0xFFFFFF
        for d in range(dims):
            if d % 32 == 0:
                bits = mix(mix(window, d), 0) >> 16
            total[d] += step * (2 * <int>(bits >> d % 32 & 1) - 1)


@cython.final
cdef class VectorTable:
    """Rows are int8, or float32 of unit length, padded with zeros to a multiple of 64 bytes.

    `lengths` are relative to the median. Only an int8 table composes words that it lacks.
    """
    cdef readonly size_t row_bytes
    cdef readonly bint quantised
    cdef Strings words, aliases
    cdef list arrays
    cdef const char *rows
    cdef const float *lengths
    cdef const int *alias_rows

    def __cinit__(self, Strings words not None, rows, lengths, Strings aliases not None, alias_rows):
        self.words, self.aliases = words, aliases
        self.arrays = [rows, np.ascontiguousarray(lengths, np.float32), np.ascontiguousarray(alias_rows, np.intc)]
        self.quantised = rows.dtype == np.int8
        if rows.ndim != 2 or len(rows) != len(words) or not (self.quantised or rows.dtype == np.float32):
            raise ValueError("its vectors do not match its words")
        self.row_bytes = rows.shape[1] * rows.itemsize
        if self.row_bytes % 64 or (self.quantised and self.row_bytes > MOST_INT8_DIMS):
            raise ValueError(f"its vectors cannot have {rows.shape[1]} columns")
        if self.quantised:
            check_int8(rows)
        if ((self.arrays[2] < 0) | (self.arrays[2] >= len(words))).any():
            raise ValueError("it names a vector that is not there")
        if not (np.isfinite(self.arrays[1]) & (self.arrays[1] > 0)).all():
            raise ValueError("a vector's length is not a positive number")
        self.rows = <const char *>address(rows)
        self.lengths = <const float *>address(self.arrays[1], len(words) * sizeof(float))
        self.alias_rows = <const int *>address(self.arrays[2], len(aliases) * sizeof(int))

    def vector(self, str word not None):
        """The word's stored or composed row and its length; the length is 0 if there is none."""
        cdef bytes encoded = word.encode("utf-8", "surrogatepass")
        row = np.empty(self.arrays[0].shape[1], self.arrays[0].dtype)
        return row, self.fetch(encoded, len(encoded), <char *>address(row, self.row_bytes, True))

    cdef Py_ssize_t row_of(self, const char *word, size_t size) except -2:
        cdef Py_ssize_t row = self.words.locate(word, size)
        if row < 0 and self.aliases.count:
            row = self.aliases.locate(word, size)
            return self.alias_rows[row] if row >= 0 else -1
        return row

    cdef float fetch(self, const char *word, size_t size, char *out) except -1:
        cdef Py_ssize_t row = self.row_of(word, size)
        if row >= 0:
            memcpy(out, self.rows + row * self.row_bytes, self.row_bytes)
            return self.lengths[row]
        memset(out, 0, self.row_bytes)
        return self.compose(word, size, out) if self.quantised and size else 0

    cdef int add_row(self, Py_ssize_t row, double *total) except -1:
        cdef const int8_t *values = <const int8_t *>self.rows + row * self.row_bytes
        cdef size_t d
        cdef int squares = 0
        for d in range(self.row_bytes):
            squares += values[d] * values[d]
        cdef double scale = self.lengths[row] / sqrt(max(squares, 1))
        for d in range(self.row_bytes):
            total[d] += scale * values[d]
        return 0

    cdef float compose(self, const char *word, size_t size, char *out) except -1:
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
                row = -1 if end < size and is_continuation(word[end]) else self.row_of(word + at, end - at)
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
