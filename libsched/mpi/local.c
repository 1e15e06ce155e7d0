#include "local.h"

#include "terms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct seat {
    bool ready;
    gpusched_kind kind;
    gpusched_setup hints;
    uint64_t recent_chunk;
};

static struct range range_of(const gpusched_chunk *chunk)
{
    return (struct range){chunk->first, chunk->first + chunk->count};
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void add_saturating(uint64_t *sum, uint64_t more)
{
    if (__builtin_add_overflow(*sum, more, sum))
        *sum = UINT64_MAX;
}

static int on_setup(const gpusched_worker *worker, gpusched_setup *setup, void *user)
{
    struct local *local = user;
    int failure = local->job->setup ? local->job->setup(worker, setup, local->job->user) : 0;
    pthread_mutex_lock(&local->lock);
    local->seats[worker->index] = (struct seat){!failure, worker->kind, *setup, 0};
    pthread_mutex_unlock(&local->lock);
    return failure;
}

static void on_teardown(const gpusched_worker *worker, void *state, void *user)
{
    const struct local *local = user;
    local->job->teardown(worker, state, local->job->user);
}

static int on_launch(const gpusched_chunk *chunk, void *user)
{
    struct local *local = user;
    const gpusched_job *job = local->job;
    pthread_mutex_lock(&local->lock);
    local->out_of_memory |= !ranges_add(&local->started, range_of(chunk));
    pthread_mutex_unlock(&local->lock);
    return (chunk->worker->kind == GPUSCHED_CPU ? job->cpu : job->gpu)(chunk, job->user);
}

static void book_commit(struct local *local, const gpusched_chunk *chunk, bool fits)
{
    struct range range = range_of(chunk);
    pthread_mutex_lock(&local->lock);
    struct seat *seat = &local->seats[chunk->worker->index];
    /* The scrap at a lease's end says nothing about the chunks that the worker prefers. */
    seat->recent_chunk = larger(chunk->count, seat->recent_chunk / 2);
    local->done += chunk->count;
    local->out_of_memory |= !fits || !ranges_remove(&local->held, range) ||
                            !ranges_remove(&local->started, range) ||
                            (local->writes_arrays && !ranges_add(&local->written, range));
    pthread_mutex_unlock(&local->lock);
}

static int on_commit(const gpusched_chunk *chunk, void *user)
{
    struct local *local = user;
    pthread_mutex_lock(&local->total_lock);
    int failure = local->job->commit ? local->job->commit(chunk, local->job->user) : 0;
    bool fits = failure || !local->saves || ranges_add(&local->unsent, range_of(chunk));
    local->spoiled |= failure || !fits;
    pthread_mutex_unlock(&local->total_lock);
    if (!failure)
        book_commit(local, chunk, fits);
    return failure;
}

static uint64_t on_tally(const gpusched_chunk *chunk, void *user)
{
    const struct local *local = user;
    return local->job->tally(chunk, local->job->user);
}

static bool can_run(gpusched_pool *pool, const gpusched_job *job)
{
    for (int i = 0; i < gpusched_pool_size(pool); i++)
        if (gpusched_pool_worker(pool, i)->kind == GPUSCHED_CPU ? job->cpu : job->gpu)
            return true;
    return false;
}

static void wrap(struct local *local)
{
    const gpusched_job *job = local->job;
    gpusched_job *wrapped = &local->wrapped;
    *wrapped = *job;
    wrapped->user = local;
    wrapped->gpu = job->gpu ? on_launch : NULL;
    wrapped->cpu = job->cpu ? on_launch : NULL;
    wrapped->commit = on_commit;
    wrapped->setup = on_setup;
    wrapped->teardown = job->teardown ? on_teardown : NULL;
    wrapped->tally = job->tally ? on_tally : NULL;
    wrapped->merge = NULL;
    wrapped->checkpoint = NULL;
    wrapped->progress = NULL;
    /* The pool remembers speeds by name and callbacks, and wrapped callbacks all look alike. */
    snprintf(local->name, sizeof local->name, "job %jx %jx", (uintmax_t)(uintptr_t)job->gpu,
             (uintmax_t)(uintptr_t)job->cpu);
    if (!*job->name)
        wrapped->name = local->name;
}

/* An idle rank takes no leases, but still needs a run to notice gpusched_cancel. */
static void wrap_nothing(struct local *local)
{
    local->wrapped = (gpusched_job){.size = sizeof local->wrapped,
                                    .gpu = on_launch,
                                    .cpu = on_launch,
                                    .begin = local->job->begin,
                                    .end = local->job->end,
                                    .policy = local->job->policy,
                                    .name = local->job->name};
}

bool local_open(struct local *local, const gpusched_job *job, gpusched_pool *pool, bool spare,
                bool saves)
{
    *local = (struct local){.job = job,
                            .idle = spare || !can_run(pool, job),
                            .saves = saves,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .total_lock = PTHREAD_MUTEX_INITIALIZER,
                            .workers = gpusched_pool_size(pool)};
    for (int i = 0; i < job->array_count; i++)
        local->writes_arrays |= array_is_written(&job->arrays[i]);
    if (local->idle)
        wrap_nothing(local);
    else
        wrap(local);
    local->seats = calloc((size_t)local->workers, sizeof *local->seats);
    local->empty_total = malloc(job->total_size + 1);
    if (local->empty_total && job->total_size)
        memcpy(local->empty_total, job->total, job->total_size);
    return local->seats && local->empty_total;
}

void local_close(struct local *local)
{
    ranges_free(&local->held);
    ranges_free(&local->started);
    ranges_free(&local->written);
    ranges_free(&local->unsent);
    free(local->seats);
    free(local->empty_total);
}

void local_accept(struct local *local, struct range lease)
{
    pthread_mutex_lock(&local->lock);
    local->out_of_memory |= !ranges_add(&local->held, lease);
    pthread_mutex_unlock(&local->lock);
}

static double usable(double guess)
{
    return isfinite(guess) && guess > 0 ? guess : 0;
}

/* Where a rank has GPUs, they set the size of its leases. */
static void describe_seat(const struct seat *seat, uint64_t grain, struct ask *ask)
{
    double worth = usable(seat->hints.rate) * usable(seat->hints.chunk_seconds);
    uint64_t least = larger(seat->hints.min_chunk, grain);
    if (worth < 0x1p64)
        least = larger(least, (uint64_t)worth);
    ask->rate += usable(seat->hints.rate);
    add_saturating(&ask->wanted, seat->recent_chunk);
    add_saturating(&ask->wanted, larger(seat->recent_chunk, least));
    if (ask->has_gpu && seat->kind == GPUSCHED_CPU)
        return;
    add_saturating(&ask->least, least);
    ask->overhead = fmax(ask->overhead, usable(seat->hints.chunk_seconds));
    ask->step = larger(ask->step, seat->hints.step);
}

bool local_describe(struct local *local, const gpusched_progress *progress, struct ask *ask)
{
    *ask = (struct ask){0};
    if (local->idle)
        return true;
    pthread_mutex_lock(&local->lock);
    for (int i = 0; i < local->workers; i++)
        ask->has_gpu |= local->seats[i].ready && local->seats[i].kind != GPUSCHED_CPU;
    for (int i = 0; i < local->workers; i++)
        if (local->seats[i].ready)
            describe_seat(&local->seats[i], local->job->grain, ask);
    ask->done = local->done;
    pthread_mutex_unlock(&local->lock);
    if (progress->rate > 0)
        ask->rate = progress->rate;
    ask->unfinished = progress->unfinished;
    ask->workers = progress->workers;
    return ask->least > 0;
}

bool local_has_memory(struct local *local)
{
    pthread_mutex_lock(&local->lock);
    bool has_memory = !local->out_of_memory;
    pthread_mutex_unlock(&local->lock);
    return has_memory;
}

void *local_take_total(struct local *local, size_t *size)
{
    size_t total_size = local->job->total_size;
    pthread_mutex_lock(&local->total_lock);
    size_t ranges_size = local->spoiled ? 0 : local->unsent.count * sizeof(struct range);
    *size = total_size + ranges_size;
    char *block = malloc(*size + 1);
    if (block && total_size) {
        memcpy(block, local->spoiled ? local->empty_total : local->job->total, total_size);
        memcpy(local->job->total, local->empty_total, total_size);
    }
    if (block && ranges_size)
        memcpy(block + total_size, local->unsent.items, ranges_size);
    local->unsent.count = 0;
    pthread_mutex_unlock(&local->total_lock);
    return block;
}
