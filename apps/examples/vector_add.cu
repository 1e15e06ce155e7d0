// Adds two host vectors on every GPU. The library copies each chunk's slices there and back.
#include <cstdio>
#include <gpusched.hpp>
#include <vector>

__global__ void add(const float *a, const float *b, float *sum, uint64_t count)
{
    uint64_t i = blockIdx.x * (uint64_t)blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] = a[i] + b[i];
}

int main()
try {
    const uint64_t n = 50000000;
    std::vector<float> x(n), y(n), z(n);
    for (uint64_t i = 0; i < n; i++) {
        x[i] = i % 1000;
        y[i] = i % 777;
    }

    auto body = [](const gpusched_chunk &c, const float *a, const float *b, float *sum) {
        add<<<(c.count + 255) / 256, 256, 0, c.stream>>>(a, b, sum, c.count);
    };
    gpusched::for_each(nullptr, 0, n, body, gpusched::in(x), gpusched::in(y), gpusched::out(z));

    uint64_t wrong = 0;
    for (uint64_t i = 0; i < n; i++)
        wrong += z[i] != x[i] + y[i];
    printf("%ju of %ju sums are wrong\n", (uintmax_t)wrong, (uintmax_t)n);
    return wrong != 0;
} catch (const gpusched::error &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
