#include "driver.h"

#define NAMED(code)                                                                                \
    {                                                                                              \
        CUDA_ERROR_##code, "CUDA_ERROR_" #code                                                     \
    }

static const struct {
    CUresult code;
    const char *name;
} names[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS"},
    NAMED(INVALID_VALUE),
    NAMED(OUT_OF_MEMORY),
    NAMED(NOT_INITIALIZED),
    NAMED(DEINITIALIZED),
    NAMED(STUB_LIBRARY),
    NAMED(DEVICE_UNAVAILABLE),
    NAMED(NO_DEVICE),
    NAMED(INVALID_DEVICE),
    NAMED(INVALID_IMAGE),
    NAMED(INVALID_CONTEXT),
    NAMED(NO_BINARY_FOR_GPU),
    NAMED(ECC_UNCORRECTABLE),
    NAMED(PEER_ACCESS_UNSUPPORTED),
    NAMED(INVALID_PTX),
    NAMED(NVLINK_UNCORRECTABLE),
    NAMED(UNSUPPORTED_PTX_VERSION),
    NAMED(OPERATING_SYSTEM),
    NAMED(INVALID_HANDLE),
    NAMED(NOT_FOUND),
    NAMED(NOT_READY),
    NAMED(ILLEGAL_ADDRESS),
    NAMED(LAUNCH_OUT_OF_RESOURCES),
    NAMED(LAUNCH_TIMEOUT),
    NAMED(PEER_ACCESS_ALREADY_ENABLED),
    NAMED(PEER_ACCESS_NOT_ENABLED),
    NAMED(CONTEXT_IS_DESTROYED),
    NAMED(ASSERT),
    NAMED(HOST_MEMORY_ALREADY_REGISTERED),
    NAMED(HOST_MEMORY_NOT_REGISTERED),
    NAMED(HARDWARE_STACK_ERROR),
    NAMED(ILLEGAL_INSTRUCTION),
    NAMED(MISALIGNED_ADDRESS),
    NAMED(INVALID_ADDRESS_SPACE),
    NAMED(INVALID_PC),
    NAMED(LAUNCH_FAILED),
    NAMED(NOT_PERMITTED),
    NAMED(NOT_SUPPORTED),
    NAMED(SYSTEM_NOT_READY),
    NAMED(SYSTEM_DRIVER_MISMATCH),
    NAMED(COMPAT_NOT_SUPPORTED_ON_DEVICE),
    NAMED(UNKNOWN),
};

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].code == error)
            *pStr = names[i].name;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}
