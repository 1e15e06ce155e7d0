/* The answer of jobs that add their numbers up, for suites in C and in CUDA. */
#ifndef TESTS_SUPPORT_SUMS_H
#define TESTS_SUPPORT_SUMS_H

#include <stdint.h>

/* Of [first, first + count), modulo 2^64. */
static inline uint64_t sum_of_range(uint64_t first, uint64_t count)
{
    return first * count + (count % 2 ? (count - 1) / 2 * count : count / 2 * (count - 1));
}

#endif
