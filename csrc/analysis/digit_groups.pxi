# One number written in groups: 400-800-1234, a card number in fours, or 5 0 0 as OCR leaves it.
#
# Groups are joined only in the shapes that such numbers have, since 100 200 300 is more likely three numbers.

cdef enum:
    MOST_DIGIT_GROUPS = 32
    SHORTEST_GROUPED = 10  # digits of a telephone number, a card number or an ISBN
    LOCAL_NUMBER = 7       # digits, or one more, of a telephone number without its area code
    MOBILE_NUMBER = 11

cdef struct DigitGroups:
    int count, digits
    int end          # in the folded text
    int years        # groups that look like one
    bint has_hyphen  # whether the first two are parted by one, and not by a space or a bracket
    int starts[MOST_DIGIT_GROUPS]
    int sizes[MOST_DIGIT_GROUPS]


cdef inline bint looks_like_a_year(const Py_UCS4 *codes, int size) noexcept nogil:
    return size == 4 and ((codes[0] == "1" and codes[1] == "9") or (codes[0] == "2" and codes[1] == "0"))


cdef int next_group(Folded text, const DigitGroups *groups) noexcept nogil:
    """Returns where another group starts after these, or 0. An area code may stand in brackets."""
    cdef int at = groups.end
    cdef bint closes_bracket = groups.count == 1 and text.codes[at] == ")" and text.codes[groups.starts[0] - 1] == "("
    at += closes_bracket
    if text.codes[at] in " -":
        if groups.count > 1 and text.codes[groups.starts[0]] != "0" and (text.codes[at] == "-") != groups.has_hyphen:
            return 0
        at += 1
    return at if at > groups.end and text.kinds[at] == DIGIT else 0


cdef void find_groups(Folded text, int start, int stop, DigitGroups *groups) noexcept nogil:
    cdef int at = start, size
    groups.count = groups.digits = groups.years = 0
    groups.has_hyphen = text.codes[text.run_end(start, stop)] == "-"
    while groups.count < MOST_DIGIT_GROUPS:
        groups.end = text.run_end(at, stop)
        size = groups.end - at
        groups.starts[groups.count] = at
        groups.sizes[groups.count] = size
        groups.count += 1
        groups.digits += size
        groups.years += looks_like_a_year(text.codes + at, size)
        at = next_group(text, groups)
        if not 0 < at < stop:
            return


cdef bint are_spaced_out(Folded text, const DigitGroups *groups) noexcept nogil:
    """Single digits are one number among spaced-out Chinese, or where they are too many or too round for a list."""
    cdef int i
    if groups.digits != groups.count or groups.has_hyphen:
        return False
    if text.closed_gaps >= 2 or groups.count >= SHORTEST_GROUPED:
        return True
    for i in range(1, groups.count):
        if text.codes[groups.starts[i]] == "0":
            return groups.count >= 3
    return False


cdef bint have_spaced_shape(const Py_UCS4 *codes, const DigitGroups *groups) noexcept nogil:
    """Returns whether they are a mobile number, a service line, an identity number or a card number."""
    cdef const int *sizes = &groups.sizes[0]
    cdef Py_UCS4 first = codes[groups.starts[0]]
    cdef int i
    if groups.count == 3:
        if sizes[0] == 3 and sizes[1] == 4:
            return first in "148" and groups.digits in (SHORTEST_GROUPED, MOBILE_NUMBER)
        if sizes[0] == 3 and sizes[1] == 3:
            return first in "48" and sizes[2] == 4
        return sizes[0] == 6 and sizes[1] == 8 and sizes[2] in (3, 4)
    for i in range(groups.count - 1):
        if sizes[i] != 4:
            return False
    return groups.count in (4, 5) and sizes[groups.count - 1] <= 4


cdef bint are_one_number(Folded text, const DigitGroups *groups) noexcept nogil:
    cdef const Py_UCS4 *first = text.codes + groups.starts[0]
    if groups.count < 2 or groups.years == groups.count:
        return False
    if text.codes[groups.end] in ".:/" and text.kinds[groups.end + 1] == DIGIT:  # The last starts a decimal or a time.
        return False
    if are_spaced_out(text, groups):
        return True
    if first[0] == "0" and groups.sizes[0] in (3, 4):  # an area code
        return groups.count <= 3 and groups.digits - groups.sizes[0] in (LOCAL_NUMBER, LOCAL_NUMBER + 1)
    if groups.count < 3 or groups.digits < SHORTEST_GROUPED:
        return False
    if not groups.has_hyphen:
        return have_spaced_shape(text.codes, groups)
    cdef bint starts_with_a_date = looks_like_a_year(first, groups.sizes[0]) and groups.sizes[1] <= 2
    return not starts_with_a_date


cdef inline bint follows_country_code(Folded text, int at) noexcept nogil:
    if text.codes[at - 3] != "+" or text.kinds[at - 4] == DIGIT:
        return False
    return text.codes[at - 2] == "8" and text.codes[at - 1] == "6"


cdef int add_grouped_digits(Folded text, int start, int stop, Pieces pieces) except -1 nogil:
    """Adds groups as one number, or China's country code apart from its number. Returns the end, or 0 for neither."""
    cdef DigitGroups groups
    cdef int i, end = text.run_end(start, stop)
    if end - start in (2, 2 + MOBILE_NUMBER) and follows_country_code(text, start + 2):
        pieces.add(text.codes + start, 2, DIGIT, text.origins[start], text.origins[start + 1] + 1)
        return start + 2 + (start + 2 < stop and text.codes[start + 2] == "-")
    if text.codes[end] not in " -)":
        return 0
    if text.codes[start - 1] == "-" and text.kinds[start - 2] == DIGIT and not follows_country_code(text, start - 1):
        return 0  # The groups before were no one number.
    find_groups(text, start, stop, &groups)
    if not are_one_number(text, &groups):
        return 0
    pieces.add(text.codes, 0, DIGIT, text.origins[start], text.origins[groups.end - 1] + 1)
    for i in range(groups.count):
        pieces.extend(text.codes + groups.starts[i], groups.sizes[i])
    return groups.end
