/* What the host and the kernels agree on about a chunk's answer. */
#ifndef PRIMES_FOUND_H
#define PRIMES_FOUND_H

#include <stdint.h>

/* Workers look for primes from here up. Those below make up the wheels, so no sieve holds them. */
enum { FIRST_SIEVED = 14 };

struct found {
    uint64_t count;
    uint64_t sum;
    uint64_t bytes; /* of the listing in the chunk's slot */
};

enum format { FORMAT_NONE, FORMAT_U32, FORMAT_U64, FORMAT_TEXT };

#endif
