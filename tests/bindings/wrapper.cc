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
    gpusched::pool pool("cpu:3");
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
    job.run(pool);
    CHECK_EQUAL(committed, 998);
    CHECK_EQUAL(job.report()->numbers, 998);
    CHECK(std::accumulate(means.begin(), means.end(), 0.0) == 998 * 999 / 2.0);
}

TEST(a_job_follows_swapped_buffers)
{
    std::vector<int> now(100, 1), next(100);
    gpusched::job job(0, 100, gpusched::in(now), gpusched::out(next));
    job.max_chunk = 7;
    job.on_cpu([](const gpusched_chunk &chunk, const int *in, int *out) {
        for (uint64_t i = 0; i < chunk.count; i++)
            out[i] = 2 * in[i];
        return chunk.count <= 7 ? 0 : 1;
    });
    for (int step = 0; step < 5; step++, now.swap(next))
        job.bind(gpusched::in(now), gpusched::out(next)).run();
    CHECK(now == std::vector<int>(100, 32));
    CHECK_CONTAINS(job.table().c_str(), "cpu0");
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
    gpusched::pool pool("cpu:2");
    gpusched::each(
        pool, [&](const gpusched_worker &) { visits++; }, GPUSCHED_CPU);
    CHECK(visits == 2);
    try {
        gpusched::sum<double>(pool, 0, 1, [](const gpusched_chunk &, double *) {});
        CHECK(false);
    } catch (const gpusched::error &error) {
        CHECK_EQUAL(error.status, GPUSCHED_ERROR_NO_DEVICE);
    }
}
