/* Bit scans and prefetching, as GCC, Clang and MSVC each spell them. A scan's argument is never zero. */
#ifndef PYSIM_BITS_H
#define PYSIM_BITS_H
#include <stddef.h>
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
static inline int lowest_bit(uint64_t x) { unsigned long at; _BitScanForward64(&at, x); return (int)at; }
static inline int highest_bit(uint32_t x) { unsigned long at; _BitScanReverse(&at, x); return (int)at; }
#else
static inline int lowest_bit(uint64_t x) { return __builtin_ctzll(x); }
static inline int highest_bit(uint32_t x) { return 31 - __builtin_clz(x); }
#endif

#ifndef _MSC_VER
#define PREFETCH(address) __builtin_prefetch(address)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define PREFETCH(address) ((void)(address))
#endif

/* The bytes need not exist. */
static inline void prefetch_bytes(const void *start, size_t offset, size_t size) {
    for (size_t at = offset; at < offset + size; at += 64) PREFETCH((const void *)((uintptr_t)start + at));
}

#endif
