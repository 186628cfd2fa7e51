/* The score. Each term stands here once, beside the most that it can be, and every route takes it from here:
   the vector primitives inline these functions, and Cython calls them. docs/method.md gives them in words. */
#ifndef PYSIM_FORMULA_H
#define PYSIM_FORMULA_H
#include <stdint.h>

/* A name's setting is NAME_weight, or NAME_penalty. */
enum { FORM, ORDER, SEMANTIC, TERMS };
#define TERM_WORDS "form order semantic"
enum { NEGATION, ANTONYM, NUMBERS, ROLE, WORD_ORDER, SUBSTITUTION, CONFLICTS };
#define CONFLICT_WORDS "negation antonym number role order substitution"

#define ORDER_ONE 1073741824.0f /* order sums are fixed-point, so they do not depend on the order of adding */
#define SLACK 1e-4f             /* covers the rounding of a bound */

typedef struct {
    float terms[TERMS], penalties[CONFLICTS];
    double grams[3];
    float thesaurus, sharpness, characters, floor, chance, chance_length, conflict_start, conflict_full;
} Weights;

/* What the score needs of each text alone. */
typedef struct {
    float weight, size;
    float order_scale; /* 1 / the weights of the n-gram terms that it is long enough for */
    float stretch;     /* 1 / (1 - what unrelated texts of its length would score) */
} Profile;

/* What two texts have in common. The score never falls as one of these rises. */
typedef struct {
    float matched; /* over the words of both: weight x the best match, or the floor if that is higher */
    float shared;  /* words or characters */
    float order;
} Sums;

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }
static inline float clipped(float x) { return lesser(greater(x, 0), 1); }

/* Two words. Unless both sources know both, the one that lacks a word gives 0, and the other counts whole. */
typedef struct {
    float cosine, listed, cubed;
} Blend;

static inline Blend blend_of(const Weights *w, int both_know) {
    float share = w->thesaurus * (float)both_know;
    Blend by = {1 - share, share * (1 - w->sharpness) + (float)!both_know, share * w->sharpness};
    return by;
}

static inline float fuse(Blend by, float cosine, float listed) {
    return lesser(by.cosine * cosine + listed * (by.listed + by.cubed * listed * listed), 1);
}

static inline float with_spelling(const Weights *w, float fused, float common_characters) {
    return fused + (1 - fused) * w->characters * common_characters;
}

/* Two texts. An empty one has a weight that drowns any match. */
static inline Profile profile_of(const Weights *w, float weight, float size, int length) {
    double grams = w->grams[0] + (length > 1) * w->grams[1] + (length > 2) * w->grams[2];
    float chance = w->chance * length / (length + w->chance_length);
    Profile empty = {1e20f, 1, 1, 1}, full = {weight, size, greater((float)(1 / grams), 1), 1 / (1 - chance)};
    return length ? full : empty;
}

static inline float form_term(Profile a, Profile b, Sums sums) { return 2 * sums.shared / (a.size + b.size); }
static inline float most_shared(Profile a, Profile b) { return lesser(a.size, b.size); }

static inline float order_term(Profile a, Profile b, Sums sums) {
    return lesser(sums.order * (1 / ORDER_ONE) * lesser(a.order_scale, b.order_scale), 1);
}

static inline float semantic_term(const Weights *w, Profile a, Profile b, Sums sums) {
    return greater(sums.matched / (a.weight + b.weight) - w->floor, 0) * (1 / (1 - w->floor));
}
static inline float most_matched(Profile a, Profile b) { return a.weight + b.weight; }

static inline float term(const Weights *w, Profile a, Profile b, Sums sums, int which) {
    if (which == FORM) return form_term(a, b, sums);
    return which == ORDER ? order_term(a, b, sums) : semantic_term(w, a, b, sums);
}

static inline float chance_of(Profile a, Profile b) { return 1 - 1 / lesser(a.stretch, b.stretch); }

static inline float base_score(const Weights *w, Profile a, Profile b, Sums sums) {
    float raw = 0;
    for (int which = 0; which < TERMS; which++) raw += w->terms[which] * term(w, a, b, sums, which);
    return clipped(1 - (1 - raw) * lesser(a.stretch, b.stretch));
}

/* From sums that are too high, if anything. It bounds the final score too. */
static inline float base_bound(const Weights *w, Profile a, Profile b, Sums most) {
    most.matched = lesser(most.matched, most_matched(a, b));
    most.shared = lesser(most.shared, most_shared(a, b));
    return base_score(w, a, b, most) + SLACK;
}

/* A penalty fades in smoothly from `conflict_start` to `conflict_full`. */
static inline float conflict_factor(const Weights *w, float base, int kind) {
    float x = clipped((base - w->conflict_start) / (w->conflict_full - w->conflict_start));
    return 1 - x * x * (3 - 2 * x) * w->penalties[kind];
}

static inline float most_after(const Weights *w, int kind) {
    float most = 0;
    for (int step = 0; step < 100; step++)
        most = greater(most, (step + 1) / 100.0f * conflict_factor(w, step / 100.0f, kind));
    return most + SLACK;
}

static inline float final_score(const Weights *w, float base, uint32_t conflicts) {
    float score = base;
    for (int kind = 0; kind < CONFLICTS; kind++) score *= conflicts >> kind & 1 ? conflict_factor(w, base, kind) : 1;
    return score;
}

#endif
