#include "kernels.h"
#ifdef PYSIM_X86
#include <immintrin.h>
#define TARGET "avx512f,avx512bw,avx512vnni,avx2,fma,popcnt"
#include "compiler.h"

#define W 16
typedef __m512 V;
#define v_set _mm512_set1_ps
#define v_load _mm512_loadu_ps
#define v_store _mm512_storeu_ps
#define v_stream _mm512_stream_ps
#define end_streaming _mm_sfence
#define v_add _mm512_add_ps
#define v_mul _mm512_mul_ps
#define v_min _mm512_min_ps
#define v_max _mm512_max_ps
#define v_fma _mm512_fmadd_ps
typedef __m512i B;
#define b_zero _mm512_setzero_si512
#define b_load _mm512_loadu_si512
#define b_add _mm512_add_epi8
#define b_max _mm512_max_epu16
#define b_lows(a, b) _mm512_mask_blend_epi16(0xAAAAAAAA, a, _mm512_slli_epi32(b, 16))
#define b_highs(a, b) _mm512_mask_blend_epi16(0xAAAAAAAA, _mm512_srli_epi32(a, 16), b)
#define v_of_lows(a) _mm512_cvtepi32_ps(_mm512_and_si512(a, _mm512_set1_epi32(0xFFFF)))
#define v_of_highs(a) _mm512_cvtepi32_ps(_mm512_srli_epi32(a, 16))
#define b_store _mm512_storeu_si512
#define v_sum _mm512_reduce_add_ps
#define v_greatest _mm512_reduce_max_ps
#define v_at_least(a, b) _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ)

INLINE void transpose_block(const float *in, V out[W]) {
    V a[16], b[16];
    for (int i = 0; i < 16; i += 2) {
        V x = v_load(in + i * TILE), y = v_load(in + (i + 1) * TILE);
        a[i] = _mm512_unpacklo_ps(x, y);
        a[i + 1] = _mm512_unpackhi_ps(x, y);
    }
    for (int i = 0; i < 16; i += 4)
        for (int j = 0; j < 2; j++) {
            b[i + 2 * j] = _mm512_shuffle_ps(a[i + j], a[i + j + 2], 0x44);
            b[i + 2 * j + 1] = _mm512_shuffle_ps(a[i + j], a[i + j + 2], 0xEE);
        }
    for (int i = 0; i < 16; i += 8)
        for (int j = i; j < i + 4; j++) {
            a[j] = _mm512_shuffle_f32x4(b[j], b[j + 4], 0x88);
            a[j + 4] = _mm512_shuffle_f32x4(b[j], b[j + 4], 0xDD);
        }
    for (int i = 0; i < 8; i++) {
        out[i] = _mm512_shuffle_f32x4(a[i], a[i + 8], 0x88);
        out[i + 8] = _mm512_shuffle_f32x4(a[i], a[i + 8], 0xDD);
    }
}

INLINE int32_t dot_i8(const int8_t *a, const int8_t *b, size_t dims) {
    __m512i sum = _mm512_setzero_si512();
    for (size_t d = 0; d < dims; d += 64) {
        __m512i x = _mm512_loadu_si512(a + d), y = _mm512_loadu_si512(b + d);
        y = _mm512_mask_sub_epi8(y, _mm512_movepi8_mask(x), _mm512_setzero_si512(), y);
        sum = _mm512_dpbusd_epi32(sum, _mm512_abs_epi8(x), y);
    }
    return _mm512_reduce_add_epi32(sum);
}

#ifdef _MSC_VER
#define ADD_PRODUCTS(sum, a, b) sum = _mm512_dpbusd_epi32(sum, a, b)
#else /* With the intrinsic, GCC copies every sum to another register and back. */
#define ADD_PRODUCTS(sum, a, b) __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#endif

/* Inlined with constant counts, so that the sums stay in registers. */
INLINE void block_cosines(const Word *words, size_t dims, const uint8_t *lanes,
                          const float *scales, float *out, size_t stride, const int count, const int groups) {
    __m512i sum[12][4];
    const char *rows[12];
    UNROLLED for (int r = 0; r < count; r++) rows[r] = words[r].vector;
    UNROLLED for (int r = 0; r < count; r++)
        UNROLLED for (int g = 0; g < groups; g++) sum[r][g] = _mm512_set1_epi32(-INT8_BIAS * words[r].total);
    for (size_t d = 0; d < dims; d += 4) {
        __m512i packed[4];
        UNROLLED for (int g = 0; g < groups; g++) packed[g] = _mm512_loadu_si512(lanes + (g * dims + d) * GROUP);
        UNROLLED for (int r = 0; r < count; r++) {
            __m512i four = _mm512_set1_epi32(four_bytes(rows[r] + d));
            UNROLLED for (int g = 0; g < groups; g++) ADD_PRODUCTS(sum[r][g], packed[g], four);
        }
    }
    UNROLLED for (int r = 0; r < count; r++)
        UNROLLED for (int g = 0; g < groups; g++) {
            V scale = v_mul(v_load(scales + g * GROUP), v_set(words[r].scale));
            V cosine = v_mul(_mm512_cvtepi32_ps(sum[r][g]), scale);
            v_store(out + r * stride + g * GROUP, v_min(v_max(cosine, v_set(0)), v_set(1)));
        }
}

INLINE void group_cosines_i8(const Word *words, size_t n, size_t dims,
                             const uint8_t *lanes, const float *scales, float *out, size_t stride) {
    size_t i = 0;
    for (; i + 12 <= n; i += 12)
        block_cosines(words + i, dims, lanes, scales, out + i * stride, stride, 12, 1);
    for (; i < n; i++) block_cosines(words + i, dims, lanes, scales, out + i * stride, stride, 1, 1);
}

#define HAS_TILE_COSINES
INLINE void tile_cosines_i8(const Word *words, size_t n, size_t dims,
                            const uint8_t *lanes, const float *scales, float *out) {
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        block_cosines(words + i, dims, lanes, scales, out + i * TILE, TILE, 4, 4);
    for (; i < n; i++) block_cosines(words + i, dims, lanes, scales, out + i * TILE, TILE, 1, 4);
}

#define HAS_LIST_LEVELS
INLINE size_t list_levels(const uint16_t *levels, uint32_t first, uint32_t *cells) {
    const B lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    B places = _mm512_slli_epi32(_mm512_add_epi32(_mm512_set1_epi32(first), lanes), 16);
    size_t count = 0;
    UNROLLED for (int lane = 0; lane < TILE; lane += W) {
        B wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(levels + lane)));
        B all = _mm512_or_si512(wide, places);
        __mmask16 set = _mm512_test_epi32_mask(wide, wide);
        b_store(cells + count, _mm512_mask_compress_epi32(all, set, all)); /* straight to memory is slow on AMD */
        count += _mm_popcnt_u32(set), places = _mm512_add_epi32(places, _mm512_set1_epi32(W << 16));
    }
    return count;
}

#include "generic.h"
const Kernels avx512_kernels = KERNEL_TABLE("avx512");
#endif
