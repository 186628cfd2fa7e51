/* The fixed-size records of an encoded corpus. Saved indexes hold them byte for byte,
   so a change here is a new index format version. */
#ifndef PYSIM_RECORDS_H
#define PYSIM_RECORDS_H
#include <stdint.h>

enum { MAX_UNITS = 6, MAX_POLES = 2 };

/* A token is a word's id in the low bits, and marks about its place in the high ones. */
#define TOKEN_ID 0x0FFFFFFFu
#define MARK_SHIFT 28

typedef struct {
    uint64_t key;              /* equal for equal words, and for a user's synonyms */
    uint64_t spelling;         /* hash of the word itself */
    float weight;              /* in WSSim */
    float idf;
    float scale;               /* 1 / the stored vector's length; 0 without a vector */
    int32_t total;             /* sum of an int8 vector, to undo the bias of unsigned lanes */
    int32_t entry;             /* in the thesaurus, or -1 */
    uint32_t units[MAX_UNITS]; /* Chinese characters, or one hash for any other word */
    /* Antonyms, as axis << 4 | side, or 0: of the word as listed, and of each of its characters. */
    uint16_t poles[MAX_POLES], unit_poles[MAX_UNITS];
    uint16_t unit_count;
    uint16_t flags;
} Word;

typedef struct {
    float weight;      /* of all its words */
    uint32_t size;     /* what the form term counts: words or characters */
    uint32_t axes;     /* a bit for each antonym axis, to rule antonyms out quickly */
    uint32_t numbers;  /* how many (at most 15) << 28 | a hash of them all */
    uint32_t negations;
} Sentence;

#endif
