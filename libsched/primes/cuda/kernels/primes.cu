/* Every kernel of the prime workload, as one module. */
#include "block.cuh"

#include "bins.cuh"
#include "gaps.cuh"
#include "hits.cuh"
#include "listing.cuh"
#include "sieve.cuh"
#include "tables.cuh"
#include "trial.cuh"
#include "tuplets.cuh"
