#include "past.h"

#include "sharing.h"

#include <math.h>

/* As within a run, timings speak for up to four times the work that they were taken on. */
static const double GROWTH = 4;
static const double BORROWED_SECONDS = 1e-3; /* of a chunk that is sized by another's speed */

static double work_per_cost(const struct schedule *schedule)
{
    return schedule->cost.values ? schedule->work_per_cost : 1;
}

static void recall_worker(const struct past_run *past, const struct schedule *schedule, bool known,
                          struct schedule_worker *worker)
{
    const struct totals *totals = &past->totals;
    double scale = work_per_cost(schedule);
    worker->speed.overhead = past->overhead;
    worker->speed.rate = scale * past->rate;
    worker->speed.proven = scale * GROWTH * (known ? totals->work : totals->largest_work);
    worker->fills_link = past->fills_link;
    worker->same_range =
        past->begin == schedule->begin && past->end - past->begin == schedule->total;
}

/* A short job can end before a worker has been measured, in every run. */
static void borrow_speed(const struct schedule *schedule, struct schedule_worker *worker)
{
    const struct schedule_worker *peer = sharing_peer(schedule, worker);
    if (!peer)
        return;
    worker->speed.overhead = peer->speed.overhead;
    worker->speed.rate = peer->speed.rate * worker->nominal / peer->nominal;
    worker->speed.proven = fmin(peer->speed.proven, worker->speed.rate * BORROWED_SECONDS);
}

void past_recall(const struct past_job *past, struct schedule *schedule)
{
    bool known = (double)schedule->total <= GROWTH * past->cost * work_per_cost(schedule);
    double rate = 0;
    schedule->host = past->host;
    for (int i = 0; i < schedule->worker_count; i++)
        if (schedule->workers[i].live && past->workers[i].totals.seconds > 0)
            recall_worker(&past->workers[i], schedule, known, &schedule->workers[i]);
    for (int i = 0; i < schedule->worker_count && known; i++) {
        struct schedule_worker *worker = &schedule->workers[i];
        if (worker->live && worker->speed.rate == 0 && schedule->policy == GPUSCHED_POLICY_ADAPTIVE)
            borrow_speed(schedule, worker);
        rate += worker->speed.rate;
    }
    for (int i = 0; i < schedule->worker_count; i++)
        schedule->workers[i].recalled_rate = schedule->workers[i].speed.rate;
    schedule->known_seconds = rate > 0 ? (double)schedule->total / rate : 0;
}

/* The job's guess is for this very range, so it beats what another range measured. */
void past_amend(struct schedule *schedule, int index, double rate, double chunk_seconds)
{
    struct schedule_worker *worker = &schedule->workers[index];
    struct speed *speed = &worker->speed;
    worker->described = rate > 0 && isfinite(rate);
    if (worker->described && !worker->same_range) {
        *speed = (struct speed){.rate = rate, .gpu = speed->gpu};
        schedule->known_seconds = 0;
    }
    if (worker->described)
        speed->proven = 0x1p64;
    if (chunk_seconds > 0 && isfinite(chunk_seconds)) {
        speed->stated_overhead = chunk_seconds;
        speed->overhead = fmax(speed->overhead, chunk_seconds);
    }
}

/* The mean over the run, since the cost of numbers may vary. Chunks that were mostly overhead show
 * only that the rate is at least some value, and the largest of them shows the most. */
static double rate_of(const struct totals *totals, double overhead)
{
    double chunks = (double)totals->chunks, working = totals->seconds - chunks * overhead;
    if (working > totals->seconds / GROWTH)
        return totals->work / working;
    return fmax(GROWTH * totals->work, chunks * totals->largest_work) / totals->seconds;
}

/* How many times longer than expected the work took, if that is beyond noise; else 1. */
static double slowdown(const struct schedule *schedule)
{
    double expected = 0, taken = 0;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *worker = &schedule->workers[i];
        if (worker->totals.seconds <= 0 || worker->recalled_rate == 0)
            continue;
        expected += worker->totals.work / worker->recalled_rate;
        taken += worker->totals.work / rate_of(&worker->totals, worker->speed.overhead);
    }
    return taken > 2 * expected ? taken / expected : 1;
}

/* A job that has grown dearer has done so for the workers that had no chunk too. Left at their old
 * speeds, they would seem able to do it alone. */
static void slow_down_idle(struct past_job *past, const struct schedule *schedule)
{
    double factor = slowdown(schedule);
    for (int i = 0; i < schedule->worker_count && factor > 1; i++) {
        if (schedule->workers[i].totals.chunks > 0)
            continue;
        past->workers[i].rate /= factor;
        past->workers[i].totals.seconds *= factor;
    }
}

void past_record(struct past_job *past, const struct schedule *schedule)
{
    double scale = work_per_cost(schedule);
    past->host = schedule->host;
    slow_down_idle(past, schedule);
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *worker = &schedule->workers[i];
        struct totals totals = worker->totals;
        double overhead = worker->speed.overhead;
        if (totals.chunks == 0 || totals.seconds <= 0)
            continue;
        totals.work /= scale;
        totals.largest_work /= scale;
        past->workers[i] = (struct past_run){schedule->begin, schedule->begin + schedule->total,
                                             totals,          rate_of(&totals, overhead),
                                             overhead,        sharing_fills_link(schedule, worker)};
        past->cost = (double)schedule->total / scale;
    }
}
