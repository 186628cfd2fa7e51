/* The primitives that read the same on every instruction set. The file that includes this one defines:
   KERNEL and INLINE (function prefixes), the vector type V of W floats, its v_* operations, B of as many
   bytes with its b_*, transpose_block, dot_i8 and group_cosines_i8; and where they are faster, its own
   tile_cosines_i8 and list_levels.
   b_add is of bytes, and the rest of 16-bit halves: b_lows(a, b) has a's low halves, with b's as its high ones. */
#include <string.h>
#include "../base/bits.h"

#define PER_TILE (TILE / W)
#define HALF_TILE (PER_TILE / 2)
#define PER_GROUP (GROUP / W)
#define FLOAT_ROWS ((W + 1) / 2) /* rows at a time, for eight sums in flight */
#define RUN 128            /* tokens summed before the running total takes them: keeps long texts exact */

#ifndef v_stream /* stores that pass by the caches, where there are any */
#define v_stream v_store
#define end_streaming()
#endif

INLINE V v_clip(V x) { return v_min(v_max(x, v_set(0)), v_set(1)); }

/* Of a tile of bytes that are 0 or 1. The product gathers eight at a time. */
INLINE uint64_t bits_of(const uint8_t *flags) {
    uint64_t bits = 0, eight;
    for (int lane = 0; lane < TILE; lane += 8) {
        memcpy(&eight, flags + lane, 8);
        bits |= eight * 0x0102040810204080u >> 56 << lane;
    }
    return bits;
}

INLINE uint64_t bits_at_least(const float *tile, float least) {
    uint64_t bits = 0;
    for (int g = 0; g < PER_TILE; g++) bits |= (uint64_t)v_at_least(v_load(tile + g * W), v_set(least)) << g * W;
    return bits;
}

KERNEL void row_i8(const Word *word, const Word **others, size_t n, size_t bytes, float *out) {
    for (size_t i = 0; i < n; i++) {
        int32_t dot = dot_i8((const int8_t *)word->vector, (const int8_t *)others[i]->vector, bytes);
        out[i] = clipped((float)dot * (word->scale * others[i]->scale));
    }
}

KERNEL void row_f32(const Word *word, const Word **others, size_t n, size_t bytes, float *out) {
    for (size_t i = 0; i < n; i++) {
        const float *a = (const float *)word->vector, *b = (const float *)others[i]->vector;
        V sum = v_set(0);
        for (size_t d = 0; d < bytes / 4; d += W) sum = v_fma(v_load(a + d), v_load(b + d), sum);
        out[i] = clipped(v_sum(sum));
    }
}

KERNEL size_t contenders(const Weights *given, const float *ceilings, const Word **words, size_t m, size_t n,
                         const float *cosines, float floor, float *room, uint32_t *pairs) {
    const Weights w = *given;
    const float apart = ceilings[0], broad = ceilings[1], narrow = ceilings[2];
    const size_t width = (m + GROUP - 1) / GROUP * GROUP;
    float *of_columns = room + n * width, *of_rows = of_columns + width; /* what a best match is known to reach */
    size_t found = 0;
    for (size_t i = 0; i < width + n; i++) of_columns[i] = floor;
    for (size_t first = 0; first < m; first += GROUP) {
        uint32_t bits[8][GROUP] = {{0}}, own[8]; /* a word's key, classes and letters, in halves */
        float scales[GROUP] = {0}, listed[GROUP] = {0}, least[GROUP], most[GROUP];
        for (size_t j = 0; j < GROUP && first + j < m; j++) {
            memcpy(own, words[first + j], sizeof own);
            for (int half = 0; half < 8; half++) bits[half][j] = own[half];
            scales[j] = words[first + j]->scale, listed[j] = words[first + j]->entry >= 0;
        }
        for (size_t i = 0; i < n; i++) {
            const float *row = cosines + i * width + first, scale = words[m + i]->scale, has = words[m + i]->entry >= 0;
            memcpy(own, words[m + i], sizeof own);
            ROLLED for (size_t j = 0; j < GROUP; j++) {
#define SHARE(half) (((own[half] & bits[half][j]) | (own[half + 1] & bits[half + 1][j])) != 0)
                Blend by = blend_of(&w, has * listed[j] * scale * scales[j] > 0);
                float ceiling = has * listed[j] * (SHARE(2) ? SHARE(4) ? narrow : broad : apart);
                least[j] = ((own[0] ^ bits[0][j]) | (own[1] ^ bits[1][j])) ? fuse(by, row[j], 0) : 1;
                most[j] = greater(with_spelling(&w, fuse(by, row[j], ceiling), SHARE(6)), least[j]);
            }
            for (size_t j = 0; j < GROUP; j += W) {
                v_store(room + i * width + first + j, v_load(most + j));
                v_store(of_columns + first + j, v_max(v_load(of_columns + first + j), v_load(least + j)));
                of_rows[i] = greater(of_rows[i], v_greatest(v_load(least + j)));
            }
        }
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j += W) {
            V to_reach = v_min(v_set(of_rows[i]), v_load(of_columns + j));
            uint64_t chosen = v_at_least(v_load(room + i * width + j), to_reach) & ((1 << (m - j < W ? m - j : W)) - 1);
            for (; chosen; chosen &= chosen - 1) pairs[found++] = (uint32_t)(i << 16 | (j + lowest_bit(chosen)));
        }
    return found;
}

KERNEL void cosines_i8(const Word *words, size_t n, size_t dims, const uint8_t *lanes, const float *scales,
                       float *out, size_t width) {
#ifdef HAS_TILE_COSINES
    if (width == TILE) {
        tile_cosines_i8(words, n, dims, lanes, scales, out);
        return;
    }
#endif
    for (size_t at = 0; at < width; at += GROUP)
        group_cosines_i8(words, n, dims, lanes + at * dims, scales + at, out + at, width);
}

INLINE void group_cosines_f32(const Word *words, size_t n, size_t dims, const float *lanes, float *out,
                              size_t stride) {
    for (size_t first = 0; first < n; first += FLOAT_ROWS) {
        const float *row[FLOAT_ROWS];
        V sum[FLOAT_ROWS][PER_GROUP];
        for (int r = 0; r < FLOAT_ROWS; r++) {
            row[r] = (const float *)words[first + r < n ? first + r : n - 1].vector;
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

KERNEL void cosines_f32(const Word *words, size_t n, size_t dims, const float *lanes, float *out, size_t width) {
    for (size_t at = 0; at < width; at += GROUP) group_cosines_f32(words, n, dims, lanes + at * dims, out + at, width);
}

KERNEL void max_rows(const float *table, const uint32_t *ids, size_t n, size_t width, float *out) {
    size_t at = 0;
    for (; at + TILE <= width; at += TILE) {
        V best[PER_TILE];
        for (int g = 0; g < PER_TILE; g++) best[g] = v_set(0);
        for (size_t i = 0; i < n; i++) {
            const float *row = table + ids[i] * width + at;
            for (int g = 0; g < PER_TILE; g++) best[g] = v_max(best[g], v_load(row + g * W));
        }
        for (int g = 0; g < PER_TILE; g++) v_store(out + at + g * W, best[g]);
    }
    for (; at < width; at += W) {
        V best = v_set(0);
        for (size_t i = 0; i < n; i++) best = v_max(best, v_load(table + ids[i] * width + at));
        v_store(out + at, best);
    }
}

/* The loops over formula.h are left to the compiler, which vectorises them for each instruction set. */
INLINE void blend_lanes(float *__restrict out, const float *__restrict other, const float *weights, size_t width) {
    for (size_t at = 0; at < width / GROUP * GROUP; at++) {
        Blend by = {weights[at], weights[TILE + at], weights[2 * TILE + at], weights[3 * TILE]};
        out[at] = fuse(by, out[at], other[at]);
    }
}

KERNEL void blend(float *out, const float *other, const float *weights, size_t width) {
    if (width == TILE) blend_lanes(out, other, weights, TILE); /* unrolled */
    else blend_lanes(out, other, weights, width);
}

KERNEL void transpose(const float *in, float *out, size_t stride) {
    for (size_t j = 0; j < TILE; j += W)
        for (size_t i = 0; i < TILE; i += W) {
            V turned[W];
            transpose_block(in + i * TILE + j, turned);
            UNROLLED for (size_t k = 0; k < W; k++) v_store(out + (j + k) * stride + i, turned[k]);
        }
}

#ifndef HAS_LIST_LEVELS
INLINE size_t list_levels(const uint16_t *__restrict levels, uint32_t first, uint32_t *__restrict cells) {
    ALIGNED uint8_t is_listed[TILE];
    ROLLED for (int lane = 0; lane < TILE; lane++) is_listed[lane] = levels[lane] > 0;
    uint64_t bits = bits_of(is_listed);
    size_t count = 0;
    do UNROLLED for (int turn = 0; turn < 8; turn++) { /* eight at a time, so that few branches are mistaken */
        const uint32_t lane = lowest_bit(bits | (uint64_t)1 << 63);
        cells[count] = (first + lane) << 16 | levels[lane];
        count += bits != 0, bits &= bits - 1;
    } while (bits);
    return count;
}
#endif

KERNEL size_t to_levels(const float *__restrict matches, size_t n, float floor, uint16_t *__restrict out,
                        uint32_t *__restrict cells) {
    size_t count = 0;
    for (size_t at = 0; at < n / TILE * TILE; at++) out[at] = (uint16_t)level_of(floor, matches[at]);
    for (size_t at = 0; cells && at < n; at += TILE) {
        prefetch_bytes(out + at, n * sizeof *out, TILE * sizeof *out); /* where the next call writes */
        prefetch_bytes(cells + count, 1024, 1);
        count += list_levels(out + at, (uint32_t)at, cells + count);
    }
    return count;
}

INLINE void best_of(const uint16_t *strip, const uint32_t *tokens, int64_t from, int64_t to, B top[HALF_TILE]) {
    for (int g = 0; g < HALF_TILE; g++) top[g] = b_zero();
    for (int64_t t = from; t < to; t++) {
        const uint16_t *row = strip + (size_t)tokens[t] * TILE, *soon = strip + (size_t)tokens[t + AHEAD] * TILE;
        PREFETCH(soon);
        PREFETCH(soon + TILE / 2);
        for (int g = 0; g < HALF_TILE; g++) top[g] = b_max(top[g], b_load(row + 2 * W * g));
    }
}

/* Two sentences' levels travel as one float, so that floats' transposition serves. */
KERNEL void best_matches(const uint16_t *strip, const uint32_t *tokens, const int64_t *offsets, size_t n,
                         uint16_t *out) {
    ALIGNED uint16_t tops[TILE * TILE];
    ALIGNED float pairs[TILE / 2 * TILE]; /* [sentence][the even words, and then the odd] */
    for (size_t i = 0; i < n; i++) {
        B top[HALF_TILE];
        best_of(strip, tokens, offsets[i], offsets[i + 1], top);
        for (int g = 0; g < HALF_TILE; g++) b_store(tops + i * TILE + 2 * W * g, top[g]);
    }
    memset(tops + n * TILE, 0, (TILE - n) * TILE * sizeof *tops);
    for (size_t i = 0; i < TILE / 2; i++)
        for (size_t j = 0; j < TILE / 2; j += W) {
            B first = b_load(tops + i * TILE + 2 * j), second = b_load(tops + (i + TILE / 2) * TILE + 2 * j);
            b_store(pairs + i * TILE + j, b_lows(first, second));
            b_store(pairs + i * TILE + TILE / 2 + j, b_highs(first, second));
        }
    for (size_t j = 0; j < TILE; j += W)
        for (size_t i = 0; i < TILE / 2; i += 16) { /* whole cache lines, which streaming needs */
            V turned[16 / W][W];
            UNROLLED for (size_t g = 0; g < 16 / W; g++) transpose_block(pairs + (i + g * W) * TILE + j, turned[g]);
            UNROLLED for (size_t k = 0; k < W; k++) {
                float *row = (float *)(out + (2 * ((j + k) % (TILE / 2)) + j / (TILE / 2)) * TILE);
                UNROLLED for (size_t g = 0; g < 16 / W; g++) v_stream(row + i + g * W, turned[g][k]);
            }
        }
}

INLINE void sum_run(const uint16_t *best, const uint32_t *tokens, const float *weights, int64_t from, int64_t to,
                    float floor, V sum[PER_TILE]) {
    float total = 0;
    for (int g = 0; g < PER_TILE; g++) sum[g] = v_set(0);
    for (int64_t t = from; t < to; t++) {
        const uint16_t *row = best + (size_t)tokens[t] * TILE, *soon = best + (size_t)tokens[t + AHEAD] * TILE;
        V weight = v_set(weights[t]);
        total += weights[t];
        PREFETCH(soon);
        PREFETCH(soon + TILE / 2);
        for (int g = 0; g < HALF_TILE; g++) {
            B levels = b_load(row + 2 * W * g);
            sum[g] = v_fma(weight, v_of_lows(levels), sum[g]);
            sum[HALF_TILE + g] = v_fma(weight, v_of_highs(levels), sum[HALF_TILE + g]);
        }
    }
    for (int g = 0; g < PER_TILE; g++) sum[g] = v_fma(sum[g], v_set((1 - floor) / TOP_LEVEL), v_set(floor * total));
}

KERNEL void weighted_sums(const uint16_t *best, const uint32_t *tokens, const float *weights,
                          const int64_t *offsets, size_t n, float floor, float *out, size_t stride) {
    const int streams = stride != TILE && stride % 16 == 0 && (uintptr_t)out % 64 == 0;
    for (size_t i = 0; i < n; i++, out += stride) {
        int64_t at = offsets[i], end = offsets[i + 1];
        V sum[PER_TILE];
        if (stride != TILE && !streams && i + 8 < n)
            for (int line = 0; line <= TILE; line += 16) PREFETCH(out + 8 * stride + (line ? line - 1 : 0));
        sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, floor, sum);
        if (streams && end - at <= RUN) {
            for (int g = 0; g < PER_TILE; g++) v_stream(out + g * W, sum[g]);
            continue;
        }
        for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, sum[g]);
        for (at += RUN; at < end; at += RUN) {
            sum_run(best, tokens, weights, at, at + RUN < end ? at + RUN : end, floor, sum);
            for (int g = 0; g < PER_TILE; g++) v_store(out + g * W, v_add(sum[g], v_load(out + g * W)));
        }
    }
}

KERNEL void flush(void) { end_streaming(); }

KERNEL void add_overlap(const float *__restrict plane, size_t n, float value, int is_order, int32_t *__restrict sums) {
    if (is_order) for (size_t at = 0; at < n; at++) sums[at] += order_product(value, plane[at]);
    else for (size_t at = 0; at < n; at++) sums[at] += (int32_t)lesser(plane[at], value);
}

KERNEL void finish(const Weights *given, Profile row, Profiles columns, size_t n, int32_t *__restrict shared,
                   int32_t *__restrict order, const float *__restrict theirs, float *__restrict scores, size_t stride) {
    const Weights w = *given; /* a copy, which the stores cannot alias */
    for (size_t first = 0; first < n; first += 2 * TILE) {
        const size_t stop = n - first < 2 * TILE ? n : first + 2 * TILE;
        prefetch_bytes(scores + first, stride * sizeof(float), (stop - first) * sizeof(float));
        for (size_t at = first; at < stop; at++) {
            Sums sums = {scores[at] + theirs[at], (float)shared[at], (float)order[at]};
            scores[at] = base_score(&w, row, profile_at(columns, at), sums);
            shared[at] = order[at] = 0;
        }
    }
}

KERNEL size_t at_least(const float *values, size_t n, float least, uint32_t *places) {
    size_t found = 0, at = 0;
    for (; at + TILE <= n; at += TILE)
        for (uint64_t bits = bits_at_least(values + at, least); bits; bits &= bits - 1)
            places[found++] = (uint32_t)(at + lowest_bit(bits));
    for (; at < n; at++)
        if (values[at] >= least) places[found++] = (uint32_t)at;
    return found;
}

KERNEL void spread(const float *rows, size_t n, size_t width, float *out, size_t stride, float *tops) {
    for (size_t i = 0; i < n; i++, rows += width, out += stride) {
        V top = v_set(tops[i]);
        for (size_t at = 0; at < width; at += W) {
            top = v_max(top, v_load(rows + at));
            v_store(out + at, v_load(rows + at));
        }
        tops[i] = v_greatest(top);
    }
}

KERNEL void add_plane(const uint8_t *__restrict plane, size_t n, uint16_t factor, int16_t *__restrict heights) {
    const uint16_t high = factor >> 8, low = factor & 255; /* so that each product fits in 16 bits */
    for (size_t i = 0; i < n; i++) heights[i] += plane[i] * high + ((uint16_t)(plane[i] * low + 255) >> 8);
}

KERNEL uint64_t count_hits(const uint8_t *__restrict table, const uint16_t *__restrict rows, size_t n,
                           const int16_t *__restrict needs, int16_t need, int16_t *__restrict hits) {
    int16_t short_of = -1;
    size_t start = 0;
    do { /* 255 rows at a time, in bytes */
        const size_t stop = n - start < 255 ? n : start + 255;
        B sums[PER_TILE / 4];
        ALIGNED uint8_t bytes[TILE];
        UNROLLED for (int g = 0; g < PER_TILE / 4; g++) sums[g] = b_zero();
        for (size_t i = start; i < stop; i++)
            UNROLLED for (int g = 0; g < PER_TILE / 4; g++)
                sums[g] = b_add(sums[g], b_load(table + rows[i] * TILE + 4 * W * g));
        UNROLLED for (int g = 0; g < PER_TILE / 4; g++) b_store(bytes + 4 * W * g, sums[g]);
        if (start) ROLLED for (int lane = 0; lane < TILE; lane++) hits[lane] += bytes[lane];
        else ROLLED for (int lane = 0; lane < TILE; lane++) hits[lane] = bytes[lane];
        start = stop;
    } while (start < n);
    ROLLED for (int lane = 0; lane < TILE; lane++) short_of &= (int16_t)(hits[lane] - needs[lane] - need);
    if (short_of < 0) return 0;
    ALIGNED uint8_t reaches[TILE];
    ROLLED for (int lane = 0; lane < TILE; lane++) reaches[lane] = (int16_t)(hits[lane] - needs[lane] - need) >= 0;
    return bits_of(reaches);
}

#define KERNEL_TABLE(name) \
    {name, row_i8, row_f32, contenders, cosines_i8, cosines_f32, max_rows, blend, to_levels, best_matches, \
     weighted_sums, flush, transpose, add_overlap, finish, at_least, spread, add_plane, count_hits}
