# Text to words. The tokenizer gets the runs of Chinese; numbers, other scripts and symbols are cut here.

cpdef enum:
    LONGEST_TEXT = 100000  # characters

CLAUSE_BREAK = ","  # stands in a list of words for any punctuation that ends a clause
cdef Py_ssize_t LONGEST_RUN = 2000  # of Chinese without a break; jieba takes quadratic time over unknown characters
cdef str COMMA = CLAUSE_BREAK, END_OF_RUN = "\n"


cdef int check_length(Py_ssize_t length) except -1:
    if length > LONGEST_TEXT:
        raise ValueError(f"a text has {length:,} characters, and the limit is {LONGEST_TEXT:,}; split it into passages")
    return 0


cdef bint is_missing(value) except -1:
    """None, NaN or pandas' NA: how tables hold an empty cell."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def plain_text(text):
    """A sentence as a `str` or a list of `str`, from any form that is accepted."""
    if isinstance(text, str):
        return str(text)
    if is_missing(text):
        return ""
    if hasattr(text, "tolist") or hasattr(text, "to_list"):  # a cell that holds an array of words
        text = text.tolist() if hasattr(text, "tolist") else text.to_list()
    if not isinstance(text, (list, tuple)):
        raise TypeError(f"a sentence is a str or a list of words, not {type(text).__name__}; convert it to str")
    for word in text:
        if not isinstance(word, str):
            raise TypeError(f"each word of a sentence must be a str, not {type(word).__name__}")
    return [str(word) for word in text]


@cython.final
cdef class Cutter:
    """A tokenizer that comes with `is_word`, its dictionary, gets only runs of Chinese; any other gets whole texts.

    Among short words, two characters are joined again if they are one of the `compounds`.
    `read_numerals` rewrites a list of words, given the places of those with any of the characters in `numerals`.
    """
    cdef Characters characters
    cdef object tokenizer, is_word, read_numerals
    cdef bint short_words
    cdef set user_words, compounds
    cdef dict user_lengths
    cdef CharacterSet numerals, firsts, seconds  # the last two of the compounds

    def __cinit__(self, Characters characters not None, tokenizer, is_word, bint short_words, compounds,
                  user_words, read_numerals, str numerals not None):
        self.characters, self.tokenizer, self.is_word, self.short_words = characters, tokenizer, is_word, short_words
        self.read_numerals, self.numerals = read_numerals, CharacterSet(numerals)
        self.user_words, self.compounds = set(user_words), {word for word in compounds if len(word) == 2}
        self.firsts, self.seconds = [CharacterSet("".join(self.compounds)[at::2]) for at in (0, 1)]
        self.user_lengths = {}
        for first, length in sorted({(word[0], len(word)) for word in self.user_words}, reverse=True):
            self.user_lengths.setdefault(first, []).append(length)

    def cut(self, text):
        return self.cut_all([text])[0]

    cdef list cut_all(self, list texts):
        """The tokenizer is called once for all the runs: it takes and drops the GIL each time."""
        cdef list runs = [], drafts = [self.draft(text, runs) for text in texts], result = [], words
        cdef list pieces = list(self.tokenizer(END_OF_RUN.join([*runs, ""]), not self.short_words)) if runs else []
        cdef Py_ssize_t at = 0
        for draft in drafts:
            words = []
            for word in <list>draft:
                if word is None:
                    at = self.add_chinese(pieces, at, words)
                else:
                    words.append(word)
            places = self.numerals.places_in(words)
            result.append(self.read_numerals(words, places, self.user_words) if places else words)
        return result

    cdef list draft(self, text, list runs):
        """A text's words, with None for each run of Chinese, which goes to `runs`."""
        cdef list words = []
        if type(text) is not str:
            text = plain_text(text)
        if type(text) is str:
            check_length(len(<str>text))
            self.add_text(self.characters.fold(text), words, runs)
        else:
            check_length(sum(map(len, text)))
            for word in text:
                self.add_ready(self.characters.fold(word), words)
        return words

    cdef int kind(self, str text, Py_ssize_t at) except -1:
        return character(self.characters, <Py_UCS4>text[at]).kind if 0 <= at < len(text) else SKIP

    cdef int add_ready(self, str word, list words) except -1:
        """A word that someone else cut: dropped if it is all punctuation."""
        cdef int most = SKIP
        cdef Py_ssize_t at
        for at in range(len(word)):
            most = max(most, self.kind(word, at))
        if most != SKIP:
            words.append(COMMA if most == BREAK else word.strip())
        return 0

    cdef int add_text(self, str text, list words, list runs) except -1:
        cdef Py_ssize_t start = 0, at = 0, end
        while self.user_words and at < len(text):
            end = self.user_word_end(text, at)
            if end == at:
                at += 1
                continue
            self.add_plain(text[start:at], words, runs)
            words.append(text[at:end])
            start = at = end
        return self.add_plain(text[start:] if start else text, words, runs)

    cdef Py_ssize_t user_word_end(self, str text, Py_ssize_t at) except -1:
        """Where the longest user word from here ends. It never starts or ends inside a Latin word or a number."""
        cdef Py_ssize_t end
        cdef int kind = self.kind(text, at)
        if kind in (LETTER, DIGIT) and self.kind(text, at - 1) == kind:
            return at
        for length in self.user_lengths.get(text[at], ()):
            end = at + length
            if end <= len(text) and text[at:end] in self.user_words:
                kind = self.kind(text, end - 1)
                if kind not in (LETTER, DIGIT) or self.kind(text, end) != kind:
                    return end
        return at

    cdef int add_plain(self, str text, list words, list runs) except -1:
        cdef Py_ssize_t at = 0, end, size = len(text)
        cdef int kind
        if self.is_word is None:
            for word in plain_text(list(self.tokenizer(text))) if size else ():
                self.add_ready(self.characters.fold(word), words)
            return 0
        while at < size:
            kind, end = self.kind(text, at), at + 1
            if kind == HAN or kind == LETTER:
                while self.kind(text, end) == kind and (kind == LETTER or end - at < LONGEST_RUN):
                    end += 1
            if kind == HAN:
                words.append(None)
                runs.append(text[at:end])
            elif kind == LETTER:
                if text[end:end + 2] == "++":  # C++ and C#
                    end += 2
                elif end == at + 1 and text[end:end + 1] == "#":
                    end += 1
                words.append(text[at:end])
            elif kind == DIGIT or self.is_minus(text, at):
                end = self.number_end(text, end)
                words.append(plain_number(text[at:end], end < size and text[end] in "元块万亿米"))
            elif kind == SYMBOL or (text[at] in "-*/:" and self.kind(text, at - 1) == DIGIT == self.kind(text, end)):
                words.append(text[at:end])
            elif kind == BREAK:
                words.append(COMMA)
            at = end
        return 0

    cdef Py_ssize_t add_chinese(self, list pieces, Py_ssize_t start, list words) except -1:
        """Take the run that starts here, and say where the next one does.

        Short words are cut the same way in more texts: no guessed words, and compounds in their halves.
        """
        cdef str word
        cdef Py_ssize_t at, end
        cdef bint may_join = False
        for end in range(start, len(pieces)):
            word = pieces[end]
            if word[0] == END_OF_RUN[0]:
                return end + 1
            if may_join and len(word) == 1 and self.seconds.has(<Py_UCS4>word[0]):
                word = words.pop() + word if words[len(words) - 1] + word in self.compounds else word
            may_join = self.short_words and len(word) == 1 and self.firsts.has(<Py_UCS4>word[0])
            for at in range(2, len(word) - 1 if self.short_words else 0):
                if self.is_word(word[:at]) and self.is_word(word[at:]):
                    words.append(word[:at])
                    word = word[at:]
                    break
            words.append(word)
        raise RuntimeError("the tokenizer dropped a line break")

    cdef bint is_minus(self, str text, Py_ssize_t at) except -1:
        """A sign, and not the dash of 3-5, 3月-5月 or covid-19."""
        if text[at] != "-" or self.kind(text, at + 1) != DIGIT or self.kind(text, at - 1) in (LETTER, DIGIT):
            return False
        return self.kind(text, at - 1) == BREAK or self.kind(text, at - 2) != DIGIT

    cdef Py_ssize_t number_end(self, str text, Py_ssize_t at) except -1:
        cdef Py_ssize_t size = len(text), start = at - 1
        cdef bint groups = True  # whether a comma may still part thousands
        while at < size:
            if self.kind(text, at) == DIGIT:
                at += 1
            elif text[at] == "." and self.kind(text, at + 1) == DIGIT:
                groups, at = False, at + 1
            elif (groups and text[at] == "," and at - start <= 3 + (text[start] == "-")
                  and text[at + 1:at + 4].isdecimal() and at + 4 <= size and self.kind(text, at + 4) != DIGIT):
                start = at = at + 1
            else:
                break
        return at + 1 if at < size and text[at] == "%" else at


cdef str plain_number(str number, bint is_amount):
    """One spelling for 1,000 and 1000, 3.0 and 3, 03 and 3, 3.50元 and 3.5元; but 007 and version 3.10 stay."""
    number, sign, _ = number.replace(",", "").partition("%")
    if number.count(".") == 1 and (is_amount or sign or number.rstrip("0").endswith(".")):
        return number.rstrip("0").rstrip(".") + sign
    return (number[1:] if len(number) == 2 and number[0] == "0" else number) + sign
