#include "commit.h"

#include "base/clock.h"
#include "base/nvtx.h"
#include "base/serial.h"

#include <inttypes.h>
#include <string.h>

/* After so many rounds of the queue a thread goes back to its own workers. */
enum { MOST_ROUNDS = 4 };

void commits_open(struct commits *commits, struct dispatch *dispatch)
{
    const gpusched_job *job = dispatch->job;
    commits->dispatch = dispatch;
    commits->only_counts = !job->commit && !job->tally && !job->ordered && !job->checkpoint;
    pthread_mutex_init(&commits->total_lock, NULL);
}

void commits_close(struct commits *commits)
{
    ranges_free(&commits->done);
    pthread_mutex_destroy(&commits->total_lock);
}

void commits_find_frontier(struct commits *commits)
{
    const struct ranges *done = &commits->done;
    uint64_t begin = commits->dispatch->job->begin;
    commits->frontier = done->count > 0 && done->items->begin == begin ? done->items->end : begin;
}

static gpusched_status call_commit(const gpusched_job *job, const gpusched_chunk *chunk)
{
    int returned = 0;
    error_clear();
    nvtx_push("commit");
    SERIALLY(returned = job->commit(chunk, job->user));
    nvtx_pop();
    if (returned == 0)
        return GPUSCHED_OK;
    callback_failed(GPUSCHED_ERROR_CALLBACK, "commit", returned);
    return gpusched_fail(GPUSCHED_ERROR_CALLBACK, "committing [%" PRIu64 ", %" PRIu64 "): %s",
                         chunk->first, chunk->first + chunk->count, gpusched_last_error());
}

static gpusched_status time_commit(struct commits *commits, const gpusched_chunk *chunk)
{
    const gpusched_job *job = commits->dispatch->job;
    if (job->policy != GPUSCHED_POLICY_ADAPTIVE)
        return call_commit(job, chunk);
    double began = clock_now();
    gpusched_status status = call_commit(job, chunk);
    host_cost_observe(&commits->least_seconds, clock_now() - began);
    return status;
}

static inline void count(struct commits *commits, const struct pending *pending)
{
    const gpusched_job *job = commits->dispatch->job;
    const gpusched_chunk *chunk = &pending->slot.chunk;
    atomic_store_explicit(&commits->numbers, commits->numbers + chunk->count, memory_order_release);
    pending->report->chunks++;
    pending->report->numbers += chunk->count;
    pending->report->retries += pending->piece.returned;
    if (job->tally)
        SERIALLY(pending->report->tally += job->tally(chunk, job->user));
}

/* After a commit has failed, chunks keep their slots until their lanes take them back. */
static gpusched_status commit(struct commits *commits, struct pending *pending)
{
    const gpusched_job *job = commits->dispatch->job;
    const gpusched_chunk *chunk = &pending->slot.chunk;
    if (commits->spoiled)
        return GPUSCHED_OK;
    if (job->ordered)
        pending->device->runner->settle(pending->device, &pending->slot, true);
    gpusched_status status = job->commit ? time_commit(commits, chunk) : GPUSCHED_OK;
    if (!status && (job->ordered || job->checkpoint) &&
        !ranges_add(&commits->done, (struct range){chunk->first, chunk->first + chunk->count}))
        status = out_of_memory();
    commits->spoiled = status;
    if (!status)
        count(commits, pending);
    atomic_store_explicit(&pending->in_use, false, memory_order_release);
    return status;
}

static gpusched_status commit_in_order(struct commits *commits, struct pending *pending)
{
    struct pending **place = &commits->held;
    while (*place && (*place)->piece.first < pending->piece.first)
        place = &(*place)->next;
    pending->next = *place;
    *place = pending;
    gpusched_status status = GPUSCHED_OK;
    while (!status && commits->held && commits->held->piece.first == commits->frontier) {
        pending = commits->held;
        commits->held = pending->next;
        status = commit(commits, pending);
        commits_find_frontier(commits);
    }
    return status;
}

/* Only the first commit to fail has a status, so its error text stands. */
static gpusched_status commit_all(struct commits *commits, struct pending *list, int *settled)
{
    const gpusched_job *job = commits->dispatch->job;
    gpusched_status status = GPUSCHED_OK;
    if (job->checkpoint)
        pthread_mutex_lock(&commits->total_lock);
    for (struct pending *next; list; list = next, ++*settled) {
        next = list->next;
        gpusched_status own = job->ordered ? commit_in_order(commits, list) : commit(commits, list);
        status = status ? status : own;
    }
    if (job->checkpoint)
        pthread_mutex_unlock(&commits->total_lock);
    return status;
}

void commits_add(struct commits *commits, struct pending *chunk)
{
    struct dispatch *dispatch = commits->dispatch;
    if (commits->only_counts) {
        count(commits, chunk);
        atomic_store_explicit(&chunk->in_use, false, memory_order_relaxed);
        dispatch->unsettled--;
        dispatch_changed(dispatch);
        return;
    }
    chunk->next = NULL;
    *(commits->oldest ? &commits->newest->next : &commits->oldest) = chunk;
    commits->newest = chunk;
}

static void run_round(struct commits *commits)
{
    struct dispatch *dispatch = commits->dispatch;
    struct pending *list = commits->oldest;
    int settled = 0;
    commits->oldest = NULL;
    dispatch_unlock(dispatch);
    gpusched_status status = commit_all(commits, list, &settled);
    dispatch_lock_with_backoff(dispatch);
    host_cost_observe(&dispatch->schedule.host.commit, commits->least_seconds);
    if (status)
        dispatch_stop(dispatch, status);
    dispatch->unsettled -= settled;
    dispatch_changed(dispatch);
}

void commits_run(struct commits *commits)
{
    if (commits->committing || !commits->oldest)
        return;
    commits->committing = true;
    atomic_store_explicit(&commits->neglected, false, memory_order_relaxed);
    for (int round = 0; round < MOST_ROUNDS && commits->oldest; round++)
        run_round(commits);
    commits->committing = false;
    if (commits->oldest)
        commits->neglected = true;
}

gpusched_status commits_copy(struct commits *commits, struct ranges *done, void *total,
                             bool *spoiled)
{
    const gpusched_job *job = commits->dispatch->job;
    bool copied = true;
    pthread_mutex_lock(&commits->total_lock);
    *spoiled = commits->spoiled;
    for (size_t i = 0; i < commits->done.count; i++)
        copied &= ranges_add(done, commits->done.items[i]);
    if (job->total_size)
        memcpy(total, job->total, job->total_size);
    pthread_mutex_unlock(&commits->total_lock);
    return copied ? GPUSCHED_OK : out_of_memory();
}
