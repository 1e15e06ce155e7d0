/* GPU workers: fitting the sieve to a card, and what the scheduler should expect of it. */
#include "constellations.h"
#include "primes/arithmetic.h"
#include "primes/cost.h"
#include "primes/gather.h"

#include <stdlib.h>

enum { ALIGNMENT = 256, LISTED_SPAN = 1 << 24, MOST_LISTED_ENDS = 1 << 20 };
enum { ENTRY_BYTES = 32 << 20, LEAST_WINDOW_BYTES = 8 << 20 };
static const double WINDOW_PART_OF_CACHE = 0.5;

/* The estimated time of the longest chunk. A display's watchdog ends a kernel after about two
 * seconds, so there the limit leaves room for a bad estimate. */
static const double CHUNK_SECONDS = 1, WATCHED_CHUNK_SECONDS = 0.2;
/* A multiprocessor's cycles for one trial division: with all threads busy, and as one thread waits.
 */
static const double DIVISION_CYCLES = 1.5, DIVISION_LATENCY_CYCLES = 300;

/* How a card gathers each thing. */
static const struct method {
    unsigned gathers;
    void (*search)(struct sieve *sieve, struct range range, const gpusched_chunk *chunk);
    uint32_t overlap; /* how many numbers before a chunk it may sieve too */
    /* What it costs beyond sieving, where that matters. */
    double (*cycles)(const gpusched_primes_query *query, const struct wheel *wheel, uint64_t span);
} methods[] = {
    {GATHER_COUNT | GATHER_SUM | GATHER_LIST, sieve_primes, 2, NULL},
    {GATHER_TRIAL, sieve_by_trial, 2, NULL},
    {GATHER_TUPLETS, sieve_tuplets, TUPLET_OVERLAP, NULL},
    {GATHER_GAPS, sieve_gaps, GAP_OVERLAP, gap_cycles},
};

static const struct method *method_of(const gpusched_primes_query *query)
{
    const struct method *method = methods;
    while (!(method->gathers & gathering_of(query)->gather))
        method++;
    return method;
}

/* What a card, or a partition of one, has to offer. */
struct limits {
    double hertz, chunk_seconds;
    uint32_t shared_bytes;
    size_t memory_bytes; /* that it may take */
    double part;         /* of the card */
};

static uint64_t query_span(const gpusched_primes_query *query)
{
    return end_of(query) - (query->start & ~UINT64_C(1));
}

struct timing {
    int device;
    double hertz;
    bool has_watchdog;
};

/* The driver takes 0.6 ms over these two, as long as a count to 1e10 runs. A thread mostly keeps
 * its card from run to run, and so asks once. */
static struct timing timing_of(struct module *module)
{
    static _Thread_local struct timing last = {.device = -1};
    if (last.device != module->worker->device) {
        last.hertz = 1e3 * fmax(1, module_attribute(module, CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
        last.has_watchdog = module_attribute(module, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
        last.device = module->status ? -1 : module->worker->device;
    }
    return last;
}

/* Partitions set up at the same time, so each takes only its part of the cache and of spare
 * memory. */
static struct limits inspect(struct sieve *sieve)
{
    struct module *module = &sieve->module;
    const gpusched_primes_query *query = sieve->query;
    double part = (double)module->worker->multiprocessors /
                  fmax(1, module_attribute(module, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    struct timing timing = timing_of(module);
    struct limits limits = {
        .hertz = timing.hertz,
        .chunk_seconds = timing.has_watchdog ? WATCHED_CHUNK_SECONDS : CHUNK_SECONDS,
        .shared_bytes =
            module_attribute(module, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .memory_bytes = (size_t)(0.9 * (double)module_free_memory(module)),
        .part = part};
    if (query->memory_limit)
        limits.memory_bytes = lesser(limits.memory_bytes, query->memory_limit);
    size_t strip_bytes = query->shared_memory_limit
                             ? lesser(limits.shared_bytes, query->shared_memory_limit)
                             : limits.shared_bytes;
    double cache = part * module_attribute(module, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    uint32_t rows = (uint32_t)(strip_bytes / ROW_BYTES) - SPARE_ROWS;
    sieve->geometry = (struct geometry){
        .multiprocessors = (uint32_t)module->worker->multiprocessors,
        .most_rows = rows,
        .window_bytes = greater(LEAST_WINDOW_BYTES, (size_t)(WINDOW_PART_OF_CACHE * cache))};
    plan_table(&sieve->geometry);
    return limits;
}

/* Takes the next `bytes` of the worker's one allocation. */
static void *carve(const struct sieve *sieve, size_t *used, size_t bytes)
{
    size_t offset = *used;
    *used += divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    return sieve->memory ? sieve->memory + offset : NULL;
}

/* Returns the bytes needed, and once they are allocated points each part at its place. */
static size_t lay_out(struct sieve *sieve, uint64_t listed_span)
{
    const struct geometry *geometry = &sieve->geometry;
    uint64_t bitmap_span =
        greater(listed_span + 1, table_span(&sieve->geometry, end_of(sieve->query)));
    size_t used = 0;
    sieve->residues = carve(sieve, &used, RESIDUE_ROOM * sizeof *sieve->residues);
    sieve->seeds = carve(sieve, &used, SEED_ROOM * sizeof *sieve->seeds);
    sieve->bitmap = carve(sieve, &used, bitmap_bytes(wheels, bitmap_span));
    sieve->block_sizes = carve(sieve, &used, LIST_BLOCKS * sizeof *sieve->block_sizes);
    sieve->listing = carve(sieve, &used, sieve->listing_bytes);
    if (sieve->query->kernel == GPUSCHED_PRIMES_TRIAL)
        return used;
    uint64_t roots_span = plan_roots_span(geometry, end_of(sieve->query));
    sieve->patterns = carve(sieve, &used, PATTERN_WORDS * sizeof *sieve->patterns);
    sieve->table = carve(sieve, &used, table_bytes(&sieve->geometry, end_of(sieve->query)));
    sieve->lengths = carve(sieve, &used, MOST_SEGMENTS * sizeof *sieve->lengths);
    sieve->roots = carve(sieve, &used, bitmap_bytes(wheels, roots_span));
    sieve->entries = carve(sieve, &used, geometry->entry_capacity * sizeof *sieve->entries);
    sieve->hits = carve(sieve, &used, geometry->hits_bytes);
    sieve->pass_bitmap = carve(sieve, &used, pass_bitmap_bytes(geometry));
    if (!geometry->bins)
        return used;
    size_t huge_primes = plan_stride(geometry->table_limit + roots_span);
    sieve->huge_primes = carve(sieve, &used, huge_primes * sizeof *sieve->huge_primes);
    sieve->huge_primes_bytes = carve(sieve, &used, sizeof *sieve->huge_primes_bytes);
    sieve->sorted = carve(sieve, &used, geometry->sorted_bytes);
    return used;
}

/* The bitmap that lets the longest useful pass run at once. */
static size_t wanted_bitmap_bytes(const struct sieve *sieve, uint64_t longest_chunk)
{
    const struct wheel *widest = &sieve->wheels[WHEELS - 1];
    uint64_t segment = (uint64_t)sieve->geometry.most_rows * ROW_BITS * widest->size;
    /* A tuplet's segment has few classes, and it takes several to keep the multiprocessors busy. */
    uint64_t useful = segment * (wheels[WHEELS - 1].classes / widest->classes);
    uint64_t span = lesser(lesser(longest_chunk, useful) + sieve->method->overlap, useful);
    /* A twelfth more lets the next smaller wheel take the same span in one pass. */
    return lesser(bitmap_bytes(sieve->wheels, span), bitmap_bytes(widest, span + span / 12));
}

/* Hits are sorted where that makes the windows no shorter, the chunks repay listing the huge
 * primes, and there is memory for it beside the longest passes. */
static void choose_bins(struct sieve *sieve, const struct limits *limits, uint64_t listed_span,
                        uint64_t longest_chunk)
{
    struct geometry *geometry = &sieve->geometry, in_cache = *geometry;
    uint64_t end = end_of(sieve->query);
    uint64_t tile_rows = (1 << HIT_BITS) / ROW_BITS - 1; /* a hit must reach the spare row too */
    size_t pass_bytes = wanted_bitmap_bytes(sieve, longest_chunk);
    geometry->bins = MOST_BINS;
    while (geometry->bins >= LEAST_BINS &&
           sorter_bytes(geometry->bins) > (geometry->most_rows + SPARE_ROWS) * ROW_BYTES)
        geometry->bins /= 2;
    geometry->window_bytes = geometry->bins * lesser(geometry->most_rows, tile_rows) * ROW_BYTES;
    plan_table(geometry);
    geometry->sorted_bytes =
        plan_sorted_bytes(geometry, lesser(geometry->window_bytes, pass_bytes), end);
    /* Room for a bitmap of hits, one of primes for gaps, and as much again to spare. */
    size_t bytes = lay_out(sieve, listed_span) + ENTRY_BYTES + 3 * pass_bytes;
    if (!plan_has_hits(geometry, end) || geometry->bins < LEAST_BINS ||
        geometry->window_bytes < in_cache.window_bytes || longest_chunk < integer_root(end) ||
        (double)bytes > limits->part * (double)limits->memory_bytes)
        *geometry = in_cache;
}

/* Starts from the least that works, and spends what memory is left on longer passes. */
static void fit_memory(struct sieve *sieve, const struct limits *limits, uint64_t listed_span,
                       uint64_t longest_chunk)
{
    size_t budget = limits->memory_bytes;
    struct geometry *geometry = &sieve->geometry;
    size_t has_hits = plan_has_hits(geometry, end_of(sieve->query));
    size_t has_pass_bitmap = sieve->query->min_gap > 0;
    size_t stride = table_bytes(&sieve->geometry, end_of(sieve->query)) / sizeof *sieve->table;
    size_t least_bitmap = (size_t)geometry->most_rows * LIST_CLASSES * ROW_BYTES;
    geometry->entry_capacity = stride;
    geometry->hits_bytes = has_hits * least_bitmap;
    geometry->pass_bytes = has_pass_bitmap * least_bitmap;
    size_t least = lay_out(sieve, listed_span) + 3 * ALIGNMENT;
    if (least > budget) {
        sieve->module.status = gpusched_fail(
            GPUSCHED_ERROR_MEMORY, "this range needs %zu MiB of the card's memory, and has %zu",
            (least >> 20) + 1, budget >> 20);
        return;
    }
    size_t spare = (size_t)(limits->part * (double)(budget - least));
    size_t entry_bytes = lesser(spare / 4, lesser(ENTRY_BYTES, stride * 4096));
    geometry->entry_capacity += entry_bytes / sizeof *sieve->entries;
    spare -= entry_bytes;
    spare -= has_pass_bitmap * spare / 256; /* pass_bitmap_bytes adds less than that */
    size_t more = lesser(spare / greater(1, has_hits + has_pass_bitmap),
                         wanted_bitmap_bytes(sieve, longest_chunk));
    geometry->hits_bytes += has_hits * more;
    geometry->pass_bytes += has_pass_bitmap * more;
}

static void advise_sieve(const struct sieve *sieve, const struct limits *limits,
                         uint64_t listed_span, gpusched_setup *setup)
{
    const struct geometry *geometry = &sieve->geometry;
    const struct wheel *narrowest = sieve->wheels,
                       *widest = narrowest + (listed_span ? 0 : WHEELS - 1);
    uint64_t segment = (uint64_t)geometry->most_rows * ROW_BITS * widest->size;
    uint64_t end = greater(end_of(sieve->query), 2 * ROW_BITS);
    uint64_t span = lesser(listed_span ? listed_span : segment, end);
    double least = plan_pass_among(geometry, end - ROW_BITS, ROW_BITS, narrowest, widest).cycles;
    struct pass pass = plan_pass_among(geometry, end - span, span, narrowest, widest);
    double cycles = pass.cycles;
    if (sieve->method->cycles)
        cycles += sieve->method->cycles(sieve->query, pass.wheel, span) / geometry->multiprocessors;
    setup->chunk_seconds = least / limits->hertz;
    setup->rate = (double)span * limits->hertz / cycles;
    setup->max_chunk = (uint64_t)(setup->rate * limits->chunk_seconds) + 1;
    setup->step = listed_span ? 0 : segment - sieve->method->overlap;
}

/* A thread's numbers run one after another, so the work unit too must fit a chunk's time. */
static void advise_trial(struct sieve *sieve, const struct limits *limits, gpusched_setup *setup)
{
    double cycles =
        limits->hertz * limits->chunk_seconds / divisions_per_number(sieve->query->stop);
    double longest =
        cycles / DIVISION_LATENCY_CYCLES * (limits->chunk_seconds < CHUNK_SECONDS ? 1 : 10);
    sieve->work_unit = (uint32_t)fmax(1, fmin(sieve->query->work_unit, longest));
    setup->max_chunk = (uint64_t)(cycles / DIVISION_CYCLES * sieve->geometry.multiprocessors) + 1;
}

static void tear_down(void *state)
{
    struct sieve *sieve = state;
    module_release(sieve->memory, sieve->pinned);
    module_unload(&sieve->module);
    free(sieve);
}

/* Sizes the listing, if there is one, and returns the longest chunk that it has room for. */
static uint64_t fit_listing(struct sieve *sieve)
{
    const gpusched_primes_query *query = sieve->query;
    uint64_t span = greater(query_span(query), 1);
    if (format_of(query) == FORMAT_NONE)
        return span;
    if (gathering_of(query)->lists_ends) {
        span = span_holding(query, span, MOST_LISTED_ENDS);
        sieve->listing_bytes = (size_t)most_constellations(query, span) * sizeof(struct ends);
    } else {
        span = lesser(LISTED_SPAN, span);
        sieve->listing_bytes = divide_up(most_listed_bytes(query, span), ALIGNMENT) * ALIGNMENT;
    }
    return span;
}

static void prepare_sieve(struct sieve *sieve, const struct limits *limits)
{
    module_allow_shared(&sieve->module, KERNEL_primes_sieve, limits->shared_bytes);
    if (sieve->geometry.bins) {
        module_allow_shared(&sieve->module, KERNEL_primes_sort_hits, limits->shared_bytes);
        module_allow_shared(&sieve->module, KERNEL_primes_mark_tiles, limits->shared_bytes);
    }
    /* Before any launch, since a copy from pageable memory may wait for the stream. */
    if (sieve->wheels != wheels) {
        module_allow_shared(&sieve->module, KERNEL_primes_tuplets, limits->shared_bytes);
        sieve_upload_tuplet_wheels(sieve);
    }
    sieve_build_tables(sieve);
}

static void prepare(struct sieve *sieve, gpusched_setup *setup)
{
    struct module *module = &sieve->module;
    const gpusched_primes_query *query = sieve->query;
    struct limits limits = inspect(sieve);
    uint64_t longest_chunk = fit_listing(sieve);
    /* A listing of primes is made from a bitmap of its whole chunk. */
    uint64_t listed_span =
        sieve->listing_bytes && !gathering_of(query)->lists_ends ? longest_chunk : 0;
    if (module->status)
        return;
    choose_bins(sieve, &limits, listed_span, longest_chunk);
    fit_memory(sieve, &limits, listed_span, longest_chunk);
    sieve->memory = module_allocate(module, lay_out(sieve, listed_span));
    if (sieve->listing_bytes)
        sieve->pinned = module_allocate_pinned(module, sieve->listing_bytes * (size_t)setup->slots);
    if (module->status)
        return;
    lay_out(sieve, listed_span);
    sieve_upload_constants(sieve);
    if (query->kernel == GPUSCHED_PRIMES_TRIAL) {
        advise_trial(sieve, &limits, setup);
    } else {
        prepare_sieve(sieve, &limits);
        advise_sieve(sieve, &limits, listed_span, setup);
    }
    if (sieve->listing_bytes)
        setup->max_chunk = lesser(setup->max_chunk, longest_chunk);
}

static int set_up(const gpusched_worker *worker, const gpusched_primes_query *query,
                  gpusched_setup *setup)
{
    struct sieve *sieve = calloc(1, sizeof *sieve);
    if (!sieve)
        return gpusched_fail(GPUSCHED_ERROR_MEMORY, "no memory to set up %s", worker->name);
    sieve->query = query;
    sieve->method = method_of(query);
    sieve->wheels = query->tuplet > 1 ? tuplet_wheels(query) : wheels;
    module_load(&sieve->module, worker);
    prepare(sieve, setup);
    gpusched_status status = sieve->module.status;
    if (status)
        tear_down(sieve);
    else
        setup->state = sieve;
    return (int)status;
}

static char *slot_listing(const gpusched_chunk *chunk)
{
    const struct sieve *sieve = chunk->state;
    return sieve->pinned + sieve->listing_bytes * (size_t)chunk->slot;
}

static const void *listing_of(const gpusched_chunk *chunk)
{
    return slot_listing(chunk);
}

static int search(const gpusched_chunk *chunk, struct range range)
{
    struct sieve *sieve = chunk->state;
    sieve->method->search(sieve, range, chunk);
    if (sieve->pinned)
        sieve_copy_listing(sieve, chunk->result, slot_listing(chunk));
    return (int)sieve->module.status;
}

const struct worker_kind cuda_worker = {.gathers = GATHER_COUNT | GATHER_SUM | GATHER_LIST |
                                                   GATHER_TRIAL | GATHER_TUPLETS | GATHER_GAPS,
                                        .setup = set_up,
                                        .search = search,
                                        .listing = listing_of,
                                        .teardown = tear_down};
