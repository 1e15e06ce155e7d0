// C = A B with cuBLAS on every GPU. A goes whole to each card; columns of B and C are the range.
#include <cstdio>
#include <cublas_v2.h>
#include <gpusched.h>
#include <vector>

constexpr int N = 512, COLUMNS = 20000;

static int setup(const gpusched_worker *, gpusched_setup *setup, void *)
{
    return cublasCreate((cublasHandle_t *)&setup->state);
}

static void teardown(const gpusched_worker *, void *handle, void *)
{
    cublasDestroy((cublasHandle_t)handle);
}

static int multiply(const gpusched_chunk *c, void *)
{
    const float one = 1, zero = 0;
    cublasHandle_t handle = (cublasHandle_t)c->state;
    if (cublasStatus_t status = cublasSetStream(handle, c->stream))
        return status;
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, c->count, N, &one,
                       (float *)c->arrays[0], N, (float *)c->arrays[1], N, &zero,
                       (float *)c->arrays[2], N);
}

int main()
{
    std::vector<float> a(N * N), b(N * COLUMNS), c(N * COLUMNS);
    for (size_t i = 0; i < a.size(); i++)
        a[i] = i % 7;
    for (size_t i = 0; i < b.size(); i++)
        b[i] = i % 11;

    typedef float column[N];
    const gpusched_array arrays[] = {GPUSCHED_ARRAY(a.data(), a.size(), GPUSCHED_WHOLE),
                                     GPUSCHED_ARRAY((column *)b.data(), COLUMNS, GPUSCHED_IN),
                                     GPUSCHED_ARRAY((column *)c.data(), COLUMNS, GPUSCHED_OUT)};
    gpusched_job job = GPUSCHED_JOB_INIT;
    job.end = COLUMNS;
    job.arrays = arrays;
    job.array_count = 3;
    job.setup = setup;
    job.gpu = multiply;
    job.teardown = teardown;
    if (gpusched_run(NULL, &job, NULL) != GPUSCHED_OK) {
        fprintf(stderr, "%s\n", gpusched_last_error());
        return 1;
    }

    int wrong = 0; // Small integers add up exactly in any order.
    for (int j = 0; j < COLUMNS; j++) {
        float expected = 0;
        for (int k = 0; k < N; k++)
            expected += a[k * N + j % N] * b[j * N + k];
        wrong += c[j * N + j % N] != expected;
    }
    printf("%d of %d sampled entries are wrong\n", wrong, COLUMNS);
    return wrong != 0;
}
