/* The one place that asks the processor what it can run. */
#include "kernels.h"

extern const Kernels portable_kernels;

#ifdef PYSIM_X86
extern const Kernels avx2_kernels, avx512_kernels;

#ifdef _MSC_VER
#include <intrin.h>
static void cpuid(unsigned leaf, unsigned r[4]) { __cpuidex((int *)r, (int)leaf, 0); }
static uint64_t saved_registers(void) { return _xgetbv(0); }
#else
#include <cpuid.h>
static void cpuid(unsigned leaf, unsigned r[4]) { __cpuid_count(leaf, 0, r[0], r[1], r[2], r[3]); }
static uint64_t saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}
#endif

static int has(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

static int add_native(const Kernels **found) {
    const unsigned fma = 1u << 12, osxsave = 1u << 27, avx = 1u << 28;
    const unsigned avx2 = 1u << 5, avx512f = 1u << 16, avx512bw = 1u << 30, vnni = 1u << 11;
    const unsigned ymm = 0x6, zmm = 0xE6;
    unsigned basic[4], extended[4];
    int n = 0;
    cpuid(0, basic);
    if (basic[0] < 7) return 0;
    cpuid(1, basic);
    cpuid(7, extended);
    if (!has(basic[2], fma | osxsave | avx) || !has(extended[1], avx2) || !has(saved_registers(), ymm)) return 0;
    if (has(extended[1], avx512f | avx512bw) && has(extended[2], vnni) && has(saved_registers(), zmm))
        found[n++] = &avx512_kernels;
    found[n++] = &avx2_kernels;
    return n;
}
#elif defined(PYSIM_ARM)
extern const Kernels neon_kernels, neon_dot_kernels;

#ifdef __ARM_FEATURE_DOTPROD
#define HAS_DOT 1
#elif defined(PYSIM_ARM_DOT)
#include <sys/auxv.h>
#define HAS_DOT (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
#endif

static int add_native(const Kernels **found) {
    int n = 0;
#ifdef PYSIM_ARM_DOT
    if (HAS_DOT) found[n++] = &neon_dot_kernels;
#endif
    found[n++] = &neon_kernels;
    return n;
}
#else
static int add_native(const Kernels **found) { (void)found; return 0; }
#endif

const Kernels *supported_kernels(int rank) {
    const Kernels *found[3];
    int n = add_native(found);
    found[n++] = &portable_kernels;
    return rank >= 0 && rank < n ? found[rank] : NULL;
}
