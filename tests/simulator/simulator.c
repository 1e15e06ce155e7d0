/* Other suites trust the simulated driver to be strict and to fail as told. */
#include "sim/sim.h"
#include "support/suite.h"

#include <cuda.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void start(const char *cards)
{
    setenv("SIM_CARDS", cards, 1);
    REQUIRE(cuInit(0) == CUDA_SUCCESS);
}

static CUstream stream_in(CUcontext context)
{
    CUstream stream;
    REQUIRE(!cuCtxSetCurrent(context) && !cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static CUstream stream_on(int device)
{
    CUcontext context;
    REQUIRE(!cuDevicePrimaryCtxRetain(&context, device));
    return stream_in(context);
}

static double take_time(sim_launch *launch)
{
    return *(const double *)launch->arguments;
}

static CUresult run_for(CUstream stream, double seconds)
{
    CUresult result = (CUresult)sim_enqueue(stream, take_time, &seconds, sizeof seconds);
    return result ? result : cuStreamSynchronize(stream);
}

/* A first kernel keeps the stream busy while the events are enqueued. */
static double milliseconds_of(CUstream stream, double seconds)
{
    CUevent before, after;
    float milliseconds = 0;
    REQUIRE(!cuEventCreate(&before, 0) && !cuEventCreate(&after, 0));
    REQUIRE(!sim_enqueue(stream, take_time, &(double){0.1}, sizeof(double)));
    REQUIRE(!cuEventRecord(before, stream));
    REQUIRE(!sim_enqueue(stream, take_time, &seconds, sizeof seconds));
    REQUIRE(!cuEventRecord(after, stream));
    CHECK_EQUAL(cuEventQuery(after), CUDA_ERROR_NOT_READY);
    REQUIRE(!cuEventSynchronize(after) && !cuEventElapsedTime(&milliseconds, before, after));
    return milliseconds;
}

TEST(no_cards_is_no_device)
{
    CHECK_EQUAL(cuInit(0), CUDA_ERROR_NO_DEVICE);
}

TEST(a_bad_entry_cuts_the_visible_list)
{
    setenv("CUDA_VISIBLE_DEVICES", "2,GPU-00,7,1", 1);
    start("count=2;model=Last");
    int count = 0;
    char name[16], pci[16];
    REQUIRE(!cuDeviceGetCount(&count) && !cuDeviceGetName(name, sizeof name, 0));
    REQUIRE(!cuDeviceGetPCIBusId(pci, sizeof pci, 1));
    CHECK_EQUAL((uint64_t)count, 2);
    CHECK_CONTAINS(name, "Last");
    CHECK_CONTAINS(pci, "0000:1A:00.0");
}

TEST(events_follow_the_modelled_speed)
{
    start("speed=0.5;fault=slow,after=1,factor=0.1");
    CHECK_BETWEEN(milliseconds_of(stream_on(0), 0.01), 19.99, 20.01);
    CHECK_BETWEEN(milliseconds_of(stream_on(1), 0.001), 9.99, 10.01);
}

TEST(a_partition_runs_at_its_share_of_the_card)
{
#if CUDA_VERSION >= 12050
    start("sms=32");
    CUdevResource whole, groups[8];
    unsigned count = 8;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    REQUIRE(!cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
    REQUIRE(!cuDevSmResourceSplitByCount(groups, &count, &whole, NULL, 0, 8));
    CHECK_EQUAL(count, 4);
    REQUIRE(!cuDevResourceGenerateDesc(&description, groups, 2));
    REQUIRE(!cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    REQUIRE(!cuCtxFromGreenCtx(&context, green));
    CHECK_BETWEEN(milliseconds_of(stream_in(context), 0.01), 19.99, 20.01);
#else
    skip("this toolkit has no green contexts");
#endif
}

TEST(misuse_is_refused)
{
    start("count=2,memory=1M");
    CUdeviceptr memory;
    char bytes[9] = "";
    CHECK_EQUAL(cuMemAlloc(&memory, 8), CUDA_ERROR_INVALID_CONTEXT);
    CUstream other = stream_on(0);
    stream_on(1);
    CHECK_EQUAL(run_for(other, 0), CUDA_ERROR_INVALID_HANDLE);
    CHECK_EQUAL(cuMemAlloc(&memory, 2 << 20), CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(!cuMemAlloc(&memory, 8));
    CHECK_EQUAL(cuMemcpyDtoH(bytes, memory, 9), CUDA_ERROR_INVALID_VALUE);
    CHECK(!cuMemcpyDtoH(bytes, memory, 8) && bytes[0] != 0);
    CHECK(!cuMemsetD32(memory, 0x01020304, 2) && !cuMemcpyDtoH(bytes, memory, 8) && bytes[7] == 1);
    CHECK_EQUAL((uint64_t)sim_live_objects(1), 3);
    CHECK(!cuMemFree(memory) && cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE);
    CHECK_EQUAL((uint64_t)sim_live_objects(1), 2);
}

TEST(a_child_cannot_use_the_driver)
{
    start("speed=1");
    int count, status = 0;
    pid_t child = fork();
    if (!child)
        _exit((int)cuDeviceGetCount(&count));
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WEXITSTATUS(status) == CUDA_ERROR_NOT_INITIALIZED);
}

TEST(an_error_sticks_to_its_card_and_poison_to_all)
{
    start("fault=error,after=1;speed=1;fault=poison");
    CUstream stream = stream_on(0);
    CHECK_EQUAL(run_for(stream, 0), CUDA_SUCCESS);
    CHECK_EQUAL(run_for(stream, 0), CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK_EQUAL(cuStreamQuery(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    CUstream sound = stream_on(1);
    CHECK_EQUAL(run_for(sound, 0), CUDA_SUCCESS);
    CHECK_EQUAL(run_for(stream_on(2), 0), CUDA_ERROR_LAUNCH_FAILED);
    CHECK_EQUAL(cuStreamQuery(sound), CUDA_ERROR_LAUNCH_FAILED);
}

TEST(a_hung_card_never_finishes)
{
    start("fault=hang");
    CUstream stream = stream_on(0);
    REQUIRE(!sim_enqueue(stream, take_time, &(double){0}, sizeof(double)));
    usleep(50000);
    CHECK_EQUAL(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
}
