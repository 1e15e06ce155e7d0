#include "lease.h"

#include <math.h>
#include <stdlib.h>

/* A lease must outlast the trip for the next one, and be short enough to be wrong about. */
#define ROUND_TRIP 1e-3
#define SHORTEST_LEASE 0.01
#define LONGEST_LEASE 0.5
/* With many ranks leases are longer, so that the ledger is mostly idle. */
#define SECONDS_PER_RANK 40e-6
/* A survey reads every account, so it serves for a hundred times as long as it takes. */
#define SURVEY_LIFE_PER_RANK 1e-6
#define LEAST_OVERHEADS 10
#define WEAK_RANK 0.02
#define WEAK_MARGIN_LEASES 5
/* How long CPU ranks wait to learn whether a GPU makes their help pointless. */
#define GPU_HEAD_START 1.0

bool borrower_asks(struct borrower *borrower, uint64_t waiting, uint64_t unfinished, double now)
{
    bool ran_dry = unfinished == 0 && borrower->asked_while_busy;
    if (borrower->asking || waiting > borrower->refill || (now < borrower->quiet_until && !ran_dry))
        return false;
    borrower->asking = true;
    borrower->asked_while_busy = unfinished > 0;
    return true;
}

void borrower_hears(struct borrower *borrower, const struct grant *grant, double now)
{
    borrower->asking = false;
    borrower->refill = grant->refill;
    borrower->quiet_until = now + grant->pause;
}

bool leases_open(struct leases *leases, int ranks, struct range whole, uint64_t grain,
                 const struct ranges *done)
{
    *leases = (struct leases){.grain = grain, .ranks = ranks};
    leases->accounts = calloc((size_t)ranks, sizeof *leases->accounts);
    bool fits = leases->accounts && ranges_add(&leases->unleased, whole);
    for (size_t i = 0; fits && i < done->count; i++)
        fits = ranges_remove(&leases->unleased, done->items[i]);
    leases->left = ranges_total(&leases->unleased);
    return fits;
}

void leases_close(struct leases *leases)
{
    ranges_free(&leases->unleased);
    free(leases->accounts);
}

static bool takes_work(const struct account *account)
{
    return account->standing <= IDLE;
}

/* A rank that is overdue is expected to be as late again. */
static double seconds_until_free(const struct account *account, double now)
{
    return account->standing == BUSY ? fabs(account->due - now) : 0;
}

static struct survey survey_ranks(const struct leases *leases, double now)
{
    struct survey survey = {.taken = now};
    double rate = 0, work = (double)leases->left;
    int rated = 0;
    for (int rank = 0; rank < leases->ranks; rank++) {
        const struct account *account = &leases->accounts[rank];
        if (!takes_work(account))
            continue;
        survey.able++;
        survey.unheard += account->standing == UNHEARD;
        rated += account->latest.rate > 0;
        rate += account->latest.rate;
        work += account->latest.rate * seconds_until_free(account, now);
        if (account->latest.rate > survey.fastest)
            survey.fastest = account->latest.rate;
    }
    /* A rank whose speed is unknown counts as an average one. */
    survey.end = rated ? now + work / (rate / rated * survey.able) : 0;
    return survey;
}

/* Idle ranks are not counted on: the last rank to run dry must take what is left. */
static bool others_finish_within(const struct leases *leases, const struct account *asker,
                                 double seconds, double now)
{
    double capacity = 0;
    for (int rank = 0; rank < leases->ranks && capacity < (double)leases->left; rank++) {
        const struct account *other = &leases->accounts[rank];
        if (other == asker || other->standing != BUSY)
            continue;
        double spare = fmax(0, seconds - seconds_until_free(other, now) - other->latest.overhead);
        double least = (double)other->latest.least;
        capacity += floor(spare * other->latest.rate / least) * least;
    }
    return capacity >= (double)leases->left;
}

static double shortest_lease(const struct leases *leases)
{
    return fmax(SHORTEST_LEASE, SECONDS_PER_RANK * leases->ranks);
}

struct offer {
    double now;   /* numbers to lease */
    double share; /* numbers that the rank should get before the job ends, those included */
};

static struct offer make_offer(struct leases *leases, const struct account *account, double now)
{
    const struct ask *ask = &account->latest;
    if (leases->survey.end == 0 ||
        now >= leases->survey.taken + SURVEY_LIFE_PER_RANK * leases->ranks)
        leases->survey = survey_ranks(leases, now);
    struct survey survey = leases->survey;
    if (!ask->has_gpu && survey.unheard && now < GPU_HEAD_START)
        return (struct offer){0};

    /* A much slower rank adds little and can delay a lot, so it is trusted with as little as half
     * of its speed, and plans to end early. */
    double margin = ask->overhead;
    if (ask->rate < WEAK_RANK * survey.fastest)
        margin += ask->overhead + WEAK_MARGIN_LEASES * shortest_lease(leases);
    double rate = ask->rate > 0 ? ask->rate / (2 - ask->rate / fmax(ask->rate, survey.fastest)) : 0;
    double held = (double)ask->unfinished, least = (double)ask->least;
    double fair =
        rate > 0 ? rate * (survey.end - now - margin) : (double)leases->left / survey.able;
    double share = fmax(0, fair - held);
    if (share < least) {
        bool declined = held > 0 || (rate > 0 && others_finish_within(leases, account,
                                                                      margin + least / rate, now));
        return (struct offer){declined ? 0 : least, 0};
    }
    /* Early speeds are rough, so leases grow with the run's age. */
    double shortest = fmax(shortest_lease(leases), LEAST_OVERHEADS * ask->overhead);
    double seconds = fmin(now / 2, fmax(LONGEST_LEASE, 4 * shortest));
    double size = fmin(fmax(rate * seconds, (double)ask->wanted), share / 2);
    return (struct offer){fmax(size, fmax(least, fmin(share, rate * shortest))), share};
}

static uint64_t at_most(double numbers, uint64_t limit)
{
    return numbers < (double)limit ? (uint64_t)numbers : limit;
}

/* Leases start on grain borders because unleased ranges do. */
static struct range cut(struct leases *leases, uint64_t size, uint64_t step)
{
    struct range range = leases->unleased.items[0];
    if (size < range.end - range.begin) {
        if (step && size > step)
            size -= size % step;
        size = size > leases->grain ? size - size % leases->grain : leases->grain;
    }
    if (size < range.end - range.begin)
        range.end = range.begin + size;
    ranges_remove(&leases->unleased, range); /* shortening a range takes no memory */
    leases->left -= range.end - range.begin;
    return range;
}

static void book(struct account *account, uint64_t held, double now)
{
    account->standing = held ? BUSY : IDLE;
    account->due = now + (account->latest.rate > 0 ? (double)held / account->latest.rate : 0);
}

struct grant leases_answer(struct leases *leases, int rank, const struct ask *ask, double now)
{
    struct account *account = &leases->accounts[rank];
    account->latest = *ask;
    if (!ask->least) {
        account->standing = GONE;
        return (struct grant){.pause = INFINITY};
    }
    book(account, ask->unfinished, now);
    struct offer offer = leases->left ? make_offer(leases, account, now) : (struct offer){0};
    uint64_t size = at_most(offer.now, leases->left);
    if (!size)
        return (struct grant){.refill = ask->unfinished / 2, .pause = shortest_lease(leases)};

    if ((double)(leases->left - size) < ask->rate * ROUND_TRIP)
        size = leases->left; /* a crumb is done sooner than asked for */
    struct grant grant = {.range = cut(leases, size, ask->step), .refill = size / 2};
    uint64_t leased = grant.range.end - grant.range.begin;
    grant.expected = at_most(fmax(0, offer.share - (double)leased), leases->left);
    book(account, ask->unfinished + leased, now);
    return grant;
}

void leases_retire(struct leases *leases, int rank)
{
    leases->accounts[rank].standing = LEAVING;
}

bool leases_take_back(struct leases *leases, int rank, const struct ranges *undone)
{
    leases->accounts[rank].standing = GONE;
    bool fits = true;
    for (size_t i = 0; fits && i < undone->count; i++)
        fits = ranges_add(&leases->unleased, undone->items[i]);
    leases->left = ranges_total(&leases->unleased);
    return fits;
}

enum outlook leases_outlook(const struct leases *leases)
{
    for (int rank = 0; rank < leases->ranks; rank++) {
        const struct account *account = &leases->accounts[rank];
        if (account->standing == BUSY || account->standing == LEAVING ||
            (leases->left && takes_work(account)))
            return UNDER_WAY;
    }
    return leases->left ? STRANDED : FINISHED;
}
