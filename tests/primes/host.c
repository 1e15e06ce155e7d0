/* The kernels' own source on the host, and the CPU workers. */
#include "compare.h"

#include <stdlib.h>

static void expect_random(gpusched_pool *pool, uint64_t seed, int count, int bits)
{
    for (int i = 0; i < count; i++)
        expect_range(pool, random_trial(&seed, bits, 20000000));
    gpusched_pool_close(pool);
}

TEST(kernels_on_known_ranges)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8", "0");
    struct trial trial;
    for (FILE *table = NULL; next_known(&table, &trial);)
        if (trial.query.stop - trial.query.start <= 100000000 && trial.query.stop >> 56 == 0)
            expect_total(pool, &trial);
    gpusched_pool_close(pool);
}

TEST(kernels_on_random_ranges)
{
    expect_random(open_emulated("emulate,sms=8", "0"), 1, 100, 44);
}

TEST(kernels_in_48_kib_beside_a_cpu_worker)
{
    expect_random(open_emulated("emulate,sms=3,shared=48K", "0,cpu:1"), 2, 60, 50);
}

/* A card with as many multiprocessors as a wheel has classes tempts the plan onto that wheel. */
TEST(kernels_on_every_wheel)
{
    gpusched_pool *pool = open_emulated("emulate,sms=1;emulate,sms=480;emulate,sms=5760", "0");
    expect_range(pool, trial_of(999999937, 1200000000));
    gpusched_pool_close(pool);
    for (int card = 1; card <= 2; card++) {
        pool = open_pool(card == 1 ? "1" : "2");
        expect_range(pool, trial_of(12345, 300000000));
        gpusched_pool_close(pool);
    }
}

TEST(kernels_with_huge_primes_in_little_memory)
{
    gpusched_pool *pool = open_emulated("emulate,sms=2,shared=48K,memory=18M", "0");
    expect_range(pool, trial_of(100000000000001, 100000400000000));
    gpusched_primes_query query = trial_of(UINT64_MAX - 1000, UINT64_MAX).query;
    CHECK_FAILS(gpusched_primes_count(pool, query.start, query.stop, &query.stop),
                GPUSCHED_ERROR_MEMORY, "MiB of the card's memory");
    gpusched_pool_close(pool);
}

/* With 48 KiB, 3,911,680 is the first root that brings in the hits bitmap. */
TEST(kernels_where_the_hits_bitmap_begins)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8,shared=48K", "0");
    const uint64_t border = UINT64_C(3911680) * 3911680;
    struct trial trial = trial_of(border - 30000000, border + 30000000);
    expect_range(pool, trial);
    trial.chunk_size = 15000000;
    expect_range(pool, trial);
    gpusched_pool_close(pool);
}

/* With 512, 256 and 128 bins, on three wheels. In the first range a prime has many multiples, and
 * in the last a page has so few primes that threads share them. */
TEST(kernels_sort_hits_into_bins)
{
    static const struct {
        const char *card;
        uint64_t start, span;
    } cases[] = {{"0", 300000000000001, 300000000},
                 {"1", 300000000000000, 40000001},
                 {"2", 999999999999999, 50000000},
                 {"3", 282000000000000, 20000000}};
    gpusched_pool_close(open_emulated(
        "emulate,sms=2;emulate,sms=48,shared=163K;emulate,sms=8,shared=99K,l2=6M;emulate,sms=1440",
        "0"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpusched_pool *pool = open_pool(cases[i].card);
        struct trial trial = trial_of(cases[i].start, cases[i].start + cases[i].span);
        trial.chunk_size = cases[i].span + 1;
        expect_range(pool, trial);
        gpusched_pool_close(pool);
    }
}

/* The first chunk has no hits. The others have them, and the last is too short to sort them. */
TEST(kernels_where_sorted_hits_begin)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8", "0");
    const uint64_t border = UINT64_C(1) << 48;
    struct trial trial = trial_of(border - 30000000, border + 11000000);
    trial.chunk_size = 20000000;
    expect_range(pool, trial);
    gpusched_pool_close(pool);
}

TEST(kernels_at_the_top_of_64_bits_on_a_1_gb_card)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8,memory=1G,used=300M", "0");
    expect_range(pool, trial_of(UINT64_MAX - 1000000, UINT64_MAX));
    gpusched_pool_close(pool);
}

TEST(kernels_list_in_order)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8,count=2,shared=48K", "gpu,cpu:1");
    uint64_t seed = 3;
    expect_listing(pool, trial_of(0, 40000000));
    expect_listing(pool, trial_of(999999999000000, 1000000001000000));
    for (int i = 0; i < 15; i++)
        expect_listing(pool, random_trial(&seed, 40, 1000000));
    gpusched_pool_close(pool);
}

TEST(trial_division_kernel)
{
    gpusched_pool *pool = open_emulated("watchdog=1", "0");
    for (uint32_t unit = 1; unit < 100000; unit = 7 * unit + 1) {
        struct trial trial = trial_of(unit, 200000);
        trial.query.kernel = GPUSCHED_PRIMES_TRIAL;
        trial.query.work_unit = unit;
        expect_range(pool, trial);
        expect_listing(pool, trial);
    }
    gpusched_pool_close(pool);
}

static int note_longest(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    gpusched_cancel(chunk->worker->pool);
    return gpusched_fail(GPUSCHED_ERROR_WORKER, "%d billion", (int)(chunk->count / 1000000000));
}

static long billions_in_a_static_chunk(const char *device, uint64_t min_gap)
{
    gpusched_pool *pool = open_pool(device);
    gpusched_primes_query query = trial_of(0, 1000000000000000).query;
    query.sum = 0;
    query.min_gap = min_gap;
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    gpusched_report *report;
    REQUIRE(gpusched_primes_job(&query, &total, &job) == GPUSCHED_OK);
    job.policy = GPUSCHED_POLICY_STATIC;
    job.gpu = note_longest;
    CHECK(gpusched_run(pool, &job, &report) != GPUSCHED_OK);
    long billions = strtol(__builtin_strstr(report->workers[0]->error, "): ") + 3, NULL, 10);
    gpusched_report_free(report);
    gpusched_primes_job_free(&job);
    gpusched_pool_close(pool);
    return billions;
}

TEST(a_card_with_a_watchdog_gets_short_chunks)
{
    gpusched_pool_close(open_emulated("watchdog=0;watchdog=1", "0"));
    long usual = billions_in_a_static_chunk("0", 0), watched = billions_in_a_static_chunk("1", 0);
    CHECK(watched > 0 && 4 * watched < usual && usual < 100000);
}

TEST(short_gaps_get_short_chunks)
{
    gpusched_pool_close(open_emulated("count=1", "0"));
    long count = billions_in_a_static_chunk("0", 0);
    CHECK(2 * billions_in_a_static_chunk("0", 1000) > count);
    CHECK(100 * billions_in_a_static_chunk("0", 2) < count);
}

TEST(cpu_workers_on_random_ranges)
{
    expect_random(open_pool("cpu:3"), 4, 100, 50);
}

static int ignore(const uint64_t *primes, size_t count, void *user)
{
    (void)primes, (void)count, (void)user;
    return 0;
}

TEST(a_listing_cannot_have_a_checkpoint)
{
    gpusched_primes_query query = {.size = sizeof query, .stop = 1000, .list = ignore};
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    REQUIRE(gpusched_primes_job(&query, &total, &job) == GPUSCHED_OK);
    job.checkpoint = "saved";
    CHECK_FAILS(gpusched_run(NULL, &job, NULL), GPUSCHED_ERROR_INVALID, "checkpoint");
    gpusched_primes_job_free(&job);
}

TEST(bad_queries_are_refused)
{
    uint64_t count = 7;
    CHECK_FAILS(gpusched_primes_count(NULL, 2, 1, &count), GPUSCHED_ERROR_INVALID, "above stop");
    CHECK_EQUAL(count, 7);
    gpusched_primes_query query = trial_of(0, GPUSCHED_PRIMES_TRIAL_LIMIT + 1).query;
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    query.kernel = GPUSCHED_PRIMES_TRIAL;
    CHECK_FAILS(gpusched_primes_job(&query, &total, &job), GPUSCHED_ERROR_INVALID, "10^12");
    query = (gpusched_primes_query){.size = sizeof query, .shared_memory_limit = 1000};
    CHECK_FAILS(gpusched_primes_job(&query, &total, &job), GPUSCHED_ERROR_INVALID, "49152");
}
