/* From a bitmap of primes to a list in rising order. A block takes a run of rows of every class. */
#pragma once

#include "../../arithmetic.h"
#include "lattice.cuh"

/* Calls visit(prime), in rising order, for the thread's four turns of the wheel in a row. */
template <typename Visit>
DEVICE void each_prime(const list_arguments &arguments, uint32_t row, uint32_t thread, Visit visit)
{
    const lattice &numbers = arguments.lattice;
    uint32_t lowest_class = 0, primes = 0, bit = thread / 8;
    for (uint32_t i = 0; i < LIST_CLASSES; i++)
        lowest_class += numbers.residues[i] < numbers.phase;
    for (uint32_t i = 0; i < LIST_CLASSES; i++) {
        size_t start = row_start(numbers, row, (lowest_class + i) % LIST_CLASSES);
        uint4 banks = ((const uint4 *)(arguments.bitmap + start))[thread % 8];
        primes |= ((banks.x >> bit & 1) | (banks.y >> bit & 1) << 8 | (banks.z >> bit & 1) << 16 |
                   (banks.w >> bit & 1) << 24)
                  << i;
    }
    uint64_t first = numbers.begin + (uint64_t)row * LIST_ROW_NUMBERS + thread * 4 * LIST_WHEEL;
    for (; primes; primes &= primes - 1) {
        uint32_t place = lowest_bit(primes);
        visit(first + place / LIST_CLASSES * LIST_WHEEL +
              class_offset(numbers, (lowest_class + place) % LIST_CLASSES));
    }
}

DEVICE uint32_t thread_size(const list_arguments &arguments, uint32_t row, uint32_t thread)
{
    uint32_t size = 0;
    each_prime(arguments, row, thread,
               [&](uint64_t prime) { size += listed_size(prime, arguments.format); });
    return size;
}

DEVICE uint32_t sum_of_shared(uint32_t words)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < words; i++)
        sum += shared_memory()[i];
    return sum;
}

DEVICE uint32_t first_row(const list_arguments &arguments, uint32_t block)
{
    uint32_t rows = (uint32_t)((arguments.lattice.span - 1) / LIST_ROW_NUMBERS + 1);
    return block * rows / gridDim.x;
}

KERNEL(LIST_ROW_WORDS) primes_measure(list_arguments arguments)
{
    uint32_t begin = first_row(arguments, blockIdx.x), end = first_row(arguments, blockIdx.x + 1);
    each_thread([&](uint32_t thread) {
        uint32_t size = 0;
        for (uint32_t row = begin; row < end; row++)
            size += thread_size(arguments, row, thread);
        shared_memory()[thread] = size;
    });
    each_thread([&](uint32_t thread) {
        if (thread == 0)
            arguments.block_sizes[blockIdx.x] = sum_of_shared(LIST_ROW_WORDS);
    });
}

/* The first half of shared memory adds up to what comes before the row, and the second half has
 * the threads' sizes in it. */
KERNEL(LIST_ROW_WORDS) primes_list(list_arguments arguments)
{
    uint32_t *earlier = shared_memory(), *sizes = earlier + LIST_ROW_WORDS;
    uint32_t begin = first_row(arguments, blockIdx.x), end = first_row(arguments, blockIdx.x + 1);
    each_thread([&](uint32_t thread) {
        earlier[thread] = sizes[thread] = 0;
        for (uint32_t block = thread; block < blockIdx.x; block += LIST_ROW_WORDS)
            earlier[thread] += arguments.block_sizes[block];
    });
    for (uint32_t row = begin; row < end; row++) {
        each_thread([&](uint32_t thread) {
            earlier[thread] += sizes[thread];
            sizes[thread] = thread_size(arguments, row, thread);
        });
        each_thread([&](uint32_t thread) {
            char *place = arguments.listing + sum_of_shared(LIST_ROW_WORDS + thread);
            each_prime(arguments, row, thread, [&](uint64_t prime) {
                place = list_number(place, prime, arguments.format);
            });
            if (arguments.bytes && blockIdx.x == gridDim.x - 1 && thread == LIST_ROW_WORDS - 1)
                *arguments.bytes = (uint64_t)(place - arguments.listing);
        });
    }
}

/* Only the device knows the size, and single bytes would cross the bus slowly. */
KERNEL(PLAIN_THREADS) primes_copy(copy_arguments arguments)
{
    each_thread([&](uint32_t thread) {
        uint32_t quads = (uint32_t)((*arguments.bytes + 15) / 16);
        for (uint32_t i = blockIdx.x * PLAIN_THREADS + thread; i < quads;
             i += gridDim.x * PLAIN_THREADS)
            ((uint4 *)arguments.to)[i] = ((const uint4 *)arguments.from)[i];
    });
}
