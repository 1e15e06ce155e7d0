/* A job's arrays on a card: where they lie, and their copies. */
#ifndef BACKEND_STAGING_H
#define BACKEND_STAGING_H

#include "slot_memory.h"

/* Where an array of the running job lies on the card. */
struct placement {
    struct buffer whole; /* of a WHOLE array; a small one is kept for the next run */
    bool staged;         /* it travels through the pinned buffer */
};

struct staging {
    struct device *device;
    const gpusched_job *job;
    struct slot_memory slices; /* kept for the next run */
    bool has_slices, writes_slices, has_staged;
    struct placement placements[MOST_ARRAYS];
};

/* Refuses arrays that are not in host memory, and sets `copies` if more threads could help to
 * copy some through the device's own buffer. It enters the device itself. */
gpusched_status staging_inspect(struct device *device, const gpusched_job *job, bool *copies);

gpusched_status staging_begin(struct staging *staging, const gpusched_job *job, int slots,
                              struct slice_room *room);
void staging_end(struct staging *staging);
void staging_free(struct staging *staging);

/* These enqueue copies, and return the vendor's error. */
int staging_upload(struct staging *staging, struct slot *slot);
int staging_download(struct staging *staging, const struct slot *slot);

/* Hands a finished chunk's slices to the caller: those that wait for an ordered commit, or the
 * rest. */
void staging_deliver(const struct staging *staging, struct slot *slot, bool at_commit);

#endif
