# Which word of one text is which word of another.
#
# A word that both texts hold equally often is aligned: its first occurrence with the first, and so on.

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


@cython.final
cdef class Alignment:
    """The left text is prepared once for any number of right ones."""
    cdef Text a, b
    cdef KeyMap places
    cdef Buffer left_buffer, right_buffer
    cdef Left *left
    cdef Right *right
    cdef bint crossed   # whether any two partners changed places
    cdef int flags_a, flags_b  # the flags of all the words of a text

    def __cinit__(self):
        self.left_buffer, self.right_buffer = buffers(2)
        self.places = KeyMap()

    cdef int set_left(self, const Text *a) except -1 nogil:
        cdef Left *left = <Left *>self.left_buffer.reserve(a.length * sizeof(Left))
        cdef Slot *slot
        cdef int i, first
        self.a, self.left, self.flags_a = a[0], left, 0
        self.places.clear(2 * a.length)
        for i in range(a.length):
            slot = self.places.insert(word_at(a, i).key)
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
        cdef Right *right = <Right *>self.right_buffer.reserve(b.length * sizeof(Right))
        cdef int i, j, first, last = -1, flags = 0
        cdef bint crossed = False
        for i in range(self.a.length):
            left[i].partner, left[i].count_right, left[i].cursor, left[i].scoped_right = -1, 0, i, False
        for j in range(b.length):
            first = self.places.probe(word_at(b, j).key).first - 1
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


cdef inline bint is_surplus(Alignment texts, bint of_left, int at) noexcept nogil:
    """Whether a text has this word more often than the other does."""
    cdef int first = texts.left[at].first if of_left else texts.right[at].first
    if of_left:
        return texts.left[first].count > texts.left[first].count_right
    return first < 0 or texts.left[first].count_right > texts.left[first].count
