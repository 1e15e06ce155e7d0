#include "plan.h"

#include <math.h>

const struct wheel wheels[WHEELS] = {{30, 8, 0, 0, 8, 1},
                                     {210, 48, 8, 1, 48, 1},
                                     {2310, 480, 8 + 48, 2, 480, 1},
                                     {30030, 5760, 8 + 48 + 480, 3, 5760, 1}};

/* A tier ends where a prime has this many multiples in a strip. */
static const double SMALL_HITS = 4500, LOWER_HITS = 300, MEDIUM_HITS = 30, TABLE_HITS = 0.2;
/* Sorted hits are cheaper, so the table ends sooner. */
static const double SORTED_TABLE_HITS = 0.35;
/* The hits that a page has for a bin, on average. One in 200 then finds the bin full. */
static const double BIN_FILL = 84;
/* A hits bitmap is not worth its fixed cost for only a few huge primes. */
static const double TABLE_REACH = 2;

/* Cycles of one multiprocessor, as measured on Hopper: for a strip, each of its bits and each prime
 * in it; for an entry, a huge prime's multiple, a huge prime in one window, and a launch. */
static const double STRIP_CYCLES = 6000, BIT_CYCLES = 0.066, PRIME_CYCLES = 0.62;
static const double ENTRY_CYCLES = 1, HIT_CYCLES = 2.6, ROOT_CYCLES = 1, LAUNCH_CYCLES = 20000;
static const double SORTED_HIT_CYCLES = 1, SORTED_ROOT_CYCLES = 1.1;

uint32_t integer_root(uint64_t number)
{
    uint64_t root = lesser((uint64_t)sqrt((double)number), UINT32_MAX);
    while (root * root > number)
        root--;
    while (root < UINT32_MAX && (root + 1) * (root + 1) <= number)
        root++;
    return (uint32_t)root;
}

/* Dusart's upper bound on the number of primes. */
static double most_primes_up_to(double limit)
{
    return limit < 2 ? 0 : limit / log(limit) * (1 + 1.2762 / log(limit));
}

void plan_table(struct geometry *geometry)
{
    double bits = geometry->most_rows * ROW_BITS;
    double limit = bits / (geometry->bins ? SORTED_TABLE_HITS : TABLE_HITS);
    geometry->table_limit = (uint32_t)fmin(TABLE_LIMIT, limit) & ~1U;
    geometry->table_reach = (uint32_t)fmin(TABLE_LIMIT, TABLE_REACH * (bits / TABLE_HITS));
}

bool plan_has_hits(const struct geometry *geometry, uint64_t end)
{
    return end > 0 && integer_root(end - 1) >= geometry->table_reach;
}

uint32_t plan_stride(uint64_t largest)
{
    return (uint32_t)most_primes_up_to((double)largest) + 4;
}

uint64_t plan_roots_span(const struct geometry *geometry, uint64_t end)
{
    uint64_t root = integer_root(end - 1);
    return root > geometry->table_limit ? root + 1 - geometry->table_limit : 0;
}

static uint32_t window_rows(const struct geometry *geometry, const struct wheel *wheel)
{
    uint64_t rows = greater(1, geometry->window_bytes / (wheel->classes * ROW_BYTES));
    return (uint32_t)lesser(rows, UINT32_MAX / (wheel->size * ROW_BITS));
}

uint64_t plan_window_span(const struct geometry *geometry, const struct wheel *wheel, uint64_t span)
{
    uint64_t rows = rows_of(wheel, span);
    uint64_t windows = divide_up(rows, window_rows(geometry, wheel));
    return divide_up(rows, windows) * ROW_BITS * wheel->size;
}

/* Tiers only set the speed, so rough places will do. Warps take the medium primes 32 at a time. */
static uint32_t tier_end(uint32_t start, uint32_t batch, double prime)
{
    double place = most_primes_up_to(prime) - 16;
    return start + (uint32_t)fmax(0, (place - start) / batch + 0.5) * batch;
}

static void set_tiers(struct pass *pass)
{
    double bits = (double)pass->rows * ROW_BITS;
    pass->small_end = tier_end(4, 1, bits / SMALL_HITS);
    pass->lower_end = tier_end(pass->small_end, MEDIUM_STREAMS, bits / LOWER_HITS);
    pass->medium_end = tier_end(pass->lower_end, WARP, bits / MEDIUM_HITS);
}

/* By Mertens' theorem. */
static double hits_a_bit(const struct geometry *geometry, uint64_t end)
{
    return fmax(0, log(log(integer_root(end) + 2.0) / log(geometry->table_limit)));
}

/* In a short window most huge primes have no hit, and there is little to sort. */
static bool is_sorted(const struct geometry *geometry, uint64_t end, uint64_t span)
{
    return geometry->bins && span >= integer_root(end) / 4;
}

struct sorting plan_sorting(const struct geometry *geometry, const struct wheel *wheel,
                            struct range window)
{
    uint64_t span = window.end - window.begin, rows = rows_of(wheel, span) * wheel->classes;
    if (!is_sorted(geometry, window.end, span))
        return (struct sorting){0};
    uint64_t tile_rows = divide_up(rows, geometry->bins);
    double turns = (double)span / wheel->size;
    double tile_bits = turns / (double)rows_of(wheel, span) * (double)tile_rows;
    uint64_t pages = (uint64_t)(tile_bits * hits_a_bit(geometry, window.end) / BIN_FILL) + 1;
    pages = greater(pages, geometry->multiprocessors);
    pages = lesser(pages, geometry->sorted_bytes / PAGE_BIN_BYTES / geometry->bins);
    return (struct sorting){(uint32_t)tile_rows, (uint32_t)pages};
}

size_t plan_sorted_bytes(const struct geometry *geometry, size_t bitmap_bytes, uint64_t end)
{
    uint64_t tile_rows = divide_up(bitmap_bytes / ROW_BYTES, geometry->bins);
    double pages = (double)tile_rows * ROW_BITS * hits_a_bit(geometry, end) / BIN_FILL;
    return greater((uint64_t)pages + 1, geometry->multiprocessors) * geometry->bins *
           PAGE_BIN_BYTES;
}

static double hits_cycles(const struct geometry *geometry, const struct wheel *wheel, uint64_t end,
                          uint64_t span)
{
    double hits = (double)span / wheel->size * wheel->classes * hits_a_bit(geometry, end);
    double windows = (double)divide_up(rows_of(wheel, span), window_rows(geometry, wheel));
    double roots = most_primes_up_to(integer_root(end)) - most_primes_up_to(geometry->table_limit);
    double cycles = is_sorted(geometry, end, span)
                        ? hits * SORTED_HIT_CYCLES + windows * roots * SORTED_ROOT_CYCLES
                        : hits * HIT_CYCLES + windows * roots * ROOT_CYCLES;
    return cycles / geometry->multiprocessors;
}

static struct pass plan_on_wheel(const struct geometry *geometry, const struct wheel *wheel,
                                 uint64_t begin, uint64_t span)
{
    struct pass pass = {
        .wheel = wheel, .has_hits = plan_has_hits(geometry, begin + span), .cycles = INFINITY};
    pass.prime_limit = pass.has_hits ? geometry->table_limit : geometry->table_reach;
    pass.stride = plan_stride(lesser(integer_root(begin + span), pass.prime_limit));
    uint64_t most_segments = lesser(geometry->entry_capacity / pass.stride, MOST_SEGMENTS);
    uint64_t capacity = most_segments * geometry->most_rows, all_rows = rows_of(wheel, span);
    if (pass.has_hits)
        capacity = lesser(capacity, geometry->hits_bytes / (wheel->classes * ROW_BYTES));
    if (geometry->pass_bytes)
        capacity = lesser(capacity, geometry->pass_bytes / (wheel->classes * ROW_BYTES));
    /* Tuplets and gaps take many passes a chunk, and a part of a segment would halve their strips.
     */
    if ((geometry->pass_bytes || wheel->members > 1) && capacity > geometry->most_rows)
        capacity -= capacity % geometry->most_rows;
    if (capacity == 0)
        return pass;
    uint64_t passes = divide_up(all_rows, capacity), rows = divide_up(all_rows, passes);
    pass.span = lesser(span, rows * ROW_BITS * wheel->size);

    /* More and shorter strips are free while they fill up the last wave of blocks. */
    uint64_t waves =
        divide_up(divide_up(rows, geometry->most_rows) * wheel->strips, geometry->multiprocessors);
    uint64_t segments = lesser(waves * geometry->multiprocessors / wheel->strips, most_segments);
    pass.rows = (uint32_t)divide_up(rows, segments);
    pass.segments = (uint32_t)divide_up(rows, pass.rows);

    double strip = STRIP_CYCLES + wheel->members * (BIT_CYCLES * pass.rows * ROW_BITS +
                                                    PRIME_CYCLES * pass.stride);
    double entries = ENTRY_CYCLES * pass.stride * pass.segments / geometry->multiprocessors;
    pass.cycles = (double)passes * ((double)waves * strip + entries + LAUNCH_CYCLES);
    if (pass.has_hits)
        pass.cycles += hits_cycles(geometry, wheel, begin + span, span);
    return pass;
}

struct pass plan_pass(const struct geometry *geometry, uint64_t begin, uint64_t span,
                      const struct wheel *widest)
{
    return plan_pass_among(geometry, begin, span, wheels, widest);
}

struct pass plan_pass_among(const struct geometry *geometry, uint64_t begin, uint64_t span,
                            const struct wheel *narrowest, const struct wheel *widest)
{
    struct pass best = plan_on_wheel(geometry, narrowest, begin, span);
    for (const struct wheel *wheel = narrowest + 1; wheel <= widest; wheel++) {
        struct pass pass = plan_on_wheel(geometry, wheel, begin, span);
        if (pass.cycles < best.cycles)
            best = pass;
    }
    set_tiers(&best);
    return best;
}
