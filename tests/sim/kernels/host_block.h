/* primes/cuda/kernels/block.cuh for the host. A block's threads run one after another between
 * barriers, and shared memory is a heap block of the exact size, so that ASan guards its end. */
#pragma once

#include "sim/sim.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's own names
#define __device__
#define DEVICE static inline
#define KERNEL(threads) static void
#define UNROLL
#define UNROLL_BY_8
#define DO_NOT_UNROLL

using std::max;
using std::min;

struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};

struct coordinates {
    uint32_t x, y;
};

static thread_local coordinates blockIdx, gridDim;
static thread_local uint32_t block_threads, current_thread;
static thread_local uint32_t *shared_words;
enum { SHARED_ORIGIN = 1024 };

DEVICE uint32_t __umulhi(uint32_t a, uint32_t b)
{
    return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}

DEVICE uint32_t __funnelshift_l(uint32_t low, uint32_t high, uint32_t shift)
{
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) << shift % 32 >> 32);
}

DEVICE int __popc(uint32_t bits)
{
    return __builtin_popcount(bits);
}

DEVICE int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

DEVICE float __fdividef(float dividend, float divisor)
{
    return dividend / divisor;
}

#define __expf expf /* the C library declares a function of that name */

DEVICE uint32_t __ldg(const uint32_t *word)
{
    return *word;
}

template <typename Word> DEVICE Word __ldcs(const Word *word)
{
    return *word;
}
// NOLINTEND(bugprone-reserved-identifier)

DEVICE void atomicOr(uint32_t *word, uint32_t bits)
{
    *word |= bits;
}

DEVICE void atomicAnd(uint32_t *word, uint32_t bits)
{
    *word &= bits;
}

DEVICE uint32_t *shared_memory()
{
    return shared_words;
}

DEVICE uint32_t shared_origin()
{
    return SHARED_ORIGIN;
}

template <typename Word = uint32_t> DEVICE Word &shared_at(uint32_t address)
{
    return *reinterpret_cast<Word *>(reinterpret_cast<char *>(shared_words) +
                                     (address - SHARED_ORIGIN));
}

DEVICE void shared_or(uint32_t address, uint32_t mask)
{
    shared_at(address) |= mask;
}

DEVICE uint32_t shared_load(uint32_t address)
{
    return shared_at(address);
}

DEVICE uint32_t shared_load_half_if(bool wanted, uint32_t address)
{
    return wanted ? shared_at<uint16_t>(address) : UINT16_MAX;
}

DEVICE uint32_t shared_add_if(bool wanted, uint32_t address, uint32_t value)
{
    return wanted ? (shared_at(address) += value) - value : UINT32_MAX;
}

DEVICE void shared_store_if(bool wanted, uint32_t address, uint32_t word)
{
    if (wanted)
        shared_at(address) = word;
}

DEVICE uint32_t same_in_warp(uint32_t value)
{
    return value;
}

template <uint32_t border = 128> DEVICE uint32_t splice(uint32_t high, uint32_t low)
{
    return high / border * border + low % border;
}

DEVICE uint32_t join_low_bytes(uint32_t high, uint32_t low)
{
    return (high & 0xff) << 8 | (low & 0xff);
}

template <typename Step> DEVICE void each_thread(Step step)
{
    for (current_thread = 0; current_thread < block_threads; current_thread++)
        step(current_thread);
}

/* Tasks are dealt out in turn. They start at the counter, which the kernel must have zeroed. */
template <typename Task> DEVICE void each_task(const uint32_t *counter, uint32_t tasks, Task task)
{
    for (uint32_t next = *counter + current_thread / 32; next < tasks; next += block_threads / 32)
        task(next);
}

template <typename Value> DEVICE void add_to(uint64_t *total, Value value)
{
    *total += value;
}

DEVICE uint64_t fetch_and_add(uint64_t *total, uint64_t value)
{
    return (*total += value) - value;
}

template <typename Arguments>
DEVICE void emulate(void (*kernel)(Arguments), const sim_launch *launch)
{
    std::vector<uint32_t> shared((launch->shared_bytes + 3) / sizeof(uint32_t));
    shared_words = shared.data();
    block_threads = launch->block[0];
    gridDim = {launch->grid[0], launch->grid[1]};
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++) {
        for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
            std::fill(shared.begin(), shared.end(), 0x5a5aa5a5);
            kernel(*static_cast<const Arguments *>(launch->arguments));
        }
    }
}
