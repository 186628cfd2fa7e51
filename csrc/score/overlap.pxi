# The form and order terms: sums over the features that two sentences share.
#
# Both sums are integers, so every route to a score gets the same ones.

cdef struct Feature:
    uint64_t key
    uint32_t value  # a count for the form term; for the order term a share of the cosine, of 2 ** 31

cdef double VALUE_ONE = 2147483648.0
cdef uint64_t FORM_SEED = 1, ORDER_SEED = 2


cdef inline uint64_t form_key(uint64_t unit_or_key) noexcept nogil:
    return mix(FORM_SEED, unit_or_key)


@cython.final
cdef class Features:
    """The distinct features of one sentence at a time."""
    cdef Formula formula
    cdef KeyMap places  # a feature's place in the list + 1
    cdef Buffer buffer, masses
    cdef Feature *items
    cdef size_t form_count, count  # the form features come first
    cdef double gram_values[3]  # as a share of the cosine; of a word, for each unit of its tf-idf

    def __cinit__(self, Formula formula not None):
        self.formula, self.places, (self.buffer, self.masses) = formula, KeyMap(), buffers(2)

    cdef inline size_t add(self, uint64_t key) noexcept nogil:
        """The map has room."""
        cdef Slot *slot = self.places.probe(key)
        cdef bint is_new = slot.key == 0
        self.items[self.count] = Feature(key, 0)
        self.count += is_new
        slot.key, slot.first = key, slot.first + is_new * <int32_t>self.count
        self.items[slot.first - 1].value += 1
        return slot.first - 1

    cdef inline void add_value(self, uint64_t key, float share) noexcept nogil:
        """Adds a share of VALUE_ONE to a feature, in place of a count."""
        cdef Feature *feature = self.items + self.add(key)
        feature.value += <uint32_t>(VALUE_ONE * share) - 1

    cdef inline int clear(self, size_t most) except -1 nogil:
        self.places.clear(most * (3 if most < 100 else 1))  # a collision costs more than clearing does
        self.items, self.count = <Feature *>self.buffer.reserve(most * sizeof(Feature)), 0
        return 0

    cdef int extract(self, const Text *text, bint has_order=True) except -1 nogil:
        cdef const Word *word
        cdef size_t length = text.length, most = 3 * length + text.sentence.size + 1, size = 0, i, first, n
        cdef double *masses = <double *>self.masses.reserve(8 * (2 * most + MAX_UNITS))
        cdef uint64_t *keys = <uint64_t *>masses + most  # of the units, and then of the n-grams
        cdef double squares = 0, scale
        cdef int left_out = 0
        self.clear(most - (0 if has_order else 3 * length))
        for i in range(length):
            left_out |= ~word_at(text, i).flags & STOP  # unless nothing else would be left
        for i in range(length):  # with no branch on a word
            word = word_at(text, i)
            for n in range(MAX_UNITS):
                keys[size + n] = word.units[n] if self.formula.lexicon.by_characters else word.key
            size += (word.unit_count if self.formula.lexicon.by_characters else 1) * (word.flags & left_out == 0)
        for i in range(size):
            self.add(form_key(keys[i]))
        self.form_count = self.count
        if not has_order:
            return 0

        length = count_words(text)
        for i in range(length):
            keys[i] = mix(ORDER_SEED, word_at(text, i).key)
            n = self.add(keys[i])
            masses[n] = self.items[n].value * <double>word_at(text, i).idf
        for i in range(self.form_count, self.count):
            squares += masses[i] * masses[i]
        scale = VALUE_ONE * sqrt(self.formula.w.grams[0] / squares) if squares > 0 else 0
        self.gram_values[0] = scale / VALUE_ONE
        for i in range(self.form_count, self.count):
            self.items[i].value = <uint32_t>(masses[i] * scale + 0.5)

        for n in range(1, min(length, <size_t>3)):
            first = self.count
            for i in range(length - n):
                keys[i] = mix(keys[i], word_at(text, i + n).key)
                self.add(keys[i])
            scale = VALUE_ONE * sqrt(self.formula.w.grams[n] / (self.count - first))
            self.gram_values[n] = scale / VALUE_ONE
            for i in range(first, self.count):
                self.items[i].value = <uint32_t>(scale + 0.5)
        return 0

    cdef void overlap(self, Features other, int32_t *shared, int32_t *order) noexcept nogil:
        cdef size_t i
        cdef const Slot *slot
        cdef int32_t in_form = 0, in_order = 0
        for i in range(other.form_count):
            slot = self.places.probe(other.items[i].key)
            in_form += min(self.items[max(slot.first - 1, 0)].value * (slot.first > 0), other.items[i].value)
        for i in range(other.form_count, other.count):
            slot = self.places.probe(other.items[i].key)
            in_order += order_product(self.items[max(slot.first - 1, 0)].value * (slot.first > 0), other.items[i].value)
        shared[0], order[0] = in_form, in_order
