/* The vector primitives. Each instruction set fills one Kernels table; dispatch.c picks among them. */
#ifndef PYSIM_KERNELS_H
#define PYSIM_KERNELS_H
#include <stddef.h>
#include "../words/records.h"

enum {
    GROUP = 16,    /* words whose vectors are packed side by side */
    TILE = 64,     /* words in a strip, and sentences in a tile */
    MOST_INT8_DIMS = 1024,
    INT8_MAX_VALUE = 63, /* so that AVX2 can add four products in 16 bits */
    INT8_BIAS = 64       /* added to packed lanes: x86 multiplies unsigned by signed bytes */
};

#if defined(__x86_64__) || defined(_M_X64)
#define PYSIM_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define PYSIM_ARM 1
#endif

typedef struct {
    float form, order, semantic, floor;
} Mix;

/* What the last step needs of a sentence. */
typedef struct {
    float weight, size;
    float order_scale; /* 1 / the weights of the n-gram terms that it is long enough for */
    float stretch;     /* 1 / (1 - what unrelated texts of its length would score) */
} Profile;

/* The same for many sentences, an array a field. */
typedef struct {
    const float *weight, *size, *order_scale, *stretch;
} Profiles;

/* A word's four shares in a query's score, as 16-bit fields of one integer; scan.pyx explains them. */
enum { OF_QUERY = 0, OF_WORD = 16, OF_FORM = 32, OF_ORDER = 48, FULL_SHARE = 511 };

typedef struct {
    float weight, size;
    float heaviest; /* word of the corpus */
} Query;

#define ORDER_ONE 1073741824.0f /* order sums are fixed-point, so they do not depend on the order of adding */

typedef struct {
    const char *name;

    /* Lengths are multiples of 64 bytes. */
    int32_t (*dot_i8)(const int8_t *a, const int8_t *b, size_t dims);
    float (*dot_f32)(const float *a, const float *b, size_t dims);

    /* Cosines, clipped to [0, 1], of n rows with `width` lanes, to out[row * width + lane].
       Each GROUP of lanes is packed as [dims / 4][GROUP][4] biased bytes, or as [dims][GROUP] floats. */
    void (*cosines_i8)(const Word *words, const int8_t *rows, size_t n, size_t dims,
                       const uint8_t *lanes, const float *scales, float *out, size_t width);
    void (*cosines_f32)(const float *rows, size_t n, size_t dims, const float *lanes, float *out, size_t width);

    /* out = the greatest of the given rows of a table, and 0. Widths are multiples of GROUP. */
    void (*max_rows)(const float *table, const uint32_t *ids, size_t n, size_t width, float *out);
    /* out = out * keep + other * take + other^3 * cubed, with `weights` as those three, TILE floats each */
    void (*blend)(float *out, const float *other, const float *weights, size_t width);

    /* In the next two, tokens carry no marks, and are readable for 32 places past the last sentence. */

    /* out[word][sentence] = the best match, at least `floor`, of each word of a strip in each of
       n <= TILE sentences. The strip is [the sentences' vocabulary][TILE]; `out` starts a cache line. */
    void (*best_matches)(const float *strip, const uint32_t *tokens, const int64_t *offsets, size_t n,
                         float floor, float *out);
    /* out[sentence * stride + lane] = the sum over its tokens of weight * best[token][lane]. */
    void (*weighted_sums)(const float *best, const uint32_t *tokens, const float *weights,
                          const int64_t *offsets, size_t n, float *out, size_t stride);
    /* Makes what those two wrote visible to other threads. */
    void (*flush)(void);
    /* One TILE x TILE block. */
    void (*add_transposed)(const float *in, float *out, size_t stride);

    /* One sentence against n: the sums of WSSim in `scores` and the overlap sums become scores,
       in place. Zeroes the overlap sums for the next row. */
    void (*finish)(const Mix *mix, const Profile *row, const Profiles *columns, size_t n,
                   int32_t *shared, int32_t *order, float *scores);
    /* Lists the places where values[i] >= least; returns how many. */
    size_t (*at_least)(const float *values, size_t n, float least, uint32_t *places);

    /* For each of n rows, with x = max(row - floor, 0): best = max x, and sums = x . weights */
    void (*summarise)(const float *table, size_t n, size_t width, const float *weights, float floor,
                      float *best, float *sums);
    /* From the sums of n sentences' shares, bounds on what form and order add to their scores, and on the whole.
       A sum of all ones bounds nothing. */
    void (*bound)(const Mix *mix, const Query *query, const uint64_t *sums, const Sentence *sentences, size_t n,
                  float *overlaps, float *scores);
} Kernels;

/* The instruction sets that this processor runs, fastest first; NULL after the last. */
const Kernels *supported_kernels(int rank);

#endif
