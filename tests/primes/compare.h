/* Our answers beside libprimesieve's. */
#ifndef TESTS_PRIMES_COMPARE_H
#define TESTS_PRIMES_COMPARE_H

#include "run/support.h"

#include <gpusched_primes.h>

struct trial {
    gpusched_primes_query query;
    uint64_t chunk_size; /* 0: the default policy */
    gpusched_primes_total expected;
};

struct trial trial_of(uint64_t start, uint64_t stop);

/* A range of up to `longest` numbers that ends below 2^`bits`, often on a border of something. */
struct trial random_trial(uint64_t *seed, int bits, uint64_t longest);

/* Fills in what libprimesieve expects, on every core. */
void find_expected(struct trial *trials, int count);

void expect_total(gpusched_pool *pool, const struct trial *trial);

/* Lists the range as numbers and as text. */
void expect_listing(gpusched_pool *pool, struct trial trial);

/* Reads the next row of known-primes.tsv; false after the last. */
bool next_known(FILE **table, struct trial *trial);

#endif
