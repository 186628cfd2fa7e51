/* Function prefixes. Define TARGET first to compile for more than the baseline instruction set:
   a function attribute does it, so the build needs no flag for each file. MSVC needs neither. */
#include <string.h>

#ifdef _MSC_VER
#define KERNEL static
#define INLINE static __forceinline
#define ALIGNED __declspec(align(64))
#define UNROLLED
#define ROLLED
#else
#ifdef TARGET
#define KERNEL static __attribute__((target(TARGET)))
#else
#define KERNEL static
#endif
#define INLINE KERNEL inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1") /* or it is unrolled before it can be vectorised */
#endif

INLINE int32_t four_bytes(const char *at) {
    int32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}
