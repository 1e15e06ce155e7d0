/* Rank 0's second task, between its calls of the feed: it keeps the ledger, the merged total and
 * the checkpoint, and decides how the run ends. */
#ifndef MPI_LENDER_H
#define MPI_LENDER_H

#include "lease.h"
#include "post.h"

struct lender {
    struct post *post;
    gpusched_job job; /* the caller's, with a total of its own */
    struct leases leases;
    struct checkpoint *checkpoint;
    struct ranges done; /* what the total stands for; kept for a checkpoint only */
    uint64_t resumed;
    bool unsaved;
    double saved_at, reported_at;
    struct ranges blamed[2]; /* ranges that one failed rank was running, and that two were */
    bool *closed;            /* per rank: it has been sent CLOSED */
    int departed;            /* ranks that have sent UNDONE */
    int silent;              /* ranks that have sent LAST */
    struct verdict verdict;
    struct verdict latest_loss;
};

/* Close the lender even if this fails. */
gpusched_status lender_open(struct lender *lender, struct post *post, const gpusched_job *job);
void lender_close(struct lender *lender);

void lender_hear(struct lender *lender, const struct letter *letter, double now);

/* Ends the run, saves and reports progress, as each falls due. */
void lender_tend(struct lender *lender, double now);

#endif
