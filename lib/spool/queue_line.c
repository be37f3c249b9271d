#include "spool/queue_line.h"

#include "spool/name.h"

/* Among suspects the least guilty go first, or the real culprit would keep them from loading. */
static unsigned rank(const Queue *queue, const Claim *claim)
{
    if (!claim)
        return 1;
    return !queue->ordered && queue_is_suspect(claim) ? claim->deaths : 0;
}

static int compare_turns(const void *first, const void *second, void *queue)
{
    const Entry *a = first;
    const Entry *b = second;
    uint64_t x = rank(queue, a->candidate.claim);
    uint64_t y = rank(queue, b->candidate.claim);
    if (x == y) {
        x = a->candidate.claim ? a->candidate.claim->order : a->arrival;
        y = b->candidate.claim ? b->candidate.claim->order : b->arrival;
    }
    return (x > y) - (x < y);
}

static int compare_dues(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    int64_t a = ((const Entry *)first)->due_usec;
    int64_t b = ((const Entry *)second)->due_usec;
    return (a > b) - (a < b);
}

void line_lift(Entry *entry)
{
    g_clear_pointer(&entry->position, g_sequence_remove);
}

void line_enter(Queue *queue, Entry *entry, int64_t due_usec, bool holds_place)
{
    line_lift(entry);
    entry->due_usec = due_usec;
    entry->position = due_usec == 0 || (queue->ordered && holds_place)
                          ? g_sequence_insert_sorted(queue->line, entry, compare_turns, queue)
                          : g_sequence_insert_sorted(queue->asleep, entry, compare_dues, NULL);
}

bool line_hold_name(Queue *queue, Entry *entry)
{
    if (queue->ordered || entry->held_name)
        return true;
    g_autofree char *folded = name_fold(entry->candidate.name);
    Entry *holder = g_hash_table_lookup(queue->holders, folded);
    if (holder) {
        line_lift(entry);
        holder->followers = g_slist_append(holder->followers, entry);
        return false;
    }
    entry->held_name = g_steal_pointer(&folded);
    g_hash_table_insert(queue->holders, entry->held_name, entry);
    return true;
}

void line_pass_name_on(Queue *queue, Entry *entry)
{
    if (!entry->held_name)
        return;
    g_hash_table_remove(queue->holders, entry->held_name);
    g_clear_pointer(&entry->held_name, g_free);
    g_autoptr(GSList) followers = g_steal_pointer(&entry->followers);
    for (const GSList *link = followers; link; link = link->next)
        if (line_hold_name(queue, link->data))
            line_enter(queue, link->data, 0, true);
}
