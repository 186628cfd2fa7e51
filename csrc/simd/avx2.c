#include "kernels.h"
#ifdef PYSIM_X86
#include <immintrin.h>
#define TARGET "avx2,fma,popcnt"
#include "compiler.h"

#define W 8
typedef __m256 V;
#define v_set _mm256_set1_ps
#define v_load _mm256_loadu_ps
#define v_store _mm256_storeu_ps
#define v_stream _mm256_stream_ps
#define end_streaming _mm_sfence
#define v_add _mm256_add_ps
#define v_mul _mm256_mul_ps
#define v_min _mm256_min_ps
#define v_max _mm256_max_ps
#define v_fma _mm256_fmadd_ps
typedef __m256i B;
#define b_zero _mm256_setzero_si256
#define b_load(at) _mm256_loadu_si256((const B *)(at))
#define b_add _mm256_add_epi8
#define b_max _mm256_max_epu16
#define b_lows(a, b) _mm256_blend_epi16(a, _mm256_slli_epi32(b, 16), 0xAA)
#define b_highs(a, b) _mm256_blend_epi16(_mm256_srli_epi32(a, 16), b, 0xAA)
#define v_of_lows(a) _mm256_cvtepi32_ps(_mm256_and_si256(a, _mm256_set1_epi32(0xFFFF)))
#define v_of_highs(a) _mm256_cvtepi32_ps(_mm256_srli_epi32(a, 16))
#define b_store(at, sum) _mm256_storeu_si256((B *)(at), sum)
#define v_at_least(a, b) _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ))

INLINE float v_sum(V x) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}

INLINE float v_greatest(V x) {
    x = v_max(x, _mm256_permute2f128_ps(x, x, 1));
    x = v_max(x, _mm256_permute_ps(x, 0x4E));
    return _mm256_cvtss_f32(v_max(x, _mm256_permute_ps(x, 0xB1)));
}

INLINE void transpose_block(const float *in, V out[W]) {
    for (size_t half = 0; half < 8; half += 4) {
        V rows[4]; /* rows i and i + 4, side by side */
        for (int i = 0; i < 4; i++)
            rows[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(in + i * TILE + half)),
                                           _mm_loadu_ps(in + (i + 4) * TILE + half), 1);
        V low = _mm256_unpacklo_ps(rows[0], rows[1]), low2 = _mm256_unpacklo_ps(rows[2], rows[3]);
        V high = _mm256_unpackhi_ps(rows[0], rows[1]), high2 = _mm256_unpackhi_ps(rows[2], rows[3]);
        out[half] = _mm256_shuffle_ps(low, low2, 0x44);
        out[half + 1] = _mm256_shuffle_ps(low, low2, 0xEE);
        out[half + 2] = _mm256_shuffle_ps(high, high2, 0x44);
        out[half + 3] = _mm256_shuffle_ps(high, high2, 0xEE);
    }
}

INLINE __m256i add_pairs(__m256i sum, __m256i pairs) {
    return _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}

INLINE int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    __m256i sum = _mm256_setzero_si256();
    for (size_t d = 0; d < dims; d += 32) {
        __m256i x = b_load(a + d);
        sum = add_pairs(sum, _mm256_maddubs_epi16(_mm256_abs_epi8(x), _mm256_sign_epi8(b_load(b + d), x)));
    }
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_shuffle_epi32(half, 0xB1)));
}

/* Inlined with a constant count, so that the sums stay in registers. */
INLINE void block_cosines(const Word *words, size_t dims, const uint8_t *lanes, const float *scales, float *out,
                          size_t stride, const int count) {
    __m256i sum[3][2];
    for (int r = 0; r < count; r++) sum[r][0] = sum[r][1] = _mm256_set1_epi32(-INT8_BIAS * words[r].total);
    for (size_t d = 0; d < dims; d += 8)
        for (int r = 0; r < count; r++) {
            __m256i x = _mm256_set1_epi32(four_bytes(words[r].vector + d));
            __m256i y = _mm256_set1_epi32(four_bytes(words[r].vector + d + 4));
            for (int g = 0; g < 2; g++) {
                const uint8_t *at = lanes + d * GROUP + g * 32;
                sum[r][g] = add_pairs(sum[r][g], _mm256_add_epi16(_mm256_maddubs_epi16(b_load(at), x),
                                                                  _mm256_maddubs_epi16(b_load(at + 64), y)));
            }
        }
    for (int r = 0; r < count; r++)
        for (int g = 0; g < 2; g++) {
            V cosine = v_mul(_mm256_cvtepi32_ps(sum[r][g]), v_mul(v_load(scales + g * W), v_set(words[r].scale)));
            v_store(out + r * stride + g * W, v_min(v_max(cosine, v_set(0)), v_set(1)));
        }
}

INLINE void group_cosines_i8(const Word *words, size_t n, size_t dims,
                             const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    size_t i = 0;
    for (; i + 3 <= n; i += 3) block_cosines(words + i, dims, lanes, scales, out + i * stride, stride, 3);
    if (n - i == 2) block_cosines(words + i, dims, lanes, scales, out + i * stride, stride, 2);
    if (n - i == 1) block_cosines(words + i, dims, lanes, scales, out + i * stride, stride, 1);
}

/* For each set of eight lanes, their numbers in order, a byte each. */
#define COUNT(m) (((m) * 0x08040201u >> 3 & 0x11111111u) * 0x11111111u >> 28)
#define LANE(m, i) ((uint64_t)(((m) >> (i) & 1) * (i)) << 8 * COUNT((m) & ((1 << (i)) - 1)))
#define SET(m) LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7)
#define SETS_4(m) SET(m), SET(m + 1), SET(m + 2), SET(m + 3)
#define SETS_16(m) SETS_4(m), SETS_4(m + 4), SETS_4(m + 8), SETS_4(m + 12)
#define SETS_64(m) SETS_16(m), SETS_16(m + 16), SETS_16(m + 32), SETS_16(m + 48)
static const uint64_t LANES_OF[256] = {SETS_64(0), SETS_64(64), SETS_64(128), SETS_64(192)};

#define HAS_LIST_LEVELS
INLINE size_t list_levels(const uint16_t *levels, uint32_t first, uint32_t *cells) {
    B places = _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    places = _mm256_slli_epi32(places, 16);
    size_t count = 0;
    UNROLLED for (int lane = 0; lane < TILE; lane += W) {
        B wide = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(levels + lane)));
        unsigned set = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(wide, b_zero())));
        B order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(LANES_OF + set)));
        b_store(cells + count, _mm256_permutevar8x32_epi32(_mm256_or_si256(wide, places), order));
        count += _mm_popcnt_u32(set), places = _mm256_add_epi32(places, _mm256_set1_epi32(W << 16));
    }
    return count;
}

#include "generic.h"
const Kernels avx2_kernels = KERNEL_TABLE("avx2");
#endif
