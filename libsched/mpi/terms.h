/* What a job must be like to run across ranks. */
#ifndef MPI_TERMS_H
#define MPI_TERMS_H

#include "post.h"
#include "run/job.h"

/* Collective. Copies the job with its defaults filled in, and checks that it suits MPI and that
 * every rank has the same one. `checkpoint_seconds` becomes rank 0's, or 0 with no checkpoint. */
gpusched_status agree_on_job(struct post *post, const gpusched_job *given, gpusched_job *job,
                             gpusched_array arrays[MOST_ARRAYS]);

#endif
