/* Cancels, failing callbacks and checkpoints, on CPU workers. */
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int slowly(const gpusched_chunk *chunk, void *user)
{
    sleep_seconds(1e-3);
    return audit_cpu(chunk, user);
}

static void one_at_a_time(struct audit *audit, uint64_t end)
{
    audit_init(audit, 0, end);
    audit->job.policy = GPUSCHED_POLICY_DYNAMIC;
    audit->job.chunk_size = 1;
}

static int cancel_at_40(const gpusched_chunk *chunk, void *user)
{
    if (chunk->first == 40)
        gpusched_cancel(chunk->worker->pool);
    return audit_commit(chunk, user);
}

static void *cancel_when_launched(void *user)
{
    struct audit *audit = user;
    while (audit->launches == 0)
        sleep_seconds(1e-3);
    gpusched_cancel(audit->pool);
    return NULL;
}

static void cancel_default_pool(int number)
{
    (void)number;
    gpusched_cancel(NULL); // NOLINT(bugprone-signal-handler): it is documented as safe
}

static int raise_signal(const gpusched_chunk *chunk, void *user)
{
    raise(SIGUSR1);
    return audit_cpu(chunk, user);
}

static void expect_cancelled(struct audit *audit)
{
    CHECK_FAILS(gpusched_run(audit->pool, &audit->job, NULL), GPUSCHED_ERROR_CANCELLED,
                "cancelled");
    CHECK_EQUAL(ranges_total(&audit->committed), (uint64_t)audit->launches);
    audit_expect_sound(audit);
}

TEST(cancel_works_from_a_callback_a_thread_and_a_signal_handler)
{
    struct audit audit;
    one_at_a_time(&audit, UINT64_MAX);
    audit.job.commit = cancel_at_40;
    expect_cancelled(&audit);

    pthread_t thread;
    one_at_a_time(&audit, UINT64_MAX);
    audit.job.cpu = slowly;
    REQUIRE(pthread_create(&thread, NULL, cancel_when_launched, &audit) == 0);
    expect_cancelled(&audit);
    pthread_join(thread, NULL);

    one_at_a_time(&audit, UINT64_MAX);
    audit.job.cpu = raise_signal;
    signal(SIGUSR1, cancel_default_pool);
    expect_cancelled(&audit);
}

TEST(a_cancel_in_the_last_chunk_is_not_lost)
{
    struct audit audit;
    one_at_a_time(&audit, 41);
    audit.job.commit = cancel_at_40;
    expect_cancelled(&audit);
    one_at_a_time(&audit, 41);
    CHECK_EQUAL(gpusched_run(NULL, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
}

TEST(a_cancel_between_runs_stops_the_next_one_only)
{
    struct audit audit;
    one_at_a_time(&audit, 100);
    gpusched_cancel(NULL);
    expect_cancelled(&audit);
    CHECK(audit.launches == 0);
    CHECK_EQUAL(gpusched_run(NULL, &audit.job, NULL), GPUSCHED_OK);
    audit_expect_whole(&audit);
}

TEST(a_chunk_that_kills_worker_after_worker_is_the_cause)
{
    gpusched_pool *pool = open_pool("cpu:6");
    struct audit audit;
    gpusched_report *report;
    one_at_a_time(&audit, 100);
    audit.poison = 42;
    CHECK_FAILS(gpusched_run(pool, &audit.job, &report), GPUSCHED_ERROR_CHUNK, "[42, 43): poison");
    CHECK(report->failed_workers == 3 && audit.teardowns == 6);
    audit_expect_sound(&audit);
    gpusched_report_free(report);

    audit.job.repeatable = 0;
    CHECK_FAILS(gpusched_run(pool, &audit.job, &report), GPUSCHED_ERROR_WORKER,
                "failed on [42, 43): poison");
    CHECK(report->failed_workers == 1);
    audit_expect_sound(&audit);
    gpusched_report_free(report);
    gpusched_pool_close(pool);
}

static int double_unless_first_worker(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    for (uint64_t i = 0; i < chunk->count; i++)
        ((int *)chunk->arrays[0])[i] *= 2;
    return chunk->worker->index == 0;
}

TEST(a_failed_chunk_leaves_its_array_as_it_was)
{
    gpusched_pool *pool = open_pool("cpu:2");
    int values[] = {1, 2, 3, 4};
    const gpusched_array array = GPUSCHED_ARRAY(values, 4, GPUSCHED_INOUT);
    gpusched_job job = {.size = sizeof job,
                        .end = 4,
                        .cpu = double_unless_first_worker,
                        .repeatable = 1,
                        .arrays = &array,
                        .array_count = 1,
                        .policy = GPUSCHED_POLICY_STATIC};
    CHECK_EQUAL(gpusched_run(pool, &job, NULL), GPUSCHED_OK);
    CHECK(memcmp(values, (int[]){2, 4, 6, 8}, sizeof values) == 0);
    gpusched_pool_close(pool);
}

static void with_checkpoint(struct audit *audit)
{
    one_at_a_time(audit, 1000);
    audit->job.name = "sum";
    audit->job.checkpoint = "saved";
    audit->job.total = &audit->sum;
    audit->job.total_size = sizeof audit->sum;
}

static void expect_resume(const char *devices, gpusched_policy policy, int resumes)
{
    gpusched_pool *pool = open_pool(devices);
    struct audit audit;
    gpusched_report *report;
    with_checkpoint(&audit);
    audit.job.policy = policy;
    CHECK_EQUAL(gpusched_run(pool, &audit.job, &report), GPUSCHED_OK);
    CHECK_EQUAL(audit.sum, 499500);
    CHECK_EQUAL(report->resumed + report->numbers, 1000);
    CHECK((report->resumed > 0) == resumes);
    audit_expect_sound(&audit);
    gpusched_report_free(report);
    gpusched_pool_close(pool);
    unlink("saved");
}

TEST(a_checkpoint_with_holes_resumes_under_every_policy)
{
    gpusched_pool *pool = open_pool("cpu:4");
    for (gpusched_policy policy = 1; gpusched_policy_name(policy); policy++) {
        struct audit audit;
        with_checkpoint(&audit);
        audit.job.repeatable = 0;
        audit.job.cpu = slowly;
        audit.poison = 20;
        CHECK_EQUAL(gpusched_run(pool, &audit.job, NULL), GPUSCHED_ERROR_WORKER);
        audit_expect_sound(&audit);
        expect_resume("cpu:3", policy, 1);
    }
    gpusched_pool_close(pool);
}

static int spoil_at_40(const gpusched_chunk *chunk, void *user)
{
    audit_commit(chunk, user);
    return chunk->first == 40 ? 7 : 0;
}

TEST(a_total_that_a_failed_commit_touched_is_never_saved)
{
    struct audit audit;
    with_checkpoint(&audit);
    audit.job.commit = spoil_at_40;
    CHECK_FAILS(gpusched_run(NULL, &audit.job, NULL), GPUSCHED_ERROR_CALLBACK,
                "[40, 41): the commit callback returned 7");
    audit_expect_sound(&audit);
    expect_resume("cpu:1", GPUSCHED_POLICY_ADAPTIVE, 0);
}
