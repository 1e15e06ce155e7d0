/* Searches and records on the machine's own GPUs. */
#include "gpu_support.cuh"

#include <algorithm>

static __global__ void look(uint64_t first, uint64_t count, uint64_t step, gpusched::hits hits)
{
    for (uint64_t i = blockIdx.x * blockDim.x + threadIdx.x;
         i < count && !hits.may_give_up(first + i); i += gridDim.x * blockDim.x)
        if ((first + i) % step == 0)
            hits.found(first + i);
}

TEST_WHOLE_AND_SPLIT(searches_find_their_hit)
{
    for (uint64_t step = 3; step < 3000000000; step = 3 * step + 1) {
        auto body = [&](const gpusched_chunk &c, gpusched::hits hits) {
            look<<<256, 256, 0, c.stream>>>(c.first, c.count, step, hits);
        };
        CHECK_EQUAL(gpusched::find(pool, GPUSCHED_FIRST_HIT, 1, UINT64_MAX, body), step);
        CHECK_EQUAL(gpusched::find(pool, GPUSCHED_ANY_HIT, 1, 10 * step, body) % step, 0);
        CHECK_EQUAL(gpusched::find(pool, GPUSCHED_FIRST_HIT, 1, step, body), GPUSCHED_NO_HIT);
    }
}

/* Waits for a few seconds at most, and says in `told` why it stopped. */
static __global__ void find_or_wait(uint64_t first, gpusched::hits hits, int *told)
{
    long long began = clock64(), patience = first ? 4000000000 : 200000000;
    while (clock64() - began < patience && !hits.may_give_up(first))
        ;
    if (first)
        *told = hits.may_give_up(first);
    else
        hits.found(0);
}

TEST(a_running_kernel_sees_the_hit_of_another_partition)
{
    gpusched_pool *pool = open_real("0@16,0@8");
    int *told;
    REQUIRE(cudaMallocHost(&told, sizeof *told) == cudaSuccess);
    gpusched::job job(0, 2);
    job.policy = GPUSCHED_POLICY_STATIC;
    /* Loading a kernel on one partition can wait for those that run on the others. */
    job.on_setup([](const gpusched_worker &, gpusched_setup &) {
        cudaFuncAttributes attributes;
        return cudaFuncGetAttributes(&attributes, find_or_wait);
    });
    job.on_gpu([&](const gpusched_chunk &c) {
        find_or_wait<<<1, 1, 0, c.stream>>>(c.first, gpusched::hits(c), told);
    });
    /* CUDA may make one partition wait for another, as it now and then does in a first run. */
    *told = 0;
    for (int run = 0; run < 3 && !*told; run++)
        CHECK_EQUAL(gpusched::find(pool, GPUSCHED_FIRST_HIT, job), 0);
    CHECK_EQUAL(*told, 1);
}

constexpr uint64_t SPARSE = 200000000, DENSE = 5000000;

/* Nothing for a long time and then everything, so chunks overflow. */
static __global__ void keep_the_end(uint64_t first, uint64_t count,
                                    gpusched::appender<uint64_t> out)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i < count && first + i >= SPARSE)
        out.push_back(first + i);
}

TEST_WHOLE_AND_SPLIT(records_that_overflow_all_arrive_in_order)
{
    auto body = [](const gpusched_chunk &c, gpusched::appender<uint64_t> out) {
        keep_the_end<<<(c.count + 255) / 256, 256, 0, c.stream>>>(c.first, c.count, out);
    };
    auto ordered = gpusched::collect_in_order<uint64_t>(pool, 0, SPARSE + DENSE, body);
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < ordered.size(); i++)
        wrong += ordered[i] != SPARSE + i;
    CHECK_EQUAL(ordered.size(), DENSE);
    CHECK_EQUAL(wrong, 0);
    auto any = gpusched::collect<uint64_t>(gpusched::repeatable(pool), 0, SPARSE + DENSE, body);
    std::sort(any.begin(), any.end());
    CHECK(any == ordered);
}
