# The value of a numeral, in Chinese figures, in digits or in both. Values are -1 where there is none.

cdef double LARGEST_NUMBER = 9e15  # a double holds every whole number up to here

cdef enum:
    LONGEST_NUMBER = 48  # characters that one is spelt in


cdef double figure_at(Pieces text, int at) noexcept nogil:
    cdef const Phrase *phrase = text.between(at, at + 1)
    return phrase.value if has(phrase, FIGURE) else -1


cdef double digit_string(Pieces text, int start, int end) noexcept nogil:
    """Read digit by digit, as 二零二四 is, with one decimal point at most."""
    cdef double value = 0, scale = 0, digit
    cdef int at
    for at in range(start, end):
        digit = <int>text.codes[at] - 48 if is_digit(text.codes[at]) else figure_at(text, at)
        if text.codes[at] == "." and not scale:
            scale = 1
        elif not 0 <= digit <= 9 or at - start > 14:
            return -1
        else:
            value, scale = 10 * value + digit, 10 * scale
    return value / (scale or 1) if start < end else -1


cdef double whole_number(Pieces text, int at, int end, bint takes_short) noexcept nogil:
    """一百五 is 150, and 一百零五 is 105. Without `takes_short`, a unit follows that claims the end of
    1万3年 or 三百一天."""
    cdef double total = 0, section = 0, held = -1, small = 1e4, large = 1e20, last = 0, figure
    cdef bint is_short = False, in_digits = False
    cdef int stop
    while at < end:
        in_digits, stop = is_digit(text.codes[at]), at + 1
        figure = -1 if in_digits else figure_at(text, at)
        if figure < 10:
            while in_digits and not text.is_edge(stop) and (is_digit(text.codes[stop]) or text.codes[stop] == "."):
                stop += 1
            if held >= 0 or stop > end or digit_string(text, at, stop) < 0:
                return -1
            held, is_short = digit_string(text, at, stop), last > 0 and stop == at + 1
            if figure == 0 and stop < end:
                held, last = -1, 0
        elif figure < 1e4:
            if figure >= small or (held < 0 and figure > 10) or (held >= 10 and figure == 10):
                return -1
            section, held, small, last = section + (1 if held < 0 else held) * figure, -1, figure, figure
        else:
            section += 0 if held < 0 else held * last / 10 if is_short and last < 1e4 else held
            if figure == large or not (section or (total and figure > large)) or (figure < large and total and (
                    section * figure >= large)):
                return -1
            total = (total + section) * figure if figure > large else total + section * figure
            section, held, small, large, last = 0, -1, 1e4, figure, figure
        at = stop
    if held >= 0 and (section or total) and (held >= (small if section else large) or (
            not takes_short and held < last / 10 and (in_digits or (is_short and held == 1)))):
        return -1
    return total + section + (0 if held < 0 else held * last / 10 if is_short else held)


cdef double numeral(Pieces text, int start, int end, bint takes_short) noexcept nogil:
    """Also with decimals, as in 三点五万."""
    cdef int point = start, stop, at
    while point < end and text.codes[point] != "点":
        point += 1
    cdef double value = whole_number(text, start, point, takes_short) if start < point else -1
    if point < end and value >= 0:
        stop = point + 1
        while stop < end and 0 <= figure_at(text, stop) < 10:
            stop += 1
        if digit_string(text, point + 1, stop) < 0 or (text.codes[point + 1] == "零" and text.codes[end] == "分"):
            return -1
        value += digit_string(text, point + 1, stop) / pow(10, stop - point - 1)
        for at in range(stop, end):
            value = value * figure_at(text, at) if figure_at(text, at) >= 100 and value >= 0 else -1
    return value if value < LARGEST_NUMBER else -1


cdef int spell_number(double value, int width, bint is_percent, Py_UCS4 *codes) noexcept nogil:
    """To 14 digits, which hides the error of a product; with zeros in front up to `width`. Returns the length."""
    cdef int decimals = max(0, min(13 - <int>floor(log10(fabs(value))), 18)) if value else 0
    cdef int at = LONGEST_NUMBER - 1, written = 0
    cdef int64_t digits = <int64_t>rint(fabs(value) * pow(10, decimals))
    while decimals and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    codes[at] = "%"
    while digits or written <= decimals or written < width:
        if written == decimals > 0:
            at -= 1
            codes[at] = "."
        at, written = at - 1, written + 1
        codes[at], digits = 48 + digits % 10, digits // 10
    codes[at - 1] = "-"
    at -= value < 0
    cdef int length = LONGEST_NUMBER - 1 + is_percent - at
    memmove(codes, codes + at, length * sizeof(Py_UCS4))
    return length


cdef int add_number(Pieces out, double value, int width, bint is_percent) except -1 nogil:
    cdef Py_UCS4 codes[LONGEST_NUMBER]
    cdef int length = spell_number(value, width, is_percent, codes)
    out.add(codes, length, DIGIT, 0, 0)
    return 0
