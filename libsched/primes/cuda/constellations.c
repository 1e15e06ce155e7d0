#include "constellations.h"

#include <math.h>
#include <pthread.h>

static struct ends_list list_of(const struct sieve *sieve, const gpusched_chunk *chunk)
{
    return (struct ends_list){chunk->result, (struct ends *)(void *)sieve->listing,
                              (uint32_t)(sieve->listing_bytes / sizeof(struct ends))};
}

static struct pass plan(const struct sieve *sieve, uint64_t begin, uint64_t end)
{
    return plan_pass_among(&sieve->geometry, begin, end - begin, sieve->wheels,
                           sieve->wheels + WHEELS - 1);
}

/* ---- Tuplets ---- */

/* By the number of primes. Each list holds the wheels' parts one after another. */
static struct tuplet_wheels {
    struct wheel wheels[WHEELS];
    uint32_t first_member[WHEELS];
    struct {
        uint16_t residues[ALL_CLASSES], members[ALL_CLASSES];
    } lists;
} tables[GPUSCHED_PRIMES_TUPLET_LIMIT + 1];

static bool can_begin_tuplet(uint32_t residue, uint32_t primes, uint32_t wheel)
{
    static const uint32_t factors[] = {2, 3, 5, 7, 11, 13};
    const uint8_t *offsets = tuplet_offsets(primes, residue);
    for (size_t f = 0; f < sizeof factors / sizeof *factors && wheel % factors[f] == 0; f++)
        for (uint32_t i = 0; i < primes; i++)
            if ((residue + offsets[i]) % factors[f] == 0)
                return false;
    return true;
}

/* Lists the members' residues strip by strip, and returns the number of strips. */
static uint32_t list_members(uint16_t *members, uint32_t primes, uint32_t wheel)
{
    uint32_t strips = 0;
    for (uint32_t residue = 1; residue < wheel; residue += 2) {
        if (!can_begin_tuplet(residue, primes, wheel))
            continue;
        for (uint32_t i = 0; i < primes; i++)
            *members++ = (uint16_t)((residue + tuplet_offsets(primes, residue)[i]) % wheel);
        strips++;
    }
    return strips;
}

/* Lists the residues that occur, in rising order, and puts their places in that list for the
 * members' residues. Returns how many there are. */
static uint32_t number_classes(uint16_t *residues, uint16_t *members, uint32_t member_count)
{
    uint16_t class_of[LARGEST_WHEEL / 2] = {0}, classes = 0;
    for (uint32_t i = 0; i < member_count; i++)
        class_of[members[i] / 2] = 1;
    for (uint32_t half = 0; half < LARGEST_WHEEL / 2; half++) {
        if (class_of[half]) {
            residues[classes] = (uint16_t)(2 * half + 1);
            class_of[half] = classes++;
        }
    }
    for (uint32_t i = 0; i < member_count; i++)
        members[i] = class_of[members[i] / 2];
    return classes;
}

static void compute_wheels(struct tuplet_wheels *table, uint32_t primes)
{
    for (uint32_t i = 0, residues = 0, members = 0; i < WHEELS; i++) {
        struct wheel *wheel = &table->wheels[i];
        *wheel = wheels[i];
        wheel->members = primes;
        wheel->strips = list_members(table->lists.members + members, primes, wheel->size);
        wheel->classes = number_classes(table->lists.residues + residues,
                                        table->lists.members + members, wheel->strips * primes);
        wheel->first_residue = ALL_CLASSES + residues;
        table->first_member[i] = 2 * ALL_CLASSES + members;
        residues += wheel->classes;
        members += wheel->strips * primes;
    }
}

const struct wheel *tuplet_wheels(const gpusched_primes_query *query)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct tuplet_wheels *table = &tables[query->tuplet];
    pthread_mutex_lock(&lock);
    if (!table->wheels->size)
        compute_wheels(table, (uint32_t)query->tuplet);
    pthread_mutex_unlock(&lock);
    return table->wheels;
}

void sieve_upload_tuplet_wheels(struct sieve *sieve)
{
    const struct tuplet_wheels *table = &tables[sieve->query->tuplet];
    module_upload(&sieve->module, sieve->residues + ALL_CLASSES, &table->lists,
                  sizeof table->lists);
}

void sieve_tuplets(struct sieve *sieve, struct range range, const gpusched_chunk *chunk)
{
    const struct tuplet_wheels *table = &tables[sieve->query->tuplet];
    uint64_t begin = range.begin - (range.begin - 2) % 30;
    while (begin < range.end && !sieve->module.status) {
        struct pass pass = plan(sieve, begin, range.end);
        struct tuplet_arguments arguments = {
            sieve_begin_pass(sieve, sieve->table, &pass, begin),
            sieve->residues + table->first_member[pass.wheel - table->wheels], pass.wheel->members,
            range.begin, list_of(sieve, chunk)};
        module_launch(&sieve->module, KERNEL_primes_tuplets, sieve_shape(&pass), &arguments);
        begin += pass.span;
    }
}

/* ---- Gaps ---- */

/* On the wider wheels the sieve also writes the rows by which its last segment passes the range.
 * Those are fewer than the segments: one for each full strip's worth, and one wave's more. */
size_t pass_bitmap_bytes(const struct geometry *geometry)
{
    if (!geometry->pass_bytes)
        return 0;
    return geometry->pass_bytes + geometry->pass_bytes / geometry->most_rows +
           (size_t)(wheels[WHEELS - 1].classes + geometry->multiprocessors) * ROW_BYTES;
}

static uint32_t cells_of(const gpusched_primes_query *query, const struct wheel *wheel)
{
    return (uint32_t)divide_up(wheel->size, greater(constellation_of(query).least_width / 2, 1));
}

/* High guesses, not measurements. For short gaps this is far more than the sieve takes, and a chunk
 * that was sized without it would pass its deadline. */
double gap_cycles(const gpusched_primes_query *query, const struct wheel *wheel, uint64_t span)
{
    const double empty_cell_cycles = 50, gap_found_cycles = 200;
    double cell = (double)wheel->size / cells_of(query, wheel);
    double empty_cells = (double)span / cell * exp(-cell / log((double)query->stop + 3));
    return empty_cells * empty_cell_cycles + most_constellations(query, span) * gap_found_cycles;
}

/* Each pass begins far enough back to see the whole of the gaps that end in its own part. */
void sieve_gaps(struct sieve *sieve, struct range range, const gpusched_chunk *chunk)
{
    uint32_t least = constellation_of(sieve->query).least_width;
    for (uint64_t own = greater(chunk->first, range.begin);
         own < range.end && !sieve->module.status;) {
        uint64_t begin = own - lesser(LONGEST_GAP, own - range.begin);
        begin -= begin % LARGEST_WHEEL;
        struct pass pass = plan(sieve, begin, range.end);
        struct sieve_arguments strips = sieve_begin_pass(sieve, sieve->table, &pass, begin);
        strips.bitmap = sieve->pass_bitmap;
        module_launch(&sieve->module, KERNEL_primes_sieve, sieve_shape(&pass), &strips);
        uint32_t cells = cells_of(sieve->query, pass.wheel);
        struct shape shape = {rows_of(pass.wheel, pass.span),
                              (uint32_t)divide_up(cells, CELLS_A_BLOCK), PLAIN_THREADS, 0};
        module_launch(&sieve->module, KERNEL_primes_gaps, shape,
                      &(struct gap_arguments){strips.segments.lattice, strips.bitmap, cells, least,
                                              range.begin, own, list_of(sieve, chunk)});
        own = begin + pass.span;
    }
}
