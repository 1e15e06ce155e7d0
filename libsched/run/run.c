#include "run.h"

#include "backend/staging.h"
#include "base/clock.h"
#include "base/nvtx.h"
#include "job.h"
#include "output/report.h"
#include "schedule/sharing.h"
#include "team.h"
#include "workers.h"

#include <stdlib.h>
#include <string.h>

struct run {
    gpusched_pool *pool;
    gpusched_job job;
    gpusched_array arrays[MOST_ARRAYS];
    struct past_job *past;
    struct dispatch dispatch;
    struct commits commits;
    struct monitor monitor;
    struct team team;
};

/* ---- Preparing ---- */

/* Whether the run cannot do without a worker that an earlier run retired. */
static bool is_indispensable(const gpusched_job *job, int index)
{
    return job->split && job->split[index] < job->split[index + 1] && !job->repeatable;
}

static gpusched_status retired_error(const struct device *device)
{
    return gpusched_fail(GPUSCHED_ERROR_NO_DEVICE, "%s is retired: it failed in an earlier run %s",
                         device->name, device->error);
}

static gpusched_status open_lanes(struct run *run)
{
    const struct device *retired = NULL;
    gpusched_status status = GPUSCHED_OK;
    for (int i = 0; i < run->pool->devices.count && !status; i++) {
        struct lane *lane = memset(&run->team.lanes[i], 0, offsetof(struct lane, slots));
        struct device *device = lane->device = run->pool->devices.items[i];
        lane->dispatch = &run->dispatch;
        lane->commits = &run->commits;
        lane->told_limit = GPUSCHED_NO_HIT;
        lane->thread = -1;
        if (!job_suits(&run->job, device)) {
            lane->report.outcome = GPUSCHED_WORKER_UNUSED;
        } else if (!device_is_retired(device)) {
            schedule_enlist(&run->dispatch.schedule, i, device->nominal, lane_is_card(lane));
            run->dispatch.schedule.workers[i].link = device->is_partition ? device->card : NULL;
        } else if (is_indispensable(&run->job, i)) {
            status = retired_error(device);
        } else {
            retired = device;
            lane->report.outcome = device->outcome;
            memcpy(lane->error, device->error, sizeof lane->error);
        }
    }
    return !status && retired && run->dispatch.schedule.live == 0 ? retired_error(retired) : status;
}

static bool list_unfinished(struct run *run)
{
    const struct ranges *done = &run->commits.done;
    uint64_t next = run->job.begin;
    for (size_t i = 0; i <= done->count; i++) {
        struct range range =
            i < done->count ? done->items[i] : (struct range){run->job.end, run->job.end};
        if (!schedule_supply(&run->dispatch.schedule, next, range.begin - next))
            return false;
        next = range.end;
    }
    return true;
}

static uint64_t fitting(const void *lanes, int worker, uint64_t first, uint64_t count)
{
    return slices_fitting(&((const struct lane *)lanes)[worker].room, first, count);
}

/* Without a set-up all is known now, and a short job need not even visit the other workers. */
static gpusched_status choose_workers(struct run *run)
{
    struct schedule *schedule = &run->dispatch.schedule;
    schedule->fitting = job_is_ragged(&run->job) ? fitting : NULL;
    schedule->context = run->team.lanes;
    past_recall(run->past, schedule);
    if (!run->job.setup && !run->job.teardown)
        sharing_choose(schedule);
    gpusched_status status = GPUSCHED_OK;
    for (int i = 0; i < schedule->worker_count && run->job.array_count > 0 && !status; i++) {
        const struct lane *lane = &run->team.lanes[i];
        bool copies = false;
        if (lane_takes_part(lane) && lane_is_card(lane))
            status = staging_inspect(lane->device, &run->job, &copies);
        run->team.copying_cards += copies;
    }
    return status;
}

static gpusched_status prepare(struct run *run)
{
    const gpusched_job *job = &run->job;
    int workers = run->pool->devices.count;
    gpusched_status status = dispatch_open(&run->dispatch);
    commits_open(&run->commits, &run->dispatch);
    run->monitor = (struct monitor){&run->dispatch, &run->commits,
                                    .supply = {.size = sizeof(gpusched_supply)}};
    run->team = (struct team){&run->dispatch, .monitor = &run->monitor};
    if (status || (status = job_check_workers(job, run->pool)) ||
        (status = job_check_split(job, run->pool)))
        return status;
    run->past = history_of(&run->pool->history, job, workers);
    run->team.lanes = aligned_alloc(_Alignof(struct lane), (size_t)workers * sizeof(struct lane));
    if (!run->team.lanes || !run->past)
        return out_of_memory();
    if ((status = open_lanes(run)))
        return status;
    if (job->checkpoint &&
        (status = checkpoint_open(job, &run->commits.done, &run->monitor.checkpoint)))
        return status;
    commits_find_frontier(&run->commits);
    run->monitor.resumed = ranges_total(&run->commits.done);
    return job->feed || list_unfinished(run) ? choose_workers(run) : out_of_memory();
}

/* ---- Concluding ---- */

/* A cancel promises a saved checkpoint, so a failed write outranks it. */
static void note_write(struct dispatch *dispatch, gpusched_status status)
{
    if (!status || status == dispatch->status)
        return;
    if (dispatch->status && dispatch->status != GPUSCHED_ERROR_CANCELLED)
        status =
            gpusched_fail(dispatch->status, "%s; also, %s", dispatch->error, gpusched_last_error());
    dispatch->status = GPUSCHED_OK;
    dispatch_stop(dispatch, status);
}

static gpusched_report *report_of(const struct run *run, double seconds)
{
    gpusched_report totals = {.policy = run->job.policy,
                              .threads = run->team.threads,
                              .numbers = run->commits.numbers,
                              .resumed = run->monitor.resumed,
                              .seconds = seconds,
                              .worker_count = run->pool->devices.count};
    gpusched_worker_report *workers = calloc((size_t)totals.worker_count, sizeof *workers);
    for (int i = 0; workers && i < totals.worker_count; i++) {
        const struct lane *lane = &run->team.lanes[i];
        workers[i] = lane->report;
        workers[i].error = lane->error;
        workers[i].thread = lane->thread;
        report_add_worker(&totals, &workers[i], &lane->device->worker, run->pool->host,
                          &lane->timeline);
    }
    gpusched_report *report = workers ? report_pack(&totals, workers) : NULL;
    free(workers);
    return report;
}

static void conclude(struct run *run, gpusched_report **report)
{
    struct dispatch *dispatch = &run->dispatch;
    double seconds = clock_now() - dispatch->began;
    if (run->monitor.checkpoint && !run->commits.spoiled)
        note_write(dispatch,
                   checkpoint_save(run->monitor.checkpoint, &run->commits.done, run->job.total));
    if (run->pool->trace)
        note_write(dispatch, trace_flush(run->pool->trace));
    if ((!dispatch->is_each || dispatch->status == GPUSCHED_ERROR_CANCELLED) &&
        pool_take_cancel(run->pool))
        dispatch_cancel(dispatch);
    if (dispatch->is_each)
        return;
    past_record(run->past, &dispatch->schedule);
    if ((report || stats_are_wanted()) &&
        !report_deliver(report_of(run, seconds), run->job.tally ? "tally" : NULL, report))
        dispatch_stop(dispatch, out_of_memory());
}

/* ---- Running ---- */

static gpusched_status execute(struct run *run, gpusched_report **report)
{
    struct dispatch *dispatch = &run->dispatch;
    dispatch->began = clock_now();
    run->monitor.next_save = dispatch->began + run->job.checkpoint_seconds;
    nvtx_push(*run->job.name ? run->job.name : "gpusched run");
    team_work(&run->team);
    nvtx_pop();
    conclude(run, report);
    if (!dispatch->status && run->job.search)
        *run->job.hit = dispatch->hit;
    return dispatch->status ? gpusched_fail(dispatch->status, "%s", dispatch->error) : GPUSCHED_OK;
}

static gpusched_status run_job(gpusched_pool *pool, const gpusched_job *job,
                               gpusched_report **report, bool is_each)
{
    struct run run = {0};
    struct pool_lock lock;
    gpusched_status status = job_copy(job, &run.job, run.arrays);
    if (status || (status = pool_lock(pool, &lock)))
        return status;
    run.pool = run.dispatch.pool = lock.pool;
    run.dispatch.job = &run.job;
    run.dispatch.is_each = is_each;
    if (run.job.deadline == 0)
        run.job.deadline = run.pool->deadline;
    status = prepare(&run);
    if (!status)
        status = execute(&run, report);
    checkpoint_close(run.monitor.checkpoint);
    ranges_free(&run.monitor.supplied);
    commits_close(&run.commits);
    dispatch_close(&run.dispatch);
    free(run.team.lanes);
    pool_unlock(&lock);
    return status;
}

gpusched_status run_each(gpusched_pool *pool, const gpusched_job *job)
{
    return run_job(pool, job, NULL, true);
}

gpusched_status gpusched_run(gpusched_pool *pool, const gpusched_job *job, gpusched_report **report)
{
    if (report)
        *report = NULL;
    return run_job(pool, job, report, false);
}
