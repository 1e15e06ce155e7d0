#include "terms.h"

#include <string.h>

/* What must be the same on every rank, and what rank 0 decides. */
struct terms {
    uint64_t begin, end, grain, total_size, repeatable, outputs;
    double checkpoint_seconds;
};

static gpusched_status check(const gpusched_job *given, gpusched_job *job, gpusched_array *arrays)
{
    gpusched_status status = job_copy(given, job, arrays);
    if (status)
        return status;
    if (job->ordered || job->split || job->feed)
        return gpusched_fail(GPUSCHED_ERROR_INVALID,
                             "a job under MPI cannot have ordered, split or feed");
    if (job->total_size && !job->merge)
        return gpusched_fail(GPUSCHED_ERROR_INVALID, "under MPI a total needs a merge callback");
    for (int i = 0; i < job->array_count; i++)
        if (job->checkpoint && array_is_written(&arrays[i]))
            return gpusched_fail(GPUSCHED_ERROR_INVALID,
                                 "under MPI a job that writes arrays cannot have a checkpoint");
    return GPUSCHED_OK;
}

static struct terms terms_of(const gpusched_job *job)
{
    struct terms terms = {job->begin,        job->end, job->grain, job->total_size,
                          !!job->repeatable, 0,        0};
    for (int i = 0; i < job->array_count; i++)
        if (array_is_written(&job->arrays[i]))
            terms.outputs = terms.outputs * 1000003 + job->arrays[i].element_size;
    terms.checkpoint_seconds = job->checkpoint ? job->checkpoint_seconds : 0;
    return terms;
}

gpusched_status agree_on_job(struct post *post, const gpusched_job *given, gpusched_job *job,
                             gpusched_array arrays[MOST_ARRAYS])
{
    gpusched_status status = post_agree(post, check(given, job, arrays));
    if (status)
        return status;
    struct terms mine = terms_of(job), first = mine;
    post_broadcast(post, 0, &first, sizeof first);
    if (memcmp(&mine, &first, offsetof(struct terms, checkpoint_seconds)) != 0)
        status = gpusched_fail(GPUSCHED_ERROR_INVALID,
                               "its job differs from rank 0's in range, grain, total_size, "
                               "repeatable or the arrays that it writes");
    job->checkpoint_seconds = first.checkpoint_seconds;
    return post_agree(post, status);
}
