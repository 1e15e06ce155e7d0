/* Jobs through the library, beside the plain CUDA that one would write instead. */
#include "gpu.cuh"

#include <algorithm>
#include <omp.h>

static void print_row(const char *name, double plain, double scheduled)
{
    printf("%s\t%.4f\t%.4f\t%.3f\n", name, plain, scheduled, plain / scheduled);
}

/* ---- Vector add over 8 GiB ---- */

static const uint64_t ELEMENTS = (8ULL << 30) / 3 / sizeof(float), BYTES = ELEMENTS * sizeof(float);

static __global__ void add(const float *a, const float *b, float *sum, uint64_t count)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = a[i] + b[i];
}

static double scheduled_add(gpusched_pool *pool, float *host)
{
    float *sums = host + 2 * ELEMENTS;
#pragma omp parallel for
    for (uint64_t i = 0; i < 3 * ELEMENTS; i++)
        host[i] = i % 1001;
    auto body = [](const gpusched_chunk &c) {
        add<<<(c.count + 255) / 256, 256, 0, c.stream>>>((float *)c.arrays[0], (float *)c.arrays[1],
                                                         (float *)c.arrays[2], c.count);
    };
    const gpusched_array arrays[] = {GPUSCHED_ARRAY(host, ELEMENTS, GPUSCHED_IN),
                                     GPUSCHED_ARRAY(host + ELEMENTS, ELEMENTS, GPUSCHED_IN),
                                     GPUSCHED_ARRAY(sums, ELEMENTS, GPUSCHED_OUT)};
    gpusched_job job = job_of(ELEMENTS, body);
    job.arrays = arrays;
    job.array_count = 3;
    double seconds = median_seconds(3, [&] { run_afresh(pool, job); });
    uint64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (uint64_t i = 0; i < ELEMENTS; i++)
        wrong += sums[i] != host[i] + host[ELEMENTS + i];
    if (wrong)
        bench_check(gpusched_fail(GPUSCHED_ERROR_WORKER, "the vector add is wrong"));
    return seconds;
}

static void vector_add(gpusched_pool *pool)
{
    float *pinned, *device;
    cudaStream_t up, down;
    cuda(cudaMallocHost(&pinned, 3 * BYTES));
    cuda(cudaMalloc(&device, 3 * BYTES));
    cuda(cudaStreamCreate(&up));
    cuda(cudaStreamCreate(&down));
    double scheduled = scheduled_add(pool, pinned);
    /* The same bytes, both ways at once, with no kernel. */
    print_row(
        "add-pinned",
        median_seconds(3,
                       [&] {
                           cuda(cudaMemcpyAsync(device, pinned, 2 * BYTES, cudaMemcpyDefault, up));
                           cuda(cudaMemcpyAsync(pinned + 2 * ELEMENTS, device + 2 * ELEMENTS, BYTES,
                                                cudaMemcpyDefault, down));
                           cuda(cudaDeviceSynchronize());
                       }),
        scheduled);
    cuda(cudaFreeHost(pinned));

    std::vector<float> pageable(3 * ELEMENTS);
    scheduled = scheduled_add(pool, pageable.data());
    print_row(
        "add-pageable",
        median_seconds(3,
                       [&] {
                           cuda(cudaMemcpy(device, pageable.data(), 2 * BYTES, cudaMemcpyDefault));
                           add<<<(ELEMENTS + 255) / 256, 256>>>(device, device + ELEMENTS,
                                                                device + 2 * ELEMENTS, ELEMENTS);
                           cuda(cudaMemcpy(&pageable[2 * ELEMENTS], device + 2 * ELEMENTS, BYTES,
                                           cudaMemcpyDefault));
                       }),
        scheduled);
    cuda(cudaFree(device));
}

/* ---- Mandelbrot ---- */

constexpr int SIDE = 16384, LIMIT = 40000;

static __global__ void draw(uint64_t first_row, unsigned char *rows)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, step = 0;
    float cx = column * 3.2F / SIDE - 2.2F, cy = (first_row + blockIdx.y) * 2.4F / SIDE - 1.2F;
    for (float x = 0, y = 0; step < LIMIT && x * x + y * y <= 4; step++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    rows[(size_t)blockIdx.y * SIDE + column] = step;
}

static void launch_draw(uint64_t first, uint64_t count, void *rows, cudaStream_t stream)
{
    draw<<<dim3(SIDE / 256, count), 256, 0, stream>>>(first, (unsigned char *)rows);
}

/* gpusched_each gives the equal split its OpenMP thread and context on each partition. */
static void mandelbrot()
{
    using row = unsigned char[SIDE];
    static row *image, *device;
    const size_t bytes = SIDE * sizeof(row);
    gpusched_pool *pool = bench_open(PARTITIONS);
    cuda(cudaMallocHost(&image, bytes));
    cuda(cudaMalloc(&device, bytes));
    auto quarter = [](const gpusched_worker *worker, void *) -> int {
        int first = worker->index * SIDE / 4;
        launch_draw(first, SIDE / 4, device + first, worker->stream);
        return cudaMemcpyAsync(image + first, device + first, bytes / 4, cudaMemcpyDefault,
                               worker->stream);
    };
    double plain = median_seconds(
        1, [&] { bench_check(gpusched_each(pool, GPUSCHED_CUDA, quarter, nullptr)); });
    auto *pixels = reinterpret_cast<unsigned char *>(image);
    std::vector<unsigned char> expected(pixels, pixels + bytes);
    std::fill_n(pixels, bytes, 1);

    auto body = [](const gpusched_chunk &c) {
        launch_draw(c.first, c.count, c.arrays[0], c.stream);
    };
    const gpusched_array rows = GPUSCHED_ARRAY(image, SIDE, GPUSCHED_OUT);
    gpusched_job job = job_of(SIDE, body);
    job.arrays = &rows;
    job.array_count = 1;
    print_row("mandelbrot", plain, median_seconds(3, [&] { run_afresh(pool, job); }));
    if (!std::equal(expected.begin(), expected.end(), pixels))
        bench_check(gpusched_fail(GPUSCHED_ERROR_WORKER, "the two images differ"));
    cuda(cudaFreeHost(image));
    cuda(cudaFree(device));
    gpusched_pool_close(pool);
}

static void one_launch(gpusched_pool *pool)
{
    uint64_t count = compute_count(pool, 1);
    auto body = [](const gpusched_chunk &c) { launch_compute(c.first, c.count, c.stream); };
    double plain = median_seconds(3, [&] {
        launch_compute(0, count, nullptr);
        cuda(cudaDeviceSynchronize());
    });
    print_row("compute", plain, median_seconds(3, [&] { run_afresh(pool, job_of(count, body)); }));
}

void bench_embedding(void)
{
    gpusched_pool *pool = bench_open("0");
    puts("job\tplain seconds\tgpusched seconds\tspeed-up");
    vector_add(pool);
    mandelbrot();
    one_launch(pool);
    gpusched_pool_close(pool);
}
