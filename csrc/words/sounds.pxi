# The word that a homophone typo, or pinyin, stands for. scripts/sounds.py makes the tables.
#
# A spelling is a typo if the likeliest way to have typed it is a word with a slip or two, and not its own pieces.

cpdef enum:
    FIRST_SOUNDED = 0x4E00
    SOUNDED = 0x5200    # characters
    LONGEST_SOUND = 4   # syllables
    LONGEST_PINYIN = 27  # letters and spaces

cdef int LEAST_SLIP = 8000  # what any slip costs


@cython.final
cdef class Sounds:
    """`sounds` is spelt in syllables' numbers, and each has the cost of the first of its `homophones`."""
    cdef Dictionary words, syllables, sounds
    cdef list arrays
    cdef const uint32_t *characters  # the cost of a slip to each << 16 | its syllable's number, or 0
    cdef const uint32_t *starts
    cdef const uint32_t *homophones

    def __cinit__(self, Dictionary words not None, Dictionary syllables not None, Dictionary sounds not None,
                  characters, starts, homophones):
        self.words, self.syllables, self.sounds = words, syllables, sounds
        self.arrays = [characters, starts, homophones]
        self.characters = <const uint32_t *>address(characters, 4 * SOUNDED)
        self.starts = <const uint32_t *>address(starts, 4 * len(sounds) + 4)
        self.homophones = <const uint32_t *>address(homophones, 4 * starts.max())

    cdef inline int follow(self, uint32_t *node, Py_UCS4 code) noexcept nogil:
        """As `Dictionary.follow`, by a character's sound."""
        cdef uint32_t at = <uint32_t>code - FIRST_SOUNDED
        return self.sounds.follow(node, (at < SOUNDED and self.characters[at] & 0xFFFF) or 0xFFFF)

    cdef int by_characters(self, const Py_UCS4 *codes, int length) noexcept nogil:
        cdef Py_UCS4 typed[LONGEST_SOUND + 2]
        cdef Py_UCS4 right[LONGEST_ENTRY]
        cdef Step steps[LONGEST_SOUND + 3]
        cdef uint32_t node = 0, id
        cdef int at, sound = -1, found = -1
        memset(typed, 0, sizeof(typed))
        for at in range(length if length <= LONGEST_SOUND else 0):
            typed[at], sound = codes[at], self.follow(&node, codes[at])
            if not node:
                return -1
        if sound < 0 or self.words.cost_of[self.words.find(typed, length)] != NEVER:  # a word is what it says
            return -1
        cdef uint64_t least = self.words.best_steps(typed, length, None, steps).cost >> 27, cost
        for id in self.homophones[self.starts[sound]:self.starts[sound + 1]]:
            cost = self.words.cost_of[id]
            if cost + LEAST_SLIP >= least:
                break
            self.words.spell(id, right)
            for at in range(length):
                cost += (right[at] != typed[at]) * (self.characters[<uint32_t>typed[at] - FIRST_SOUNDED] >> 16)
            if cost < least:
                found, least = id, cost
        return found

    cdef int by_letters(self, const Py_UCS4 *codes, int length, uint32_t before) noexcept nogil:
        """From the sound so far on, the longest syllable first."""
        cdef uint32_t node
        cdef int end, syllable, sound
        for end in range(min(length, 6), 0, -1):
            node, syllable = before, self.syllables.find(codes, end)
            sound = self.sounds.follow(&node, syllable + 1) if syllable >= 0 else -1
            if end == length and sound >= 0:
                return self.homophones[self.starts[sound]]
            if end < length and syllable >= 0 and node:
                sound = end + (codes[end] == " ")
                sound = self.by_letters(codes + sound, length - sound, node)
                if sound >= 0:
                    return sound
        return -1

    cdef int meant(self, const char *text, size_t size, char *out) noexcept nogil:
        """Spells out the word that is meant, and gives its size; or 0. Three letters are an acronym."""
        cdef Py_UCS4 codes[LONGEST_ENTRY]
        cdef size_t at = 0
        cdef int length = 0, id = -1
        while at < size <= LONGEST_PINYIN:
            codes[length], length = next_code(text, &at), length + 1
        if length > 1 and is_han(codes[0]):
            id = self.by_characters(codes, length)
        elif length > 3:
            id = self.by_letters(codes, length, 0)
        return to_utf8(codes, self.words.spell(id, codes), out) if id >= 0 else 0
