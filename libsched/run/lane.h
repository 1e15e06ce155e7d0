/* A lane is one worker's part in one run. One thread drives it, and calls these without the lock.
 */
#ifndef RUN_LANE_H
#define RUN_LANE_H

#include "commit.h"
#include "faults.h"
#include "output/timeline.h"

struct lane {
    _Alignas(BUFFER_ALIGNMENT) struct device *device;
    struct dispatch *dispatch;
    struct commits *commits;
    int thread; /* -1 if it takes no part */

    bool begun, set_up; /* end_run is due; teardown is due */
    struct slice_room room;
    void *state;
    int depth, slot_count;

    bool draining;                   /* it takes no more chunks */
    bool already_dead;               /* before it met its latest chunk */
    struct pending *oldest, *newest; /* on the device */
    int queued;                      /* their number */
    struct watchdog watchdog;        /* of the oldest */
    double due;                      /* when the newest should end */
    double launch_seconds;           /* that the host took to submit it */
    uint64_t told_limit;             /* what its chunks know of a search's hit_limit */
    double last_seconds;             /* of the chunk before */
    uint64_t refused_at;             /* the generation that had no chunk for it */

    uint64_t finished; /* chunks */
    double busy_until;
    struct timeline timeline;
    gpusched_worker_report report; /* but for its counts, which are the committing thread's */
    char error[ERROR_SIZE];
    struct pending slots[MOST_SLOTS]; /* only slot_count are initialized */
};

static inline int lane_index(const struct lane *lane)
{
    return lane->device->worker.index;
}

static inline bool lane_is_card(const struct lane *lane)
{
    return lane->device->backend->asynchronous;
}

/* Before the team starts. One that stands by is needed only if it may take over from another. */
static inline bool lane_takes_part(const struct lane *lane)
{
    const struct schedule_worker *worker = &lane->dispatch->schedule.workers[lane_index(lane)];
    return worker->live && (!worker->standby || lane->dispatch->job->repeatable);
}

/* Whether its chunks hold its thread. */
static inline bool lane_blocks(const struct lane *lane)
{
    return !lane_is_card(lane) || lane->dispatch->job->blocking;
}

/* Ends the lane's part in the run, for the cause in the thread's error text. */
struct fault lane_fail(struct lane *lane, enum work_state state);

/* Commits the oldest chunk if it has ended, and submits more if there is room. Returns whether
 * anything moved. */
bool lane_step(struct lane *lane);

#endif
