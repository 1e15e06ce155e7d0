/* Chunks on a card, from launch to result. Slices go up on one stream and down on another, so that
 * copies overlap the kernels of other chunks. */
#include "base/serial.h"
#include "chunk_output.h"
#include "staging.h"

#include <stdio.h>
#include <stdlib.h>

/* One more than can be on the card: a chunk may be timed from the end of the one before it. */
enum { EVENT_SETS = MOST_SLOTS + 1 };
enum { STARTED, UPLOADED, COMPUTING, COMPUTED, ENDED, EVENTS };

struct chunk_events {
    struct event *at[EVENTS];
    bool has_start; /* STARTED was recorded */
    bool follows;   /* the chunk before it was still on the card */
};

struct pipeline {
    struct staging staging;
    struct slot_memory results;
    struct chunk_output output;
    struct event *fetched; /* the oldest chunk's records */
    struct event *lowered; /* a search's hit */
    bool fetching;
    struct chunk_events events[EVENT_SETS];
    uint64_t submitted, polled;
    uint64_t ended; /* chunks that are known to have ended, polled or not */

    enum work_state failure; /* what one chunk will end as; RUNNING if all may end well */
    uint64_t failing;        /* that chunk */
    bool has_end;            /* its ENDED was recorded */
    char cause[ERROR_SIZE];
};

static int hand_over(struct device *device, enum stream from, struct event *event, enum stream to)
{
    int error = device->operations->record(device, from, event);
    return error ? error : device->operations->wait(device, to, event);
}

/* Partitions share their card's link. Their kernels' times tell whether one of them could fill it,
 * unless it is the host's copies that set the pace. */
static bool times_kernels(const struct device *device)
{
    const struct staging *staging = &((const struct pipeline *)device->runner_state)->staging;
    return device->is_partition && staging->has_slices && !staging->has_staged;
}

static bool is_timed(const struct device *device, int event)
{
    return event == STARTED || event == ENDED || (device->is_partition && event != UPLOADED);
}

/* ---- Opening and closing ---- */

static gpusched_status open_runner(struct device *device)
{
    struct pipeline *pipeline = device->runner_state = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return out_of_memory();
    pipeline->staging.device = pipeline->output.device = device;
    int error = device->operations->create_event(device, false, &pipeline->fetched);
    if (!error)
        error = device->operations->create_event(device, false, &pipeline->lowered);
    for (int set = 0; set < EVENT_SETS; set++)
        for (int i = 0; i < EVENTS && !error; i++)
            error = device->operations->create_event(device, is_timed(device, i),
                                                     &pipeline->events[set].at[i]);
    if (error)
        return device_check(device, error, "creating events");
    /* Enough for the usual small results, so that a run allocates nothing. */
    return slot_memory_reserve(device, &pipeline->results, MOST_SLOTS, BUFFER_ALIGNMENT, true);
}

static void close_runner(struct device *device)
{
    struct pipeline *pipeline = device->runner_state;
    if (!pipeline)
        return;
    slot_memory_free(device, &pipeline->results);
    staging_free(&pipeline->staging);
    chunk_output_free(&pipeline->output);
    for (int set = 0; set < EVENT_SETS; set++)
        for (int i = 0; i < EVENTS && pipeline->events[set].at[i]; i++)
            device->operations->destroy_event(device, pipeline->events[set].at[i]);
    if (pipeline->fetched)
        device->operations->destroy_event(device, pipeline->fetched);
    if (pipeline->lowered)
        device->operations->destroy_event(device, pipeline->lowered);
    free(pipeline);
}

static gpusched_status begin_run(struct device *device, const gpusched_job *job, int slots,
                                 struct slice_room *room)
{
    struct pipeline *pipeline = device->runner_state;
    pipeline->polled = pipeline->submitted;
    pipeline->failure = WORK_RUNNING;
    pipeline->fetching = false;
    gpusched_status status = slot_memory_reserve(device, &pipeline->results, slots,
                                                 aligned_size(job->result_size), true);
    if (status || (status = staging_begin(&pipeline->staging, job, slots, room)))
        return status;
    if ((status = chunk_output_begin(&pipeline->output, job, slots)) || !job->search)
        return status;
    /* give_up writes on the upload stream, and the word's first value must not overwrite that. */
    int error = hand_over(device, COMPUTE_STREAM, pipeline->events->at[UPLOADED], UPLOAD_STREAM);
    return device_check(device, error, "starting a search");
}

static void end_run(struct device *device)
{
    struct pipeline *pipeline = device->runner_state;
    staging_end(&pipeline->staging);
    chunk_output_end(&pipeline->output);
}

/* ---- Submitting ---- */

static struct address result_of(const struct pipeline *pipeline, const struct slot *slot)
{
    return slot_on_device(&pipeline->results, slot->chunk.slot, 0);
}

static int enqueue_inputs(struct device *device, struct slot *slot, struct chunk_events *events)
{
    struct pipeline *pipeline = device->runner_state;
    bool has_slices = pipeline->staging.has_slices;
    size_t result_size = pipeline->staging.job->result_size;
    int error = chunk_output_prepare(&pipeline->output, slot);
    events->follows = pipeline->polled < pipeline->submitted;
    events->has_start = !events->follows || !slot->brief;
    if (!error && events->has_start)
        error = device->operations->record(device, has_slices ? UPLOAD_STREAM : COMPUTE_STREAM,
                                           events->at[STARTED]);
    if (!error)
        error = staging_upload(&pipeline->staging, slot);
    if (!error && has_slices)
        error = hand_over(device, UPLOAD_STREAM, events->at[UPLOADED], COMPUTE_STREAM);
    if (!error && times_kernels(device))
        error = device->operations->record(device, COMPUTE_STREAM, events->at[COMPUTING]);
    if (!error && result_size) {
        struct address result = result_of(pipeline, slot);
        slot->chunk.result = device_expose(device, result, &slot->chunk.result_offset);
        error = device->operations->zero(device, COMPUTE_STREAM, result, result_size);
    }
    return error;
}

/* A failed launch gets its ENDED too, as whatever it did enqueue must end before teardown. */
static int enqueue_outputs(struct device *device, const struct slot *slot,
                           const struct chunk_events *events, bool launched)
{
    struct pipeline *pipeline = device->runner_state;
    size_t result_size = pipeline->staging.job->result_size;
    enum stream stream = pipeline->staging.writes_slices ? DOWNLOAD_STREAM : COMPUTE_STREAM;
    int error = launched ? chunk_output_read_word(&pipeline->output, slot) : 0;
    if (!error && pipeline->staging.writes_slices)
        error = hand_over(device, COMPUTE_STREAM, events->at[COMPUTED], stream);
    else if (!error && times_kernels(device))
        error = device->operations->record(device, COMPUTE_STREAM, events->at[COMPUTED]);
    if (!error && launched)
        error = staging_download(&pipeline->staging, slot);
    struct address result = result_of(pipeline, slot);
    if (!error && launched && result_size)
        error = device->operations->download(device, stream,
                                             slot_on_host(&pipeline->results, slot->chunk.slot, 0),
                                             result, result_size);
    return error ? error : device->operations->record(device, stream, events->at[ENDED]);
}

static void note_failure(struct pipeline *pipeline, uint64_t chunk, enum work_state state)
{
    pipeline->failure = state;
    pipeline->failing = chunk;
    snprintf(pipeline->cause, sizeof pipeline->cause, "%s", gpusched_last_error());
}

/* A card that has faulted refuses whatever comes next, which is then not worth naming. */
static enum work_state refusal(struct device *device, int error, const char *doing)
{
    enum work_state state = device_refusal(device, error, doing);
    if (state == WORK_LOST)
        device_poll(device); /* for its error text */
    return state;
}

static int launch(struct device *device, const struct slot *slot)
{
    struct pipeline *pipeline = device->runner_state;
    const gpusched_job *job = pipeline->staging.job;
    int returned = 0, error = device_before_callback(device);
    if (error)
        return error;
    share_if_blocking(device, job);
    SERIALLY(returned = backend_callback(device->backend, job)(&slot->chunk, job->user));
    if (returned) {
        device_callback_failed(device, returned);
        note_failure(pipeline, pipeline->submitted - 1, WORK_FAILED);
    }
    return device_after_callback(device);
}

/* For a body that will not wait on our stream. */
static bool await_inputs(struct device *device, struct event *event)
{
    struct pipeline *pipeline = device->runner_state;
    int error = device->operations->record(device, COMPUTE_STREAM, event);
    enum work_state state =
        error ? refusal(device, error, "enqueuing a chunk")
              : device_wait(device, event, pipeline->staging.job->deadline, NULL, NULL);
    if (state != WORK_DONE)
        note_failure(pipeline, pipeline->submitted - 1, state);
    return state == WORK_DONE;
}

static bool submit(struct device *device, struct slot *slot)
{
    struct pipeline *pipeline = device->runner_state;
    if (pipeline->failure != WORK_RUNNING)
        return false;
    struct chunk_events *events = &pipeline->events[pipeline->submitted % EVENT_SETS];
    int error = enqueue_inputs(device, slot, events);
    pipeline->submitted++;
    pipeline->has_end = false;
    if (!error && pipeline->staging.job->blocking && !await_inputs(device, events->at[COMPUTED]))
        return false;
    if (!error)
        error = launch(device, slot);
    if (!error)
        error = enqueue_outputs(device, slot, events, pipeline->failure == WORK_RUNNING);
    pipeline->has_end = !error;
    if (error)
        note_failure(pipeline, pipeline->submitted - 1,
                     refusal(device, error, "enqueuing a chunk"));
    return pipeline->failure == WORK_RUNNING;
}

/* ---- Polling ---- */

/* Chunks with slices overlap, and each is charged only from the end of the one before it. */
static int measure(struct device *device, struct slot *slot)
{
    const struct pipeline *pipeline = device->runner_state;
    const struct chunk_events *events = &pipeline->events[pipeline->polled % EVENT_SETS];
    const struct chunk_events *before =
        &pipeline->events[(pipeline->polled + EVENT_SETS - 1) % EVENT_SETS];
    double own = 0, since_before = 0;
    bool chained = events->follows && (pipeline->staging.has_slices || !events->has_start);
    int error = 0;
    if (chained)
        error = device->operations->elapsed(device, before->at[ENDED], events->at[ENDED],
                                            &since_before);
    if (!error && events->has_start)
        error = device->operations->elapsed(device, events->at[STARTED], events->at[ENDED], &own);
    slot->kernel_seconds = 0;
    if (!error && times_kernels(device))
        error = device->operations->elapsed(device, events->at[COMPUTING], events->at[COMPUTED],
                                            &slot->kernel_seconds);
    slot->seconds = chained && (!events->has_start || since_before < own) ? since_before : own;
    return error;
}

static enum work_state query(struct device *device, struct event *event)
{
    return device_state(device, device->operations->query(device, event));
}

/* Fails the oldest chunk, once all that was enqueued has ended. */
static void refuse_oldest(struct device *device, int error, const char *doing)
{
    struct pipeline *pipeline = device->runner_state;
    note_failure(pipeline, pipeline->polled, refusal(device, error, doing));
    pipeline->has_end = false;
}

/* Until the work has ended, a copy could still land in the caller's array. */
static enum work_state poll_failing(struct device *device, struct event *end)
{
    const struct pipeline *pipeline = device->runner_state;
    enum work_state state = WORK_DONE;
    if (pipeline->has_end)
        state = query(device, end);
    else if (pipeline->failure != WORK_HUNG && device_is_busy(device))
        state = WORK_RUNNING;
    if (state != WORK_DONE)
        return state;
    gpusched_fail(GPUSCHED_ERROR_WORKER, "%s", pipeline->cause);
    return pipeline->failure;
}

/* Records are fetched once their number is known, on a stream that waits for no later kernel. */
static enum work_state start_fetching(struct device *device, const struct slot *slot)
{
    struct pipeline *pipeline = device->runner_state;
    enum stream stream = pipeline->staging.writes_slices ? UPLOAD_STREAM : DOWNLOAD_STREAM;
    int error = chunk_output_fetch(&pipeline->output, slot, stream);
    if (error || (error = device->operations->record(device, stream, pipeline->fetched)))
        refuse_oldest(device, error, "fetching records");
    pipeline->fetching = true;
    return WORK_RUNNING;
}

/* A query that finds its event reached takes over a microsecond, and one that does not a tenth of
 * that. Chunks end in order, so among brief ones a query of the middle one answers for several. */
static bool has_ended_with_others(struct device *device, const struct slot *slot)
{
    struct pipeline *pipeline = device->runner_state;
    uint64_t middle = (pipeline->polled + pipeline->submitted) / 2;
    if (pipeline->ended <= pipeline->polled && slot->brief && middle > pipeline->polled &&
        pipeline->failure == WORK_RUNNING &&
        device->operations->query(device, pipeline->events[middle % EVENT_SETS].at[ENDED]) == 0)
        pipeline->ended = middle + 1;
    return pipeline->ended > pipeline->polled;
}

static enum work_state poll_ending(struct device *device, struct slot *slot, struct event *end)
{
    struct pipeline *pipeline = device->runner_state;
    enum work_state state = has_ended_with_others(device, slot) ? WORK_DONE : query(device, end);
    if (state == WORK_DONE)
        state = device_state(device, measure(device, slot));
    if (state == WORK_DONE && chunk_output_collect(&pipeline->output, slot) > 0)
        return start_fetching(device, slot);
    return state;
}

static void deliver(struct pipeline *pipeline, struct slot *slot)
{
    pipeline->polled++;
    pipeline->fetching = false;
    if (pipeline->staging.job->result_size)
        slot->chunk.result = slot_on_host(&pipeline->results, slot->chunk.slot, 0);
    slot->chunk.result_offset = 0;
    if (!slot_overflowed(slot))
        staging_deliver(&pipeline->staging, slot, false);
    slot_use_host_arrays(slot, pipeline->staging.job);
}

static enum work_state poll(struct device *device, struct slot *slot)
{
    struct pipeline *pipeline = device->runner_state;
    struct event *end = pipeline->events[pipeline->polled % EVENT_SETS].at[ENDED];
    if (pipeline->failure != WORK_RUNNING && pipeline->polled == pipeline->failing)
        return poll_failing(device, end);
    enum work_state state =
        pipeline->fetching ? query(device, pipeline->fetched) : poll_ending(device, slot, end);
    if (state == WORK_DONE)
        deliver(pipeline, slot);
    return state;
}

static void settle(struct device *device, struct slot *slot, bool keep)
{
    if (keep)
        staging_deliver(&((struct pipeline *)device->runner_state)->staging, slot, true);
}

/* The copy must not land after a later chunk has found a lower hit, so later kernels wait for it.
 * An exclusive buffer cannot be written under a running kernel, nor the source of an earlier copy
 * before that has ended. Chunks that are not told only take longer. */
static void give_up(struct device *device, uint64_t limit)
{
    struct pipeline *pipeline = device->runner_state;
    if (device->backend->exclusive_buffers || device->operations->query(device, pipeline->lowered))
        return;
    int error = chunk_output_lower_hit(&pipeline->output, limit, UPLOAD_STREAM);
    if (error || (error = hand_over(device, UPLOAD_STREAM, pipeline->lowered, COMPUTE_STREAM)))
        refuse_oldest(device, error, "ending a search");
}

const struct runner pipeline_runner = {open_runner, close_runner, begin_run, end_run,
                                       submit,      poll,         settle,    give_up};
