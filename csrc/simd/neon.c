/* Baseline NEON; neon_dot.c compiles it again, with the dot-product instructions. */
#include "kernels.h"
#ifdef PYSIM_ARM
#include <arm_neon.h>
#include "compiler.h"

#define W 4
typedef float32x4_t V;
#define v_set vdupq_n_f32
#define v_load vld1q_f32
#define v_store vst1q_f32
#define v_add vaddq_f32
#define v_mul vmulq_f32
#define v_min vminnmq_f32
#define v_max vmaxnmq_f32
#define v_fma(a, b, c) vfmaq_f32(c, a, b)
#define v_sum vaddvq_f32
#define v_greatest vmaxvq_f32
typedef uint16x8_t B;
#define b_zero() vdupq_n_u16(0)
#define b_load(at) vreinterpretq_u16_u8(vld1q_u8((const uint8_t *)(at)))
#define b_store(at, a) vst1q_u8((uint8_t *)(at), vreinterpretq_u8_u16(a))
#define b_add vaddq_u16 /* its bytes never carry */
#define b_max vmaxq_u16
#define b_lows vtrn1q_u16
#define b_highs vtrn2q_u16
#define v_of_lows(a) vcvtq_f32_u32(vandq_u32(vreinterpretq_u32_u16(a), vdupq_n_u32(0xFFFF)))
#define v_of_highs(a) vcvtq_f32_u32(vshrq_n_u32(vreinterpretq_u32_u16(a), 16))

INLINE unsigned v_at_least(V a, V b) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgeq_f32(a, b), vld1q_u32(bits)));
}

INLINE void transpose_block(const float *in, V out[W]) {
    float32x4x2_t even = vzipq_f32(v_load(in), v_load(in + 2 * TILE));
    float32x4x2_t odd = vzipq_f32(v_load(in + TILE), v_load(in + 3 * TILE));
    for (size_t i = 0; i < 2; i++) {
        out[2 * i] = vzip1q_f32(even.val[i], odd.val[i]);
        out[2 * i + 1] = vzip2q_f32(even.val[i], odd.val[i]);
    }
}

/* Biased lanes are below 128, so they read as signed. */
INLINE void store_cosines(int32x4_t sums, const Word *word, const float *scales, float *out) {
    sums = vsubq_s32(sums, vdupq_n_s32(INT8_BIAS * word->total));
    V cosine = v_mul(vcvtq_f32_s32(sums), v_mul(v_load(scales), v_set(word->scale)));
    v_store(out, v_min(v_max(cosine, v_set(0)), v_set(1)));
}

#ifdef WITH_DOT
INLINE int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    int32x4_t sum = vdupq_n_s32(0);
    for (size_t d = 0; d < dims; d += 16) sum = vdotq_s32(sum, vld1q_s8(a + d), vld1q_s8(b + d));
    return vaddvq_s32(sum);
}

#define ADD_FOUR_DIMS(part) \
    UNROLLED for (int g = 0; g < 4; g++) { \
        int8x16_t packed = vld1q_s8((const int8_t *)lanes + (d + 4 * part) * GROUP + g * 16); \
        UNROLLED for (int r = 0; r < 4; r++) sum[r][g] = vdotq_laneq_s32(sum[r][g], packed, rows[r], part); \
    }

/* Four words at a time; the last stands in for any that are missing. */
INLINE void group_cosines_i8(const Word *words, size_t n, size_t dims,
                             const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    for (size_t i = 0; i < n; i += 4) {
        const Word *word[4];
        int32x4_t sum[4][4];
        UNROLLED for (int r = 0; r < 4; r++) {
            word[r] = words + (i + r < n ? i + r : n - 1);
            UNROLLED for (int g = 0; g < 4; g++) sum[r][g] = vdupq_n_s32(0);
        }
        for (size_t d = 0; d < dims; d += 16) {
            int8x16_t rows[4];
            UNROLLED for (int r = 0; r < 4; r++) rows[r] = vld1q_s8((const int8_t *)word[r]->vector + d);
            ADD_FOUR_DIMS(0) ADD_FOUR_DIMS(1) ADD_FOUR_DIMS(2) ADD_FOUR_DIMS(3)
        }
        UNROLLED for (int r = 0; r < 4; r++)
            UNROLLED for (int g = 0; g < 4; g++)
                store_cosines(sum[r][g], word[r], scales + g * W, out + (word[r] - words) * stride + g * W);
    }
}
#else
INLINE int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    int32x4_t sum = vdupq_n_s32(0);
    for (size_t d = 0; d < dims; d += 16) {
        int8x16_t x = vld1q_s8(a + d), y = vld1q_s8(b + d);
        sum = vpadalq_s16(sum, vmlal_high_s8(vmull_s8(vget_low_s8(x), vget_low_s8(y)), x, y));
    }
    return vaddvq_s32(sum);
}

INLINE void group_cosines_i8(const Word *words, size_t n, size_t dims,
                             const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    for (size_t i = 0; i < n; i++) {
        int32x4_t low[4], high[4];
        for (int g = 0; g < 4; g++) low[g] = high[g] = vdupq_n_s32(0);
        for (size_t d = 0; d < dims; d += 8) {
            int8x16_t x = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(words[i].vector + d)));
            int8x16_t y = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(words[i].vector + d + 4)));
            for (int g = 0; g < 4; g++) {
                const int8_t *at = (const int8_t *)lanes + d * GROUP + g * 16;
                int8x16_t p = vld1q_s8(at), q = vld1q_s8(at + 64);
                int16x8_t first = vmull_s8(vget_low_s8(p), vget_low_s8(x));
                low[g] = vpadalq_s16(low[g], vmlal_s8(first, vget_low_s8(q), vget_low_s8(y)));
                high[g] = vpadalq_s16(high[g], vmlal_high_s8(vmull_high_s8(p, x), q, y));
            }
        }
        for (int g = 0; g < 4; g++)
            store_cosines(vpaddq_s32(low[g], high[g]), words + i, scales + g * W, out + i * stride + g * W);
    }
}
#endif

#include "generic.h"
#ifdef WITH_DOT
const Kernels neon_dot_kernels = KERNEL_TABLE("neon-dot");
#else
const Kernels neon_kernels = KERNEL_TABLE("neon");
#endif
#endif
