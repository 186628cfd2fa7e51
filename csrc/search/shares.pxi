# The most that each word of a text can add to the form and order terms against one query.

cdef float MINOR = 0.02  # of a query's weight; such a word, or character, is granted a full match


@cython.final
cdef class Shares:
    """An n-gram is shared only if all its words are, so its value is split among those that are not minor."""
    cdef Features features
    cdef KeyMap orders  # by a word's key
    cdef float granted  # the order sum of the n-grams that have only minor words
    cdef float minor
    cdef uint64_t letters

    def __cinit__(self, Features features not None):
        self.features, self.orders = features, KeyMap()

    cdef int set_query(self, const Text *query, bint has_order) except -1 nogil:
        """With `has_order`, the features are the query's already."""
        cdef const Word *word
        cdef Slot *slot
        cdef double value, granted = 0
        cdef int n, at, i, major
        self.orders.clear(2 * query.length)
        self.minor, self.letters = MINOR * query.sentence.weight / max(query.length / 8.0, 1), 0
        for n in range(3 * has_order):
            for at in range(count_words(query) - n):
                value = self.features.gram_values[n] * sqrt(self.features.formula.w.grams[n]) * ORDER_ONE
                value, major = value * (1 if n else word_at(query, at).idf), 0
                for i in range(at, at + n + 1):
                    major += word_at(query, i).weight >= self.minor
                granted += 0 if major else value
                for i in range(at, at + n + 1):
                    word = word_at(query, i)
                    self.letters |= word.letters
                    if word.weight >= self.minor:
                        slot = self.orders.insert(word.key)
                        slot.first = <int32_t>min(slot.first + value / major + 1, ORDER_ONE)
        self.granted = <float>granted
        return 0

    cdef inline Sums of(self, const Word *word, float best) noexcept nogil:
        cdef bint by_characters = self.features.formula.lexicon.by_characters
        cdef Sums sums = Sums(word.weight * best, 0, 0)
        cdef uint64_t key
        cdef int u
        if word.letters & self.letters:
            sums.order = self.orders.probe(word.key).first
            for u in range(word.unit_count if by_characters else 1):
                key = form_key(word.units[u] if by_characters else word.key)
                sums.shared += self.features.places.probe(key).key > 0
        return sums
