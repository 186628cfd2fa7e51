# Python's texts, held so that they can be read without the GIL.

cpdef enum:
    LONGEST_TEXT = 100000  # characters

cdef struct Raw:
    void *data
    int width, length
    bint is_cut  # already, into words with a zero between them


cdef inline Py_UCS4 raw_code(const Raw *raw, int at) noexcept nogil:
    """Returns the character as the user wrote it, or 0 outside the text."""
    return PyUnicode_READ(raw.width, raw.data, at) if 0 <= at < raw.length else 0


def plain_text(text):
    """A sentence as a `str` or a list of `str`, from any form that is accepted."""
    if isinstance(text, str):
        return str(text)
    if text is None or (isinstance(text, float) and text != text) or type(text).__name__ in ("NAType", "NaTType"):
        return ""  # how tables hold an empty cell
    if hasattr(text, "tolist") or hasattr(text, "to_list"):  # a cell that holds an array of words
        text = text.tolist() if hasattr(text, "tolist") else text.to_list()
    if not isinstance(text, (list, tuple)):
        raise TypeError(f"a sentence is a str or a list of words, not {type(text).__name__}; convert it to str")
    for word in text:
        if not isinstance(word, str):
            raise TypeError(f"each word of a sentence must be a str, not {type(word).__name__}")
    return [str(word) for word in text]


cdef str hold(text, Raw *raw):
    """Gives the string that `raw` then points into."""
    text = text if type(text) is str else plain_text(text)
    raw.is_cut = type(text) is list
    cdef Py_ssize_t length = sum(map(len, text)) if raw.is_cut else len(<str>text)
    if length > LONGEST_TEXT:
        raise ValueError(f"a text has {length:,} characters, and the limit is {LONGEST_TEXT:,}; split it into passages")
    if raw.is_cut:
        text = "\0".join([word.replace("\0", " ") for word in text if word])
    raw.length, raw.data, raw.width = len(<str>text), PyUnicode_DATA(text), PyUnicode_KIND(text)
    return text


@cython.final
cdef class Texts:
    cdef list held
    cdef Buffer raws
    cdef readonly size_t size  # in characters

    def __cinit__(self, list texts not None):
        self.raws, self.held = Buffer(), texts[:]
        cdef Raw *raws = <Raw *>self.raws.reserve(len(self.held) * sizeof(Raw))
        cdef Py_ssize_t i
        for i in range(len(self.held)):
            self.held[i] = hold(self.held[i], raws + i)
            self.size += raws[i].length

    def __len__(self):
        return len(self.held)
