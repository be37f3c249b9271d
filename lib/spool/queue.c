#include "spool/queue.h"

#include "spool/queue_line.h"

#define DEATHS_TO_GO_ALONE 1
#define DEATHS_TO_GO_LAST 2
#define FAILURES_TO_GO_ALONE 2

static void entry_free(void *data)
{
    Entry *entry = data;
    candidate_clear(&entry->candidate);
    g_free(entry->held_name);
    g_slist_free(entry->followers);
    g_free(entry);
}

Queue *queue_new(bool ordered)
{
    Queue queue = {
        .ordered = ordered,
        .next_arrival = 1,
        .entries = g_hash_table_new_full(NULL, NULL, entry_free, NULL),
        .incoming = g_hash_table_new(g_str_hash, g_str_equal),
        .holders = g_hash_table_new(g_str_hash, g_str_equal),
        .line = g_sequence_new(NULL),
        .asleep = g_sequence_new(NULL),
    };
    return g_memdup2(&queue, sizeof queue);
}

void queue_free(Queue *queue)
{
    g_sequence_free(queue->line);
    g_sequence_free(queue->asleep);
    g_hash_table_unref(queue->incoming);
    g_hash_table_unref(queue->holders);
    g_hash_table_unref(queue->entries);
    g_free(queue);
}

bool queue_is_suspect(const Claim *claim)
{
    return claim && claim->deaths >= DEATHS_TO_GO_LAST;
}

static Entry *first_of(GSequence *sequence)
{
    return g_sequence_is_empty(sequence) ? NULL
                                         : g_sequence_get(g_sequence_get_begin_iter(sequence));
}

static Entry *next_entry(Queue *queue, int64_t now_usec)
{
    Entry *entry = NULL;
    while ((entry = first_of(queue->asleep)) && entry->due_usec <= now_usec)
        line_enter(queue, entry, 0, true);
    while ((entry = first_of(queue->line)) && entry->due_usec <= now_usec)
        if (line_hold_name(queue, entry))
            return entry;
    return NULL;
}

const Entry *queue_peek(Queue *queue, int64_t now_usec)
{
    return queue->ordered && queue->taken ? NULL : next_entry(queue, now_usec);
}

static bool goes_alone(const Entry *entry)
{
    const Claim *claim = entry->candidate.claim;
    return entry->failures >= FAILURES_TO_GO_ALONE ||
           (claim && claim->deaths >= DEATHS_TO_GO_ALONE);
}

/* A claim in doubt may have been promised the archive path that its namesake would be given. */
static bool has_doubtful_namesake(const GPtrArray *batch, const Entry *entry)
{
    for (guint i = 0; i < batch->len; i++) {
        const Claim *claim = ((const Entry *)batch->pdata[i])->candidate.claim;
        if (!claim)
            break;
        if (claim->in_doubt && g_ascii_strcasecmp(claim->name, entry->candidate.name) == 0)
            return true;
    }
    return false;
}

static bool may_join(const GPtrArray *batch, const Entry *entry)
{
    return !goes_alone(entry) && !goes_alone(batch->pdata[0]) &&
           !has_doubtful_namesake(batch, entry);
}

GPtrArray *queue_take(Queue *queue, int64_t now_usec, size_t limit)
{
    GPtrArray *batch = g_ptr_array_new();
    uint64_t bytes = 0;
    for (Entry *entry; batch->len < limit && (entry = next_entry(queue, now_usec));) {
        bytes += entry->candidate.size;
        if (batch->len > 0 && (bytes > BATCH_MAX_BYTES || !may_join(batch, entry)))
            break;
        line_lift(entry);
        entry->taken = true;
        entry->candidate.verdict = VERDICT_UNSEEN;
        entry->candidate.changed = false;
        queue->taken++;
        g_ptr_array_add(batch, entry);
    }
    return batch;
}

/* Returns whether the entry was the latest of its name. */
static bool leave_incoming(Queue *queue, const Entry *entry)
{
    return g_hash_table_lookup(queue->incoming, entry->candidate.name) == entry &&
           g_hash_table_remove(queue->incoming, entry->candidate.name);
}

void queue_put_back(Queue *queue, Entry *entry, int64_t due_usec, bool holds_place)
{
    if (entry->candidate.claim) {
        leave_incoming(queue, entry);
    } else if (g_hash_table_lookup(queue->incoming, entry->candidate.name) != entry) {
        queue_remove(queue, entry);
        return;
    } else {
        line_pass_name_on(queue, entry);
    }
    if (entry->candidate.changed)
        entry->arrival = queue->next_arrival++;
    entry->taken = false;
    queue->taken--;
    line_enter(queue, entry, due_usec, holds_place);
}

void queue_remove(Queue *queue, Entry *entry)
{
    queue->taken -= entry->taken;
    line_lift(entry);
    leave_incoming(queue, entry);
    line_pass_name_on(queue, entry);
    g_hash_table_remove(queue->entries, entry);
}

unsigned queue_abandon(Queue *queue, Entry *entry)
{
    unsigned count = 1;
    g_autoptr(GSList) followers =
        entry->candidate.claim ? g_steal_pointer(&entry->followers) : NULL;
    for (const GSList *link = followers; link; link = link->next, count++)
        queue_remove(queue, link->data);
    queue_remove(queue, entry);
    return count;
}

int64_t queue_next_due(const Queue *queue)
{
    const Entry *head = first_of(queue->line);
    const Entry *sleeper = first_of(queue->asleep);
    return MIN(head && head->due_usec ? head->due_usec : INT64_MAX,
               sleeper ? sleeper->due_usec : INT64_MAX);
}

unsigned queue_length(const Queue *queue)
{
    return g_hash_table_size(queue->entries);
}

unsigned queue_claims(const Queue *queue)
{
    return queue_length(queue) - g_hash_table_size(queue->incoming);
}

GPtrArray *queue_held_up(const Queue *queue, unsigned limit)
{
    GPtrArray *entries = g_ptr_array_new();
    Entry *head = first_of(queue->line);
    if (head && head->due_usec)
        g_ptr_array_add(entries, head);
    for (GSequenceIter *at = g_sequence_get_begin_iter(queue->asleep);
         entries->len < limit && !g_sequence_iter_is_end(at); at = g_sequence_iter_next(at))
        g_ptr_array_add(entries, g_sequence_get(at));
    return entries;
}
