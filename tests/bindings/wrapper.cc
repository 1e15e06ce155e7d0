/* gpusched.hpp on CPU workers. */
extern "C" {
#include "support/suite.h"
}

#include <atomic>
#include <gpusched.hpp>
#include <numeric>
#include <vector>

TEST(lambdas_receive_typed_slices)
{
    gpusched::pool pool = gpusched::open("cpu:3");
    std::vector<int> numbers(1000);
    std::vector<double> means(1000);
    std::iota(numbers.begin(), numbers.end(), 0);
    uint64_t committed = 0;
    gpusched::job job(1, 999, gpusched::in(numbers).with_halo(1), gpusched::out(means));
    job.on_cpu([](const gpusched_chunk &chunk, const int *in, double *out) {
        for (int64_t i = 0; i < static_cast<int64_t>(chunk.count); i++)
            out[i] = (in[i - 1] + in[i + 1]) / 2.0;
    });
    job.on_commit([&](const gpusched_chunk &chunk) { committed += chunk.count; });
    job.run(pool.get());
    CHECK_EQUAL(committed, 998);
    CHECK_EQUAL(job.report()->numbers, 998);
    CHECK(std::accumulate(means.begin(), means.end(), 0.0) == 998 * 999 / 2.0);
}

TEST(an_exception_crosses_the_threads)
{
    gpusched::job job(0, 100);
    job.on_cpu([](const gpusched_chunk &) { throw std::out_of_range("mine"); });
    try {
        job.run();
        CHECK(false);
    } catch (const std::out_of_range &thrown) {
        CHECK_CONTAINS(thrown.what(), "mine");
    }
}

TEST(errors_become_exceptions)
{
    std::atomic<int> visits{0};
    gpusched::pool pool = gpusched::open("cpu:2");
    gpusched::each(pool.get(), [&](const gpusched_worker &) { visits++; });
    CHECK(visits == 2);
    try {
        gpusched::sum<double>(pool.get(), 0, 1, [](const gpusched_chunk &, double *) {});
        CHECK(false);
    } catch (const gpusched::error &error) {
        CHECK_EQUAL(error.status, GPUSCHED_ERROR_NO_DEVICE);
    }
}
