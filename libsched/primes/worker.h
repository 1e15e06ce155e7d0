/* The two kinds of worker, as job.c sees them. */
#ifndef PRIMES_WORKER_H
#define PRIMES_WORKER_H

#include "found.h"

#include <gpusched_primes.h>

enum { LONGEST_LINE = 21 };

/* Half-open. */
struct range {
    uint64_t begin, end;
};

struct worker_kind {
    int (*setup)(const gpusched_worker *worker, const gpusched_primes_query *query,
                 gpusched_setup *setup);
    /* Leaves a `struct found` for the range, which is never empty, in the chunk's result. */
    int (*search)(const gpusched_chunk *chunk, struct range range);
    const void *(*listing)(const gpusched_chunk *chunk);
    void (*teardown)(void *state);
};

extern const struct worker_kind cpu_worker, gpu_worker;

static inline enum format format_of(const gpusched_primes_query *query)
{
    return query->print ? FORMAT_TEXT : query->list ? FORMAT_U64 : FORMAT_NONE;
}

/* One past the query's last number, or that number if it is 2^64-1, which is not prime. */
static inline uint64_t end_of(const gpusched_primes_query *query)
{
    return query->stop + (query->stop < UINT64_MAX);
}

#endif
