#include "lane.h"

#include "base/clock.h"
#include "base/nvtx.h"
#include "records.h"
#include "search.h"

#include <math.h>
#include <stdio.h>

/* Chunks shorter than this end before the host has heard of the one before. */
static const double BRIEF_SECONDS = 50e-6;
/* A callback that takes longer is waiting for its card, which holds up no other thread. */
static const double LONGEST_LAUNCH_SECONDS = 200e-6;
/* In a run of so few, backing off from the lock costs more than it saves. */
enum { FEW_CHUNKS = 8 };

struct fault lane_fail(struct lane *lane, enum work_state state)
{
    lane->draining = true;
    lane->report.outcome = outcome_of(state);
    snprintf(lane->error, sizeof lane->error, "%s", gpusched_last_error());
    return (struct fault){lane->device, lane->report.outcome, lane->error};
}

/* ---- The oldest chunk ---- */

/* The device says how long a chunk took, not when: it began once it and the device were there. */
static void record_time(struct lane *lane, const struct pending *chunk)
{
    double begin =
        chunk->slot.submitted > lane->busy_until ? chunk->slot.submitted : lane->busy_until;
    double began = lane->dispatch->began;
    lane->last_seconds = chunk->slot.seconds;
    lane->busy_until = begin + chunk->slot.seconds;
    lane->report.busy_seconds += chunk->slot.seconds;
    timeline_add(&lane->timeline, begin - began, lane->busy_until - began);
    lane->finished++;
}

static enum work_state look_at_oldest(struct lane *lane)
{
    struct device *device = lane->device;
    enum work_state state = device->runner->poll(device, &lane->oldest->slot);
    if (state == WORK_RUNNING)
        return device_watch(device, &lane->watchdog);
    if (state != WORK_DONE)
        return state;
    record_time(lane, lane->oldest);
    if (lane->dispatch->job->record_size)
        records_sort(lane->dispatch->job, &lane->oldest->slot);
    return state;
}

/* The deadline starts at the first look, since a first launch may spend seconds compiling. */
static void restart_watchdog(struct lane *lane)
{
    lane->watchdog = (struct watchdog){.deadline = lane->dispatch->job->deadline};
}

static void predict_end(struct lane *lane, double now)
{
    const struct schedule_worker *worker = &lane->dispatch->schedule.workers[lane_index(lane)];
    lane->due = fmax(lane->oldest->slot.submitted, fmin(now, lane->busy_until));
    if (worker->speed.rate > 0)
        lane->due +=
            lane->queued * worker->speed.overhead + worker->queued_work / worker->speed.rate;
}

/* A chunk of a search that is not committed may have given up, so its time does not count. */
static void settle_finished(struct lane *lane, struct pending *chunk, double now)
{
    struct dispatch *dispatch = lane->dispatch;
    bool accepted = !dispatch->job->search || search_accept(dispatch, chunk);
    dispatch->schedule.workers[lane_index(lane)].kernel_seconds += chunk->slot.kernel_seconds;
    if (accepted)
        schedule_finish(&dispatch->schedule, lane_index(lane), &chunk->piece,
                        slot_cost(&chunk->slot), now);
    else
        schedule_finish_untimed(&dispatch->schedule, lane_index(lane), &chunk->piece, now);
    if (accepted && (!dispatch->job->record_size || records_accept(dispatch, chunk))) {
        commits_add(lane->commits, chunk);
        return;
    }
    chunk->in_use = false;
    dispatch->unsettled--;
    dispatch_changed(dispatch);
}

static void finish_oldest(struct lane *lane, double now)
{
    struct dispatch *dispatch = lane->dispatch;
    struct pending *chunk = lane->oldest;
    lane->oldest = chunk->next;
    lane->queued--;
    if (dispatch->pool->trace)
        trace_chunk(dispatch->pool->trace, dispatch->job->name, &chunk->slot.chunk,
                    lane->busy_until - chunk->slot.seconds, chunk->slot.seconds);
    settle_finished(lane, chunk, now);
    if (!lane_is_card(lane))
        return;
    host_cost_observe(&dispatch->schedule.host.launch,
                      fmin(lane->launch_seconds, LONGEST_LAUNCH_SECONDS));
    if (lane->oldest) {
        restart_watchdog(lane);
        predict_end(lane, now);
    }
}

static void fail_oldest(struct lane *lane, enum work_state state)
{
    fault_in_chunk(lane->dispatch, lane_fail(lane, state), lane->oldest, lane->already_dead);
    lane->oldest = NULL;
    lane->queued = 0;
}

/* ---- The next chunk ---- */

static bool chunks_are_brief(const struct lane *lane)
{
    return lane->last_seconds > 0 && lane->last_seconds < BRIEF_SECONDS;
}

static bool queues_deeply(const struct lane *lane)
{
    return lane->slot_count == MOST_SLOTS && chunks_are_brief(lane);
}

static bool has_room(const struct lane *lane)
{
    return !lane->draining && lane->queued < (queues_deeply(lane) ? MOST_SLOTS : lane->depth);
}

static const struct piece *next_piece(const struct lane *lane)
{
    return ledger_front(&lane->dispatch->schedule.ledger, lane_index(lane));
}

/* Chunks that wait for their turn could fill every slot while a range that must run again waits in
 * front of them, so the last free slot is only for that range. */
static struct pending *free_slot(struct lane *lane)
{
    const gpusched_job *job = lane->dispatch->job;
    const struct piece *next = job->ordered && job_reruns_chunks(job) ? next_piece(lane) : NULL;
    bool keeps_spare = next && next->first != lane->commits->frontier;
    for (struct pending *slot = lane->slots; slot < lane->slots + lane->slot_count; slot++) {
        if (slot->in_use)
            continue;
        if (!keeps_spare)
            return slot;
        keeps_spare = false;
    }
    return NULL;
}

/* A range that was there when a worker failed runs alone, so that another failure is its own. */
static bool must_wait(const struct lane *lane)
{
    const struct piece *next = lane->oldest ? next_piece(lane) : NULL;
    return (lane->oldest && lane->oldest->piece.failures > 0) || (next && next->failures > 0);
}

static struct pending *take(struct lane *lane, double now)
{
    struct pending *chunk = has_room(lane) && !must_wait(lane) ? free_slot(lane) : NULL;
    if (!chunk || !dispatch_take(lane->dispatch, lane_index(lane), now, &chunk->piece)) {
        lane->refused_at = has_room(lane) ? lane->dispatch->generation : 0;
        return NULL;
    }
    atomic_store_explicit(&chunk->in_use, true, memory_order_relaxed);
    chunk->slot.submitted = now;
    chunk->slot.chunk.record_room = lane->dispatch->record_room;
    chunk->next = NULL;
    *(lane->oldest ? &lane->newest->next : &lane->oldest) = chunk;
    lane->newest = chunk;
    lane->queued++;
    if (!lane_is_card(lane))
        return chunk;
    if (lane->queued == 1)
        restart_watchdog(lane);
    predict_end(lane, now);
    return chunk;
}

static void submit(struct lane *lane, struct pending *chunk)
{
    struct device *device = lane->device;
    struct slot *slot = &chunk->slot;
    slot->chunk = (gpusched_chunk){.first = chunk->piece.first,
                                   .count = chunk->piece.count,
                                   .stream = device->worker.stream,
                                   .arrays = slot->arrays,
                                   .array_offsets = slot->offsets,
                                   .state = lane->state,
                                   .worker = &device->worker,
                                   .slot = (int)(chunk - lane->slots),
                                   .record_room = slot->chunk.record_room};
    slot->brief = chunks_are_brief(lane);
    slot->host_seconds = 0;
    slot->submitted = clock_now(); /* the lock and a commit may have taken long */
    device_enter(device);          /* a commit may have switched cards */
    lane->already_dead = chunk->piece.failures > 0 && device_poll(device) == WORK_LOST;
    nvtx_push(device->name);
    lane->draining = !device->runner->submit(device, slot);
    nvtx_pop();
    if (lane_is_card(lane) && !lane->dispatch->job->blocking)
        lane->launch_seconds = clock_now() - slot->submitted - slot->host_seconds;
}

/* ---- A step ---- */

static struct pending *trade(struct lane *lane, enum work_state oldest)
{
    double now = lane_is_card(lane) || oldest != WORK_DONE ? clock_now() : lane->busy_until;
    if (lane->finished < FEW_CHUNKS)
        dispatch_lock(lane->dispatch);
    else
        dispatch_lock_with_backoff(lane->dispatch);
    if (oldest == WORK_DONE)
        finish_oldest(lane, now);
    else if (oldest != WORK_RUNNING)
        fail_oldest(lane, oldest);
    if (oldest == WORK_DONE && lane->commits->committing) /* else the commit says so */
        dispatch_changed(lane->dispatch);
    if (lane->commits->oldest)
        commits_run(lane->commits);
    struct pending *chunk = take(lane, now);
    dispatch_unlock(lane->dispatch);
    return chunk;
}

/* Not while a chunk that still matters is on the card: its own hit could be overwritten. */
static void give_up_beyond_hit(struct lane *lane)
{
    uint64_t limit = lane->dispatch->hit_limit;
    if (limit == lane->told_limit || !lane->oldest || !lane_is_card(lane))
        return;
    for (const struct pending *chunk = lane->oldest; chunk; chunk = chunk->next)
        if (chunk->piece.first < limit)
            return;
    lane->told_limit = limit;
    lane->device->runner->give_up(lane->device, limit);
}

bool lane_step(struct lane *lane)
{
    if (lane->dispatch->job->search)
        give_up_beyond_hit(lane);
    enum work_state oldest = lane->oldest ? look_at_oldest(lane) : WORK_RUNNING;
    bool ended = oldest != WORK_RUNNING;
    if (!ended && !lane->commits->neglected &&
        (!has_room(lane) || lane->refused_at == lane->dispatch->generation))
        return false;
    struct pending *chunk = trade(lane, oldest);
    if (!chunk)
        return ended;
    /* A deep queue is filled at once, so that one look at the card finds several chunks ended. */
    do
        submit(lane, chunk);
    while (queues_deeply(lane) && has_room(lane) && (chunk = trade(lane, WORK_RUNNING)));
    return true;
}
