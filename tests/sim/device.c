/* What a card says about itself. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ATTRIBUTE(name) CU_DEVICE_ATTRIBUTE_##name

/* An H100's values, some with a key of SIM_CARDS that overrides them. The rest are zero. */
static const struct {
    CUdevice_attribute attribute;
    int value;
    const char *key;
} defaults[] = {
    {ATTRIBUTE(MULTIPROCESSOR_COUNT), 132, "sms"},
    {ATTRIBUTE(CLOCK_RATE), 1980000, "clock_khz"},
    {ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR), 9, "major"},
    {ATTRIBUTE(COMPUTE_CAPABILITY_MINOR), 0, "minor"},
    {ATTRIBUTE(COMPUTE_MODE), 0, "compute_mode"},
    {ATTRIBUTE(KERNEL_EXEC_TIMEOUT), 0, "watchdog"},
    {ATTRIBUTE(ECC_ENABLED), 1, "ecc"},
    {ATTRIBUTE(INTEGRATED), 0, "integrated"},
    {ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN), 227 << 10, "shared"},
    {ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK), 48 << 10, NULL},
    {ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK), 1024, NULL},
    {ATTRIBUTE(MAX_THREADS_PER_BLOCK), 1024, NULL},
    {ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR), 2048, NULL},
    {ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR), 32, NULL},
    {ATTRIBUTE(MAX_BLOCK_DIM_X), 1024, NULL},
    {ATTRIBUTE(MAX_BLOCK_DIM_Y), 1024, NULL},
    {ATTRIBUTE(MAX_BLOCK_DIM_Z), 64, NULL},
    {ATTRIBUTE(MAX_GRID_DIM_X), INT32_MAX, NULL},
    {ATTRIBUTE(MAX_GRID_DIM_Y), 65535, NULL},
    {ATTRIBUTE(MAX_GRID_DIM_Z), 65535, NULL},
    {ATTRIBUTE(MAX_REGISTERS_PER_BLOCK), 65536, NULL},
    {ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR), 65536, NULL},
    {ATTRIBUTE(TOTAL_CONSTANT_MEMORY), 65536, NULL},
    {ATTRIBUTE(WARP_SIZE), 32, NULL},
    {ATTRIBUTE(L2_CACHE_SIZE), 50 << 20, "l2"},
    {ATTRIBUTE(MEMORY_CLOCK_RATE), 2619000, NULL},
    {ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH), 5120, NULL},
    {ATTRIBUTE(ASYNC_ENGINE_COUNT), 3, NULL},
    {ATTRIBUTE(GPU_OVERLAP), 1, NULL},
    {ATTRIBUTE(CONCURRENT_KERNELS), 1, NULL},
    {ATTRIBUTE(CAN_MAP_HOST_MEMORY), 1, NULL},
    {ATTRIBUTE(UNIFIED_ADDRESSING), 1, NULL},
    {ATTRIBUTE(HOST_REGISTER_SUPPORTED), 1, NULL},
    {ATTRIBUTE(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM), 1, NULL},
    {ATTRIBUTE(COMPUTE_PREEMPTION_SUPPORTED), 1, NULL},
};

static int pci_field(const struct card *card, int offset)
{
    char pci[SIM_PCI_SIZE] = "";
    sim_card_pci(card->index, pci);
    return (int)strtol(pci + offset, NULL, 16);
}

static int usual_attribute(const struct card *card, CUdevice_attribute attribute)
{
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        if (defaults[i].attribute != attribute)
            continue;
        const char *key = defaults[i].key;
        return key ? (int)sim_card_number(card->index, key, defaults[i].value) : defaults[i].value;
    }
    switch (attribute) {
    case ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR):
        return card_attribute(card, ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)) +
               card_attribute(card, ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK));
    case ATTRIBUTE(PCI_DOMAIN_ID):
        return pci_field(card, 0);
    case ATTRIBUTE(PCI_BUS_ID):
        return pci_field(card, 5);
    case ATTRIBUTE(PCI_DEVICE_ID):
        return pci_field(card, 8);
    default:
        return 0;
    }
}

int card_attribute(const struct card *card, CUdevice_attribute attribute)
{
    char key[32];
    snprintf(key, sizeof key, "attribute%d", (int)attribute);
    return (int)sim_card_number(card->index, key, usual_attribute(card, attribute));
}

int cards_are_peers(const struct card *a, const struct card *b)
{
    return a != b && !sim_card_has(a->index, "peer", "0") && !sim_card_has(b->index, "peer", "0");
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER_DEVICE(card, ordinal);
    *device = card->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    snprintf(name, (size_t)len, "%s", sim_card_model(card->index));
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    char text[SIM_UUID_SIZE] = "";
    sim_card_uuid(card->index, text);
    const char *digits = text + strlen("GPU");
    for (size_t i = 0; i < sizeof uuid->bytes; i++, digits += 2) {
        digits += *digits == '-';
        uuid->bytes[i] = (char)strtol((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    char pci[SIM_PCI_SIZE];
    sim_card_pci(card->index, pci);
    snprintf(pciBusId, (size_t)len, "%s", pci);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    if (attrib < 1 || attrib >= CU_DEVICE_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *pi = card_attribute(card, attrib);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER_DEVICE(card, dev);
    *bytes = sim_card_memory(card->index);
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    ENTER_DEVICE(card, dev);
    struct card *peer;
    TRY(card_of(peerDev, &peer));
    *canAccessPeer = cards_are_peers(card, peer);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attrib, CUdevice srcDevice,
                                 CUdevice dstDevice)
{
    if (srcDevice == dstDevice)
        return CUDA_ERROR_INVALID_DEVICE;
    TRY(cuDeviceCanAccessPeer(value, srcDevice, dstDevice));
    if (attrib != CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED)
        *value = 0;
    return CUDA_SUCCESS;
}
