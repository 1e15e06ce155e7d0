/* The balance that the docs promise, on the benchmarks' virtual clocks. */
#include "gpusched-bench/leases_model.h"
#include "gpusched-bench/policies_model.h"
#include "support/suite.h"

#include <string.h>

TEST(adaptive_wastes_under_two_percent)
{
    for (const struct scenario *scenario = SCENARIOS; scenario->name; scenario++)
        CHECK_BETWEEN(worst_efficiency(scenario, GPUSCHED_POLICY_ADAPTIVE), 0.98, 1.01);
}

/* An equal split of 8:4:2:1 runs at four times the slowest speed, out of 15. */
TEST(the_model_agrees_with_arithmetic)
{
    REQUIRE(strcmp(SCENARIOS[1].name, "8:4:2:1") == 0);
    CHECK_BETWEEN(worst_efficiency(&SCENARIOS[1], GPUSCHED_POLICY_STATIC), 0.266, 0.267);
    CHECK_BETWEEN(worst_efficiency(&SCENARIOS[1], GPUSCHED_POLICY_WEIGHTED), 0.999, 1);
}

TEST(leases_keep_clusters_busy)
{
    for (const struct cluster_scenario *scenario = CLUSTER_SCENARIOS; scenario->name; scenario++)
        if (scenario->ranks <= 1024)
            CHECK_BETWEEN(simulate_cluster(scenario, 1).efficiency, 0.97, 1.01);
}
