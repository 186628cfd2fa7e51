cimport cython
from libc.stdint cimport uint8_t, uint32_t

from pysim._core.memory cimport Buffer

cpdef enum Kind:
    SKIP = 0   # spaces and most punctuation
    BREAK = 1  # punctuation that ends a clause
    HAN = 2
    LETTER = 3
    DIGIT = 4
    SYMBOL = 5  # emoji, currency and mathematical signs: a word each

cdef struct Character:
    uint32_t folded  # 0 where folding depends on the neighbours, or gives no single character
    uint8_t kind


cdef class Characters:
    cdef object describe_page, fold_slowly
    cdef Character *pages[0x1100]
    cdef Buffer buffer

    cdef Character *load_page(self, uint32_t page) except NULL
    cpdef str fold(self, str text)


@cython.final
cdef class CharacterSet:
    cdef uint8_t bits[0x2000]

    cdef list places_in(self, list words)

    cdef inline bint has(self, uint32_t code) noexcept:
        return self.bits[code >> 3 & 0x1FFF] >> (code & 7) & 1


cdef inline const Character *character(Characters table, uint32_t code) except NULL:
    cdef Character *page = table.pages[code >> 8]
    if page == NULL:
        page = table.load_page(code >> 8)
    return page + (code & 255)


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x3400 <= code < 0xA000 or 0x20000 <= code < 0x40000 or code == 0x3007
