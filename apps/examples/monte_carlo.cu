// Estimates pi on every GPU with one call.
#include <cmath>
#include <cstdio>
#include <gpusched.h>

// Point i depends on i alone, so the answer does not depend on how the range is split.
__device__ bool in_circle(uint64_t i)
{
    uint64_t z = (i + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    uint64_t x = z >> 33, y = z & 0x7fffffff;
    return x * x + y * y < 1ull << 62;
}

__global__ void count_hits(uint64_t first, uint64_t count, void *hits)
{
    unsigned long long mine = 0;
    for (uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        mine += in_circle(first + i);
    atomicAdd((unsigned long long *)hits, mine);
}

static int launch(const gpusched_chunk *c, void *)
{
    count_hits<<<1024, 256, 0, c->stream>>>(c->first, c->count, c->result);
    return cudaGetLastError();
}

int main()
{
    uint64_t points = 10000000000, hits;
    if (gpusched_sum_u64(NULL, 0, points, launch, NULL, &hits) != GPUSCHED_OK) { // NULL: every GPU
        fprintf(stderr, "%s\n", gpusched_last_error());
        return 1;
    }
    double pi = 4.0 * hits / points;
    printf("pi is about %.6f\n", pi);
    return fabs(pi - M_PI) < 1e-4 ? 0 : 1; // six standard deviations
}
