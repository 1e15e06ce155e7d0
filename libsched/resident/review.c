#include "review.h"

#include "base/clock.h"
#include "recut.h"

#include <math.h>

/* Timing a step costs up to 15 us, so it is kept to about a percent. The stride is odd, as many
 * loops alternate. A review is overdue if iterations have grown much longer since it was set. */
static const double REVIEW_SECONDS = 0.01, OVERDUE_SECONDS = 0.1, SECONDS_A_TIMING = 0.004;
enum { LEAST_TIMED = 4, LONGEST_STRIDE = 63 };

void review_restart(struct review *review, gpusched_domain *domain)
{
    review->began = clock_now();
    review->iterations = review->timed = 0;
    for (int i = 0; i < domain->ranks.slabs.count; i++)
        domain->ranks.slabs.items[i].review_seconds = 0;
}

/* The first iteration may initialize or compile, so it stands only for itself. */
void review_count(struct review *review, gpusched_domain *domain, double left)
{
    int stride = review->past_first ? domain->timing_stride : 1;
    bool timed = review->iterations % stride == 0;
    review->iterations += stride == domain->timing_stride;
    review->timed += timed;
    review->past_first = true;
    domain->timed_iterations = timed ? fmin(stride, left) : 0;
}

bool review_is_due(const struct review *review, const gpusched_domain *domain, double now)
{
    int stride = domain->timing_stride;
    if (stride > 1 && now - review->began >= OVERDUE_SECONDS)
        return true;
    return review->timed >= LEAST_TIMED && review->iterations % stride == 0 &&
           now - review->began >= REVIEW_SECONDS;
}

static gpusched_status move_if_it_pays(gpusched_domain *domain, double horizon)
{
    struct ranks *ranks = &domain->ranks;
    gpusched_status status = recut_survey(domain, true);
    if (status || recut_propose(domain))
        return ranks_status(ranks); /* with less room than before, the slabs stay as they are */
    unsigned pays =
        balance_pays(&domain->balance, &domain->problem, ranks->borders, domain->proposed, horizon);
    if ((status = ranks_vote(ranks, GPUSCHED_OK, &pays)) || !pays ||
        (status = ranks_drain(ranks, GPUSCHED_OK)))
        return status;
    double began = clock_now();
    double bytes =
        balance_moved_bytes(&domain->problem, ranks->borders, domain->proposed, ranks->slab_count);
    bool moved = recut_move(domain) == GPUSCHED_OK;
    balance_note_move(&domain->balance, moved ? bytes : 0, clock_now() - began);
    return ranks_status(ranks); /* one that found no memory has left the slabs as they were */
}

/* The cards are not waited for. Their latest steps count towards the next review, on all alike. */
static gpusched_status rebalance(const struct review *review, gpusched_domain *domain,
                                 double horizon)
{
    struct ranks *ranks = &domain->ranks;
    for (int i = 0; i < ranks->slabs.count; i++) {
        const struct slab *slab = &ranks->slabs.items[i];
        domain->shares[slab->index].seconds = slab->review_seconds / review->timed;
    }
    gpusched_status status = recut_survey(domain, false);
    if (status)
        return status;
    unsigned uneven =
        balance_review(&domain->balance, &domain->problem, ranks->borders, domain->shares,
                       review->iterations, clock_now() - review->began);
    if ((status = ranks_vote(ranks, GPUSCHED_OK, &uneven)) || !uneven)
        return status;
    return move_if_it_pays(domain, horizon);
}

gpusched_status review_hold(struct review *review, gpusched_domain *domain, double horizon)
{
    double seconds = (clock_now() - review->began) / review->iterations;
    gpusched_status status = GPUSCHED_OK;
    if (domain->policy == GPUSCHED_POLICY_ADAPTIVE && domain->ranks.slab_count > 1)
        status = rebalance(review, domain, horizon);
    if (!domain->ranks.slabs.pool->trace)
        domain->timing_stride = (int)fmin(SECONDS_A_TIMING / seconds, LONGEST_STRIDE) | 1;
    if (!status) /* all ranks must time the same iterations */
        status =
            ranks_broadcast(&domain->ranks, &domain->timing_stride, sizeof domain->timing_stride);
    review_restart(review, domain);
    return status;
}
