/* Opening and closing a domain, and asking it about its slabs. */
#include "base/clock.h"
#include "base/sized.h"
#include "recut.h"
#include "relocate.h"
#include "run/policy.h"

#include <inttypes.h>
#include <stdlib.h>

/* Leaves room to count bytes and halos in signed numbers. */
static const uint64_t LARGEST_END = (uint64_t)1 << 56;

/* ---- Options ---- */

static gpusched_status choose_policy(gpusched_policy *policy)
{
    gpusched_status status = policy_resolve(policy);
    if (*policy != GPUSCHED_POLICY_STATIC && *policy != GPUSCHED_POLICY_WEIGHTED)
        *policy = GPUSCHED_POLICY_ADAPTIVE;
    return status;
}

static gpusched_status copy_options(const gpusched_domain_options *given,
                                    gpusched_domain_options *options)
{
    if (!given)
        return invalid("the options must not be NULL");
    gpusched_status status =
        sized_copy(options, sizeof *options, given, "GPUSCHED_DOMAIN_OPTIONS_INIT");
    if (status || (status = choose_policy(&options->policy)))
        return status;
    if (options->begin >= options->end || options->end > LARGEST_END)
        return invalid("a domain needs at least one number, all below 2^56, and [%" PRIu64
                       ", %" PRIu64 ") is not such a range",
                       options->begin, options->end);
    if (!(options->deadline >= 0))
        return invalid("the deadline must be 0 or more");
    if (options->grain == 0 || options->grain > options->end - options->begin)
        options->grain = options->grain ? options->end - options->begin : 1;
    return offsets_check((struct offsets){options->cost, options->cost_size}, options->begin,
                         options->end, "the cost");
}

/* ---- Opening ---- */

static uint64_t bytes_of_fields(const void *context, struct span slab)
{
    const gpusched_domain *domain = context;
    uint64_t bytes = 0;
    for (int i = 0; i < domain->field_count; i++) {
        const struct shape *shape = &domain->fields[i]->shape;
        if (__builtin_add_overflow(bytes, shape_bytes(shape, shape_stored(shape, slab)), &bytes))
            return UINT64_MAX;
    }
    return bytes;
}

static void describe(gpusched_domain *domain, gpusched_pool *pool,
                     const gpusched_domain_options *options)
{
    struct slabs *slabs = &domain->ranks.slabs;
    domain->problem = (struct problem){{(int64_t)options->begin, (int64_t)options->end},
                                       (int64_t)options->grain,
                                       {options->cost, options->cost_size},
                                       bytes_of_fields,
                                       domain};
    domain->policy = options->policy;
    domain->repeatable = options->repeatable;
    domain->timing_stride = 1;
    domain->timed_iterations = pool->trace != NULL;
    slabs->pool = pool;
    slabs->deadline = options->deadline > 0 ? options->deadline : pool->deadline;
    slabs->began = clock_now();
}

static gpusched_status find_stride(gpusched_domain *domain)
{
    struct ranks *ranks = &domain->ranks;
    int workers[ranks->transport.ranks];
    workers[ranks->transport.rank] = ranks->slabs.pool->devices.count;
    gpusched_status status = ranks_gather(ranks, workers, sizeof *workers);
    for (int rank = 0; rank < ranks->transport.ranks && !status; rank++)
        ranks->stride = workers[rank] > ranks->stride ? workers[rank] : ranks->stride;
    ranks->slab_count = domain->balance.count = ranks->stride * ranks->transport.ranks;
    return status;
}

static gpusched_status allocate(gpusched_domain *domain)
{
    struct ranks *ranks = &domain->ranks;
    size_t count = (size_t)ranks->slab_count + 1;
    size_t size = (size_t)ranks->slabs.pool->devices.count * sizeof(struct slab);
    bool obtained = (ranks->borders = calloc(count, sizeof(int64_t))) &&
                    (domain->proposed = calloc(count, sizeof(int64_t))) &&
                    (domain->previous = calloc(count, sizeof(int64_t))) &&
                    (domain->shares = calloc(count, sizeof(struct share))) &&
                    (domain->balance.rates = calloc(count, sizeof(double))) &&
                    (domain->balance.earlier_rates = calloc(count, sizeof(double))) &&
                    (domain->piece = calloc(1, PIECE_BYTES)) &&
                    (ranks->slabs.items = aligned_alloc(_Alignof(struct slab), size));
    return obtained ? GPUSCHED_OK : out_of_memory();
}

static void enlist(gpusched_domain *domain, int worker)
{
    struct ranks *ranks = &domain->ranks;
    struct slab *slab = memset(&ranks->slabs.items[worker], 0, sizeof *slab);
    struct device *device = slab->device = ranks->slabs.pool->devices.items[worker];
    slab->all = &ranks->slabs;
    slab->index = ranks->transport.rank * ranks->stride + worker;
    if (ranks->transport.spare) {
        slab->report.outcome = GPUSCHED_WORKER_UNUSED;
    } else if (device_is_retired(device)) {
        slab->report.outcome = device->outcome;
        memcpy(slab->error, device->error, sizeof slab->error);
    }
    domain->kinds |= (unsigned)slab_works(slab) << device->worker.kind;
    domain->shares[slab->index].weight =
        domain->policy == GPUSCHED_POLICY_STATIC ? 1 : device->nominal;
    ranks->slabs.count++;
}

/* Streams wait for each other only where they can, and where one card's failure need not be
 * outlived: a stream that waits for a hung card hangs too. A slab that waits long looks for a lost
 * card among the others, which it must not do in a partition: that is for one thread at a time. */
static bool needs_host_order(const gpusched_domain *domain)
{
    const struct slabs *slabs = &domain->ranks.slabs;
    const struct device *first = slabs->items->device;
    bool guarded = domain->repeatable || slabs->deadline > 0;
    for (int i = 0; i < slabs->count; i++)
        guarded |= slabs->items[i].device->is_partition;
    for (int i = 1; i < slabs->count; i++) {
        const struct device *other = slabs->items[i].device;
        if (other->backend != first->backend || !first->backend->shares_events ||
            (guarded && other->card != first->card))
            return true;
    }
    return domain->ranks.transport.ranks > 1;
}

static gpusched_status open_slab(struct slab *slab, void *context)
{
    (void)context;
    return slab_sift(slab, slab_open(slab));
}

static gpusched_status open_slabs(gpusched_domain *domain)
{
    struct slabs *slabs = &domain->ranks.slabs;
    gpusched_status status = allocate(domain);
    if (status)
        return status;
    for (int i = 0; i < slabs->pool->devices.count; i++)
        enlist(domain, i);
    slabs->host_ordered = needs_host_order(domain);
    return slabs_each(slabs, open_slab, NULL);
}

static gpusched_status fill(gpusched_domain *domain, const gpusched_domain_options *options)
{
    struct ranks *ranks = &domain->ranks;
    const struct setting shared[] = {{"begin", options->begin},
                                     {"end", options->end},
                                     {"grain", options->grain},
                                     {"policy", options->policy},
                                     {"repeatable", options->repeatable != 0},
                                     {"use of a cost", options->cost != NULL}};
    gpusched_status status = ranks_compare(ranks, "domain", shared, sizeof shared / sizeof *shared);
    if (status || (status = find_stride(domain)) ||
        (status = ranks_vote(ranks, open_slabs(domain), &domain->kinds)) ||
        (status = ranks_drain(ranks, GPUSCHED_OK)) || (status = recut_survey(domain, false)) ||
        (status = recut_propose(domain)))
        return status;
    return recut_move(domain);
}

static void empty(gpusched_domain *domain)
{
    struct slabs *slabs = &domain->ranks.slabs;
    if (slabs->count > 0)
        slabs_drain_for_good(slabs);
    for (int i = 0; i < domain->field_count; i++)
        field_free(domain->fields[i]);
    for (int i = 0; i < domain->reduction_count; i++)
        reduction_free(domain->reductions[i]);
    for (struct slab *slab = slabs->items; slab && slab < slabs->items + slabs->count; slab++) {
        void *before = device_visit(slab->device);
        slab_close(slab);
        device_leave(slab->device, before);
    }
    void *lists[] = {domain->fields,
                     domain->reductions,
                     domain->shares,
                     domain->proposed,
                     domain->previous,
                     domain->balance.rates,
                     domain->balance.earlier_rates,
                     domain->piece,
                     domain->parameters,
                     domain->ranks.borders,
                     slabs->items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
    pthread_mutex_destroy(&slabs->lock);
    free(domain);
}

static gpusched_status open_locked(gpusched_pool *pool, const gpusched_domain_options *given,
                                   const struct transport *transport, gpusched_domain **opened)
{
    gpusched_domain_options options = {0};
    gpusched_domain *domain = calloc(1, sizeof *domain);
    gpusched_status status = domain ? copy_options(given, &options) : out_of_memory();
    if ((status = transport->agree(transport->context, status)) || !domain) {
        free(domain);
        return status;
    }
    domain->ranks.transport = *transport;
    pthread_mutex_init(&domain->ranks.slabs.lock, NULL);
    describe(domain, pool, &options);
    if (!ranks_break(&domain->ranks, fill(domain, &options))) {
        *opened = domain;
        return GPUSCHED_OK;
    }
    struct ranks failed = domain->ranks;
    empty(domain);
    return ranks_status(&failed);
}

gpusched_status domain_open(gpusched_pool *pool, const gpusched_domain_options *options,
                            const struct transport *transport, gpusched_domain **domain)
{
    if (!domain)
        return invalid("there is nowhere to store the domain");
    *domain = NULL;
    struct pool_lock lock;
    gpusched_status status = pool_lock(pool, &lock);
    if (status)
        return status;
    status = open_locked(lock.pool, options, transport, domain);
    pool_unlock(&lock);
    return status;
}

gpusched_status gpusched_domain_open(gpusched_pool *pool, const gpusched_domain_options *options,
                                     gpusched_domain **domain)
{
    return domain_open(pool, options, &no_transport, domain);
}

void gpusched_domain_close(gpusched_domain *domain)
{
    struct pool_lock lock;
    if (!domain || pool_lock(domain->ranks.slabs.pool, &lock))
        return;
    empty(domain);
    if (lock.pool->trace)
        trace_flush(lock.pool->trace);
    pool_unlock(&lock);
}

/* ---- Slabs ---- */

gpusched_status gpusched_domain_part(const gpusched_domain *domain, int worker, uint64_t *begin,
                                     uint64_t *end)
{
    if (!domain || !begin || !end)
        return invalid("the domain, begin and end must not be NULL");
    const struct ranks *ranks = &domain->ranks;
    if (worker < -1 || worker >= ranks->slabs.count)
        return invalid("the pool has no worker %d", worker);
    struct span span = worker < 0 ? rank_span(ranks, ranks->borders, ranks->transport.rank)
                                  : ranks->slabs.items[worker].span;
    *begin = (uint64_t)span.first;
    *end = (uint64_t)span.end;
    return GPUSCHED_OK;
}

static gpusched_status check_weights(const gpusched_domain *domain, const double *weights)
{
    if (!weights)
        return invalid("the weights must not be NULL");
    for (int i = 0; i < domain->ranks.slabs.count; i++)
        if (weights[i] != 0 && !(weights[i] >= 1e-30 && weights[i] <= 1e30))
            return invalid("weight %d is %g, and must be 0 or from 1e-30 to 1e30", i, weights[i]);
    return GPUSCHED_OK;
}

static gpusched_status share_by(gpusched_domain *domain, const double *weights)
{
    struct slabs *slabs = &domain->ranks.slabs;
    gpusched_status status = ranks_drain(&domain->ranks, check_weights(domain, weights));
    if (status)
        return status;
    struct share *own = &domain->shares[slabs->items->index], before[slabs->count];
    memcpy(before, own, sizeof before);
    for (int i = 0; i < slabs->count; i++)
        own[i].weight = weights[i];
    if (!(status = recut_survey(domain, true)) && !(status = recut_propose(domain)) &&
        !(status = recut_move(domain)))
        return GPUSCHED_OK;
    memcpy(own, before, sizeof before);
    return status == GPUSCHED_ERROR_NO_DEVICE ? invalid("every worker's weight is 0") : status;
}

gpusched_status gpusched_domain_set_weights(gpusched_domain *domain, const double *weights)
{
    struct pool_lock lock;
    gpusched_status status = domain_lock(domain, &lock);
    if (status)
        return status;
    status = share_by(domain, weights);
    pool_unlock(&lock);
    return status;
}

gpusched_status gpusched_domain_wait(gpusched_domain *domain)
{
    struct pool_lock lock;
    gpusched_status status = domain_lock(domain, &lock);
    if (status)
        return status;
    status = ranks_drain(&domain->ranks, GPUSCHED_OK);
    pool_unlock(&lock);
    return status;
}
