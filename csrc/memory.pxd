# Buffers, a hash map of integers, and the way into NumPy's memory. All inline: there is no module.
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

cdef struct Buffer:
    void *block
    char *data  # the first cache line that starts inside the block
    size_t size

cdef struct Slot:
    uint64_t key
    int32_t first, second  # both start at 0

cdef struct KeyMap:
    Buffer buffer
    Slot *slots
    size_t mask, count


cdef inline void *reserve(Buffer *buffer, size_t size) except NULL nogil:
    """Room for `size` bytes, keeping what is there."""
    cdef void *block
    cdef char *data
    if buffer.data == NULL or size > buffer.size:
        size = max(size, 2 * buffer.size)
        block = malloc(size + 64)
        if block == NULL:
            with gil:
                raise MemoryError(f"could not allocate {size:,} bytes; work in smaller batches")
        data = <char *>block + (64 - <uintptr_t>block % 64) % 64
        if buffer.size:
            memcpy(data, buffer.data, buffer.size)
        free(buffer.block)
        buffer.block, buffer.data, buffer.size = block, data, size
    return buffer.data


cdef inline void *zeroed(Buffer *buffer, size_t size) except NULL nogil:
    return memset(reserve(buffer, size), 0, size)


cdef inline void release(Buffer *buffer) noexcept nogil:
    free(buffer.block)


cdef inline void *address(array, size_t size, bint writable) except? NULL:
    """The start of a contiguous array of at least `size` bytes. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | (PyBUF_WRITABLE if writable else 0))
    cdef void *start = view.buf
    cdef size_t found = view.len
    PyBuffer_Release(&view)
    if found < size:
        raise ValueError(f"an array has {found} bytes where {size} are needed")
    return start


cdef inline size_t round_up(size_t n, size_t step) noexcept nogil:
    return (n + step - 1) // step * step


cdef inline uint64_t mix(uint64_t seed, uint64_t value) noexcept nogil:
    """One step of every hash here. Never zero, which marks a free slot. Stored indexes depend on it."""
    cdef uint64_t x = (seed * <uint64_t>0x9E3779B97F4A7C15ULL + value) * <uint64_t>0xD6E8FEB86659FD93ULL
    return (x ^ (x >> 29)) | (<uint64_t>1 << 63)


cdef inline int clear_map(KeyMap *table, size_t expected) except -1 nogil:
    cdef size_t size = 16
    while size < 2 * expected:
        size *= 2
    table.slots = <Slot *>zeroed(&table.buffer, size * sizeof(Slot))
    table.mask, table.count = size - 1, 0
    return 0


cdef inline Slot *probe(const KeyMap *table, uint64_t key) noexcept nogil:
    """The key's slot, or else a free one, whose key is 0."""
    cdef size_t at = (key >> 8) & table.mask
    while table.slots[at].key != key and table.slots[at].key != 0:
        at = (at + 1) & table.mask
    return &table.slots[at]


cdef inline int grow_map(KeyMap *table) except -1 nogil:
    cdef KeyMap larger
    cdef size_t at
    memset(&larger, 0, sizeof(KeyMap))
    clear_map(&larger, 2 * (table.mask + 1))
    for at in range(table.mask + 1):
        if table.slots[at].key:
            probe(&larger, table.slots[at].key)[0] = table.slots[at]
    larger.count = table.count
    release(&table.buffer)
    table[0] = larger
    return 0


cdef inline Slot *insert(KeyMap *table, uint64_t key) except NULL nogil:
    cdef Slot *slot = probe(table, key)
    if slot.key == 0:
        if 2 * table.count > table.mask:
            grow_map(table)
            slot = probe(table, key)
        slot.key = key
        table.count += 1
    return slot
