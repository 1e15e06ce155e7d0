#include "sim_support.h"

struct adding {
    uint64_t first, count, *sum;
    double seconds;
    bool poisoned;
};

static double add(sim_launch *launch)
{
    const struct adding *adding = launch->arguments;
    *adding->sum += sum_of_range(adding->first, adding->count);
    launch->error = adding->poisoned ? 700 : 0;
    return adding->seconds;
}

int audit_gpu(const gpusched_chunk *chunk, void *user)
{
    struct audit *audit = user;
    audit->launches++;
    audit->violations += sim_current_card() != chunk->worker->device;
    struct adding adding = {chunk->first, chunk->count, chunk->result,
                            (double)chunk->count * audit->seconds_each,
                            audit_is_poisoned(audit, chunk)};
    return sim_enqueue(chunk->stream, add, &adding, sizeof adding);
}

void audit_init_gpu(struct audit *audit, uint64_t begin, uint64_t end, double seconds)
{
    audit_init(audit, begin, end);
    audit->job.gpu = audit_gpu;
    audit->seconds_each = seconds / ((double)(end - begin) + 1);
}
