/* Plain C, for any processor. The compiler vectorises what it can. */
#include "kernels.h"
#include "compiler.h"

#define W 4
typedef struct { float at[W]; } V;

#define EACH(expression) { V v; for (int i = 0; i < W; i++) v.at[i] = (expression); return v; }
INLINE V v_set(float x) EACH(x)
INLINE V v_load(const float *from) EACH(from[i])
INLINE V v_load_int(const int32_t *from) EACH((float)from[i])
INLINE V v_add(V a, V b) EACH(a.at[i] + b.at[i])
INLINE V v_sub(V a, V b) EACH(a.at[i] - b.at[i])
INLINE V v_mul(V a, V b) EACH(a.at[i] * b.at[i])
INLINE V v_div(V a, V b) EACH(a.at[i] / b.at[i])
INLINE V v_min(V a, V b) EACH(a.at[i] < b.at[i] ? a.at[i] : b.at[i])
INLINE V v_max(V a, V b) EACH(a.at[i] > b.at[i] ? a.at[i] : b.at[i])
INLINE V v_fma(V a, V b, V c) EACH(a.at[i] * b.at[i] + c.at[i])
INLINE void v_store(float *to, V x) { memcpy(to, x.at, sizeof x.at); }
INLINE float v_sum(V x) { return (x.at[0] + x.at[2]) + (x.at[1] + x.at[3]); }

INLINE float v_greatest(V x) {
    float best = x.at[0];
    for (int i = 1; i < W; i++) best = x.at[i] > best ? x.at[i] : best;
    return best;
}

INLINE unsigned v_at_least(V a, V b) {
    unsigned bits = 0;
    for (int i = 0; i < W; i++) bits |= (unsigned)(a.at[i] >= b.at[i]) << i;
    return bits;
}

INLINE void transpose_block(const float *in, float *out, size_t stride) {
    for (size_t i = 0; i < W; i++)
        for (size_t j = 0; j < W; j++) out[i * stride + j] = in[j * TILE + i];
}

KERNEL int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    int32_t sum = 0;
    for (size_t d = 0; d < dims; d++) sum += a[d] * b[d];
    return sum;
}

KERNEL void cosines_i8(const Word *words, const int8_t *rows, size_t n, size_t dims,
                       const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    for (size_t i = 0; i < n; i++, rows += dims) {
        int32_t sums[GROUP * 4] = {0};
        for (size_t d = 0; d < dims; d += 4) {
            int16_t row[GROUP * 4];
            for (int k = 0; k < GROUP * 4; k++) row[k] = rows[d + k % 4];
            for (int k = 0; k < GROUP * 4; k++) sums[k] += (int16_t)(lanes[d * GROUP + k] * row[k]);
        }
        for (int lane = 0; lane < GROUP; lane++) {
            const int32_t *four = sums + 4 * lane;
            int32_t sum = four[0] + four[1] + four[2] + four[3] - INT8_BIAS * words[i].total;
            float cosine = (float)sum * (scales[lane] * words[i].scale);
            out[i * stride + lane] = cosine > 0 ? (cosine < 1 ? cosine : 1) : 0;
        }
    }
}

#include "generic.h"
const Kernels portable_kernels = KERNEL_TABLE("portable");
