/* Which worker gets which numbers. Pure logic: the caller supplies the time and any locking. */
#ifndef SCHEDULE_SCHEDULE_H
#define SCHEDULE_SCHEDULE_H

#include "ledger.h"
#include "speed.h"

#include <gpusched.h>

/* The caller may add what it knows to the first group before schedule_start. */
struct schedule_worker {
    bool live;
    bool standby;   /* shares its thread, so it works only when no other can */
    bool described; /* the job stated its rate, so cost along the range holds no surprise */
    double nominal; /* speed by its hardware, relative to the others */
    uint64_t min_chunk, max_chunk, step; /* as in gpusched_setup */
    struct speed speed;

    int queued_chunks;
    uint64_t queued_numbers;
    double queue_moved; /* when the oldest queued chunk began */
};

/* The caller fills the first group, with zeroed workers. */
struct schedule {
    gpusched_policy policy;
    uint64_t grain;
    uint64_t total; /* numbers in the whole job */
    uint64_t chunk_size;
    uint64_t expected; /* numbers still to be added to the ledger */
    bool ordered;
    struct schedule_worker *workers;
    int worker_count;

    struct ledger ledger;
    bool started;
    int live, live_with_thread;
    int round_left; /* factoring */
    uint64_t round_size;
};

void schedule_enlist(struct schedule *schedule, int worker, double nominal, bool gpu);

/* The worker shares its thread. A fixed share is its own all the same. */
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
void schedule_finish(struct schedule *schedule, int worker, uint64_t count, double seconds,
                     double now);

/* A failed worker's chunk, for any other to take. False when memory runs out. */
bool schedule_give_back(struct schedule *schedule, struct piece chunk);

/* The worker takes nothing more. Its queued chunks are the caller's to give back. */
void schedule_retire(struct schedule *schedule, int worker);

/* Cuts `numbers` among the live workers, equally or by speed, into worker_count + 1 offsets that
 * lie on grain borders. */
void schedule_shares(const struct schedule *schedule, uint64_t numbers, bool by_speed,
                     uint64_t *offsets);

static inline bool schedule_is_working(const struct schedule *schedule,
                                       const struct schedule_worker *worker)
{
    return worker->live && (!worker->standby || schedule->live_with_thread == 0);
}

#endif
