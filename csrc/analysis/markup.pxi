# Stripping HTML and Markdown links from a folded text, as Lucene's HTMLStripCharFilter does.
#
# Ours differs in two ways. A link's target stays, to become an aside. And what the text is more likely about stays as
# it is: code between backticks, a lone entity such as &nbsp;, and a bare tag such as <div> in a text with no other sign
# of HTML.

cdef enum:
    LONGEST_TAG_NAME = 32
    LONGEST_ENTITY = 10
    LAST_CODE_POINT = 0x10FFFF

cdef struct Markup:
    int end                       # 0 if no markup starts here
    int target_start, target_end  # of a link's target; equal if it has none
    Py_UCS4 replacement           # what is read in its place, or 0
    bint is_certain               # whether it can only be markup, as a closing tag or one with attributes can
    bint is_known                 # whether HTML has a tag or an entity of this name
    uint64_t name_bit             # a tag's name in a Bloom mask

cdef Markup NO_MARKUP = Markup(0, 0, 0, 0, False, False, 0)


cdef inline bint is_ascii_letter(Py_UCS4 code) noexcept nogil:
    return "a" <= code <= "z"


cdef inline bint is_digit(Py_UCS4 code) noexcept nogil:
    return "0" <= code <= "9"


cdef int skip_spaces(const Py_UCS4 *codes, int at) noexcept nogil:
    while codes[at] in " \t\r\n":
        at += 1
    return at


cdef int tag_name_end(const Py_UCS4 *codes, int start) noexcept nogil:
    """Returns where the name of a tag or an attribute ends, which is `start` if there is none."""
    cdef int at = start
    while at < start + LONGEST_TAG_NAME and (is_ascii_letter(codes[at]) or is_digit(codes[at]) or codes[at] in "-:_"):
        at += 1
    return at


cdef int attribute_value_end(const Py_UCS4 *codes, int start) noexcept nogil:
    """Returns where a value ends, without its closing quote. None holds a "<", which keeps the whole scan linear."""
    cdef Py_UCS4 quote = codes[start] if codes[start] in "\"'" else 0
    cdef int at = start + (quote != 0)
    while codes[at] and codes[at] != "<":
        if codes[at] == quote or (not quote and codes[at] in " \t\r\n>"):
            break
        at += 1
    return at


cdef bint names_a_link(const Py_UCS4 *name, int length) noexcept nogil:
    if length == 3:
        return name[0] == "s" and name[1] == "r" and name[2] == "c"
    return length == 4 and name[0] == "h" and name[1] == "r" and name[2] == "e" and name[3] == "f"


cdef int read_attributes(const Py_UCS4 *codes, int at, Markup *tag) noexcept nogil:
    """Returns where a tag's attributes end, and notes the target of its href or src."""
    cdef int name, name_end, value
    cdef bint is_quoted
    while True:
        name = skip_spaces(codes, at)
        name_end = tag_name_end(codes, name)
        if name == at or name_end == name:
            return name
        at = name_end
        if codes[at] != "=":
            continue
        tag.is_certain = True
        is_quoted = codes[at + 1] in "\"'"
        value = at + 1 + is_quoted
        at = attribute_value_end(codes, at + 1)
        if names_a_link(codes + name, name_end - name):
            tag.target_start = value
            tag.target_end = at
        if is_quoted and codes[at] in "\"'":
            at += 1


cdef Markup read_tag(const Py_UCS4 *codes, int start, Phrases phrases) noexcept nogil:
    cdef Markup tag = NO_MARKUP
    cdef int name = start + 1
    if codes[name] == "/":
        tag.is_certain = True
        name += 1
    if not is_ascii_letter(codes[name]):
        return NO_MARKUP
    cdef int name_end = tag_name_end(codes, name)
    cdef int at = read_attributes(codes, name_end, &tag)
    if codes[at] == "/":
        tag.is_certain = True
        at += 1
    if codes[at] != ">":
        return NO_MARKUP
    if not tag.is_certain and at > name_end + 1:  # In a<b and c>d, the signs compare.
        return NO_MARKUP
    cdef const Phrase *listed = phrases.exact(codes + name, name_end - name)
    tag.end = at + 1
    tag.is_known = has(listed, INLINE_TAG) or has(listed, BLOCK_TAG)
    tag.replacement = 0 if has(listed, INLINE_TAG) else 10
    tag.name_bit = <uint64_t>1 << hash_bytes(<const char *>(codes + name), 4 * (name_end - name)) % 64
    return tag


cdef Markup read_entity(const Py_UCS4 *codes, int start, Phrases phrases) noexcept nogil:
    cdef Markup entity = NO_MARKUP
    cdef int end = start + 1, at, digit
    while end < start + LONGEST_ENTITY and codes[end] not in ";\0":
        end += 1
    if codes[end] != ";":
        return NO_MARKUP
    entity.end = end + 1
    entity.is_known = True
    if codes[start + 1] != "#":
        if not has(phrases.exact(codes + start, end + 1 - start), ENTITY):
            return NO_MARKUP
        entity.replacement = <uint32_t>phrases.exact(codes + start, end + 1 - start).value
        return entity
    cdef bint is_hexadecimal = codes[start + 2] == "x"
    cdef uint32_t value = 0
    for at in range(start + 2 + is_hexadecimal, end):
        if is_digit(codes[at]):
            digit = <int>codes[at] - ord("0")
        elif is_hexadecimal and "a" <= codes[at] <= "f":
            digit = <int>codes[at] - ord("a") + 10
        else:
            return NO_MARKUP
        value = value * (16 if is_hexadecimal else 10) + digit
    if not 0 < value <= LAST_CODE_POINT:
        return NO_MARKUP
    entity.replacement = value
    entity.is_certain = True
    return entity


cdef Markup read_markdown_target(const Py_UCS4 *codes, int start) noexcept nogil:
    """Reads the second half of [text](target). A target has a slash, a dot or a hash, which rules out f[i](x)."""
    cdef Markup link = NO_MARKUP
    cdef int at = start + 2
    if codes[start + 1] != "(":
        return NO_MARKUP
    while codes[at] not in ")]\r\n\0":
        link.is_certain |= codes[at] in "/.#"
        at += 1
    if codes[at] != ")" or not link.is_certain:
        return NO_MARKUP
    link.end = at + 1
    link.target_start = start + 2
    link.target_end = at
    return link


@cython.final
cdef class MarkupStripper:
    """Rewrites a folded text in place. Every character that stays keeps its origin."""
    cdef Folded text
    cdef Phrases phrases
    cdef int code_fence  # how many backticks opened the code that the scan is in, or 0
    # What the first scan found:
    cdef uint64_t repeated_names
    cdef int entities
    cdef bint has_certain_markup, has_prose

    def __cinit__(self, Folded text not None, Phrases phrases not None):
        self.text = text
        self.phrases = phrases

    cdef Markup markup_at(self, int at) noexcept nogil:
        """Returns the markup that starts here. A scan must call it for each character outside markup, in order."""
        cdef const Py_UCS4 *codes = self.text.codes
        cdef int ticks = 0
        if codes[at] == "`" and codes[at - 1] != "`":
            while codes[at + ticks] == "`":
                ticks += 1
            if not self.code_fence:
                self.code_fence = ticks
            elif ticks == self.code_fence:
                self.code_fence = 0
        if self.code_fence:
            return NO_MARKUP
        if codes[at] == "<":
            return read_tag(codes, at, self.phrases)
        if codes[at] == "&":
            return read_entity(codes, at, self.phrases)
        if codes[at] == "]":
            return read_markdown_target(codes, at)
        return NO_MARKUP

    cdef void survey(self) noexcept nogil:
        cdef uint64_t names = 0
        cdef Markup found
        cdef int at = 0
        self.code_fence = self.entities = self.repeated_names = 0
        self.has_certain_markup = self.has_prose = False
        while at < self.text.size:
            found = self.markup_at(at)
            if not found.end:
                self.has_prose |= self.text.kinds[at] > BREAK
                at += 1
                continue
            self.has_certain_markup |= found.is_certain
            if self.text.codes[at] == "&":
                self.entities += 1
                self.has_prose = True
            self.repeated_names |= names & found.name_bit
            names |= found.name_bit
            at = found.end

    cdef bint is_stripped(self, const Markup *found) noexcept nogil:
        if found.is_certain or found.name_bit & self.repeated_names:
            return True
        if not found.is_known:
            return False
        return self.has_certain_markup or self.repeated_names != 0 or self.entities > 1

    cdef inline void move(self, int source, int to, int kind) noexcept nogil:
        self.text.codes[to] = self.text.codes[source]
        self.text.origins[to] = self.text.origins[source]
        self.text.kinds[to] = kind

    cdef int replace(self, const Markup *found, int start, int to) noexcept nogil:
        """Writes what is read in the markup's place, which is never longer. Returns where that ends."""
        cdef int at, origin = self.text.origins[start]
        cdef uint32_t cell = self.text.tables.cell(found.replacement)
        for at in range(found.target_start, found.target_end):
            self.move(at, to, TARGET_OF_LINK)
            to += 1
        if not found.replacement or cell & EXPANDS:
            return to
        self.text.codes[to] = <uint32_t>found.replacement ^ cell >> 8
        self.text.origins[to] = origin
        self.text.kinds[to] = cell & KIND_BITS
        return to + 1

    cdef void strip(self) noexcept nogil:
        """A text that is nothing but tags stays as it is, since it would be equal to any other such text."""
        cdef Markup found
        cdef int at = 0, size = 0, end
        self.survey()
        if not self.has_prose:
            return
        self.code_fence = 0
        while at < self.text.size:
            found = self.markup_at(at)
            if found.end and self.is_stripped(&found):
                size = self.replace(&found, at, size)
                at = found.end
                continue
            end = max(found.end, at + 1)
            while at < end:
                self.move(at, size, self.text.kinds[at])
                at += 1
                size += 1
        self.text.end_at(size)
