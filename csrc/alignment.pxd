from pysim._core.encoded cimport Text
from pysim._core.memory cimport Buffer, KeyMap

cdef struct Finding:
    bint found
    int a, b  # a place in each text to show, or -1

cdef struct Left:
    int first, next   # the first and the next place of the same word
    int partner       # its place in the right text, or -1
    # Kept at a word's first place:
    int count, count_right, cursor
    bint scoped, scoped_right  # whether any occurrence is within a negation's reach

cdef struct Right:
    int first    # the same word's first place in the left text, or -1
    int partner


cdef class Alignment:
    cdef Text a, b
    cdef KeyMap places
    cdef Buffer left_buffer, right_buffer
    cdef Left *left
    cdef Right *right
    cdef bint crossed   # whether any two partners changed places
    cdef int flags_a, flags_b  # the flags of all the words of a text

    cdef int set_left(self, const Text *a) except -1 nogil
    cdef int align(self, const Text *b) except -1 nogil


cdef inline bint is_surplus(Alignment texts, bint of_left, int at) noexcept nogil:
    """Whether a text has this word more often than the other does."""
    cdef int first = texts.left[at].first if of_left else texts.right[at].first
    if of_left:
        return texts.left[first].count > texts.left[first].count_right
    return first < 0 or texts.left[first].count_right > texts.left[first].count
