/* Checks every primitive, on every instruction set that this processor runs, against plain loops.
   It needs no Python, so it also runs cross-compiled under an emulator. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "../../csrc/simd/kernels.h"

enum { MOST = 203, DIMS = 192, PADDED = 256, TOKENS = 4000 };

static const Kernels *k;
static int checks, failures;
static uint64_t state = 1;

static int below(int limit) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % (unsigned)limit);
}

static void randomise(float *values, size_t n, float low, float high) {
    for (size_t i = 0; i < n; i++) values[i] = low + (high - low) * (float)below(100000) / 100000;
}

static double clip(double x) { return fmin(fmax(x, 0), 1); }

static void expect(const char *what, double got, double wanted) {
    checks++;
    if (!(fabs(got - wanted) <= 3e-6 * fmax(1, fabs(wanted))) && failures++ < 20)
        printf("%s %s: got %.9g, wanted %.9g\n", k->name, what, got, wanted);
}

static void check_int8(size_t n, size_t dims, size_t width, int extreme) {
    static int8_t rows[MOST * DIMS], words[TILE][DIMS];
    static uint8_t lanes[DIMS * TILE];
    static Word records[MOST];
    static const Word *others[MOST];
    static float scales[TILE], out[MOST * TILE], row[PADDED];
    for (size_t i = 0; i < n; i++) {
        records[i].total = 0, records[i].vector = (const char *)(rows + i * dims), others[i] = records + i;
        records[i].scale = extreme ? 1e-3f : 4e-3f;
        for (size_t d = 0; d < dims; d++)
            records[i].total += rows[i * dims + d] = (int8_t)(extreme ? 63 : below(127) - 63);
    }
    for (size_t lane = 0; lane < width; lane++)
        for (size_t d = 0; d < dims; d++) {
            words[lane][d] = (int8_t)(extreme ? 63 : below(127) - 63);
            size_t at = (lane / GROUP * dims + d / 4 * 4) * GROUP + lane % GROUP * 4 + d % 4;
            lanes[at] = (uint8_t)(words[lane][d] + INT8_BIAS);
        }
    randomise(scales, width, 0, extreme ? 1e-3f : 1e-2f);
    k->cosines_i8(records, n, dims, lanes, scales, out, width);
    for (size_t lane = 0; lane < width; lane++) {
        Word word = {.vector = (const char *)words[lane], .scale = scales[lane]};
        for (size_t d = 0; d < dims; d++) word.total += words[lane][d];
        k->row_i8(&word, others, n, dims, row);
        for (size_t i = 0; i < n; i++) {
            double dot = 0;
            for (size_t d = 0; d < dims; d++) dot += rows[i * dims + d] * words[lane][d];
            expect("row_i8", row[i], clip(dot * scales[lane] * records[i].scale));
            expect("cosines_i8", out[i * width + lane], clip(dot * scales[lane] * records[i].scale));
        }
    }
}

static void check_floats(size_t n, size_t dims, size_t width) {
    static float rows[MOST * DIMS], lanes[DIMS * TILE], vector[DIMS], out[MOST * TILE], row[PADDED];
    static Word records[MOST];
    static const Word *others[MOST];
    const Word word = {.vector = (const char *)vector, .scale = 1};
    randomise(rows, n * dims, -0.3f, 0.3f);
    randomise(lanes, dims * width, -0.3f, 0.3f);
    for (size_t i = 0; i < n; i++)
        records[i].vector = (const char *)(rows + i * dims), records[i].scale = 1, others[i] = records + i;
    k->cosines_f32(records, n, dims, lanes, out, width);
    for (size_t lane = 0; lane < width; lane++) {
        for (size_t d = 0; d < dims; d++) vector[d] = lanes[(lane / GROUP * dims + d) * GROUP + lane % GROUP];
        k->row_f32(&word, others, n, 4 * dims, row);
        for (size_t i = 0; i < n; i++) {
            double dot = 0;
            for (size_t d = 0; d < dims; d++) dot += (double)rows[i * dims + d] * vector[d];
            expect("row_f32", row[i], clip(dot));
            expect("cosines_f32", out[i * width + lane], clip(dot));
        }
    }
}

/* The least and the most that a pair may match, from its cosine and its bits. */
static double match_bound(const Word *a, const Word *b, double cosine, const float *ceilings) {
    int listed = a->entry >= 0 && b->entry >= 0;
    int level = a->classes[0] & b->classes[0] ? a->classes[1] & b->classes[1] ? 2 : 1 : 0;
    double top = ceilings && listed ? ceilings[level] : 0;
    double fused = listed && a->scale * b->scale > 0 ? 0.75 * cosine + 0.25 * top : fmin(cosine + top, 1);
    return a->key == b->key ? 1 : ceilings && a->letters & b->letters ? fused + (1 - fused) * 0.5 : fused;
}

static void check_contenders(size_t m, size_t n) {
    static Word records[2 * TILE];
    static const Word *words[2 * TILE];
    static float cosines[TILE * TILE], room[(TILE + 2) * TILE];
    static uint32_t pairs[TILE * TILE];
    const Weights w = {.thesaurus = 0.25f, .characters = 0.5f};
    const float ceilings[] = {0.125f, 0.5f, 1};
    size_t width = (m + GROUP - 1) / GROUP * GROUP, next = 0;
    double reached[2 * TILE];
    for (size_t i = 0; i < m + n; i++) {
        records[i] = (Word){.key = 1ULL << below(64), .classes = {1ULL << 9 * below(7), 1ULL << 40 * below(2)},
                            .letters = 1ULL << 7 * below(9), .scale = below(5) > 0, .entry = below(3) - 1};
        words[i] = records + i, reached[i] = 0.25;
    }
    memset(cosines, 0, sizeof cosines);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j++) { /* in 64ths, so that nothing is rounded */
            cosines[i * width + j] = (float)below(65) / 64 * records[j].scale * records[m + i].scale;
            double least = match_bound(words[j], words[m + i], cosines[i * width + j], NULL);
            reached[j] = fmax(reached[j], least), reached[m + i] = fmax(reached[m + i], least);
        }
    size_t found = k->contenders(&w, ceilings, words, m, n, cosines, 0.25f, room, pairs);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j++)
            if (match_bound(words[j], words[m + i], cosines[i * width + j], ceilings)
                >= fmin(reached[j], reached[m + i]))
                expect("contenders", pairs[next++], (double)(i << 16 | j));
    expect("contenders count", (double)found, (double)next);
}

static void check_rows(size_t n, size_t width) {
    static float table[MOST * TILE], weights[3 * TILE], out[TILE], before[TILE], best[MOST], spread[MOST * PADDED];
    static uint32_t ids[MOST];
    randomise(table, MOST * width, -0.2f, 1);
    randomise(weights, 3 * TILE, 0, 1);
    for (size_t i = 0; i < n; i++) ids[i] = (uint32_t)below(MOST);
    k->max_rows(table, ids, n, width, out);
    memcpy(before, out, sizeof out);
    k->blend(out, table, weights, width);
    for (size_t lane = 0; lane < width; lane++) {
        double top = 0;
        for (size_t i = 0; i < n; i++) top = fmax(top, table[ids[i] * width + lane]);
        expect("max_rows", before[lane], top);
        expect("blend", out[lane], fmin(1, top * weights[lane] + (double)table[lane] * weights[TILE + lane]
                                              + pow(table[lane], 3) * weights[2 * TILE + lane]));
    }
    for (size_t i = 0; i < n; i++) best[i] = 0.95f;
    k->spread(table, n, width, spread, PADDED, best);
    for (size_t i = 0; i < n; i++) {
        double top = 0.95f;
        for (size_t lane = 0; lane < width; lane++) {
            top = fmax(top, table[i * width + lane]);
            expect("spread", spread[i * PADDED + lane], table[i * width + lane]);
        }
        expect("spread tops", best[i], top);
    }
}

static size_t paired(size_t lane) { return lane < TILE / 2 ? 2 * lane : 2 * (lane - TILE / 2) + 1; }

static void check_sentences(size_t n) {
    static _Alignas(64) float table[MOST * TILE], weights[TOKENS];
    static _Alignas(64) uint16_t levels[MOST * TILE], best[TILE * TILE];
    static _Alignas(64) float sums[TILE * PADDED], turned[TILE * PADDED];
    static uint32_t tokens[TOKENS], cells[MOST * TILE + 1];
    int64_t offsets[TILE + 1] = {3};
    for (size_t i = 0; i < n; i++) offsets[i + 1] = offsets[i] + (i == 2 ? 700 : below(12));
    for (size_t t = 0; t < TOKENS; t++) tokens[t] = (uint32_t)below(MOST);
    randomise(table, MOST * TILE, 0, 1);
    randomise(weights, TOKENS, 0, 2);
    table[7] = 1;
    size_t listed = k->to_levels(table, MOST * TILE, 0.25f, levels, cells), next = 0;
    for (uint32_t at = 0; at < MOST * TILE; at++) {
        expect("to_levels", fabs(levels[at] - fmax(table[at] - 0.25, 0) / 0.75 * 65535) < 0.51, 1);
        if (levels[at]) expect("to_levels lists", cells[next++] == (at << 16 | levels[at]), 1);
    }
    expect("to_levels counts", (double)listed, (double)next);
    k->best_matches(levels, tokens, offsets, n, best);
    k->weighted_sums(levels, tokens, weights, offsets, n, 0.25f, sums, PADDED);
    k->flush();
    k->transpose(table, turned, PADDED);
    for (size_t i = 0; i < n; i++)
        for (size_t lane = 0; lane < TILE; lane++) {
            double top = 0, sum = 0;
            for (int64_t t = offsets[i]; t < offsets[i + 1]; t++) {
                top = fmax(top, levels[tokens[t] * TILE + lane]);
                sum += weights[t] * (0.25 + 0.75 / 65535 * levels[tokens[t] * TILE + paired(lane)]);
            }
            expect("best_matches", best[lane * TILE + paired(i)], top);
            expect("weighted_sums", sums[i * PADDED + lane], sum);
            expect("transpose", turned[lane * PADDED + i], table[i * TILE + lane]);
        }
}

static void check_overlap(size_t n) {
    static float plane[PADDED];
    static int32_t sums[PADDED];
    for (int is_order = 0; is_order < 2; is_order++) {
        for (size_t j = 0; j <= n; j++) plane[j] = (float)(below(5) << 28 * is_order), sums[j] = 7;
        k->add_overlap(plane, n, is_order ? 1 << 29 : 2, is_order, sums);
        for (size_t j = 0; j <= n; j++)
            expect("add_overlap", sums[j], 7 + (j == n ? 0 : is_order ? plane[j] / 8 : fmin(plane[j], 2)));
    }
}

static void check_finish(size_t n) {
    static float fields[4][PADDED], theirs[PADDED], scores[PADDED], wanted[PADDED];
    static int32_t shared[PADDED], order[PADDED];
    static uint32_t places[PADDED];
    const Weights w = {.terms = {0.2f, 0.1f, 0.7f}, .floor = 0.15f, .one = 1};
    const Profile row = {3, 5, n % 2 ? 1.5f : 1, n % 3 ? 1.1f : 1};
    const Profiles columns = {fields[0], PADDED};
    for (int field = 0; field < 4; field++) randomise(fields[field], PADDED, 1, field < 3 ? 3 : 1.2f);
    randomise(scores, PADDED, 0, 3);
    randomise(theirs, PADDED, 0, 3);
    for (size_t j = 0; j < n; j++) {
        double chance = 1 - 1 / fmin(row.stretch, fields[3][j]);
        double raw = 0.7 * fmax(((double)scores[j] + theirs[j]) / (row.weight + fields[0][j]) - 0.15, 0) / 0.85;
        raw += 0.2 * 2 * (shared[j] = below(3)) / (row.size + fields[1][j]);
        raw += 0.1 * fmin((order[j] = below(1 << 29)) / ORDER_ONE * fmin(row.order_scale, fields[2][j]), 1);
        wanted[j] = (float)clip((raw - chance) / (1 - chance));
    }
    scores[n] = 7;
    k->finish(&w, row, columns, n, shared, order, theirs, scores, PADDED);
    expect("finish stops at n", scores[n], 7);
    size_t found = k->at_least(scores, n, 0.5f, places), next = 0;
    for (size_t j = 0; j < n; j++) {
        expect("finish", scores[j], wanted[j]);
        expect("finish zeroes", shared[j] | order[j], 0);
        if (scores[j] >= 0.5f) expect("at_least", places[next++], (double)j);
    }
    expect("at_least count", (double)found, (double)next);
}

static void check_plane(size_t n) {
    static uint8_t plane[PADDED];
    static int16_t heights[PADDED];
    const int factor = below(1 << 14);
    for (size_t i = 0; i < PADDED; i++) plane[i] = (uint8_t)(i ? below(256) : 255), heights[i] = (int16_t)i;
    k->add_plane(plane, n, (uint16_t)factor, heights);
    for (size_t i = 0; i <= n; i++) expect("add_plane", heights[i], i + (i < n) * ceil(factor * plane[i] / 256.0));
}

static void check_hits(size_t n) {
    static uint8_t table[8 * TILE];
    static uint16_t rows[5 * MOST];
    int16_t needs[TILE], hits[TILE], most = 0;
    for (size_t i = 0; i < sizeof table; i++) table[i] = i % TILE == 0 || below(2);
    for (size_t i = 0; i < n; i++) rows[i] = (uint16_t)below(8);
    for (size_t lane = 0; lane < TILE; lane++) needs[lane] = (int16_t)below(9);
    k->count_hits(table, rows, n, needs, 0, hits);
    for (size_t lane = 0; lane < TILE; lane++) {
        int sum = 0;
        for (size_t i = 0; i < n; i++) sum += table[rows[i] * TILE + lane];
        expect("count_hits", hits[lane], sum);
        most = (int16_t)(!lane || sum - needs[lane] > most ? sum - needs[lane] : most);
    }
    for (int need = most - 3; need <= most + 1; need++) {
        uint64_t lanes = k->count_hits(table, rows, n, needs, (int16_t)need, hits);
        for (int lane = 0; lane < TILE; lane++)
            expect("count_hits reaches", lanes >> lane & 1, hits[lane] - needs[lane] >= need);
    }
}

int main(void) {
    static const size_t sizes[] = {1, 2, 7, 8, 15, 16, 17, 48, 63, 64, 65, MOST};
    for (int rank = 0; (k = supported_kernels(rank)); rank++) {
        for (size_t at = 0; at < sizeof sizes / sizeof *sizes; at++) {
            size_t n = sizes[at], width = GROUP * (1 + at % 4);
            check_int8(n, 64 * (1 + at % 3), width, at % 5 == 3);
            check_floats(n, 16 * (1 + at), width);
            check_contenders(n % TILE + 1, 1 + (size_t)below(TILE));
            check_rows(n, width);
            check_sentences(n < TILE ? n : TILE);
            check_overlap(n);
            check_finish(n);
            check_plane(n);
            check_hits(5 * (n - 1));
        }
        printf("checked %s\n", k->name);
    }
    printf("%d checks, %d failures\n", checks, failures);
    return failures != 0;
}
