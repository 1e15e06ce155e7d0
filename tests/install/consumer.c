/* A program that .ci/installation builds against an installed gpusched. */
#include <gpusched_primes.h>
#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    uint64_t count;
    if (gpusched_primes_count(NULL, 0, 1000000, &count) != GPUSCHED_OK) {
        fprintf(stderr, "%s\n", gpusched_last_error());
        return 1;
    }
    printf("%" PRIu64 "\n", count);
    return 0;
}
