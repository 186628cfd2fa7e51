/* Bit scans that GCC, Clang and MSVC all accept. The argument is never zero. */
#ifndef PYSIM_BITS_H
#define PYSIM_BITS_H
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
static inline int lowest_bit(uint64_t x) { unsigned long at; _BitScanForward64(&at, x); return (int)at; }
static inline int highest_bit(uint32_t x) { unsigned long at; _BitScanReverse(&at, x); return (int)at; }
#else
static inline int lowest_bit(uint64_t x) { return __builtin_ctzll(x); }
static inline int highest_bit(uint32_t x) { return 31 - __builtin_clz(x); }
#endif

#endif
