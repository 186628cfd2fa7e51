# Buffers that free themselves, a hash map of integers, and the way into NumPy's memory.

cdef struct Slot:
    uint64_t key
    int32_t first, second  # both start at 0


@cython.final
cdef class Buffer:
    cdef void *block
    cdef char *data  # the first cache line that starts inside the block
    cdef size_t size

    def __dealloc__(self):
        free(self.block)

    cdef inline void *reserve(self, size_t size) except NULL nogil:
        """Room for `size` bytes, keeping what is there."""
        return self.data if size <= self.size and self.data else self.grow(max(size, 2 * self.size))

    cdef void *grow(self, size_t size) except NULL nogil:
        cdef void *block = malloc(size + 64)
        if block == NULL:
            with gil:
                raise MemoryError(f"could not allocate {size:,} bytes; work in smaller batches")
        cdef char *data = <char *>block + (64 - <uintptr_t>block % 64) % 64
        ask_for_huge_pages(data, size)
        if self.size:
            memcpy(data, self.data, self.size)
        free(self.block)
        self.block, self.data, self.size = block, data, size
        return data

    cdef inline void *zeroed(self, size_t size) except NULL nogil:
        return memset(self.reserve(size), 0, size)

    cdef inline void *blank(self, size_t size) except NULL nogil:
        """As `reserve`, with zeros in whatever is new."""
        cdef size_t old = self.size
        if size > old or not self.data:
            self.reserve(size)
            memset(self.data + old, 0, self.size - old)
        return self.data


cdef list buffers(int count):
    return [Buffer() for _ in range(count)]


cdef void *address(array, size_t size=0, bint writable=False) except? NULL:
    """The start of a contiguous array of at least `size` bytes. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | (PyBUF_WRITABLE if writable else 0))
    cdef void *start = view.buf
    cdef size_t found = view.len
    PyBuffer_Release(&view)
    if found < size:
        raise ValueError(f"an array has {found} bytes where {size} are needed")
    return start


cdef as_array(const void *data, size_t count, dtype):
    return np.frombuffer((<const char *>data)[:count * np.dtype(dtype).itemsize] if count else b"", dtype)


cdef inline size_t round_up(size_t n, size_t step) noexcept nogil:
    return (n + step - 1) // step * step


cdef inline uint64_t mix(uint64_t seed, uint64_t value) noexcept nogil:
    """One step of every hash here. Never zero, which marks a free slot."""
    cdef uint64_t x = (seed * <uint64_t>0x9E3779B97F4A7C15ULL + value) * <uint64_t>0xD6E8FEB86659FD93ULL
    return (x ^ (x >> 29)) | (<uint64_t>1 << 63)


@cython.final
cdef class KeyMap:
    """From the results of `mix` to two integers."""
    cdef Buffer buffer, spare
    cdef Slot *slots
    cdef size_t mask, count

    def __cinit__(self):
        self.buffer, self.spare = buffers(2)
        self.clear(0)

    cdef inline int clear(self, size_t expected) except -1 nogil:
        cdef size_t size = 16
        while size < 2 * expected:
            size *= 2
        self.slots, self.mask, self.count = <Slot *>self.buffer.zeroed(size * sizeof(Slot)), size - 1, 0
        return 0

    cdef inline Slot *probe(self, uint64_t key) noexcept nogil:
        """The key's slot, or else a free one, whose key is 0."""
        cdef size_t at = (key >> 8) & self.mask
        while min(self.slots[at].key ^ key, self.slots[at].key):  # one branch, which is seldom taken
            at = (at + 1) & self.mask
        return &self.slots[at]

    cdef int grow(self) except -1 nogil:
        cdef size_t at, count = self.count, size = self.mask + 1
        cdef Slot *old = <Slot *>memcpy(self.spare.reserve(size * sizeof(Slot)), self.slots, size * sizeof(Slot))
        self.clear(2 * size)
        for at in range(size):
            if old[at].key:
                self.probe(old[at].key)[0] = old[at]
        self.count = count
        return 0

    cdef inline Slot *insert(self, uint64_t key) except NULL nogil:
        cdef Slot *slot = self.probe(key)
        if slot.key == 0:
            if 2 * self.count > self.mask:
                self.grow()
                slot = self.probe(key)
            slot.key = key
            self.count += 1
        return slot
