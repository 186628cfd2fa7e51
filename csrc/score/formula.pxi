# A model's weights, and how the parts of a score combine. `finish` in simd/generic.h is `combine` for a row.

cdef enum:  # the kinds of conflict
    NEGATION
    ANTONYM
    NUMBERS
    ROLE
    WORD_ORDER
    SUBSTITUTION
    CONFLICTS

CONFLICT_NAMES = ("negation", "antonym", "number", "role", "order", "substitution")  # as in formula.pxd


@cython.final
cdef class Formula:
    cdef readonly Fusion fusion
    cdef Mix mix
    cdef bint by_characters
    cdef double gram_weights[3]
    cdef double chance, chance_length, conflict_start, conflict_full
    cdef double penalties[6]
    cdef float gate

    def __cinit__(self, Fusion fusion not None, settings):
        self.fusion = fusion
        self.mix = Mix(settings.form_weight, settings.order_weight, settings.semantic_weight, settings.match_floor)
        self.by_characters = settings.form_by_characters
        self.gram_weights = [settings.word_weight, settings.bigram_weight, settings.trigram_weight]
        self.chance, self.chance_length = settings.chance, settings.chance_length
        self.conflict_start, self.conflict_full = settings.conflict_start, settings.conflict_full
        penalties = [getattr(settings, f"{name}_penalty") for name in CONFLICT_NAMES]
        self.penalties = penalties
        # Below the gate a base score is final. Equal texts are always above it, whatever the rounding.
        self.gate = min(0.999, self.conflict_start if any(penalties) else 1)

    cdef Profile profile(self, const Text *text) noexcept nogil:
        cdef double terms = 0
        cdef int n
        if text.length == 0:
            return Profile(1e20, 1, 1, 1)  # a weight that drowns any match
        for n in range(min(text.length, 3)):
            terms += self.gram_weights[n]
        return Profile(text.sentence.weight, text.sentence.size, max(<float>(1 / terms), <float>1),
                       <float>(1 / (1 - self.chance * text.length / (text.length + self.chance_length))))

    cdef double combine(self, const Profile *a, const Profile *b, double form, double order,
                        double semantic) noexcept nogil:
        cdef double raw = self.mix.form * form + self.mix.order * order + self.mix.semantic * semantic
        return min(max(1 - (1 - raw) * min(a.stretch, b.stretch), 0), 1)

    cdef double most_after(self, int conflict) noexcept nogil:
        """A bound on the score of any pair that has this conflict."""
        cdef double most = 0
        cdef int step
        for step in range(100):
            most = max(most, (step + 1) / 100.0 * (1 - self.fade(step / 100.0) * self.penalties[conflict]))
        return most

    cdef double fade(self, double base) noexcept nogil:
        """How much of a penalty applies: 0 up to `conflict_start`, rising smoothly to 1 at `conflict_full`."""
        cdef double x = min(max((base - self.conflict_start) / (self.conflict_full - self.conflict_start), 0), 1)
        return x * x * (3 - 2 * x)
