/* Timing a loop's iterations, and moving the borders when that pays. */
#ifndef RESIDENT_REVIEW_H
#define RESIDENT_REVIEW_H

#include "domain.h"

struct review {
    /* Since the last review. */
    double began;
    int iterations, timed;
    /* In the whole loop. The timed iterations stand for a few more than there were. */
    double all_iterations, stood_for;
};

/* Forgets the times so far, as after a pause. */
void review_restart(struct review *review, gpusched_domain *domain);

/* Before each iteration. */
void review_count(struct review *review, gpusched_domain *domain);

bool review_is_due(const struct review *review, const gpusched_domain *domain, double now);

/* Collective. `horizon` is how many more iterations a move has to repay itself in. */
gpusched_status review_hold(struct review *review, gpusched_domain *domain, double horizon);

#endif
