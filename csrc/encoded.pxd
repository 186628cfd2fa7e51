from libc.stdint cimport int64_t, uint32_t

from pysim._core.kernels cimport MARK_SHIFT, TOKEN_ID, Sentence, Word
from pysim._core.memory cimport Buffer, KeyMap

# What a token's high bits say of its place. Saved indexes hold these values.
cpdef enum Mark:
    DIRECT = 1        # negated outright, as 贵 is in 不贵
    TARGET = 2        # what a negation is about
    SCOPE = 4         # within a negation's reach
    CLAUSE_START = 8

cdef struct View:
    const Word *words
    const char *vectors
    const uint32_t *tokens
    const int64_t *offsets
    const Sentence *sentences
    size_t vocabulary, count, row_bytes

cdef struct Text:
    const View *view
    const uint32_t *tokens
    const Sentence *sentence
    int length


cdef class Encoded:
    cdef View view
    cdef readonly dict arrays
    cdef float greatest_weight


cdef class Builder:
    cdef View view
    cdef Buffer words, vectors, tokens, offsets, sentences
    cdef KeyMap ids

    cdef int reset(self, size_t row_bytes) except -1 nogil
    cdef Word *new_word(self) except NULL nogil
    cdef uint32_t *new_sentence(self, size_t most_tokens) except NULL nogil
    cdef int copy(self, const Text *text) except -1 nogil


cdef inline Text text_at(const View *view, size_t i) noexcept nogil:
    return Text(view, view.tokens + view.offsets[i], view.sentences + i, <int>(view.offsets[i + 1] - view.offsets[i]))


cdef inline const Word *word_at(const Text *text, int at) noexcept nogil:
    return text.view.words + (text.tokens[at] & TOKEN_ID)


cdef inline const char *vector_at(const Text *text, int at) noexcept nogil:
    return text.view.vectors + (text.tokens[at] & TOKEN_ID) * text.view.row_bytes


cdef inline bint marked(const Text *text, int at, int mark) noexcept nogil:
    return (text.tokens[at] >> MARK_SHIFT & mark) != 0
