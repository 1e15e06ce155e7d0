/* What moves between simulated cards, and when. */
#include "pausing.h"
#include "run/sim_support.h"

#include <stdatomic.h>
#include <unistd.h>

static void expect_rows(const struct pausing *pausing, int worker, double rows)
{
    CHECK_BETWEEN((double)pausing_rows_of(pausing, worker), 0.9 * rows, 1.1 * rows);
}

TEST(a_bad_first_split_is_mended)
{
    simulate("speed=1;speed=3");
    struct pausing pausing = {4000, 64, .row_seconds = 1e-5};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    CHECK_EQUAL(pausing_rows_of(&pausing, 0), 2000);
    CHECK_EQUAL(pausing_run(&pausing, 40, NULL), GPUSCHED_OK);
    expect_rows(&pausing, 0, 1000);
    gpusched_domain_close(pausing.domain);
}

/* The host pauses, so that the loop's own time bounds nothing. */
static void slow_down_the_first(struct pausing *pausing)
{
    pausing->row_seconds = pausing->iteration ? 1e-6 : 1e-5;
    usleep(pausing->iteration == 2 ? 50000 : 0);
}

/* The first loop learns to time few iterations, and the second is shorter than that stride. */
TEST(a_short_loop_reports_only_the_time_that_it_took)
{
    simulate("count=1");
    struct pausing pausing = {100, 64, .row_seconds = 1e-6};
    gpusched_report *report;
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    REQUIRE(pausing_run(&pausing, 500, NULL) == GPUSCHED_OK);
    pausing.before = slow_down_the_first;
    REQUIRE(pausing_run(&pausing, 3, &report) == GPUSCHED_OK);
    CHECK_BETWEEN(report->workers[0]->busy_seconds, 1.19e-3, 3e-3);
    gpusched_report_free(report);
    gpusched_domain_close(pausing.domain);
}

TEST(slabs_respect_each_cards_memory)
{
    simulate("memory=1M;memory=8M");
    struct pausing pausing = {4000, 1024, .row_seconds = 1e-7},
                   larger = {5000, 1024, .row_seconds = 0};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    expect_rows(&pausing, 0, 500);
    CHECK_EQUAL(pausing_run(&pausing, 3, NULL), GPUSCHED_OK);
    gpusched_domain_close(pausing.domain);
    CHECK_FAILS(pausing_open(&larger, NULL), GPUSCHED_ERROR_MEMORY, "they take 10244096 bytes");
    CHECK_CONTAINS(gpusched_last_error(), "the 2 workers have room for");
    CHECK_EQUAL(gpusched_domain_wait(larger.domain), GPUSCHED_OK);
    gpusched_domain_close(larger.domain);
}

TEST(full_cards_move_their_fields_through_the_host)
{
    enum { ROWS = 600, WORDS = 256 };
    static int host[ROWS * WORDS], back[ROWS * WORDS];
    simulate("count=2,memory=1M");
    struct pausing pausing = {ROWS, sizeof(int) * WORDS, .row_seconds = 0};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    for (int i = 0; i < ROWS * WORDS; i++)
        host[i] = i;
    CHECK_EQUAL(gpusched_field_upload(pausing.fields[0], 0, ROWS, host), GPUSCHED_OK);
    CHECK_EQUAL(gpusched_domain_set_weights(pausing.domain, (double[]){3, 1}), GPUSCHED_OK);
    CHECK_EQUAL(pausing_rows_of(&pausing, 0), 450);
    CHECK_EQUAL(gpusched_field_download(pausing.fields[0], 0, ROWS, back), GPUSCHED_OK);
    int wrong = 0;
    for (int i = 0; i < ROWS * WORDS; i++)
        wrong += back[i] != i;
    CHECK(wrong == 0);
    gpusched_domain_close(pausing.domain);
}

static atomic_bool released;
static atomic_int chunks;

static double wait_for_release(sim_launch *launch)
{
    (void)launch;
    for (int waits = 0; !released && waits < 10000; waits++)
        sleep_seconds(0.001);
    launch->error = released ? 0 : 700;
    return 0;
}

static int launch_held(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    chunks++;
    return sim_enqueue(chunk->stream, wait_for_release, NULL, 0);
}

static gpusched_status step_from(const struct pausing *pausing, int source)
{
    gpusched_use uses[] = {GPUSCHED_USE(pausing->fields[source], GPUSCHED_IN),
                           GPUSCHED_USE(pausing->fields[!source], GPUSCHED_OUT)};
    return gpusched_step_run(pausing->domain, &(gpusched_step){sizeof(gpusched_step), launch_held,
                                                               .fields = uses, .field_count = 2});
}

/* Edges run apart only in a step that fetches halos, so the chunks show what moved. */
TEST(steps_wait_for_no_card_and_fetch_only_stale_halos)
{
    simulate("speed=1;speed=1;peer=0");
    struct pausing pausing = {300, 64, .row_seconds = 0};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    const int sources[] = {0, 1, 0, 0, 1}, expected[] = {7, 7, 7, 3, 7};
    for (int i = 0; i < 5; i++) {
        chunks = 0;
        CHECK_EQUAL(step_from(&pausing, sources[i]), GPUSCHED_OK);
        CHECK(chunks == expected[i]);
    }
    released = true;
    CHECK_EQUAL(gpusched_domain_wait(pausing.domain), GPUSCHED_OK);
    gpusched_domain_close(pausing.domain);
}

TEST(a_hung_card_is_blamed_and_its_neighbours_go_on)
{
    simulate("speed=1;fault=hang,after=10;speed=1");
    gpusched_options options = {sizeof options, .deadline = 0.5};
    gpusched_pool *pool;
    gpusched_report *report;
    struct pausing pausing = {300, 64, 1e-6, .repeatable = 1};
    REQUIRE(!gpusched_pool_open(&options, &pool) && !pausing_open(&pausing, pool));
    REQUIRE(pausing_run(&pausing, 20, &report) == GPUSCHED_OK);
    CHECK(report->failed_workers == 1 && report->workers[1]->outcome == GPUSCHED_WORKER_HUNG);
    CHECK_EQUAL(pausing_rows_of(&pausing, 1), 0);
    gpusched_report_free(report);
    gpusched_domain_close(pausing.domain);
    gpusched_pool_close(pool);
}

TEST(without_snapshots_the_lost_card_is_named)
{
    simulate("speed=1;fault=lost,after=10;speed=1");
    struct pausing pausing = {300, 64, .row_seconds = 1e-6};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    CHECK_FAILS(pausing_run(&pausing, 20, NULL), GPUSCHED_ERROR_WORKER, "gpu1 (GPU-01");
    gpusched_domain_close(pausing.domain);
}

static int launch_slow(const gpusched_chunk *chunk, void *seconds)
{
    return enqueue_pause(chunk->stream, *(const double *)seconds);
}

static gpusched_domain *open_domain(gpusched_pool *pool, double deadline)
{
    gpusched_domain_options options = {sizeof options, .end = 100, .deadline = deadline};
    gpusched_domain *domain;
    REQUIRE(gpusched_domain_open(pool, &options, &domain) == GPUSCHED_OK);
    return domain;
}

TEST(each_queued_step_has_the_whole_deadline)
{
    simulate("speed=1");
    double seconds = 0.1, none = 0, sum;
    gpusched_domain *domain = open_domain(NULL, 0.4);
    gpusched_step step = {sizeof step, launch_slow, .user = &seconds};
    gpusched_job job = {sizeof job, .end = 1, .gpu = launch_slow, .user = &none, .deadline = 0.4};
    gpusched_reduction_options sums = {sizeof sums, .result_size = sizeof sum};
    REQUIRE(!gpusched_reduction_open(domain, &sums, &step.reduction));
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 6; i++)
            CHECK_EQUAL(gpusched_step_run(domain, &step), GPUSCHED_OK);
        CHECK_EQUAL(round ? gpusched_run(NULL, &job, NULL)
                          : gpusched_reduction_read(step.reduction, 0, &sum),
                    GPUSCHED_OK);
    }
    gpusched_domain_close(domain);
}

TEST(a_slow_card_is_not_blamed_for_a_lost_one)
{
    simulate("speed=1;fault=lost");
    double seconds = 1.3;
    gpusched_domain *domain = open_domain(NULL, 0);
    gpusched_step_run(domain,
                      &(gpusched_step){sizeof(gpusched_step), launch_slow, .user = &seconds});
    CHECK_FAILS(gpusched_domain_wait(domain), GPUSCHED_ERROR_WORKER, "gpu1 (GPU-01");
    gpusched_domain_close(domain);
    seconds = 0;
    gpusched_job job = {sizeof job, .end = 1, .gpu = launch_slow, .user = &seconds};
    CHECK_EQUAL(gpusched_run(NULL, &job, NULL), GPUSCHED_OK);
}

static int run_a_job(gpusched_iteration *iteration, void *cancel_in)
{
    gpusched_job job = {sizeof job, .end = 2, .gpu = launch_slow, .user = &(double){0},
                        .policy = GPUSCHED_POLICY_STATIC};
    if (iteration->index == *(const uint64_t *)cancel_in)
        gpusched_cancel(NULL);
    return gpusched_run(NULL, &job, NULL);
}

TEST(a_loop_outlives_a_card_and_keeps_a_cancel_that_its_jobs_meet)
{
    simulate("speed=1;fault=lost,after=2");
    struct pausing pausing = {100, 64, .repeatable = 1};
    gpusched_report *report;
    gpusched_loop loop = {sizeof loop, run_a_job, &(uint64_t){5}, .iterations = 10};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    CHECK_EQUAL(gpusched_iterate(pausing.domain, &loop, &report), GPUSCHED_ERROR_CANCELLED);
    CHECK(report && report->failed_workers == 1);
    gpusched_report_free(report);
    CHECK_EQUAL((uint64_t)run_a_job(&(gpusched_iteration){0}, &(uint64_t){1}), GPUSCHED_OK);
    gpusched_domain_close(pausing.domain);
}

static int step_and_cancel(gpusched_iteration *iteration, void *domain)
{
    if (iteration->index == 5)
        gpusched_cancel(NULL);
    return gpusched_step_run(
        domain, &(gpusched_step){sizeof(gpusched_step), launch_slow, .user = &(double){0.05}});
}

static int finish_at_once(gpusched_iteration *iteration, void *user)
{
    (void)user;
    iteration->finished = 1;
    return 0;
}

TEST(going_back_to_a_snapshot_does_not_set_the_checkpoint_back)
{
    simulate("speed=1;fault=lost,after=5,latency=0.05");
    struct pausing pausing = {100, 64, .repeatable = 1};
    REQUIRE(pausing_open(&pausing, NULL) == GPUSCHED_OK);
    gpusched_loop loop = {sizeof loop,
                          step_and_cancel,
                          pausing.domain,
                          .snapshot_seconds = 1000,
                          .name = "n",
                          .checkpoint = "saved",
                          .checkpoint_seconds = 1e-9};
    gpusched_report *report;
    CHECK_EQUAL(gpusched_iterate(pausing.domain, &loop, NULL), GPUSCHED_ERROR_CANCELLED);
    loop.iteration = finish_at_once;
    REQUIRE(gpusched_iterate(pausing.domain, &loop, &report) == GPUSCHED_OK);
    CHECK_BETWEEN((double)report->resumed, 5, 6);
    gpusched_report_free(report);
    gpusched_domain_close(pausing.domain);
}

/* Two workers need pinned memory for a halo, and one does not. */
TEST(a_move_that_runs_out_of_memory_leaves_the_fields_as_they_were)
{
    enum { ROWS = 4, WORDS = 1 << 16 };
    static int host[ROWS * WORDS], back[ROWS * WORDS];
    simulate("count=2,peer=0");
    setenv("SIM_DRIVER", "pinned=128K", 1);
    gpusched_domain_options options = {sizeof options, .end = ROWS};
    gpusched_field_options shape = {sizeof shape, sizeof(int) * WORDS, .halo = 1};
    gpusched_domain *domain;
    gpusched_field *field;
    host[ROWS * WORDS - 1] = 7;
    REQUIRE(!gpusched_domain_open(NULL, &options, &domain) &&
            !gpusched_domain_set_weights(domain, (double[]){1, 0}) &&
            !gpusched_field_open(domain, &shape, &field) &&
            !gpusched_field_upload(field, 0, ROWS, host));
    CHECK_FAILS(gpusched_domain_set_weights(domain, (double[]){1, 1}), GPUSCHED_ERROR_MEMORY,
                "cannot move");
    CHECK(!gpusched_field_download(field, 0, ROWS, back) && back[ROWS * WORDS - 1] == 7);
    gpusched_domain_close(domain);
}
