/* The kernels' arguments and the layouts that they share with the host. doc/sieve.md explains. */
#ifndef PRIMES_CUDA_KERNELS_ARGUMENTS_H
#define PRIMES_CUDA_KERNELS_ARGUMENTS_H

#include "../../found.h"

enum {
    WARP = 32,
    ROW_BITS = 1024, /* a row is one word in each of shared memory's 32 banks */
    ROW_BYTES = 128,
    SIEVE_THREADS = 1024,
    SPARE_ROWS = 2,     /* of shared memory: one takes stray multiples, one the task counters */
    MEDIUM_STREAMS = 8, /* multiples that a lane follows at once */
    HITS_THREADS = 1024,
    TRIAL_THREADS = 128,
    PLAIN_THREADS = 256,
    CELLS_A_BLOCK = PLAIN_THREADS / WARP, /* in the search for gaps */

    /* Bitmaps that are read in order use the smallest wheel. */
    LIST_WHEEL = 30,
    LIST_CLASSES = 8,
    LIST_ROW_WORDS = LIST_CLASSES * WARP,
    LIST_ROW_NUMBERS = LIST_WHEEL * ROW_BITS,
    LIST_SHARED_BYTES = 2 * LIST_ROW_WORDS * 4,
    LIST_BLOCKS = 4096, /* at most; each takes a run of rows */

    /* A page holds so many hits for each bin, three to a 64-bit word. */
    BIN_ROOM = 3 * WARP,
    HIT_BITS = 21,
    PAGE_BIN_BYTES = WARP * 8,
    LEAST_BINS = 128,
    MOST_BINS = 512,
    LARGEST_WHEEL = 30030,
    SORTER_BYTES = 4 * MOST_BINS + 80 + LARGEST_WHEEL + 2, /* `struct sorter` in bins.cuh */

    TABLE_LIMIT = 1 << 24, /* an entry has 24 bits for its prime */

    PATTERNS = 2,
    FIRST_PERIOD = 17 * 19 * 23 * 29,
    SECOND_PERIOD = 31 * 37 * 41 * 43,
    FILL_ROWS = 8, /* that a warp copies at a time */
    PATTERN_OVERLAP = FILL_ROWS * ROW_BITS,
    PATTERN_WORDS = FIRST_PERIOD + SECOND_PERIOD + PATTERNS * PATTERN_OVERLAP
};

/* A lattice: the numbers in [begin, begin + span) that are coprime to `wheel`. Bit i of a class
 * stands for its i-th number, and lies in row i / 1024, bank i % 32. A bitmap holds row 0 of every
 * class, then row 1, and so on. */
struct lattice {
    uint64_t begin; /* even */
    uint64_t span;
    const uint16_t *residues; /* of each class, rising */
    uint32_t wheel, classes;
    uint32_t phase; /* begin % wheel */
};

/* A prime, its inverse modulo the wheel, and its phase in one segment. */
struct __attribute__((aligned(8))) entry {
    uint32_t prime_and_high; /* the prime << 8, and the inverse's high byte */
    uint32_t phase_and_low;  /* the phase << 8, and the inverse's low byte */
};

/* A lattice cut into segments, each with the table of the primes that it needs. */
struct segments {
    struct lattice lattice;
    uint32_t count;
    uint32_t rows;          /* of one class of a segment */
    const uint32_t *primes; /* rising, from the first that the wheel leaves; then zeros */
    struct entry *entries;  /* `stride` for each segment */
    uint32_t *lengths;      /* how many of them each segment uses */
    uint32_t stride;
    uint32_t prime_limit; /* the table is used below this */
};

struct pattern_arguments {
    uint32_t *patterns;
};

struct sieve_arguments {
    struct segments segments;
    const uint32_t *patterns;
    uint32_t pattern_inverses[PATTERNS];       /* of the wheel, modulo each period */
    uint32_t half_wheel_inverse;               /* modulo 2^32 */
    uint32_t small_end, lower_end, medium_end; /* where the tiers end, as places in the table */
    const uint32_t *hits;                      /* a bitmap of the huge primes' multiples, or NULL */
    uint32_t *bitmap;                          /* receives the primes, or NULL */
    struct found *found;                       /* or NULL */
    int sum;
};

struct hits_arguments {
    struct lattice window; /* spans less than 2^32 */
    uint32_t *hits;
    struct lattice roots; /* on LIST_WHEEL */
    const uint32_t *roots_bitmap;
};

struct bin_arguments {
    struct lattice window; /* spans less than 2^32 */
    uint32_t *hits;
    uint32_t rows, tile_rows;         /* of all classes together */
    uint32_t row_shift;               /* turns a row into its first bit in its tile */
    uint32_t turn_factor, turn_shift; /* divide by half of the wheel */
    uint32_t minus_wheel;             /* saves the kernel a negation */
    uint32_t slot_step;               /* in bytes, from one slot of a bin to its next */
    const uint32_t *primes;           /* the huge ones, rising */
    const uint64_t *primes_bytes;
    uint32_t root;                    /* those above it are not needed */
    float first_logarithm, page_step; /* log p where the list begins; a page's step in log log p */
    uint64_t *sorted;                 /* all pages of bin 0, then of bin 1, and so on */
    uint32_t bins, pages;
};

struct list_arguments {
    struct lattice lattice; /* on LIST_WHEEL */
    const uint32_t *bitmap;
    uint32_t *block_sizes;
    char *listing;
    uint64_t *bytes; /* receives the listing's size, or NULL */
    enum format format;
};

struct copy_arguments {
    const void *from; /* both are padded and aligned to 16 bytes */
    void *to;
    const uint64_t *bytes;
};

struct trial_arguments {
    struct lattice lattice; /* on LIST_WHEEL */
    uint32_t work_unit;
    uint32_t *bitmap; /* zeroed; receives the primes, or NULL */
    struct found *found;
};

/* Where tuplets or gaps go, in any order. found->bytes counts only those that there was room for.
 */
struct ends_list {
    struct found *found;
    struct ends *ends;
    uint32_t room; /* 0 to count only */
};

/* The lattice has only the members' classes. It begins at 2 modulo 30, where no tuplet is cut, so
 * that a tuplet's members all have the same bit of their classes. */
struct tuplet_arguments {
    struct sieve_arguments sieve; /* with no bitmap, found or sum */
    const uint16_t *members;      /* for each strip, the classes of its members in rising order */
    uint32_t member_count;
    uint64_t least_first;
    struct ends_list list;
};

struct gap_arguments {
    struct lattice lattice; /* of phase 0 */
    const uint32_t *bitmap;
    uint32_t cells; /* into which each turn of the wheel is cut */
    uint32_t least_length;
    uint64_t least_first, least_last;
    struct ends_list list;
};

#define PRIMES_KERNELS(X)                                                                          \
    X(primes_patterns, pattern_arguments)                                                          \
    X(primes_entries, segments)                                                                    \
    X(primes_hits, hits_arguments)                                                                 \
    X(primes_sort_hits, bin_arguments)                                                             \
    X(primes_mark_tiles, bin_arguments)                                                            \
    X(primes_sieve, sieve_arguments)                                                               \
    X(primes_measure, list_arguments)                                                              \
    X(primes_list, list_arguments)                                                                 \
    X(primes_copy, copy_arguments)                                                                 \
    X(primes_trial, trial_arguments)                                                               \
    X(primes_tuplets, tuplet_arguments)                                                            \
    X(primes_gaps, gap_arguments)

#endif
