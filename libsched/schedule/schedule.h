/* Which worker gets which numbers. Pure logic: the caller supplies the time and any locking.
 *
 * Speeds and sizes count work, in numbers of the job's mean cost. Without a table of costs, a
 * chunk's work is its count. */
#ifndef SCHEDULE_SCHEDULE_H
#define SCHEDULE_SCHEDULE_H

#include "base/offsets.h"
#include "ledger.h"
#include "speed.h"

#include <gpusched.h>

/* A worker's timed chunks. */
struct totals {
    uint64_t chunks;
    double work, largest_work, seconds;
};

/* The caller may add what it knows to the first group before schedule_start. */
struct schedule_worker {
    bool live;
    bool standby;     /* it works only when no other can */
    bool described;   /* the job stated its rate, so cost along the range holds no surprise */
    bool same_range;  /* its speed is remembered from this very range */
    bool warming_up;  /* its first chunk may compile the kernel, and is not timed */
    bool fills_link;  /* alone, it keeps up with all that its link can carry */
    const void *link; /* the same for workers that share one to the host; else NULL */
    double nominal;   /* speed by its hardware, relative to the others */
    uint64_t min_chunk, max_chunk, step; /* as in gpusched_setup */
    struct speed speed;
    double recalled_rate; /* from earlier runs; 0 if none */

    int queued_chunks;
    double queued_work;
    double queue_moved; /* when the oldest queued chunk began */
    struct totals totals;
    double kernel_seconds; /* of its chunks without their copies; 0 if that is not timed */
};

/* The least seconds that the host has spent on one chunk; 0 until it has. What a chunk takes beyond
 * that grows with its size or is noise, and fewer chunks would not save it. */
struct host_costs {
    double launch; /* on a GPU */
    double commit;
};

/* The caller fills the first group, with zeroed workers. */
struct schedule {
    gpusched_policy policy;
    uint64_t begin, grain;
    uint64_t total; /* numbers in the whole job */
    uint64_t chunk_size;
    uint64_t expected; /* numbers still to be added to the ledger */
    bool ordered, searching;
    bool streaming;        /* on a GPU, one chunk's copies overlap another's kernel */
    uint64_t most_numbers; /* in any chunk from now on; 0 for no limit */
    /* How many of the `count` numbers from `first` the worker has room for. May be NULL. */
    uint64_t (*fitting)(const void *context, int worker, uint64_t first, uint64_t count);
    const void *context;
    struct schedule_worker *workers;
    int worker_count;

    struct offsets cost;
    double work_per_cost;
    struct host_costs host;
    double known_seconds; /* that the job will take, if earlier runs tell; else 0 */

    struct ledger ledger;
    bool started;
    int live, active; /* workers; those of them that do not stand by */
    int round_left;   /* factoring */
    uint64_t round_size;
};

/* Before anything else. The table may be NULL. */
void schedule_set_cost(struct schedule *schedule, struct offsets cost);

void schedule_enlist(struct schedule *schedule, int worker, double nominal, bool gpu);

/* The worker shares its thread, or is not worth its cost. A fixed share is its own all the same. */
void schedule_stand_by(struct schedule *schedule, int worker);

/* Adds numbers that start on a grain border, before the start or after it. False when memory runs
 * out. */
bool schedule_supply(struct schedule *schedule, uint64_t first, uint64_t count);

/* Deals out the shares of static and weighted, or those of `borders` if it is not NULL.
 * False when memory runs out. */
bool schedule_start(struct schedule *schedule, const uint64_t *borders);

/* The worker's next chunk. False if it should have none now; that may change whenever another
 * worker finishes or retires. */
bool schedule_take(struct schedule *schedule, int worker, double now, struct piece *chunk);

/* The worker's oldest chunk ran well, in `seconds`. */
void schedule_finish(struct schedule *schedule, int worker, const struct piece *chunk,
                     double seconds, double now);

/* It ended with a time that says nothing of the worker's speed. */
void schedule_finish_untimed(struct schedule *schedule, int worker, const struct piece *chunk,
                             double now);

/* A failed worker's chunk, for any other to take. False when memory runs out. */
bool schedule_give_back(struct schedule *schedule, struct piece chunk);

/* The worker takes nothing more. Its queued chunks are the caller's to give back. */
void schedule_retire(struct schedule *schedule, int worker);

static inline void host_cost_observe(double *least, double seconds)
{
    if (seconds > 0 && (*least == 0 || seconds < *least))
        *least = seconds;
}

static inline bool schedule_is_working(const struct schedule *schedule,
                                       const struct schedule_worker *worker)
{
    return worker->live && (!worker->standby || schedule->active == 0);
}

static inline double schedule_work(const struct schedule *schedule, const struct piece *piece)
{
    if (!schedule->cost.values)
        return (double)piece->count;
    return (double)offsets_between(schedule->cost, piece->first, piece->first + piece->count) *
           schedule->work_per_cost;
}

#endif
