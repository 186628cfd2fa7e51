# Cutting what is not Chinese: other scripts, digits, and the symbols that mean something where they stand.

cdef enum:
    LONGEST_SIGN = 5


cdef inline bint is_operand(Folded text, int at, int outwards) noexcept nogil:
    """A digit, a letter that stands alone, or a bracket, as in a formula."""
    if text.kinds[at] == LETTER:
        return text.kinds[at + outwards] != LETTER
    return text.kinds[at] == DIGIT or (text.codes[at] == "(" if outwards > 0 else text.codes[at] == ")")


cdef bint is_operator(Folded text, int at) noexcept nogil:
    cdef int left = at - 1 - (text.codes[at - 1] == " "), right = at + 1 + (text.codes[at + 1] == " ")
    cdef int before = text.kinds[left], after = text.kinds[right]
    cdef Py_UCS4 code = text.codes[at]
    if code == "!":  # a factorial
        return is_operand(text, at - 1, -1) and text.codes[right] in "+*/等的"
    if code == ")":
        return is_operand(text, left, -1) and text.codes[right] in "*/^×÷"
    if code == "(":
        return is_operand(text, right, 1) and text.codes[left] in "-*/^×÷" and is_operand(text, left - 1, -1)
    if code in ":~—":
        return before == DIGIT == after
    if code == "-" and text.kinds[at - 1] in (HAN, LETTER, DIGIT):  # a test's result, as in 抗原-
        if text.codes[at + 1] in ",;。、)/\0":
            return True
    if code == "-" and before != after and LETTER in (before, after) and DIGIT in (before, after):  # as in X-1
        return False
    return code in "-*/^|&" and is_operand(text, left, -1) and is_operand(text, right, 1)


cdef bint is_minus(Folded text, int at) noexcept nogil:
    """A sign, and not the dash of 3-5, 3月-5月 or covid-19."""
    if text.codes[at] != "-" or text.kinds[at + 1] != DIGIT or text.kinds[at - 1] in (LETTER, DIGIT):
        return False
    return text.kinds[at - 1] == BREAK or text.kinds[at - 2] != DIGIT


cdef int add_letters(Folded text, int start, int stop, Pieces pieces) except -1 nogil:
    """Wi-Fi and EOS-R6 lose their hyphen. C++, C#, AA- and f' keep their signs."""
    cdef const Py_UCS4 *codes = text.codes
    cdef int end = text.run_end(start, stop), more
    cdef bint is_single = end == start + 1
    pieces.extend(codes + start, end - start)
    while codes[end] == "-" and end + 1 < stop and text.kinds[end + 1] == LETTER:
        more = text.run_end(end + 1, stop)
        if (is_single and more == end + 2) or (min(end - start, more - end - 1) > 2 and text.kinds[more] != DIGIT):
            break
        pieces.extend(codes + end + 1, more - end - 1)
        start, end, is_single = end + 1, more, False
    more = end
    if codes[end] == "+" == codes[end + 1]:
        more += 2
    elif codes[end] == "-" and text.kinds[end + 1] not in (LETTER, DIGIT) and codes[end + 1] != "-":
        more += pieces.word_is(pieces.count - 1, GRADE)
    elif is_single and codes[end] == "#":
        more += 1
    elif is_single and codes[start - 1] != "'":
        while codes[more] == "'" and text.kinds[more + 1] != LETTER:
            more += 1
    pieces.extend(codes + end, min(more, stop) - end)
    return min(more, stop)


cdef int add_digits(Folded text, const Raw *raw, int at, int stop, Pieces pieces) except -1 nogil:
    """One spelling for 1,000 and 1000, 3.0 and 3, 03 and 3, 3.50元 and 3.5元; but 007 and version 3.10 stay."""
    cdef const Py_UCS4 *codes = text.codes
    cdef Piece *piece = pieces.at + pieces.count - 1
    cdef int end = text.run_end(at + (codes[at] == "-"), stop), points = 0, group = end - at - (codes[at] == "-")
    while True:
        pieces.extend(codes + at, end - at)
        if end + 1 >= stop or text.kinds[end + 1] != DIGIT or codes[end] not in ".,":
            break
        if codes[end] == "," and (points or group > 3 or text.run_end(end + 1, stop) != end + 4 or text.tables.cell(
                PyUnicode_READ(raw.width, raw.data, text.origins[end])) & IS_WIDE):
            break
        at, points, end = end + (codes[end] == ","), points + (codes[end] == "."), text.run_end(end + 1, stop)
    cdef int size = pieces.size
    while points == 1 and pieces.codes[size - 1] == "0":
        size -= 1
    if points == 1 and (pieces.codes[size - 1] == "." or codes[end] in "元块万亿米%"):
        pieces.size = size - (pieces.codes[size - 1] == ".")
    elif size - piece.start == 2 and pieces.codes[piece.start] == "0":
        pieces.codes[piece.start], pieces.size = pieces.codes[size - 1], size - 1
    size = end < stop and codes[end] == "%"
    pieces.extend(codes + end, size)
    return end + size


cdef int link_end(Folded text, int start, int stop, Phrases phrases, uint64_t classes) noexcept nogil:
    """Where a URL, an @name: or a forwarding mark from here ends, or 0."""
    cdef const Py_UCS4 *codes = text.codes
    cdef uint32_t node = 0
    cdef int at, id, end = 0
    if text.kinds[start - 1] in (LETTER, DIGIT):
        return 0
    for at in range(start, stop):
        id = phrases.words.follow(&node, codes[at])
        if not node:
            break
        end = at + 1 if id >= 0 and phrases.facts[id].classes & classes else end
    if end and codes[end - 1] == "@":
        at = end
        while at < min(stop, end + LONGEST_ENTRY) and text.kinds[at] != BREAK and codes[at] != " ":
            at += 1
        return at + 1 if end < at < stop and codes[at] == ":" else 0
    if not end or codes[end - 1] not in "/.":
        return 0 if end and text.kinds[end - 1] == HAN == text.kinds[end] else end  # 转发微博怎么删除
    at = end
    while at < stop and 32 < codes[at] < 127 and codes[at] not in ',;!()<>"':
        at += 1
    while at > end and codes[at - 1] in ".?:/":
        at -= 1
    return at if at > end else 0


cdef inline Py_UCS4 as_cased(Py_UCS4 folded, Py_UCS4 written) noexcept nogil:
    """Returns a folded letter in the case that it was written in."""
    return Py_UNICODE_TOUPPER(folded) if Py_UNICODE_ISUPPER(written) else folded


cdef inline int add_link(Folded text, const Raw *raw, int start, int stop, Pieces pieces,
                         uint64_t classes) except -1 nogil:
    """As one piece, which is an aside. Gives where it ends, or 0 if there is none."""
    cdef int end = pieces.phrases.may_start(text.codes[start], classes), at
    cdef bint is_in_path = False
    cdef Py_UCS4 code
    end = end and link_end(text, start, stop, pieces.phrases, classes)
    if not end:
        return 0
    pieces.add(ASIDE_MARKS, 1, SYMBOL, text.origins[start], text.origins[end - 1] + 1)
    for at in range(start, end):
        code = text.codes[at]
        if is_in_path:  # Short links often differ in nothing but case.
            code = as_cased(code, raw_code(raw, text.origins[at]))
        is_in_path |= code == "/" and text.kinds[at - 1] in (LETTER, DIGIT)
        pieces.extend(&code, 1)
    pieces.extend(ASIDE_MARKS + 1, 1)
    return end


cdef int add_link_target(Folded text, int start, int end, Pieces pieces) except -1 nogil:
    """Adds an aside. Its brackets tell it from a URL that the reader sees. Returns where it ends."""
    cdef Py_UCS4[2] brackets = [ord("("), ord(")")]
    pieces.add(ASIDE_MARKS, 1, SYMBOL, text.origins[start], text.origins[end - 1] + 1)
    pieces.extend(brackets, 1)
    pieces.extend(text.codes + start, end - start)
    pieces.extend(brackets + 1, 1)
    pieces.extend(ASIDE_MARKS + 1, 1)
    return end


cdef int add_other(Folded text, const Raw *raw, int at, int stop, Pieces pieces) except -1 nogil:
    """Whatever starts here; gives where it ends."""
    cdef int kind = DIGIT if is_minus(text, at) else text.kinds[at], end = at + 1, first = text.origins[at]
    cdef const Phrase *phrase
    cdef Py_UCS4 code = text.codes[at]
    if kind == LETTER or kind == DIGIT:
        pieces.add(text.codes, 0, kind, first, first)
        end = add_letters(text, at, stop, pieces) if kind == LETTER else add_digits(text, raw, at, stop, pieces)
        pieces.at[pieces.count - 1].last = text.origins[end - 1] + 1
        return end
    cdef bint may_be_a_sign = pieces.phrases.may_start(code, 1 << SIGN | 1 << FACE)
    for end in range(min(at + LONGEST_SIGN, stop) if may_be_a_sign else 0, at + 1, -1):
        phrase = pieces.phrases.exact(text.codes + at, end - at)
        # 如下:(一) is no face.
        if has(phrase, SIGN) or (has(phrase, FACE) and (text.codes[end - 1] != "(" or text.kinds[end] <= BREAK)):
            pieces.add_phrase(phrase.target, first, text.origins[end - 1] + 1)
            return end
    if kind == SYMBOL or is_operator(text, at):
        code = "-" if code in "~—" else code
        pieces.add(&code, 1, SYMBOL, first, first + 1)
    elif kind == BREAK:
        code = ","
        pieces.add(&code, 1, BREAK, first, first + 1)
    return at + 1
