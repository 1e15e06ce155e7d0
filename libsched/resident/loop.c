/* gpusched_iterate: the user's iterations, and what happens between them. The pool is held only in
 * between, so an iteration may run steps and jobs. */
#include "archive.h"
#include "base/clock.h"
#include "base/sized.h"
#include "output/checkpoint.h"
#include "output/report.h"
#include "review.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double PROGRESS_SECONDS = 0.1;
static const double LEAST_SNAPSHOT_SECONDS = 1, RUN_TO_SNAPSHOT_RATIO = 50;
static const double LEAST_HORIZON = 1000; /* iterations that a loop with no limit still has */
enum { MOST_FAILURES = 3 };               /* of callbacks in one iteration */

/* What any rank may ask of all after an iteration. */
enum { FINISH = 1, CANCEL = 2, REVIEW = 4, SNAPSHOT = 8, SAVE = 16 };

struct iterator {
    gpusched_domain *domain;
    gpusched_loop loop;
    struct position position;
    struct snapshot snapshot;
    struct archive archive;
    struct review review;
    uint64_t resumed, saved;
    double next_snapshot, next_save, next_progress;
    bool is_outermost, cancelled;
    uint64_t failed_in; /* the latest iteration to fail */
    int failures;       /* in it */
};

/* ---- Starting ---- */

static gpusched_status copy_loop(const gpusched_loop *given, gpusched_loop *loop)
{
    if (!given)
        return invalid("the loop must not be NULL");
    gpusched_status status = sized_copy(loop, sizeof *loop, given, "GPUSCHED_LOOP_INIT");
    if (status)
        return status;
    if (!loop->iteration)
        return invalid("the loop has no iteration callback");
    if (loop->state_size && !loop->state)
        return invalid("state_size is %zu, but state is NULL", loop->state_size);
    if (!(loop->snapshot_seconds >= 0) || !(loop->checkpoint_seconds >= 0))
        return invalid("snapshot_seconds and checkpoint_seconds must be 0 or more");
    if (loop->checkpoint && (!*loop->checkpoint || !loop->name || !*loop->name))
        return invalid("a checkpoint needs a path, and the loop a name");
    if (loop->checkpoint_seconds == 0)
        loop->checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS;
    return GPUSCHED_OK;
}

static gpusched_status take_snapshot(struct iterator *iterator)
{
    double began = clock_now(), seconds = iterator->loop.snapshot_seconds;
    gpusched_status status =
        snapshot_take(&iterator->snapshot, iterator->domain, &iterator->position);
    double now = clock_now();
    if (seconds == 0)
        seconds = fmax(LEAST_SNAPSHOT_SECONDS, RUN_TO_SNAPSHOT_RATIO * (now - began));
    iterator->next_snapshot = now + seconds;
    iterator->review.began += now - began;
    return status;
}

/* After going back to a snapshot, the file may be the further of the two. */
static gpusched_status save(struct iterator *iterator)
{
    const struct position *position = &iterator->position;
    if (position->iteration == iterator->saved ||
        (position->iteration < iterator->saved && !position->finished))
        return GPUSCHED_OK;
    double began = clock_now();
    gpusched_status status = archive_save(&iterator->archive, position);
    if (!status)
        iterator->saved = position->iteration;
    iterator->next_save = clock_now() + iterator->loop.checkpoint_seconds;
    iterator->review.began += clock_now() - began;
    return status;
}

static void start_report(struct slabs *slabs)
{
    slabs->began = clock_now();
    for (struct slab *slab = slabs->items; slab < slabs->items + slabs->count; slab++) {
        slab->report = (gpusched_worker_report){.outcome = slab->report.outcome};
        slab->timeline = (struct timeline){0};
        slab->busy_until = 0;
    }
}

static gpusched_status start(struct iterator *iterator, const gpusched_loop *given)
{
    gpusched_domain *domain = iterator->domain;
    const gpusched_loop *loop = &iterator->loop;
    gpusched_status status = ranks_drain(&domain->ranks, copy_loop(given, &iterator->loop));
    const struct setting shared[] = {{"number of iterations", loop->iterations},
                                     {"state_size", loop->state_size},
                                     {"use of a checkpoint", loop->checkpoint != NULL}};
    if (status ||
        (status = ranks_compare(&domain->ranks, "loop", shared, sizeof shared / sizeof *shared)))
        return status;
    start_report(&domain->ranks.slabs);
    iterator->position = (struct position){.state = loop->state, .state_size = loop->state_size};
    iterator->next_snapshot = iterator->next_save = INFINITY;
    if (loop->checkpoint) {
        status = archive_open(&iterator->archive, domain, loop, &iterator->position);
        iterator->resumed = iterator->saved = iterator->position.iteration;
        iterator->next_save = clock_now() + loop->checkpoint_seconds;
    }
    if (!status && domain->repeatable)
        status = take_snapshot(iterator);
    review_restart(&iterator->review, domain);
    return status;
}

/* ---- Iterating ---- */

static bool is_over(const struct iterator *iterator)
{
    uint64_t limit = iterator->loop.iterations;
    return iterator->position.finished || iterator->cancelled ||
           (limit && iterator->position.iteration >= limit);
}

static void show_progress(struct iterator *iterator, double now)
{
    const gpusched_domain *domain = iterator->domain;
    uint64_t limit = iterator->loop.iterations, done = iterator->position.iteration;
    gpusched_progress progress = {.total = limit,
                                  .done = done,
                                  .resumed = iterator->resumed,
                                  .unfinished = limit ? limit - done : 0,
                                  .seconds = now - domain->ranks.slabs.began};
    progress.rate =
        done > iterator->resumed ? (double)(done - iterator->resumed) / progress.seconds : 0;
    for (int i = 0; i < domain->ranks.slab_count; i++)
        progress.workers += domain->shares[i].weight > 0;
    iterator->loop.progress(&progress, iterator->loop.progress_user);
    iterator->next_progress = now + PROGRESS_SECONDS;
}

static double horizon(const struct iterator *iterator)
{
    uint64_t limit = iterator->loop.iterations, done = iterator->position.iteration;
    return limit ? (double)(limit - done) : fmax((double)done, LEAST_HORIZON);
}

/* Without the pool. Sets what this rank would have all do next. */
static gpusched_status call_iteration(struct iterator *iterator, unsigned *wishes)
{
    gpusched_iteration iteration = {sizeof iteration, iterator->position.iteration, 0};
    double now = clock_now();
    if (iterator->loop.progress && iterator->domain->ranks.transport.rank == 0 &&
        now >= iterator->next_progress)
        show_progress(iterator, now);
    review_count(&iterator->review, iterator->domain, horizon(iterator));
    error_clear();
    int returned = iterator->loop.iteration(&iteration, iterator->loop.user);
    now = clock_now();
    *wishes = (iteration.finished ? FINISH : 0) |
              (review_is_due(&iterator->review, iterator->domain, now) ? REVIEW : 0) |
              (now >= iterator->next_snapshot ? SNAPSHOT : 0) |
              (now >= iterator->next_save ? SAVE : 0);
    return returned ? callback_failed(GPUSCHED_ERROR_CALLBACK, "iteration", returned) : GPUSCHED_OK;
}

static gpusched_status follow_iteration(struct iterator *iterator, gpusched_status status,
                                        unsigned wishes)
{
    gpusched_domain *domain = iterator->domain;
    wishes |= iterator->is_outermost && domain->ranks.slabs.pool->loop_cancelled ? CANCEL : 0;
    if (status) /* a job of the iteration's may have met a lost card first */
        status = ranks_drain_own(&domain->ranks, status);
    if ((status = ranks_vote(&domain->ranks, status, &wishes)))
        return status;
    iterator->position.iteration++;
    iterator->position.finished = wishes & FINISH;
    iterator->cancelled |= (wishes & CANCEL) != 0;
    if (is_over(iterator))
        return GPUSCHED_OK;
    if (wishes & REVIEW)
        status = review_hold(&iterator->review, domain, horizon(iterator));
    if (!status && wishes & SNAPSHOT)
        status = take_snapshot(iterator);
    return !status && wishes & SAVE ? save(iterator) : status;
}

static gpusched_status finish(struct iterator *iterator)
{
    gpusched_status status = ranks_drain(&iterator->domain->ranks, GPUSCHED_OK);
    return !status && iterator->loop.checkpoint ? save(iterator) : status;
}

/* ---- Recovering ---- */

/* A callback that fails on worker after worker in one iteration would take them all. */
static gpusched_status count_failure(struct iterator *iterator)
{
    uint64_t iteration = iterator->position.iteration;
    iterator->failures = iterator->failed_in == iteration ? iterator->failures + 1 : 1;
    iterator->failed_in = iteration;
    if (iterator->failures < MOST_FAILURES)
        return GPUSCHED_OK;
    struct ranks *ranks = &iterator->domain->ranks;
    return ranks_break(ranks, gpusched_fail(GPUSCHED_ERROR_CHUNK,
                                            "iteration %" PRIu64 " failed %d times; the last: %s",
                                            iteration, iterator->failures, ranks->error));
}

/* Each failure, also one while restoring, leaves a worker fewer. */
static gpusched_status recover(struct iterator *iterator, gpusched_status status)
{
    struct ranks *ranks = &iterator->domain->ranks;
    if (ranks->status != GPUSCHED_ERROR_WORKER || !iterator->domain->repeatable)
        return status;
    char cause[ERROR_SIZE];
    snprintf(cause, sizeof cause, "%s", ranks->error);
    if ((status = count_failure(iterator)))
        return status;
    do
        status = snapshot_restore(&iterator->snapshot, iterator->domain, &iterator->position);
    while (status == GPUSCHED_ERROR_WORKER);
    review_restart(&iterator->review, iterator->domain);
    if (!status)
        return GPUSCHED_OK;
    status = status == GPUSCHED_ERROR_NO_DEVICE ? GPUSCHED_ERROR_WORKER : status;
    return ranks_break(ranks, gpusched_fail(status, "%s; %s", cause, gpusched_last_error()));
}

/* Starts and ends with the pool held. */
static gpusched_status run(struct iterator *iterator, struct pool_lock *lock)
{
    for (;;) {
        bool over = is_over(iterator);
        gpusched_status status = over ? finish(iterator) : GPUSCHED_OK;
        if (!over) {
            unsigned wishes;
            pool_unlock(lock);
            status = call_iteration(iterator, &wishes);
            pool_lock(lock->pool, lock);
            status = follow_iteration(iterator, status, wishes);
        }
        if (status ? (status = recover(iterator, status)) : over)
            return status;
    }
}

/* ---- Ending ---- */

static gpusched_report *report_of(const struct iterator *iterator)
{
    const struct ranks *ranks = &iterator->domain->ranks;
    const struct slabs *slabs = &ranks->slabs;
    gpusched_report totals = {.policy = iterator->domain->policy,
                              .resumed = ranks->transport.rank == 0 ? iterator->resumed : 0,
                              .seconds = clock_now() - slabs->began,
                              .worker_count = slabs->count};
    gpusched_worker_report *workers = calloc((size_t)slabs->count, sizeof *workers);
    for (int i = 0; workers && i < slabs->count; i++) {
        const struct slab *slab = &slabs->items[i];
        workers[i] = slab->report;
        workers[i].error = slab->error;
        /* The last timing may stand for iterations that never came. */
        workers[i].busy_seconds = fmin(workers[i].busy_seconds, totals.seconds);
        workers[i].exchange_seconds =
            fmin(workers[i].exchange_seconds, totals.seconds - workers[i].busy_seconds);
        totals.numbers += workers[i].numbers;
        totals.threads =
            workers[i].thread < totals.threads ? totals.threads : workers[i].thread + 1;
        report_add_worker(&totals, &workers[i], &slab->device->worker, slabs->pool->host,
                          &slab->timeline);
    }
    gpusched_report *report = workers ? report_pack(&totals, workers) : NULL;
    free(workers);
    return ranks->transport.join(ranks->transport.context, report);
}

static gpusched_status conclude(struct iterator *iterator, gpusched_status status,
                                gpusched_report **report)
{
    struct ranks *ranks = &iterator->domain->ranks;
    gpusched_pool *pool = ranks->slabs.pool;
    if (!status)
        status = ranks_agree(ranks, pool->trace ? trace_flush(pool->trace) : GPUSCHED_OK);
    if (!status && iterator->cancelled)
        status = gpusched_fail(GPUSCHED_ERROR_CANCELLED, "the loop was cancelled");
    status = ranks_drain_own(ranks, status);
    return report_deliver(report_of(iterator), NULL, report) || status ? status : out_of_memory();
}

gpusched_status gpusched_iterate(gpusched_domain *domain, const gpusched_loop *loop,
                                 gpusched_report **report)
{
    if (report)
        *report = NULL;
    if (domain && domain->in_loop)
        return invalid("an iteration cannot start a loop on its own domain");
    struct pool_lock lock;
    gpusched_status status = domain_lock(domain, &lock);
    if (status || !domain)
        return status;
    struct iterator iterator = {.domain = domain, .is_outermost = pool_begin_loop(lock.pool)};
    domain->in_loop = true;
    if (!(status = start(&iterator, loop)))
        status = conclude(&iterator, run(&iterator, &lock), report);
    domain->in_loop = false;
    pool_end_loop(lock.pool, iterator.cancelled);
    domain->timed_iterations = lock.pool->trace != NULL;
    archive_close(&iterator.archive);
    snapshot_free(&iterator.snapshot, domain);
    pool_unlock(&lock);
    return status;
}
