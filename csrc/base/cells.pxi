# One pass over a table's column, so that Python need look only at the few cells that are out of the ordinary.

def odd_cells(cells, str starts="", str holds="", Py_ssize_t longest=sys.maxsize):
    """The places of those that are no `str`, are empty or longer than `longest`, start with white space or one of
    `starts`, or have one of `holds` anywhere. Those two are ASCII."""
    cdef list column = cells if type(cells) is list else list(cells), found = []
    cdef uint8_t is_start[129]
    cdef uint8_t is_held[129]
    cdef Py_ssize_t i, at, length
    cdef Py_UCS4 first
    cdef bint is_odd
    cdef void *data
    cdef int width
    for at in range(129):
        is_start[at], is_held[at] = chr(at) in starts, chr(at) in holds
    for i in range(len(column)):
        prefetch_bytes(<void *>column[min(i + 8, len(column) - 1)], 0, 128)
        cell = column[i]
        length = len(<str>cell) if type(cell) is str else 0
        is_odd = not 0 < length <= longest
        if not is_odd:
            data, width = PyUnicode_DATA(cell), PyUnicode_KIND(cell)
            first = PyUnicode_READ(width, data, 0)
            is_odd = Py_UNICODE_ISSPACE(first) or is_start[min(<uint32_t>first, 128u)]
            for at in range(length if holds else 0):
                is_odd |= is_held[min(<uint32_t>PyUnicode_READ(width, data, at), 128u)]
        if is_odd:
            found.append(i)
    return found
