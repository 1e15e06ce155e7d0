#include "sieve.h"

#include <math.h>
#include <pthread.h>

enum { COPY_BLOCKS = 32 };

static uint32_t pattern_inverses[WHEELS][PATTERNS];

static void invert_wheels(void)
{
    for (int i = 0; i < WHEELS; i++) {
        pattern_inverses[i][0] = inverse_modulo(wheels[i].size, FIRST_PERIOD);
        pattern_inverses[i][1] = inverse_modulo(wheels[i].size, SECOND_PERIOD);
    }
}

void sieve_upload_constants(struct sieve *sieve)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, invert_wheels);
    const struct seeds *seeds = seeds_get();
    module_upload(&sieve->module, sieve->residues, seeds->residues, sizeof seeds->residues);
    module_upload(&sieve->module, sieve->seeds, seeds->primes, sizeof seeds->primes);
}

/* An odd beginning moves down to an even number, which is no prime. */
static struct lattice lattice_of(const struct sieve *sieve, const struct wheel *wheel,
                                 struct range range)
{
    uint64_t begin = range.begin & ~UINT64_C(1);
    return (struct lattice){.begin = begin,
                            .span = range.end - begin,
                            .residues = sieve->residues + wheel->first_residue,
                            .wheel = wheel->size,
                            .classes = wheel->classes,
                            .phase = (uint32_t)(begin % wheel->size)};
}

static struct shape plain_shape(uint64_t threads)
{
    return (struct shape){divide_up(threads, PLAIN_THREADS), 1, PLAIN_THREADS, 0};
}

static void mark_in_cache(struct sieve *sieve, const struct wheel *wheel, struct range window,
                          uint32_t *hits)
{
    struct shape shape = {sieve->geometry.multiprocessors, 1, HITS_THREADS, wheel->size};
    struct hits_arguments arguments = {
        lattice_of(sieve, wheel, window), hits,
        lattice_of(sieve, wheels, plan_roots(&sieve->geometry, window.end)), sieve->roots};
    module_launch(&sieve->module, KERNEL_primes_hits, shape, &arguments);
}

static uint32_t bits_for(uint32_t count)
{
    return 32 - (uint32_t)__builtin_clz(count - 1);
}

static void mark_through_bins(struct sieve *sieve, const struct wheel *wheel, struct range window,
                              uint32_t *hits, struct sorting sorting)
{
    uint32_t root = integer_root(window.end - 1), bins = sieve->geometry.bins;
    uint32_t half_wheel = wheel->size / 2, wheel_bits = bits_for(half_wheel);
    double first_logarithm = log(sieve->geometry.table_limit);
    struct bin_arguments arguments = {
        .window = lattice_of(sieve, wheel, window),
        .hits = hits,
        .rows = (uint32_t)rows_of(wheel, window.end - window.begin) * wheel->classes,
        .tile_rows = sorting.tile_rows,
        .row_shift = bits_for(ROW_BITS / bins),
        /* Granlund and Montgomery's, exact for dividends of 31 bits. */
        .turn_factor = (uint32_t)((UINT64_C(1) << (31 + wheel_bits)) / half_wheel + 1),
        .turn_shift = wheel_bits - 1,
        .minus_wheel = -wheel->size,
        .slot_step = 4 * (bins + 1),
        .primes = sieve->huge_primes,
        .primes_bytes = sieve->huge_primes_bytes,
        .root = root,
        .first_logarithm = (float)first_logarithm,
        .page_step = (float)(log(log(root) / first_logarithm) / sorting.pages),
        .sorted = sieve->sorted,
        .bins = bins,
        .pages = sorting.pages};
    struct shape sorters = {sieve->geometry.multiprocessors, 1, HITS_THREADS, sorter_bytes(bins)};
    struct shape tiles = {bins, 1, HITS_THREADS, (sorting.tile_rows + 1) * ROW_BYTES};
    module_launch(&sieve->module, KERNEL_primes_sort_hits, sorters, &arguments);
    module_launch(&sieve->module, KERNEL_primes_mark_tiles, tiles, &arguments);
}

/* Each window is zeroed just before it is marked, which brings a short one into the cache. */
static void mark_hits(struct sieve *sieve, const struct wheel *wheel, struct range range)
{
    uint64_t window_span = plan_window_span(&sieve->geometry, wheel, range.end - range.begin);
    for (uint32_t *hits = sieve->hits; range.begin < range.end;) {
        struct range window = {range.begin,
                               range.begin + lesser(window_span, range.end - range.begin)};
        size_t bytes = bitmap_bytes(wheel, window.end - window.begin);
        module_zero(&sieve->module, hits, bytes);
        if (plan_roots_span(&sieve->geometry, window.end) > 0) {
            struct sorting sorting = plan_sorting(&sieve->geometry, wheel, window);
            if (sorting.pages)
                mark_through_bins(sieve, wheel, window, hits, sorting);
            else
                mark_in_cache(sieve, wheel, window, hits);
        }
        hits += bytes / sizeof *hits;
        range.begin = window.end;
    }
}

struct sieve_arguments sieve_begin_pass(struct sieve *sieve, const uint32_t *table,
                                        const struct pass *pass, uint64_t begin)
{
    const struct wheel *wheel = pass->wheel;
    struct range part = {begin, begin + pass->span};
    const uint32_t *inverses = pattern_inverses[wheel->first_prime];
    struct sieve_arguments arguments = {.segments = {lattice_of(sieve, wheel, part), pass->segments,
                                                     pass->rows, table + wheel->first_prime,
                                                     sieve->entries, sieve->lengths, pass->stride,
                                                     pass->prime_limit},
                                        .patterns = sieve->patterns,
                                        .pattern_inverses = {inverses[0], inverses[1]},
                                        .half_wheel_inverse = inverse_modulo_word(wheel->size / 2),
                                        .small_end = pass->small_end,
                                        .lower_end = pass->lower_end,
                                        .medium_end = pass->medium_end,
                                        .hits = pass->has_hits ? sieve->hits : NULL,
                                        .sum = sieve->query->sum};
    if (pass->has_hits)
        mark_hits(sieve, wheel, part);
    module_launch(&sieve->module, KERNEL_primes_entries, plain_shape(pass->stride),
                  &arguments.segments);
    return arguments;
}

struct shape sieve_shape(const struct pass *pass)
{
    return (struct shape){pass->wheel->strips, pass->segments, SIEVE_THREADS,
                          (pass->rows + SPARE_ROWS) * ROW_BYTES};
}

static void run_passes(struct sieve *sieve, const uint32_t *table, struct range range,
                       uint32_t *bitmap, struct found *found)
{
    struct geometry geometry = sieve->geometry;
    geometry.pass_bytes = 0; /* `bitmap` has room for the whole range */
    for (range.begin &= ~UINT64_C(1); range.begin < range.end && !sieve->module.status;) {
        struct pass pass = plan_pass(&geometry, range.begin, range.end - range.begin,
                                     bitmap ? wheels : wheels + WHEELS - 1);
        struct sieve_arguments arguments = sieve_begin_pass(sieve, table, &pass, range.begin);
        arguments.bitmap = bitmap;
        arguments.found = found;
        module_launch(&sieve->module, KERNEL_primes_sieve, sieve_shape(&pass), &arguments);
        if (bitmap)
            bitmap += bitmap_bytes(pass.wheel, pass.span) / sizeof *bitmap;
        range.begin += pass.span;
    }
}

static void list_bitmap(struct sieve *sieve, const uint32_t *bitmap, struct range range,
                        enum format format, void *listing, uint64_t *bytes)
{
    struct list_arguments arguments = {
        lattice_of(sieve, wheels, range), bitmap, sieve->block_sizes, listing, bytes, format};
    struct shape shape = {lesser(rows_of(wheels, arguments.lattice.span), LIST_BLOCKS), 1,
                          LIST_ROW_WORDS, LIST_SHARED_BYTES};
    module_launch(&sieve->module, KERNEL_primes_measure, shape, &arguments);
    module_launch(&sieve->module, KERNEL_primes_list, shape, &arguments);
}

void sieve_build_tables(struct sieve *sieve)
{
    struct module *module = &sieve->module;
    module_launch(module, KERNEL_primes_patterns, plain_shape(PATTERN_WORDS),
                  &(struct pattern_arguments){sieve->patterns});
    module_zero(module, sieve->table, table_bytes(&sieve->geometry, end_of(sieve->query)));
    module_upload(module, sieve->table, seeds_get()->primes, WHEEL_PRIMES * sizeof *sieve->table);
    struct range table = {FIRST_SIEVED,
                          FIRST_SIEVED + table_span(&sieve->geometry, end_of(sieve->query))};
    run_passes(sieve, sieve->seeds, table, sieve->bitmap, NULL);
    list_bitmap(sieve, sieve->bitmap, table, FORMAT_U32, sieve->table + WHEEL_PRIMES, NULL);
    if (!plan_has_hits(&sieve->geometry, end_of(sieve->query)))
        return;
    struct range roots = plan_roots(&sieve->geometry, end_of(sieve->query));
    run_passes(sieve, sieve->table, roots, sieve->roots, NULL);
    if (sieve->geometry.bins)
        list_bitmap(sieve, sieve->roots, roots, FORMAT_U32, sieve->huge_primes,
                    sieve->huge_primes_bytes);
}

static uint32_t *bitmap_if_listing(const struct sieve *sieve)
{
    return sieve->pinned ? sieve->bitmap : NULL;
}

static void list_if_asked(struct sieve *sieve, struct range range, struct found *found)
{
    if (sieve->pinned)
        list_bitmap(sieve, sieve->bitmap, range, format_of(sieve->query), sieve->listing,
                    &found->bytes);
}

void sieve_primes(struct sieve *sieve, struct range range, const gpusched_chunk *chunk)
{
    run_passes(sieve, sieve->table, range, bitmap_if_listing(sieve), chunk->result);
    list_if_asked(sieve, range, chunk->result);
}

void sieve_by_trial(struct sieve *sieve, struct range range, const gpusched_chunk *chunk)
{
    struct trial_arguments arguments = {lattice_of(sieve, wheels, range), sieve->work_unit,
                                        bitmap_if_listing(sieve), chunk->result};
    uint64_t span = arguments.lattice.span;
    if (arguments.bitmap)
        module_zero(&sieve->module, arguments.bitmap, bitmap_bytes(wheels, span));
    uint64_t blocks = divide_up(span, (uint64_t)sieve->work_unit * TRIAL_THREADS);
    module_launch(&sieve->module, KERNEL_primes_trial, (struct shape){blocks, 1, TRIAL_THREADS, 0},
                  &arguments);
    list_if_asked(sieve, range, chunk->result);
}

void sieve_copy_listing(struct sieve *sieve, struct found *found, char *pinned)
{
    module_launch(&sieve->module, KERNEL_primes_copy, plain_shape(COPY_BLOCKS * PLAIN_THREADS),
                  &(struct copy_arguments){sieve->listing, pinned, &found->bytes});
}
