/* A domain: its slabs, and the fields and reductions on them. */
#ifndef RESIDENT_DOMAIN_H
#define RESIDENT_DOMAIN_H

#include "balance.h"
#include "reduction.h"
#include "storage.h"

#include <gpusched_resident.h>

struct gpusched_domain {
    struct ranks ranks;
    struct problem problem;
    gpusched_policy policy; /* STATIC, WEIGHTED or ADAPTIVE */
    bool repeatable;
    unsigned kinds; /* a bit for each kind of worker that any rank has in it */

    gpusched_field **fields;
    gpusched_reduction **reductions;
    int field_count, reduction_count;

    /* For the slabs of all ranks. */
    struct share *shares;
    int64_t *proposed, *previous; /* borders, before and during a move */
    struct balance balance;

    char *piece;      /* for relocate */
    char *parameters; /* those that the slabs have */
    size_t parameters_size, parameters_room;
    bool in_loop;
    int timing_stride;       /* its loops time one iteration in so many */
    double timed_iterations; /* of the steps that follow; see struct slab_step */
};

/* As gpusched_domain_open, over the ranks of a transport. */
gpusched_status domain_open(gpusched_pool *pool, const gpusched_domain_options *options,
                            const struct transport *transport, gpusched_domain **domain);

/* Takes the domain's pool for one call, unless the domain is NULL or has failed. */
static inline gpusched_status domain_lock(gpusched_domain *domain, struct pool_lock *lock)
{
    if (!domain) {
        gpusched_fail(GPUSCHED_ERROR_INVALID, "the domain, field or reduction must not be NULL");
        return GPUSCHED_ERROR_INVALID;
    }
    gpusched_status status = ranks_status(&domain->ranks);
    return status ? status : pool_lock(domain->ranks.slabs.pool, lock);
}

#endif
