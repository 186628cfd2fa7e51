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
    static float scales[TILE], out[MOST * TILE];
    for (size_t i = 0; i < n; i++) {
        records[i].total = 0;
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
    k->cosines_i8(records, rows, n, dims, lanes, scales, out, width);
    for (size_t i = 0; i < n; i++)
        for (size_t lane = 0; lane < width; lane++) {
            double dot = 0;
            for (size_t d = 0; d < dims; d++) dot += rows[i * dims + d] * words[lane][d];
            expect("dot_i8", k->dot_i8(rows + i * dims, words[lane], dims) - dot, 0);
            expect("cosines_i8", out[i * width + lane], clip(dot * scales[lane] * records[i].scale));
        }
}

static void check_floats(size_t n, size_t dims, size_t width) {
    static float rows[MOST * DIMS], lanes[DIMS * TILE], word[DIMS], out[MOST * TILE];
    randomise(rows, n * dims, -0.3f, 0.3f);
    randomise(lanes, dims * width, -0.3f, 0.3f);
    k->cosines_f32(rows, n, dims, lanes, out, width);
    for (size_t i = 0; i < n; i++)
        for (size_t lane = 0; lane < width; lane++) {
            double dot = 0;
            for (size_t d = 0; d < dims; d++) word[d] = lanes[(lane / GROUP * dims + d) * GROUP + lane % GROUP];
            for (size_t d = 0; d < dims; d++) dot += (double)rows[i * dims + d] * word[d];
            expect("dot_f32", k->dot_f32(rows + i * dims, word, dims), dot);
            expect("cosines_f32", out[i * width + lane], clip(dot));
        }
}

static void check_rows(size_t n, size_t width) {
    static float table[MOST * TILE], weights[3 * TILE], out[TILE], before[TILE], best[MOST], sums[MOST];
    static uint32_t ids[MOST];
    randomise(table, MOST * width, -0.2f, 1);
    randomise(weights, 3 * TILE, 0, 1);
    for (size_t i = 0; i < n; i++) ids[i] = (uint32_t)below(MOST) | (uint32_t)below(16) << MARK_SHIFT;
    k->max_rows(table, ids, n, width, out);
    memcpy(before, out, sizeof out);
    k->blend(out, table, weights, width);
    for (size_t lane = 0; lane < width; lane++) {
        double top = 0;
        for (size_t i = 0; i < n; i++) top = fmax(top, table[(ids[i] & TOKEN_ID) * width + lane]);
        expect("max_rows", before[lane], top);
        expect("blend", out[lane], fmin(1, top * weights[lane] + (double)table[lane] * weights[TILE + lane]
                                              + pow(table[lane], 3) * weights[2 * TILE + lane]));
    }
    k->summarise(table, n, width, weights, 0.25f, best, sums);
    for (size_t i = 0; i < n; i++) {
        double top = 0, sum = 0;
        for (size_t lane = 0; lane < width; lane++) {
            top = fmax(top, table[i * width + lane] - 0.25);
            sum += weights[lane] * fmax(table[i * width + lane] - 0.25, 0);
        }
        expect("summarise best", best[i], top);
        expect("summarise sums", sums[i], sum);
    }
}

static void check_sentences(size_t n) {
    static _Alignas(64) float table[MOST * TILE], weights[TOKENS], best[TILE * TILE];
    static _Alignas(64) float sums[TILE * PADDED], turned[TILE * PADDED];
    static uint32_t tokens[TOKENS];
    int64_t offsets[TILE + 1] = {3};
    for (size_t i = 0; i < n; i++) offsets[i + 1] = offsets[i] + (i == 2 ? 700 : below(12));
    for (size_t t = 0; t < TOKENS; t++) tokens[t] = (uint32_t)below(MOST);
    randomise(table, MOST * TILE, 0, 1);
    randomise(weights, TOKENS, 0, 2);
    k->best_matches(table, tokens, offsets, n, 0.25f, best);
    k->weighted_sums(table, tokens, weights, offsets, n, sums, PADDED);
    k->flush();
    for (size_t at = 0; at < TILE * PADDED; at++) turned[at] = 1;
    k->add_transposed(table, turned, PADDED);
    for (size_t i = 0; i < n; i++)
        for (size_t lane = 0; lane < TILE; lane++) {
            double top = 0.25, sum = 0;
            for (int64_t t = offsets[i]; t < offsets[i + 1]; t++) {
                top = fmax(top, table[tokens[t] * TILE + lane]);
                sum += (double)weights[t] * table[tokens[t] * TILE + lane];
            }
            expect("best_matches", best[lane * TILE + i], top);
            expect("weighted_sums", sums[i * PADDED + lane], sum);
            expect("add_transposed", turned[lane * PADDED + i], 1 + table[i * TILE + lane]);
        }
}

static void check_finish(size_t n) {
    static float fields[4][PADDED], scores[PADDED], wanted[PADDED];
    static int32_t shared[PADDED], order[PADDED];
    static uint32_t places[PADDED];
    const Mix mix = {0.2f, 0.1f, 0.7f, 0.15f};
    const Profile row = {3, 5, n % 2 ? 1.5f : 1, n % 3 ? 1.1f : 1};
    const Profiles columns = {fields[0], fields[1], fields[2], fields[3]};
    for (int field = 0; field < 4; field++) randomise(fields[field], PADDED, 1, field < 3 ? 3 : 1.2f);
    randomise(scores, PADDED, 0, 6);
    for (size_t j = 0; j < n; j++) {
        double chance = 1 - 1 / fmin(row.stretch, fields[3][j]);
        double raw = 0.7 * ((double)scores[j] / (row.weight + fields[0][j]) - 0.15) / 0.85;
        raw += 0.2 * 2 * (shared[j] = below(3)) / (row.size + fields[1][j]);
        raw += 0.1 * (order[j] = below(1 << 29)) / ORDER_ONE * fmin(row.order_scale, fields[2][j]);
        wanted[j] = (float)clip((raw - chance) / (1 - chance));
    }
    scores[n] = 7;
    k->finish(&mix, &row, &columns, n, shared, order, scores);
    expect("finish stops at n", scores[n], 7);
    size_t found = k->at_least(scores, n, 0.5f, places), next = 0;
    for (size_t j = 0; j < n; j++) {
        expect("finish", scores[j], wanted[j]);
        expect("finish zeroes", shared[j] | order[j], 0);
        if (scores[j] >= 0.5f) expect("at_least", places[next++], (double)j);
    }
    expect("at_least count", (double)found, (double)next);
}

static void check_bound(size_t n) {
    static uint64_t sums[MOST];
    static Sentence sentences[MOST];
    static float overlaps[MOST], scores[MOST];
    static int shares[MOST][4];
    const Mix mix = {0.2f, 0.1f, 0.7f, 0};
    const Query query = {3, 5, 2};
    for (size_t i = 0; i < n; i++) {
        sentences[i] = (Sentence){(float)below(9), (uint32_t)below(9), 0, 0, 0};
        sums[i] = 0;
        for (int f = 0; f < 4; f++) sums[i] |= (uint64_t)(shares[i][f] = below(f == 2 ? 9 : 900)) << 16 * f;
    }
    sums[0] = ~(uint64_t)0;
    k->bound(&mix, &query, sums, sentences, n, overlaps, scores);
    expect("no bound", overlaps[0] >= 1 && scores[0] >= 1, 1);
    for (size_t i = 1; i < n; i++) {
        double overlap = 0.2 * 2 * fmin(shares[i][2], 5) / (5 + sentences[i].size);
        overlap += 0.1 * fmin(shares[i][3] / 511.0, 1);
        double matched = 3 * fmin(shares[i][0] / 511.0, 1) + 2 * shares[i][1] / 511.0;
        expect("bound of overlap", overlaps[i], overlap);
        expect("bound", scores[i], overlap + 0.7 * matched / (3 + sentences[i].weight));
    }
}

int main(void) {
    static const size_t sizes[] = {1, 2, 7, 8, 15, 16, 17, 48, 63, 64, 65, MOST};
    for (int rank = 0; (k = supported_kernels(rank)); rank++) {
        for (size_t at = 0; at < sizeof sizes / sizeof *sizes; at++) {
            size_t n = sizes[at], width = GROUP * (1 + at % 4);
            check_int8(n, 64 * (1 + at % 3), width, at % 5 == 3);
            check_floats(n, 16 * (1 + at), width);
            check_rows(n, width);
            check_sentences(n < TILE ? n : TILE);
            check_finish(n);
            check_bound(n);
        }
        printf("checked %s\n", k->name);
    }
    printf("%d checks, %d failures\n", checks, failures);
    return failures != 0;
}
