#include "dispatch.h"

#include "arrays.h"
#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOCK_TRIES = 8 };
static const double LOCK_PAUSE_SECONDS = 3e-6;

gpusched_status dispatch_open(struct dispatch *dispatch)
{
    /* The lock spins before it sleeps, as threads that start together all want it for a moment. */
    pthread_mutexattr_t adaptive;
    pthread_mutexattr_init(&adaptive);
    pthread_mutexattr_settype(&adaptive, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutex_init(&dispatch->lock, &adaptive);
    pthread_mutexattr_destroy(&adaptive);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&dispatch->changed, &monotonic);
    pthread_cond_init(&dispatch->ended, &monotonic);
    pthread_condattr_destroy(&monotonic);

    const gpusched_job *job = dispatch->job;
    int workers = dispatch->pool->devices.count;
    dispatch->generation = 1;
    dispatch->feeding = job->feed;
    dispatch->schedule =
        (struct schedule){.policy = job->policy,
                          .begin = job->begin,
                          .grain = job->grain,
                          .total = job->end - job->begin,
                          .chunk_size = job->chunk_size,
                          .ordered = job->ordered,
                          .searching = job->search,
                          .streaming = job_has_slices(job) && !job->blocking,
                          .workers = calloc((size_t)workers, sizeof(struct schedule_worker)),
                          .worker_count = workers};
    schedule_set_cost(&dispatch->schedule, job_cost(job));
    dispatch->hit = GPUSCHED_NO_HIT;
    dispatch->hit_limit = GPUSCHED_NO_HIT;
    if (job->record_size)
        dispatch->record_room =
            job->record_size < USUAL_RECORD_BYTES ? USUAL_RECORD_BYTES / job->record_size : 1;
    return dispatch->schedule.workers ? GPUSCHED_OK : out_of_memory();
}

void dispatch_close(struct dispatch *dispatch)
{
    ledger_free(&dispatch->schedule.ledger);
    free(dispatch->schedule.workers);
    pthread_cond_destroy(&dispatch->changed);
    pthread_cond_destroy(&dispatch->ended);
    pthread_mutex_destroy(&dispatch->lock);
}

/* Backs off before it blocks. When chunks take under a microsecond, passing the schedule's cache
 * lines from core to core at every chunk costs more than the chunks do. While others pause, the
 * holder runs several chunks with those lines in its own cache. */
void dispatch_lock_contended(struct dispatch *dispatch)
{
    for (int tries = 1; tries < LOCK_TRIES; tries++) {
        for (double until = clock_now() + LOCK_PAUSE_SECONDS; clock_now() < until;)
            ;
        if (pthread_mutex_trylock(&dispatch->lock) == 0)
            return;
    }
    pthread_mutex_lock(&dispatch->lock);
}

void dispatch_wait(struct dispatch *dispatch, bool for_work, uint64_t seen, double until)
{
    struct timespec time = clock_timespec(until);
    dispatch_lock(dispatch);
    if (!for_work && !dispatch->over) {
        pthread_cond_timedwait(&dispatch->ended, &dispatch->lock, &time);
    } else if (dispatch->generation == seen && !dispatch->over) {
        dispatch->sleepers++;
        pthread_cond_timedwait(&dispatch->changed, &dispatch->lock, &time);
        dispatch->sleepers--;
    }
    dispatch_unlock(dispatch);
}

void dispatch_stop(struct dispatch *dispatch, gpusched_status status)
{
    if (dispatch->status && dispatch->status != GPUSCHED_ERROR_CANCELLED)
        return;
    dispatch->status = status;
    snprintf(dispatch->error, sizeof dispatch->error, "%s", gpusched_last_error());
}

void dispatch_cancel(struct dispatch *dispatch)
{
    dispatch_stop(dispatch, gpusched_fail(GPUSCHED_ERROR_CANCELLED, "the run was cancelled"));
}

void dispatch_changed(struct dispatch *dispatch)
{
    if (!dispatch->is_each && dispatch->pool->cancelled && !dispatch->status)
        dispatch_cancel(dispatch);
    atomic_store_explicit(&dispatch->generation, dispatch->generation + 1, memory_order_release);
    bool has_work =
        !dispatch->status && (dispatch->schedule.ledger.waiting > 0 || dispatch->feeding);
    if (!has_work && dispatch->unsettled == 0 && dispatch->setting_up == 0) {
        dispatch->over = true;
        pthread_cond_signal(&dispatch->ended);
    }
    if (dispatch->sleepers > 0)
        pthread_cond_broadcast(&dispatch->changed);
}

void dispatch_ready(struct dispatch *dispatch)
{
    if (--dispatch->setting_up > 0)
        return;
    if (!schedule_start(&dispatch->schedule, dispatch->job->split))
        dispatch_stop(dispatch, out_of_memory());
    dispatch_changed(dispatch);
}

bool dispatch_take(struct dispatch *dispatch, int worker, double now, struct piece *piece)
{
    if (dispatch->pool->cancelled && !dispatch->status)
        dispatch_changed(dispatch);
    if (dispatch->status || dispatch->setting_up > 0 ||
        !schedule_take(&dispatch->schedule, worker, now, piece))
        return false;
    dispatch->unsettled++;
    return true;
}
