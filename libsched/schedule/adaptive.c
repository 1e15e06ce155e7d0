#include "adaptive.h"

#include <math.h>

/* A chunk's usual time bounds what a cancel waits for and what a crash loses. */
static const double USUAL_SECONDS = 0.05, STRETCHED_SECONDS = 0.25, LONGEST_STEP_SECONDS = 0.5;
static const double LEAST_OVERHEADS = 10, USUAL_OVERHEADS = 32;
static const double LAUNCH_SECONDS = 2e-6; /* no chunk is free, whatever its timings say */
/* The cost of numbers not yet seen is unknown, so no chunk is a large part of a worker's share. */
static const double CHUNKS_A_SHARE = 32, NEGLIGIBLE_OVERHEAD = 1e-4;
static const double CHUNKS_A_GUESS = 8; /* a rate that the job stated may be well off */
static const double FIRST_CHUNK_PART = 1.0 / 4096, FIRST_CHUNK_GRAINS = 1024;
static const double ORDERED_PATIENCE = 4; /* in chunks of the fastest worker */

/* The other workers, as the one that asks sees them. */
struct others {
    double rate, nominal;
    double fastest;      /* of all, the asker included */
    double queued;       /* numbers that they have yet to get through */
    double soonest_all;  /* seconds until the best of them, alone, would end the job */
    double soonest_some; /* the same for the asker's smallest chunk */
    double pace;         /* seconds of the largest chunk of the fastest, if it outruns the asker */
};

static double backlog_seconds(const struct schedule_worker *worker, const struct speed *speed,
                              double now)
{
    if (worker->queued_chunks == 0)
        return 0;
    double queued =
        worker->queued_chunks * speed->overhead + (double)worker->queued_numbers / speed->rate;
    return fmax(0, queued - (now - worker->queue_moved));
}

static struct others survey(const struct schedule *schedule, const struct schedule_worker *asker,
                            double left, double smallest, double now)
{
    struct others others = {.soonest_all = INFINITY, .soonest_some = INFINITY, .pace = INFINITY};
    others.fastest = asker->speed.rate;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *other = &schedule->workers[i];
        if (other == asker || !schedule_is_working(schedule, other))
            continue;
        others.nominal += other->nominal;
        const struct speed *speed = &other->speed;
        if (speed->rate == 0) {
            others.rate += asker->speed.rate * other->nominal / asker->nominal;
            continue;
        }
        double backlog = backlog_seconds(other, speed, now);
        others.rate += speed->rate;
        others.queued += backlog * speed->rate;
        others.soonest_all = fmin(others.soonest_all, backlog + speed_seconds(speed, left));
        others.soonest_some = fmin(others.soonest_some, backlog + speed_seconds(speed, smallest));
        if (speed->rate > others.fastest) {
            others.fastest = speed->rate;
            others.pace =
                other->max_chunk ? speed_seconds(speed, (double)other->max_chunk) : INFINITY;
        }
    }
    return others;
}

/* A much slower worker adds little and can delay a lot, so it plans to end early. */
static double trust(const struct schedule_worker *worker, const struct others *others)
{
    return fmin(1, 0.5 + 4 * worker->speed.rate / others->fastest);
}

/* Whether even the worker's smallest chunk would hold the others up. One bad timing is not enough
 * to say so, or a spike or a slow start would idle a good worker for the rest of the run. */
static bool would_delay(const struct schedule *schedule, const struct schedule_worker *worker,
                        const struct others *others, double left, double smallest, double now)
{
    struct speed best = worker->speed;
    if (best.gpu && best.samples == 1 && best.previous_rate == 0)
        return worker->queued_chunks > 0;
    best.rate = fmax(best.rate, best.previous_rate);
    double backlog = backlog_seconds(worker, &best, now);
    if (backlog + speed_seconds(&best, left) <= others->soonest_all && worker->queued_chunks == 0)
        return false; /* someone has to go on */
    double seconds = speed_seconds(&best, smallest);
    if (schedule->ordered && seconds > ORDERED_PATIENCE * others->pace &&
        backlog + speed_seconds(&best, left) > others->soonest_all)
        return true;
    return backlog + seconds / trust(worker, others) >
           fmax((left + others->queued) / others->rate, others->soonest_some);
}

static double first_size(const struct schedule *schedule, const struct schedule_worker *worker,
                         double left)
{
    if (!worker->speed.gpu)
        return 1;
    return fmin(left / schedule->live * FIRST_CHUNK_PART,
                FIRST_CHUNK_GRAINS * (double)schedule->grain);
}

static double cautious_size(const struct schedule *schedule, const struct schedule_worker *worker,
                            const struct others *others)
{
    const struct speed *speed = &worker->speed;
    double share = speed->rate / (speed->rate + others->rate);
    /* Chunks that are mostly overhead time the launch, not the device. */
    if (speed->anchor_seconds < LEAST_OVERHEADS * speed->overhead)
        share = fmin(share, worker->nominal / (worker->nominal + others->nominal));
    double size = (double)schedule->total * share / CHUNKS_A_SHARE;
    if (speed->overhead > NEGLIGIBLE_OVERHEAD)
        size = fmax(size, speed->rate * speed->overhead * LEAST_OVERHEADS);
    return size;
}

static double measured_size(const struct schedule *schedule, const struct schedule_worker *worker,
                            double left, double now)
{
    const struct speed *speed = &worker->speed;
    double overhead = fmax(speed->overhead, LAUNCH_SECONDS);
    double smallest = fmax((double)schedule->grain, (double)worker->min_chunk);
    smallest = fmin(left, fmax(smallest, fmin(speed->rate * overhead / 4, speed->proven)));
    double seconds = fmax(fmax(USUAL_SECONDS, LEAST_OVERHEADS * overhead),
                          fmin(USUAL_OVERHEADS * overhead, STRETCHED_SECONDS));
    double step_seconds = speed_seconds(speed, (double)worker->step);
    if (step_seconds < LONGEST_STEP_SECONDS)
        seconds = fmax(seconds, step_seconds);
    if (speed->needs_probe)
        seconds = fmax(seconds, 2 * speed->anchor_seconds);
    struct others others = survey(schedule, worker, left, smallest, now);
    double limit = speed->proven;
    if (others.rate > 0) {
        if (would_delay(schedule, worker, &others, left, smallest, now))
            return 0;
        /* Half of what it can do before everyone ends, until halving costs more than it gains.
         * A worker that does nearly everything takes more: it can leave little idle. */
        double busy = backlog_seconds(worker, speed, now) + speed->overhead;
        double end = (left + others.queued + busy * speed->rate) / (speed->rate + others.rate);
        double room = end - busy;
        double part = fmax(0.5, 1 - 4 * others.rate / (speed->rate + others.rate));
        double last = fmin(room * trust(worker, &others), LEAST_OVERHEADS * overhead);
        seconds = fmin(seconds, fmax(room * part, last));
        if (schedule->ordered)
            seconds = fmin(seconds, others.pace);
        if (!worker->described)
            limit = fmin(limit, cautious_size(schedule, worker, &others));
        else if (speed->samples == 0)
            seconds = fmin(seconds, fmax(room / CHUNKS_A_GUESS, LEAST_OVERHEADS * overhead));
    }
    return fmax(smallest, fmin(speed->rate * seconds, limit));
}

uint64_t adaptive_size(const struct schedule *schedule, const struct schedule_worker *worker,
                       double now)
{
    double left = (double)schedule->ledger.waiting + (double)schedule->expected;
    double size = worker->speed.rate == 0 ? fmax(1, first_size(schedule, worker, left))
                                          : measured_size(schedule, worker, left, now);
    return size < 0x1p64 ? (uint64_t)ceil(size) : UINT64_MAX;
}
