# Blocking by identifiers: short texts with as many numbers and links as each other, but other ones, are in conflict.
#
# Above the threshold that such a conflict leaves, two of them need no score. A text's shape says how many identifiers
# it has. The commonest shapes are numbered as groups, and within a group, texts with equal identifiers form a class.

cdef enum:
    MOST_GROUPS = 16  # group 0 is for the texts whose identifiers decide nothing
    ONE_NUMBER = 1    # in a shape; a text that is judged whole has fewer than 256 of either
    ONE_LINK = 1 << 8
    RESTATED_SHIFT = 16  # above the counts is a hash of the numbers as they were written, where those were converted


cdef bint has_own_number(const Text *text, const Text *other) noexcept nogil:
    """Returns whether one of a text's words is a number that the other lacks, also among its alternative tokens."""
    cdef int at, i
    for at in range(count_words(text)):
        if flagged(text, at, NUMBER):
            for i in range(other.length):
                if word_at(other, i).key == word_at(text, at).key:
                    break
            else:
                return True
    return False


@cython.final
cdef class Identifiers:
    """Call `note` for each text, from any thread, and then `classify` once."""
    cdef Tokens texts
    cdef bint numbers_decide, links_decide
    cdef uint32_t[::1] shapes
    cdef uint32_t[::1] classes  # counted from MOST_GROUPS, or 0; before `classify`, a hash of the identifiers
    cdef uint8_t[::1] groups
    cdef size_t group_count, class_count

    def __cinit__(self, Formula formula not None, Tokens texts not None, float threshold):
        self.texts = texts
        self.numbers_decide = threshold > most_after(&formula.w, NUMBERS, OUT_OF_SLOT)
        self.links_decide = threshold > most_after(&formula.w, NAMES, OTHER_LINK)
        self.shapes = np.zeros(texts.count, np.uint32)
        self.classes = np.zeros(texts.count, np.uint32)
        self.groups = np.zeros(texts.count, np.uint8)

    cdef void note(self, size_t i) noexcept nogil:
        cdef Text text = self.texts.text(i)
        cdef const Word *word
        cdef int at
        cdef Text words = without_alternatives(&text)
        if not is_judged_whole(&words):
            return
        for at in range(words.length, text.length):
            word = word_at(&text, at)
            if word.flags & NUMBER and word.traits & RESTATEMENT:
                self.shapes[i] += <uint32_t>word.key << RESTATED_SHIFT
        for at in range(words.length):
            word = word_at(&text, at)
            if word.flags & NUMBER and self.numbers_decide:
                self.shapes[i] += ONE_NUMBER
                self.classes[i] += <uint32_t>word.key
            elif word.traits & HYPERLINK and self.links_decide:
                self.shapes[i] += ONE_LINK
                self.classes[i] += <uint32_t>word.key

    cdef int classify(self) except -1:
        shapes = np.asarray(self.shapes)
        distinct, counts = np.unique(shapes[shapes > 0], return_counts=True)
        commonest = distinct[np.argsort(-counts, kind="stable")[:MOST_GROUPS - 1]]
        for group, shape in enumerate(commonest, 1):
            np.asarray(self.groups)[shapes == shape] = group
        self.shapes = None
        self.group_count = len(commonest) + 1
        self.class_count = MOST_GROUPS
        cdef KeyMap seen = KeyMap()
        cdef Slot *slot
        cdef size_t i
        for i in range(self.texts.count):
            if not self.groups[i]:
                self.classes[i] = 0
                continue
            slot = seen.insert(mix(self.groups[i], self.classes[i]))
            if not slot.first:
                slot.first = <int32_t>self.class_count
                self.class_count += 1
            self.classes[i] = slot.first
        return 0

    cdef inline size_t accepted_keys(self, size_t i, uint32_t *keys) noexcept nogil:
        """Lists what a copy of this text must be under: its class, or another group. None, if it may be anything."""
        cdef size_t group, count = 1
        if not self.classes[i]:
            return 0
        keys[0] = self.classes[i]
        for group in range(self.group_count):
            if group != self.groups[i]:
                keys[count] = <uint32_t>group
                count += 1
        return count

    cdef inline size_t own_keys(self, size_t i, uint32_t *keys) noexcept nogil:
        keys[0] = self.groups[i]
        keys[1] = self.classes[i]
        return 2 if self.classes[i] else 1

    cdef bint differ(self, size_t i, size_t j) noexcept nogil:
        """Returns whether two texts are sure to be in conflict by their identifiers."""
        if not (self.classes[i] and self.classes[j]) or self.classes[i] == self.classes[j]:
            return False
        if self.groups[i] == self.groups[j]:
            return True
        cdef Text a = self.texts.text(i), b = self.texts.text(j)
        return self.numbers_decide and has_own_number(&a, &b) and has_own_number(&b, &a)
