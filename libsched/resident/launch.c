#include "launch.h"

#include "base/clock.h"
#include "base/nvtx.h"
#include "base/serial.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Edges apart cost two more launches: the interior must be many of them, and not over at once. */
enum { LEAST_EDGES_A_SLAB = 6, REMEMBERED_WAITS = 8 };
static const double LEAST_OVERLAP_SECONDS = 50e-6;

#define FOR_TRANSFERS(transfer, refresh)                                                           \
    for (const struct transfer *(transfer) = (refresh)->plan->transfers;                           \
         (transfer) && (transfer) < (refresh)->plan->transfers + (refresh)->plan->transfer_count;  \
         (transfer)++)

static struct slab_step *this_step(struct slab *slab)
{
    return slab_step(slab, slab->all->steps);
}

static struct slab_step *previous_step(struct slab *slab)
{
    return slab_step(slab, slab->all->steps - 1);
}

static struct slab *slab_at(const struct launch *launch, int index)
{
    return own_slab(&launch->domain->ranks, index);
}

static void mark(struct slab *slab, enum moment moment)
{
    if (this_step(slab)->timed_iterations > 0)
        (void)ENQUEUE(slab, record, COMPUTE_STREAM, this_step(slab)->moments[moment]);
}

/* ---- Order between slabs ---- */

/* The events that a stream has just been made to wait for; most are asked for twice. */
struct waits {
    enum stream stream;
    struct event *events[REMEMBERED_WAITS];
    int count;
};

static void wait_for(struct slab *slab, struct waits *waits, struct event *event)
{
    for (int i = 0; i < waits->count && i < REMEMBERED_WAITS; i++)
        if (waits->events[i] == event)
            return;
    waits->events[waits->count++ % REMEMBERED_WAITS] = event;
    (void)ENQUEUE(slab, wait, waits->stream, event);
}

static bool streams_keep_order(const struct slab *slab)
{
    return slab_is_card(slab) && !slab->all->host_ordered;
}

/* Whether this slab's elements reach the target by that transfer. */
static bool lends(const struct slab *slab, const struct transfer *transfer)
{
    return transfer->source == slab->index && transfer->target != slab->index;
}

static void wait_for_readers(struct slab *slab, const struct launch *launch, struct waits *waits)
{
    for (int i = 0; i < launch->lent_count && streams_keep_order(slab); i++)
        FOR_TRANSFERS (transfer, &launch->lent[i])
            if (lends(slab, transfer))
                wait_for(slab, waits,
                         step_fetched(previous_step(slab_at(launch, transfer->target))));
}

gpusched_status launch_await_fetches(struct slab *slab, void *launch)
{
    (void)launch;
    if (previous_step(slab)->under_way)
        slab_wait_in(slab, slab->all->steps - 1, step_fetched(previous_step(slab)));
    return GPUSCHED_OK;
}

/* ---- Halos ---- */

static void send_parcels(struct slab *slab, const struct launch *launch)
{
    struct waits waits = {.stream = DOWNLOAD_STREAM};
    for (const struct refresh *stale = launch->stale; stale < launch->stale + launch->stale_count;
         stale++) {
        for (int i = 0; i < stale->plan->parcel_count; i++) {
            const struct parcel *parcel = &stale->plan->parcels[i];
            if (parcel->source != slab->index)
                continue;
            wait_for(slab, &waits, previous_step(slab)->done);
            (void)ENQUEUE(slab, download, DOWNLOAD_STREAM, parcel->memory.host,
                          element_of(stale->field, slab, parcel->span.first),
                          shape_bytes(&stale->field->shape, parcel->span));
        }
    }
    this_step(slab)->sends = waits.count > 0;
    if (this_step(slab)->sends)
        (void)ENQUEUE(slab, record, DOWNLOAD_STREAM, slab->sent);
}

gpusched_status launch_await_sources(struct slab *slab, void *launch)
{
    (void)launch;
    if (!span_is_empty(slab->span))
        slab_wait_in(slab, slab->all->steps - 1,
                     this_step(slab)->sends ? slab->sent : previous_step(slab)->done);
    return GPUSCHED_OK;
}

static void fetch_one(struct slab *slab, const struct launch *launch, const struct refresh *stale,
                      const struct transfer *transfer, struct waits *waits)
{
    struct slab *source = slab_at(launch, transfer->source);
    struct address to = element_of(stale->field, slab, transfer->span.first + transfer->shift);
    size_t size = shape_bytes(&stale->field->shape, transfer->span);
    if (streams_keep_order(slab) && source != slab)
        wait_for(slab, waits,
                 transfer->parcel == DIRECT ? previous_step(source)->done : source->sent);
    if (transfer->parcel == DIRECT)
        (void)ENQUEUE(slab, copy, waits->stream, to,
                      element_of(stale->field, source, transfer->span.first), size);
    else
        (void)ENQUEUE(slab, upload, waits->stream, to,
                      stale->plan->parcels[transfer->parcel].memory.host, size);
}

static void fetch(struct slab *slab, const struct launch *launch, struct waits *waits)
{
    for (int i = 0; i < launch->stale_count; i++)
        FOR_TRANSFERS (transfer, &launch->stale[i])
            if (transfer->target == slab->index)
                fetch_one(slab, launch, &launch->stale[i], transfer, waits);
}

/* Beside the interior, if two streams may use one buffer. The previous step may still be reading
 * the halos. */
static void fetch_aside(struct slab *slab, const struct launch *launch)
{
    bool exclusive = slab->device->backend->exclusive_buffers;
    struct waits waits = {.stream = exclusive ? COMPUTE_STREAM : UPLOAD_STREAM};
    wait_for(slab, &waits, previous_step(slab)->done);
    fetch(slab, launch, &waits);
    if (ENQUEUE(slab, record, waits.stream, this_step(slab)->fetched))
        (void)ENQUEUE(slab, wait, COMPUTE_STREAM, this_step(slab)->fetched);
}

/* ---- Chunks ---- */

/* Within one card a halo takes less time than a launch. Timings have a say only where they move
 * the borders too, so that other policies give the same chunks in every run. */
static bool is_worth_overlapping(const struct slab *slab, const struct launch *launch, bool far)
{
    return slab_is_card(slab) && (far || slab->all->host_ordered) && launch->edge > 0 &&
           slab->span.end - slab->span.first >= LEAST_EDGES_A_SLAB * launch->edge &&
           (launch->domain->policy != GPUSCHED_POLICY_ADAPTIVE || slab->step_seconds == 0 ||
            slab->step_seconds >= LEAST_OVERLAP_SECONDS);
}

static void add_chunk(struct chunks *chunks, int64_t first, int64_t end)
{
    if (first < end)
        chunks->spans[chunks->count++] = (struct span){first, end};
}

static struct chunks divide(const struct slab *slab, const struct launch *launch)
{
    bool before = false, after = false, far = false;
    for (int i = 0; i < launch->stale_count; i++) {
        FOR_TRANSFERS (transfer, &launch->stale[i]) {
            if (transfer->target != slab->index)
                continue;
            *(transfer->span.first + transfer->shift < slab->span.first ? &before : &after) = true;
            far |= transfer->parcel != DIRECT ||
                   slab_at(launch, transfer->source)->device->card != slab->device->card;
        }
    }
    struct chunks chunks = {.interior = -1, .fetches = before || after};
    struct span inner = slab->span;
    if (chunks.fetches && is_worth_overlapping(slab, launch, far)) {
        int64_t numbers = inner.end - launch->edge - inner.first;
        inner.end =
            after ? inner.first + numbers - numbers % launch->domain->problem.grain : inner.end;
        inner.first += before ? launch->edge : 0;
        chunks.interior = before;
    }
    add_chunk(&chunks, slab->span.first, inner.first);
    add_chunk(&chunks, inner.first, inner.end);
    add_chunk(&chunks, inner.end, slab->span.end);
    return chunks;
}

static struct address result_of(const struct slab *slab, const gpusched_reduction *reduction,
                                int chunk)
{
    const struct results *results = &reduction->results[slab->device->worker.index];
    return (struct address){results->buffer.device,
                            results->set_offset + (size_t)chunk * aligned_size(reduction->size)};
}

static size_t results_size(const gpusched_reduction *reduction, const struct chunks *chunks)
{
    return (size_t)(chunks->count - 1) * aligned_size(reduction->size) + reduction->size;
}

static void fail_in_callback(struct slab *slab, const gpusched_chunk *chunk, int returned)
{
    char where[64];
    snprintf(where, sizeof where, "on [%" PRIu64 ", %" PRIu64 ")", chunk->first,
             chunk->first + chunk->count);
    device_callback_failed(slab->device, returned);
    slab_fail(slab, device_poll(slab->device) == WORK_LOST ? WORK_LOST : WORK_FAILED, where);
}

static void call(struct slab *slab, const struct launch *launch, const gpusched_chunk *chunk)
{
    struct device *device = slab->device;
    gpusched_chunk_fn callback = backend_callback(device->backend, &launch->callbacks);
    int returned = 0;
    if (!slab_works(slab) || !slab_check(slab, device_before_callback(device)))
        return;
    nvtx_push(this_step(slab)->name);
    SERIALLY(returned = callback(chunk, launch->step.user));
    nvtx_pop();
    int error = device_after_callback(device);
    if (returned)
        fail_in_callback(slab, chunk, returned);
    else
        slab_check(slab, error);
    slab->report.chunks++;
    slab->report.numbers += chunk->count;
}

static void run_chunk(struct slab *slab, const struct launch *launch, const struct chunks *chunks,
                      int index)
{
    const struct device *device = slab->device;
    struct span span = chunks->spans[index];
    void *arrays[MOST_ARRAYS];
    size_t offsets[MOST_ARRAYS];
    gpusched_chunk chunk = {.first = (uint64_t)span.first,
                            .count = (uint64_t)(span.end - span.first),
                            .stream = device->worker.stream,
                            .arrays = arrays,
                            .array_offsets = offsets,
                            .worker = &device->worker};
    for (int i = 0; i < launch->step.field_count; i++) {
        const gpusched_use *use = &launch->uses[i];
        int64_t first = use->access == GPUSCHED_WHOLE ? 0 : span.first;
        arrays[i] = device_expose(device, element_of(use->field, slab, first), &offsets[i]);
    }
    if (launch->step.parameters_size)
        chunk.parameters = slab->parameters.device;
    if (launch->step.reduction)
        chunk.result = device_expose(device, result_of(slab, launch->step.reduction, index),
                                     &chunk.result_offset);
    call(slab, launch, &chunk);
}

/* ---- The stages ---- */

static void prepare(struct slab *slab, const struct launch *launch, const struct chunks *chunks)
{
    const gpusched_step *step = &launch->step;
    if (launch->sends_parameters && slab_works(slab)) {
        char *pinned = slab->parameters.pinned.host +
                       slab->all->steps % STEPS_AHEAD * slab->parameters.device_size;
        (void)ENQUEUE(slab, upload, COMPUTE_STREAM, (struct address){slab->parameters.device, 0},
                      memcpy(pinned, step->parameters, step->parameters_size),
                      step->parameters_size);
    }
    if (step->reduction)
        reduction_take_set(step->reduction, slab, results_size(step->reduction, chunks));
}

gpusched_status launch_begin(struct slab *slab, void *context)
{
    const struct launch *launch = context;
    if (span_is_empty(slab->span))
        return GPUSCHED_OK;
    struct slab_step *step = this_step(slab);
    slab_finish(slab, step);
    struct chunks chunks = slab->chunks = divide(slab, launch);
    step->number = slab->all->steps;
    step->overlaps = chunks.interior >= 0;
    step->pauses = chunks.fetches;
    step->timed_iterations = launch->domain->timed_iterations;
    step->enqueued = step->timed_iterations > 0 ? clock_now() : 0;
    *stpncpy(step->name, launch->step.name, sizeof step->name - 1) = '\0';
    send_parcels(slab, launch);
    prepare(slab, launch, &chunks);
    if (step->overlaps) {
        wait_for_readers(slab, launch, &(struct waits){.stream = COMPUTE_STREAM});
        mark(slab, BEGAN);
        run_chunk(slab, launch, &chunks, chunks.interior);
    }
    if (step->pauses)
        mark(slab, PAUSED);
    return GPUSCHED_OK;
}

static void collect_results(struct slab *slab, const struct launch *launch,
                            const struct chunks *chunks)
{
    const gpusched_reduction *reduction = launch->step.reduction;
    int worker = slab->device->worker.index;
    reduction->results[worker].chunks[launch->place] = chunks->count;
    (void)ENQUEUE(slab, download, COMPUTE_STREAM, results_on_host(reduction, worker, launch->place),
                  result_of(slab, reduction, 0), results_size(reduction, chunks));
}

gpusched_status launch_end(struct slab *slab, void *context)
{
    const struct launch *launch = context;
    if (span_is_empty(slab->span))
        return GPUSCHED_OK;
    struct slab_step *step = this_step(slab);
    const struct chunks *chunks = &slab->chunks;
    if (step->overlaps) {
        fetch_aside(slab, launch);
    } else {
        struct waits waits = {.stream = COMPUTE_STREAM};
        fetch(slab, launch, &waits);
        wait_for_readers(slab, launch, &waits);
    }
    mark(slab, RESUMED);
    for (int i = 0; i < chunks->count; i++)
        if (i != chunks->interior)
            run_chunk(slab, launch, chunks, i);
    mark(slab, ENDED);
    if (launch->step.reduction)
        collect_results(slab, launch, chunks);
    step->under_way = ENQUEUE(slab, record, COMPUTE_STREAM, step->done);
    if (launch->step.reduction)
        reduction_expect_read(launch->step.reduction, slab);
    return GPUSCHED_OK;
}
