from pysim._core.characters cimport CharacterSet
from pysim._core.cutter cimport Cutter
from pysim._core.encoded cimport Builder
from pysim._core.lexicon cimport Lexicon


cdef class Encoder:
    cdef readonly Cutter cutter
    cdef Lexicon lexicon
    cdef object find_negations
    cdef CharacterSet negators
    cdef bint by_characters

    cdef int add(self, Builder builder, list words) except -1
