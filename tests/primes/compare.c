#include "compare.h"

#include <inttypes.h>
#include <primesieve.h>
#include <stdlib.h>
#include <string.h>

struct trial trial_of(uint64_t start, uint64_t stop)
{
    return (struct trial){
        .query = {.size = sizeof(gpusched_primes_query), .start = start, .stop = stop, .sum = 1}};
}

static uint64_t near(uint64_t *seed, uint64_t number)
{
    return number + random_next(seed) % 5 - 2;
}

/* The lengths of wheels, of their rows, and of a whole strip on the smallest wheel. */
static uint64_t random_period(uint64_t *seed)
{
    static const uint64_t periods[] = {1,
                                       30,
                                       210,
                                       2310,
                                       30030,
                                       30 << 10,
                                       210 << 10,
                                       2310 << 10,
                                       30030 << 10,
                                       382 * (30 << 10),
                                       1814 * (30 << 10)};
    return periods[random_next(seed) % (sizeof periods / sizeof *periods)];
}

/* Where a prime joins the sieve: among them the first of each tier, and the first huge ones. */
static uint64_t random_square(uint64_t *seed, uint64_t limit)
{
    static const uint64_t table_limits[] = {1814 * 1024 * 5, 1 << 24, 382 * 1024 * 5,
                                            382 * 1024 * 10};
    uint64_t root = (uint64_t)__builtin_sqrt((double)limit);
    uint64_t special = table_limits[random_next(seed) % 4] - 20 + random_next(seed) % 40;
    if (special < root && random_next(seed) % 4 == 0)
        root = special;
    root = primesieve_nth_prime(-1, root < 3 ? 3 : root > UINT32_MAX ? UINT32_MAX : root);
    return root * root;
}

struct trial random_trial(uint64_t *seed, int bits, uint64_t longest)
{
    unsigned shift = (unsigned)(64 - bits) + (unsigned)(random_next(seed) % (unsigned)bits);
    uint64_t anchor = random_next(seed) >> shift, period = random_period(seed);
    uint64_t aim = random_next(seed) % 3;
    anchor = aim == 0 ? random_square(seed, anchor) : aim == 1 ? anchor - anchor % period : anchor;
    if (anchor > 2 && anchor < UINT64_MAX - 2)
        anchor = near(seed, anchor);
    uint64_t span = random_next(seed) % (longest >> random_next(seed) % 4 * 5 | 1);
    period = random_period(seed);
    if (span > 2 * period + 2)
        span = near(seed, span - span % period);
    uint64_t below = random_next(seed) % 3 * span / 2;
    uint64_t start = anchor > below ? anchor - below : 0;
    struct trial trial = trial_of(start, span > ~start ? UINT64_MAX : start + span);
    trial.query.sum = random_next(seed) % 4 != 0;
    if (random_next(seed) % 4 == 0)
        trial.chunk_size = span / (1 + random_next(seed) % 4) + 1;
    return trial;
}

static uint64_t *primes_of(const gpusched_primes_query *query, size_t *count)
{
    uint64_t *primes = primesieve_generate_primes(query->start, query->stop, count, UINT64_PRIMES);
    if (!primes)
        *count = 0;
    return primes;
}

void find_expected(struct trial *trials, int count)
{
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        size_t found;
        uint64_t *primes = primes_of(&trials[i].query, &found);
        trials[i].expected = (gpusched_primes_total){found, 0};
        for (size_t k = 0; k < found && trials[i].query.sum; k++)
            trials[i].expected.sum += primes[k];
        primesieve_free(primes);
    }
}

static gpusched_primes_total run(gpusched_pool *pool, const struct trial *trial)
{
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    REQUIRE(gpusched_primes_job(&trial->query, &total, &job) == GPUSCHED_OK);
    job.repeatable = 0;
    job.chunk_size = trial->chunk_size;
    job.policy = trial->chunk_size ? GPUSCHED_POLICY_DYNAMIC : GPUSCHED_POLICY_DEFAULT;
    if (gpusched_run(pool, &job, NULL))
        require_failed(gpusched_last_error(), HERE);
    gpusched_primes_job_free(&job);
    return total;
}

static void name_if_wrong(const struct trial *trial, bool right)
{
    CHECK(right);
    if (!right)
        printf("wrong: [%" PRIu64 ", %" PRIu64 "], chunks of %" PRIu64 ", shared memory %zu\n",
               trial->query.start, trial->query.stop, trial->chunk_size,
               trial->query.shared_memory_limit);
}

void expect_total(gpusched_pool *pool, const struct trial *trial)
{
    gpusched_primes_total total = run(pool, trial);
    name_if_wrong(trial, total.count == trial->expected.count && total.sum == trial->expected.sum);
}

static int keep_lines(const char *lines, size_t bytes, void *stream)
{
    return fwrite(lines, 1, bytes, stream) != bytes;
}

static int keep_numbers(const uint64_t *primes, size_t count, void *stream)
{
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%" PRIu64 "\n", primes[i]);
    return 0;
}

void expect_listing(gpusched_pool *pool, struct trial trial)
{
    char *texts[3];
    size_t sizes[3], count;
    for (int i = 0; i < 3; i++) {
        FILE *stream = trial.query.user = open_memstream(&texts[i], &sizes[i]);
        trial.query.list = i == 1 ? keep_numbers : NULL;
        trial.query.print = i == 2 ? keep_lines : NULL;
        if (i == 0) {
            uint64_t *primes = primes_of(&trial.query, &count);
            keep_numbers(primes, count, stream);
            primesieve_free(primes);
        } else {
            CHECK_EQUAL(run(pool, &trial).count, count);
        }
        fclose(stream);
        name_if_wrong(&trial, sizes[i] == sizes[0] && strcmp(texts[i], texts[0]) == 0);
    }
    for (int i = 0; i < 3; i++)
        free(texts[i]);
}

bool next_known(FILE **table, struct trial *trial)
{
    char line[4096], *rest = line;
    if (!*table) {
        snprintf(line, sizeof line, "%s/tests/data/known-primes.tsv", getenv("TEST_SOURCE"));
        REQUIRE((*table = fopen(line, "re")) && fgets(line, sizeof line, *table));
    }
    if (!fgets(line, sizeof line, *table)) {
        fclose(*table);
        return false;
    }
    uint64_t start = strtoull(rest, &rest, 10);
    *trial = trial_of(start, strtoull(rest, &rest, 10));
    trial->expected.count = strtoull(rest, &rest, 10);
    trial->query.sum = rest[1] != '\t';
    trial->expected.sum = strtoull(rest, NULL, 10);
    return true;
}
