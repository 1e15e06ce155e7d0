/* One rank's part of a run: the caller's job, with its callbacks wrapped so that the rank knows
 * what it has started and committed. */
#ifndef MPI_LOCAL_H
#define MPI_LOCAL_H

#include "lease.h"

#include <gpusched.h>
#include <pthread.h>

struct local {
    const gpusched_job *job;
    gpusched_job wrapped;
    char name[64]; /* for a job that has none */
    bool idle;     /* no worker here may run the job */
    bool saves, writes_arrays;

    pthread_mutex_t lock; /* never held over a callback */
    struct seat *seats;   /* per worker of the pool */
    int workers;
    struct ranges held;    /* leased and not committed */
    struct ranges started; /* launched and not committed */
    struct ranges written; /* committed; kept only if the job writes arrays */
    uint64_t done;
    bool out_of_memory;

    pthread_mutex_t total_lock; /* keeps the total and `unsent` in step */
    struct ranges unsent;       /* kept only if the run saves checkpoints */
    void *empty_total;
    bool spoiled; /* a commit failed, perhaps halfway through changing the total */
};

/* False if memory ran out. Close it either way. */
bool local_open(struct local *local, const gpusched_job *job, gpusched_pool *pool, bool spare,
                bool saves);
void local_close(struct local *local);

void local_accept(struct local *local, struct range lease);

/* False until a worker is ready for work. */
bool local_describe(struct local *local, const gpusched_progress *progress, struct ask *ask);

bool local_has_memory(struct local *local);

/* Moves the total, and the ranges that it stands for, into a block that the caller frees. */
void *local_take_total(struct local *local, size_t *size);

#endif
