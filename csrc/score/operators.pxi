# One text puts a sign on a number or a code, and the other has it bare: √16 and 16, or Mate60 Pro+ and Mate60 Pro.

cdef inline bint is_surplus_at(Alignment texts, int side, int at) noexcept nogil:
    return 0 <= at < texts.text[side].length and texts.is_surplus(side, at)


cdef int operand_of(const Text *text, int sign) noexcept nogil:
    """Returns the place of the code that a sign belongs to, or -1. One between two codes only joins them: 16G+512G."""
    cdef bint has_before = sign > 0 and is_code(text, sign - 1) and not marked(text, sign, CLAUSE_START)
    cdef bint has_after = (sign + 1 < text.length and is_code(text, sign + 1)
                           and not marked(text, sign + 1, CLAUSE_START))
    if has_before and (not has_after or flagged(text, sign - 1, VARIANT)):
        return sign - 1
    return sign + 1 if has_after and not has_before else -1


cdef void find_added_sign(Alignment texts, Finding *found) noexcept nogil:
    """Notes a conflict of numbers, or of names if the operand is a Latin word. A word of the other text's own beside
    that operand may say the same as the sign, as 根号 or 以上 does."""
    cdef const Text *text
    cdef int side, sign, operand, partner, kind
    for side in range(2):
        text = texts.text + side
        for sign in range(text.length):
            if not flagged(text, sign, OPERATOR) or not texts.is_surplus(side, sign):
                continue
            operand = operand_of(text, sign)
            partner = texts.at[side][operand].partner if operand >= 0 else -1
            if partner < 0 or is_surplus_at(texts, 1 - side, partner - 1):
                continue
            if is_surplus_at(texts, 1 - side, partner + 1) or is_surplus_at(texts, 1 - side, partner + 2):
                continue
            kind = NUMBERS if flagged(text, operand, NUMBER) else NAMES
            if found[kind].strength < 1:
                found[kind] = found_at(side, sign, partner)
