cimport cython

from pysim._core.characters cimport Characters, CharacterSet

cpdef enum:
    LONGEST_TEXT = 100000  # characters


@cython.final
cdef class Cutter:
    cdef Characters characters
    cdef object tokenizer, is_word, read_numerals
    cdef bint short_words
    cdef set user_words, compounds
    cdef dict user_lengths
    cdef CharacterSet numerals, firsts, seconds  # the last two of the compounds

    cdef list cut_all(self, list texts)
    cdef list draft(self, text, list runs)
    cdef int kind(self, str text, Py_ssize_t at) except -1
    cdef int add_ready(self, str word, list words) except -1
    cdef int add_text(self, str text, list words, list runs) except -1
    cdef int add_plain(self, str text, list words, list runs) except -1
    cdef Py_ssize_t add_chinese(self, list pieces, Py_ssize_t start, list words) except -1
    cdef Py_ssize_t user_word_end(self, str text, Py_ssize_t at) except -1
    cdef Py_ssize_t number_end(self, str text, Py_ssize_t at) except -1
    cdef bint is_minus(self, str text, Py_ssize_t at) except -1
