/* Plain C, for any processor. A "vector" is one float, and the compiler vectorises the loops over lanes. */
#include "kernels.h"
#include "compiler.h"

#define W 1
typedef float V;
INLINE V v_set(float x) { return x; }
INLINE V v_min(V a, V b) { return a < b ? a : b; }
INLINE V v_max(V a, V b) { return a > b ? a : b; }
#define v_load(from) (*(from))
#define v_store(to, x) (*(to) = (x))
#define v_add(a, b) ((a) + (b))
#define v_mul(a, b) ((a) * (b))
#define v_fma(a, b, c) ((a) * (b) + (c))
#define v_sum(x) (x)
#define v_greatest(x) (x)
#define v_at_least(a, b) ((a) >= (b))
typedef uint32_t B; /* whose bytes never carry */
#define b_zero() 0
#define b_load(at) (B)four_bytes((const char *)(at))
INLINE void b_store(void *at, B a) { memcpy(at, &a, sizeof a); }
#define b_add(a, b) ((a) + (b))
#define b_lows(a, b) (((a) & 0xFFFF) | (b) << 16)
#define b_highs(a, b) ((a) >> 16 | ((b) & 0xFFFF0000))
INLINE B b_max(B a, B b) { return (((a & 0xFFFF) > (b & 0xFFFF) ? a : b) & 0xFFFF) | ((a > b ? a : b) & 0xFFFF0000); }
#define v_of_lows(a) (float)(int32_t)((a) & 0xFFFF)
#define v_of_highs(a) (float)(int32_t)((a) >> 16)

INLINE void transpose_block(const float *in, V out[W]) { out[0] = in[0]; }

INLINE int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    int32_t sum = 0;
    for (size_t d = 0; d < dims; d++) sum += a[d] * b[d];
    return sum;
}

/* Unpacked to 16 bits first: that is the dot product which compilers know how to vectorise. */
INLINE void group_cosines_i8(const Word *words, size_t n, size_t dims,
                             const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    int16_t unpacked[GROUP][MOST_INT8_DIMS], row[MOST_INT8_DIMS];
    for (size_t lane = 0; lane < GROUP; lane++)
        for (size_t d = 0; d < dims; d++) unpacked[lane][d] = lanes[d / 4 * 4 * GROUP + lane * 4 + d % 4] - INT8_BIAS;
    for (size_t i = 0; i < n; i++) {
        for (size_t d = 0; d < dims; d++) row[d] = (int8_t)words[i].vector[d];
        for (size_t lane = 0; lane < GROUP; lane++) {
            int32_t sum = 0;
            for (size_t d = 0; d < dims / 64 * 64; d++) sum += row[d] * unpacked[lane][d];
            out[i * stride + lane] = v_min(v_max((float)sum * (scales[lane] * words[i].scale), 0), 1);
        }
    }
}

#include "generic.h"
const Kernels portable_kernels = KERNEL_TABLE("portable");
