/* The score. Each term stands here once, beside the most that it can be, and every route takes it from here:
   the vector primitives inline these functions, and Cython calls them. docs/method.md gives them in words. */
#ifndef PYSIM_FORMULA_H
#define PYSIM_FORMULA_H
#include <math.h>
#include <stdint.h>

/* A name's setting is NAME_weight, or NAME_penalty. */
enum { FORM, ORDER, SEMANTIC, TERMS };
#define TERM_WORDS "form order semantic"
enum { WORDS, UNITS, UNIT_PAIRS, COVERS }; /* of a query, which relevance counts; the settings are relevance_NAME */
#define COVER_WORDS "words characters pairs"
enum { NEGATION, ANTONYM, NUMBERS, ROLE, WORD_ORDER, QUESTION, NAMES, SUBSTITUTION, CONFLICTS };
#define CONFLICT_WORDS "negation antonym number role order question name substitution"

#define ORDER_ONE 1073741824.0f /* order sums are fixed-point, so they do not depend on the order of adding */
#define SLACK 1e-4f             /* covers the rounding of a bound */
#define FULLY_OPPOSED 0.3f
#define OUT_OF_SLOT 0.4f /* the strength of two names or numbers that stand in different surroundings */
#define UNLIKE_SWAP 0.5f /* the strength of the order rule, unless two of its words are alike */
#define OTHER_LINK 2.0f  /* the strength of two URLs or @names, which cost the base score next to nothing */
#define HEAVY 0.6f       /* a word's weight, from which its substitution counts in full */
#define NUMBER_SOFTNESS 0.25f /* of a soft match, that a query's number gets: 1064 does not answer 1045 */
#define WORDS_A_MENTION 30.0f

typedef struct {
    float terms[TERMS], penalties[CONFLICTS];
    double grams[3];
    float thesaurus, sharpness, characters, floor, chance, chance_length, conflict_start, conflict_full;
    float contradiction_ceiling;
    float covers[COVERS], relevance_floor, saturation, saturation_length, focus, code_weight, midpoint;
    float zero, one; /* Against a constant, compilers turn a minimum into several instructions. */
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

typedef struct {
    float strength; /* of a conflict; 0 if there is none */
    int a, b;       /* a place in each text to blame, or -1 */
    int is_plain;    /* whether it is a contradiction that is held to the ceiling */
} Finding;

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }
static inline float clipped(float x) { return lesser(greater(x, 0), 1); }

/* Two words. Unless both sources know both, the one that lacks a word gives 0, and the other counts whole. */
typedef struct {
    float cosine, listed, cubed, steep;
} Blend;

static inline Blend blend_of(const Weights *w, int both_know) {
    float share = w->thesaurus * (float)both_know;
    Blend by = {1 - share, share * (1 - w->sharpness) + (float)!both_know, share * w->sharpness,
                w->sharpness > 0 ? 3.0f : 0};
    return by;
}

/* A sharpened thesaurus cannot part two words whose vectors are nearly the same, such as a word and its short form. */
static inline float fuse(Blend by, float cosine, float listed) {
    float blended = by.cosine * cosine + listed * (by.listed + by.cubed * listed * listed);
    return lesser(greater(blended, by.steep * cosine - 2), 1);
}

/* Where both words have vectors, the thesaurus closes at most its share of what their match lacks without it. */
static inline float least_without_thesaurus(const Weights *w, float match) {
    return 1 - (1 - match) / greater(1 - w->thesaurus, 1e-6f);
}

static inline float with_spelling(const Weights *w, float fused, float common_characters) {
    return fused + (1 - fused) * w->characters * common_characters;
}

/* The all-pairs kernel holds a match as one of so many levels above the floor. */
#define TOP_LEVEL 65535.0f
static inline int level_of(float floor, float match) {
    return (int)((greater(match, floor) - floor) * (TOP_LEVEL / (1 - floor)) + 0.5f);
}
static inline float match_of(float floor, float level) { return floor + level * ((1 - floor) / TOP_LEVEL); }

/* Two texts. An empty one has a weight that drowns any match. */
static inline Profile profile_of(const Weights *w, float weight, float size, int length) {
    double grams = w->grams[0] + (length > 1) * w->grams[1] + (length > 2) * w->grams[2];
    float chance = w->chance * length / (length + w->chance_length);
    Profile empty = {1e20f, 1, 1, 1}, full = {weight, size, greater((float)(1 / grams), 1), 1 / (1 - chance)};
    return length ? full : empty;
}

static inline float form_term(Profile a, Profile b, Sums sums) { return 2 * sums.shared / (a.size + b.size); }
static inline float most_shared(Profile a, Profile b) { return lesser(a.size, b.size); }

/* A feature's part of the order sum, from its values in the two texts, each a share of 2 ** 31. */
static inline int32_t order_product(float a, float b) { return (int32_t)(a * (0.25f / ORDER_ONE) * b); }

static inline float order_term(const Weights *w, Profile a, Profile b, Sums sums) {
    return lesser(sums.order * (1 / ORDER_ONE) * lesser(a.order_scale, b.order_scale), w->one);
}

static inline float semantic_term(const Weights *w, Profile a, Profile b, Sums sums) {
    return (greater(sums.matched / (a.weight + b.weight), w->floor) - w->floor) * (1 / (1 - w->floor));
}
static inline float most_matched(Profile a, Profile b) { return a.weight + b.weight; }

static inline float term(const Weights *w, Profile a, Profile b, Sums sums, int which) {
    if (which == FORM) return form_term(a, b, sums);
    return which == ORDER ? order_term(w, a, b, sums) : semantic_term(w, a, b, sums);
}

static inline float chance_of(Profile a, Profile b) { return 1 - 1 / lesser(a.stretch, b.stretch); }

static inline float base_score(const Weights *w, Profile a, Profile b, Sums sums) {
    float raw = 0;
    for (int which = 0; which < TERMS; which++) raw += w->terms[which] * term(w, a, b, sums, which);
    return lesser(greater(1 - (1 - raw) * lesser(a.stretch, b.stretch), w->zero), w->one);
}

/* The most by which levels can move it; and how far they may. Each word's rounding is its own, so that among many
   words they cancel: `spread` is the root of the sum of the words' squared weights. */
#define TOLERANCE 9e-6f
static inline float level_error(const Weights *w, Profile a, Profile b) {
    return w->terms[SEMANTIC] * lesser(a.stretch, b.stretch) * (0.51f / TOP_LEVEL);
}

static inline int needs_exact_matches(const Weights *w, Profile a, Profile b, float spread) {
    return level_error(w, a, b) * lesser(3 * spread / most_matched(a, b), 1) > TOLERANCE;
}

/* From sums that are too high, if anything. It bounds the final score too. */
static inline float base_bound(const Weights *w, Profile a, Profile b, Sums most) {
    most.matched = lesser(most.matched, most_matched(a, b));
    most.shared = lesser(most.shared, most_shared(a, b));
    return base_score(w, a, b, most) + SLACK;
}

/* The same as a sum over a text's words, for postings. Each word brings a gain: its own part of the sums, at the rates
   that a usual text has. For texts whose profiles are at least `least`, the bound is then a line in their gains;
   it grants in full any part of a term that the rates fall short of. A size of 0 says that nothing is known of it. */
static inline Sums rates_for(Profile query, Profile text) {
    Sums rates = {1, 2 * most_matched(query, text) / (query.size + text.size),
                  most_matched(query, text) * query.order_scale * (1 / ORDER_ONE)};
    return rates;
}

static inline float gain_of(const Weights *w, Sums rates, Sums sums) {
    return w->terms[FORM] * rates.shared * sums.shared + w->terms[ORDER] * rates.order * sums.order
           + w->terms[SEMANTIC] / (1 - w->floor) * rates.matched * sums.matched;
}

static inline float bound_without_gains(const Weights *w, Profile query, Profile least, Sums rates, Sums granted) {
    Sums own = rates_for(query, least);
    float form = greater(1 - (least.size > 0) * rates.shared / own.shared, 0);
    float order = greater(1 - rates.order / own.order, 0) + order_term(w, query, query, granted);
    float raw = w->terms[FORM] * form + w->terms[ORDER] * order
                + w->terms[SEMANTIC] * semantic_term(w, query, least, granted);
    return greater(1 - (1 - raw) * lesser(query.stretch, least.stretch), 0) + SLACK;
}

static inline float bound_per_gain(Profile query, Profile least) {
    return lesser(query.stretch, least.stretch) / most_matched(query, least);
}

/* How far one term can fall short of 1 in a pair that reaches a threshold, given the lesser stretch of the two. */
static inline float most_lost(const Weights *w, int which, float stretch, float threshold) {
    return (1 - threshold + SLACK) / stretch / greater(w->terms[which], 1e-6f);
}

/* The same for the mean, by weight, of what words lack of a whole match, where the form term is at most `form`. It
   holds for the words of both texts together, and so for those of at least one. */
static inline float most_missed(const Weights *w, float stretch, float threshold, float form) {
    float taken = w->terms[FORM] * (1 - lesser(form, 1)) / greater(w->terms[SEMANTIC], 1e-6f);
    return (most_lost(w, SEMANTIC, stretch, threshold) - taken) * (1 - w->floor);
}

static inline float smoothstep(float x) { return x = clipped(x), x * x * (3 - 2 * x); }

/* A penalty fades in from `conflict_start` to `conflict_full`. A substitution is not known to be a contradiction, so
   it fades in late, and parts only texts that are nearly copies. */
static inline float fade_of(const Weights *w, float base, int kind) {
    float fade = smoothstep((base - w->conflict_start) / (w->conflict_full - w->conflict_start));
    return kind == SUBSTITUTION ? smoothstep(4 * fade - 3) : fade;
}

static inline float conflict_factor(const Weights *w, float base, int kind, Finding found) {
    if (!found.strength) return 1;
    float factor = 1 - fade_of(w, base, kind) * lesser(w->penalties[kind] * found.strength, 1);
    return found.is_plain && base > 0 ? lesser(factor, w->contradiction_ceiling / base) : factor;
}

/* The strength of a negation, from how well the other text has the word that it is about. */
static inline float contradicted(float best_match) { return 0.2f + 0.8f * smoothstep((best_match - 0.25f) / 0.4f); }

/* The heavier and the less matched, the worse. A substitution's strength is the lesser of the two texts' worst. */
static inline float unmatched(float weight, float best_match) {
    return lesser(weight / HEAVY, 1) * smoothstep((0.92f - best_match) / 0.3f);
}

static inline float most_after(const Weights *w, int kind, float strength) {
    const Finding found = {strength, -1, -1, 0};
    float most = 0;
    for (int step = 0; step < 100; step++)
        most = greater(most, (step + 1) / 100.0f * conflict_factor(w, step / 100.0f, kind, found));
    return most + SLACK;
}

static inline float final_score(const Weights *w, float base, const Finding *findings) {
    float score = base;
    for (int kind = 0; kind < CONFLICTS; kind++) score *= conflict_factor(w, base, kind, findings[kind]);
    return score;
}

/* Relevance. What a word or a character of the query is worth in a text that has it so often: */
static inline float saturated(const Weights *w, float count, int length) {
    return count / (count + w->saturation * (1 + length / w->saturation_length));
}

/* A word that the text lacks is worth this part of one occurrence. */
static inline float softened(const Weights *w, float best_match) {
    return greater(best_match - w->relevance_floor, 0) / (1 - w->relevance_floor);
}

/* The score is the weighted mean of those worths, times two factors of at most 1. This one never rises with the
   text's weight. */
static inline float focus_factor(const Weights *w, float query_weight, float text_weight) {
    float part = lesser(query_weight / text_weight, w->one);
    return 1 - w->focus * (1 - part * part);
}

static inline float relevance_of(const Weights *w, float covered, float query_weight, float text_weight) {
    return lesser(covered, w->one) * focus_factor(w, query_weight, text_weight);
}

/* How far a text says the opposite of a word, from its words on the other sides and the rest on that axis. One
   mention says less of a long text. */
static inline float leaning(int against, int rest, int length) {
    float x = greater((float)(against - rest), 0) / (against + rest + length / WORDS_A_MENTION);
    return x * x;
}

/* From the sum of each word's leaning times its share, which counts as at least the mean share: 出 is light, and yet
   转出 is not 转入. */
static inline float opposed_factor(const Weights *w, float share) {
    return 1 - smoothstep(share / FULLY_OPPOSED) * w->penalties[ANTONYM];
}

/* The scale of relevance: a Hill curve, which takes the raw value `midpoint` to 0.5. It only ever rises, so it changes
   no ranking, and a bound on the raw value is still one after it. A midpoint of 0 leaves the raw value. */
static inline float fourth_power(float x) { return x * x * (x * x); }

static inline float scaled(const Weights *w, float raw) {
    float half = fourth_power(w->midpoint);
    return half > 0 ? fourth_power(raw) / (fourth_power(raw) + half) : raw;
}

/* The curve's inverse, rounded down: no text with this score has a lower raw value. */
static inline float least_raw(const Weights *w, float score) {
    double lower = score * (1 - 1e-6);
    return fourth_power(w->midpoint) > 0 ? w->midpoint * (float)sqrt(sqrt(lower / (1 - lower))) : score;
}

/* How many times the curve magnifies a small error in the raw value. */
static inline float scale_slope(const Weights *w, float raw) {
    float score = scaled(w, raw);
    return fourth_power(w->midpoint) > 0 ? 4 * score * (1 - score) / greater(raw, 1e-6f) : 1;
}

/* The slope is at most 4 raw^3 / midpoint^4, so no lower raw value has this one. */
static inline float least_raw_with_slope(const Weights *w, float slope) {
    return cbrtf(slope * fourth_power(w->midpoint) / 4);
}

#endif
