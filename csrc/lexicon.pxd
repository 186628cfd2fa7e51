from libc.stdint cimport uint64_t

from pysim._core.kernels cimport Word
from pysim._core.memory cimport Buffer, KeyMap, mix
from pysim._core.strings cimport Strings
from pysim._core.wordvectors cimport VectorTable

# Saved indexes hold these values.
cpdef enum Flag:
    STOP = 1
    NUMBER = 2
    COORDINATOR = 4  # 和: what it joins may change places
    NO_PARTY = 8     # cannot play a role
    NO_PIVOT = 16    # words may change places around it freely
    MARKER = 32      # 从, 把: names the role of the next word
    PASSIVE = 64
    CONVERSE = 128   # 比, 输给: the opposite word with the parties exchanged says the same
    FAILURE = 256    # 失败, 禁止: says what a negation says
    OBJECT_MARKER = 512  # 把


cdef class Lexicon:
    cdef readonly VectorTable vectors
    cdef dict entries, rules, weights, synonyms, character_poles
    cdef str modifiers
    cdef Strings idf_words
    cdef object idf_array
    cdef const float *idf
    cdef double idf_power, length_power
    cdef KeyMap recent  # a word's place among the records + 1
    cdef Buffer records

    cdef int look_up(self, str word, uint64_t spelling, Word *out, char *vector) except -1
    cdef int describe(self, str word, uint64_t spelling, Word *out, char *vector) except -1
    cdef int add_poles(self, str word, tuple poles, Word *out) except -1


cdef inline uint64_t spelling_of(str word) noexcept:
    cdef uint64_t state = mix(0, 1)
    cdef Py_UCS4 code
    for code in word:
        state = mix(state, code)
    return state
