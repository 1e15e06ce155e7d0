/* Workers on a virtual clock. The product's own code sizes every chunk; the workers are modelled,
 * each with a GPU's queue of two. */
#ifndef BENCH_POLICIES_MODEL_H
#define BENCH_POLICIES_MODEL_H

#include <gpusched.h>

/* What befalls the first worker. */
enum mishap { NO_MISHAP, THROTTLE, TIMING_SPIKE, SLOW_START, DEATH };

struct scenario {
    const char *name;
    int workers;
    double speeds[4]; /* of the first four; 0 stands for 1 */
    int rising_cost;  /* a grain's cost grows as the root of its position */
    enum mishap mishap;
};

extern const struct scenario SCENARIOS[]; /* the last has no name */

/* Ideal time over achieved time, for the worst of 20 seeds; 0 if some numbers were not done. */
double worst_efficiency(const struct scenario *scenario, gpusched_policy policy);

#endif
