/* What the scheduler itself costs. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

static int nothing(const gpusched_chunk *chunk, void *user)
{
    (void)chunk, (void)user;
    return 0;
}

static double microseconds_a_chunk(gpusched_pool *pool, uint64_t chunks, int runs)
{
    gpusched_job job = {.size = sizeof job,
                        .end = chunks,
                        .cpu = nothing,
                        .policy = GPUSCHED_POLICY_DYNAMIC,
                        .chunk_size = 1};
    double times[runs];
    for (int i = 0; i < runs; i++) {
        double began = bench_now();
        bench_check(gpusched_run(pool, &job, NULL));
        times[i] = 1e6 * (bench_now() - began) / (double)chunks;
    }
    return bench_median(times, runs);
}

void bench_overhead(void)
{
    gpusched_pool *pool = bench_open("cpu:2");
    printf("cpu-chunk\t%.3f\n", microseconds_a_chunk(pool, 1000000, REPEATS));
    printf("cpu-run\t%.3f\n", microseconds_a_chunk(pool, 1, 1001));
    gpusched_pool_close(pool);
    char *cards = NULL;
    if (gpusched_expand_devices("0", &cards) != GPUSCHED_OK)
        fprintf(stderr, "gpusched-bench: skipping the GPU rows: %s\n", gpusched_last_error());
#ifdef HAVE_CUDA
    else
        bench_gpu_overhead();
#endif
    free(cards);
}
