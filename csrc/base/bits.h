/* Bit scans, flags and prefetching, as GCC, Clang and MSVC each spell them. A scan's argument is never zero. */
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
/* Into the second cache, which has room for more misses at once than the first.
   GCC would drop the call of a function that only prefetches. */
#define PREFETCH(address) do { __builtin_prefetch(address, 0, 2); __asm__ volatile(""); } while (0)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define PREFETCH(address) ((void)(address))
#endif

/* A flag that says that what was written before it may be read; and a count that threads share. */
#ifdef _MSC_VER
static inline int is_published(const int32_t *flag) { return _InterlockedOr((volatile long *)flag, 0); }
static inline void publish(int32_t *flag) { _InterlockedOr((volatile long *)flag, 1); }
static inline uint32_t take_ticket(int32_t *next) { return _InterlockedIncrement((volatile long *)next) - 1; }
static inline void order_stores(void) { long spare = 0; _InterlockedOr(&spare, 0); }
#else
static inline int is_published(const int32_t *flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }
static inline void publish(int32_t *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }
static inline uint32_t take_ticket(int32_t *next) { return __atomic_fetch_add(next, 1, __ATOMIC_RELAXED); }
static inline void order_stores(void) { __atomic_thread_fence(__ATOMIC_RELEASE); }
#endif

/* Large tables that are read at random lose much of their time to page walks. */
#ifdef __linux__
#include <sys/mman.h>
static inline void ask_for_huge_pages(void *start, size_t size) {
    if (size >= 2 << 20) madvise((void *)((uintptr_t)start / 4096 * 4096), size, MADV_HUGEPAGE);
}
#else
#define ask_for_huge_pages(start, size)
#endif

/* The bytes need not exist. */
static inline void prefetch_bytes(const void *start, size_t offset, size_t size) {
    for (size_t at = 0; at < size; at += 64) PREFETCH((const void *)((uintptr_t)start + offset + at));
}

#endif
