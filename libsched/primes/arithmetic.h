/* Arithmetic that the CPU workers and the kernels share. */
#ifndef PRIMES_ARITHMETIC_H
#define PRIMES_ARITHMETIC_H

#include "found.h"

#ifdef __CUDACC__
#define ANYWHERE static __host__ __device__ __forceinline__
#else
#define ANYWHERE static inline
#endif

/* Trial division of a number above 3. */
ANYWHERE int has_no_divisor(uint64_t number)
{
    if (number % 2 == 0 || number % 3 == 0)
        return 0;
    for (uint32_t divisor = 5; (uint64_t)divisor * divisor <= number; divisor += 6)
        if (number % divisor == 0 || number % (divisor + 2) == 0)
            return 0;
    return 1;
}

/* The bytes that a number takes in a listing. */
ANYWHERE uint32_t listed_size(uint64_t number, enum format format)
{
    if (format != FORMAT_TEXT)
        return format == FORMAT_U32 ? 4 : 8;
    uint32_t digits = 1;
    for (uint64_t power = 10; digits < 20 && number >= power; power *= 10)
        digits++;
    return digits + 1;
}

/* Writes a number into a listing, and returns where the next one goes. */
ANYWHERE char *list_number(char *place, uint64_t number, enum format format)
{
    char *end = place + listed_size(number, format);
    if (format == FORMAT_U32) {
        *(uint32_t *)(void *)place = (uint32_t)number;
    } else if (format == FORMAT_U64) {
        *(uint64_t *)(void *)place = number;
    } else {
        end[-1] = '\n';
        for (char *digit = end - 1; digit != place; number /= 10)
            *--digit = (char)('0' + number % 10);
    }
    return end;
}

#endif
