/* How a block's threads work together. The kernels cooperate through nothing else, so that the
 * tests can run them on the host with another version of this file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DEVICE static __device__ __forceinline__
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads, 1)
#define UNROLL _Pragma("unroll")
#define UNROLL_BY_8 _Pragma("unroll 8")
#define DO_NOT_UNROLL _Pragma("unroll 1")

DEVICE uint32_t *shared_memory()
{
    extern __shared__ __align__(128) uint32_t words[];
    return words;
}

/* Tells the compiler that all lanes have this value, so that they branch on it together. */
DEVICE uint32_t same_in_warp(uint32_t value)
{
    return __shfl_sync(~0u, value, 0);
}

/* The address at which shared_or finds shared_memory(); a multiple of 128. The shuffle keeps the
 * compiler from working it out again in every loop. */
DEVICE uint32_t shared_origin()
{
    return same_in_warp((uint32_t)__cvta_generic_to_shared(shared_memory()));
}

DEVICE void shared_or(uint32_t address, uint32_t mask)
{
    asm volatile("red.shared.or.b32 [%0], %1;" ::"r"(address), "r"(mask) : "memory");
}

DEVICE uint32_t shared_load(uint32_t address)
{
    uint32_t word;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
    return word;
}

/* If not `wanted`, these three do nothing, and give all ones. */
DEVICE uint32_t shared_load_half_if(bool wanted, uint32_t address)
{
    uint32_t half = UINT16_MAX;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.shared.u16 %0, [%2]; }"
                 : "+r"(half)
                 : "r"((uint32_t)wanted), "r"(address)
                 : "memory");
    return half;
}

DEVICE uint32_t shared_add_if(bool wanted, uint32_t address, uint32_t value)
{
    uint32_t before = UINT32_MAX;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p atom.shared.add.u32 %0, [%2], %3; }"
                 : "+r"(before)
                 : "r"((uint32_t)wanted), "r"(address), "r"(value)
                 : "memory");
    return before;
}

DEVICE void shared_store_if(bool wanted, uint32_t address, uint32_t word)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.shared.u32 [%1], %2; }"
                 :
                 : "r"((uint32_t)wanted), "r"(address), "r"(word)
                 : "memory");
}

/* The bits below `border` from `low` and the rest from `high`, of which the compiler makes two
 * instructions. */
template <uint32_t border = 128> DEVICE uint32_t splice(uint32_t high, uint32_t low)
{
    uint32_t both;
    asm("lop3.b32 %0, %1, %2, %3, 0xd8;" : "=r"(both) : "r"(high), "r"(low), "n"(border - 1));
    return both;
}

/* The low bytes of both as one number. That of `high` is below 128. */
DEVICE uint32_t join_low_bytes(uint32_t high, uint32_t low)
{
    uint32_t both;
    asm("prmt.b32 %0, %1, %2, 0xcc40;" : "=r"(both) : "r"(low), "r"(high));
    return both;
}

/* Runs step(thread) on every thread, and waits for them all. */
template <typename Step> DEVICE void each_thread(Step step)
{
    step(threadIdx.x);
    __syncthreads();
}

/* Warps take tasks from a zeroed counter in shared memory. All lanes call it together. */
template <typename Task> DEVICE void each_task(uint32_t *counter, uint32_t tasks, Task task)
{
    for (;;) {
        uint32_t next = 0;
        if (threadIdx.x % 32 == 0)
            next = atomicInc(counter, INT32_MAX);
        next = same_in_warp(next);
        if (next >= tasks)
            return;
        task(next);
    }
}

/* Adds every thread's value to a total in device memory. All lanes call it together. */
template <typename Value> DEVICE void add_to(uint64_t *total, Value value)
{
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd((unsigned long long *)total, (unsigned long long)value);
}

/* Adds to a total in device memory, and returns what it was. Any one thread may call it. */
DEVICE uint64_t fetch_and_add(uint64_t *total, uint64_t value)
{
    return atomicAdd((unsigned long long *)total, (unsigned long long)value);
}
