/* Which workers a job is shared with, as its runs teach the pool. */
#include "schedule/past.h"
#include "support/suite.h"

#include <stdlib.h>

enum { WORKERS = 4, NUMBERS = 1000000 };

/* Equal GPUs that take turns, one of which may be slow. Returns how many had a chunk. */
static int run(struct past_job *past, double job_seconds, int slow_worker)
{
    struct schedule_worker workers[WORKERS];
    struct schedule schedule = {.policy = GPUSCHED_POLICY_ADAPTIVE,
                                .grain = 1,
                                .total = NUMBERS,
                                .workers = workers,
                                .worker_count = WORKERS};
    for (int i = 0; i < WORKERS; i++)
        schedule_enlist(&schedule, i, 1, true);
    past_recall(past, &schedule);
    schedule.host.launch = 10e-6;
    REQUIRE(schedule_supply(&schedule, 0, NUMBERS) && schedule_start(&schedule, NULL));
    unsigned used = 0;
    for (int turn = 0; schedule.ledger.waiting > 0; turn++) {
        struct piece chunk;
        int i = turn % WORKERS;
        REQUIRE(turn < 100000);
        if (!schedule_take(&schedule, i, 0, &chunk))
            continue;
        double seconds = job_seconds * (double)chunk.count / NUMBERS * (i == slow_worker ? 50 : 1);
        schedule_finish(&schedule, i, &chunk, 5e-6 + seconds, 0);
        used |= 1U << i;
    }
    past_record(past, &schedule);
    ledger_free(&schedule.ledger);
    return __builtin_popcount(used);
}

static struct past_job *learn(double job_seconds)
{
    struct past_job *past = calloc(1, sizeof *past + WORKERS * sizeof *past->workers);
    REQUIRE(past);
    for (int i = 0; i < 4; i++)
        run(past, job_seconds, -1);
    return past;
}

TEST(a_lone_streaming_card_ends_with_a_short_chunk)
{
    struct schedule_worker worker;
    struct schedule schedule = {.policy = GPUSCHED_POLICY_ADAPTIVE,
                                .grain = 1,
                                .total = NUMBERS,
                                .streaming = true,
                                .workers = &worker,
                                .worker_count = 1};
    schedule_enlist(&schedule, 0, 1, true);
    past_amend(&schedule, 0, NUMBERS / 0.01, 10e-6);
    REQUIRE(schedule_supply(&schedule, 0, NUMBERS) && schedule_start(&schedule, NULL));
    struct piece chunk = {0};
    while (schedule_take(&schedule, 0, 0, &chunk))
        schedule_finish_untimed(&schedule, 0, &chunk, 0);
    CHECK_EQUAL(chunk.first + chunk.count, NUMBERS);
    CHECK(chunk.count < NUMBERS / 100);
    ledger_free(&schedule.ledger);
}

TEST(a_job_that_has_grown_dear_is_shared_from_its_second_run)
{
    struct past_job *past = learn(1e-6);
    CHECK_EQUAL(run(past, 1e-6, -1), 1);
    past->workers[2] = past->workers[1] = past->workers[0]; /* each has once done it alone */
    run(past, 0.01, -1);
    CHECK_EQUAL(run(past, 0.01, -1), WORKERS);
    free(past);
}

TEST(one_slow_run_does_not_leave_a_worker_out_for_good)
{
    for (int slow = 0; slow < WORKERS; slow++) {
        struct past_job *past = learn(1e-3);
        run(past, 1e-3, slow);
        for (int i = 0; i < 3; i++)
            run(past, 1e-3, -1);
        CHECK_EQUAL(run(past, 1e-3, -1), WORKERS);
        CHECK_BETWEEN(past->workers[slow].totals.work, 0.15 * NUMBERS, 0.5 * NUMBERS);
        free(past);
    }
}
