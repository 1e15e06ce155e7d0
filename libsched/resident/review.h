/* Timing a loop's iterations, and moving the borders when that pays. */
#ifndef RESIDENT_REVIEW_H
#define RESIDENT_REVIEW_H

#include "domain.h"

/* What has happened since the last review. */
struct review {
    double began;
    int iterations, timed;
    bool past_first; /* of the loop's iterations */
};

/* Forgets the times so far, as after a pause. */
void review_restart(struct review *review, gpusched_domain *domain);

/* Before each iteration, of which at most so many are left. */
void review_count(struct review *review, gpusched_domain *domain, double left);

bool review_is_due(const struct review *review, const gpusched_domain *domain, double now);

/* Collective. `horizon` is how many more iterations a move has to repay itself in. */
gpusched_status review_hold(struct review *review, gpusched_domain *domain, double horizon);

#endif
