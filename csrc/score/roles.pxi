# Conflicts of word order: two parties that changed roles, and three words in reverse.

cdef enum:
    REACH = 12  # the most words from one party to the other

cdef float ALIKE = 0.5  # words this similar can play the same role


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
    cdef const Text *a = texts.text
    cdef const Text *b = texts.text + 1
    cdef int x_in_b = texts.at[0][x].partner, y_in_b = texts.at[0][y].partner, pivot
    cdef int in_a = flags_between(a, x, y), in_b = flags_between(b, y_in_b, x_in_b)
    if (in_a | in_b) & COORDINATOR or (in_a ^ in_b) & PASSIVE:
        return False
    if keeps_marker(a, x, b, x_in_b) or keeps_marker(a, y, b, y_in_b):
        return False
    for pivot in range(x + 1, y):
        if y_in_b < texts.at[0][pivot].partner < x_in_b and not flagged(a, pivot, NO_PIVOT):
            return True
    # In either text, since synonyms have vectors of their own.
    return max(formula.pair(kernels, word_at(a, x), word_at(a, y)),
               formula.pair(kernels, word_at(b, x_in_b), word_at(b, y_in_b))) >= ALIKE


cdef Finding turned_passive(Alignment texts, int side) noexcept nogil:
    """猫被狗追 on this side, against 猫追狗 or 猫把狗追."""
    cdef const Text *passive = texts.text + side
    cdef int at, patient, agent, verb
    for at in range(1, passive.length - 2):
        if not flagged(passive, at, PASSIVE) or flagged(passive, at - 1, NO_PARTY):
            continue
        patient, agent = texts.at[side][at - 1].partner, texts.at[side][at + 1].partner
        if patient < 0 or not 2 <= agent - patient <= REACH:
            continue
        for verb in range(at + 2, min(at + REACH, passive.length)):
            if (patient < texts.at[side][verb].partner < agent and not flagged(passive, verb, NO_PARTY)
                    or agent == patient + 2 and flagged(texts.text + 1 - side, patient + 1, OBJECT_MARKER)):
                return found_at(side, at - 1, patient)
    return NOTHING


cdef Finding swapped_roles(Alignment texts, Formula formula, const Kernels *kernels) noexcept nogil:
    cdef const Text *a = texts.text
    cdef int x, y, x_in_b, y_in_b
    cdef Finding turned = NOTHING
    if (texts.flags[0] ^ texts.flags[1]) & PASSIVE:
        turned = turned_passive(texts, texts.flags[1] & PASSIVE != 0)
    for x in range(a.length if texts.crossed and not turned.found else 0):
        x_in_b = texts.at[0][x].partner
        for y in range(x + 2, min(x + REACH + 1, a.length) if x_in_b >= 2 and not flagged(a, x, NO_PARTY) else 0):
            y_in_b = texts.at[0][y].partner
            if (y_in_b >= 0 and 2 <= x_in_b - y_in_b <= REACH and not flagged(a, y, NO_PARTY)
                    and exchanged(texts, formula, kernels, x, y)):
                return Finding(True, x, y_in_b)
    return turned


cdef inline int single_partner(Alignment texts, int at) noexcept nogil:
    return texts.at[0][at].partner if texts.tallies[at].count[0] == 1 else -1


cdef Finding reversed_order(Alignment texts, int *earliest_after) noexcept nogil:
    """Look for three words, each once in both texts, in opposite orders. Moving one phrase never gives that."""
    cdef int length = texts.text[0].length, at, place, latest = -1, latest_at = -1
    earliest_after[length] = texts.text[1].length
    for at in range(length - 1, -1, -1):
        place = single_partner(texts, at)
        earliest_after[at] = min(earliest_after[at + 1], place) if place >= 0 else earliest_after[at + 1]
    for at in range(length):
        place = single_partner(texts, at)
        if latest > place > earliest_after[at + 1] and not flagged(texts.text, at, NO_PIVOT):
            return Finding(True, latest_at, earliest_after[at + 1])
        if place > latest:
            latest, latest_at = place, at
    return NOTHING
