#include "schedule.h"

#include "adaptive.h"

#include <stdlib.h>

enum { DYNAMIC_CHUNKS = 1024 };

__extension__ typedef unsigned __int128 uint128;

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

/* ---- Fixed shares ---- */

/* What a unit of nominal speed is worth on this job, by the workers whose rate is known. */
static double rate_per_nominal(const struct schedule *schedule)
{
    double rate = 0, nominal = 0;
    for (int i = 0; i < schedule->worker_count; i++) {
        const struct schedule_worker *worker = &schedule->workers[i];
        if (worker->live && worker->speed.rate > 0) {
            rate += worker->speed.rate;
            nominal += worker->nominal;
        }
    }
    return nominal > 0 ? rate / nominal : 1;
}

static double weight(const struct schedule_worker *worker, bool by_speed, double scale)
{
    if (!worker->live || !by_speed)
        return worker->live;
    return worker->speed.rate > 0 ? worker->speed.rate : worker->nominal * scale;
}

void schedule_shares(const struct schedule *schedule, uint64_t numbers, bool by_speed,
                     uint64_t *offsets)
{
    const struct schedule_worker *workers = schedule->workers;
    double scale = rate_per_nominal(schedule);
    double heaviest = 0;
    for (int i = 0; i < schedule->worker_count; i++)
        if (weight(&workers[i], by_speed, scale) > heaviest)
            heaviest = weight(&workers[i], by_speed, scale);

    /* Whole-number weights keep equal shares equal over all 64 bits. */
    offsets[0] = 0;
    for (int i = 0; i < schedule->worker_count; i++) {
        double part = heaviest > 0 ? weight(&workers[i], by_speed, scale) / heaviest : 0;
        offsets[i + 1] = offsets[i] + (uint64_t)(part * 0x1p40);
    }
    uint64_t sum = offsets[schedule->worker_count], grains = divide_up(numbers, schedule->grain);
    for (int i = 1; i <= schedule->worker_count && sum > 0; i++) {
        uint128 offset = ((uint128)grains * offsets[i] + sum / 2) / sum * schedule->grain;
        offsets[i] = offset < numbers ? (uint64_t)offset : numbers;
    }
}

/* Gives each worker the waiting numbers between its two marks: places in the range, or with
 * `by_count` offsets into what waits, which has holes after a resume. */
static bool deal(struct schedule *schedule, const uint64_t *marks, bool by_count)
{
    struct ledger dealt = {0};
    for (int i = 0; i < schedule->worker_count; i++) {
        struct piece *front;
        while ((front = ledger_front(&schedule->ledger, ANYONE))) {
            uint64_t reached = by_count ? dealt.waiting : front->first;
            if (reached >= marks[i + 1])
                break;
            struct piece share = ledger_cut(&schedule->ledger, front, marks[i + 1] - reached);
            share.owner = schedule->workers[i].live ? i : ANYONE;
            if (!ledger_add(&dealt, share)) {
                ledger_free(&dealt);
                return false;
            }
        }
    }
    ledger_free(&schedule->ledger);
    schedule->ledger = dealt;
    return true;
}

static bool has_fixed_shares(gpusched_policy policy)
{
    return policy == GPUSCHED_POLICY_STATIC || policy == GPUSCHED_POLICY_WEIGHTED;
}

static uint64_t *fixed_shares(const struct schedule *schedule, uint64_t numbers)
{
    uint64_t *offsets = calloc((size_t)schedule->worker_count + 1, sizeof *offsets);
    if (offsets)
        schedule_shares(schedule, numbers, schedule->policy == GPUSCHED_POLICY_WEIGHTED, offsets);
    return offsets;
}

/* ---- Starting ---- */

void schedule_enlist(struct schedule *schedule, int index, double nominal, bool gpu)
{
    schedule->workers[index] =
        (struct schedule_worker){.live = true, .nominal = nominal, .speed = {.gpu = gpu}};
    schedule->live++;
    schedule->live_with_thread++;
}

void schedule_stand_by(struct schedule *schedule, int index)
{
    schedule->workers[index].standby = !has_fixed_shares(schedule->policy);
    schedule->live_with_thread -= schedule->workers[index].standby;
}

bool schedule_supply(struct schedule *schedule, uint64_t first, uint64_t count)
{
    if (!schedule->started || !has_fixed_shares(schedule->policy) || schedule->live == 0)
        return ledger_add(&schedule->ledger, (struct piece){first, count, .owner = ANYONE});
    uint64_t *offsets = fixed_shares(schedule, count);
    bool added = offsets;
    for (int i = 0; i < schedule->worker_count && added; i++)
        added =
            ledger_add(&schedule->ledger,
                       (struct piece){first + offsets[i], offsets[i + 1] - offsets[i], .owner = i});
    free(offsets);
    return added;
}

bool schedule_start(struct schedule *schedule, const uint64_t *borders)
{
    schedule->started = true;
    if (borders)
        return deal(schedule, borders, false);
    if (!has_fixed_shares(schedule->policy) || schedule->live == 0)
        return true;
    uint64_t *offsets = fixed_shares(schedule, schedule->ledger.waiting);
    bool dealt = offsets && deal(schedule, offsets, true);
    free(offsets);
    return dealt;
}

/* ---- Chunks ---- */

static uint64_t factoring_size(struct schedule *schedule, uint64_t left)
{
    if (schedule->round_left == 0) {
        schedule->round_left = schedule->live;
        schedule->round_size = divide_up(left, 2 * (uint64_t)schedule->live);
    }
    schedule->round_left--;
    return schedule->round_size;
}

static uint64_t wanted_size(struct schedule *schedule, const struct schedule_worker *worker,
                            const struct piece *front, double now)
{
    uint64_t waiting = schedule->ledger.waiting;
    uint64_t left = schedule->expected < ~waiting ? waiting + schedule->expected : UINT64_MAX;
    switch (schedule->policy) {
    case GPUSCHED_POLICY_STATIC:
    case GPUSCHED_POLICY_WEIGHTED:
        /* The share of a failed worker is spread over the survivors. */
        return divide_up(front->count, front->owner == ANYONE ? (uint64_t)schedule->live : 1);
    case GPUSCHED_POLICY_DYNAMIC:
        return divide_up(schedule->total, DYNAMIC_CHUNKS);
    case GPUSCHED_POLICY_GUIDED:
        return divide_up(left, (uint64_t)schedule->live);
    case GPUSCHED_POLICY_FACTORING:
        return factoring_size(schedule, left);
    default:
        return adaptive_size(schedule, worker, now);
    }
}

static uint64_t suit_worker(const struct schedule_worker *worker, uint64_t size, uint64_t available)
{
    if (worker->max_chunk && size > worker->max_chunk)
        size = worker->max_chunk;
    if (worker->step && size > worker->step && size < available)
        size -= size % worker->step;
    if (size < worker->min_chunk)
        size = worker->min_chunk;
    /* A crumb left behind would cost a whole chunk. */
    if (size < available && available - size < worker->min_chunk / 2)
        size = available;
    return size;
}

static uint64_t whole_grains(uint64_t size, uint64_t available, uint64_t most, uint64_t grain)
{
    if (most && size > most)
        size = most;
    if (size >= available || grain == 1)
        return size;
    return size < grain ? grain : size - size % grain;
}

bool schedule_take(struct schedule *schedule, int index, double now, struct piece *chunk)
{
    struct schedule_worker *worker = &schedule->workers[index];
    struct piece *front = ledger_front(&schedule->ledger, index);
    if (!front || !schedule_is_working(schedule, worker))
        return false;
    uint64_t size = schedule->policy == GPUSCHED_POLICY_DYNAMIC ? schedule->chunk_size : 0;
    if (size == 0) {
        size = wanted_size(schedule, worker, front, now);
        if (size == 0)
            return false;
        size = suit_worker(worker, size, front->count);
    }
    size = whole_grains(size, front->count, worker->max_chunk, schedule->grain);
    *chunk = ledger_cut(&schedule->ledger, front, size);
    if (worker->queued_chunks++ == 0)
        worker->queue_moved = now;
    worker->queued_numbers += chunk->count;
    return true;
}

void schedule_finish(struct schedule *schedule, int index, uint64_t count, double seconds,
                     double now)
{
    struct schedule_worker *worker = &schedule->workers[index];
    worker->queued_chunks--;
    worker->queued_numbers -= count;
    worker->queue_moved = now;
    speed_observe(&worker->speed, count, seconds);
}

bool schedule_give_back(struct schedule *schedule, struct piece chunk)
{
    chunk.owner = ANYONE;
    chunk.returned = true;
    return ledger_add(&schedule->ledger, chunk);
}

void schedule_retire(struct schedule *schedule, int index)
{
    struct schedule_worker *worker = &schedule->workers[index];
    schedule->live -= worker->live;
    schedule->live_with_thread -= worker->live && !worker->standby;
    worker->live = false;
    ledger_disown(&schedule->ledger, index);
}
