/* How well each policy balances unequal workers, in simulation. */
#include "bench.h"
#include "policies_model.h"

#include <stdio.h>

void bench_policies(void)
{
    for (const struct scenario *scenario = SCENARIOS; scenario->name; scenario++)
        for (gpusched_policy policy = GPUSCHED_POLICY_ADAPTIVE; gpusched_policy_name(policy);
             policy++)
            printf("%s\t%s\t%.3f\n", scenario->name, gpusched_policy_name(policy),
                   worst_efficiency(scenario, policy));
}
