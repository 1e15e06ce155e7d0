/* The order of the tests on one host. A card's record gains a field for each test; the first that
 * does not end well becomes its "failure", and it takes no further part. "finished" marks a card
 * that went through all of them. */
#include "common/fields.h"
#include "common/signals.h"
#include "live.h"
#include "validate/opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOTICE_SECONDS = 4 };
static const double ALONE_SECONDS = 0.4, LINK_SECONDS = 0.05, LAST_READING_SECONDS = 3;

/* The load goes in cycles of at most this length, and each is shared out like this. */
static const double CYCLE_SECONDS = 30, STEADY_PART = 0.75, FORMATS_PART = 0.1, PULSED_PART = 0.15;

enum { UNDER_LOAD = ONLY(LOAD) | ONLY(SPEED) | ONLY(SENSORS) };

struct test {
    const char *step, *field;
    enum check check;   /* that fails if the step does */
    unsigned wanted_by; /* the checks that need it */
    bool wakes;         /* it may be the first to touch the card */
};

// clang-format off
static const struct test
    BEFORE      = {"state",     "before",      CHECK_DRIVER,    ALL_CHECKS, true},
    OPEN        = {"open",      "start",       CHECK_START,     ONLY(START), true},
    MEMORY      = {"memory",    "memory",      CHECK_MEMORY,    ONLY(MEMORY), false},
    ANSWERS     = {"answers",   "answers",     CHECK_PRIMES,    ONLY(PRIMES), false},
    BANDWIDTH   = {"bandwidth", "bandwidth",   CHECK_BANDWIDTH, ONLY(BANDWIDTH), false},
    FIRST_COPY  = {"bandwidth", "bandwidth",   CHECK_MEMORY,    ONLY(BANDWIDTH), false},
    LINK_ALONE  = {"link",      "link_alone",  CHECK_LINK,      ONLY(LINK), false},
    BURN_ALONE  = {"burn",      "burn_alone",  CHECK_LOAD,      ONLY(SPEED), false},
    LINK        = {"link",      "link",        CHECK_LINK,      ONLY(LINK), false},
    BURN        = {"burn",      "burn",        CHECK_LOAD,      UNDER_LOAD, false},
    FORMATS     = {"formats",   "formats",     CHECK_LOAD,      UNDER_LOAD, false},
    PULSES      = {"pulses",    "pulses",      CHECK_LOAD,      UNDER_LOAD, false},
    ANSWERS_HOT = {"answers",   "answers_hot", CHECK_PRIMES,    ONLY(PRIMES), false},
    AFTER       = {"state",     "after",       CHECK_DRIVER,    ALL_CHECKS, false};
// clang-format on

struct rig {
    const struct validate_options *options;
    json_t *measurement, *cards;
    struct tester *testers; /* one for each card */
    size_t count;
    double start_timeout; /* for a tester to start CUDA */
    struct live live;
};

static json_t *take(json_t **place)
{
    json_t *value = *place;
    *place = NULL;
    return value;
}

/* Asks a tester that has no card of its own, starting it if need be. NULL after a signal. */
static json_t *ask_and_wait(struct tester *tester, json_t *request, double timeout)
{
    if (!tester->pid)
        tester_start(tester, NULL);
    tester_ask(tester, request, timeout);
    while (testers_listen(tester, 1))
        continue;
    return take(&tester->reply);
}

/* ---- One test ---- */

/* A tester sees one card, so the library's messages call every card number 0. */
static void drop_card_number(json_t *failure)
{
    static const char *const NAMES[] = {"gpu0 ", "card 0 "};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const char *error = text_of(failure, "error"), *name = strstr(error, NAMES[i]);
        if (name)
            json_object_set_new(failure, "error",
                                json_sprintf("%.*sthe card %s", (int)(name - error), error,
                                             name + strlen(NAMES[i])));
    }
}

static void record_failure(struct rig *rig, json_t *card, enum check check, json_t *failure)
{
    drop_card_number(failure);
    json_object_set_new(failure, "check", json_string(CHECK_NAMES[check]));
    json_object_set_new(failure, "time", time_to_json());
    json_object_set_new(card, "failure", failure);
    live_announce(&rig->live, card, text_of(rig->measurement, "host"), CHECK_NAMES[check],
                  text_of(failure, "error"));
}

/* An OpenCL device has one kind of load. */
static const struct test *test_for(const json_t *card, const struct test *test)
{
    return is_opencl(card) && (test == &FORMATS || test == &PULSES) ? &BURN : test;
}

/* "latest" follows the newest reading of the sensors. */
static void record(struct rig *rig, json_t *card, const struct test *test, json_t *result)
{
    test = test_for(card, test);
    if (json_object_get(result, "error")) {
        record_failure(rig, card, test->check, result);
    } else if (result) {
        json_t *sensors = strcmp(test->step, "state") ? json_object_get(result, "latest") : result;
        if (sensors)
            json_object_set(card, "latest", sensors);
        json_object_set_new(card, test->field, result);
    }
}

static json_t *request_for(json_t *card, const struct test *test, double seconds)
{
    test = test_for(card, test);
    return json_pack("{ss ss ss sO sf}", "step", test->step, "field", test->field, "devices",
                     listed_name(card), "card", card, "seconds", seconds);
}

/* On the cards from `first` up to `end`, at the same time. */
static void run_on(struct rig *rig, size_t first, size_t end, const struct test *test,
                   double seconds)
{
    if (!(rig->options->checks & test->wanted_by) || stop_signal())
        return;
    for (size_t i = first; i < end; i++)
        tester_ask(&rig->testers[i], request_for(json_array_get(rig->cards, i), test, seconds),
                   test->wakes ? rig->start_timeout : rig->options->timeout);
    for (bool waiting = true; waiting;) {
        waiting = testers_listen(rig->testers + first, end - first);
        for (size_t i = first; i < end; i++) {
            record(rig, json_array_get(rig->cards, i), test, take(&rig->testers[i].interim));
            record(rig, json_array_get(rig->cards, i), test, take(&rig->testers[i].reply));
        }
        live_show(&rig->live, rig->cards, rig->testers);
    }
}

static void run(struct rig *rig, const struct test *test, double seconds)
{
    run_on(rig, 0, rig->count, test, seconds);
}

/* ---- Each card in a process of its own ---- */

/* Judges what there is so far, so that a long run tells of heat or ECC errors when they come. */
static void announce_findings(struct rig *rig)
{
    json_t *so_far = json_pack("[O]", rig->measurement), *card, *check;
    json_t *verdict = validate_judge(so_far, rig->options);
    size_t index;
    const char *name;
    json_array_foreach (json_object_get(verdict, "cards"), index, card)
        json_object_foreach (json_object_get(card, "checks"), name, check)
            if (!strcmp(text_of(check, "result"), "FAIL"))
                live_announce(&rig->live, card, text_of(card, "host"), name,
                              text_of(check, "evidence"));
    json_decref(verdict);
    json_decref(so_far);
}

/* Between its cycles, a long run tests the memory again, now that it is hot. */
static void apply_load(struct rig *rig)
{
    double duration = rig->options->duration;
    bool is_long = duration > DEFAULT_DURATION && rig->options->checks & UNDER_LOAD;
    double cycles = is_long ? fmax(2, ceil(duration / CYCLE_SECONDS)) : 1;
    for (uint64_t cycle = 0; (double)cycle < cycles && !stop_signal(); cycle++) {
        if (cycle > 0) {
            run(rig, &MEMORY, 0);
            run(rig, &AFTER, 0);
            announce_findings(rig);
        }
        run(rig, &BURN, STEADY_PART * duration / cycles);
        run(rig, &FORMATS, FORMATS_PART * duration / cycles);
        run(rig, &PULSES, PULSED_PART * duration / cycles);
        size_t running = 0;
        for (size_t i = 0; i < rig->count; i++)
            running += rig->testers[i].pid != 0;
        if (!running)
            break;
    }
}

static void test_each_card(struct rig *rig)
{
    double duration = rig->options->duration, link = fmin(LINK_SECONDS, duration / 20);
    bool hide_others = number_of(rig->measurement, "visible") > 1;
    for (size_t i = 0; i < rig->count; i++) {
        const json_t *card = json_array_get(rig->cards, i);
        tester_start(&rig->testers[i],
                     hide_others && !is_opencl(card) ? text_of(card, "uuid") : NULL);
    }
    run(rig, &BEFORE, 0);
    run(rig, &OPEN, 0);
    /* Once the memory test has freed nearly all of a card, copies are a tenth slower for a while.
     * So they come first, and if they meet bad memory it is still that check which fails. */
    run(rig, rig->options->checks & ONLY(MEMORY) ? &FIRST_COPY : &BANDWIDTH, 0);
    run(rig, &MEMORY, 0);
    run(rig, &ANSWERS, 0);
    for (size_t i = 0; i < rig->count && rig->count > 1; i++) {
        run_on(rig, i, i + 1, &LINK_ALONE, link);
        run_on(rig, i, i + 1, &BURN_ALONE, fmin(ALONE_SECONDS, duration / 4));
    }
    run(rig, &LINK, link);
    apply_load(rig);
    run(rig, &ANSWERS_HOT, 0);
    run(rig, &AFTER, 0);
    testers_stop(rig->testers, rig->count);
}

/* ---- All cards in one process ---- */

/* A process can work on only one MIG instance of a card, and instances have no peers. */
static bool can_join_others(const json_t *card)
{
    return !json_object_get(card, "failure") && number_of(card, "mig") != 1;
}

static void ask_group(struct rig *rig, struct tester *tester, const char *step, const char *devices)
{
    if (!stop_signal())
        json_object_set_new(rig->measurement, step,
                            ask_and_wait(tester,
                                         json_pack("{ss ss}", "step", step, "devices", devices),
                                         rig->start_timeout));
}

/* The links' counters are read again once there has been traffic on them. */
static void read_after_peers(struct rig *rig, struct tester *tester)
{
    size_t index;
    json_t *card;
    json_array_foreach (rig->cards, index, card)
        if (can_join_others(card) && !stop_signal())
            json_object_set_new(
                card, "after_peers",
                ask_and_wait(tester, request_for(card, &AFTER, 0), rig->options->timeout));
}

/* Writes the device list of the good cards, and returns their number. */
static size_t list_good_cards(const struct rig *rig, bool with_opencl, char *list)
{
    size_t index, count = 0;
    json_t *card;
    json_array_foreach (rig->cards, index, card) {
        if (can_join_others(card) && (with_opencl || !is_opencl(card))) {
            list += sprintf(list, "%.40s,", listed_name(card));
            count++;
        }
    }
    return count;
}

static void test_together(struct rig *rig)
{
    char good[rig->count * sizeof "GPU-00000000-0000-0000-0000-000000000000," + 1];
    struct tester tester = {0};
    size_t peers = list_good_cards(rig, false, good);
    if (peers > 1 && rig->options->checks & ONLY(PEERS)) {
        ask_group(rig, &tester, "peers", good);
        read_after_peers(rig, &tester);
    }
    size_t all = list_good_cards(rig, true, good);
    if (all > peers) /* a tester keeps its first pool */
        testers_stop(&tester, 1);
    if (all > 0 && rig->options->checks & ONLY(TOGETHER))
        ask_group(rig, &tester, "count", good);
    testers_stop(&tester, 1);
}

/* A tester that hung or died could not say what state its card was in. */
static void read_broken_cards(const struct rig *rig)
{
    struct tester tester = {0};
    size_t index;
    json_t *card;
    json_array_foreach (rig->cards, index, card) {
        json_t *failure = json_object_get(card, "failure");
        if (!failure || json_object_get(failure, "state") || stop_signal())
            continue;
        json_t *state = ask_and_wait(&tester, request_for(card, &AFTER, 0), LAST_READING_SECONDS);
        if (!json_object_get(state, "error"))
            json_object_set(card, "last_state", state);
        json_decref(state);
    }
    testers_stop(&tester, 1);
}

/* ---- A host ---- */

/* The tester that listed the cards has the driver started already. */
static void read_each_card(struct rig *rig, struct tester *lister)
{
    for (size_t i = 0; i < rig->count && !stop_signal(); i++) {
        json_t *card = json_array_get(rig->cards, i);
        record(rig, card, &BEFORE,
               ask_and_wait(lister, request_for(card, &BEFORE, 0), rig->options->timeout));
    }
}

static void test_cards(struct rig *rig, struct tester *lister)
{
    live_begin(&rig->live, rig->options);
    if (rig->options->checks & ONLY(START)) {
        testers_stop(lister, 1);
        test_each_card(rig);
        test_together(rig);
        read_broken_cards(rig);
    } else {
        read_each_card(rig, lister);
    }
    live_end(&rig->live);
    size_t index;
    json_t *card;
    json_array_foreach (rig->cards, index, card)
        json_object_set_new(card, "finished",
                            json_boolean(!json_object_get(card, "failure") && !stop_signal()));
}

static json_t *list_cards(struct tester *lister, const struct validate_options *options)
{
    const char *devices = options->devices, *variable = getenv("GPUSCHED_DEVICES");
    if (!devices && variable && variable[strspn(variable, " \t\r\n")])
        devices = variable;
    tester_start(lister, NULL);
    tester_ask(lister, json_pack("{ss so}", "step", "list", "devices", text_to_json(devices)),
               options->start_timeout);
    for (bool told = options->no_progress; testers_listen(lister, 1);) {
        if (!told && (told = lister->silence > NOTICE_SECONDS))
            print_notice("the GPU driver has not answered for %d s; waiting up to %g s",
                         NOTICE_SECONDS, options->start_timeout);
    }
    json_t *listed = take(&lister->reply);
    if (devices && !options->devices && json_object_get(listed, "error"))
        json_object_set_new(listed, "error",
                            json_sprintf("GPUSCHED_DEVICES: %s", text_of(listed, "error")));
    return listed ? listed : json_pack("{ss}", "error", "stopped while CUDA was starting");
}

json_t *validate_list(const struct validate_options *options)
{
    struct tester lister = {0};
    json_t *listed = list_cards(&lister, options);
    testers_stop(&lister, 1);
    return listed;
}

/* It would pass with nothing checked. */
static void refuse_reading_opencl(json_t *measurement, const struct validate_options *options)
{
    json_t *cards = json_object_get(measurement, "cards");
    if (options->checks & ONLY(START) ||
        !is_opencl(json_array_get(cards, json_array_size(cards) - 1)))
        return;
    json_array_clear(cards);
    json_object_update_new(measurement,
                           json_pack("{ss si}", "error",
                                     "OpenCL tells nothing of a card's state, so its devices need "
                                     "checks that run on them, and no --quick",
                                     "status", GPUSCHED_ERROR_INVALID));
}

json_t *validate_measure(const struct validate_options *options)
{
    double began = seconds_now();
    json_t *time = time_to_json();
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    struct tester lister = {0};
    json_t *measurement = list_cards(&lister, options);
    json_object_set_new(measurement, "host", text_to_json(host));
    json_object_set_new(measurement, "time", time);
    struct rig rig = {.options = options,
                      .measurement = measurement,
                      .cards = json_object_get(measurement, "cards")};
    refuse_reading_opencl(measurement, options);
    rig.count = json_array_size(rig.cards);
    /* Without persistence mode the driver wakes the cards again, one after another. */
    rig.start_timeout = options->start_timeout + 2 * (seconds_now() - began);
    if (rig.count > 0 && (rig.testers = calloc(rig.count, sizeof *rig.testers)))
        test_cards(&rig, &lister);
    free(rig.testers);
    testers_stop(&lister, 1);
    json_object_set_new(measurement, "signal", json_integer(stop_signal()));
    json_object_set_new(measurement, "seconds", json_real(seconds_now() - began));
    return measurement;
}
