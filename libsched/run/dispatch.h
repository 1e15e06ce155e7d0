/* What the threads of a run share under one lock: the schedule, and whether the run goes on. */
#ifndef RUN_DISPATCH_H
#define RUN_DISPATCH_H

#include "backend/runner.h"
#include "pool/pool.h"
#include "schedule/schedule.h"

/* A chunk from the time it is taken until it is committed or given back. */
struct pending {
    struct slot slot;
    struct piece piece;
    atomic_bool in_use;   /* whichever thread commits it clears this */
    struct pending *next; /* on its device, then among those that wait to be committed */
    struct device *device;
    gpusched_worker_report *report; /* its worker's */
};

struct dispatch {
    /* These do not change during the run. */
    gpusched_pool *pool;
    const gpusched_job *job;
    bool is_each; /* a gpusched_each: it has no report, and leaves a cancel for the next job */
    double began;

    pthread_mutex_t lock; /* guards the rest; never held through a callback */
    pthread_cond_t changed, ended;
    _Atomic uint64_t generation; /* rises whenever a refused worker should ask again */
    atomic_bool over;
    int sleepers;
    int setting_up; /* threads */
    bool feeding;
    struct schedule schedule;
    uint64_t hit;               /* of a search, so far */
    _Atomic uint64_t hit_limit; /* numbers from here on no longer matter to it */
    uint64_t record_room;       /* of every chunk from now on */
    int unsettled; /* chunks that were taken, and have reached neither commit nor the ledger */
    const struct device *first_failed;
    const char *first_error; /* its lane's */
    gpusched_status status;
    char error[ERROR_SIZE];
};

/* `dispatch` is zeroed but for its first group. dispatch_close follows a failure too. */
gpusched_status dispatch_open(struct dispatch *dispatch);
void dispatch_close(struct dispatch *dispatch);

void dispatch_lock_contended(struct dispatch *dispatch);

static inline void dispatch_lock(struct dispatch *dispatch)
{
    pthread_mutex_lock(&dispatch->lock);
}

/* For what happens at every chunk. Elsewhere, backing off would only delay a short run. */
static inline void dispatch_lock_with_backoff(struct dispatch *dispatch)
{
    if (pthread_mutex_trylock(&dispatch->lock))
        dispatch_lock_contended(dispatch);
}

static inline void dispatch_unlock(struct dispatch *dispatch)
{
    pthread_mutex_unlock(&dispatch->lock);
}

/* Without the lock: sleeps until the run is over, the time has come or, if `for_work`, the
 * generation is no longer `seen`. */
void dispatch_wait(struct dispatch *dispatch, bool for_work, uint64_t seen, double until);

/* The rest need the lock. */

/* A thread has set its workers up. Chunks are handed out once all have. */
void dispatch_ready(struct dispatch *dispatch);

/* The worker's next chunk. False if it should have none now. */
bool dispatch_take(struct dispatch *dispatch, int worker, double now, struct piece *piece);

/* Call after any change: wakes the workers that wait, and sees whether the run is over. */
void dispatch_changed(struct dispatch *dispatch);

/* Stops the run with the calling thread's error text, which replaces only a cancel's. */
void dispatch_stop(struct dispatch *dispatch, gpusched_status status);
void dispatch_cancel(struct dispatch *dispatch);

#endif
