# One text refuses an action or calls it off, and the other asks for it: 不想退货 and 取消退货, against 怎么退.
#
# The other text may have negations of its own, about something else. This is a negation, and a plain contradiction.

cdef float LIKE_ACTION = 0.4   # From this match on, another word may name the action.
cdef float LIKE_UNDOING = 0.3  # From this match on, another word may say what 取消 says, as 关闭 does.


cdef bint calls_something_off(const Text *text) noexcept nogil:
    cdef int at
    for at in range(text.length):
        if word_at(text, at).intent & UNDOES:
            return True
    return False


cdef bint is_refused(const Text *text, int at) noexcept nogil:
    return marked(text, at, TARGET) and word_at(text, at - 1).intent & REFUSES


cdef bint is_called_off(Alignment texts, OwnWords own, int side, int at) noexcept nogil:
    cdef const Text *text = texts.text + side
    cdef const Text *other = texts.text + 1 - side
    if not (word_at(text, at).traits & VERB and word_at(text, at - 1).intent & UNDOES):
        return False
    if marked(text, at, CLAUSE_START) or marked(text, at - 1, SCOPE) or not texts.is_surplus(side, at - 1):
        return False
    cdef Match like = own.best_match(side, at - 1)
    if like.score < LIKE_UNDOING:
        return True
    # A word that says that something went wrong, such as 错, is near 取消 and calls nothing off.
    if flagged(other, like.place, FAILURE) and not word_at(other, like.place).intent & UNDOES:
        return True
    # In 取消注销, the word that is most like 取消 may be the other text's name for the action.
    return texts.is_surplus(side, at) and like.place == own.best_match(side, at).place


cdef bint is_negated(const Text *text, int at) noexcept nogil:
    """退货 is so in 不退货, 不想申请退货 and 拒绝退货, but not in 不合适怎么退货."""
    return marked(text, at, TARGET) or (at and (marked(text, at - 1, TARGET) or flagged(text, at - 1, FAILURE)))


cdef float affirmed(Alignment texts, OwnWords own, int side, int at) noexcept nogil:
    """Returns the strength with which the other text names an action and does not negate it."""
    cdef const Text *other = texts.text + 1 - side
    cdef uint64_t key = word_at(texts.text + side, at).key
    cdef Match match
    cdef int place
    if texts.tally(side, at).count[1 - side]:
        for place in range(other.length):
            if word_at(other, place).key == key and is_negated(other, place):
                return 0
        return 1
    match = own.best_match(side, at)
    if match.score < LIKE_ACTION or is_negated(other, match.place):
        return 0
    return contradicted(match.score)


cdef Finding refusal(Alignment texts, OwnWords own) noexcept nogil:
    cdef const Text *text
    cdef Finding found = NOTHING
    cdef float strength
    cdef bint may_refuse
    cdef int side, at
    for side in range(2):
        text = texts.text + side
        if not (text.sentence.negations or texts.flags[side] & FAILURE):
            continue
        # The other text says the same if it calls something off: 不想续费 is 续费怎么取消.
        may_refuse = text.sentence.negations and not calls_something_off(texts.text + 1 - side)
        for at in range(1, text.length):
            if not ((may_refuse and is_refused(text, at)) or is_called_off(texts, own, side, at)):
                continue
            strength = affirmed(texts, own, side, at)
            if strength > found.strength:
                found = found_at(side, at, -1, strength)
                found.is_plain = True
    return found
