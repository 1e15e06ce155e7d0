/* A chunk of n takes overhead + n / rate seconds on its worker. Its price is what it costs however
 * small it is: that overhead, and the host's time to launch and commit it. Large chunks pay the
 * price seldom, and small ones lose little when a speed turns out wrong. A chunk is the least of
 * these bounds, each of which has a function below:
 *
 *   usual_seconds     short enough for a cancel or a crash, long enough to hide the price
 *   balanced_seconds  a part of the worker's time until all end together
 *   tapered_seconds   alone and streaming, a part of the time that is left
 *   search_seconds    a part of the time that a search has taken so far
 *   speed.proven      a few times the largest chunk that was timed
 *   cautious_work     a part of the worker's share, as the numbers ahead may cost more
 *
 * No chunk is below smallest_work, and a worker for which even that is too much gets none. */
#include "adaptive.h"

#include <math.h>

static const double USUAL_SECONDS = 0.05, STRETCHED_SECONDS = 0.25, LONGEST_STEP_SECONDS = 0.5;
/* Chunks of so many prices waste 25%, 10%, 3% and 2%. */
static const double FEW_PRICES = 4, LEAST_PRICES = 10, USUAL_PRICES = 32, KNOWN_PRICES = 50;
static const double LAUNCH_SECONDS = 2e-6; /* no chunk is free, whatever its timings say */
static const double NEGLIGIBLE_SECONDS = 1e-4;
static const double CONTENDING_LAUNCHES = 4; /* that wait for each other in the driver, at most */
static const double CHUNKS_A_SHARE = 32, CHUNKS_A_GUESS = 8, CHUNKS_A_SEARCH = 8;
static const double CHUNKS_A_REST = 3;
static const double FIRST_CHUNK_PART = 1.0 / 4096, FIRST_CHUNK_GRAINS = 1024;
static const double ORDERED_PATIENCE = 4; /* in chunks of the fastest worker */

/* The other workers, as the one that asks sees them. */
struct others {
    double rate, nominal;
    double fastest;      /* of all, the asker included */
    double queued;       /* work that they have yet to get through */
    double soonest_all;  /* seconds until the best of them, alone, would end the job */
    double soonest_some; /* the same for the asker's smallest chunk */
    double pace;         /* seconds of the largest chunk of the fastest, if it outruns the asker */
};

/* A measured worker's request for a chunk. */
struct request {
    const struct schedule *schedule;
    const struct schedule_worker *worker;
    const struct speed *speed;
    double left, now;
    double overhead, host; /* the two parts of the price */
    double smallest;
    struct others others;
};

/* ---- The state of things ---- */

/* Commits take turns, and so do launches, so each costs every worker its time. */
static double host_seconds(const struct schedule *schedule, const struct speed *speed)
{
    double workers = schedule->active ? schedule->active : schedule->live;
    double launch = speed->gpu ? schedule->host.launch * fmin(workers, CONTENDING_LAUNCHES) : 0;
    return launch + schedule->host.commit * workers;
}

/* The seconds of a chunk that is so many prices long. The host works beside the device, so unlike
 * the overhead its part is no reason for a chunk that takes very long. */
static double worth(const struct request *request, double prices)
{
    return fmax(fmin(prices, LEAST_PRICES) * request->overhead,
                fmin(prices * (request->overhead + request->host), STRETCHED_SECONDS));
}

/* Below a quarter of the overhead, a smaller chunk would hardly end sooner. */
static double smallest_work(const struct request *request)
{
    const struct speed *speed = request->speed;
    double allowed = fmax((double)request->schedule->grain, (double)request->worker->min_chunk);
    double sensible = fmin(speed->rate * request->overhead / 4, speed->proven);
    return fmin(request->left, fmax(allowed, sensible));
}

static double backlog_seconds(const struct schedule_worker *worker, const struct speed *speed,
                              double now)
{
    if (worker->queued_chunks == 0)
        return 0;
    double queued = worker->queued_chunks * speed->overhead + worker->queued_work / speed->rate;
    return fmax(0, queued - (now - worker->queue_moved));
}

static void add_measured(const struct request *request, const struct schedule_worker *other,
                         struct others *others)
{
    const struct speed *speed = &other->speed;
    double backlog = backlog_seconds(other, speed, request->now);
    /* One that is about to take its first chunk has that chunk's overhead ahead of it. */
    bool starts =
        request->schedule->known_seconds > 0 && speed->samples + other->queued_chunks == 0;
    others->rate += speed->rate;
    others->queued += (starts ? fmin(speed->overhead, request->overhead) : backlog) * speed->rate;
    others->soonest_all = fmin(others->soonest_all, backlog + speed_seconds(speed, request->left));
    others->soonest_some =
        fmin(others->soonest_some, backlog + speed_seconds(speed, request->smallest));
    if (speed->rate > others->fastest) {
        others->fastest = speed->rate;
        others->pace = other->max_chunk ? speed_seconds(speed, (double)other->max_chunk) : INFINITY;
    }
}

static struct others survey(const struct request *request)
{
    const struct schedule *schedule = request->schedule;
    struct others others = {.soonest_all = INFINITY, .soonest_some = INFINITY, .pace = INFINITY};
    others.fastest = request->speed->rate;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *other = &schedule->workers[i];
        if (other == request->worker || !schedule_is_working(schedule, other))
            continue;
        others.nominal += other->nominal;
        if (other->speed.rate > 0)
            add_measured(request, other, &others);
        else
            others.rate += request->speed->rate * other->nominal / request->worker->nominal;
    }
    return others;
}

/* A much slower worker adds little and can delay a lot, so it plans to end early: at half of the
 * time that is left if it is very slow, and in full from an eighth of the fastest's speed. */
static double trust(const struct request *request)
{
    return fmin(1, 0.5 + 4 * request->speed->rate / request->others.fastest);
}

/* Whether even the worker's smallest chunk would hold the others up. One bad timing is not enough
 * to say so, or a spike or a slow start would idle a good worker for the rest of the run. */
static bool would_delay(const struct request *request)
{
    const struct others *others = &request->others;
    int queued = request->worker->queued_chunks;
    struct speed best = *request->speed;
    if (best.gpu && best.samples == 1 && best.previous_rate == 0)
        return queued > 0;
    best.rate = fmax(best.rate, best.previous_rate);
    double backlog = backlog_seconds(request->worker, &best, request->now);
    bool ends_first = backlog + speed_seconds(&best, request->left) <= others->soonest_all;
    if (ends_first && queued == 0)
        return false; /* someone has to go on */
    double seconds = speed_seconds(&best, request->smallest);
    if (request->schedule->ordered && seconds > ORDERED_PATIENCE * others->pace && !ends_first)
        return true;
    /* Queuing one more chunk has to gain what it costs the host. */
    double ends = backlog + seconds / trust(request) + (queued ? request->host : 0);
    return ends > fmax((request->left + others->queued) / others->rate, others->soonest_some);
}

/* ---- The bounds ---- */

/* Stretched to one step if that is not too long. A probe must differ from the timing before it. */
static double usual_seconds(const struct request *request)
{
    const struct speed *speed = request->speed;
    double seconds = fmax(USUAL_SECONDS, worth(request, USUAL_PRICES));
    double step_seconds = speed_seconds(speed, (double)request->worker->step);
    if (step_seconds < LONGEST_STEP_SECONDS)
        seconds = fmax(seconds, step_seconds);
    return speed->needs_probe ? fmax(seconds, 2 * speed->anchor_seconds) : seconds;
}

/* The worker can begin this chunk after `busy` seconds. If all end together after `end` seconds,
 *
 *     rate * (end - busy) + others' rate * end - others' queued work = work left.
 *
 * It takes half of its room, end - busy, so that later chunks can make up for an error of up to a
 * factor of two. A worker that does nearly everything takes more, as it can leave little idle, and
 * one whose rate is only the job's guess takes less. The halving stops where it would cost more
 * than it gains, and the worker takes all of its room. */
static double balanced_seconds(const struct request *request)
{
    const struct speed *speed = request->speed;
    const struct others *others = &request->others;
    double rate = speed->rate + others->rate;
    double busy = backlog_seconds(request->worker, speed, request->now) + speed->overhead;
    double room = (request->left + others->queued + busy * speed->rate) / rate - busy;
    bool guessed = request->worker->described && speed->samples == 0;
    double part = guessed ? 1 / CHUNKS_A_GUESS : fmax(0.5, 1 - 4 * others->rate / rate);
    double last = worth(request, LEAST_PRICES);
    if (request->schedule->known_seconds > 0 && room * (1 - part) < last)
        last = room; /* the other half would be too short */
    double seconds = fmax(room * part, fmin(room * trust(request), last));
    /* Chunks that wait for a slow one's commit fill the slots of the fastest. */
    return request->schedule->ordered ? fmin(seconds, others->pace) : seconds;
}

/* Nothing overlaps the last chunk's kernel and its copy back, so the chunks shrink towards it:
 * slowly enough that each one's kernel can end while the next goes up. */
static double tapered_seconds(const struct request *request)
{
    return fmax(request->left / request->speed->rate / CHUNKS_A_REST, worth(request, FEW_PRICES));
}

/* The hit may come at any time, and what runs beyond it is wasted. */
static double search_seconds(const struct request *request)
{
    double searched = (double)request->schedule->total - request->left;
    double seconds = searched / (request->speed->rate + request->others.rate);
    return fmax(seconds / CHUNKS_A_SEARCH, worth(request, FEW_PRICES));
}

/* Fewer than usual where earlier runs show that the job is too short to pay for them, or where
 * the commits alone would take too long. This run's own speeds are no proof of a short job: it may
 * have begun with its cheapest numbers. */
static double chunks_a_share(const struct request *request)
{
    const struct schedule *schedule = request->schedule;
    bool overlap = schedule->streaming && request->speed->gpu; /* which repays more chunks */
    double shortest = worth(request, overlap ? FEW_PRICES : KNOWN_PRICES);
    if (schedule->known_seconds > 0)
        return fmin(CHUNKS_A_SHARE, floor(schedule->known_seconds / shortest));
    if (schedule->host.commit < NEGLIGIBLE_SECONDS)
        return CHUNKS_A_SHARE;
    double seconds = (double)schedule->total / (request->speed->rate + request->others.rate);
    return fmin(CHUNKS_A_SHARE, fmax(CHUNKS_A_GUESS, seconds / worth(request, LEAST_PRICES)));
}

static double cautious_work(const struct request *request)
{
    const struct speed *speed = request->speed;
    double chunks = chunks_a_share(request), nominal = request->worker->nominal;
    if (request->worker->described || chunks <= 1)
        return INFINITY;
    double share = speed->rate / (speed->rate + request->others.rate);
    /* Chunks that are mostly overhead time the launch, not the device. */
    if (speed->anchor_seconds < LEAST_PRICES * speed->overhead)
        share = fmin(share, nominal / (nominal + request->others.nominal));
    double work = (double)request->schedule->total * share / chunks;
    if (speed->overhead > NEGLIGIBLE_SECONDS)
        work = fmax(work, speed->rate * speed->overhead * LEAST_PRICES);
    return work;
}

/* ---- The chunk ---- */

static double measured_work(const struct request *request)
{
    const struct speed *speed = request->speed;
    double seconds = usual_seconds(request), most = speed->proven;
    if (request->others.rate > 0) {
        if (would_delay(request))
            return 0;
        seconds = fmin(seconds, balanced_seconds(request));
        most = fmin(most, cautious_work(request));
    } else if (request->schedule->streaming && speed->gpu) {
        seconds = fmin(seconds, tapered_seconds(request));
    }
    if (request->schedule->searching)
        seconds = fmin(seconds, search_seconds(request));
    double work = fmax(request->smallest, fmin(speed->rate * seconds, most));
    /* A crumb that is left over would cost another worker more than it costs this one. */
    double crumb = fmin(speed->rate * (request->overhead + request->host) / 2, work / 4);
    return request->left - work < crumb ? request->left : work;
}

/* A GPU's first chunk is small enough for any cost, yet large enough to spare some growing. */
static double first_work(const struct schedule *schedule, const struct speed *speed, double left)
{
    double grains = FIRST_CHUNK_GRAINS * (double)schedule->grain;
    return speed->gpu ? fmax(1, fmin(left / schedule->live * FIRST_CHUNK_PART, grains)) : 1;
}

double adaptive_work(const struct schedule *schedule, const struct schedule_worker *worker,
                     double left, double now)
{
    const struct speed *speed = &worker->speed;
    if (speed->rate == 0)
        return first_work(schedule, speed, left);
    struct request request = {schedule,
                              worker,
                              speed,
                              left,
                              now,
                              .overhead = fmax(speed->overhead, LAUNCH_SECONDS),
                              .host = host_seconds(schedule, speed)};
    request.smallest = smallest_work(&request);
    request.others = survey(&request);
    return measured_work(&request);
}
