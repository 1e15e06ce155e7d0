/* Single calls, and bad ones. */
#include "run/support.h"

#include <gpusched_resident.h>
#include <math.h>

static gpusched_pool *pool;

static gpusched_domain *open_domain(const char *devices, gpusched_domain_options options)
{
    gpusched_domain *domain;
    options.size = sizeof options;
    pool = open_pool(devices);
    REQUIRE(gpusched_domain_open(pool, &options, &domain) == GPUSCHED_OK);
    return domain;
}

static gpusched_field *open_field(gpusched_domain *domain, gpusched_field_options options)
{
    gpusched_field *field;
    options.size = sizeof options;
    options.element_size = sizeof(int);
    REQUIRE(gpusched_field_open(domain, &options, &field) == GPUSCHED_OK);
    return field;
}

static void close_all(gpusched_domain *domain)
{
    gpusched_domain_close(domain);
    gpusched_pool_close(pool);
}

static uint64_t end_of(const gpusched_domain *domain, int worker)
{
    uint64_t begin, end;
    REQUIRE(gpusched_domain_part(domain, worker, &begin, &end) == GPUSCHED_OK);
    return end;
}

static int nothing(const gpusched_chunk *chunk, void *user)
{
    (void)chunk, (void)user;
    return 0;
}

TEST(slabs_follow_weights_grain_and_cost)
{
    gpusched_domain *domain =
        open_domain("cpu:3", (gpusched_domain_options){.begin = 5, .end = 605, .grain = 10});
    CHECK(end_of(domain, 0) == 205 && end_of(domain, 1) == 405 && end_of(domain, -1) == 605);
    CHECK_EQUAL(gpusched_domain_set_weights(domain, (double[]){1, 0, 3}), GPUSCHED_OK);
    CHECK(end_of(domain, 0) == 155 && end_of(domain, 1) == 155);
    CHECK_FAILS(gpusched_domain_set_weights(domain, (double[]){0, 0, 0}), GPUSCHED_ERROR_INVALID,
                "is 0");
    CHECK_FAILS(gpusched_domain_set_weights(domain, (double[]){1, NAN, 1}), GPUSCHED_ERROR_INVALID,
                "weight 1");
    close_all(domain);
    uint64_t cost[101];
    for (uint64_t i = 0; i <= 100; i++)
        cost[i] = i * i;
    domain =
        open_domain("cpu:4", (gpusched_domain_options){.end = 100, .cost = cost, .cost_size = 8});
    CHECK_EQUAL(end_of(domain, 0), 50);
    close_all(domain);
}

TEST(parts_are_copied_and_what_is_not_held_is_passed_over)
{
    gpusched_domain *domain = open_domain("cpu:3", (gpusched_domain_options){.begin = 2, .end = 8});
    gpusched_field *field = open_field(domain, (gpusched_field_options){.halo = 1});
    int host[10] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    CHECK_EQUAL(gpusched_field_upload(field, 0, 2, (int[]){10, 11}), GPUSCHED_OK);
    CHECK_EQUAL(gpusched_field_upload(field, 3, 4, (int[]){13, 14, 15, 16}), GPUSCHED_OK);
    CHECK_EQUAL(gpusched_field_download(field, 0, 10, host), GPUSCHED_OK);
    const int right[10] = {-1, 11, 0, 13, 14, 15, 16, 0, 0, -1};
    for (int i = 0; i < 10; i++)
        CHECK(host[i] == right[i]);
    close_all(domain);
}

static int note_first(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    *(double *)chunk->result = (double)chunk->first + *(const double *)chunk->parameters;
    return 0;
}

static void append_digit(void *into, const void *from, void *user)
{
    (void)user;
    *(double *)into = *(double *)into * 10 + *(const double *)from;
}

TEST(results_are_merged_in_range_order_and_can_be_read_late)
{
    gpusched_domain *domain = open_domain("cpu:3", (gpusched_domain_options){.end = 6});
    double offset = 1, value = -1;
    gpusched_step step = {sizeof step, .cpu = note_first, .parameters = &offset,
                          .parameters_size = sizeof offset};
    gpusched_reduction_options sums = {sizeof sums, .result_size = sizeof value,
                                       .merge = append_digit};
    REQUIRE(!gpusched_reduction_open(domain, &sums, &step.reduction));
    CHECK(!gpusched_step_run(domain, &step) && !gpusched_reduction_read(step.reduction, 1, &value));
    CHECK(value == -1);
    offset = 2;
    CHECK(!gpusched_step_run(domain, &step) && !gpusched_reduction_read(step.reduction, 1, &value));
    CHECK(value == 135);
    CHECK(!gpusched_reduction_read(step.reduction, 0, &value) && value == 246);
    CHECK_FAILS(gpusched_reduction_read(step.reduction, 2, &value), GPUSCHED_ERROR_INVALID, "age");
    close_all(domain);
}

static void expect_bad_step(gpusched_domain *domain, gpusched_use one, gpusched_use other,
                            const char *why)
{
    gpusched_step step = {sizeof step, .cpu = nothing, .fields = (gpusched_use[]){one, other},
                          .field_count = 2};
    CHECK_FAILS(gpusched_step_run(domain, &step), GPUSCHED_ERROR_INVALID, why);
}

#define USE(field, access) (gpusched_use) GPUSCHED_USE(field, GPUSCHED_##access)

TEST(racy_and_senseless_steps_are_refused)
{
    gpusched_domain *domain = open_domain("cpu:2", (gpusched_domain_options){.end = 100});
    gpusched_field *stencil = open_field(domain, (gpusched_field_options){.halo = 1});
    gpusched_field *whole = open_field(domain, (gpusched_field_options){.whole = 1});
    expect_bad_step(domain, USE(stencil, IN), USE(stencil, OUT), "write to a second field");
    expect_bad_step(domain, USE(whole, INOUT), USE(whole, WHOLE), "it is also field 0");
    expect_bad_step(domain, USE(whole, OUT), USE(whole, OUT), "it is also field 0");
    expect_bad_step(domain, USE(whole, IN), USE(stencil, WHOLE),
                    "step: field 1 (counted from 0): to be read WHOLE");
    expect_bad_step(domain, USE(NULL, IN), USE(whole, IN), "field 0 (counted from 0): it is NULL");
    expect_bad_step(domain, (gpusched_use){0}, USE(whole, IN), "GPUSCHED_USE");
    CHECK_FAILS(gpusched_step_run(domain, &(gpusched_step){sizeof(gpusched_step), .gpu = nothing}),
                GPUSCHED_ERROR_INVALID, "no cpu callback");
    CHECK_FAILS(gpusched_field_swap(stencil, whole), GPUSCHED_ERROR_INVALID,
                "same halo, not 1 and 0");
    CHECK_EQUAL(gpusched_domain_wait(domain), GPUSCHED_OK);
    close_all(domain);
}

static void expect_bad_field(gpusched_domain *domain, gpusched_field_options options,
                             gpusched_status status, const char *why)
{
    gpusched_field *field;
    options.size = sizeof options;
    CHECK_FAILS(gpusched_field_open(domain, &options, &field), status, why);
}

TEST(bad_domains_and_fields_are_refused)
{
    const uint32_t falling[] = {0, 2, 1, 3};
    gpusched_domain *domain = open_domain("cpu:2", (gpusched_domain_options){.end = 3}), *other;
    expect_bad_field(domain, (gpusched_field_options){0}, GPUSCHED_ERROR_INVALID, "element_size");
    expect_bad_field(domain, (gpusched_field_options){.element_size = 1, .halo = UINT64_MAX},
                     GPUSCHED_ERROR_INVALID, "more than memory");
    expect_bad_field(domain,
                     (gpusched_field_options){.element_size = 1, .halo = 999, .periodic = 1},
                     GPUSCHED_ERROR_INVALID, "round the domain");
    expect_bad_field(
        domain, (gpusched_field_options){.element_size = 1, .offsets = falling, .offset_size = 4},
        GPUSCHED_ERROR_INVALID, "entry 2");
    expect_bad_field(domain, (gpusched_field_options){.element_size = (size_t)1 << 50},
                     GPUSCHED_ERROR_MEMORY, "they take 3377699720527872 bytes");
    gpusched_field_close(open_field(domain, (gpusched_field_options){0}));
    gpusched_domain_options options = {sizeof options, .begin = 3, .end = 3};
    CHECK_FAILS(gpusched_domain_open(pool, &options, &other), GPUSCHED_ERROR_INVALID, "[3, 3)");
    close_all(domain);
}

static int misuse(gpusched_iteration *iteration, void *domain)
{
    expect_bad_field(domain, (gpusched_field_options){.element_size = 1}, GPUSCHED_ERROR_INVALID,
                     "inside gpusched_iterate");
    CHECK_FAILS(gpusched_iterate(domain, NULL, NULL), GPUSCHED_ERROR_INVALID, "its own domain");
    gpusched_job job = {.size = sizeof job, .end = 10, .cpu = nothing};
    CHECK_EQUAL(gpusched_run(pool, &job, NULL), GPUSCHED_OK);
    return iteration->index == 2 ? (int)gpusched_fail(GPUSCHED_ERROR_IO, "my disk") : 0;
}

static void note_progress(const gpusched_progress *progress, void *total)
{
    *(uint64_t *)total = progress->total;
}

TEST(an_iteration_may_run_jobs_and_fail_for_its_own_reasons)
{
    gpusched_domain *domain = open_domain("cpu:2", (gpusched_domain_options){.end = 3});
    uint64_t total = 0;
    gpusched_loop loop = {
        sizeof loop, misuse, domain, 2, .progress = note_progress, .progress_user = &total};
    CHECK_EQUAL(gpusched_iterate(domain, &loop, NULL), GPUSCHED_OK);
    CHECK_EQUAL(total, 2);
    loop.iterations = 0;
    CHECK_FAILS(gpusched_iterate(domain, &loop, NULL), GPUSCHED_ERROR_CALLBACK, "my disk");
    loop.checkpoint = "saved";
    CHECK_FAILS(gpusched_iterate(domain, &loop, NULL), GPUSCHED_ERROR_INVALID, "a name");
    close_all(domain);
}

static int idle(gpusched_iteration *iteration, void *user)
{
    (void)iteration, (void)user;
    return 0;
}

/* Expects `why` as the checkpoint's refusal, or success if it is NULL. */
static void expect_loop(const char *name, uint64_t end, uint64_t halo, uint64_t iterations,
                        const char *why)
{
    gpusched_domain *domain = open_domain("cpu:2", (gpusched_domain_options){.end = end});
    open_field(domain, (gpusched_field_options){0});
    open_field(domain, (gpusched_field_options){.halo = halo});
    gpusched_loop loop = {sizeof loop, idle, .iterations = iterations, .name = name,
                          .checkpoint = "saved"};
    if (why)
        CHECK_FAILS(gpusched_iterate(domain, &loop, NULL), GPUSCHED_ERROR_CHECKPOINT, why);
    else
        CHECK_EQUAL(gpusched_iterate(domain, &loop, NULL), GPUSCHED_OK);
    close_all(domain);
}

TEST(a_checkpoint_of_another_loop_is_refused_with_the_difference)
{
    expect_loop("wave", 17, 2, 20, NULL);
    expect_loop("wave", 18, 2, 20, "the domain's end is 17 there, and 18 here");
    expect_loop("wave", 17, 3, 20, "field 1's halo is 2 there, and 3 here");
    expect_loop("waves", 17, 2, 20, "the name's length is 4 there, and 5 here");
    expect_loop("wavy", 17, 2, 20, "the name differs");
    expect_loop("wave", 17, 2, 19, "is at iteration 20, past the loop's limit of 19");
    expect_loop("wave", 17, 2, 20, NULL);
    expect_loop("wave", 17, 2, 21, NULL);
}

static int add_count(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    *(double *)chunk->result += (double)chunk->count;
    return 0;
}

/* Small results are zeroed for many steps at a time, and large ones for each. */
TEST(every_step_gets_a_zeroed_result)
{
    static double values[5000];
    gpusched_domain *domain = open_domain("cpu:2", (gpusched_domain_options){.end = 10});
    for (size_t size = sizeof *values; size <= sizeof values; size *= 70) {
        gpusched_reduction_options options = {sizeof options, .result_size = size};
        gpusched_step step = {sizeof step, .cpu = add_count};
        REQUIRE(gpusched_reduction_open(domain, &options, &step.reduction) == GPUSCHED_OK);
        for (int i = 0; i < 200; i++) {
            REQUIRE(!gpusched_step_run(domain, &step) &&
                    !gpusched_reduction_read(step.reduction, 0, values));
            REQUIRE(values[0] == 10);
        }
    }
    gpusched_domain_close(domain);
    gpusched_pool_close(pool);
}
