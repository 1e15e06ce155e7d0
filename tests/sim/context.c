/* Primary contexts and each thread's stack of current ones. */
#include "driver.h"

enum { STACK_DEPTH = 16 };

static _Thread_local CUcontext stack[STACK_DEPTH];
static _Thread_local int depth;
static CUcontext newest;

static CUcontext top(void)
{
    return depth ? stack[depth - 1] : NULL;
}

CUcontext context_new(struct card *card, uint64_t groups, int multiprocessors)
{
    CUcontext context = object_new(sizeof *context, CONTEXT, NULL);
    context->object.context = context;
    context->card = card;
    context->groups = groups;
    context->multiprocessors = multiprocessors;
    context->older = newest;
    newest = context;
    card->contexts_created++;
    return context;
}

static CUresult current_even_if_failed(CUcontext *context)
{
    *context = top();
    if (!*context)
        return CUDA_ERROR_INVALID_CONTEXT;
    return object_check(*context, CONTEXT) ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_SUCCESS;
}

CUresult context_current(CUcontext *context)
{
    TRY(current_even_if_failed(context));
    return (*context)->card->error;
}

/* Waiting on a primary context waits for its partitions too. */
static int is_busy(CUcontext context)
{
    for (CUcontext other = newest; other; other = other->older)
        if (other->unfinished && (other == context || other->card->primary == context))
            return 1;
    return 0;
}

CUresult context_drain(CUcontext context)
{
    while (is_busy(context))
        pthread_cond_wait(&driver_progress, &driver_lock);
    return context->card->error;
}

/* Unlike the real driver, this leaves the context's objects alone, to be counted as leaks. */
void context_destroy(CUcontext context)
{
    if (context->default_stream)
        stream_destroy(context->default_stream);
    context->default_stream = NULL;
    object_forget(&context->object);
}

CUresult primary_retain(struct card *card)
{
    TRY(card->error);
    TRY((CUresult)sim_card_number(card->index, "context", 0));
    if (card_attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    if (!card->retained++)
        card->primary = context_new(card, UINT64_MAX,
                                    card_attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    return CUDA_SUCCESS;
}

CUresult primary_release(struct card *card)
{
    if (card->retained == 1)
        context_drain(card->primary);
    if (!card->retained)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (!--card->retained)
        context_destroy(card->primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    TRY(primary_retain(card));
    *pctx = card->primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    return primary_release(card);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    ENTER_DEVICE(card, dev);
    *flags = 0;
    *active = card->retained > 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    ENTER();
    *pctx = top();
    return CUDA_SUCCESS;
}

/* As with the real driver, a context may be made current after its end; only its use fails. */
CUresult cuCtxSetCurrent(CUcontext ctx)
{
    ENTER();
    depth -= depth > 0;
    if (ctx)
        stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    ENTER();
    TRY(object_check(ctx, CONTEXT));
    if (depth == STACK_DEPTH)
        return CUDA_ERROR_OUT_OF_MEMORY;
    stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    ENTER();
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (pctx)
        *pctx = top();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER();
    CUcontext context;
    TRY(current_even_if_failed(&context));
    *device = context->card->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER_CONTEXT(context);
    return context_drain(context);
}

static CUresult set_peer_access(CUcontext peer, char enabled, CUresult if_unchanged)
{
    ENTER_CONTEXT(context);
    TRY(object_check(peer, CONTEXT));
    if (!cards_are_peers(context->card, peer->card))
        return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    char *state = &context->card->peer_enabled[peer->card->index];
    if (*state == enabled)
        return if_unchanged;
    *state = enabled;
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    if (Flags)
        return CUDA_ERROR_INVALID_VALUE;
    return set_peer_access(peerContext, 1, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
}

CUresult cuCtxDisablePeerAccess(CUcontext peerContext)
{
    return set_peer_access(peerContext, 0, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
}

int sim_current_card(void)
{
    return top() ? top()->card->index : -1;
}
