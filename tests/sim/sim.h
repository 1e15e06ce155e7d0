/* The simulated driver's own interface, beside the CUDA and NVML ones. doc/testing.md describes
 * SIM_CARDS, which says what cards there are and how they fail. */
#ifndef TESTS_SIM_H
#define TESTS_SIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIM_API __attribute__((visibility("default")))

struct CUstream_st;

typedef struct sim_launch {
    const void *arguments; /* a copy of the kernel's one parameter */
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    int card;            /* its place in SIM_CARDS */
    int multiprocessors; /* of the card or partition */
    int error;           /* a kernel sets a CUresult here to fault, 700 for an illegal access */
} sim_launch;

/* Does a kernel's work on the host, where device addresses are plain pointers, and returns the
 * seconds that it takes on a whole card of speed 1. Events are stamped by those seconds. */
typedef double (*sim_kernel)(sim_launch *launch);

/* Makes cuModuleGetFunction find `name` in any module. Our kernels take one struct by value. */
SIM_API void sim_register(const char *name, size_t argument_size, sim_kernel kernel);

/* For tests' own callbacks: enqueues `kernel` as cuLaunchKernel would, and returns its CUresult. */
SIM_API int sim_enqueue(struct CUstream_st *stream, sim_kernel kernel, const void *arguments,
                        size_t argument_size);

/* The card's value for a key of SIM_CARDS, or NULL; a bare key gives "". */
SIM_API const char *sim_card_setting(int card, const char *key);

/* The card of the calling thread's current context, or -1. */
SIM_API int sim_current_card(void);

/* Contexts ever created on the card, and its contexts, streams, events and allocations now. */
SIM_API int sim_contexts_created(int card);
SIM_API int sim_live_objects(int card);

/* The most kernels that were ever queued or running at once on one of the card's streams. */
SIM_API int sim_deepest_queue(int card);

#ifdef __cplusplus
}
#endif
#endif
