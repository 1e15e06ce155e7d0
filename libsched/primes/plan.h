/* How a range is cut into strips for a GPU. Pure arithmetic; doc/sieve.md explains the terms. */
#ifndef PRIMES_PLAN_H
#define PRIMES_PLAN_H

#include "base/ranges.h"
#include "cuda/kernels/arguments.h"

#include <stdbool.h>
#include <stddef.h>

enum { WHEELS = 4, ALL_CLASSES = 8 + 48 + 480 + 5760, MOST_SEGMENTS = 4096 };

struct wheel {
    uint32_t size, classes;
    uint32_t first_residue; /* in the list of all wheels' residues */
    uint32_t first_prime;   /* in the table, which starts 7, 11, 13, 47 */
    /* A segment has so many strips, each crossed off for so many classes. For primes that is a
     * strip for each class; a wheel for tuplets has only the classes of their members. */
    uint32_t strips, members;
};
extern const struct wheel wheels[WHEELS];

/* What a worker has to sieve with. */
struct geometry {
    uint32_t multiprocessors;
    uint32_t most_rows;   /* of a strip, by shared memory */
    uint32_t table_limit; /* primes from here up are huge, in a pass that has hits */
    uint32_t table_reach; /* a pass whose primes are all below this has none */
    size_t entry_capacity;
    size_t hits_bytes;   /* for the bitmap of the huge primes' multiples */
    size_t window_bytes; /* of that bitmap to mark at a time: what the cache or the tiles hold */
    uint32_t bins;       /* into which hits can be sorted; 0 to mark them all in the cache */
    size_t sorted_bytes; /* for a window's sorted hits */
    size_t pass_bytes;   /* the most that a pass's bitmap of primes may take; 0 for no limit */
};

/* One launch of the sieve. */
struct pass {
    const struct wheel *wheel;
    uint64_t span;
    uint32_t segments, rows, stride, prime_limit;
    uint32_t small_end, lower_end, medium_end;
    bool has_hits;
    double cycles; /* an estimate, for the whole range if it takes several passes */
};

/* The first pass of the cheapest way through a range. Only `widest` and smaller wheels are tried.
 */
struct pass plan_pass(const struct geometry *geometry, uint64_t begin, uint64_t span,
                      const struct wheel *widest);

/* The same among the wheels from `narrowest` to `widest` of any one array. */
struct pass plan_pass_among(const struct geometry *geometry, uint64_t begin, uint64_t span,
                            const struct wheel *narrowest, const struct wheel *widest);

/* Sets the two limits of the table from most_rows and bins. */
void plan_table(struct geometry *geometry);

/* Whether numbers below `end` need huge primes. Their multiples are called hits. */
bool plan_has_hits(const struct geometry *geometry, uint64_t end);

/* The entries that a segment needs: for the primes up to `largest`, and for one more. */
uint32_t plan_stride(uint64_t largest);

/* A hits bitmap is marked in equal windows. This is their length. */
uint64_t plan_window_span(const struct geometry *geometry, const struct wheel *wheel,
                          uint64_t span);

/* How a window's hits are sorted. With no pages they are marked in the cache. */
struct sorting {
    uint32_t tile_rows, pages;
};

struct sorting plan_sorting(const struct geometry *geometry, const struct wheel *wheel,
                            struct range window);

/* What the hits of so many bytes of a bitmap take when sorted, for numbers below `end`. */
size_t plan_sorted_bytes(const struct geometry *geometry, size_t bitmap_bytes, uint64_t end);

/* The span above the table that holds the huge primes for numbers below `end`; 0 for none. */
uint64_t plan_roots_span(const struct geometry *geometry, uint64_t end);

static inline struct range plan_roots(const struct geometry *geometry, uint64_t end)
{
    uint64_t limit = geometry->table_limit;
    return (struct range){limit, limit + plan_roots_span(geometry, end)};
}

uint32_t integer_root(uint64_t number);

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t rows_of(const struct wheel *wheel, uint64_t span)
{
    return divide_up(span, (uint64_t)wheel->size * ROW_BITS);
}

static inline uint32_t sorter_bytes(uint32_t bins)
{
    return SORTER_BYTES + BIN_ROOM * 4 * (bins + 1);
}

static inline size_t bitmap_bytes(const struct wheel *wheel, uint64_t span)
{
    return rows_of(wheel, span) * wheel->classes * ROW_BYTES;
}

#endif
