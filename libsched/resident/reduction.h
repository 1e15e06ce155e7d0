/* The results of a reduction's latest two steps: on the slabs, then merged. */
#ifndef RESIDENT_REDUCTION_H
#define RESIDENT_REDUCTION_H

#include "ranks.h"

#include <gpusched_resident.h>

enum { AGES = 2 };

/* One slab's room for results. A set holds MOST_CHUNKS. The host has a set for each age, and the
 * device several that steps use in turn, so that one call zeroes them for many steps. */
struct results {
    struct buffer buffer;
    size_t set_offset; /* of the latest step's set on the device; those below it are zero */
    int chunks[AGES];
};

/* Step number n of a reduction uses place n % AGES of everything here. */
struct gpusched_reduction {
    gpusched_domain *domain;
    struct ranks *ranks;
    size_t size;
    void (*merge)(void *into, const void *from, void *user);
    void *user;

    struct results *results; /* for each of this rank's slabs */
    uint64_t steps[AGES];    /* the domain's number for each */
    bool merged[AGES];
    uint64_t read_late; /* the count at the latest read of age 1 */
    char *gathered;     /* a flag and a value for each rank */

    /* What snapshots keep: the count, then AGES merged values. */
    struct reduction_state {
        uint64_t count; /* of its steps so far */
        max_align_t values[];
    } * state, *snapshot;
    size_t state_size;
};

static inline char *reduction_value(const gpusched_reduction *reduction, int place)
{
    return (char *)reduction->state->values + (size_t)place * aligned_size(reduction->size);
}

static inline char *results_on_host(const gpusched_reduction *reduction, int worker, int place)
{
    return reduction->results[worker].buffer.pinned.host +
           (size_t)place * MOST_CHUNKS * aligned_size(reduction->size);
}

/* The first group is set, and the rest zeroed. reduction_free follows a failure too. */
gpusched_status reduction_allocate(gpusched_reduction *reduction);
void reduction_free(gpusched_reduction *reduction);

/* Before a step that has it. Returns the place for its results. */
int reduction_begin(gpusched_reduction *reduction);

/* Gives the slab's part of that step a set whose first `used` bytes are zero. */
void reduction_take_set(const gpusched_reduction *reduction, struct slab *slab, size_t used);

/* After the slab has enqueued that step. A reader who is an iteration late will next wait for the
 * step before. Doing that here, on the slabs' threads, saves an OpenMP region. */
void reduction_expect_read(const gpusched_reduction *reduction, struct slab *slab);

/* Collective: waits for the step in that place, and merges its results. */
gpusched_status reduction_merge(gpusched_reduction *reduction, int place);

/* After its state was replaced. */
void reduction_forget_steps(gpusched_reduction *reduction);

#endif
