# Conflicts of word order: two parties that changed roles, and three words in reverse.

cdef enum:
    REACH = 12  # the most words from one party to the other

cdef float ALIKE = 0.5  # words this similar can play the same role


cdef inline bint flagged(const Text *text, int at, int flags) noexcept nogil:
    return (word_at(text, at).flags & flags) != 0


cdef inline int flags_between(const Text *text, int start, int end) noexcept nogil:
    """A clause break counts as a coordinator: it too joins things that may come in any order."""
    cdef int at, flags = 0
    for at in range(start + 1, end + 1):
        flags |= (word_at(text, at).flags if at < end else 0) | (COORDINATOR if marked(text, at, CLAUSE_START) else 0)
    return flags


cdef inline bint keeps_marker(const Text *a, int i, const Text *b, int j) noexcept nogil:
    """从北京 is the source wherever it stands."""
    return i > 0 and j > 0 and flagged(a, i - 1, MARKER) and word_at(a, i - 1).key == word_at(b, j - 1).key


cdef bint exchanged(Alignment texts, Formula formula, const Kernels *kernels, int x, int y) noexcept nogil:
    """Whether the words at x < y in the left text, which stand the other way round in the right, swapped roles."""
    cdef const Text *a = &texts.a
    cdef const Text *b = &texts.b
    cdef int x_in_b = texts.left[x].partner, y_in_b = texts.left[y].partner, pivot
    cdef int in_a = flags_between(a, x, y), in_b = flags_between(b, y_in_b, x_in_b)
    if (in_a | in_b) & COORDINATOR or (in_a ^ in_b) & PASSIVE:
        return False
    if keeps_marker(a, x, b, x_in_b) or keeps_marker(a, y, b, y_in_b):
        return False
    for pivot in range(x + 1, y):
        if y_in_b < texts.left[pivot].partner < x_in_b and not flagged(a, pivot, NO_PIVOT):
            return True
    # In either text, since synonyms have vectors of their own.
    return max(formula.pair(kernels, word_at(a, x), word_at(a, y)),
               formula.pair(kernels, word_at(b, x_in_b), word_at(b, y_in_b))) >= ALIKE


cdef inline int partner(Alignment texts, bint of_left, int at) noexcept nogil:
    return texts.left[at].partner if of_left else texts.right[at].partner


cdef int turned_passive(Alignment texts, bint on_left) noexcept nogil:
    """For 猫被狗追 against 猫追狗 or 猫把狗追, the place of 猫 in the passive text; or -1."""
    cdef const Text *passive = &texts.a if on_left else &texts.b
    cdef const Text *active = &texts.b if on_left else &texts.a
    cdef int at, patient, agent, verb
    for at in range(1, passive.length - 2):
        if not flagged(passive, at, PASSIVE) or flagged(passive, at - 1, NO_PARTY):
            continue
        patient, agent = partner(texts, on_left, at - 1), partner(texts, on_left, at + 1)
        if patient < 0 or not 2 <= agent - patient <= REACH:
            continue
        for verb in range(at + 2, min(at + REACH, passive.length)):
            if patient < partner(texts, on_left, verb) < agent and not flagged(passive, verb, NO_PARTY):
                return at - 1
        if agent == patient + 2 and flagged(active, patient + 1, OBJECT_MARKER):
            return at - 1
    return -1


cdef Finding swapped_roles(Alignment texts, Formula formula, const Kernels *kernels) noexcept nogil:
    cdef int x, y, x_in_b, y_in_b
    cdef bint on_left = (texts.flags_a & PASSIVE) != 0
    if (texts.flags_a ^ texts.flags_b) & PASSIVE:
        x = turned_passive(texts, on_left)
        if x >= 0:
            return Finding(True, x, texts.left[x].partner) if on_left else Finding(True, texts.right[x].partner, x)
    for x in range(texts.a.length if texts.crossed else 0):
        x_in_b = texts.left[x].partner
        if x_in_b < 2 or flagged(&texts.a, x, NO_PARTY):
            continue
        for y in range(x + 2, min(x + REACH + 1, texts.a.length)):
            y_in_b = texts.left[y].partner
            if (y_in_b >= 0 and 2 <= x_in_b - y_in_b <= REACH and not flagged(&texts.a, y, NO_PARTY)
                    and exchanged(texts, formula, kernels, x, y)):
                return Finding(True, x, y_in_b)
    return Finding(False, -1, -1)


cdef int reversed_order(Alignment texts, Buffer scratch, Finding *finding) except -1 nogil:
    """Look for three words, each once in both texts, in opposite orders. Moving one phrase never gives that."""
    cdef int length = texts.a.length, at, place, latest = -1, latest_at = -1
    cdef int *earliest_after = <int *>scratch.reserve((length + 1) * sizeof(int))
    finding[0] = Finding(False, -1, -1)
    if not texts.crossed:
        return 0
    earliest_after[length] = texts.b.length
    for at in range(length - 1, -1, -1):
        place = single_partner(texts, at)
        earliest_after[at] = min(earliest_after[at + 1], place) if place >= 0 else earliest_after[at + 1]
    for at in range(length):
        place = single_partner(texts, at)
        if latest > place > earliest_after[at + 1] and not flagged(&texts.a, at, NO_PIVOT):
            finding[0] = Finding(True, latest_at, earliest_after[at + 1])
            break
        if place > latest:
            latest, latest_at = place, at
    return 0


cdef inline int single_partner(Alignment texts, int at) noexcept nogil:
    return texts.left[at].partner if texts.left[at].count == 1 else -1
