/* All traffic between ranks. The first failure, of MPI or of memory, breaks the post for good:
 * later calls do nothing, and the caller looks at `broken` before it trusts what arrived. */
#ifndef MPI_POST_H
#define MPI_POST_H

#include <gpusched_mpi.h>
#include <stdbool.h>

struct post {
    MPI_Comm communicator;
    int rank, ranks;
    char host[MPI_MAX_PROCESSOR_NAME];
    struct sending *outbox;
    bool broken;
    char why[MPI_MAX_ERROR_STRING + 64];
};

struct letter {
    int from, tag;
    void *bytes; /* the receiver frees them */
    size_t size;
};

/* A status and its text, fit to be sent. */
struct verdict {
    gpusched_status status;
    char text[1024];
};

/* Fails unless MPI is running and lets this thread call it in a threaded program. */
gpusched_status post_check_thread(void);
gpusched_status post_check_communicator(MPI_Comm communicator);

/* These two open a private communicator: of all ranks, or of those on this node. */
void post_open(struct post *post, MPI_Comm parent);
void post_open_node(struct post *node, const struct post *all);
void post_close(struct post *post);

/* GPUSCHED_OK, or the failure that broke the post. */
gpusched_status post_status(const struct post *post);

/* A rank without memory for its bookkeeping cannot play its part, so that counts as a failure of
 * MPI. Returns whether the post is still whole. */
bool post_need_memory(struct post *post, bool obtained);

/* Never waits for the receiver. Letters between two ranks arrive in order. */
void post_send(struct post *post, int to, int tag, const void *bytes, size_t size);
bool post_receive(struct post *post, struct letter *letter);
/* Waits until every letter has left. */
void post_flush(struct post *post);

/* The calling thread's latest error. */
struct verdict verdict_of(gpusched_status status);
/* The same, naming this rank if there are others. */
struct verdict post_verdict(const struct post *post, gpusched_status status);
/* Makes it the calling thread's latest error. */
gpusched_status verdict_adopt(const struct verdict *verdict);

/* ---- Collective ---- */

/* The status and error text of the first rank that failed. */
gpusched_status post_agree(struct post *post, gpusched_status status);

void post_broadcast(struct post *post, int root, void *bytes, size_t size);

/* Every rank's bytes end to end, in rank order; NULL if the post is broken. The caller frees it. */
void *post_gather(struct post *post, const void *bytes, size_t size, size_t *gathered_size);

#endif
