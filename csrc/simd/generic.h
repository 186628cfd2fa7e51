/* The primitives that read the same on every instruction set. The file that includes this one defines:
   KERNEL and INLINE (function prefixes), the vector type V of W floats, its v_* operations, PREFETCH,
   transpose_block, dot_i8 and cosines_i8. */
#include <string.h>
#include "../bits.h"

#define PER_TILE (TILE / W)
#define PER_GROUP (GROUP / W)
#define FLOAT_ROWS (W / 2) /* rows at a time, for eight sums in flight */
#define RUN 128            /* tokens summed before the running total takes them: keeps long texts exact */
#define AHEAD 12           /* tokens that a prefetch runs ahead */

INLINE V v_clip(V x) { return v_min(v_max(x, v_set(0)), v_set(1)); }

KERNEL float dot_f32(const float *a, const float *b, size_t dims) {
    V sum = v_set(0);
    for (size_t d = 0; d < dims; d += W) sum = v_fma(v_load(a + d), v_load(b + d), sum);
    return v_sum(sum);
}

KERNEL void cosines_f32(const float *rows, size_t n, size_t dims, const float *lanes, float *out, size_t stride) {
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

INLINE void max_of_tile_rows(const float *table, const uint32_t *ids, size_t n, float floor, float *out) {
    V best[PER_TILE];
    for (int g = 0; g < PER_TILE; g++) best[g] = v_set(floor);
    for (size_t i = 0; i < n; i++) {
        const float *row = table + (size_t)(ids[i] & TOKEN_ID) * TILE;
        for (int g = 0; g < PER_TILE; g++) best[g] = v_max(best[g], v_load(row + g * W));
    }
    for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, best[g]);
}

KERNEL void max_rows(const float *table, const uint32_t *ids, size_t n, size_t width, float *out) {
    if (width == TILE) {
        max_of_tile_rows(table, ids, n, 0, out);
        return;
    }
    for (size_t at = 0; at < width; at += W) {
        V best = v_set(0);
        for (size_t i = 0; i < n; i++) best = v_max(best, v_load(table + (ids[i] & TOKEN_ID) * width + at));
        v_store(out + at, best);
    }
}

KERNEL void blend(float *out, const float *other, const float *weights, size_t width) {
    for (size_t at = 0; at < width; at += W) {
        V x = v_load(other + at), kept = v_mul(v_load(out + at), v_load(weights + at));
        V take = v_fma(v_mul(x, x), v_load(weights + 2 * TILE + at), v_load(weights + TILE + at));
        v_store(out + at, v_min(v_fma(x, take, kept), v_set(1)));
    }
}

KERNEL void transpose(const float *in, float *out, size_t stride) {
    for (size_t j = 0; j < TILE; j += W)
        for (size_t i = 0; i < TILE; i += W) transpose_block(in + i * TILE + j, out + j * stride + i, stride);
}

KERNEL void best_matches(const float *strip, const uint32_t *tokens, const int64_t *offsets, size_t n,
                         float floor, float *out) {
    ALIGNED float best[TILE * TILE];
    for (size_t i = 0; i < n; i++) {
        for (int line = 0; line < TILE; line += 16) PREFETCH(out + i * TILE + line);
        max_of_tile_rows(strip, tokens + offsets[i], (size_t)(offsets[i + 1] - offsets[i]), floor, best + i * TILE);
    }
    memset(best + n * TILE, 0, (TILE - n) * TILE * sizeof(float));
    transpose(best, out, TILE);
}

INLINE void sum_run(const float *best, const uint32_t *tokens, const float *weights, int64_t from, int64_t to,
                    V sum[PER_TILE]) {
    for (int g = 0; g < PER_TILE; g++) sum[g] = v_set(0);
    for (int64_t t = from; t < to; t++) {
        const float *row = best + (size_t)(tokens[t] & TOKEN_ID) * TILE;
        const float *soon = best + (size_t)(tokens[t + AHEAD] & TOKEN_ID) * TILE;
        V weight = v_set(weights[t]);
        for (int line = 0; line < TILE; line += 16) PREFETCH(soon + line);
        for (int g = 0; g < PER_TILE; g++) sum[g] = v_fma(weight, v_load(row + g * W), sum[g]);
    }
}

KERNEL void weighted_sums(const float *best, const uint32_t *tokens, const float *weights,
                          const int64_t *offsets, size_t n, float *out, size_t stride) {
    for (size_t i = 0; i < n; i++, out += stride) {
        int64_t at = offsets[i], end = offsets[i + 1];
        V sum[PER_TILE];
        if (stride != TILE && i + 8 < n)
            for (int line = 0; line <= TILE; line += 16) PREFETCH(out + 8 * stride + (line ? line - 1 : 0));
        sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, sum);
        for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, sum[g]);
        for (at += RUN; at < end; at += RUN) {
            sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, sum);
            for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, v_add(sum[g], v_load(out + g * W)));
        }
    }
}

INLINE V finished(const Mix *mix, const Profile *row, const Profiles *columns, size_t at, V matched, V shared,
                  V order) {
    V semantic = v_div(matched, v_add(v_set(row->weight), v_load(columns->weight + at)));
    V form = v_div(shared, v_add(v_set(row->size), v_load(columns->size + at)));
    V chance = v_min(v_set(row->chance), v_load(columns->chance + at));
    V score = v_mul(v_sub(semantic, v_set(mix->floor)), v_set(mix->semantic / (1 - mix->floor)));
    order = v_mul(order, v_min(v_set(row->order_scale), v_load(columns->order_scale + at)));
    score = v_fma(form, v_set(2 * mix->form), v_fma(order, v_set(mix->order / ORDER_ONE), score));
    return v_clip(v_div(v_sub(score, chance), v_sub(v_set(1), chance)));
}

/* Every array but `scores` is padded to a multiple of TILE. */
KERNEL void finish(const Mix *given_mix, const Profile *given_row, const Profiles *given_columns, size_t n,
                   const float *other_way, int32_t *shared, int32_t *order, float *scores) {
    /* Local copies, which the stores below cannot alias. */
    const Mix mix = *given_mix;
    const Profile row = *given_row;
    const Profiles columns = *given_columns;
    float tail[W] = {0};
    for (size_t at = 0; at < n; at += W) {
        float *out = scores + at;
        if (at + W > n) out = (float *)memcpy(tail, out, (n - at) * sizeof(float));
        V matched = v_add(v_load(out), v_load(other_way + at));
        v_store(out, finished(&mix, &row, &columns, at, matched, v_load_int(shared + at), v_load_int(order + at)));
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

#define KERNEL_TABLE(name) \
    {name, dot_i8, dot_f32, cosines_i8, cosines_f32, max_rows, blend, best_matches, weighted_sums, \
     transpose, finish, at_least, summarise}
