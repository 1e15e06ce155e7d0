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
                                            382 * 1024 * 10, 1814 * 1024 * 20 / 7};
    uint64_t root = (uint64_t)__builtin_sqrt((double)limit);
    uint64_t special = table_limits[random_next(seed) % 5] - 20 + random_next(seed) % 40;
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

/* Whether the primes from here on begin a tuplet or gap that the query wants. */
static bool begins_one(const gpusched_primes_query *query, const uint64_t *primes, size_t left)
{
    static const uint64_t forms[][7] = {{2, 0, 2},
                                        {3, 0, 2, 6},
                                        {3, 0, 4, 6},
                                        {4, 0, 2, 6, 8},
                                        {5, 0, 2, 6, 8, 12},
                                        {5, 0, 4, 6, 10, 12},
                                        {6, 0, 4, 6, 10, 12, 16}};
    if (query->min_gap)
        return left > 1 && primes[1] - primes[0] >= query->min_gap;
    for (size_t f = 0; f < sizeof forms / sizeof *forms; f++) {
        size_t i = 0, size = forms[f][0];
        while (size == (size_t)query->tuplet && i < size && i < left &&
               primes[i] - primes[0] == forms[f][i + 1])
            i++;
        if (i == size)
            return true;
    }
    return false;
}

static int hash_numbers(const uint64_t *numbers, size_t count, void *user)
{
    uint64_t *hash = user;
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = *hash ^ numbers[i];
        *hash = random_next(&mixed);
    }
    return 0;
}

static gpusched_primes_total digest(const gpusched_primes_query *query, const uint64_t *primes,
                                    size_t count)
{
    gpusched_primes_total total = {0};
    for (size_t i = 0; i < count; i++) {
        if (!begins_one(query, primes + i, count - i))
            continue;
        total.count++;
        if (query->min_gap)
            hash_numbers((uint64_t[]){primes[i], primes[i + 1] - primes[i]}, 2, &total.sum);
        else
            hash_numbers(primes + i, (size_t)query->tuplet, &total.sum);
    }
    return total;
}

static bool is_of_constellations(const struct trial *trial)
{
    return trial->query.tuplet || trial->query.min_gap;
}

/* A number at or just after the first one from `number` on, where libprimesieve is quick. */
static uint64_t near_one(uint64_t *seed, const gpusched_primes_query *query, uint64_t number)
{
    if (number >> 44 || random_next(seed) % 2)
        return number;
    size_t count, i = 0;
    uint64_t *primes = primesieve_generate_primes(number, number + 300000, &count, UINT64_PRIMES);
    while (i < count && !begins_one(query, primes + i, count - i))
        i++;
    if (i < count)
        number =
            primes[i + random_next(seed) % 2 * (size_t)(query->tuplet ? query->tuplet - 1 : 1)];
    primesieve_free(primes);
    return number + random_next(seed) % 3 - (number > 0);
}

struct trial random_constellations(uint64_t *seed, int tuplet, int bits, uint64_t longest)
{
    struct trial trial = random_trial(seed, bits, longest);
    gpusched_primes_query *query = &trial.query;
    uint64_t usual_gap = (uint64_t)(64 - __builtin_clzll(query->stop | 1)) * 2 / 3 + 1;
    query->sum = 0;
    query->tuplet = tuplet;
    query->min_gap = tuplet ? 0 : 1 + random_next(seed) % (12 * usual_gap);
    query->start = near_one(seed, query, query->start);
    query->stop = near_one(seed, query, query->stop);
    if (query->stop < query->start)
        query->stop = query->start;
    if (trial.chunk_size && query->start + trial.chunk_size < query->stop)
        trial.chunk_size = near_one(seed, query, query->start + trial.chunk_size) - query->start;
    return trial;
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
        if (is_of_constellations(&trials[i]))
            trials[i].expected = digest(&trials[i].query, primes, found);
        primesieve_free(primes);
    }
}

gpusched_primes_total run_trial(gpusched_pool *pool, const struct trial *trial)
{
    gpusched_primes_total total;
    gpusched_job job = GPUSCHED_JOB_INIT;
    REQUIRE(gpusched_primes_job(&trial->query, &total, &job) == GPUSCHED_OK);
    job.repeatable = 0;
    job.chunk_size = trial->chunk_size;
    job.policy = trial->chunk_size ? GPUSCHED_POLICY_DYNAMIC : GPUSCHED_POLICY_DEFAULT;
    if (gpusched_run(pool, &job, NULL) || gpusched_primes_job_finish(&job))
        require_failed(gpusched_last_error(), HERE);
    gpusched_primes_job_free(&job);
    return total;
}

static void name_if_wrong(const struct trial *trial, bool right)
{
    CHECK(right);
    if (!right)
        printf("wrong: [%" PRIu64 ", %" PRIu64 "], chunks of %" PRIu64
               ", shared memory %zu, tuplet %d, gaps of %" PRIu64 "\n",
               trial->query.start, trial->query.stop, trial->chunk_size,
               trial->query.shared_memory_limit, trial->query.tuplet, trial->query.min_gap);
}

void expect_total(gpusched_pool *pool, const struct trial *trial)
{
    struct trial counted = *trial, listed = *trial;
    counted.query.deferred = 0;
    gpusched_primes_total total = run_trial(pool, &counted);
    if (is_of_constellations(trial)) {
        listed.query.list = hash_numbers;
        listed.query.user = &total.sum;
        name_if_wrong(trial, run_trial(pool, &listed).count == trial->expected.count);
    }
    name_if_wrong(trial, total.count == trial->expected.count && total.sum == trial->expected.sum);
}

gpusched_pool *open_emulated(const char *cards, const char *devices)
{
#ifndef HAVE_CUDA
    skip("built without the CUDA Toolkit");
#endif
    setenv("SIM_CARDS", cards, 1);
    return open_pool(devices);
}

void expect_range(gpusched_pool *pool, struct trial trial)
{
    find_expected(&trial, 1);
    expect_total(pool, &trial);
}

void expect_random_nth(gpusched_pool *pool, uint64_t *seed, int bits, uint64_t most)
{
    uint64_t after = random_magnitude(seed) >> (64 - bits), prime = 0;
    uint64_t n = 1 + random_next(seed) % (most >> random_next(seed) % 3 * 6);
    CHECK_EQUAL(gpusched_primes_nth(pool, n, after, &prime), GPUSCHED_OK);
    CHECK_EQUAL(prime, primesieve_nth_prime((int64_t)n, after));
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
            CHECK_EQUAL(run_trial(pool, &trial).count, count);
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
