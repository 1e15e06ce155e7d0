/* Modules, functions and launches, and the faults that strike between kernels. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS = 128, DEFAULT_SHARED = 48 << 10, MAX_THREADS = 1024 };

static struct registered {
    const char *name;
    size_t argument_size;
    sim_kernel kernel;
} registered[MAX_KERNELS];
static int registered_count;

struct CUfunc_st {
    const struct registered *code;
    CUmodule module;
    int max_shared;
};

struct CUmod_st {
    struct object object;
    struct CUfunc_st functions[MAX_KERNELS];
};

struct launching {
    struct operation operation;
    sim_kernel kernel;
    sim_launch launch;
    max_align_t arguments[];
};

void sim_register(const char *name, size_t argument_size, sim_kernel kernel)
{
    pthread_mutex_lock(&driver_lock);
    if (registered_count == MAX_KERNELS)
        abort();
    registered[registered_count++] = (struct registered){name, argument_size, kernel};
    pthread_mutex_unlock(&driver_lock);
}

static int has_fault(const struct card *card, const char *fault)
{
    return sim_card_has(card->index, "fault", fault);
}

static CUresult fault_code(const struct card *card, CUresult usual)
{
    return (CUresult)sim_card_number(card->index, "code", usual);
}

/* Returns whether the fault keeps the kernel from running. */
static int strike(struct card *card)
{
    if (has_fault(card, "error"))
        card->error = fault_code(card, CUDA_ERROR_ILLEGAL_ADDRESS);
    else if (has_fault(card, "lost"))
        card->error = fault_code(card, CUDA_ERROR_UNKNOWN);
    else if (has_fault(card, "hang"))
        card->hung = 1;
    else if (has_fault(card, "poison"))
        for (int i = 0; i < sim_card_count(); i++)
            cards[i].error = fault_code(card, CUDA_ERROR_LAUNCH_FAILED);
    return card->error || card->hung;
}

static double speed_of(CUcontext context, int faulty)
{
    const struct card *card = context->card;
    double speed = sim_card_number(card->index, "speed", 1) * context->multiprocessors /
                   card_attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    if (faulty && has_fault(card, "slow"))
        speed *= sim_card_number(card->index, "factor", 0.25);
    return speed;
}

/* Kernels that share SMs take turns. Returns when this one ends. */
static double reserve(CUcontext context, double start, double seconds)
{
    double *group_free = context->card->group_free;
    for (int i = 0; i < MAX_GROUPS; i++)
        if (context->groups >> i & 1)
            start = later(start, group_free[i]);
    for (int i = 0; i < MAX_GROUPS; i++)
        if (context->groups >> i & 1)
            group_free[i] = start + seconds;
    return start + seconds;
}

static void run_kernel(struct operation *operation, CUstream stream)
{
    struct launching *launching = (struct launching *)operation;
    CUcontext context = stream->object.context;
    struct card *card = context->card;
    long past_fault = card->kernels++ - (long)sim_card_number(card->index, "after", 0);
    if (past_fault >= 0 && strike(card))
        return;
    pthread_mutex_unlock(&driver_lock);
    double seconds = launching->kernel(&launching->launch);
    pthread_mutex_lock(&driver_lock);
    seconds =
        seconds / speed_of(context, past_fault >= 0) + sim_card_number(card->index, "latency", 0);
    if (past_fault == 0 && has_fault(card, "stall"))
        seconds += sim_card_number(card->index, "seconds", 1);
    stream_occupy(stream, reserve(context, stream->clock, seconds));
    if (launching->launch.error && !card->error)
        card->error = (CUresult)launching->launch.error;
}

static CUresult enqueue(CUstream stream, sim_kernel kernel, sim_launch launch, size_t argument_size)
{
    TRY(stream_resolve_own(&stream));
    struct launching *launching = zeroed(sizeof *launching + argument_size);
    if (argument_size)
        memcpy(launching->arguments, launch.arguments, argument_size);
    launch.arguments = launching->arguments;
    launch.card = stream_card(stream)->index;
    launch.multiprocessors = stream->object.context->multiprocessors;
    launching->operation = (struct operation){.run = run_kernel, .is_kernel = 1};
    launching->kernel = kernel;
    launching->launch = launch;
    stream_submit(stream, &launching->operation);
    return CUDA_SUCCESS;
}

static CUresult enqueue_one_thread(CUstream stream, sim_kernel kernel, const void *arguments,
                                   size_t argument_size)
{
    ENTER();
    sim_launch launch = {.arguments = arguments, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    return enqueue(stream, kernel, launch, argument_size);
}

int sim_enqueue(CUstream stream, sim_kernel kernel, const void *arguments, size_t argument_size)
{
    return (int)enqueue_one_thread(stream, kernel, arguments, argument_size);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER_CONTEXT(context);
    if (!image)
        return CUDA_ERROR_INVALID_VALUE;
    TRY((CUresult)sim_card_number(context->card->index, "module", 0));
    *module = object_new(sizeof **module, MODULE, context);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin)
{
    return cuModuleLoadData(module, fatCubin);
}

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER();
    TRY(object_check(hmod, MODULE));
    CUresult result = context_drain(hmod->object.context);
    object_forget(&hmod->object);
    free(hmod);
    return result;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER_CONTEXT(context);
    TRY(object_check(hmod, MODULE));
    for (int i = registered_count - 1; i >= 0; i--) {
        if (strcmp(registered[i].name, name) != 0)
            continue;
        *hfunc = &hmod->functions[i];
        if (!(*hfunc)->code)
            **hfunc = (struct CUfunc_st){&registered[i], hmod, DEFAULT_SHARED};
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

static CUresult check_function(CUfunction function, CUcontext context)
{
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(object_check(function->module, MODULE));
    return function->module->object.context->card == context->card ? CUDA_SUCCESS
                                                                   : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    ENTER_CONTEXT(context);
    TRY(check_function(hfunc, context));
    if (attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return value >= -1 && value <= 100 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    int limit =
        card_attribute(context->card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 || value > limit)
        return CUDA_ERROR_INVALID_VALUE;
    hfunc->max_shared = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    ENTER_CONTEXT(context);
    TRY(check_function(hfunc, context));
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = MAX_THREADS,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = 32,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = 90,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = 90,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = hfunc->max_shared,
    };
    if (attrib >= CU_FUNC_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *pi = values[attrib];
    return CUDA_SUCCESS;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    ENTER_CONTEXT(context);
    TRY(check_function(func, context));
    if (blockSize < 1)
        return CUDA_ERROR_INVALID_VALUE;
    *numBlocks = 0;
    if (blockSize > MAX_THREADS || dynamicSMemSize > (size_t)func->max_shared)
        return CUDA_SUCCESS;
    const struct card *card = context->card;
    int threads = card_attribute(card, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    int shared = card_attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    int reserved = card_attribute(card, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    *numBlocks = smaller(threads / blockSize,
                         card_attribute(card, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
    if (dynamicSMemSize)
        *numBlocks = smaller(*numBlocks, shared / ((int)dynamicSMemSize + reserved));
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    ENTER_CONTEXT(context);
    TRY(check_function(f, context));
    uint64_t threads = (uint64_t)blockDimX * blockDimY * blockDimZ;
    int bad_grid = gridDimX - 1 >= INT32_MAX || gridDimY - 1 >= 65535 || gridDimZ - 1 >= 65535;
    if (bad_grid || !threads || threads > MAX_THREADS || extra || !kernelParams ||
        sharedMemBytes > (unsigned)f->max_shared)
        return CUDA_ERROR_INVALID_VALUE;
    sim_launch launch = {.arguments = kernelParams[0],
                         .grid = {gridDimX, gridDimY, gridDimZ},
                         .block = {blockDimX, blockDimY, blockDimZ},
                         .shared_bytes = sharedMemBytes};
    return enqueue(hStream, f->code->kernel, launch, f->code->argument_size);
}
