/* Jobs so short that chunks and workers cost more than they gain. */
#include "sim_support.h"

#include <cuda.h>
#include <sys/resource.h>

static gpusched_report run_once(gpusched_pool *pool, double seconds, bool repeatable)
{
    struct audit audit;
    gpusched_report *report;
    audit_init_gpu(&audit, 0, 1000000, seconds);
    audit.job.repeatable = repeatable;
    audit.job.setup = NULL;
    audit.job.teardown = NULL;
    audit.job.commit = NULL;
    REQUIRE(gpusched_run(pool, &audit.job, &report) == GPUSCHED_OK);
    gpusched_report totals = *report;
    gpusched_report_free(report);
    CHECK(totals.numbers == 1000000 && totals.failed_workers == 0);
    return totals;
}

/* A busy host spoils some timings, so the pool gets as many runs as it needs to learn the job. */
static bool settles_at(gpusched_pool *pool, double seconds, bool repeatable, uint64_t chunks,
                       int threads)
{
    for (int run = 0; run < 200; run++) {
        gpusched_report report = run_once(pool, seconds, repeatable);
        if (report.chunks <= chunks && report.threads <= threads)
            return true;
    }
    return false;
}

TEST(a_short_job_that_the_pool_knows_gets_few_chunks)
{
    simulate("speed=1");
    gpusched_pool *pool = open_pool("0@64,0@32,0@16,0@8");
    CHECK(settles_at(pool, 120e-6, false, 4, 4));
    gpusched_pool_close(pool);
}

TEST(a_job_too_small_to_share_runs_on_one_worker_and_one_thread)
{
    simulate("sms=16;sms=132;sms=32");
    for (int repeatable = 0; repeatable < 2; repeatable++) {
        gpusched_pool *pool = open_pool("gpu");
        CHECK(settles_at(pool, 1e-6, repeatable, 1, 1));
        gpusched_pool_close(pool);
    }
}

static int pause_for_each(const gpusched_chunk *chunk, void *seconds)
{
    return enqueue_pause(chunk->stream, *(const double *)seconds * (double)chunk->count);
}

/* Whether some run of 16 ms of copies, with kernels of so long on a whole card, is done by just the
 * workers in the mask. */
static bool streams_on(gpusched_pool *pool, char *pinned, double seconds, unsigned workers)
{
    enum { BYTES = 4000000 };
    gpusched_array array = GPUSCHED_ARRAY(pinned, BYTES, GPUSCHED_IN);
    gpusched_job job = {.size = sizeof job,
                        .end = BYTES,
                        .gpu = pause_for_each,
                        .user = &(double){seconds / BYTES},
                        .arrays = &array,
                        .array_count = 1};
    unsigned used = 0;
    for (int run = 0; run < 50 && used != workers; run++) {
        gpusched_report *report;
        REQUIRE(gpusched_run(pool, &job, &report) == GPUSCHED_OK);
        used = 0;
        for (int i = 0; i < report->worker_count; i++)
            used |= (unsigned)(report->workers[i]->numbers > 0) << i;
        gpusched_report_free(report);
    }
    return used == workers;
}

TEST(partitions_leave_their_link_to_the_largest_while_its_kernels_keep_up)
{
    simulate("count=2,bandwidth=2.5e8");
    gpusched_pool *pool = open_pool("0@32,0@64,1@32");
    void *pinned;
    CUcontext primary;
    REQUIRE(!cuDevicePrimaryCtxRetain(&primary, 0) && !cuCtxSetCurrent(primary));
    REQUIRE(cuMemHostAlloc(&pinned, 4000000, 0) == CUDA_SUCCESS);
    CHECK(streams_on(pool, pinned, 1e-4, 2 | 4));
    CHECK(streams_on(pool, pinned, 0.05, 1 | 2 | 4));
    cuMemFreeHost(pinned);
    gpusched_pool_close(pool);
}

static int launch_and_wait(const gpusched_chunk *chunk, void *user)
{
    int error = audit_gpu(chunk, user);
    return error ? error : (int)cuStreamSynchronize(chunk->stream);
}

TEST(a_callback_that_waits_for_a_long_kernel_leaves_no_card_idle)
{
    simulate("count=2");
    for (int run = 0; run < 3; run++) {
        struct audit audit;
        gpusched_report *report;
        audit_init_gpu(&audit, 0, 2, 0.3);
        audit.job.gpu = launch_and_wait;
        REQUIRE(gpusched_run(NULL, &audit.job, &report) == GPUSCHED_OK);
        CHECK(report->workers[0]->numbers == 1 && report->workers[1]->numbers == 1);
        audit_expect_whole(&audit);
        gpusched_report_free(report);
    }
}

/* The pause falls on every place of a deep queue in turn. */
static int pause_now_and_then(const gpusched_chunk *chunk, void *user)
{
    int error = chunk->first % 101 == 100 ? enqueue_pause(chunk->stream, 1e-3) : 0;
    return error ? error : audit_gpu(chunk, user);
}

TEST(among_brief_chunks_none_is_committed_before_it_has_ended_well)
{
    simulate("count=1");
    for (uint64_t poison = 0; poison <= 9000; poison += 9000) {
        struct audit audit;
        audit_init_gpu(&audit, 0, 10000, 0);
        audit.job.gpu = pause_now_and_then;
        audit.job.policy = GPUSCHED_POLICY_DYNAMIC;
        audit.job.chunk_size = 1;
        audit.poison = poison;
        CHECK_EQUAL(gpusched_run(NULL, &audit.job, NULL),
                    poison ? GPUSCHED_ERROR_WORKER : GPUSCHED_OK);
        uint64_t committed = ranges_total(&audit.committed);
        CHECK_BETWEEN(committed, poison ? poison - 8 : 10000, poison ? poison : 10000);
        CHECK_EQUAL(audit.sum, sum_of_range(0, committed));
        audit_expect_sound(&audit);
    }
}

static atomic_int failures_due;

static int fail_when_due(const gpusched_chunk *chunk, void *user)
{
    return atomic_exchange(&failures_due, 0) ? 1 : audit_gpu(chunk, user);
}

TEST(a_worker_that_stands_by_takes_over_a_small_job)
{
    simulate("count=2");
    for (int run = 0; run < 8; run++) {
        struct audit audit;
        gpusched_report *report;
        audit_init_gpu(&audit, 0, 1000000, 1e-6);
        audit.job.gpu = fail_when_due;
        failures_due = run == 7;
        REQUIRE(gpusched_run(NULL, &audit.job, &report) == GPUSCHED_OK);
        CHECK_EQUAL(report->failed_workers, run == 7);
        audit_expect_whole(&audit);
        gpusched_report_free(report);
    }
}

/* How often this thread slept while it waited for one long kernel. */
static long sleeps_with(int spin)
{
    gpusched_options options = {.size = sizeof options, .devices = "0", .spin = spin};
    gpusched_pool *pool;
    REQUIRE(gpusched_pool_open(&options, &pool) == GPUSCHED_OK);
    struct audit audit;
    struct rusage before, after;
    audit_init_gpu(&audit, 0, 1000, 0.3);
    audit.job.policy = GPUSCHED_POLICY_STATIC;
    getrusage(RUSAGE_THREAD, &before);
    CHECK_EQUAL(gpusched_run(pool, &audit.job, NULL), GPUSCHED_OK);
    getrusage(RUSAGE_THREAD, &after);
    audit_expect_whole(&audit);
    gpusched_pool_close(pool);
    return after.ru_nvcsw - before.ru_nvcsw;
}

/* A thread that spins still sleeps on the simulator's lock now and then. */
TEST(a_long_wait_sleeps_unless_spinning_is_asked_for)
{
    simulate("count=1");
    long sleeps = sleeps_with(0);
    CHECK(sleeps_with(1) < sleeps / 2);
    setenv("GPUSCHED_SPIN", "1", 1);
    CHECK(sleeps_with(0) < sleeps / 2);
}
