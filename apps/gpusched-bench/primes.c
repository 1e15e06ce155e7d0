/* The sieve through the scheduler: tables included, CUDA's start-up not. */
#include "bench.h"

#include <gpusched_primes.h>
#include <inttypes.h>
#include <stdio.h>

static const struct row {
    const char *name;
    uint64_t start, span, primes;
} ROWS[] = {
    {"0..1e10", 0, 10000000000, 455052511},
    {"0..1e11", 0, 100000000000, 4118054813},
    {"0..1e12", 0, 1000000000000, 37607912018},
    {"0..1e13", 0, 10000000000000, 346065536839},
    {"1e15+1e11", 1000000000000000, 100000000000, 2895317534},
    {"1e18+1e11", 1000000000000000000, 100000000000, 2412731214},
    {"2^64-2^37+2^36", 18446743936270598144U, 68719476736, 1549073084},
    {"2^64-1001+1000", 18446744073709550615U, 1000, 21},
};

static double time_query(gpusched_pool *pool, const gpusched_primes_query *query,
                         gpusched_policy policy, uint64_t *count)
{
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    double began = bench_now();
    bench_check(gpusched_primes_job(query, &total, &job));
    job.policy = policy;
    bench_check(gpusched_run(pool, &job, NULL));
    gpusched_primes_job_free(&job);
    *count = total.count;
    return bench_now() - began;
}

double bench_count(gpusched_pool *pool, uint64_t start, uint64_t stop, gpusched_policy policy,
                   uint64_t *count)
{
    gpusched_primes_query query = {.size = sizeof query, .start = start, .stop = stop};
    return time_query(pool, &query, policy, count);
}

static int discard(const char *lines, size_t bytes, void *user)
{
    (void)lines, (void)bytes, (void)user;
    return 0;
}

static void print_row(gpusched_pool *pool, const struct row *row, int listed)
{
    gpusched_primes_query query = {.size = sizeof query,
                                   .start = row->start,
                                   .stop = row->start + row->span,
                                   .print = listed ? discard : NULL};
    double seconds[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        uint64_t count;
        seconds[i] = time_query(pool, &query, GPUSCHED_POLICY_DEFAULT, &count);
        if (count != row->primes)
            bench_check(gpusched_fail(GPUSCHED_ERROR_WORKER, "%s gave %" PRIu64 ", not %" PRIu64,
                                      row->name, count, row->primes));
    }
    printf("%s%s\t%" PRIu64 "\t%.4f\n", listed ? "print " : "", row->name, row->primes,
           bench_median(seconds, REPEATS));
}

void bench_primes(void)
{
    gpusched_pool *pool = bench_open(NULL);
    if (gpusched_pool_notice(pool))
        bench_check(gpusched_fail(GPUSCHED_ERROR_NO_DEVICE, "not %s", gpusched_pool_notice(pool)));
    puts("range\tprimes\tseconds");
    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++)
        print_row(pool, &ROWS[i], 0);
    print_row(pool, ROWS, 1);
    gpusched_pool_close(pool);
}
