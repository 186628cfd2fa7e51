from pysim._core.strings cimport Strings


cdef class VectorTable:
    cdef readonly size_t row_bytes
    cdef readonly bint quantised
    cdef Strings words, aliases
    cdef list arrays
    cdef const char *rows
    cdef const float *lengths
    cdef const int *alias_rows

    cdef Py_ssize_t row_of(self, const char *word, size_t size) except -2
    cdef float fetch(self, const char *word, size_t size, char *out) except -1
    cdef float compose(self, const char *word, size_t size, char *out) except -1
    cdef int add_row(self, Py_ssize_t row, double *total) except -1
