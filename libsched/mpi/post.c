#include "post.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI-3 counts are ints. */
#define LARGEST_BROADCAST ((size_t)1 << 30)

struct sending {
    struct sending *next;
    MPI_Request request;
    char bytes[];
};

static bool succeeded(struct post *post, const char *function, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    if (MPI_Error_string(code, text, &length) != MPI_SUCCESS)
        snprintf(text, sizeof text, "error %d", code);
    snprintf(post->why, sizeof post->why, "%s failed: %s", function, text);
    post->broken = true;
    return false;
}

#define TRY(post, function, ...)                                                                   \
    (!(post)->broken && succeeded(post, #function, function(__VA_ARGS__)))

static bool require(struct post *post, bool holds, const char *what, int code)
{
    if (!holds && !post->broken) {
        MPI_Comm_call_errhandler(post->communicator, code);
        succeeded(post, what, code);
    }
    return !post->broken;
}

bool post_need_memory(struct post *post, bool obtained)
{
    return require(post, obtained, "an allocation", MPI_ERR_NO_MEM);
}

static bool fits_a_count(struct post *post, size_t size)
{
    return require(post, size <= INT_MAX, "a message of over 2 GiB", MPI_ERR_COUNT);
}

gpusched_status post_status(const struct post *post)
{
    return post->broken ? gpusched_fail(GPUSCHED_ERROR_MPI, "%s", post->why) : GPUSCHED_OK;
}

gpusched_status post_check_thread(void)
{
    struct post post = {0};
    int started = 0, ended = 0, level = MPI_THREAD_SINGLE, is_main = 0;
    if (!TRY(&post, MPI_Initialized, &started) || !TRY(&post, MPI_Finalized, &ended))
        return post_status(&post);
    if (!started || ended)
        return gpusched_fail(GPUSCHED_ERROR_INVALID, "MPI is not running: %s",
                             ended ? "MPI_Finalize was called" : "call MPI_Init_thread first");
    if (!TRY(&post, MPI_Query_thread, &level) || !TRY(&post, MPI_Is_thread_main, &is_main))
        return post_status(&post);
    if (level < MPI_THREAD_FUNNELED)
        return gpusched_fail(GPUSCHED_ERROR_INVALID,
                             "workers are threads: start MPI with MPI_Init_thread and "
                             "MPI_THREAD_FUNNELED or more");
    if (level == MPI_THREAD_FUNNELED && !is_main)
        return gpusched_fail(GPUSCHED_ERROR_INVALID,
                             "under MPI_THREAD_FUNNELED only the thread that started MPI may call");
    return GPUSCHED_OK;
}

gpusched_status post_check_communicator(MPI_Comm communicator)
{
    struct post post = {0};
    int is_inter = 0;
    if (communicator == MPI_COMM_NULL)
        return gpusched_fail(GPUSCHED_ERROR_INVALID, "the communicator is MPI_COMM_NULL");
    if (TRY(&post, MPI_Comm_test_inter, communicator, &is_inter) && is_inter)
        return gpusched_fail(GPUSCHED_ERROR_INVALID,
                             "an intercommunicator cannot run a job: use MPI_Intercomm_merge");
    return post_status(&post);
}

static void learn_place(struct post *post)
{
    int length;
    if (TRY(post, MPI_Comm_rank, post->communicator, &post->rank) &&
        TRY(post, MPI_Comm_size, post->communicator, &post->ranks))
        (void)TRY(post, MPI_Get_processor_name, post->host, &length);
}

void post_open(struct post *post, MPI_Comm parent)
{
    *post = (struct post){.communicator = MPI_COMM_NULL};
    if (TRY(post, MPI_Comm_dup, parent, &post->communicator))
        learn_place(post);
}

void post_open_node(struct post *node, const struct post *all)
{
    *node = (struct post){.communicator = MPI_COMM_NULL};
    if (TRY(node, MPI_Comm_split_type, all->communicator, MPI_COMM_TYPE_SHARED, all->rank,
            MPI_INFO_NULL, &node->communicator))
        learn_place(node);
}

/* A broken post keeps its outbox, which MPI may still be reading. */
void post_close(struct post *post)
{
    (void)TRY(post, MPI_Comm_free, &post->communicator);
}

void post_send(struct post *post, int to, int tag, const void *bytes, size_t size)
{
    struct sending *sending = fits_a_count(post, size) ? malloc(sizeof *sending + size) : NULL;
    if (!sending) {
        post_need_memory(post, false);
        return;
    }
    if (size)
        memcpy(sending->bytes, bytes, size);
    sending->next = post->outbox;
    post->outbox = sending;
    (void)TRY(post, MPI_Isend, sending->bytes, (int)size, MPI_BYTE, to, tag, post->communicator,
              &sending->request);
}

static void drop_sent(struct post *post)
{
    struct sending **link = &post->outbox;
    int sent;
    while (*link && TRY(post, MPI_Test, &(*link)->request, &sent, MPI_STATUS_IGNORE)) {
        struct sending *sending = *link;
        if (sent) {
            *link = sending->next;
            free(sending);
        } else {
            link = &sending->next;
        }
    }
}

void post_flush(struct post *post)
{
    while (post->outbox && !post->broken)
        drop_sent(post);
}

bool post_receive(struct post *post, struct letter *letter)
{
    MPI_Message message;
    MPI_Status status;
    int found = 0, size;
    /* A probe may only fetch the letter that the next probe finds. */
    for (int probe = 0; probe < 2 && !found; probe++)
        if (!TRY(post, MPI_Improbe, MPI_ANY_SOURCE, MPI_ANY_TAG, post->communicator, &found,
                 &message, &status))
            return false;
    if (!found) {
        drop_sent(post);
        return false;
    }
    if (!TRY(post, MPI_Get_count, &status, MPI_BYTE, &size))
        return false;
    *letter =
        (struct letter){status.MPI_SOURCE, status.MPI_TAG, malloc((size_t)size + 1), (size_t)size};
    if (post_need_memory(post, letter->bytes) &&
        TRY(post, MPI_Mrecv, letter->bytes, size, MPI_BYTE, &message, MPI_STATUS_IGNORE))
        return true;
    free(letter->bytes);
    return false;
}

struct verdict verdict_of(gpusched_status status)
{
    struct verdict verdict = {.status = status};
    if (status != GPUSCHED_OK)
        snprintf(verdict.text, sizeof verdict.text, "%s", gpusched_last_error());
    return verdict;
}

struct verdict post_verdict(const struct post *post, gpusched_status status)
{
    if (status != GPUSCHED_OK && post->ranks > 1)
        gpusched_fail(status, "rank %d on %s: %s", post->rank, post->host, gpusched_last_error());
    return verdict_of(status);
}

gpusched_status verdict_adopt(const struct verdict *verdict)
{
    return verdict->status ? gpusched_fail(verdict->status, "%s", verdict->text) : GPUSCHED_OK;
}

gpusched_status post_agree(struct post *post, gpusched_status status)
{
    struct verdict verdict = post_verdict(post, status);
    int first = status == GPUSCHED_OK ? post->ranks : post->rank;
    if (TRY(post, MPI_Allreduce, MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, post->communicator) &&
        first < post->ranks)
        post_broadcast(post, first, &verdict, sizeof verdict);
    return post->broken ? post_status(post) : verdict_adopt(&verdict);
}

void post_broadcast(struct post *post, int root, void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += LARGEST_BROADCAST) {
        size_t piece = size - at < LARGEST_BROADCAST ? size - at : LARGEST_BROADCAST;
        (void)TRY(post, MPI_Bcast, (char *)bytes + at, (int)piece, MPI_BYTE, root,
                  post->communicator);
    }
}

static void *gather_sized(struct post *post, const void *bytes, const int *sizes, int *offsets,
                          size_t *total)
{
    *total = 0;
    for (int rank = 0; rank < post->ranks; rank++) {
        offsets[rank] = (int)*total;
        *total += (size_t)sizes[rank];
    }
    void *all = fits_a_count(post, *total) ? malloc(*total + 1) : NULL;
    if (post_need_memory(post, all) && TRY(post, MPI_Allgatherv, bytes, sizes[post->rank], MPI_BYTE,
                                           all, sizes, offsets, MPI_BYTE, post->communicator))
        return all;
    free(all);
    return NULL;
}

void *post_gather(struct post *post, const void *bytes, size_t size, size_t *gathered_size)
{
    if (!fits_a_count(post, size))
        return NULL;
    int mine = (int)size, *sizes = calloc(2 * (size_t)post->ranks, sizeof *sizes);
    void *all = NULL;
    if (post_need_memory(post, sizes) && sizes &&
        TRY(post, MPI_Allgather, &mine, 1, MPI_INT, sizes, 1, MPI_INT, post->communicator))
        all = gather_sized(post, bytes, sizes, sizes + post->ranks, gathered_size);
    free(sizes);
    return all;
}
