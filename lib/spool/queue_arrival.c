/* How files enter a Queue: by recovery, by an event or by a scan. */
#include "spool/queue_line.h"

/* The places in line that each scan sets aside. */
#define SCAN_ARRIVALS (UINT64_C(1) << 28)

static Entry *add_entry(Queue *queue, const char *name, Claim *claim, int64_t now_usec)
{
    Entry *entry = g_new0(Entry, 1);
    entry->candidate = (Candidate){.name = g_strdup(name), .claim = claim, .stamp_usec = now_usec};
    g_hash_table_add(queue->entries, entry);
    if (!claim)
        g_hash_table_replace(queue->incoming, entry->candidate.name, entry);
    return entry;
}

void queue_add_claim(Queue *queue, Claim *claim, int64_t now_usec)
{
    Entry *entry = add_entry(queue, claim->name, claim, now_usec);
    entry->candidate.whole = true;
    if (line_hold_name(queue, entry))
        line_enter(queue, entry, 0, true);
}

void queue_notice(Queue *queue, const char *name, Notice notice, int64_t now_usec,
                  int64_t settle_usec)
{
    Entry *entry = g_hash_table_lookup(queue->incoming, name);
    bool is_new = !entry || entry->taken;
    if (notice == NOTICE_TOUCHED && entry && entry->taken)
        return;
    if (is_new)
        entry = add_entry(queue, name, NULL, now_usec);
    if (is_new || notice != NOTICE_TOUCHED) {
        entry->arrival = queue->next_arrival++;
        entry->candidate.whole = notice == NOTICE_RENAMED;
    }
    entry->candidate.stamp = 0;
    entry->candidate.stamp_usec = now_usec;
    entry->candidate.deferrals = 0;
    bool must_settle = notice == NOTICE_WRITTEN && settle_usec > 0;
    if (is_new || entry->position)
        line_enter(queue, entry, must_settle ? now_usec + settle_usec : 0, true);
}

uint64_t queue_mark(Queue *queue)
{
    uint64_t mark = queue->next_arrival;
    queue->next_arrival += SCAN_ARRIVALS;
    return mark;
}

static void drop_vanished(Queue *queue, uint64_t mark)
{
    g_autoptr(GList) entries = g_hash_table_get_values(queue->incoming);
    for (const GList *link = entries; link; link = link->next) {
        Entry *entry = link->data;
        if (entry->position && entry->arrival < mark && entry->sighted != mark)
            queue_remove(queue, entry);
    }
}

void queue_merge(Queue *queue, const Scan *scan, uint64_t mark, bool reorder, int64_t now_usec)
{
    for (guint i = 0; i < scan->files->len; i++) {
        const Sighting *file = &g_array_index(scan->files, Sighting, i);
        Entry *entry = g_hash_table_lookup(queue->incoming, file->name);
        bool is_new = !entry;
        if (is_new)
            entry = add_entry(queue, file->name, NULL, now_usec);
        entry->sighted = mark;
        if (is_new || (reorder && entry->position && entry->arrival < mark)) {
            entry->candidate.whole = false;
            entry->candidate.size = file->size;
            entry->candidate.modified_nsec = file->modified_nsec;
            entry->candidate.stamp = file->stamp;
            entry->candidate.stamp_usec = now_usec;
            entry->arrival = mark + i;
            line_enter(queue, entry, 0, true);
        }
    }
    drop_vanished(queue, mark);
}
