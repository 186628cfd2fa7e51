# The words of a corpus that are near a word, with a bound on each one's match.
#
# Cosines with all of them are cheap. The words that share a character or a narrow class with it come from lists; for
# any other, the cosine and the thesaurus's ceilings give the bound.

cdef enum:
    MOST_CATALOGUED = (1 << 24) - 1  # words, and texts of a catalogue, so that a place fits in 24 bits
    AT_A_TIME = 6  # words that one pass over the vectors serves
    IS_CLOSE = 128  # a mark, above the count of shared units: the match is worth working out

cdef uint64_t CLASS_SEED = 3
cdef float LIGHT = 0.1  # of the mean weight; such a word of a text is granted a full match, which spares reading 的

cdef struct Outline:
    uint64_t classes  # the broad ones, or 0 if the thesaurus lacks the word
    float weight
    uint16_t unit_count, flags


@cython.final
cdef class Vocabulary:
    """A neighbour is its place here << 8 | its bound in 255ths. The nearest come first, and those under `level` are
    left out.

    The neighbours of the words last asked for are kept, up to `most_bytes`. Threads may share it.
    """
    cdef Formula formula
    cdef Tokens texts
    cdef Places places
    cdef Buffer outline_room, scale_room, packed, count_room
    cdef const Word **words
    cdef Outline *outlines
    cdef float *scales
    cdef Lists related  # by each of a word's units, its key and its narrow classes
    cdef size_t count, padded, kept_bytes, most_bytes
    cdef float level, light
    cdef bint lacks_vectors  # for a word of the thesaurus
    cdef dict kept

    def __cinit__(self, Formula formula not None, Tokens texts not None, float level, size_t most_bytes):
        formula.accept(texts.lexicon)
        self.outline_room, self.scale_room, self.packed, self.count_room = buffers(4)
        self.formula, self.texts, self.places = formula, texts, Places(texts.lexicon)
        self.level, self.most_bytes, self.kept = level, most_bytes, {}
        with nogil:
            self.count_words()
        if self.count >= MOST_CATALOGUED:
            raise ValueError(f"the texts have more than {MOST_CATALOGUED - 1:,} distinct words; search them in parts")
        self.padded, self.related = round_up(self.count + 1, GROUP), keyed_lists(self.count)
        self.outlines = <Outline *>self.outline_room.reserve(self.count * sizeof(Outline))
        self.scales = <float *>self.scale_room.zeroed(4 * self.padded)
        self.packed.zeroed(self.padded * formula.row_bytes)
        cdef const Word *word
        cdef size_t v, _
        cdef int i
        with nogil:
            for v in range(self.count):
                word = self.words[v]
                self.outlines[v] = Outline(word.classes[0], word.weight, word.unit_count, word.flags)
                self.scales[v] = word.scale
                self.lacks_vectors |= word.entry >= 0 and word.scale == 0
                pack(formula, self.packed.data, v, word.vector)
            for _ in range(2):
                for v in range(self.count):
                    i = 0
                    while self.relation(self.words[v], i):
                        self.related.put(self.related.number_of(self.relation(self.words[v], i)), <uint32_t>v)
                        i += 1
                self.related.turn()

    cdef int count_words(self) except -1 nogil:
        cdef double total = 0
        cdef Text text
        cdef size_t i
        cdef int at, v
        for i in range(self.texts.count):
            text = self.texts.text(i)
            total += text.sentence.weight
            for at in range(text.length):
                v = self.places.of(&text, at)
                (<int64_t *>self.count_room.blank(8 * v + 8))[v] += 1
        self.words, self.count = self.places.words, self.places.count
        self.light = <float>(LIGHT * total / max(self.texts.offsets[self.texts.count], 1))
        return 0

    def __len__(self):
        return self.count

    def commonest(self, size_t count):
        """The ids of so many words of the dictionary."""
        ids = as_array(self.places.ids, self.count, np.uint32)
        ids = ids[np.argsort(-as_array(self.count_room.data, self.count, np.int64), kind="stable")]
        return ids[ids < self.places.known][:count]

    cdef inline uint64_t relation(self, const Word *word, int i) noexcept nogil:
        """The keys of its lists in turn, the units' first; then 0."""
        if i <= word.unit_count:
            return form_key(word.units[i] if i < word.unit_count else word.key)
        i = self.formula.thesaurus.narrow_class(word.entry, i - word.unit_count - 1) if word.entry >= 0 else -1
        return mix(CLASS_SEED, i) if i >= 0 else 0

    cdef inline const uint32_t *under(self, uint64_t key) noexcept nogil:
        return self.related.at(self.related.number_of(key))

    cdef size_t find(self, const Kernels *kernels, const Word *word, float *row, uint8_t *marks,
                     uint32_t *out) noexcept nogil:
        """A word's neighbours take the place of its cosines. `marks` are all 0, before and after."""
        cdef const Weights *w = &self.formula.w
        cdef const float *ceilings = self.formula.thesaurus.ceilings
        cdef const uint32_t *at
        cdef Outline other
        cdef Blend blend = blend_of(w, True)
        cdef float least = self.level, cosine, bound
        cdef size_t found = 0
        cdef uint32_t v
        cdef uint32_t starts[257]
        cdef int i = 0
        while self.relation(word, i):
            at = self.under(self.relation(word, i))
            while at[0] != END:
                v, at = at[0], at + 1
                row[v] += 2 * (marks[v] == 0)  # to pass the sieve below
                marks[v] = marks[v] + 1 if i < word.unit_count else marks[v] | IS_CLOSE
            i += 1
        if word.entry >= 0 and (self.lacks_vectors or word.scale == 0):
            least = 0
        elif word.entry >= 0:
            least = min(least, (least - fuse(blend, 0, ceilings[1])) / max(blend.cosine, SLACK))
        for v in out[:kernels.at_least(row, self.count, least - SLACK, out)]:
            other, cosine = self.outlines[v], row[v] - 2 * (marks[v] != 0)
            if marks[v] & IS_CLOSE:
                bound = self.formula.with_cosine(word, self.words[v], cosine)
            else:
                i = (word.entry >= 0) & (other.classes != 0)
                blend = blend_of(w, i & (word.scale * self.scales[v] > 0))
                bound = with_spelling(w, fuse(blend, cosine, i * ceilings[word.classes[0] & other.classes != 0]),
                                      min(2 * <float>marks[v] / (word.unit_count + other.unit_count), <float>1))
            marks[v], out[found] = 0, v << 8 | min(<uint32_t>(255 * (bound + SLACK)) + 1, <uint32_t>255)
            found += bound + SLACK > self.level
        memset(starts, 0, sizeof(starts))
        for v in out[:found]:
            starts[256 - (v & 255)] += 1
        for i in range(256):
            starts[i + 1] += starts[i]
        for v in out[:found]:
            memcpy(row + starts[255 - (v & 255)], &v, 4)
            starts[255 - (v & 255)] += 1
        return found

    cdef list neighbours(self, const Kernels *kernels, Tokens queries, size_t query, Buffer room, Buffer marks):
        """As bytes, for each distinct word of a query in turn. The dict is whole whenever the GIL is let go."""
        cdef Text text = queries.text(query)
        cdef dict places = {queries.name(text.tokens[at]): at for at in range(text.length)}
        cdef list names = list(places), found = [self.kept.pop(name, None) for name in names]
        cdef list missing = [at for at in range(len(names)) if found[at] is None]
        self.kept.update([(name, each) for name, each in zip(names, found) if each is not None])  # as the latest
        cdef Word batch[AT_A_TIME]
        cdef size_t count, size, i
        while missing:
            count = min(len(missing), AT_A_TIME)
            for i in range(count):
                batch[i] = word_at(&text, places[names[missing[i]]])[0]
            rows = <float *>room.reserve(4 * (count + 1) * self.padded)
            out = <uint32_t *>rows + count * self.padded
            marks.blank(self.count)
            with nogil:
                cosines(self.formula, kernels, batch, count, self.packed.data, self.scales, rows, self.padded)
            for i in range(count):
                with nogil:
                    size = self.find(kernels, batch + i, rows + i * self.padded, <uint8_t *>marks.data, out)
                found[missing[i]] = self.keep(names[missing[i]], (<char *>(rows + i * self.padded))[:4 * size])
            del missing[:count]
        return found

    cdef bytes keep(self, name, bytes found):
        if self.kept.setdefault(name, found) is found:
            self.kept_bytes += len(found) + 200
        while self.kept and self.kept_bytes > self.most_bytes:
            self.kept_bytes -= len(self.kept.pop(next(iter(self.kept)))) + 200
        return found
