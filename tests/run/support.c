#include "support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

bool audit_is_poisoned(const struct audit *audit, const gpusched_chunk *chunk)
{
    return audit->poison && audit->poison - chunk->first < chunk->count;
}

int audit_cpu(const gpusched_chunk *chunk, void *user)
{
    struct audit *audit = user;
    audit->launches++;
    *(uint64_t *)chunk->result += sum_of_range(chunk->first, chunk->count);
    return audit_is_poisoned(audit, chunk) ? (int)gpusched_fail(GPUSCHED_ERROR_WORKER, "poison")
                                           : 0;
}

int audit_commit(const gpusched_chunk *chunk, void *user)
{
    struct audit *audit = user;
    const gpusched_job *job = &audit->job;
    struct range range = {chunk->first, chunk->first + chunk->count};
    bool alone = audit->committing++ == 0;
    uint64_t next = audit->committed.count ? audit->committed.items->end : job->begin;
    audit->violations += !alone || ranges_overlap(&audit->committed, range) ||
                         (job->ordered && range.begin != next) ||
                         (job->grain && (range.begin - job->begin) % job->grain) ||
                         *(uint64_t *)chunk->result != sum_of_range(chunk->first, chunk->count) ||
                         chunk->state != chunk->worker || !ranges_add(&audit->committed, range);
    audit->sum += *(uint64_t *)chunk->result;
    audit->committing--;
    return 0;
}

static int set_up(const gpusched_worker *worker, gpusched_setup *setup, void *user)
{
    ((struct audit *)user)->setups++;
    setup->state = (void *)worker;
    return 0;
}

static void tear_down(const gpusched_worker *worker, void *state, void *user)
{
    struct audit *audit = user;
    audit->teardowns++;
    audit->violations += state != worker;
}

void audit_init(struct audit *audit, uint64_t begin, uint64_t end)
{
    *audit = (struct audit){.job = {.size = sizeof audit->job,
                                    .begin = begin,
                                    .end = end,
                                    .cpu = audit_cpu,
                                    .user = audit,
                                    .commit = audit_commit,
                                    .result_size = sizeof(uint64_t),
                                    .repeatable = 1,
                                    .setup = set_up,
                                    .teardown = tear_down}};
}

void audit_expect_sound(struct audit *audit)
{
    CHECK_EQUAL((uint64_t)audit->violations, 0);
    ranges_free(&audit->committed);
}

void audit_expect_whole(struct audit *audit)
{
    uint64_t count = audit->job.end - audit->job.begin;
    CHECK_EQUAL(ranges_total(&audit->committed), count);
    CHECK_EQUAL(audit->sum, sum_of_range(audit->job.begin, count));
    audit_expect_sound(audit);
}

gpusched_pool *open_pool(const char *devices)
{
    gpusched_options options = {.size = sizeof options, .devices = devices};
    gpusched_pool *pool;
    if (gpusched_pool_open(&options, &pool))
        require_failed(gpusched_last_error(), HERE);
    return pool;
}

void sleep_seconds(double seconds)
{
    usleep((useconds_t)(seconds * 1e6));
}

void restart_with(const char *name, const char *value, const char *test)
{
    if (getenv(name))
        return;
    setenv(name, value, 1);
    execl("/proc/self/exe", program_invocation_name, test, (char *)NULL);
    require_failed("execl", HERE);
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    char *text = calloc(*size + 1, 1);
    rewind(file);
    REQUIRE(text && fread(text, 1, *size, file) == *size);
    fclose(file);
    return text;
}
