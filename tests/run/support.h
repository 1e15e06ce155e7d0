/* A job that checks what every run promises. */
#ifndef TESTS_RUN_SUPPORT_H
#define TESTS_RUN_SUPPORT_H

#include "base/ranges.h"
#include "support/suite.h"
#include "support/sums.h"

#include <gpusched.h>
#include <stdatomic.h>

struct audit {
    gpusched_job job; /* its user is this struct */
    struct ranges committed;
    uint64_t sum;          /* of the committed numbers */
    atomic_int committing; /* calls of commit under way */
    atomic_int violations; /* of any promise about commits */
    atomic_int setups, teardowns;
    atomic_int launches;
    double seconds_each; /* that a number takes on a simulated card */
    uint64_t poison;     /* if not 0, the chunk that holds this number fails */
    gpusched_pool *pool;
};

/* A repeatable job with a cpu callback, which adds the numbers up. */
void audit_init(struct audit *audit, uint64_t begin, uint64_t end);
int audit_cpu(const gpusched_chunk *chunk, void *user);
int audit_commit(const gpusched_chunk *chunk, void *user);
bool audit_is_poisoned(const struct audit *audit, const gpusched_chunk *chunk);

/* Both free the audit. The first wants the whole range; the second only that no promise broke. */
void audit_expect_whole(struct audit *audit);
void audit_expect_sound(struct audit *audit);

gpusched_pool *open_pool(const char *devices);
void sleep_seconds(double seconds);

/* Runs the calling test again in a new process with the variable set, unless it already is. */
void restart_with(const char *name, const char *value, const char *test);

/* The file's text, to be freed. */
char *read_file(const char *path, size_t *size);

#define CHECK_FAILS(call, status, text)                                                            \
    do {                                                                                           \
        CHECK_EQUAL(call, status);                                                                 \
        CHECK_CONTAINS(gpusched_last_error(), text);                                               \
    } while (0)

#endif
