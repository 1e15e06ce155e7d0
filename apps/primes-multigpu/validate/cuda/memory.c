/* The card's memory: whether it holds patterns, and how fast it is. */
#include "card.h"

#include <math.h>

static const double TESTED_PART = 0.95;

/* Each pattern is written whole before any of it is read, so no cache helps. */
json_t *step_memory(const json_t *request)
{
    json_t *result = tester_so_far(request);
    uint64_t pass = (uint64_t)add_to(result, "passes", 1);
    const struct {
        struct pattern pattern;
        const char *doing;
    } tests[] = {{{0, 0x5555555555555555}, "with a pattern of alternate bits"},
                 {{1, 0}, "with each word holding its address"},
                 {scrambled(pass - 1), "with a scrambled pattern"}};
    struct sweep region = card_allocate(&own_card, SIZE_MAX, TESTED_PART);
    for (size_t i = 0; i < 2 * sizeof tests / sizeof *tests; i++) {
        tester_progress("testing memory");
        region.pattern = tests[i / 2].pattern;
        if (i % 2)
            region.pattern.mask = ~region.pattern.mask;
        card_fill(&own_card, region);
        require_sound(region, card_verify(&own_card, region), tests[i / 2].doing);
    }
    CUDA(cuMemFree, region.words);
    json_object_set_new(result, "bytes", json_integer((json_int_t)bytes_of(region)));
    return result;
}

struct copy {
    struct sweep from, to;
};
enum { COPIES = 2, TRIES = 4 };

static void enqueue_copies(void *work)
{
    const struct copy *copy = work;
    for (int i = 0; i < COPIES; i++)
        CUDA(cuMemcpyAsync, copy->to.words, copy->from.words, bytes_of(copy->from),
             own_card.worker->stream);
}

/* Bytes read and written a second, in a copy many times the size of any cache. */
json_t *step_bandwidth(const json_t *request)
{
    (void)request;
    tester_progress("timing memory");
    struct copy copy = {.from = card_allocate(&own_card, (size_t)2 << 30, 0.125)};
    copy.to = card_allocate(&own_card, bytes_of(copy.from), 1);
    copy.from.count = copy.to.count;
    copy.from.pattern = copy.to.pattern = scrambled(UINT32_MAX);
    card_fill(&own_card, copy.from);
    double seconds = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        cards_time(&own_card, 1, enqueue_copies, &copy);
        seconds = fmin(seconds, own_card.seconds);
    }
    require_sound(copy.to, card_verify(&own_card, copy.to), "after a copy within the card");
    CUDA(cuMemFree, copy.to.words);
    CUDA(cuMemFree, copy.from.words);
    return json_pack("{sf}", "rate", 2.0 * COPIES * (double)bytes_of(copy.from) / seconds);
}
