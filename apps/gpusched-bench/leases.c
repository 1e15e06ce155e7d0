/* How well leases balance clusters, in simulation. */
#include "bench.h"
#include "leases_model.h"

#include <inttypes.h>
#include <stdio.h>

enum { SEEDS = 3 };

void bench_leases(void)
{
    puts("scenario\tranks\tseconds\tefficiency\tmessages");
    for (const struct cluster_scenario *scenario = CLUSTER_SCENARIOS; scenario->name; scenario++) {
        struct cluster_outcome worst = simulate_cluster(scenario, 1);
        for (unsigned seed = 2; seed <= SEEDS; seed++) {
            struct cluster_outcome outcome = simulate_cluster(scenario, seed);
            if (outcome.efficiency < worst.efficiency)
                worst = outcome;
        }
        if (worst.efficiency == 0)
            bench_check(gpusched_fail(GPUSCHED_ERROR_WORKER, "%s did not finish", scenario->name));
        printf("%s\t%d\t%g\t%.3f\t%" PRIu64 "\n", scenario->name, scenario->ranks,
               scenario->seconds, worst.efficiency, worst.messages);
    }
}
