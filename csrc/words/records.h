/* What the kernels know of a word and of a sentence. Neither is ever stored. */
#ifndef PYSIM_RECORDS_H
#define PYSIM_RECORDS_H
#include <stdint.h>

enum { MAX_UNITS = 6, MAX_POLES = 2 };

/* The primitive `contenders` reads the first three fields as eight halves. */
typedef struct {
    uint64_t key;              /* equal for equal words, and for a user's synonyms */
    uint64_t classes[2];       /* a bit for each of its thesaurus classes, the broad ones and the narrow */
    uint64_t letters;          /* a bit for each of its units */
    const char *vector;        /* all zeros if it has none */
    float weight;              /* in WSSim */
    float scale;               /* 1 / the vector's length; 0 without a vector */
    int32_t entry;             /* in the thesaurus, or -1 */
    uint8_t unit_count, traits;
    uint16_t flags;
    uint32_t axes;             /* a bit for each of its antonym axes */
    int32_t is_ready;          /* a model's records are filled in at their first use */
    /* Encoding reads only the cache line above. */
    float idf;
    float factor;              /* on its weight: the user's, and a stop word's */
    int32_t total;             /* sum of an int8 vector, to undo the bias of unsigned lanes */
    uint32_t units[MAX_UNITS]; /* Chinese characters, or one hash for any other word */
    /* Antonyms, as axis << 4 | side, or 0: of the word as listed, and of each of its characters. */
    uint16_t poles[MAX_POLES], unit_poles[MAX_UNITS];
    uint32_t signature;        /* a sum over its characters but the incidental ones, for checksums of texts */
    float in_query;            /* a further factor on its weight there */
    uint16_t asks;             /* as a question word */
    uint16_t intent;           /* whether it calls an action off, or refuses it */
} Word;

typedef struct {
    float weight;     /* of all its words */
    uint32_t size;    /* what the form term counts: words or characters */
    uint32_t axes;    /* of all its words, to rule antonyms out quickly */
    uint32_t negations;
    uint32_t alternatives; /* how many of its tokens, the last ones, are alternative tokens */
} Sentence;

#endif
