/* The slabs of this process: each one's device, its steps under way, and how it failed. A failed
 * slab passes over all that it is asked to do, so callers need to look only at the end. */
#ifndef RESIDENT_SLAB_H
#define RESIDENT_SLAB_H

#include "output/timeline.h"
#include "pool/pool.h"
#include "shape.h"

enum { STEPS_AHEAD = 8 }; /* that the host may enqueue ahead of a card */
enum { MOST_CHUNKS = 3 }; /* of one slab in one step */

/* A step computes from BEGAN to PAUSED, waits for halos, and computes from RESUMED to ENDED. */
enum moment { BEGAN, PAUSED, RESUMED, ENDED, MOMENTS };

/* A slab's chunks for one step, in range order. */
struct chunks {
    struct span spans[MOST_CHUNKS];
    int count;
    int interior; /* the one that needs no stale halo, or -1 */
    bool fetches;
};

/* One step on one slab. */
struct slab_step {
    struct event *done, *fetched, *moments[MOMENTS];
    uint64_t number;
    bool under_way;
    bool overlaps;           /* it has an interior, so BEGAN and `fetched` were recorded */
    bool sends;              /* the slab's `sent` was recorded */
    bool pauses;             /* PAUSED was recorded */
    double timed_iterations; /* that its times stand for; 0 if it is not timed */
    double enqueued;
    char name[32];
};

/* After this event the step has read all that it needs of other slabs. */
static inline struct event *step_fetched(const struct slab_step *step)
{
    return step->overlaps ? step->fetched : step->done;
}

struct slab {
    _Alignas(BUFFER_ALIGNMENT) struct slabs *all;
    struct device *device;
    int index; /* among the slabs of all ranks */
    struct span span;
    struct slab_step steps[STEPS_AHEAD];
    struct chunks chunks;     /* of this step */
    struct event *sent;       /* after this step's parcels have reached the host */
    struct buffer parameters; /* a pinned copy for each of `steps` */
    struct buffer bounce;     /* under a deadline, for copies of the user's memory */

    double review_seconds; /* of the timed steps since the last review */
    double step_seconds;   /* of the latest timed step that had halos to wait for */
    double busy_until;
    struct timeline timeline;
    gpusched_worker_report report; /* its outcome says whether the slab still works */
    char error[ERROR_SIZE];
    bool refused; /* it failed by an operation that its device would not take */
};

struct slabs {
    gpusched_pool *pool;
    struct slab *items; /* one for each worker of the pool */
    int count;
    double deadline;
    /* No stream waits for another device's events: the host does the waiting. */
    bool host_ordered;
    uint64_t steps; /* so far */
    double began;   /* the report's start */

    pthread_mutex_t lock; /* guards the trace and `failed` */
    _Atomic(struct slab *)
        failed; /* since the last recovery: the first that was lost, or else the first */
};

static inline bool slab_works(const struct slab *slab)
{
    return slab->report.outcome == GPUSCHED_WORKER_OK;
}

static inline bool slab_is_card(const struct slab *slab)
{
    return slab->device->backend->asynchronous;
}

static inline struct slab_step *slab_step(struct slab *slab, uint64_t step)
{
    return &slab->steps[step % STEPS_AHEAD];
}

/* Calls `function` on every slab that works, in parallel and with its device entered. Returns the
 * status and text of a call that failed. */
gpusched_status slabs_each(struct slabs *slabs,
                           gpusched_status (*function)(struct slab *slab, void *context),
                           void *context);

/* Waits for every step and copy, those of failed slabs too. */
void slabs_drain(struct slabs *slabs);

/* The same before memory is freed, which a card that is still busy would block. */
void slabs_drain_for_good(struct slabs *slabs);

/* After a failure: drains all slabs and clears `failed`. If a card was lost, slabs that failed only
 * by a refused operation are restored, as that may have been a copy from the lost card. */
void slabs_forget_failure(struct slabs *slabs);

/* The rest need the slab's device to be entered. */

gpusched_status slab_open(struct slab *slab);
void slab_close(struct slab *slab);

/* For the cause in the thread's error text. */
void slab_fail(struct slab *slab, enum work_state state, const char *where);

/* Fails the slab unless `error` is 0. Returns whether it still works. */
bool slab_check(struct slab *slab, int error);

/* Fails the slab if a WORKER status says that its card is lost, and returns any other status. */
gpusched_status slab_sift(struct slab *slab, gpusched_status status);

#define ENQUEUE(slab, operation, ...)                                                              \
    (slab_works(slab) &&                                                                           \
     slab_check(slab, (slab)->device->operations->operation((slab)->device, __VA_ARGS__)))

/* For one of its own events, or with NULL for its compute stream. */
bool slab_wait(struct slab *slab, struct event *event);

/* Waits for the step if it is under way, and books its times. */
void slab_finish(struct slab *slab, struct slab_step *step);

/* For an event that follows all steps before step `number`. Each of them has its own deadline. */
bool slab_wait_in(struct slab *slab, uint64_t number, struct event *event);

/* Copies that have ended when they return. */
void slab_write(struct slab *slab, struct address to, const char *from, size_t size);
void slab_read(struct slab *slab, char *to, struct address from, size_t size);

#endif
