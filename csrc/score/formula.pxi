# A model's weights for formula.h, and the similarity of two words.

TERM_NAMES, CONFLICT_NAMES = tuple(TERM_WORDS.decode().split()), tuple(CONFLICT_WORDS.decode().split())
COVER_NAMES = tuple(COVER_WORDS.decode().split())


cdef inline float common_characters(const Word *a, const Word *b) noexcept nogil:
    """Dice's coefficient."""
    cdef int i, j, used = 0, shared = 0
    for i in range(a.unit_count if a.letters & b.letters else 0):
        for j in range(b.unit_count):
            if a.units[i] == b.units[j] and not used >> j & 1:
                used |= 1 << j
                shared += 1
                break
    return <float>(2 * shared) / (a.unit_count + b.unit_count) if shared else 0


@cython.final
cdef class Formula:
    cdef Lexicon lexicon
    cdef Thesaurus thesaurus
    cdef Weights w
    cdef size_t row_bytes
    cdef bint is_int8
    cdef float gate  # below it a base score is final; equal texts are always above it, whatever the rounding

    def __cinit__(self, Lexicon lexicon not None, settings):
        self.lexicon, self.thesaurus = lexicon, lexicon.thesaurus
        self.row_bytes, self.is_int8 = lexicon.vectors.row_bytes, lexicon.vectors.composes
        for at, name in enumerate(TERM_NAMES):
            self.w.terms[<int>at] = getattr(settings, f"{name}_weight")
        self.gate, self.w.one = 0.999, 1
        for at, name in enumerate(CONFLICT_NAMES):
            self.w.penalties[<int>at] = penalty = getattr(settings, f"{name}_penalty")
            self.gate = min(self.gate, settings.conflict_start if penalty else 1)
        self.w.contradiction_ceiling = settings.contradiction_ceiling
        self.gate = min(self.gate, self.w.contradiction_ceiling)
        self.w.grams = [settings.word_weight, settings.bigram_weight, settings.trigram_weight]
        self.w.thesaurus = settings.thesaurus_weight * settings.thesaurus_share
        self.w.sharpness = settings.thesaurus_sharpness
        self.w.characters, self.w.floor = settings.character_weight, settings.match_floor
        self.w.chance, self.w.chance_length = settings.chance, settings.chance_length
        self.w.conflict_start, self.w.conflict_full = settings.conflict_start, settings.conflict_full
        self.w.relevance_floor, self.w.focus = settings.relevance_floor, settings.focus
        for at, name in enumerate(COVER_NAMES):
            self.w.covers[<int>at] = getattr(settings, f"relevance_{name}")
        self.w.saturation, self.w.saturation_length = settings.saturation, settings.saturation_length
        self.w.code_weight, self.w.midpoint = settings.code_weight, settings.relevance_midpoint

    cdef int accept(self, Lexicon lexicon) except -1:
        if lexicon is not self.lexicon:
            raise ValueError("these texts were encoded by another model")
        return 0

    cdef inline float floor(self, bint is_relevance) noexcept nogil:
        return self.w.relevance_floor if is_relevance else self.w.floor

    cdef inline Profile profile(self, const Text *text) noexcept nogil:
        return profile_of(&self.w, text.sentence.weight, text.sentence.size, count_words(text))

    cdef inline void expect(self, const Word *word) noexcept nogil:
        prefetch_bytes(word.vector, 0, 128)
        self.thesaurus.prefetch(word.entry)

    cdef inline float cosine(self, const Kernels *kernels, const Word *a, const Word *b) noexcept nogil:
        cdef float cosine
        (kernels.row_i8 if self.is_int8 else kernels.row_f32)(a, &b, 1, self.row_bytes, &cosine)
        return cosine

    cdef inline float fused(self, const Word *a, const Word *b, float cosine) noexcept nogil:
        cdef bint is_listed = a.entry >= 0 and b.entry >= 0
        return fuse(blend_of(&self.w, is_listed and a.scale * b.scale > 0), cosine,
                    self.thesaurus.pair(a.entry, b.entry) if is_listed else 0)

    cdef inline float with_cosine(self, const Word *a, const Word *b, float cosine) noexcept nogil:
        return 1 if a.key == b.key else with_spelling(&self.w, self.fused(a, b, cosine), common_characters(a, b))

    cdef float pair(self, const Kernels *kernels, const Word *a, const Word *b) noexcept nogil:
        return self.with_cosine(a, b, self.cosine(kernels, a, b))

    def word_pairs(self, Words a not None, Words b not None):
        self.accept(a.lexicon)
        self.accept(b.lexicon)
        return np.array([self.pair(active_kernels(), a.at + i, b.at + i) for i in range(min(a.count, b.count))], "f4")
