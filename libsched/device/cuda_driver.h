/* The CUDA driver, loaded at run time. cuda.h maps each name to the version that it declares. */
#ifndef DEVICE_CUDA_DRIVER_H
#define DEVICE_CUDA_DRIVER_H

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuGetErrorName)                                                                              \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetUuid_v2)                                                                          \
    X(cuDeviceGetPCIBusId)                                                                         \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDeviceCanAccessPeer)                                                                       \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxSetCurrent)                                                                             \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamQuery)                                                                               \
    X(cuStreamWaitEvent)                                                                           \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventRecord)                                                                               \
    X(cuEventQuery)                                                                                \
    X(cuEventElapsedTime)                                                                          \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemsetD8Async)                                                                             \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuPointerGetAttributes)

/* Green contexts came with CUDA 12.4, and streams on them with 12.5. */
#define HAVE_PARTITIONS (CUDA_VERSION >= 12050)
#if HAVE_PARTITIONS
#define PARTITION_FUNCTIONS(X)                                                                     \
    X(cuDeviceGetDevResource)                                                                      \
    X(cuDevSmResourceSplitByCount)                                                                 \
    X(cuDevResourceGenerateDesc)                                                                   \
    X(cuGreenCtxCreate)                                                                            \
    X(cuGreenCtxDestroy)                                                                           \
    X(cuCtxFromGreenCtx)
#else
#define PARTITION_FUNCTIONS(X)
#endif

#define DRIVER_MEMBER(name) __typeof__(name) *(name);
struct driver {
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
    PARTITION_FUNCTIONS(DRIVER_MEMBER) /* NULL with an older driver */
};
extern struct driver cu;

/* How starting the driver went. Only with `ready` may all of `cu` be called. */
struct driver_start {
    void *library;              /* NULL if libcuda.so.1 did not load */
    char load_error[256];       /* what the loader said then */
    const char *missing_symbol; /* the first function that this build needs and it lacks */
    int version;                /* as cuDriverGetVersion gives it; 0 if unknown */
    CUresult init;              /* of cuInit, if the library has it */
    int ready;
};

/* Loads and initializes the driver, once a process. */
const struct driver_start *driver_start(void);

/* "CUDA_ERROR_ILLEGAL_ADDRESS", or "unknown error". */
const char *driver_error_name(CUresult result);

#endif
