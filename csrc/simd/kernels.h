/* The vector primitives. Each instruction set fills one Kernels table; dispatch.c picks among them. */
#ifndef PYSIM_KERNELS_H
#define PYSIM_KERNELS_H
#include <stddef.h>
#include "../score/formula.h"
#include "../words/records.h"

enum {
    GROUP = 16,    /* words whose vectors are packed side by side */
    TILE = 64,     /* words in a strip, and sentences in a tile */
    AHEAD = 64,    /* tokens that a prefetch runs ahead */
    MOST_INT8_DIMS = 1024,
    INT8_MAX_VALUE = 63, /* so that AVX2 can add four products in 16 bits */
    INT8_BIAS = 64       /* added to packed lanes: x86 multiplies unsigned by signed bytes */
};

#if defined(__x86_64__) || defined(_M_X64)
#define PYSIM_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define PYSIM_ARM 1
/* Every processor that the compiler aims at has the dot products, as on a Mac; or Linux can be asked. */
#if defined(__ARM_FEATURE_DOTPROD) || (defined(__linux__) && (__clang_major__ >= 16 || __GNUC__ >= 9))
#define PYSIM_ARM_DOT 1
#endif
#endif

/* The Profiles of many sentences: each field an array, `stride` apart. */
typedef struct {
    const float *fields;
    size_t stride;
} Profiles;

static inline Profile profile_at(Profiles columns, size_t at) {
    const float *field = columns.fields + at;
    Profile profile = {field[0], field[columns.stride], field[2 * columns.stride], field[3 * columns.stride]};
    return profile;
}

typedef struct {
    const char *name;

    /* Cosines, clipped to [0, 1], of one word with n. Rows are multiples of 64 bytes. */
    void (*row_i8)(const Word *word, const Word **others, size_t n, size_t bytes, float *out);
    void (*row_f32)(const Word *word, const Word **others, size_t n, size_t bytes, float *out);
    /* Of the first m words with the n after them, lists the pairs, as row << 16 | column, that may be a word's best
       match above `floor`, whatever the thesaurus says under its `ceilings`. Rows of `cosines` are padded to a
       multiple of GROUP with zeros, and `room` has a row more than those, and n floats. */
    size_t (*contenders)(const Weights *w, const float *ceilings, const Word **words, size_t m, size_t n,
                         const float *cosines, float floor, float *room, uint32_t *pairs);

    /* Cosines, clipped to [0, 1], of n words with `width` lanes, to out[row * width + lane].
       Each GROUP of lanes is packed as [dims / 4][GROUP][4] biased bytes, or as [dims][GROUP] floats. */
    void (*cosines_i8)(const Word *words, size_t n, size_t dims, const uint8_t *lanes, const float *scales,
                       float *out, size_t width);
    void (*cosines_f32)(const Word *words, size_t n, size_t dims, const float *lanes, float *out, size_t width);

    /* out = the greatest of the given rows of a table, and 0. Widths are multiples of GROUP. */
    void (*max_rows)(const float *table, const uint32_t *ids, size_t n, size_t width, float *out);
    /* Fuses cosines, in place, with listed values. `weights` has the fields of a Blend, TILE floats apart. */
    void (*blend)(float *out, const float *other, const float *weights, size_t width);

    /* n, a multiple of TILE, matches as levels. With `cells`, which has room for n + 1, it lists those above the floor,
       as place << 16 | level, and gives their number. */
    size_t (*to_levels)(const float *matches, size_t n, float floor, uint16_t *out, uint32_t *cells);

    /* In the next two, tokens are readable for AHEAD places past the last sentence. A word's best levels in a tile's
       sentences stand in pairs: those of sentence s and of s + TILE / 2. */

    /* out[word] = the best level of each word of a strip in each of n <= TILE sentences. The strip is
       [the sentences' vocabulary][TILE]; `out` starts a cache line. */
    void (*best_matches)(const uint16_t *strip, const uint32_t *tokens, const int64_t *offsets, size_t n,
                         uint16_t *out);
    /* out[sentence * stride + lane] = the sum over its tokens of weight * the match in best[token][lane]. */
    void (*weighted_sums)(const uint16_t *best, const uint32_t *tokens, const float *weights,
                          const int64_t *offsets, size_t n, float floor, float *out, size_t stride);
    /* Makes what those two wrote visible to other threads. */
    void (*flush)(void);
    /* One TILE x TILE block. */
    void (*transpose)(const float *in, float *out, size_t stride);

    /* Adds one feature to the form or order sums, from its value in one sentence and in each of n. */
    void (*add_overlap)(const float *plane, size_t n, float value, int is_order, int32_t *sums);
    /* One sentence against n: the two sums of WSSim, in `scores` and `theirs`, and the overlap sums become scores, in
       place. Zeroes the overlap sums for the next row, and fetches that row's scores, `stride` on. */
    void (*finish)(const Weights *w, Profile row, Profiles columns, size_t n, int32_t *shared, int32_t *order,
                   const float *theirs, float *scores, size_t stride);
    /* Lists the places where values[i] >= least; returns how many. */
    size_t (*at_least)(const float *values, size_t n, float least, uint32_t *places);

    /* Copies n rows to `out`, `stride` apart, and raises each one's entry in `tops` to its greatest value. */
    void (*spread)(const float *rows, size_t n, size_t width, float *out, size_t stride, float *tops);
    /* heights += factor * plane / 256, rounded up */
    void (*add_plane)(const uint8_t *plane, size_t n, uint16_t factor, int16_t *heights);
    /* hits[lane] = the sum of n < 32768 rows of a table of 0 and 1, TILE wide. Gives a bit for each lane that reaches
       its need plus `need`. */
    uint64_t (*count_hits)(const uint8_t *table, const uint16_t *rows, size_t n, const int16_t *needs, int16_t need,
                           int16_t *hits);
} Kernels;

/* The instruction sets that this processor runs, fastest first; NULL after the last. */
const Kernels *supported_kernels(int rank);

#endif
