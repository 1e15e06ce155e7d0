// Draws the Mandelbrot set, whose rows differ a hundredfold in cost, on GPUs and CPU cores alike.
// Try GPUSCHED_DEVICES=gpu,cpu and GPUSCHED_POLICY=static. An argument names a PGM file to write.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <gpusched.hpp>
#include <vector>

constexpr int WIDTH = 1024, HEIGHT = 768, LIMIT = 1000;

struct row {
    unsigned char pixels[WIDTH];
};

// Explicit fused operations make the CPU and the GPU round alike.
__host__ __device__ unsigned char shade(int column, uint64_t line)
{
    float cx = fmaf(column, 3.2f / WIDTH, -2.2f), cy = fmaf(line, 2.4f / HEIGHT, -1.2f);
    float x = 0, y = 0;
    for (int step = 0; step < LIMIT; step++) {
        float next = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy);
        x = next;
        if (fmaf(x, x, y * y) > 4)
            return step < 50 ? 5 + 5 * step : 255;
    }
    return 0;
}

__global__ void draw(uint64_t first, row *rows)
{
    rows[blockIdx.x].pixels[threadIdx.x] = shade(threadIdx.x, first + blockIdx.x);
}

int main(int argc, char **argv)
try {
    std::vector<row> image(HEIGHT);
    gpusched::job job(0, HEIGHT, gpusched::out(image));
    job.on_gpu([](const gpusched_chunk &c, row *rows) {
        draw<<<c.count, WIDTH, 0, c.stream>>>(c.first, rows);
    });
    job.on_cpu([](const gpusched_chunk &c, row *rows) {
        for (uint64_t i = 0; i < c.count; i++)
            for (int column = 0; column < WIDTH; column++)
                rows[i].pixels[column] = shade(column, c.first + i);
    });
    job.run();
    fputs(job.table().c_str(), stdout);

    if (argc > 1) {
        std::ofstream file(argv[1], std::ios::binary);
        file << "P5 " << WIDTH << ' ' << HEIGHT << " 255\n";
        if (!file.write((const char *)image.data(), HEIGHT * sizeof(row)).flush())
            throw std::runtime_error(std::string("cannot write ") + argv[1]);
    }

    int wrong = 0;
    for (int line = 0; line < HEIGHT; line++)
        for (int column = line % 16; column < WIDTH; column += 16)
            wrong += image[line].pixels[column] != shade(column, line);
    printf("%d sampled pixels are wrong\n", wrong);
    return wrong != 0;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
