/* Tuplets and gaps: the kernels' own source on the host, and the CPU workers. */
#include "compare.h"

#include <primesieve.h>
#include <string.h>

/* Gaps, then the tuplets. */
static const int kinds[] = {0, 2, 3, 4, 5, 6};
enum { KINDS = sizeof kinds / sizeof *kinds };

static struct trial of_kind(int tuplet, uint64_t min_gap, uint64_t start, uint64_t stop)
{
    struct trial trial = trial_of(start, stop);
    trial.query.sum = 0;
    trial.query.tuplet = tuplet;
    trial.query.min_gap = tuplet ? 0 : min_gap;
    return trial;
}

static void expect_random(gpusched_pool *pool, uint64_t seed, int count, int bits)
{
    for (int i = 0; i < count; i++)
        expect_range(pool,
                     random_constellations(&seed, i % 3 ? kinds[i / 3 % 5 + 1] : 0, bits, 8000000));
    gpusched_pool_close(pool);
}

TEST(constellation_kernels_on_random_ranges)
{
    expect_random(open_emulated("emulate,sms=8", "0"), 11, 120, 40);
}

TEST(constellation_kernels_in_48_kib_beside_a_cpu_worker)
{
    expect_random(open_emulated("emulate,sms=3,shared=48K", "0,cpu:1"), 12, 30, 46);
}

TEST(constellations_on_cpu_workers)
{
    expect_random(open_pool("cpu:3"), 13, 120, 44);
}

/* Chunks of one number put a border inside every one. */
TEST(constellations_among_the_first_primes)
{
    gpusched_pool *pools[] = {open_emulated("emulate,sms=1,shared=48K", "0"), open_pool("cpu:2")};
    for (int p = 0; p < 2; p++) {
        for (int i = 0; i < KINDS; i++) {
            struct trial trial = of_kind(kinds[i], 1, 0, 130);
            expect_range(pools[p], trial);
            trial.chunk_size = 1;
            expect_range(pools[p], trial);
        }
        gpusched_pool_close(pools[p]);
    }
}

TEST(constellations_count_only_if_wholly_in_the_range)
{
    gpusched_pool *pool = open_pool("cpu:1");
    for (int i = 0; i < KINDS; i++)
        for (uint64_t start = 0; start < 50; start++)
            for (uint64_t stop = start; stop < start + 20; stop++)
                expect_range(pool, of_kind(kinds[i], 1 + start % 4, start, stop));
    gpusched_pool_close(pool);
}

/* A card with as many multiprocessors as a wheel has strips tempts the plan onto that wheel. */
TEST(constellation_kernels_on_every_wheel)
{
    static const struct {
        int tuplet;
        const char *card;
    } cases[] = {{3, "0"}, {4, "0"}, {0, "0"}, {0, "1"}, {2, "2"}, {5, "2"}, {0, "2"}};
    gpusched_pool_close(open_emulated("emulate,sms=48;emulate,sms=480;emulate,sms=5760", "0"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpusched_pool *pool = open_pool(cases[i].card);
        expect_range(pool, of_kind(cases[i].tuplet, 130, 12345, 62000000));
        gpusched_pool_close(pool);
    }
}

/* The memory holds the bitmaps of a fraction of the range, so it takes several passes. */
TEST(constellation_kernels_with_huge_primes_in_little_memory)
{
    gpusched_pool *pool = open_emulated("emulate,sms=2,shared=48K", "0");
    for (int i = 0; i < 3; i++) {
        struct trial trial = of_kind(kinds[i], 150, 100000000000001, 100000060000000);
        trial.query.memory_limit = 15 << 20;
        trial.chunk_size = 60000000;
        expect_range(pool, trial);
    }
    gpusched_pool_close(pool);
}

TEST(constellation_kernels_with_sorted_hits)
{
    gpusched_pool *pool = open_emulated("emulate,sms=4", "0");
    for (int i = 0; i < 3; i++) {
        struct trial trial = of_kind(kinds[i], 150, 400000000000001, 400000030000000);
        trial.chunk_size = 30000000;
        expect_range(pool, trial);
    }
    gpusched_pool_close(pool);
}

/* Every border between passes lies in a gap of 2 or more. */
TEST(gaps_between_passes_count_once)
{
    gpusched_pool *pool = open_emulated("emulate,sms=1,shared=48K", "0");
    struct trial trial = of_kind(0, 2, 1000000000, 1025000000);
    trial.query.memory_limit = 10 << 20;
    trial.chunk_size = 30000000;
    CHECK_EQUAL(run_trial(pool, &trial).count,
                primesieve_count_primes(trial.query.start, trial.query.stop) - 1);
    gpusched_pool_close(pool);
}

static int keep_lines(const char *lines, size_t bytes, void *text)
{
    strncat(text, lines, bytes);
    return 0;
}

/* One run each, since the tables up there take the host seconds. The lines are primesieve's. */
static void expect_last_lines(int tuplet, uint64_t min_gap, uint64_t span, const char *expected)
{
    gpusched_pool *pool = open_emulated("emulate,sms=8,memory=1G,used=300M", "0");
    static char text[1 << 16];
    struct trial trial = of_kind(tuplet, min_gap, UINT64_MAX - span, UINT64_MAX);
    trial.query.print = keep_lines;
    trial.query.user = text;
    trial.chunk_size = span + 1;
    run_trial(pool, &trial);
    CU_ASSERT_STRING_EQUAL(text, expected);
    gpusched_pool_close(pool);
}

TEST(twins_at_the_top_of_64_bits_on_a_1_gb_card)
{
    expect_last_lines(2, 0, 3000,
                      "(18446744073709550537, 18446744073709550539)\n"
                      "(18446744073709550591, 18446744073709550593)\n"
                      "(18446744073709550717, 18446744073709550719)\n"
                      "(18446744073709550771, 18446744073709550773)\n");
}

TEST(gaps_at_the_top_of_64_bits_on_a_1_gb_card)
{
    expect_last_lines(0, 140, 3000,
                      "18446744073709550381 156\n"
                      "18446744073709550873 240\n");
}

TEST(deferred_listings_come_in_order)
{
    gpusched_pool *pool = open_pool("cpu:3");
    for (int i = 0; i < KINDS; i++) {
        struct trial trial = of_kind(kinds[i], 40, 0, 5000000);
        trial.query.deferred = 1;
        trial.chunk_size = 100003;
        expect_range(pool, trial);
    }
    gpusched_pool_close(pool);
}

static int refuse_lines(const char *lines, size_t bytes, void *user)
{
    (void)lines, (void)bytes, (void)user;
    return 1;
}

/* Checkpoints hold these. */
TEST(a_deferred_listing_keeps_its_name_and_size)
{
    gpusched_primes_query query = of_kind(0, 500, 0, 1000000000000).query;
    query.print = refuse_lines;
    query.deferred = 1;
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    REQUIRE(gpusched_primes_job(&query, &total, &job) == GPUSCHED_OK);
    CU_ASSERT_STRING_EQUAL(job.name, "prime gaps of at least 500, listed");
    CHECK_EQUAL(job.total_size, 16 + 16 * 4096);
    gpusched_primes_job_free(&job);
}

TEST(bad_queries_for_constellations_are_refused)
{
    static const struct {
        gpusched_primes_query query;
        const char *cause;
    } cases[] = {{{.tuplet = 7}, "2 to 6 primes"},
                 {{.tuplet = -1}, "2 to 6 primes"},
                 {{.tuplet = 2, .min_gap = 2}, "only one of"},
                 {{.tuplet = 2, .sum = 1}, "neither sum"},
                 {{.min_gap = 2, .kernel = GPUSCHED_PRIMES_TRIAL}, "trial division"},
                 {{.print = refuse_lines, .deferred = 1}, "can be deferred"},
                 {{.tuplet = 2, .deferred = 1}, "can be deferred"},
                 {{.nth = 5}, "needs list or print"},
                 {{.stop = 1000000000000, .tuplet = 2, .print = refuse_lines, .deferred = 1},
                  "holds at most 1048576"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpusched_primes_query query = cases[i].query;
        query.size = sizeof query;
        gpusched_primes_total total;
        gpusched_job job = GPUSCHED_JOB_INIT;
        CHECK_FAILS(gpusched_primes_job(&query, &total, &job), GPUSCHED_ERROR_INVALID,
                    cases[i].cause);
    }
}
