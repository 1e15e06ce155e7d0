/* What the ranks and the lender, on rank 0, say to each other during a run:
 *
 *   rank:   (ASK | DONE)...  LEAVE    then, once it has heard CLOSED:  DONE  SUSPECT  UNDONE  LAST
 *   lender: GRANT...  CLOSED          then, once it has every UNDONE:  VERDICT
 *
 * Letters keep their order, so after LAST and VERDICT none is left in flight. */
#ifndef MPI_PROTOCOL_H
#define MPI_PROTOCOL_H

#include "post.h"

#define LENDER_RANK 0

enum tag {
    TAG_ASK,     /* a struct ask */
    TAG_DONE,    /* a total, then the ranges that it stands for; both since the last such letter */
    TAG_LEAVE,   /* a struct farewell: the rank's own run has ended */
    TAG_SUSPECT, /* ranges that it started and never committed */
    TAG_UNDONE,  /* ranges that it was leased and never committed */
    TAG_LAST, /* a struct verdict: a cancel that came after it left, or OK once it has the VERDICT
               */

    TAG_GRANT,  /* a struct grant, in answer to each ASK until CLOSED */
    TAG_CLOSED, /* a bool: true to stop at once, false if there is just no more work */
    TAG_VERDICT /* a struct verdict */
};

struct farewell {
    struct verdict verdict;
    uint64_t done;
    bool others_go_on; /* despite the verdict */
};

#endif
