#include "share.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct holder {
    const char *list;
    int seen, held; /* cards in its list, and those of them that it was given */
};

struct card {
    const char *uuid; /* inside a list, so it ends at a comma or an at sign */
    int viewers, owner;
};

static const char *next_entry(const char *entry)
{
    entry += strcspn(entry, ",");
    return entry + (*entry == ',');
}

static bool same_card(const char *entry, const char *other)
{
    size_t length = strcspn(entry, ",@");
    return length == strcspn(other, ",@") && memcmp(entry, other, length) == 0;
}

static const char *find_in_list(const char *list, const char *uuid)
{
    for (const char *entry = list; *entry; entry = next_entry(entry))
        if (same_card(entry, uuid))
            return entry;
    return NULL;
}

static size_t note_cards(struct holder *holder, struct card *cards, size_t count)
{
    for (const char *entry = holder->list; *entry; entry = next_entry(entry)) {
        if (strncmp(entry, "cpu", 3) == 0 || find_in_list(holder->list, entry) != entry)
            continue;
        size_t at = 0;
        while (at < count && !same_card(cards[at].uuid, entry))
            at++;
        if (at == count)
            cards[count++].uuid = entry;
        cards[at].viewers++;
        holder->seen++;
    }
    return count;
}

static void give_to_neediest(struct card *card, struct holder *holders, int ranks)
{
    struct holder *best = NULL;
    for (struct holder *holder = holders; holder < holders + ranks; holder++)
        if (find_in_list(holder->list, card->uuid) &&
            (!best || holder->held < best->held ||
             (holder->held == best->held && holder->seen < best->seen)))
            best = holder;
    if (best) {
        best->held++;
        card->owner = (int)(best - holders);
    }
}

static void write_share(char *share, const char *list, int rank, const struct card *cards,
                        size_t count)
{
    char *end = share;
    for (const char *entry = list; *entry; entry = next_entry(entry))
        for (size_t at = 0; at < count; at++)
            if (cards[at].owner == rank && same_card(cards[at].uuid, entry)) {
                if (end > share)
                    *end++ = ',';
                end = mempcpy(end, entry, strcspn(entry, ","));
            }
}

char *share_cards(const char *lists, int ranks, int rank)
{
    struct holder *holders = calloc((size_t)ranks, sizeof *holders);
    if (!holders)
        return NULL;
    size_t entries = 1, count = 0;
    const char *own = lists;
    for (int r = 0; r < ranks; r++, lists += strlen(lists) + 1) {
        holders[r].list = lists;
        own = r == rank ? lists : own;
        for (const char *entry = lists; *entry; entry = next_entry(entry))
            entries++;
    }
    struct card *cards = calloc(entries, sizeof *cards);
    char *share = cards ? calloc(strlen(own) + 1, 1) : NULL;
    if (share) {
        for (int r = 0; r < ranks; r++)
            count = note_cards(&holders[r], cards, count);
        /* Cards that few ranks can have go first, while those ranks are still empty-handed. */
        for (int viewers = 1; viewers <= ranks; viewers++)
            for (size_t at = 0; at < count; at++)
                if (cards[at].viewers == viewers)
                    give_to_neediest(&cards[at], holders, ranks);
        write_share(share, own, rank, cards, count);
    }
    free(cards);
    free(holders);
    return share;
}
