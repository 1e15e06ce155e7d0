#include "setup.h"

#include "base/nvtx.h"
#include "base/serial.h"

enum { CARD_DEPTH = 2, STREAMING_DEPTH = 4 };
/* What a gpusched_each still waits for a card once it is cancelled. */
static const double CANCEL_GRACE_SECONDS = 1;

/* ---- Before the chunks ---- */

static void fail_in_setup(struct lane *lane, enum work_state state, gpusched_status status)
{
    struct fault fault = lane_fail(lane, state);
    if (state == WORK_FAILED && device_poll(lane->device) == WORK_LOST)
        fault.outcome = lane->report.outcome = GPUSCHED_WORKER_LOST;
    dispatch_lock(lane->dispatch);
    fault_in_setup(lane->dispatch, fault, status);
    dispatch_unlock(lane->dispatch);
}

void lane_await_earlier_work(struct lane *lane)
{
    double deadline = lane->dispatch->job->deadline * (1 + lane->device->backlog);
    if (deadline > 0 && device_wait(lane->device, NULL, deadline, NULL, NULL) == WORK_HUNG)
        fail_in_setup(lane, WORK_HUNG, GPUSCHED_ERROR_WORKER);
}

/* Beyond the chunks on the device, slots hold those that wait to be committed. */
static void choose_depth(const gpusched_job *job, struct lane *lane)
{
    lane->depth = lane_blocks(lane) ? 1 : job_has_slices(job) ? STREAMING_DEPTH : CARD_DEPTH;
    lane->slot_count = lane->depth;
    if (job->ordered)
        lane->slot_count += 1 + job_reruns_chunks(job);
    else if (lane->depth == CARD_DEPTH && job->policy == GPUSCHED_POLICY_DYNAMIC)
        lane->slot_count = MOST_SLOTS;
    else if (lane->depth < STREAMING_DEPTH && (job->commit || job->tally))
        lane->slot_count++;
}

void lane_make_room(struct lane *lane)
{
    struct device *device = lane->device;
    const gpusched_job *job = lane->dispatch->job;
    if (lane->report.outcome)
        return;
    if (device_is_retired(device)) {
        gpusched_fail(GPUSCHED_ERROR_WORKER, "its card is hung");
        fail_in_setup(lane, WORK_HUNG, GPUSCHED_ERROR_WORKER);
        return;
    }
    choose_depth(job, lane);
    for (int i = 0; i < lane->slot_count; i++)
        lane->slots[i] = (struct pending){.device = device, .report = &lane->report};
    lane->begun = true;
    gpusched_status status = device->runner->begin_run(device, job, lane->slot_count, &lane->room);
    if (status)
        fail_in_setup(lane, WORK_FAILED, status);
}

/* Errors of the device itself show when it is next polled. */
static gpusched_status call_setup(const gpusched_job *job, struct lane *lane, gpusched_setup *setup)
{
    int returned = 0;
    nvtx_push("set-up");
    device_before_callback(lane->device);
    share_if_blocking(lane->device, job);
    SERIALLY(returned = job->setup(&lane->device->worker, setup, job->user));
    device_after_callback(lane->device);
    nvtx_pop();
    if (returned == 0)
        return GPUSCHED_OK;
    /* Without an explanation the number may as well be a vendor's error. */
    bool is_status = gpusched_last_error()[0] &&
                     (returned == GPUSCHED_ERROR_MEMORY || returned == GPUSCHED_ERROR_UNSUPPORTED);
    return callback_failed(is_status ? (gpusched_status)returned : GPUSCHED_ERROR_WORKER, "setup",
                           returned);
}

static void tell_schedule(struct lane *lane, const gpusched_setup *setup)
{
    const gpusched_job *job = lane->dispatch->job;
    uint64_t fitting = slices_most_numbers(&lane->room);
    dispatch_lock(lane->dispatch);
    struct schedule_worker *worker = &lane->dispatch->schedule.workers[lane_index(lane)];
    worker->min_chunk = setup->min_chunk;
    worker->max_chunk = fitting && fitting - 1 < setup->max_chunk - 1 ? fitting : setup->max_chunk;
    worker->step = setup->step;
    past_amend(&lane->dispatch->schedule, lane_index(lane), setup->rate, setup->chunk_seconds);
    worker->warming_up = job->blocking && lane_is_card(lane) && worker->speed.rate == 0 &&
                         job->policy == GPUSCHED_POLICY_ADAPTIVE;
    dispatch_unlock(lane->dispatch);
}

void lane_set_up(struct lane *lane)
{
    const gpusched_job *job = lane->dispatch->job;
    if (lane->report.outcome)
        return;
    gpusched_setup setup = {.size = sizeof setup,
                            .slots = lane->slot_count,
                            .min_chunk = job->min_chunk,
                            .max_chunk = job->max_chunk};
    gpusched_status status = job->setup ? call_setup(job, lane, &setup) : GPUSCHED_OK;
    lane->set_up = !status;
    lane->state = setup.state;
    if (status)
        fail_in_setup(lane, WORK_FAILED, status);
    else
        tell_schedule(lane, &setup);
}

/* ---- After the chunks ---- */

static bool is_cancelled(void *context, double waited)
{
    struct dispatch *dispatch = context;
    return dispatch->is_each && waited > CANCEL_GRACE_SECONDS && dispatch->pool->cancelled;
}

/* For what set-up or teardown enqueued, which no chunk has waited for. */
static void await_stream(struct lane *lane, const char *where)
{
    struct dispatch *dispatch = lane->dispatch;
    if (lane->report.outcome > GPUSCHED_WORKER_FAILED)
        return;
    enum work_state state =
        device_wait(lane->device, NULL, dispatch->job->deadline, is_cancelled, dispatch);
    lane->device->left_busy = state == WORK_RUNNING;
    if (state == WORK_DONE)
        return;
    dispatch_lock(dispatch);
    if (state == WORK_RUNNING)
        dispatch_cancel(dispatch);
    else
        fault_after_chunks(dispatch, lane_fail(lane, state), where);
    dispatch_unlock(dispatch);
}

void lane_await_chunks(struct lane *lane)
{
    struct device *device = lane->device;
    for (int i = 0; i < lane->slot_count && lane->dispatch->job->ordered; i++)
        if (lane->slots[i].in_use)
            device->runner->settle(device, &lane->slots[i].slot, false);
    if (lane->finished == 0)
        await_stream(lane, "in set-up");
}

void lane_tear_down(struct lane *lane)
{
    struct device *device = lane->device;
    const gpusched_job *job = lane->dispatch->job;
    if (!lane->set_up || !job->teardown || device->abandoned || device_is_stuck(device))
        return;
    device_before_callback(device);
    share_if_blocking(device, job);
    SERIALLY(job->teardown(&device->worker, lane->state, job->user));
    device_after_callback(device);
    await_stream(lane, "in teardown");
}

void lane_release(struct lane *lane)
{
    if (lane->begun && !lane->device->abandoned)
        lane->device->runner->end_run(lane->device);
}
