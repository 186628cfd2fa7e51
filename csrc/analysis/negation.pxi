# Finding negations, and the words that they are about.

cdef bint holds(Pieces text, int i, int name) noexcept nogil:
    cdef int at
    for at in range(text.at[i].start, text.at[i].end):
        if text.match(at, text.at[i].end, name, ANYWHERE) > text.match(at, text.at[i].end, NOT_INSIDE, ANYWHERE):
            return True
    return False


cdef bint negates(Pieces text, int i) noexcept nogil:
    """In a longer idiom, such as 迫不及待, the negation is part of the meaning."""
    cdef int start = text.at[i].start, end = text.at[i].end
    if not (holds(text, i, INSIDE) or text.word_is(i, WHOLE) or text.match(start, end, START, ANYWHERE)):
        return False
    return end - start < 4 or has(text.between(start, start + 1), NEGATOR) or holds(text, i, RESULT)


cdef bint is_set_phrase(Pieces text, int start, int end) noexcept nogil:
    """Whether it lies inside one word or is made of whole words: 不过敏 holds no 不过."""
    cdef const Py_UCS4 *codes = text.codes
    cdef int i = text.owners[start]
    if end == start + 2 and codes[start] == "不" and codes[start + 1] == "过" and i and (
            text.at[i - 1].end - text.at[i - 1].start == 1):  # "but", unless after a verb
        return codes[start - 1] in ",只也但"
    if has(text.between(start, end), ADVERB) and (end == text.size or codes[end] in ",了"):
        return False
    return text.owners[end - 1] == i or (text.is_edge(start) and text.is_edge(end))


cdef inline bint is_plain(Pieces text, int at) noexcept nogil:
    return at >= 0 and text.codes[at] not in "不没,"


cdef bint asks_both_ways(Pieces text, int at) noexcept nogil:
    """能不能, 喜欢不喜欢 and 吃饭不吃; but 裁判没判 and 加糖不加冰 ask nothing."""
    cdef const Py_UCS4 *codes = text.codes
    if codes[at] not in "不没" or not is_plain(text, at - 1):
        return False
    if codes[at + 1] == codes[at - 1]:
        return text.is_edge(at - 1)
    return is_plain(text, at - 2) and codes[at + 1] == codes[at - 2] and text.is_edge(at - 2) and (
        codes[at + 2] == codes[at - 1] or at + 2 == text.size or codes[at + 2] in ",啊呀呢")


cdef void spend_rhetoric(Pieces text, int at, uint8_t *spent) noexcept nogil:
    """非去不可 is "must go", 难道不好 is "surely good", and 要不 opens a suggestion."""
    cdef const Py_UCS4 *codes = text.codes
    cdef int other = at - 1
    if codes[at] == "不" and codes[at + 1] == "可" and (at + 2 == text.size or codes[at + 2] == ","):
        while other >= max(at - 17, 0) and codes[other] != ",":
            if codes[other] == "非" and other < at - 1:
                spent[other] = spent[at] = True
            other -= 1
    if at and codes[at] == "不" and codes[at - 1] == "要" != codes[at + 1] and (at == 1 or codes[at - 2] == ","):
        spent[at] = True
    other = at - 1
    while codes[at] in "不没" and other > max(at - 18, 0) and is_plain(text, other):
        spent[at] |= codes[other] == "道" and codes[other - 1] == "难"
        other -= 1


cdef bint is_question_tag(Pieces text, int i) noexcept nogil:
    """收到了没有 asks, where 短信没有 and 一分也没有 deny."""
    cdef int j
    if not text.word_is(i, TAG) or text.is_break(i - 1) or not (text.is_break(i + 1) or text.word_is(i + 1, PARTICLE)):
        return False
    for j in range(max(i - 3, 0), i):
        if has(text.between(text.at[j].end - 1, text.at[j].end), DONE):
            return True
    return not (text.at[i].end - text.at[i].start == 2 and text.codes[text.at[i].end - 1] == "有")


cdef int mark_target(Pieces text, int i) noexcept nogil:
    """The word that a negator is about. It is negated outright if no 能 or 要 stands in between."""
    cdef int start = text.at[i].start, length = text.at[i].end - start, target = i, j
    cdef bint outright = text.word_is(i, BARE)
    if 1 < length <= 3 and not text.is_break(i - 1) and text.match(start, start + length, RESULT, ANYWHERE):  # 登录不了
        target, outright = i - 1, False
    elif not outright and not text.word_is(i, MODAL):  # 不好, 打不开
        outright = text.codes[start] in "不没未"
    else:
        for j in range(i + 1, i + 5):
            if text.is_break(j) or text.word_is(j, PARTICLE) or negates(text, j):
                break
            if j > i + 1 and text.codes[text.at[j].start] == "了" and text.word_is(j, HELPER):  # 不想要了 is complete.
                break
            if not (text.word_is(j, HELPER) or text.word_is(j, DEGREE)):
                target = j
                break
            outright &= text.word_is(j, DEGREE)
        outright &= target != i
    text.at[target].marks |= TARGET | SCOPE | (DIRECT if outright else 0)
    return target


cdef int mark_negations(Pieces text, Buffer room) except -1 nogil:
    cdef int at = 0, end, i, count = 0, reach = 0
    cdef bint counts
    while at < text.size and not text.phrases.may_start(text.codes[at], <uint64_t>1 << NEGATOR):
        at += 1
    if at == text.size:
        return 0
    cdef int *found = <int *>room.zeroed(4 * text.count + text.size)
    cdef uint8_t *spent = <uint8_t *>(found + text.count)  # the characters that negate nothing
    at = 0
    while at < text.size:
        end = text.phrases.may_start(text.codes[at], 1ULL << PHRASE)
        end = end and text.match(at, text.size, PHRASE, ANYWHERE)
        if end and is_set_phrase(text, at, end):
            memset(spent + at, True, end - at)
        at = end or at + 1
    for at in range(text.size):
        if text.codes[at] in "不没":
            spent[at] |= asks_both_ways(text, at)
            spend_rhetoric(text, at, spent)
    for i in range(text.count):
        counts = False
        for at in range(text.at[i].start, text.at[i].end):
            counts |= text.phrases.may_start(text.codes[at], 1ULL << NEGATOR) and not spent[at] and has(
                text.between(at, at + 1), NEGATOR)
        if not counts or not negates(text, i) or is_question_tag(text, i):
            continue
        if text.is_break(i - 1) and text.is_break(i + 1) and i + 2 < text.count and text.word_is(i, BARE):
            continue  # 不，可以 answers what went before
        if count and i - found[count - 1] <= 2 and has(
                text.between(text.at[found[count - 1]].start, text.at[i].start), DOUBLING):  # 不是不想
            count -= 1
        else:
            found[count], count = i, count + 1
    for i in range(count):
        reach = max(reach, found[i])
        if mark_target(text, found[i]) != found[i]:
            while not text.is_break(reach) and not text.word_is(reach, NEW_REACH):
                text.at[reach].marks |= SCOPE
                reach += 1
    return 0
