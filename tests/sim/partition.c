/* Green contexts, made of disjoint groups of 8 SMs. */
#include "driver.h"

#include <string.h>

#if CUDA_VERSION >= 12050

/* Which of a card's groups a resource stands for. It lives in the resource's private bytes. */
struct share {
    uint64_t groups;
    int multiprocessors;
    CUdevice device;
};

struct CUdevResourceDesc_st {
    struct share share;
    CUdevResourceDesc older; /* the API has no call that frees one */
};
static CUdevResourceDesc newest;

static CUdevResource resource_of(struct share share)
{
    CUdevResource resource = {.type = CU_DEV_RESOURCE_TYPE_SM};
    resource.sm.smCount = (unsigned)share.multiprocessors;
#if CUDA_VERSION >= 13000
    resource.sm.minSmPartitionSize = resource.sm.smCoscheduledAlignment = GROUP_SMS;
#endif
    memcpy(resource._internal_padding, &share, sizeof share);
    return resource;
}

static struct share share_of(const CUdevResource *resource)
{
    struct share share;
    memcpy(&share, resource->_internal_padding, sizeof share);
    return share;
}

static CUresult check_support(const struct card *card)
{
    return sim_card_has(card->index, "partitions", "0") ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
    ENTER_DEVICE(card, device);
    TRY(check_support(card));
    if (type != CU_DEV_RESOURCE_TYPE_SM)
        return CUDA_ERROR_INVALID_RESOURCE_TYPE;
    int multiprocessors = card_attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    *resource = resource_of((struct share){UINT64_MAX, multiprocessors, device});
    return CUDA_SUCCESS;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *result, unsigned *nbGroups,
                                     const CUdevResource *input, CUdevResource *remaining,
                                     unsigned useFlags, unsigned minCount)
{
    ENTER();
    (void)useFlags;
    struct share rest = share_of(input);
    if (rest.groups != UINT64_MAX || minCount > input->sm.smCount)
        return CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION;
    unsigned width = minCount ? (minCount + GROUP_SMS - 1) / GROUP_SMS : 1;
    unsigned possible = input->sm.smCount / (width * GROUP_SMS);
    if (!result || *nbGroups > possible)
        *nbGroups = possible;
    for (unsigned i = 0; result && i < *nbGroups; i++) {
        struct share part = {((UINT64_C(1) << width) - 1) << i * width, (int)width * GROUP_SMS,
                             rest.device};
        result[i] = resource_of(part);
        rest.groups &= ~part.groups;
        rest.multiprocessors -= part.multiprocessors;
    }
    if (remaining)
        *remaining = resource_of(rest);
    return CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *phDesc, CUdevResource *resources,
                                   unsigned nbResources)
{
    ENTER();
    if (!nbResources)
        return CUDA_ERROR_INVALID_VALUE;
    struct share sum = share_of(resources);
    for (unsigned i = 1; i < nbResources; i++) {
        struct share part = share_of(&resources[i]);
        if (part.device != sum.device || part.groups & sum.groups)
            return CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION;
        sum.groups |= part.groups;
        sum.multiprocessors += part.multiprocessors;
    }
    *phDesc = zeroed(sizeof **phDesc);
    **phDesc = (struct CUdevResourceDesc_st){sum, newest};
    newest = *phDesc;
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx *phCtx, CUdevResourceDesc desc, CUdevice dev, unsigned flags)
{
    ENTER_DEVICE(card, dev);
    if (flags != CU_GREEN_CTX_DEFAULT_STREAM || desc->share.device != dev ||
        !desc->share.multiprocessors)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(primary_retain(card));
    *phCtx = (CUgreenCtx)context_new(card, desc->share.groups, desc->share.multiprocessors);
    return CUDA_SUCCESS;
}

CUresult cuCtxFromGreenCtx(CUcontext *pContext, CUgreenCtx hCtx)
{
    ENTER();
    TRY(object_check(hCtx, CONTEXT));
    *pContext = (CUcontext)hCtx;
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxDestroy(CUgreenCtx hCtx)
{
    ENTER();
    TRY(object_check(hCtx, CONTEXT));
    CUcontext context = (CUcontext)hCtx;
    context_drain(context);
    context_destroy(context);
    return primary_release(context->card);
}

CUresult cuGreenCtxStreamCreate(CUstream *phStream, CUgreenCtx greenCtx, unsigned flags,
                                int priority)
{
    ENTER();
    (void)priority;
    TRY(object_check(greenCtx, CONTEXT));
    if (flags != CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    *phStream = stream_new((CUcontext)greenCtx, flags);
    return CUDA_SUCCESS;
}

#endif
