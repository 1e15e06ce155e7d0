/* The checks of a card's ways to the host and to other cards. */
#include "rules.h"

#include <math.h>
#include <string.h>

static const double LEAST_LINK_TOGETHER = 0.7;
enum { REPLAYS_A_MINUTE = 8, NVLINK_ERRORS_A_SECOND = 100 };

static double test_seconds(const struct subject *subject)
{
    return fmax(number_of(subject->measurement, "seconds"), 1);
}

/* ---- PCIe ---- */

static void check_width(const struct subject *subject, struct outcome *outcome)
{
    double width = figure(subject->entry, "link_width");
    double widest = number_of(state_at(subject->card, 0), "max_link_width");
    const char *when = field(subject, "link") ? " under load" : "";
    int least = (int)subject->options->min_link_width;
    if (width < 0 && least)
        warn("link width unknown", "read LnkSta in sudo lspci -vv", "the link's width is unknown");
    else if (width < 0)
        pass("the link's width is unknown");
    else if (width < least)
        fail("narrow link", RESEAT, "the link is x%.0f%s, and x%d was asked for", width, when,
             least);
    else if (width == 1)
        pass("the link is x1, as on a riser");
    else if (width < widest && !least)
        warn("narrow link", RESEAT "; --min-link-width accepts a narrow slot",
             "the link is x%.0f%s, and could be x%.0f", width, when, widest);
    else
        pass("the link is x%.0f", width);
}

static void check_generation(const struct subject *subject, struct outcome *outcome)
{
    double generation = figure(subject->entry, "link_generation");
    double newest = number_of(state_at(subject->card, 0), "max_link_generation");
    if (generation < 0)
        pass("its generation is unknown");
    else if (generation < newest && figure(subject->entry, "link_width") != 1)
        warn("older link generation", RESEAT, "it runs at Gen%.0f under load, and could at Gen%.0f",
             generation, newest);
    else
        pass("it runs at Gen%.0f", generation);
}

static void check_replays(const struct subject *subject, struct outcome *outcome)
{
    double replays = rise_of(subject->card, "link_replays"), seconds = test_seconds(subject);
    if (replays < 0)
        pass("replays are unknown");
    else if (replays > REPLAYS_A_MINUTE * fmax(1, seconds / 60))
        warn("PCIe replays", RESEAT, "%.0f packets had to be sent again in %.0f s", replays,
             seconds);
}

void check_link(const struct subject *subject, struct outcome *outcome)
{
    const json_t *link = field(subject, "link");
    if (subject->options->quick) {
        check_width(subject, outcome);
        return;
    }
    double alone = figure(subject->entry, "to_host_alone_bytes_per_second");
    pass("copies were right, at %.1f GB/s to the card and %.1f GB/s back",
         number_of(link, "to_card") / 1e9, number_of(link, "to_host") / 1e9);
    if (number_of(link, "to_host") < LEAST_LINK_TOGETHER * alone)
        pass("alone it sends %.1f GB/s, so it shares its way to the host", alone / 1e9);
    check_width(subject, outcome);
    check_generation(subject, outcome);
    check_replays(subject, outcome);
}

/* ---- NVLink ---- */

/* A virtual machine that is given one card of an NVSwitch board has no use for its links, and may
 * have neither the switches nor their manager. */
static bool is_lone(const struct subject *subject)
{
    return subject->host_cards == 1 && number_of(subject->measurement, "visible") <= 1;
}

static void check_fabric(const struct subject *subject, double fabric, struct outcome *outcome)
{
    static const char next_step[] =
        "see systemctl status nvidia-fabricmanager and its log; its version must be the driver's";
    if (fabric == GPUSCHED_FABRIC_JOINED)
        pass("it has joined the NVSwitch fabric");
    else if (fabric > 0 && fabric != GPUSCHED_FABRIC_FAILED && is_lone(subject) &&
             !field(subject, "failure"))
        remark(subject, outcome,
               "it has not joined an NVSwitch fabric, and works alone without one");
    else if (fabric == GPUSCHED_FABRIC_NOT_STARTED)
        warn("fabric not up", next_step, "it has not begun to join the NVSwitch fabric");
    else if (fabric > 0)
        fail("fabric not up", next_step, "it %s the NVSwitch fabric",
             fabric == GPUSCHED_FABRIC_FAILED ? "failed to join" : "is still waiting to join");
}

static void check_nvlink_errors(const struct subject *subject, struct outcome *outcome)
{
    double errors = rise_of(subject->card, "nvlink_errors");
    double recoveries = rise_of(subject->card, "nvlink_recoveries");
    if (recoveries > 0)
        fail("NVLink errors", MEND_NVLINK, "links had to be retrained %.0f times", recoveries);
    if (errors > NVLINK_ERRORS_A_SECOND * test_seconds(subject))
        warn("NVLink errors", MEND_NVLINK, "%.0f packets were bad or sent again", errors);
    if (strstr(text_of(field(subject, "failure"), "error"), "NVLINK_UNCORRECTABLE"))
        fail("NVLink errors", MEND_NVLINK, "CUDA reported an uncorrectable NVLink error");
}

/* Links without a bridge are inactive by design, so without like cards to go by, only a fabric says
 * that a card's should be up. */
void check_nvlink(const struct subject *subject, struct outcome *outcome)
{
    const json_t *before = state_at(subject->card, 0);
    double active = figure(subject->entry, "nvlinks_active"), fabric = number_of(before, "fabric");
    if (active < 0 && fabric < 0)
        skip("the card reports no NVLink");
    else if (active >= 0)
        pass("%.0f of %.0f NVLinks are active", active, number_of(before, "nvlinks"));
    if (active >= 0 && active < number_of(before, "nvlinks_active"))
        fail("NVLink down", MEND_NVLINK, "%.0f were when the test began",
             number_of(before, "nvlinks_active"));
    else if (active == 0 && fabric == GPUSCHED_FABRIC_JOINED && !is_lone(subject))
        warn("NVLink down", MEND_NVLINK, "a card on a fabric should have some");
    check_fabric(subject, fabric, outcome);
    check_nvlink_errors(subject, outcome);
}

/* ---- Cards together ---- */

static bool touches(const json_t *copy, const char *pci)
{
    return !strcmp(text_of(copy, "from"), pci) || !strcmp(text_of(copy, "to"), pci);
}

static int bad_copies_of(const json_t *copies, const char *pci)
{
    size_t index;
    const json_t *copy;
    int count = 0;
    json_array_foreach (copies, index, copy)
        count += number_of(copy, "wrong") != 0 && touches(copy, pci);
    return count;
}

/* A bad copy is charged to the end that has more of them, and between equals to the sender. */
static const char *culprit_of(const json_t *copies, const json_t *copy)
{
    const char *from = text_of(copy, "from"), *to = text_of(copy, "to");
    return bad_copies_of(copies, to) > bad_copies_of(copies, from) ? to : from;
}

static bool is_named(const char *error, const json_t *card)
{
    return *text_of(card, "pci") && strstr(error, text_of(card, "pci"));
}

/* An error of the whole group falls on the cards that it names, or on all if it names none. */
static void charge_error(const struct subject *subject, struct outcome *outcome,
                         const json_t *reply, const char *next_step)
{
    const char *error = text_of(reply, "error");
    size_t index;
    const json_t *card;
    bool names_any = false;
    json_array_foreach (json_object_get(subject->measurement, "cards"), index, card)
        names_any |= is_named(error, card);
    if (names_any && !is_named(error, subject->card))
        skip("another card ended the test");
    else if (number_of(reply, "status") == GPUSCHED_ERROR_MEMORY)
        warn("busy", FREE_IT, "it could not be run: %s", error);
    else
        fail("failed beside the others", next_step, "with the cards in one process, %s", error);
}

/* The result of a test of all good cards; NULL, with the reason, if this card has none. */
static const json_t *group_result(const struct subject *subject, struct outcome *outcome,
                                  const char *step, const char *next_step)
{
    const json_t *reply = json_object_get(subject->measurement, step);
    if (number_of(subject->card, "mig") == 1)
        skip("a MIG instance works alone");
    else if (field(subject, "failure") || (!reply && !json_is_true(field(subject, "finished"))))
        skip("the card did not get this far");
    else if (!reply)
        skip("there is no other good card in this process");
    else if (json_object_get(reply, "error"))
        charge_error(subject, outcome, reply, next_step);
    else
        return reply;
    return NULL;
}

void check_peers(const struct subject *subject, struct outcome *outcome)
{
    static const char next_step[] =
        "check its NVLink bridge and slot; if every pair fails, turn off "
        "PCIe ACS or set the IOMMU to pass-through";
    const json_t *copies =
                     json_object_get(group_result(subject, outcome, "peers", next_step), "copies"),
                 *copy;
    const char *pci = text_of(subject->card, "pci");
    size_t index, unseen = subject->host_cards -
                           json_array_size(json_object_get(subject->measurement, "cards"));
    int right = 0, direct = 0;
    double slowest = INFINITY;
    json_array_foreach (copies, index, copy) {
        if (number_of(copy, "wrong") == 0 && !strcmp(text_of(copy, "from"), pci)) {
            right++;
            direct += json_is_true(json_object_get(copy, "direct"));
            slowest = fmin(slowest, number_of(copy, "rate"));
        } else if (number_of(copy, "wrong") != 0 && !strcmp(culprit_of(copies, copy), pci)) {
            fail("corrupt peer copies", next_step,
                 "%.0f words were wrong after a copy from %s to %s", number_of(copy, "wrong"),
                 text_of(copy, "from"), text_of(copy, "to"));
        }
    }
    if (right)
        pass("copies to %d cards were right, %d of them direct, the slowest at %.1f GB/s", right,
             direct, slowest / 1e9);
    else if (copies && outcome->result == RESULT_PASS)
        skip("every card that it could copy to is at fault");
    if (unseen)
        pass("its links to the %zu cards of other ranks on its host went untested", unseen);
}

void check_together(const struct subject *subject, struct outcome *outcome)
{
    const json_t *count = group_result(subject, outcome, "count", READ_LOG);
    if (count)
        pass("a count shared by %.0f %s was right", number_of(count, "cards"),
             number_of(count, "cards") == 1 ? "card" : "cards");
}
