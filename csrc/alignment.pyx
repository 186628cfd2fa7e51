"""Which word of one text is which word of another.

A word that both texts hold equally often is aligned: its first occurrence with the first, and so on.
"""
from pysim._core.encoded cimport SCOPE, marked, word_at
from pysim._core.memory cimport Slot, clear_map, insert, probe, release, reserve


cdef class Alignment:
    """The left text is prepared once for any number of right ones."""

    def __dealloc__(self):
        release(&self.places.buffer)
        release(&self.left_buffer)
        release(&self.right_buffer)

    cdef int set_left(self, const Text *a) except -1 nogil:
        cdef Left *left = <Left *>reserve(&self.left_buffer, a.length * sizeof(Left))
        cdef Slot *slot
        cdef int i, first
        self.a, self.left, self.flags_a = a[0], left, 0
        clear_map(&self.places, 2 * a.length)
        for i in range(a.length):
            slot = insert(&self.places, word_at(a, i).key)
            if slot.first:
                left[slot.second].next = i
            else:
                slot.first = i + 1
            slot.second, first = i, slot.first - 1
            left[i] = Left(first, -1, -1, 0, 0, 0, False, False)
            left[first].count += 1
            left[first].scoped |= marked(a, i, SCOPE)
            self.flags_a |= word_at(a, i).flags
        return 0

    cdef int align(self, const Text *b) except -1 nogil:
        cdef Left *left = self.left
        cdef Right *right = <Right *>reserve(&self.right_buffer, b.length * sizeof(Right))
        cdef int i, j, first, last = -1, flags = 0
        cdef bint crossed = False
        for i in range(self.a.length):
            left[i].partner, left[i].count_right, left[i].cursor, left[i].scoped_right = -1, 0, i, False
        for j in range(b.length):
            first = probe(&self.places, word_at(b, j).key).first - 1
            right[j] = Right(first, -1)
            flags |= word_at(b, j).flags
            if first >= 0:
                left[first].count_right += 1
                left[first].scoped_right |= marked(b, j, SCOPE)
        for j in range(b.length):
            first = right[j].first
            if first >= 0 and left[first].count == left[first].count_right:
                i = left[first].cursor
                left[first].cursor, left[i].partner, right[j].partner = left[i].next, j, i
                crossed |= i < last
                last = i
        self.b, self.right, self.crossed, self.flags_b = b[0], right, crossed, flags
        return 0
