/* The primitives that read the same on every instruction set. The file that includes this one defines:
   KERNEL and INLINE (function prefixes), the vector type V of W floats, its v_* operations, PREFETCH,
   transpose_block, dot_i8 and group_cosines_i8; and tile_cosines_i8 where a whole tile at once is faster. */
#include <string.h>
#include "../base/bits.h"

#define PER_TILE (TILE / W)
#define PER_GROUP (GROUP / W)
#define FLOAT_ROWS ((W + 1) / 2) /* rows at a time, for eight sums in flight */
#define RUN 128            /* tokens summed before the running total takes them: keeps long texts exact */
#define AHEAD 32           /* tokens that a prefetch runs ahead */

#ifndef v_stream /* stores that pass by the caches, where there are any */
#define v_stream v_store
#define end_streaming()
#endif

INLINE V v_clip(V x) { return v_min(v_max(x, v_set(0)), v_set(1)); }

KERNEL float dot_f32(const float *a, const float *b, size_t dims) {
    V sum = v_set(0);
    for (size_t d = 0; d < dims; d += W) sum = v_fma(v_load(a + d), v_load(b + d), sum);
    return v_sum(sum);
}

KERNEL void cosines_i8(const Word *words, const int8_t *rows, size_t n, size_t dims,
                       const uint8_t *lanes, const float *scales, float *out, size_t width) {
#ifdef HAS_TILE_COSINES
    if (width == TILE) {
        tile_cosines_i8(words, rows, n, dims, lanes, scales, out);
        return;
    }
#endif
    for (size_t at = 0; at < width; at += GROUP)
        group_cosines_i8(words, rows, n, dims, lanes + at * dims, scales + at, out + at, width);
}

INLINE void group_cosines_f32(const float *rows, size_t n, size_t dims, const float *lanes, float *out,
                              size_t stride) {
    for (size_t first = 0; first < n; first += FLOAT_ROWS) {
        const float *row[FLOAT_ROWS];
        V sum[FLOAT_ROWS][PER_GROUP];
        for (int r = 0; r < FLOAT_ROWS; r++) {
            row[r] = rows + (first + r < n ? first + r : n - 1) * dims;
            for (int g = 0; g < PER_GROUP; g++) sum[r][g] = v_set(0);
        }
        for (size_t d = 0; d < dims; d++)
            for (int r = 0; r < FLOAT_ROWS; r++)
                for (int g = 0; g < PER_GROUP; g++)
                    sum[r][g] = v_fma(v_set(row[r][d]), v_load(lanes + d * GROUP + g * W), sum[r][g]);
        for (int r = 0; r < FLOAT_ROWS; r++)
            for (int g = 0; g < PER_GROUP; g++)
                if (first + r < n) v_store(out + (first + r) * stride + g * W, v_clip(sum[r][g]));
    }
}

KERNEL void cosines_f32(const float *rows, size_t n, size_t dims, const float *lanes, float *out, size_t width) {
    for (size_t at = 0; at < width; at += GROUP) group_cosines_f32(rows, n, dims, lanes + at * dims, out + at, width);
}

KERNEL void max_rows(const float *table, const uint32_t *ids, size_t n, size_t width, float *out) {
    if (width == TILE) {
        V best[PER_TILE];
        for (int g = 0; g < PER_TILE; g++) best[g] = v_set(0);
        for (size_t i = 0; i < n; i++) {
            const float *row = table + (size_t)(ids[i] & TOKEN_ID) * TILE;
            for (int g = 0; g < PER_TILE; g++) best[g] = v_max(best[g], v_load(row + g * W));
        }
        for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, best[g]);
        return;
    }
    for (size_t at = 0; at < width; at += W) {
        V best = v_set(0);
        for (size_t i = 0; i < n; i++) best = v_max(best, v_load(table + (ids[i] & TOKEN_ID) * width + at));
        v_store(out + at, best);
    }
}

INLINE void blend_lanes(float *out, const float *other, const float *weights, size_t width) {
    for (size_t at = 0; at < width; at += W) {
        V x = v_load(other + at), kept = v_mul(v_load(out + at), v_load(weights + at));
        V take = v_fma(v_mul(x, x), v_load(weights + 2 * TILE + at), v_load(weights + TILE + at));
        v_store(out + at, v_min(v_fma(x, take, kept), v_set(1)));
    }
}

KERNEL void blend(float *out, const float *other, const float *weights, size_t width) {
    if (width == TILE) blend_lanes(out, other, weights, TILE); /* unrolled */
    else blend_lanes(out, other, weights, width);
}

KERNEL void add_transposed(const float *in, float *out, size_t stride) {
    for (size_t j = 0; j < TILE; j += W)
        for (size_t i = 0; i < TILE; i += W) {
            V turned[W];
            transpose_block(in + i * TILE + j, turned);
            UNROLLED for (size_t k = 0; k < W; k++) {
                float *at = out + (j + k) * stride + i;
                if (i % 16 == 0) PREFETCH(at + TILE); /* the next block's */
                v_store(at, v_add(v_load(at), turned[k]));
            }
        }
}

KERNEL void best_matches(const float *strip, const uint32_t *tokens, const int64_t *offsets, size_t n,
                         float floor, float *out) {
    ALIGNED float best[TILE * TILE];
    for (size_t i = 0; i < n; i++) {
        V top[PER_TILE];
        for (int g = 0; g < PER_TILE; g++) top[g] = v_set(floor);
        for (int64_t t = offsets[i]; t < offsets[i + 1]; t++) {
            const float *row = strip + (size_t)tokens[t] * TILE, *soon = strip + (size_t)tokens[t + AHEAD] * TILE;
            for (int line = 0; line < TILE; line += 16) PREFETCH(soon + line);
            for (int g = 0; g < PER_TILE; g++) top[g] = v_max(top[g], v_load(row + g * W));
        }
        for (int g = 0; g < PER_TILE; g++) v_store(best + i * TILE + g * W, top[g]);
    }
    memset(best + n * TILE, 0, (TILE - n) * TILE * sizeof(float));
    for (size_t j = 0; j < TILE; j += W)
        for (size_t i = 0; i < TILE; i += 16) { /* whole cache lines, which streaming needs */
            V turned[16 / W][W];
            UNROLLED for (size_t g = 0; g < 16 / W; g++) transpose_block(best + (i + g * W) * TILE + j, turned[g]);
            UNROLLED for (size_t k = 0; k < W; k++)
                UNROLLED for (size_t g = 0; g < 16 / W; g++) v_stream(out + (j + k) * TILE + i + g * W, turned[g][k]);
        }
}

INLINE void sum_run(const float *best, const uint32_t *tokens, const float *weights, int64_t from, int64_t to,
                    V sum[PER_TILE]) {
    for (int g = 0; g < PER_TILE; g++) sum[g] = v_set(0);
    for (int64_t t = from; t < to; t++) {
        const float *row = best + (size_t)tokens[t] * TILE, *soon = best + (size_t)tokens[t + AHEAD] * TILE;
        V weight = v_set(weights[t]);
        for (int line = 0; line < TILE; line += 16) PREFETCH(soon + line);
        for (int g = 0; g < PER_TILE; g++) sum[g] = v_fma(weight, v_load(row + g * W), sum[g]);
    }
}

KERNEL void weighted_sums(const float *best, const uint32_t *tokens, const float *weights,
                          const int64_t *offsets, size_t n, float *out, size_t stride) {
    const int streams = stride != TILE && stride % 16 == 0 && (uintptr_t)out % 64 == 0;
    for (size_t i = 0; i < n; i++, out += stride) {
        int64_t at = offsets[i], end = offsets[i + 1];
        V sum[PER_TILE];
        if (stride != TILE && !streams && i + 8 < n)
            for (int line = 0; line <= TILE; line += 16) PREFETCH(out + 8 * stride + (line ? line - 1 : 0));
        sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, sum);
        if (streams && end - at <= RUN) {
            for (int g = 0; g < PER_TILE; g++) v_stream(out + g * W, sum[g]);
            continue;
        }
        for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, sum[g]);
        for (at += RUN; at < end; at += RUN) {
            sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, sum);
            for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, v_add(sum[g], v_load(out + g * W)));
        }
    }
}

KERNEL void flush(void) { end_streaming(); }

INLINE V finished(const Mix *mix, const Profile *row, const Profiles *columns, size_t at, V matched, V shared,
                  V order) {
    V weight = v_add(v_set(row->weight), v_load(columns->weight + at));
    V size = v_add(v_set(row->size), v_load(columns->size + at));
    V scale = v_set(row->order_scale), score;
    const float semantic = mix->semantic / (1 - mix->floor);
    /* Both fractions over one denominator. */
    score = v_fma(v_mul(matched, v_set(semantic)), size, v_mul(v_mul(shared, v_set(2 * mix->form)), weight));
    score = v_sub(v_div(score, v_mul(weight, size)), v_set(mix->floor * semantic));
    if (row->order_scale > 1) scale = v_min(scale, v_load(columns->order_scale + at));
    score = v_fma(v_mul(order, scale), v_set(mix->order / ORDER_ONE), score);
    if (row->stretch > 1)
        score = v_fma(v_sub(score, v_set(1)), v_min(v_set(row->stretch), v_load(columns->stretch + at)), v_set(1));
    return v_clip(score);
}

/* Every array but `scores` is padded to a multiple of TILE. */
KERNEL void finish(const Mix *given_mix, const Profile *given_row, const Profiles *given_columns, size_t n,
                   int32_t *shared, int32_t *order, float *scores) {
    /* Local copies, which the stores below cannot alias. */
    const Mix mix = *given_mix;
    const Profile row = *given_row;
    const Profiles columns = *given_columns;
    float tail[W] = {0};
    if (n % W) memcpy(tail, scores + n - n % W, n % W * sizeof(float));
    for (size_t at = 0; at < n; at += W) {
        float *out = at + W > n ? tail : scores + at;
        v_store(out, finished(&mix, &row, &columns, at, v_load(out), v_load_int(shared + at), v_load_int(order + at)));
        memset(shared + at, 0, W * sizeof(int32_t));
        memset(order + at, 0, W * sizeof(int32_t));
    }
    if (n % W) memcpy(scores + n - n % W, tail, n % W * sizeof(float));
}

KERNEL size_t at_least(const float *values, size_t n, float least, uint32_t *places) {
    size_t found = 0, at = 0;
    for (; at + TILE <= n; at += TILE) {
        uint64_t bits = 0;
        for (int g = 0; g < PER_TILE; g++)
            bits |= (uint64_t)v_at_least(v_load(values + at + g * W), v_set(least)) << g * W;
        for (; bits; bits &= bits - 1) places[found++] = (uint32_t)(at + lowest_bit(bits));
    }
    for (; at < n; at++)
        if (values[at] >= least) places[found++] = (uint32_t)at;
    return found;
}

KERNEL void summarise(const float *table, size_t n, size_t width, const float *weights, float floor,
                      float *best, float *sums) {
    for (size_t i = 0; i < n; i++, table += width) {
        V top = v_set(0), sum = v_set(0);
        for (size_t at = 0; at < width; at += W) {
            V x = v_max(v_sub(v_load(table + at), v_set(floor)), v_set(0));
            top = v_max(top, x);
            sum = v_fma(x, v_load(weights + at), sum);
        }
        best[i] = v_greatest(top);
        sums[i] = v_sum(sum);
    }
}

INLINE float lesser(float a, float b) { return a < b ? a : b; }

/* Left to the compiler, which vectorises it for each instruction set. */
KERNEL void bound(const Mix *given_mix, const Query *given_query, const uint64_t *__restrict sums,
                  const Sentence *__restrict sentences, size_t n, float *__restrict overlaps,
                  float *__restrict scores) {
    const Mix mix = *given_mix;
    const Query query = *given_query;
    float weights[TILE], sizes[TILE];
    for (; n; sums += TILE, sentences += TILE, overlaps += TILE, scores += TILE, n -= n < TILE ? n : TILE) {
        const size_t count = n < TILE ? n : TILE;
        for (size_t i = 0; i < count; i++) {
            weights[i] = sentences[i].weight;
            sizes[i] = (float)(int32_t)sentences[i].size;
        }
        for (size_t i = 0; i < count; i++) {
#define FIELD(shift) ((float)(int32_t)(sums[i] >> (shift) & 0xFFFF))
            float form = 2 * lesser(FIELD(OF_FORM), query.size) / (query.size + sizes[i] + 1e-9f);
            float matched = query.weight * lesser(FIELD(OF_QUERY), FULL_SHARE) + query.heaviest * FIELD(OF_WORD);
            float overlap = mix.form * form + mix.order / FULL_SHARE * lesser(FIELD(OF_ORDER), FULL_SHARE);
            overlaps[i] = overlap + (FIELD(OF_WORD) == 0xFFFF ? 1.0f : 0.0f);
            scores[i] = overlaps[i] + mix.semantic / FULL_SHARE * matched / (query.weight + weights[i] + 1e-9f);
#undef FIELD
        }
    }
}

#define KERNEL_TABLE(name) \
    {name, dot_i8, dot_f32, cosines_i8, cosines_f32, max_rows, blend, best_matches, weighted_sums, \
     flush, add_transposed, finish, at_least, summarise, bound}
