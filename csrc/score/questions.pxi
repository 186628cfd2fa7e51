# Two questions that ask for different kinds of answer. pysim/data/word_classes.txt has the words.

cpdef enum Asked:
    HOW = 1
    WHY = 2
    WHERE = 4
    WHEN = 8
    WHO = 16
    AMOUNT = 32
    WHETHER = 64
    OPEN = 0x1000     # 什么: the word after it may say what is asked
    OPINION = 0x2000  # 怎么样: at the end of a clause it asks whether a thing is good
    HINT = 0x4000     # 原因: it widens a question, and makes none


cdef inline bint ends_clause(const Text *text, int at) noexcept nogil:
    """But for a particle."""
    at += 1 + (at + 1 < text.length and flagged(text, at + 1, STOP) and not marked(text, at + 1, CLAUSE_START))
    return at == text.length or marked(text, at, CLAUSE_START)


cdef int asked(const Text *text, int *place) noexcept nogil:
    """The kinds of answer that would do, or 0 if it is no question. A complaint asks both why and what to do."""
    cdef int at, own, kinds = 0, hints = 0
    for at in range(text.length - 1, -1, -1):
        own = word_at(text, at).asks
        if own & OPEN and at + 1 < text.length and word_at(text, at + 1).asks & HINT:
            own = word_at(text, at + 1).asks & ~HINT
        elif own & OPINION and ends_clause(text, at):
            own = WHETHER
        if own & HINT:
            hints |= own
        elif own:
            kinds, place[0] = kinds | own, at
        hints |= WHY * (flagged(text, at, FAILURE) or marked(text, at, TARGET))
    return kinds and (kinds | hints & ~WHY | hints & WHY * (kinds & HOW != 0)) & OPEN - 1


cdef Finding question(int by_a, int in_a, const Text *b) noexcept nogil:
    cdef int in_b = -1, by_b = by_a and asked(b, &in_b)
    return finding(1, in_a, in_b) if by_b and not by_a & by_b else NOTHING
