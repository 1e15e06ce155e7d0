/* How a job's chunks go through a device: by `pipeline` on a card, and `in_place` on a core. */
#ifndef BACKEND_RUNNER_H
#define BACKEND_RUNNER_H

#include "device.h"
#include "slices.h"

enum { MOST_SLOTS = 8, MOST_ARRAYS = 32 };
enum { USUAL_RECORD_BYTES = 8 << 20 }; /* of a slot, until one grain has needed more */

/* Room for one chunk of a worker, from its submission until it is committed. */
struct slot {
    gpusched_chunk chunk; /* the runner sets what lies on the device, and fills the two tables */
    void *arrays[MOST_ARRAYS];
    size_t offsets[MOST_ARRAYS];
    bool brief;              /* so short that timing it apart from the one before is too dear */
    double submitted;        /* when, by clock_now */
    double seconds;          /* on the device, once done */
    double kernel_seconds;   /* of those, without its copies; 0 if that was not timed */
    double host_seconds;     /* of the driving thread, staging its arrays */
    unsigned long long word; /* once done: what it left as its hit or its record count */
};

/* What the chunk cost the worker: staging and the device overlap, and the slower sets the pace. */
static inline double slot_cost(const struct slot *slot)
{
    return slot->seconds > slot->host_seconds ? slot->seconds : slot->host_seconds;
}

/* On a card, all but `settle` need the device to be entered. */
struct runner {
    /* `close` follows even after a failure. */
    gpusched_status (*open)(struct device *device);
    void (*close)(struct device *device);

    /* Makes room for `slots` chunks of the job, and says how much each has for its slices.
     * `end_run` follows even after a failure. */
    gpusched_status (*begin_run)(struct device *device, const gpusched_job *job, int slots,
                                 struct slice_room *room);
    void (*end_run)(struct device *device);

    /* False if the chunk is bound to fail; `poll` says how, when its turn comes. */
    bool (*submit)(struct device *device, struct slot *slot);
    /* Of the oldest chunk, whose result and arrays are on the host once it is DONE. Never waits. */
    enum work_state (*poll)(struct device *device, struct slot *slot);
    /* A finished chunk of an ordered job may never get its turn. This makes its changes to INOUT
     * arrays final, or takes them back. Any thread may call it. */
    void (*settle)(struct device *device, struct slot *slot, bool keep);
    /* In a search: lets the chunks under way know that no number from `limit` on matters. On a card
     * all of them must lie there. For a core any thread may call it. */
    void (*give_up)(struct device *device, uint64_t limit);
};

extern const struct runner pipeline_runner, in_place_runner;

static inline bool slot_overflowed(const struct slot *slot)
{
    return slot->chunk.record_room && slot->word > slot->chunk.record_room;
}

/* Before any callback of the job on a device, after device_before_callback. */
static inline void share_if_blocking(struct device *device, const gpusched_job *job)
{
    if (job->blocking && device->backend->share)
        device->backend->share(device);
}

/* Points the chunk at its slices of the caller's own arrays. */
static inline void slot_use_host_arrays(struct slot *slot, const gpusched_job *job)
{
    for (int i = 0; i < job->array_count; i++) {
        const gpusched_array *array = &job->arrays[i];
        uint64_t first = array->access == GPUSCHED_WHOLE
                             ? 0
                             : offsets_at(array_offsets(array), slot->chunk.first);
        slot->arrays[i] = (char *)array->host + first * array->element_size;
        slot->offsets[i] = 0;
    }
}

#endif
