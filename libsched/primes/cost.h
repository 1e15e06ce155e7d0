/* Estimates that size chunks and buffers. */
#ifndef PRIMES_COST_H
#define PRIMES_COST_H

#include <math.h>
#include <stdint.h>

/* What trial division spends on an average number near `number`: mostly on the primes. */
static inline double divisions_per_number(uint64_t number)
{
    return 2 + sqrt((double)number) / (2.5 * log((double)number + 3));
}

#endif
