/* gpusched_resident.hpp on CPU workers. */
extern "C" {
#include "support/suite.h"
}

#include <atomic>
#include <gpusched_resident.hpp>
#include <numeric>
#include <vector>

using namespace gpusched;

static_assert(!std::is_move_constructible<field<int>>::value, "std::swap would defeat a snapshot");
static_assert(!std::is_constructible<domain, pool, int, int>::value, "the pool would close first");

template <typename Call>
static void expect_error(gpusched_status status, const char *text, const Call &call)
{
    try {
        call();
        CHECK(false);
    } catch (const error &thrown) {
        CHECK_EQUAL(thrown.status, status);
        CHECK_CONTAINS(thrown.what(), text);
    }
}

static std::vector<int> counting(size_t size)
{
    std::vector<int> numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/* Each row of two takes the one after it. */
static void shift(const gpusched_chunk &chunk, const int *now, int *next)
{
    std::copy(now + 2, now + 2 + 2 * chunk.count, next);
}

static void count_up(const gpusched_chunk &chunk, int *values)
{
    for (uint64_t i = 0; i < chunk.count; i++)
        values[i]++;
}

TEST(a_vector_as_the_state_comes_back_from_a_checkpoint)
{
    pool workers("cpu:2");
    domain rows(workers, 0, 10);
    field<int> u(rows);
    for (uint64_t iterations : {2, 4}) {
        std::vector<uint64_t> history(4);
        loop settings = loop().with_state(history.data(), history.size());
        settings.name = "history";
        settings.checkpoint = "saved";
        settings.iterations = iterations;
        rows.iterate(settings, [&](uint64_t i) {
            rows.step(on_cpu(count_up), inout(u));
            rows.wait();
            history[i] = iterations;
        });
        CHECK(history[0] == 2 && history[3] == (iterations == 4 ? 4 : 0));
    }
}

TEST(rows_travel_round_a_periodic_field)
{
    pool workers("cpu:3");
    domain rows(workers, 0, 10);
    std::vector<int> host = counting(20), expected = host;
    field<int> u(rows, host, 2, halo(1) | periodic()), v(rows, 2, periodic() | halo(1));
    rows.iterate(0, [](uint64_t) { CHECK(false); });
    rows.iterate(7, [&](uint64_t) {
        rows.step("shift", on_cpu(shift), in(u), out(v));
        swap(u, v);
    });
    u.download(host);
    std::rotate(expected.begin(), expected.begin() + 14, expected.end());
    CHECK(host == expected);
    CHECK_EQUAL(rows.report()->numbers, 70);
    CHECK_CONTAINS(rows.table().c_str(), "cpu2");
}

TEST(a_container_brings_the_fixed_ends)
{
    pool workers("cpu:2");
    domain rows(workers, 1, 4);
    std::vector<int> host = counting(10);
    field<int> u(rows, host, 2, halo(1)), v(rows, host, 2, halo(1));
    rows.step(on_cpu(shift), in(u), out(v));
    v.download(host);
    CHECK((host == std::vector<int>{0, 1, 4, 5, 6, 7, 8, 9, 8, 9}));
    for (size_t size : {6, 9})
        expect_error(GPUSCHED_ERROR_INVALID, "at least 4 whole rows of 2",
                     [&] { u.upload(counting(size)); });
}

TEST(a_field_follows_a_domain_that_moves)
{
    pool workers("cpu:2");
    domain first(workers, 0, 4), second(workers, 0, 1);
    field<int> u(first, halo(1) | periodic());
    second = std::move(first);
    std::vector<int> back(4);
    u.upload(counting(4));
    u.download(back);
    CHECK(back == counting(4));
}

TEST(pointers_come_in_the_order_of_the_arguments)
{
    pool workers("cpu:3");
    domain numbers(workers, 0, 100);
    const field<int> all(numbers, counting(100), whole());
    field<int> own(numbers, counting(100), halo(1));
    reduction<long> total(numbers);
    auto body = on_cpu([](const gpusched_chunk &chunk, const int *any, long *sum, const int *scale,
                          const int *mine) {
        for (uint64_t i = 0; i < chunk.count; i++)
            *sum += static_cast<long>(*scale) * mine[i] * any[99 - chunk.first - i];
    });
    numbers.step(body, whole(all), into(total), parameters(1), in(own).no_halo());
    CHECK(total.previous(-1) == -1);
    numbers.step(body, whole(all), into(total), parameters(2), in(own));
    CHECK_EQUAL(total.previous(-1), 161700);
    CHECK_EQUAL(total.latest(), 2 * 161700UL);
}

TEST(ragged_rows_and_a_merge_of_ones_own)
{
    const std::vector<int> starts{1, 2, 2, 5, 9, 10};
    std::vector<int> host = counting(10), back(10);
    pool workers("cpu:2");
    gpusched_domain_options options = GPUSCHED_DOMAIN_OPTIONS_INIT;
    options.begin = 1;
    options.end = 4;
    gpusched_domain *opened = nullptr;
    check(gpusched_domain_open(workers, &options, &opened));
    domain rows(opened);
    field<int> values(rows, host, sliced_by(starts.data()));
    reduction<int> largest(rows, [](int &into, const int &from) { into = std::max(into, from); });
    rows.step(on_cpu([&](const gpusched_chunk &chunk, const int *slice, int *most) {
                  for (int k = 0; k < starts[chunk.first + chunk.count] - starts[chunk.first]; k++)
                      *most = std::max(*most, slice[k]);
              }),
              in(values), into(largest));
    CHECK_EQUAL(largest.latest(), 8);
    values.download(back);
    CHECK((back == std::vector<int>{0, 0, 2, 3, 4, 5, 6, 7, 8, 0}));
}

/* Counts to 10, though a worker throws at 5. `at_the_end` runs in the last iteration. */
template <typename Call> static void outlive_an_exception(gpusched_pool *workers, Call at_the_end)
{
    domain numbers(repeatable(workers), 0, 90);
    field<int> values(numbers);
    std::atomic<bool> thrown{false};
    int done = 0;
    numbers.iterate(loop().with_state(done), [&](uint64_t index) {
        numbers.step(on_cpu([&](const gpusched_chunk &chunk, int *own) {
                         count_up(chunk, own);
                         if (index == 5 && !thrown.exchange(true))
                             throw std::out_of_range("mine");
                     }),
                     inout(values));
        if (++done == 10)
            at_the_end();
        return done == 10;
    });
    std::vector<int> host(90);
    values.download(host);
    CHECK(host == std::vector<int>(90, 10));
    CHECK_EQUAL(numbers.report()->failed_workers, 1);
}

TEST(a_repeatable_loop_outlives_an_exception_and_forgets_it)
{
    pool workers("cpu:3");
    outlive_an_exception(workers, [] {});
    expect_error(GPUSCHED_ERROR_CANCELLED, "cancelled",
                 [&] { outlive_an_exception(workers, [&] { gpusched_cancel(workers); }); });
}

TEST(any_other_loop_throws_it_again)
{
    pool workers("cpu:2");
    domain numbers(workers, 0, 10);
    auto body = on_cpu([](const gpusched_chunk &) { throw std::out_of_range("mine"); });
    try {
        numbers.iterate([&](uint64_t) { numbers.step(body); });
        CHECK(false);
    } catch (const std::out_of_range &thrown) {
        CHECK_CONTAINS(thrown.what(), "mine");
    }
}

TEST(a_loop_says_why_it_gave_up)
{
    pool workers("cpu:4");
    domain numbers(repeatable(workers), 0, 40);
    auto body = on_cpu([](const gpusched_chunk &chunk) { return chunk.first == 0 ? 7 : 0; });
    expect_error(GPUSCHED_ERROR_CHUNK, "failed 3 times",
                 [&] { numbers.iterate([&](uint64_t) { numbers.step(body); }); });
}

TEST(mistakes_become_exceptions)
{
    pool workers("cpu:2");
    domain rows(workers, 0, 10);
    field<int> u(rows, 2, halo(1)), narrow(rows);
    reduction<int> sum(rows);
    auto nothing = [](const gpusched_chunk &, auto...) {};
    auto refused = [](const char *text, auto call) {
        expect_error(GPUSCHED_ERROR_INVALID, text, call);
    };
    refused("no cpu callback", [&] { rows.step(nothing); });
    refused("no cpu callback", [&] { rows.step(on_opencl(nothing).on_gpu(nothing), in(u)); });
    refused("a second field",
            [&] { rows.iterate([&](uint64_t) { rows.step(on_cpu(shift), in(u), out(u)); }); });
    refused("one reduction", [&] { rows.step(on_cpu(nothing), into(sum), into(sum)); });
    refused("one set", [&] { rows.step(on_cpu(nothing), parameters(1), parameters(2)); });
    refused("same element_size, not 8 and 4", [&] { swap(u, narrow); });
    refused("no row can hold", [&] { field<int>(rows, SIZE_MAX / 2); });
}
