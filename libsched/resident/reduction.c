#include "reduction.h"

#include "base/sized.h"
#include "domain.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_RESULT = 1 << 30, ZEROED_BYTES = 64 << 10 };

/* A rank's part of `gathered`. */
struct contribution {
    bool has_value, failed;
    max_align_t value[];
};

static size_t contribution_size(const gpusched_reduction *reduction)
{
    size_t units = (reduction->size + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    return sizeof(struct contribution) + units * sizeof(max_align_t);
}

static struct contribution *contribution_of(const gpusched_reduction *reduction, int rank)
{
    return (void *)(reduction->gathered + (size_t)rank * contribution_size(reduction));
}

static size_t set_size(const gpusched_reduction *reduction)
{
    return MOST_CHUNKS * aligned_size(reduction->size);
}

static size_t spare_sets_size(const gpusched_reduction *reduction)
{
    return ZEROED_BYTES - ZEROED_BYTES % set_size(reduction);
}

static gpusched_status reserve(struct slab *slab, void *context)
{
    gpusched_reduction *reduction = context;
    size_t size = set_size(reduction);
    struct buffer *buffer = &reduction->results[slab->device->worker.index].buffer;
    return slab_sift(
        slab, buffer_reserve(slab->device, buffer, spare_sets_size(reduction) + size, AGES * size));
}

gpusched_status reduction_allocate(gpusched_reduction *reduction)
{
    struct ranks *ranks = reduction->ranks;
    reduction->state_size = sizeof *reduction->state + AGES * aligned_size(reduction->size);
    reduction->state = calloc(1, reduction->state_size);
    reduction->snapshot = calloc(1, reduction->state_size);
    reduction->results = calloc((size_t)ranks->slabs.count, sizeof *reduction->results);
    reduction->gathered = calloc((size_t)ranks->transport.ranks, contribution_size(reduction));
    reduction_forget_steps(reduction);
    if (!reduction->state || !reduction->snapshot || !reduction->results || !reduction->gathered)
        return out_of_memory();
    return slabs_each(&ranks->slabs, reserve, reduction);
}

void reduction_free(gpusched_reduction *reduction)
{
    for (int i = 0; reduction->results && i < reduction->ranks->slabs.count; i++) {
        struct device *device = reduction->ranks->slabs.items[i].device;
        void *before = device_visit(device);
        buffer_free(device, &reduction->results[i].buffer);
        device_leave(device, before);
    }
    free(reduction->results);
    free(reduction->gathered);
    free(reduction->state);
    free(reduction->snapshot);
    free(reduction);
}

int reduction_begin(gpusched_reduction *reduction)
{
    int place = (int)(reduction->state->count++ % AGES);
    reduction->steps[place] = reduction->ranks->slabs.steps;
    reduction->merged[place] = false;
    for (int i = 0; i < reduction->ranks->slabs.count; i++)
        reduction->results[i].chunks[place] = 0;
    return place;
}

void reduction_take_set(const gpusched_reduction *reduction, struct slab *slab, size_t used)
{
    struct results *results = &reduction->results[slab->device->worker.index];
    size_t spare = spare_sets_size(reduction);
    if (results->set_offset > 0)
        results->set_offset -= set_size(reduction);
    else if (ENQUEUE(slab, zero, COMPUTE_STREAM, (struct address){results->buffer.device, 0},
                     spare + used))
        results->set_offset = spare;
}

void reduction_forget_steps(gpusched_reduction *reduction)
{
    for (int place = 0; place < AGES; place++)
        reduction->merged[place] = true;
}

static void add(const gpusched_reduction *reduction, void *into, bool *has_value, const void *from)
{
    if (!*has_value)
        memcpy(into, from, reduction->size);
    else if (reduction->merge)
        reduction->merge(into, from, reduction->user);
    else
        for (size_t i = 0; i < reduction->size / sizeof(double); i++)
            ((double *)into)[i] += ((const double *)from)[i];
    *has_value = true;
}

/* A slab has seen the end of any step that is no longer among its `steps`. */
static bool is_awaited(const gpusched_reduction *reduction, int place, struct slab *slab)
{
    const struct slab_step *step = slab_step(slab, reduction->steps[place]);
    return !reduction->merged[place] && step->number == reduction->steps[place] && step->under_way;
}

struct awaited {
    const gpusched_reduction *reduction;
    int place;
};

static gpusched_status await_results(struct slab *slab, void *context)
{
    const struct awaited *awaited = context;
    uint64_t step = awaited->reduction->steps[awaited->place];
    if (is_awaited(awaited->reduction, awaited->place, slab))
        slab_wait_in(slab, step, slab_step(slab, step)->done);
    return GPUSCHED_OK;
}

void reduction_expect_read(const gpusched_reduction *reduction, struct slab *slab)
{
    uint64_t count = reduction->state->count;
    if (reduction->read_late + 1 == count)
        await_results(slab, &(struct awaited){reduction, (int)(count % AGES)});
}

static void merge_own(const gpusched_reduction *reduction, int place, struct contribution *own)
{
    struct slabs *slabs = &reduction->ranks->slabs;
    bool waits = false;
    for (int i = 0; i < slabs->count; i++)
        waits |= is_awaited(reduction, place, &slabs->items[i]);
    if (waits && !slabs->failed)
        slabs_each(slabs, await_results, &(struct awaited){reduction, place});
    own->has_value = false;
    own->failed = slabs->failed;
    for (int i = 0; i < slabs->count && !own->failed; i++)
        for (int chunk = 0; chunk < reduction->results[i].chunks[place]; chunk++)
            add(reduction, own->value, &own->has_value,
                results_on_host(reduction, i, place) +
                    (size_t)chunk * aligned_size(reduction->size));
}

gpusched_status reduction_merge(gpusched_reduction *reduction, int place)
{
    struct ranks *ranks = reduction->ranks;
    if (reduction->merged[place])
        return GPUSCHED_OK;
    merge_own(reduction, place, contribution_of(reduction, ranks->transport.rank));
    gpusched_status status = ranks_gather(ranks, reduction->gathered, contribution_size(reduction));
    for (int rank = 0; rank < ranks->transport.ranks && !status; rank++)
        if (contribution_of(reduction, rank)->failed)
            status = ranks_agree(ranks, GPUSCHED_OK);
    bool has_value = false;
    for (int rank = 0; rank < ranks->transport.ranks && !status; rank++)
        if (contribution_of(reduction, rank)->has_value)
            add(reduction, reduction_value(reduction, place), &has_value,
                contribution_of(reduction, rank)->value);
    reduction->merged[place] = !status;
    return status;
}

/* ---- The public functions ---- */

static gpusched_status prepare_reduction(gpusched_domain *domain, gpusched_reduction *reduction)
{
    if (domain->in_loop)
        return invalid("a reduction cannot be opened inside gpusched_iterate");
    if (reduction->size == 0 || reduction->size > LARGEST_RESULT)
        return invalid("a result takes 1 byte to 1 GiB, not %zu bytes", reduction->size);
    if (!reduction->merge && reduction->size % sizeof(double))
        return invalid("a result of %zu bytes is no array of doubles, so it needs a merge",
                       reduction->size);
    void *list = reallocarray(domain->reductions, (size_t)domain->reduction_count + 1,
                              sizeof(gpusched_reduction *));
    if (!list)
        return out_of_memory();
    domain->reductions = list;
    return reduction_allocate(reduction);
}

static gpusched_status copy_options(const gpusched_reduction_options *given,
                                    gpusched_reduction_options *options)
{
    return given ? sized_copy(options, sizeof *options, given, "GPUSCHED_REDUCTION_OPTIONS_INIT")
                 : invalid("the options must not be NULL");
}

static gpusched_status open_reduction(gpusched_domain *domain,
                                      const gpusched_reduction_options *given,
                                      gpusched_reduction **opened)
{
    struct ranks *ranks = &domain->ranks;
    gpusched_reduction_options options = {0};
    gpusched_status status = ranks_agree(ranks, copy_options(given, &options));
    if (!status)
        status =
            ranks_compare(ranks, "reduction", &(struct setting){"size", options.result_size}, 1);
    if (status)
        return status;
    gpusched_reduction *reduction = malloc(sizeof *reduction);
    if (reduction)
        *reduction = (gpusched_reduction){.domain = domain,
                                          .ranks = ranks,
                                          .size = options.result_size,
                                          .merge = options.merge,
                                          .user = options.user};
    status = ranks_agree(ranks, reduction ? prepare_reduction(domain, reduction) : out_of_memory());
    if (!status)
        *opened = domain->reductions[domain->reduction_count++] = reduction;
    else if (reduction)
        reduction_free(reduction);
    return status;
}

gpusched_status gpusched_reduction_open(gpusched_domain *domain,
                                        const gpusched_reduction_options *options,
                                        gpusched_reduction **reduction)
{
    if (!reduction)
        return invalid("there is nowhere to store the reduction");
    *reduction = NULL;
    struct pool_lock lock;
    gpusched_status status = domain_lock(domain, &lock);
    if (status)
        return status;
    status = open_reduction(domain, options, reduction);
    pool_unlock(&lock);
    return status;
}

gpusched_status gpusched_reduction_read(gpusched_reduction *reduction, int age, void *value)
{
    if (age < 0 || age >= AGES || !value)
        return invalid("the age must be 0 or 1, and the value not NULL");
    struct pool_lock lock;
    gpusched_status status = domain_lock(reduction ? reduction->domain : NULL, &lock);
    if (status || !reduction)
        return status;
    uint64_t count = reduction->state->count;
    if (age == 1)
        reduction->read_late = count;
    int place = (int)((count - 1 - (uint64_t)age) % AGES);
    if (count > (uint64_t)age && !(status = reduction_merge(reduction, place)))
        memcpy(value, reduction_value(reduction, place), reduction->size);
    pool_unlock(&lock);
    return status;
}
