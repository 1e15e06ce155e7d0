/* Crossing off the multiples of the table's primes in one class of one segment.
 *
 * A position is a bit's number times four, which puts its bank where a byte address has it.
 * Its column is the position over 32, plus the origin, which puts its row there. */
#pragma once

#include "arguments.h"

struct crossing {
    uint32_t origin, end; /* the addresses of the rows in use */
    const entry *entries;
    uint32_t wheel;
    uint32_t residue;          /* plus the wheel, if the class begins in the wheel's next turn */
    uint32_t residue_fraction; /* the residue over the wheel, in 2^-32, rounded up */
    uint32_t quotient_factor;  /* turns a multiple of the wheel into four times the quotient */
};

struct multiples {
    uint32_t prime;
    uint32_t position; /* of the first */
};

DEVICE uint32_t wrap(uint32_t value, uint32_t period)
{
    return min(value, value - period);
}

/* prime * cofactor lies in the class, and the phase carries its place into this segment. */
DEVICE multiples first_multiple(const crossing &sieve, entry packed)
{
    uint32_t prime = packed.prime_and_high >> 8, phase = packed.phase_and_low >> 8;
    uint32_t inverse = join_low_bytes(packed.prime_and_high, packed.phase_and_low);
    uint32_t cofactor = __umulhi(inverse * sieve.residue_fraction, sieve.wheel);
    uint32_t distance = prime * cofactor + (phase * sieve.wheel - sieve.residue);
    return {prime, wrap(distance * sieve.quotient_factor, 4 * prime)};
}

DEVICE uint32_t column_of(const crossing &sieve, uint32_t position)
{
    return sieve.origin + (position >> 5);
}

DEVICE uint32_t mask_of(uint32_t position)
{
    return __funnelshift_l(0, 1, position >> 7);
}

DEVICE void cross(const crossing &sieve, uint32_t position)
{
    shared_or(splice(column_of(sieve, position), position), mask_of(position));
}

enum { SMALL_STREAMS = 8, SMALL_PARTS = 32 / SMALL_STREAMS };

/* A warp on one prime. Every 1,024th multiple has the same bank and mask. */
DEVICE void cross_small(const crossing &sieve, multiples hit, uint32_t part, uint32_t lane)
{
    uint32_t address[SMALL_STREAMS], mask[SMALL_STREAMS], stride = hit.prime * ROW_BYTES;
    uint32_t position = hit.position + (part * SMALL_STREAMS * WARP + lane) * 4 * hit.prime;
    UNROLL
    for (int i = 0; i < SMALL_STREAMS; i++, position += stride) {
        address[i] = splice(column_of(sieve, position), position);
        mask[i] = mask_of(position);
    }
    DO_NOT_UNROLL
    while (address[SMALL_STREAMS - 1] < sieve.end) {
        UNROLL
        for (int i = 0; i < SMALL_STREAMS; i++) {
            shared_or(address[i], mask[i]);
            address[i] += stride;
        }
    }
    UNROLL
    for (int i = 0; i < SMALL_STREAMS - 1; i++) {
        if (address[i] >= sieve.end)
            break;
        shared_or(address[i], mask[i]);
    }
}

enum { MEDIUM_STREAMS = 4, MEDIUM_PARTS = WARP / MEDIUM_STREAMS };

/* A lane on one prime. It visits the banks in turn from `bank`, and as the lanes start in different
 * banks they never meet. */
template <int parts> DEVICE void cross_medium(const crossing &sieve, multiples hit, uint32_t bank)
{
    uint32_t prime = hit.prime, step = 4 * prime, lap = WARP * step;
    uint32_t inverse = prime * (2 - prime * prime) % WARP;
    uint32_t position = hit.position + (bank - hit.position / 4) * inverse % WARP * step;
    DO_NOT_UNROLL
    for (int part = 0; part < parts; part++) {
        uint32_t start[MEDIUM_STREAMS], column[MEDIUM_STREAMS], mask[MEDIUM_STREAMS];
        UNROLL
        for (int i = 0; i < MEDIUM_STREAMS; i++) {
            start[i] = position;
            column[i] = column_of(sieve, position);
            mask[i] = mask_of(position);
            position = wrap(position + inverse * step, lap);
        }
        DO_NOT_UNROLL
        for (uint32_t reach = sieve.origin + step; reach <= sieve.end; reach += step) {
            UNROLL
            for (int i = 0; i < MEDIUM_STREAMS; i++) {
                shared_or(splice(column[i], start[i]), mask[i]);
                column[i] += step;
                mask[i] = __funnelshift_l(mask[i], mask[i], prime);
            }
        }
        /* A stray multiple lands in the row after the last, which costs less than a branch. */
        UNROLL
        for (int i = 0; i < MEDIUM_STREAMS; i++)
            shared_or(splice(min(column[i], sieve.end), start[i]), mask[i]);
    }
}

/* A lane on one prime, wherever its few multiples fall. */
DEVICE void cross_large(const crossing &sieve, multiples hit)
{
    DO_NOT_UNROLL
    for (uint32_t at = hit.position; at < (sieve.end - sieve.origin) * WARP; at += 4 * hit.prime)
        cross(sieve, at);
}

struct alignas(16) entry_pair {
    entry first, second;
};

enum { LARGE_LOADS = 4, LARGE_BATCH = 2 * LARGE_LOADS * WARP };

/* `first` is even. All loads are issued before the first is used. */
template <bool whole>
DEVICE void cross_large_batch(const crossing &sieve, uint32_t first, uint32_t end, uint32_t lane)
{
    entry_pair pairs[LARGE_LOADS] = {};
    first += 2 * lane;
    UNROLL
    for (uint32_t i = 0; i < LARGE_LOADS; i++)
        if (whole || first + 2 * WARP * i < end)
            pairs[i] = *(const entry_pair *)(sieve.entries + first + 2 * WARP * i);
    UNROLL
    for (uint32_t i = 0; i < LARGE_LOADS; i++) {
        if (whole || first + 2 * WARP * i < end)
            cross_large(sieve, first_multiple(sieve, pairs[i].first));
        if (whole || first + 2 * WARP * i + 1 < end)
            cross_large(sieve, first_multiple(sieve, pairs[i].second));
    }
}

/* Where each tier ends in the table. Warps share each batch of the lower medium primes. */
struct tiers {
    uint32_t small, shared, medium, large;
};

DEVICE uint32_t batches(uint32_t primes, uint32_t batch)
{
    return (primes + batch - 1) / batch;
}

/* Shared memory limits the small and large primes. */
DEVICE void cross_outer_tiers(const crossing &sieve, tiers end, uint32_t *queue, uint32_t lane)
{
    uint32_t small_tasks = end.small * SMALL_PARTS;
    uint32_t tasks = small_tasks + batches(end.large - end.medium, LARGE_BATCH);
    each_task(queue, tasks, [&](uint32_t task) {
        uint32_t first = end.medium + (task - small_tasks) * LARGE_BATCH;
        if (task < small_tasks)
            cross_small(sieve, first_multiple(sieve, sieve.entries[task / SMALL_PARTS]),
                        task % SMALL_PARTS, lane);
        else if (first + LARGE_BATCH <= end.large)
            cross_large_batch<true>(sieve, first, end.large, lane);
        else
            cross_large_batch<false>(sieve, first, end.large, lane);
    });
}

/* Arithmetic limits the medium ones. */
DEVICE void cross_medium_tiers(const crossing &sieve, tiers end, uint32_t *queue, uint32_t lane)
{
    uint32_t shared_tasks = batches(end.shared - end.small, WARP) * MEDIUM_PARTS;
    each_task(queue, shared_tasks + batches(end.medium - end.shared, WARP), [&](uint32_t task) {
        if (task < shared_tasks) {
            uint32_t place = end.small + task / MEDIUM_PARTS * WARP + lane;
            if (place < end.shared)
                cross_medium<1>(sieve, first_multiple(sieve, sieve.entries[place]),
                                lane + task % MEDIUM_PARTS * MEDIUM_STREAMS);
        } else {
            uint32_t place = end.shared + (task - shared_tasks) * WARP + lane;
            if (place < end.medium)
                cross_medium<MEDIUM_PARTS>(sieve, first_multiple(sieve, sieve.entries[place]),
                                           lane);
        }
    });
}

/* Half the warps begin with each queue, so that both limits are worked on at once. */
DEVICE void cross_off(const crossing &sieve, tiers end, uint32_t *queues, uint32_t thread)
{
    DO_NOT_UNROLL
    for (uint32_t turn = 0; turn < 2; turn++) {
        if ((thread < SIEVE_THREADS / 2) == (turn == 0))
            cross_outer_tiers(sieve, end, queues, thread % WARP);
        else
            cross_medium_tiers(sieve, end, queues + 1, thread % WARP);
    }
}
