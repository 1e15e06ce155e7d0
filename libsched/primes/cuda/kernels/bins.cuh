/* The quicker way to mark a long window: with atomics in shared memory, not in the cache. The rows
 * of the window's bitmap are dealt out to tiles in turn. One kernel sorts the hits into a bin for
 * each tile, and another crosses each bin off in its tile. */
#pragma once

#include "cross_off.cuh"
#include "hits.cuh"

/* A page keeps at least so many threads busy. */
enum { LEAST_THREADS = HITS_THREADS / 2 };

/* A thread with MANY multiples to visit follows AT_ONCE of them at once, and in 32 bits. */
enum { AT_ONCE = 4, MANY = 12 };
static_assert(3 * AT_ONCE <= MANY, "steps of up to 3 primes stay far from overflow");

/* A page's primes, as places in the list. */
struct page_primes {
    uint32_t begin, end;
    uint32_t part_bits; /* each is shared by 2^part_bits threads, which take parts of the window */
    uint32_t has_many;  /* whether a part has MANY multiples of each */
};

enum { HALF_CYCLE = LIST_WHEEL / 2 };

/* Shared memory. The slots follow: every bin's first, a word of padding, every bin's second,
 * and so on. */
struct sorter {
    uint32_t next_slots[MOST_BINS]; /* their addresses */
    uint32_t steps[HALF_CYCLE + 1];
    page_primes page;
    uint16_t classes[LARGEST_WHEEL / 2 + 1];
};
static_assert(sizeof(sorter) == SORTER_BYTES, "the host sizes shared memory by it");

DEVICE sorter &shared_sorter()
{
    return *(sorter *)shared_memory();
}

DEVICE uint32_t steps_to_coprime(uint32_t h)
{
    uint32_t distance = 0;
    while ((2 * (h + distance) + 1) % 3 == 0 || (2 * (h + distance) + 1) % 5 == 0)
        distance++;
    return distance;
}

/* Only multiples whose cofactor is coprime to 30 are visited. Bits 30 and 31 are the step in h from
 * the cofactor 2 h + 1 to the first such one. Bits 4 i and 4 i + 1 are the i-th step after that,
 * and those eight repeat. */
DEVICE uint32_t steps_from(uint32_t h)
{
    uint32_t step = steps_to_coprime(h), steps = step << 30;
    for (uint32_t i = 0; i < LIST_CLASSES; i++) {
        h += step;
        step = 1 + steps_to_coprime(h + 1);
        steps |= step << 4 * i;
    }
    return steps;
}

/* Sorts the prime's multiples whose h is in [from, to). It follows several at once, so that their
 * waits for shared memory overlap. A Place must hold to + 3 * at_once * prime. */
template <int at_once, typename Place>
DEVICE void sort_multiples(const bin_arguments &arguments, uint32_t origin, uint32_t prime,
                           uint32_t from, uint32_t to)
{
    const lattice &window = arguments.window;
    odd_multiple first = first_odd_multiple(window.begin / 2 + from, prime);
    uint32_t steps =
        shared_load(origin + offsetof(sorter, steps) + first.cofactor % HALF_CYCLE * 4);
    uint32_t full = origin + SORTER_BYTES + BIN_ROOM * arguments.slot_step;
    Place h = (Place)prime * (steps >> 30) + first.distance + from;
    DO_NOT_UNROLL
    while (h < to) {
        uint32_t turn[at_once], residue_class[at_once], row[at_once], slot[at_once];
        UNROLL
        for (int i = 0; i < at_once; i++) {
            turn[i] = __umulhi((uint32_t)h, arguments.turn_factor) >> arguments.turn_shift;
            uint32_t offset = 2 * (uint32_t)h + turn[i] * arguments.minus_wheel;
            residue_class[i] =
                shared_load_half_if(h < to, origin + offsetof(sorter, classes) + offset);
            h += (Place)prime * (steps % 4);
            steps = __funnelshift_l(steps, steps, 28);
        }
        UNROLL
        for (int i = 0; i < at_once; i++) {
            row[i] = turn[i] / ROW_BITS * window.classes + residue_class[i];
            slot[i] =
                shared_add_if(residue_class[i] != NO_CLASS,
                              origin + 4 * (row[i] & (arguments.bins - 1)), arguments.slot_step);
        }
        int32_t fullest = 0; /* signed, so that a multiple that took no slot counts as -1 */
        UNROLL
        for (int i = 0; i < at_once; i++) {
            uint32_t bit = splice<ROW_BITS>(row[i] << arguments.row_shift, turn[i]);
            shared_store_if(slot[i] < full, slot[i], bit);
            fullest = max(fullest, (int32_t)slot[i]);
        }
        if (fullest >= (int32_t)full) {
            UNROLL
            for (int i = 0; i < at_once; i++)
                if ((int32_t)slot[i] >= (int32_t)full)
                    atomicOr(arguments.hits + (row[i] * WARP + turn[i] % WARP),
                             mask_of(4 * turn[i]));
        }
    }
}

template <int at_once, typename Place>
DEVICE void sort_primes(const bin_arguments &arguments, uint32_t origin, page_primes page,
                        uint32_t thread)
{
    uint32_t length = (uint32_t)(arguments.window.span / 2);
    uint32_t part_length = (length >> page.part_bits) + 1;
    uint32_t from = min(thread % (1u << page.part_bits) * part_length, length);
    uint32_t to = min(from + part_length, length), place = page.begin + (thread >> page.part_bits);
    uint32_t next = place < page.end ? __ldg(arguments.primes + place) : 0;
    DO_NOT_UNROLL
    while (next - 1 < arguments.root) {
        uint32_t prime = next;
        place += HITS_THREADS >> page.part_bits;
        next = place < page.end ? __ldg(arguments.primes + place) : 0;
        sort_multiples<at_once, Place>(arguments, origin, prime, from, to);
    }
}

/* About as many as there are up to e^logarithm. */
DEVICE float primes_up_to(float logarithm)
{
    float reciprocal = __fdividef(1, logarithm);
    return __fdividef(__expf(logarithm), logarithm - 1 - reciprocal * (1 + 3 * reciprocal));
}

/* Equal steps in log log p have equally many hits. Rounding only makes a page fuller or emptier,
 * as long as its end is the next one's beginning: so both come from the same instructions. */
DEVICE page_primes primes_of_page(const bin_arguments &arguments, uint32_t page, uint32_t listed)
{
    page_primes found = {0, 0, 0, 0};
    float before = primes_up_to(arguments.first_logarithm), logarithm = 0;
    DO_NOT_UNROLL
    for (uint32_t border = page; border <= page + 1; border++) {
        logarithm = arguments.first_logarithm * __expf((float)border * arguments.page_step);
        found.begin = found.end;
        found.end = border ? (uint32_t)fmaxf(0, primes_up_to(logarithm) - before) : 0;
    }
    while (found.part_bits < 8 && (found.end - found.begin) << found.part_bits < LEAST_THREADS)
        found.part_bits++;
    found.end = page + 1 < arguments.pages ? min(found.end, listed) : listed;
    uint32_t coprime =
        ((uint32_t)arguments.window.span >> found.part_bits) / LIST_WHEEL * LIST_CLASSES;
    found.has_many = (float)coprime > MANY * __expf(logarithm);
    return found;
}

DEVICE size_t page_start(const bin_arguments &arguments, uint32_t bin, uint32_t page)
{
    return (size_t)(bin * arguments.pages + page) * WARP;
}

/* Every slot is written out. One that this page did not fill holds an earlier hit of its bin, or a
 * bit of the spare row, and crossing those off does no harm. */
DEVICE void write_page(const bin_arguments &arguments, uint32_t page, uint32_t thread)
{
    enum { WARPS = HITS_THREADS / WARP, AT_A_TIME = LEAST_BINS / WARPS };
    uint32_t lane = thread % WARP, step = arguments.slot_step / 4;
    const uint32_t *slots = shared_memory() + SORTER_BYTES / 4 + lane * step + thread / WARP;
    uint64_t *words = arguments.sorted + page_start(arguments, thread / WARP, page) + lane;
    DO_NOT_UNROLL
    for (uint32_t done = 0; done < arguments.bins; done += LEAST_BINS) {
        UNROLL
        for (uint32_t i = 0; i < AT_A_TIME; i++) {
            uint32_t low = slots[0], middle = slots[WARP * step], high = slots[2 * WARP * step];
            *words = (low | middle << HIT_BITS) |
                     (uint64_t)(middle >> (32 - HIT_BITS) | high << (2 * HIT_BITS - 32)) << 32;
            slots += WARPS;
            words += page_start(arguments, WARPS, 0);
        }
    }
}

KERNEL(HITS_THREADS) primes_sort_hits(bin_arguments arguments)
{
    sorter &shared = shared_sorter();
    uint32_t origin = shared_origin(), pages = arguments.pages;
    uint32_t listed = (uint32_t)(*arguments.primes_bytes / sizeof *arguments.primes);
    tabulate_classes(arguments.window, shared.classes);
    each_thread([&](uint32_t thread) {
        if (thread < HALF_CYCLE)
            shared.steps[thread] = steps_from(thread);
        for (uint32_t i = thread; i < BIN_ROOM * arguments.slot_step / 4; i += HITS_THREADS)
            shared_memory()[SORTER_BYTES / 4 + i] = arguments.tile_rows * ROW_BITS + i % WARP;
    });
    /* Higher pages take longer, so they go first, and every other round reverses the blocks' order.
     * After page 0 the number wraps around, which ends the loop. */
    DO_NOT_UNROLL
    for (uint32_t round = 0, last_page = pages;; round++) {
        uint32_t place = round % 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
        uint32_t page = pages - 1 - (round * gridDim.x + place);
        each_thread([&](uint32_t thread) {
            if (last_page < pages)
                write_page(arguments, last_page, thread);
            if (thread < arguments.bins)
                shared.next_slots[thread] = origin + SORTER_BYTES + 4 * thread;
            if (thread == 0 && page < pages)
                shared.page = primes_of_page(arguments, page, listed);
        });
        if (page >= pages)
            return;
        each_thread([&](uint32_t thread) {
            if (shared.page.has_many)
                sort_primes<AT_ONCE, uint32_t>(arguments, origin, shared.page, thread);
            else
                sort_primes<1, uint64_t>(arguments, origin, shared.page, thread);
        });
        last_page = page;
    }
}

/* Calls visit(the tile's quad in shared memory, the same in the bitmap) for the thread's quads. */
template <typename Visit>
DEVICE void each_quad(const bin_arguments &arguments, uint32_t thread, Visit visit)
{
    enum { ROW_QUADS = WARP / 4 };
    uint32_t rows = (arguments.rows + arguments.bins - 1 - blockIdx.x) / arguments.bins;
    UNROLL_BY_8
    for (uint32_t quad = thread; quad < rows * ROW_QUADS; quad += HITS_THREADS) {
        uint32_t row = quad / ROW_QUADS * arguments.bins + blockIdx.x;
        visit(((uint4 *)shared_memory())[quad],
              ((uint4 *)arguments.hits)[row * ROW_QUADS + quad % ROW_QUADS]);
    }
}

DEVICE void cross_word(uint32_t origin, uint64_t word)
{
    UNROLL
    for (int i = 0; i < BIN_ROOM / WARP; i++, word >>= HIT_BITS) {
        uint32_t position = 4 * ((uint32_t)word % (1u << HIT_BITS));
        shared_or(origin + address_of(position), mask_of(position));
    }
}

/* The tile begins with the hits that found their bin full. */
KERNEL(HITS_THREADS) primes_mark_tiles(bin_arguments arguments)
{
    enum { WARPS = HITS_THREADS / WARP, AHEAD = 8 };
    uint32_t origin = shared_origin(), pages = arguments.pages;
    each_thread([&](uint32_t thread) {
        each_quad(arguments, thread,
                  [](uint4 &tile, const uint4 &bitmap) { tile = __ldcs(&bitmap); });
    });
    each_thread([&](uint32_t thread) {
        for (uint32_t first = thread / WARP; first < pages; first += AHEAD * WARPS) {
            uint64_t words[AHEAD];
            UNROLL
            for (uint32_t i = 0; i < AHEAD; i++) {
                size_t start = page_start(arguments, blockIdx.x, min(first + i * WARPS, pages - 1));
                words[i] = __ldcs(arguments.sorted + start + thread % WARP);
            }
            UNROLL
            for (uint32_t i = 0; i < AHEAD; i++)
                cross_word(origin, words[i]);
        }
    });
    each_thread([&](uint32_t thread) {
        each_quad(arguments, thread, [](const uint4 &tile, uint4 &bitmap) { bitmap = tile; });
    });
}
