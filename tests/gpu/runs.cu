/* Jobs that launch ordinary kernels on the machine's own GPUs. */
#include <gpusched.hpp>

extern "C" {
#include "support/gpu.h"
#include "support/sums.h"
}

#include <chrono>
#include <numeric>
#include <unistd.h>
#include <vector>

namespace
{

gpusched::pool open_pool(const char *devices)
{
    gpusched_pool_close(open_real(devices));
    return gpusched::pool(devices);
}

/* Number `bad` makes an illegal access, or with `spins` runs for a minute. */
__global__ void add_up(uint64_t first, uint64_t count, unsigned long long *sum, uint64_t bad,
                       bool spins)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    if (first + i == bad && spins)
        for (long long began = clock64(); clock64() - began < 100000000000;)
            ;
    atomicAdd(first + i == bad && !spins ? nullptr : sum, first + i);
}

/* Only the first worker meets the bad number. */
struct summing : gpusched::job<> {
    static constexpr uint64_t COUNT = 1000000, SUM = COUNT * (COUNT - 1) / 2;
    uint64_t sum = 0;

    summing(uint64_t bad, bool spins) : job(0, COUNT)
    {
        result_size = sizeof sum;
        policy = GPUSCHED_POLICY_DYNAMIC;
        on_gpu([=](const gpusched_chunk &c) {
            add_up<<<(c.count + 255) / 256, 256, 0, c.stream>>>(
                c.first, c.count, (unsigned long long *)c.result,
                c.worker->index == 0 ? bad : COUNT, spins);
        });
        on_commit([this](const gpusched_chunk &c) { sum += *(uint64_t *)c.result; });
    }

    void also_on_cpu()
    {
        repeatable = 1;
        policy = GPUSCHED_POLICY_STATIC;
        on_cpu([](const gpusched_chunk &c) {
            *(uint64_t *)c.result = sum_of_range(c.first, c.count);
        });
    }
};

__global__ void blur(const int *in, int *out, int *counted, uint64_t count)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i < count) {
        out[i] = in[i - 1] + in[i + 1];
        counted[i]++;
    }
}

void expect_blur(gpusched_pool *pool, int *memory, uint64_t n)
{
    std::iota(memory, memory + 3 * n, 0);
    gpusched::for_each(
        pool, 1, n - 1,
        [](const gpusched_chunk &c, const int *in, int *out, int *counted) {
            blur<<<(c.count + 255) / 256, 256, 0, c.stream>>>(in, out, counted, c.count);
        },
        gpusched::in(memory, n).with_halo(1), gpusched::out(memory + n, n),
        gpusched::inout(memory + 2 * n, n));
    uint64_t wrong = 0;
    for (uint64_t i = 1; i < n - 1; i++)
        wrong += memory[n + i] != (int)(2 * i) || memory[2 * n + i] != (int)(2 * n + i + 1);
    CHECK_EQUAL(wrong, 0);
}

} // namespace

TEST(arrays_stream_from_pageable_and_pinned_memory)
{
    const uint64_t n = 30000000;
    gpusched::pool whole = open_pool("gpu");
    int *pinned;
    REQUIRE(cudaMallocHost(&pinned, 3 * n * sizeof *pinned) == cudaSuccess);
    std::vector<int> pageable(3 * n);
    expect_blur(whole, pinned, n);
    expect_blur(whole, pageable.data(), n);
    gpusched::pool parts = open_pool("0@16,0@8");
    expect_blur(parts, pinned, n);
    expect_blur(parts, pageable.data(), n);
}

TEST(an_illegal_access_is_named_and_the_checkpoint_survives)
{
    gpusched::pool pool = open_pool("0"), cores = open_pool("cpu:2");
    for (int attempt = 0; attempt < 2; attempt++) {
        summing job(600000, false);
        job.name = "sum";
        job.checkpoint = "saved";
        job.total = &job.sum;
        job.total_size = sizeof job.sum;
        if (attempt == 0) {
            CHECK_EQUAL(gpusched_run(pool, &job, nullptr), GPUSCHED_ERROR_WORKER);
            CHECK_CONTAINS(gpusched_last_error(), "CUDA_ERROR_ILLEGAL_ADDRESS");
            CHECK_CONTAINS(gpusched_last_error(), gpusched_pool_worker(pool, 0)->uuid);
        } else {
            job.also_on_cpu();
            job.run(cores);
            CHECK_BETWEEN(job.report()->resumed, 500000, 600000);
            CHECK_EQUAL(job.sum, summing::SUM);
        }
    }
}

TEST(brief_chunks_are_committed_only_up_to_a_fault)
{
    gpusched::pool pool = open_pool("0");
    summing job(900000, false);
    job.chunk_size = 50;
    uint64_t end = 0, wrong = 0;
    job.on_commit([&](const gpusched_chunk &c) {
        wrong += *(uint64_t *)c.result != sum_of_range(c.first, c.count);
        end = c.first + c.count;
    });
    CHECK_EQUAL(gpusched_run(pool, &job, nullptr), GPUSCHED_ERROR_WORKER);
    CHECK_EQUAL(wrong, 0);
    CHECK_BETWEEN(end, 900000 - 8 * 50, 900000);
}

TEST(a_core_finishes_for_a_card_that_faults)
{
    gpusched::pool pool = open_pool("0,cpu:1");
    summing job(5, false);
    job.also_on_cpu();
    job.run(pool);
    CHECK_EQUAL(job.sum, summing::SUM);
    CHECK_EQUAL(job.report()->workers[0]->outcome, GPUSCHED_WORKER_LOST);
}

TEST(a_kernel_past_its_deadline_blocks_neither_the_run_nor_the_close)
{
    gpusched::pool pool = open_pool("0,cpu:1");
    auto began = std::chrono::steady_clock::now();
    summing job(5, true);
    job.also_on_cpu();
    job.deadline = 0.5;
    job.run(pool);
    pool = gpusched::pool("cpu:1");
    CHECK_EQUAL(job.sum, summing::SUM);
    CHECK_EQUAL(job.report()->workers[0]->outcome, GPUSCHED_WORKER_HUNG);
    CHECK(std::chrono::steady_clock::now() - began < std::chrono::seconds(20));
    _exit(CU_get_number_of_failures() > 0); /* the runtime's exit handlers would wait */
}

/* Freeing pinned memory synchronizes, and CUDA does not say with which cards. */
TEST(of_several_cards_a_hung_one_holds_up_no_others_teardown)
{
    gpusched_pool_close(open_several_real());
    gpusched::pool pool = open_pool("0,1");
    auto began = std::chrono::steady_clock::now();
    summing job(5, true);
    job.policy = GPUSCHED_POLICY_STATIC;
    job.repeatable = 1;
    job.deadline = 0.5;
    job.on_setup([](const gpusched_worker &, gpusched_setup &setup) {
        return cudaMallocHost(&setup.state, 1 << 20);
    });
    job.on_teardown([](const gpusched_worker &, void *pinned) { cudaFreeHost(pinned); });
    job.run(pool);
    CHECK_EQUAL(job.sum, summing::SUM);
    CHECK_EQUAL(job.report()->workers[0]->outcome, GPUSCHED_WORKER_HUNG);
    CHECK(std::chrono::steady_clock::now() - began < std::chrono::seconds(20));
    _exit(CU_get_number_of_failures() > 0);
}
