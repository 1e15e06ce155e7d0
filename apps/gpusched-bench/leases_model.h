/* A cluster on a virtual clock. Leases are decided by the product's own code; cards, messages and
 * each rank's split of its leases are modelled. */
#ifndef BENCH_LEASES_MODEL_H
#define BENCH_LEASES_MODEL_H

#include <stdint.h>

struct cluster_scenario {
    const char *name;
    int ranks, cards;   /* `cards` on each rank */
    double seconds;     /* the job's length if nothing were wasted, and nothing went wrong */
    double spread;      /* each node's and each card's speed is within this fraction of the mean */
    int cpu_ranks;      /* so many of the ranks are CPUs, a 3,000th as fast */
    int troubled_ranks; /* so many slow down at `trouble_at` seconds, by `trouble_factor` */
    double trouble_at;
    double trouble_factor; /* 0: they die, and hand their work back */
};

struct cluster_outcome {
    double efficiency; /* 0 if the job was not done exactly, or memory ran out */
    uint64_t messages;
};

extern const struct cluster_scenario CLUSTER_SCENARIOS[]; /* the last has no name */

struct cluster_outcome simulate_cluster(const struct cluster_scenario *scenario, unsigned seed);

#endif
