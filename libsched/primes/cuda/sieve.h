/* A GPU worker's memory, and the sequences of launches that use it. */
#ifndef PRIMES_CUDA_SIEVE_H
#define PRIMES_CUDA_SIEVE_H

#include "module.h"
#include "primes/seeds.h"
#include "primes/worker.h"

struct sieve {
    struct module module;
    const gpusched_primes_query *query;
    struct geometry geometry;
    const struct method *method;
    const struct wheel *wheels; /* the WHEELS that the query's chunks can use */
    uint32_t work_unit;

    char *memory; /* one allocation, which holds the rest */
    uint16_t *residues;
    uint32_t *seeds, *patterns, *table, *lengths, *roots, *hits, *bitmap, *block_sizes;
    uint32_t *pass_bitmap; /* the primes of one pass, in which to look for gaps */
    uint32_t *huge_primes; /* `roots` as a list, where hits are sorted */
    uint64_t *huge_primes_bytes, *sorted;
    struct entry *entries;
    char *listing;

    char *pinned; /* a listing for each slot */
    size_t listing_bytes;
};

void sieve_upload_constants(struct sieve *sieve);
void sieve_build_tables(struct sieve *sieve);

/* Launches what a pass from `begin` needs before its strips, and returns the strips' arguments. */
struct sieve_arguments sieve_begin_pass(struct sieve *sieve, const uint32_t *table,
                                        const struct pass *pass, uint64_t begin);
struct shape sieve_shape(const struct pass *pass);

/* These search as a worker_kind does, and leave any listing in sieve->listing. */
void sieve_primes(struct sieve *sieve, struct range range, const gpusched_chunk *chunk);
void sieve_by_trial(struct sieve *sieve, struct range range, const gpusched_chunk *chunk);

void sieve_copy_listing(struct sieve *sieve, struct found *found, char *pinned);

#endif
