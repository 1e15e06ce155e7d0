#include "slab.h"

#include "base/clock.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { BOUNCE_BYTES = 8 << 20 };
/* A stream that waits for a lost card's event may wait for ever. */
static const double STRANDED_SECONDS = 1;

/* ---- Failures ---- */

void slab_fail(struct slab *slab, enum work_state state, const char *where)
{
    struct slabs *slabs = slab->all;
    gpusched_fail(GPUSCHED_ERROR_WORKER, "%s: %s", where, gpusched_last_error());
    snprintf(slab->error, sizeof slab->error, "%s", gpusched_last_error());
    device_retire(slab->device, outcome_of(state), slab->error);
    pthread_mutex_lock(&slabs->lock);
    slab->report.outcome = outcome_of(state);
    if (!slabs->failed ||
        (slabs->failed->report.outcome == GPUSCHED_WORKER_FAILED && state >= WORK_LOST))
        slabs->failed = slab;
    if (slabs->pool->trace)
        trace_failure(slabs->pool->trace, &slab->device->worker, slab->error, clock_now());
    pthread_mutex_unlock(&slabs->lock);
}

static void fail_on_span(struct slab *slab, enum work_state state)
{
    char where[64];
    snprintf(where, sizeof where, "on [%jd, %jd)", (intmax_t)slab->span.first,
             (intmax_t)slab->span.end);
    slab_fail(slab, state, where);
}

bool slab_check(struct slab *slab, int error)
{
    if (error) {
        slab->refused = true;
        fail_on_span(slab, device_refusal(slab->device, error, "enqueuing"));
    }
    return slab_works(slab);
}

gpusched_status slab_sift(struct slab *slab, gpusched_status status)
{
    if (status != GPUSCHED_ERROR_WORKER)
        return status;
    fail_on_span(slab, device_poll(slab->device) == WORK_LOST ? WORK_LOST : WORK_FAILED);
    return GPUSCHED_OK;
}

/* ---- Waiting ---- */

static bool is_lost(struct device *device)
{
    void *before = device_visit(device);
    bool lost = device_poll(device) == WORK_LOST;
    device_leave(device, before);
    return lost;
}

/* The loss of its own card shows in its own wait. */
static bool is_stranded(void *context, double waited)
{
    const struct slab *slab = context;
    const struct slabs *slabs = slab->all;
    if (slabs->host_ordered || waited <= STRANDED_SECONDS)
        return false;
    for (const struct slab *other = slabs->items; other < slabs->items + slabs->count; other++)
        if (other->device->card != slab->device->card && !span_is_empty(other->span) &&
            is_lost(other->device))
            return true;
    return false;
}

/* Whatever the slab's outcome so far. */
static void await(struct slab *slab, struct event *event)
{
    struct device *device = slab->device;
    enum work_state state = device_wait(device, event, slab->all->deadline, is_stranded, slab);
    if (state == WORK_RUNNING) {
        device->left_busy = true;
        gpusched_fail(GPUSCHED_ERROR_WORKER, "it may be waiting for a card that is lost");
    }
    if (state != WORK_DONE)
        fail_on_span(slab, state == WORK_RUNNING ? WORK_FAILED : state);
}

bool slab_wait(struct slab *slab, struct event *event)
{
    if (slab_works(slab))
        await(slab, event);
    return slab_works(slab);
}

/* ---- Times ---- */

static double between(struct slab *slab, const struct slab_step *step, enum moment from)
{
    double seconds = 0;
    return ENQUEUE(slab, elapsed, step->moments[from], step->moments[from + 1], &seconds) ? seconds
                                                                                          : 0;
}

static void trace_step(struct slab *slab, const struct slab_step *step, double begin,
                       const double seconds[ENDED])
{
    gpusched_chunk chunk = {.first = (uint64_t)slab->span.first,
                            .count = (uint64_t)(slab->span.end - slab->span.first),
                            .worker = &slab->device->worker};
    pthread_mutex_lock(&slab->all->lock);
    for (enum moment moment = BEGAN; moment < ENDED; begin += seconds[moment++])
        if (seconds[moment] > 0)
            trace_chunk(slab->all->pool->trace, moment == PAUSED ? "exchange" : step->name, &chunk,
                        begin, seconds[moment]);
    pthread_mutex_unlock(&slab->all->lock);
}

/* The device says how long a step took, not when: it began once it and the device were there. */
static void book_times(struct slab *slab, const struct slab_step *step)
{
    const double seconds[ENDED] = {step->overlaps ? between(slab, step, BEGAN) : 0,
                                   step->pauses ? between(slab, step, PAUSED) : 0,
                                   between(slab, step, RESUMED)};
    double busy = seconds[BEGAN] + seconds[RESUMED];
    double begin = fmax(step->enqueued, slab->busy_until), since = begin - slab->all->began;
    slab->busy_until = begin + step->timed_iterations * (busy + seconds[PAUSED]);
    slab->review_seconds += busy;
    if (step->pauses)
        slab->step_seconds = busy;
    slab->report.busy_seconds += step->timed_iterations * busy;
    slab->report.exchange_seconds += step->timed_iterations * seconds[PAUSED];
    timeline_add(&slab->timeline, since, since + step->timed_iterations * busy);
    if (slab->all->pool->trace)
        trace_step(slab, step, begin, seconds);
}

static void book(struct slab *slab, struct slab_step *step)
{
    if (step->under_way && slab_works(slab) && step->timed_iterations > 0)
        book_times(slab, step);
    step->under_way = false;
}

void slab_finish(struct slab *slab, struct slab_step *step)
{
    if (step->under_way)
        slab_wait(slab, step->done);
    book(slab, step);
}

static void each_earlier(struct slab *slab, uint64_t number,
                         void (*function)(struct slab *slab, struct slab_step *step))
{
    for (uint64_t earlier = number - STEPS_AHEAD + 1; earlier != number; earlier++)
        if (slab_step(slab, earlier)->number == earlier)
            function(slab, slab_step(slab, earlier));
}

/* A query costs as much as a small step, so with no deadline the one event speaks for all. */
bool slab_wait_in(struct slab *slab, uint64_t number, struct event *event)
{
    struct slab_step *step = slab_step(slab, number);
    if (slab->all->deadline > 0)
        each_earlier(slab, number, slab_finish);
    if (event != step->done || step->under_way)
        slab_wait(slab, event);
    each_earlier(slab, number, book);
    if (event == step->done)
        book(slab, step);
    return slab_works(slab);
}

/* ---- All slabs ---- */

struct visit {
    gpusched_status (*function)(struct slab *slab, void *context);
    void *context;
    bool failed_too;
    gpusched_status status;
    char error[ERROR_SIZE];
};

static void visit_slab(struct slab *slab, struct visit *visit)
{
    if (!slab_works(slab) && !(visit->failed_too && slab->report.outcome == GPUSCHED_WORKER_FAILED))
        return;
    void *before = device_visit(slab->device);
    gpusched_status status = GPUSCHED_OK;
    if (slab->device->outcome) { /* by a job on the same pool, or with its card */
        gpusched_fail(GPUSCHED_ERROR_WORKER, "%s", slab->device->error);
        slab_fail(slab, slab->device->outcome == GPUSCHED_WORKER_HUNG ? WORK_HUNG : WORK_LOST,
                  "elsewhere");
    } else {
        status = visit->function(slab, visit->context);
    }
    device_leave(slab->device, before);
    if (!status)
        return;
    pthread_mutex_lock(&slab->all->lock);
    visit->status = status;
    snprintf(visit->error, sizeof visit->error, "%s: %s", slab->device->name,
             gpusched_last_error());
    pthread_mutex_unlock(&slab->all->lock);
}

/* The team is the same size at every call, so OpenMP keeps its threads, each with its slab. */
static gpusched_status visit_all(struct slabs *slabs, struct visit *visit)
{
    const struct pool_lock *callers = held_pools;
    visit->status = GPUSCHED_OK;
    if (slabs->count == 1) {
        visit_slab(slabs->items, visit);
    } else {
#pragma omp parallel for num_threads(slabs->count) schedule(static, 1)
        for (int i = 0; i < slabs->count; i++) {
            const struct pool_lock *own = held_pools;
            held_pools = callers;
            slabs->items[i].report.thread = omp_get_thread_num();
            visit_slab(&slabs->items[i], visit);
            held_pools = own;
        }
    }
    return visit->status ? gpusched_fail(visit->status, "%s", visit->error) : GPUSCHED_OK;
}

gpusched_status slabs_each(struct slabs *slabs,
                           gpusched_status (*function)(struct slab *slab, void *context),
                           void *context)
{
    struct visit visit; /* its text is long, and this runs at every step */
    visit.function = function;
    visit.context = context;
    visit.failed_too = false;
    return visit_all(slabs, &visit);
}

/* The compute streams end last, unless a failure has cut a step short. */
static gpusched_status drain(struct slab *slab, void *context)
{
    (void)context;
    for (uint64_t i = 0; i < STEPS_AHEAD; i++)
        slab_finish(slab, slab_step(slab, slab->all->steps + i));
    if (slab->report.outcome <= GPUSCHED_WORKER_FAILED)
        await(slab, NULL);
    for (enum stream stream = UPLOAD_STREAM; stream < STREAMS && slab->all->failed; stream++)
        if (slab->report.outcome <= GPUSCHED_WORKER_FAILED && slab->sent &&
            !slab->device->operations->record(slab->device, stream, slab->sent))
            await(slab, slab->sent);
    return GPUSCHED_OK;
}

void slabs_drain(struct slabs *slabs)
{
    visit_all(slabs, &(struct visit){.function = drain, .failed_too = true});
}

void slabs_drain_for_good(struct slabs *slabs)
{
    slabs_drain(slabs);
    for (int i = 0; i < slabs->count; i++)
        device_abandon_if_left_busy(slabs->items[i].device);
}

/* A hung card takes its other partitions with it. */
void slabs_forget_failure(struct slabs *slabs)
{
    slabs_drain(slabs);
    for (int i = 0; i < slabs->count; i++)
        device_retire_if_stuck(slabs->items[i].device);
    slabs_drain(slabs);
    bool lost_card = slabs->failed && slabs->failed->report.outcome > GPUSCHED_WORKER_FAILED;
    for (struct slab *slab = slabs->items; slab < slabs->items + slabs->count; slab++) {
        if (lost_card && slab->refused && slab->report.outcome == GPUSCHED_WORKER_FAILED) {
            slab->report.outcome = GPUSCHED_WORKER_OK;
            slab->error[0] = '\0';
        }
        slab->refused = false;
    }
    slabs->failed = NULL;
}

/* ---- Opening and closing ---- */

gpusched_status slab_open(struct slab *slab)
{
    struct device *device = slab->device;
    int error = device->operations->create_event(device, false, &slab->sent);
    device->backlog += slab->sent ? STEPS_AHEAD : 0;
    for (struct slab_step *step = slab->steps; step < slab->steps + STEPS_AHEAD; step++) {
        error = error ? error : device->operations->create_event(device, false, &step->done);
        error = error ? error : device->operations->create_event(device, false, &step->fetched);
        for (int i = 0; i < MOMENTS && !error; i++)
            error = device->operations->create_event(device, true, &step->moments[i]);
    }
    if (error || !slab_is_card(slab) || slab->all->deadline == 0)
        return device_check(device, error, "creating events");
    return buffer_reserve(device, &slab->bounce, 0, BOUNCE_BYTES);
}

static void destroy(struct device *device, struct event *event)
{
    if (event && !device_is_stuck(device))
        device->operations->destroy_event(device, event);
}

void slab_close(struct slab *slab)
{
    slab->device->backlog -= slab->sent ? STEPS_AHEAD : 0;
    buffer_free(slab->device, &slab->parameters);
    buffer_free(slab->device, &slab->bounce);
    destroy(slab->device, slab->sent);
    for (struct slab_step *step = slab->steps; step < slab->steps + STEPS_AHEAD; step++) {
        destroy(slab->device, step->done);
        destroy(slab->device, step->fetched);
        for (int i = 0; i < MOMENTS; i++)
            destroy(slab->device, step->moments[i]);
    }
}

/* ---- Copies. One of pageable memory blocks, which under a deadline it must not. ---- */

static size_t piece_size(const struct slab *slab, size_t left)
{
    return slab->bounce.pinned.host && left > BOUNCE_BYTES ? BOUNCE_BYTES : left;
}

void slab_write(struct slab *slab, struct address to, const char *from, size_t size)
{
    char *bounce = slab->bounce.pinned.host;
    for (size_t at = 0, piece; at < size && slab_works(slab); at += piece, to.offset += piece) {
        piece = piece_size(slab, size - at);
        const char *source = bounce ? memcpy(bounce, from + at, piece) : from + at;
        if (ENQUEUE(slab, upload, COMPUTE_STREAM, to, source, piece))
            slab_wait(slab, NULL);
    }
}

void slab_read(struct slab *slab, char *to, struct address from, size_t size)
{
    char *bounce = slab->bounce.pinned.host;
    for (size_t at = 0, piece; at < size; at += piece, from.offset += piece) {
        piece = piece_size(slab, size - at);
        if (!ENQUEUE(slab, download, COMPUTE_STREAM, bounce ? bounce : to + at, from, piece) ||
            !slab_wait(slab, NULL))
            return;
        if (bounce)
            memcpy(to + at, bounce, piece);
    }
}
