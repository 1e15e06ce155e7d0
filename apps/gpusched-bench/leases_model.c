#include "leases_model.h"

#include "mpi/lease.h"

#include <math.h>
#include <stdlib.h>

#define CARD_RATE 1e12
#define CPU_RATE (CARD_RATE / 3000)
#define POLL_SECONDS 1e-3     /* a rank looks at its messages this often */
#define MESSAGE_SECONDS 5e-6  /* in flight, and again for the lender to receive or send it */
#define ACCOUNT_SECONDS 10e-9 /* for the lender to survey one rank */
#define LAUNCH_SECONDS 50e-6
#define CHUNK_SECONDS 0.05
#define NOISE 0.03

const struct cluster_scenario CLUSTER_SCENARIOS[] = {
    {"1024x8", 1024, 8, 60, 0.2, 0, 0, 0, 0},
    {"8192x1", 8192, 1, 60, 0.2, 0, 0, 0, 0},
    {"16x8-short", 16, 8, 2, 0.2, 0, 0, 0, 0},
    {"gpu+4cpu", 5, 1, 1, 0, 4, 0, 0, 0},
    {"64x8-throttle", 64, 8, 10, 0.2, 0, 8, 6, 0.2},
    {"64x8-deaths", 64, 8, 10, 0.2, 0, 8, 6, 0},
    {0}};

struct card {
    double speed;    /* the true one */
    double measured; /* over its last chunk; 0 before that */
    double started, free_at;
    uint64_t chunk, last_chunk;
};

struct node {
    struct card *cards;
    struct borrower borrower;
    struct ranges leased;
    uint64_t waiting, unfinished, expected;
    struct grant grant;
    double grant_at; /* when it arrives; infinite if none is on its way */
    double wake_at;  /* nothing happens here before */
};

struct model {
    const struct cluster_scenario *scenario;
    struct leases leases;
    struct node *nodes;
    double lender_free_at;
    uint64_t done, messages;
    unsigned seed;
    bool out_of_memory;
};

static double around_one(struct model *model, double spread)
{
    return 1 + spread * (2.0 * rand_r(&model->seed) / RAND_MAX - 1);
}

static double node_rate(const struct model *model, const struct node *node)
{
    double rate = 0;
    for (int i = 0; i < model->scenario->cards; i++)
        rate += node->cards[i].measured;
    return rate;
}

/* The adaptive rule in brief: grow fourfold, up to 50 ms or half of the card's share. */
static void start_chunk(struct model *model, struct node *node, struct card *card, double now)
{
    double size = 1;
    if (card->measured > 0) {
        double seconds = (double)(node->waiting + node->expected) / node_rate(model, node) / 2;
        size = fmin(card->measured * fmin(CHUNK_SECONDS, fmax(seconds, 10 * LAUNCH_SECONDS)),
                    4 * (double)card->last_chunk);
    }
    card->chunk = (uint64_t)fmin(ceil(size), (double)node->waiting);
    node->waiting -= card->chunk;
    card->started = now;
    card->free_at =
        now + LAUNCH_SECONDS + (double)card->chunk / card->speed * around_one(model, NOISE);
}

static void finish_chunk(struct model *model, struct node *node, struct card *card)
{
    if (card->chunk >= card->last_chunk / 4) {
        card->measured = (double)card->chunk / (card->free_at - card->started);
        card->last_chunk = card->chunk;
    }
    node->unfinished -= card->chunk;
    model->done += card->chunk;
    card->chunk = 0;
}

static struct card *next_to_finish(const struct model *model, struct node *node)
{
    struct card *next = NULL;
    for (struct card *card = node->cards; card < node->cards + model->scenario->cards; card++)
        if (card->chunk && (!next || card->free_at < next->free_at))
            next = card;
    return next;
}

/* The lender takes asks one at a time, from its next poll on. */
static void send_ask(struct model *model, int rank, double now)
{
    struct node *node = &model->nodes[rank];
    const struct cluster_scenario *scenario = model->scenario;
    struct ask ask = {.rate = node_rate(model, node),
                      .unfinished = node->unfinished,
                      .least = (uint64_t)scenario->cards,
                      .workers = scenario->cards,
                      .has_gpu = rank >= scenario->cpu_ranks};
    for (int i = 0; i < scenario->cards; i++)
        ask.wanted += 2 * node->cards[i].last_chunk;
    double heard_at = fmax(now + MESSAGE_SECONDS + POLL_SECONDS, model->lender_free_at);
    node->grant = leases_answer(&model->leases, rank, &ask, heard_at);
    model->lender_free_at = heard_at + 2 * MESSAGE_SECONDS;
    if (model->leases.survey.taken == heard_at)
        model->lender_free_at += ACCOUNT_SECONDS * scenario->ranks;
    node->grant_at = model->lender_free_at + MESSAGE_SECONDS;
    model->messages += 2;
}

static void receive_grant(struct model *model, struct node *node, double now)
{
    uint64_t size = node->grant.range.end - node->grant.range.begin;
    borrower_hears(&node->borrower, &node->grant, now);
    model->out_of_memory |= !ranges_add(&node->leased, node->grant.range);
    node->waiting += size;
    node->unfinished += size;
    node->expected = node->grant.expected;
    node->grant_at = INFINITY;
}

static void poll_node(struct model *model, int rank, double now)
{
    struct node *node = &model->nodes[rank];
    struct card *card;
    while ((card = next_to_finish(model, node)) && card->free_at <= now) {
        finish_chunk(model, node, card);
        if (node->waiting)
            start_chunk(model, node, card, card->free_at);
    }
    if (borrower_asks(&node->borrower, node->waiting, node->unfinished, now))
        send_ask(model, rank, now);
    if (node->grant_at <= now)
        receive_grant(model, node, now);
    for (card = node->cards; node->waiting && card < node->cards + model->scenario->cards; card++)
        if (!card->chunk)
            start_chunk(model, node, card, now);
    card = next_to_finish(model, node);
    node->wake_at = fmin(card ? card->free_at : INFINITY, node->grant_at);
    if (!node->borrower.asking && node->waiting <= node->borrower.refill)
        node->wake_at = fmin(node->wake_at, node->unfinished ? node->borrower.quiet_until : now);
}

/* The model counts work without placing it, so a dead rank hands back its highest numbers. */
static void kill_node(struct model *model, int rank, double now)
{
    struct node *node = &model->nodes[rank];
    if (isfinite(node->grant_at))
        receive_grant(model, node, now);
    struct ranges *leased = &node->leased;
    for (uint64_t done = ranges_total(leased) - node->unfinished; done;) {
        struct range first = leased->items[0];
        if (first.end - first.begin > done)
            first.end = first.begin + done;
        done -= first.end - first.begin;
        ranges_remove(leased, first);
    }
    model->out_of_memory |= !leases_take_back(&model->leases, rank, leased);
    node->wake_at = INFINITY;
}

/* Returns the speed that was lost. */
static double make_trouble(struct model *model, double now)
{
    const struct cluster_scenario *scenario = model->scenario;
    double lost = 0;
    for (int rank = 0; rank < scenario->troubled_ranks; rank++) {
        for (int i = 0; i < scenario->cards; i++) {
            lost += model->nodes[rank].cards[i].speed * (1 - scenario->trouble_factor);
            model->nodes[rank].cards[i].speed *= scenario->trouble_factor;
        }
        if (scenario->trouble_factor == 0)
            kill_node(model, rank, now);
    }
    return lost;
}

/* Returns the speed of all cards together. */
static double build_nodes(struct model *model, struct card *cards)
{
    const struct cluster_scenario *scenario = model->scenario;
    double total = 0;
    for (int rank = 0; rank < scenario->ranks; rank++) {
        model->nodes[rank] = (struct node){.cards = cards, .grant_at = INFINITY};
        double speed = (rank < scenario->cpu_ranks ? CPU_RATE : CARD_RATE) *
                       around_one(model, scenario->spread);
        for (int i = 0; i < scenario->cards; i++, cards++) {
            cards->speed = speed * around_one(model, scenario->spread);
            total += cards->speed;
        }
    }
    return total;
}

static double efficiency_of(struct model *model, double speed, uint64_t numbers)
{
    const struct cluster_scenario *scenario = model->scenario;
    double ideal = scenario->seconds, now = 0;
    bool troubled = false;
    while (leases_outlook(&model->leases) == UNDER_WAY && now < 10 * scenario->seconds) {
        if (scenario->troubled_ranks && !troubled && now >= scenario->trouble_at) {
            ideal = now + (ideal - now) * speed / (speed - make_trouble(model, now));
            troubled = true;
        }
        for (int rank = 0; rank < scenario->ranks; rank++)
            if (model->nodes[rank].wake_at <= now)
                poll_node(model, rank, now);
        now += POLL_SECONDS;
    }
    /* Each rank then hears that it is over, sends its four last letters, and gets the verdict. */
    double end =
        fmax(now, model->lender_free_at) + 4 * POLL_SECONDS + 6 * MESSAGE_SECONDS * scenario->ranks;
    model->messages += 6 * (uint64_t)scenario->ranks;
    return model->done == numbers && !model->out_of_memory ? ideal / end : 0;
}

struct cluster_outcome simulate_cluster(const struct cluster_scenario *scenario, unsigned seed)
{
    size_t ranks = (size_t)scenario->ranks;
    struct model model = {scenario, .nodes = calloc(ranks, sizeof *model.nodes), .seed = seed};
    struct card *cards = calloc(ranks * (size_t)scenario->cards, sizeof *cards);
    double efficiency = 0;
    if (model.nodes && cards) {
        double speed = build_nodes(&model, cards);
        struct range whole = {0, (uint64_t)(speed * scenario->seconds)};
        if (leases_open(&model.leases, scenario->ranks, whole, 1, &(struct ranges){0}))
            efficiency = efficiency_of(&model, speed, whole.end);
        for (size_t rank = 0; rank < ranks; rank++)
            ranges_free(&model.nodes[rank].leased);
    }
    leases_close(&model.leases);
    free(cards);
    free(model.nodes);
    return (struct cluster_outcome){efficiency, model.messages};
}
