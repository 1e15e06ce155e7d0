/* What the scheduler costs on a GPU, beside plain CUDA. */
#include "gpu.cuh"

#include <ctime>

static __global__ void empty()
{
}

void bench_gpu_overhead(void)
{
    const int chunks = 50000, runs = 2001;
    gpusched_pool *pool = bench_open("0");
    cudaStream_t stream = gpusched_pool_worker(pool, 0)->stream;
    auto bare = [&](int launches) {
        for (int i = 0; i < launches; i++)
            empty<<<1, 1, 0, stream>>>();
        cuda(cudaStreamSynchronize(stream));
    };
    auto body = [](const gpusched_chunk &c) { empty<<<1, 1, 0, c.stream>>>(); };
    gpusched_job job = job_of(chunks, body);
    job.policy = GPUSCHED_POLICY_DYNAMIC;
    job.chunk_size = 1;
    auto scheduled = [&] { bench_check(gpusched_run(pool, &job, nullptr)); };

    printf("bare-launch\t%.3f\n", 1e6 / chunks * median_seconds(REPEATS, [&] { bare(chunks); }));
    printf("gpu-chunk\t%.3f\n", 1e6 / chunks * median_seconds(REPEATS, scheduled));
    job = job_of(1, body);
    printf("bare-launch-and-wait\t%.3f\n", 1e6 * median_seconds(runs, [&] { bare(1); }));
    printf("gpu-run\t%.3f\n", 1e6 * median_seconds(runs, scheduled));

    auto long_body = [](const gpusched_chunk &c) { launch_compute(c.first, c.count, c.stream); };
    job = job_of(compute_count(pool, 2), long_body);
    clock_t before = clock();
    double seconds = median_seconds(1, scheduled);
    printf("cpu-per-gpu-millisecond\t%.3f\n", 1e3 * (clock() - before) / CLOCKS_PER_SEC / seconds);
    gpusched_pool_close(pool);
}
