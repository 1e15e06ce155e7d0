/* Arrays that travel to the cards and back. */
#include "sim_support.h"

#include <cuda.h>
#include <string.h>

enum { LENGTH = 1500000, HALO = 3, WEIGHTS = 7 };
enum { INPUT, WHOLE, OUTPUT, UPDATED, ARRAYS };

struct slices {
    uint64_t first, count;
    uint32_t *of[ARRAYS];
};

static uint32_t smoothed(const uint32_t *input, const uint32_t *weights, uint64_t index)
{
    uint32_t sum = 0;
    for (int64_t k = -HALO; k <= HALO; k++)
        if (index + (uint64_t)k < LENGTH)
            sum += weights[k + HALO] * input[k];
    return sum;
}

static void smooth(const struct slices *slices)
{
    for (uint64_t i = 0; i < slices->count; i++) {
        slices->of[OUTPUT][i] =
            smoothed(slices->of[INPUT] + i, slices->of[WHOLE], slices->first + i);
        slices->of[UPDATED][i] += 1;
    }
}

static double smooth_on_card(sim_launch *launch)
{
    smooth(launch->arguments);
    return 1e-8 * (double)((const struct slices *)launch->arguments)->count;
}

static int launch(const gpusched_chunk *chunk, void *user)
{
    (void)user;
    struct slices slices = {chunk->first, chunk->count, {0}};
    memcpy(slices.of, chunk->arrays, sizeof slices.of);
    if (chunk->stream)
        return sim_enqueue(chunk->stream, smooth_on_card, &slices, sizeof slices);
    smooth(&slices);
    return 0;
}

static void expect_smoothing(const char *devices, uint32_t *memory, uint64_t begin, int repeatable)
{
    static const uint32_t weights[WEIGHTS] = {1, 2, 3, 5, 7, 11, 13};
    uint32_t *input = memory, *output = memory + LENGTH, *updated = output + LENGTH;
    for (uint32_t i = 0; i < 3 * LENGTH; i++)
        memory[i] = i * 2654435761U;
    gpusched_array arrays[] = {GPUSCHED_ARRAY(input, LENGTH, GPUSCHED_IN),
                               GPUSCHED_ARRAY(weights, WEIGHTS, GPUSCHED_WHOLE),
                               GPUSCHED_ARRAY(output, LENGTH, GPUSCHED_OUT),
                               GPUSCHED_ARRAY(updated, LENGTH, GPUSCHED_INOUT)};
    arrays[INPUT].halo = HALO;
    gpusched_job job = {.size = sizeof job,
                        .begin = begin,
                        .end = LENGTH,
                        .gpu = launch,
                        .cpu = launch,
                        .repeatable = repeatable,
                        .arrays = arrays,
                        .array_count = ARRAYS};
    gpusched_pool *pool = open_pool(devices);
    CHECK_EQUAL(gpusched_run(pool, &job, NULL), GPUSCHED_OK);
    gpusched_pool_close(pool);
    uint64_t wrong = 0;
    for (uint32_t i = 0; i < LENGTH; i++) {
        uint32_t expected =
            i < begin ? (LENGTH + i) * 2654435761U : smoothed(input + i, weights, i);
        wrong +=
            output[i] != expected || updated[i] != (2 * LENGTH + i) * 2654435761U + (i >= begin);
    }
    CHECK_EQUAL(wrong, 0);
}

static uint32_t *pinned_memory(void)
{
    CUcontext context;
    void *memory;
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context) &&
            !cuMemHostAlloc(&memory, 3 * sizeof(uint32_t) * LENGTH, 0));
    return memory;
}

static uint32_t pageable[3 * LENGTH];

TEST(arrays_larger_than_the_cards_stream_through)
{
    simulate("memory=4M;memory=2M,speed=0.5;memory=1G");
    expect_smoothing("0-1", pageable, 0, 0);
    expect_smoothing("2", pageable, 1, 0);
    expect_smoothing("0-1,cpu:1", pinned_memory(), 1000, 0);
    CHECK_EQUAL((uint64_t)sim_live_objects(1), 0);
}

TEST(a_card_that_dies_leaves_the_arrays_fit_to_repeat)
{
    simulate("memory=4M;memory=4M,fault=error,after=3;memory=4M,fault=lost,after=2");
    expect_smoothing("0-1", pageable, 0, 1);
    expect_smoothing("0,2", pinned_memory(), 0, 1);
}

TEST(arrays_that_cannot_fit_are_explained)
{
    simulate("memory=1M");
    gpusched_array array = GPUSCHED_ARRAY(pageable, LENGTH, GPUSCHED_WHOLE);
    gpusched_job job = {
        .size = sizeof job, .end = LENGTH, .gpu = launch, .arrays = &array, .array_count = 1};
    CHECK_FAILS(gpusched_run(NULL, &job, NULL), GPUSCHED_ERROR_MEMORY, "does not fit whole");
    array.access = GPUSCHED_IN;
    job.grain = LENGTH / 2;
    CHECK_FAILS(gpusched_run(NULL, &job, NULL), GPUSCHED_ERROR_MEMORY, "one grain");
}
