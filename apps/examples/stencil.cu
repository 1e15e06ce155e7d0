// Steps a 1-D diffusion whose cells stay on the cards. Only the edges of each card's slab travel,
// and the slabs are cut again by measured speed after every 50 steps.
#include <cstdio>
#include <gpusched.hpp>
#include <vector>

constexpr uint64_t CELLS = 1 << 21;
constexpr int ROUNDS = 3, STEPS = 50;

// Cells [begin, end) on one card, with a neighbour's cell on each side.
struct slab {
    uint64_t begin, end;
    unsigned *now, *next;
};

__host__ __device__ unsigned diffused(const unsigned *cell)
{
    return (cell[-1] + 2 * cell[0] + cell[1]) / 4;
}

__global__ void step(const unsigned *now, unsigned *next, uint64_t count)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i < count)
        next[i] = diffused(now + i);
}

static void copy(unsigned *to, const unsigned *from, uint64_t count, const gpusched_worker &worker)
{
    cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyDefault, worker.stream);
}

static void run_round(gpusched_pool *pool, std::vector<unsigned> &heat)
{
    std::vector<slab> slabs(gpusched_pool_size(pool));
    std::vector<uint64_t> borders(slabs.size() + 1);
    gpusched::job job(1, CELLS - 1);
    job.on_gpu([&](const gpusched_chunk &c) {
        const slab &s = slabs[c.worker->index];
        uint64_t at = 1 + c.first - s.begin;
        step<<<(c.count + 255) / 256, 256, 0, c.stream>>>(s.now + at, s.next + at, c.count);
    });
    gpusched::check(gpusched_split(pool, &job, borders.data()));
    job.split = borders.data();

    gpusched::each(pool, [&](const gpusched_worker &w) {
        slab &s = slabs[w.index] = {borders[w.index], borders[w.index + 1], nullptr, nullptr};
        uint64_t count = s.end - s.begin + 2;
        cudaMalloc(&s.now, count * sizeof *s.now);
        cudaMalloc(&s.next, count * sizeof *s.next);
        copy(s.now, &heat[s.begin - 1], count, w);
        printf("%s holds %ju cells\n", w.name, (uintmax_t)count - 2);
    });
    for (int i = 0; i < STEPS; i++) {
        job.run(pool);
        gpusched::each(pool, [&](const gpusched_worker &w) { // publish the edges
            slab &s = slabs[w.index];
            std::swap(s.now, s.next);
            if (s.begin < s.end) {
                copy(&heat[s.begin], s.now + 1, 1, w);
                copy(&heat[s.end - 1], s.now + (s.end - s.begin), 1, w);
            }
        });
        gpusched::each(pool, [&](const gpusched_worker &w) { // fetch the neighbours' edges
            const slab &s = slabs[w.index];
            copy(s.now, &heat[s.begin - 1], 1, w);
            copy(s.now + 1 + (s.end - s.begin), &heat[s.end], 1, w);
        });
    }
    gpusched::each(pool, [&](const gpusched_worker &w) {
        const slab &s = slabs[w.index];
        copy(&heat[s.begin], s.now + 1, s.end - s.begin, w);
        cudaStreamSynchronize(w.stream);
        cudaFree(s.now);
        cudaFree(s.next);
    });
}

int main()
try {
    gpusched::pool pool;
    std::vector<unsigned> heat(CELLS);
    for (uint64_t i = 0; i < CELLS; i++)
        heat[i] = i * 2654435761u % 1000003;
    std::vector<unsigned> expected = heat, next = heat;

    for (int i = 0; i < ROUNDS; i++)
        run_round(pool, heat);

    for (int i = 0; i < ROUNDS * STEPS; i++, expected.swap(next))
        for (uint64_t cell = 1; cell < CELLS - 1; cell++)
            next[cell] = diffused(&expected[cell]);
    puts(heat == expected ? "the same as on the CPU" : "not the same as on the CPU");
    return heat != expected;
} catch (const gpusched::error &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
