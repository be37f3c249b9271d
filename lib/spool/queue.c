#include "spool/queue.h"

#include "base/name.h"

#define DEATHS_TO_GO_ALONE 1
#define DEATHS_TO_GO_LAST 2
#define FAILURES_TO_GO_ALONE 2

/* The places in line that each scan sets aside. */
#define SCAN_ARRIVALS (UINT64_C(1) << 28)

struct Queue {
    bool ordered;
    uint64_t next_arrival;
    unsigned taken;
    char *awaited_name;     /* or NULL */
    unsigned awaited_count; /* of entries */
    GHashTable *entries;    /* the set of them all */
    GHashTable *incoming;   /* name -> the latest entry of that name in the folder */
    GHashTable *holders;    /* folded name -> the entry that must end before others of it begin */
    GSequence *line;        /* by turn */
    GSequence *asleep;      /* by due time */
};

/* Among suspects the least guilty go first, or the real culprit would keep them from loading. */
static unsigned rank(const Queue *queue, const Claim *claim)
{
    if (!claim)
        return 1;
    return !queue->ordered && queue_is_suspect(claim) ? claim->deaths : 0;
}

static int compare_turns(const void *first, const void *second, void *queue)
{
    const QueueEntry *a = first;
    const QueueEntry *b = second;
    if (a->awaited != b->awaited)
        return a->awaited ? -1 : 1;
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
    int64_t a = ((const QueueEntry *)first)->due_usec;
    int64_t b = ((const QueueEntry *)second)->due_usec;
    return (a > b) - (a < b);
}

static void line_lift(QueueEntry *entry)
{
    g_clear_pointer(&entry->position, g_sequence_remove);
}

/* Puts the entry in line if it is due or holds its place, and to sleep if not. */
static void line_enter(Queue *queue, QueueEntry *entry, int64_t due_usec, bool holds_place)
{
    line_lift(entry);
    entry->due_usec = due_usec;
    entry->position = due_usec == 0 || (queue->ordered && holds_place)
                          ? g_sequence_insert_sorted(queue->line, entry, compare_turns, queue)
                          : g_sequence_insert_sorted(queue->asleep, entry, compare_dues, NULL);
}

/* Returns false if the entry must follow another of its name, however compressed, instead. */
static bool line_hold_name(Queue *queue, QueueEntry *entry)
{
    if (queue->ordered || entry->held_name)
        return true;
    g_autofree char *folded = name_fold_with_compression(entry->candidate.name, "");
    QueueEntry *holder = g_hash_table_lookup(queue->holders, folded);
    if (holder) {
        line_lift(entry);
        holder->followers = g_slist_append(holder->followers, entry);
        return false;
    }
    entry->held_name = g_steal_pointer(&folded);
    g_hash_table_insert(queue->holders, entry->held_name, entry);
    return true;
}

static void line_pass_name_on(Queue *queue, QueueEntry *entry)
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

static void entry_free(void *data)
{
    QueueEntry *entry = data;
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
    g_free(queue->awaited_name);
    g_free(queue);
}

bool queue_is_suspect(const Claim *claim)
{
    return claim && claim->deaths >= DEATHS_TO_GO_LAST;
}

static void note_if_awaited(Queue *queue, QueueEntry *entry)
{
    entry->awaited = queue->awaited_name && name_equal(queue->awaited_name, entry->candidate.name);
    queue->awaited_count += entry->awaited;
}

void queue_await(Queue *queue, const char *name)
{
    g_free(queue->awaited_name);
    queue->awaited_name = g_strdup(name);
    queue->awaited_count = 0;
    g_autoptr(GList) entries = g_hash_table_get_keys(queue->entries);
    for (const GList *link = entries; link; link = link->next)
        note_if_awaited(queue, link->data);
    g_sequence_sort(queue->line, compare_turns, queue);
}

bool queue_has_eligible(const Queue *queue)
{
    return (queue->awaited_name ? queue->awaited_count : queue_length(queue)) > 0;
}

static QueueEntry *first_of(GSequence *sequence)
{
    return g_sequence_is_empty(sequence) ? NULL
                                         : g_sequence_get(g_sequence_get_begin_iter(sequence));
}

static QueueEntry *next_entry(Queue *queue, int64_t now_usec)
{
    QueueEntry *entry = NULL;
    while ((entry = first_of(queue->asleep)) && entry->due_usec <= now_usec)
        line_enter(queue, entry, 0, true);
    while ((entry = first_of(queue->line)) && entry->due_usec <= now_usec &&
           (entry->awaited || !queue->awaited_name))
        if (line_hold_name(queue, entry))
            return entry;
    return NULL;
}

const QueueEntry *queue_peek(Queue *queue, int64_t now_usec)
{
    return queue->ordered && queue->taken ? NULL : next_entry(queue, now_usec);
}

static bool goes_alone(const QueueEntry *entry)
{
    const Claim *claim = entry->candidate.claim;
    return entry->failures >= FAILURES_TO_GO_ALONE ||
           (claim && claim->deaths >= DEATHS_TO_GO_ALONE);
}

/* A claim in doubt may have been promised the archive path that its namesake would be given. */
static bool has_doubtful_namesake(const GPtrArray *batch, const QueueEntry *entry)
{
    for (guint i = 0; i < batch->len; i++) {
        const Claim *claim = ((const QueueEntry *)batch->pdata[i])->candidate.claim;
        if (!claim)
            break;
        if (claim->in_doubt && name_equal(claim->name, entry->candidate.name))
            return true;
    }
    return false;
}

static bool may_join(const GPtrArray *batch, const QueueEntry *entry)
{
    return !goes_alone(entry) && !goes_alone(batch->pdata[0]) &&
           !has_doubtful_namesake(batch, entry);
}

GPtrArray *queue_take(Queue *queue, int64_t now_usec, size_t limit)
{
    GPtrArray *batch = g_ptr_array_new();
    uint64_t bytes = 0;
    for (QueueEntry *entry; batch->len < limit && (entry = next_entry(queue, now_usec));) {
        bytes += entry->candidate.size;
        if (batch->len > 0 && (bytes > BATCH_MAX_BYTES || !may_join(batch, entry)))
            break;
        line_lift(entry);
        entry->taken = true;
        entry->touched = false;
        entry->candidate.readiness = READINESS_UNSEEN;
        entry->candidate.changed = false;
        queue->taken++;
        g_ptr_array_add(batch, entry);
    }
    return batch;
}

/* Returns whether the entry was the latest of its name. */
static bool leave_incoming(Queue *queue, const QueueEntry *entry)
{
    return g_hash_table_lookup(queue->incoming, entry->candidate.name) == entry &&
           g_hash_table_remove(queue->incoming, entry->candidate.name);
}

void queue_put_back(Queue *queue, QueueEntry *entry, int64_t due_usec, bool holds_place)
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
    if (entry->touched && due_usec == INT64_MAX)
        due_usec = 0;
    line_enter(queue, entry, due_usec, holds_place);
}

void queue_remove(Queue *queue, QueueEntry *entry)
{
    queue->taken -= entry->taken;
    queue->awaited_count -= entry->awaited;
    line_lift(entry);
    leave_incoming(queue, entry);
    line_pass_name_on(queue, entry);
    g_hash_table_remove(queue->entries, entry);
}

unsigned queue_abandon(Queue *queue, QueueEntry *entry)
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
    const QueueEntry *head = first_of(queue->line);
    const QueueEntry *sleeper = first_of(queue->asleep);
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
    QueueEntry *head = first_of(queue->line);
    if (head && head->due_usec)
        g_ptr_array_add(entries, head);
    for (GSequenceIter *at = g_sequence_get_begin_iter(queue->asleep);
         entries->len < limit && !g_sequence_iter_is_end(at); at = g_sequence_iter_next(at))
        g_ptr_array_add(entries, g_sequence_get(at));
    return entries;
}

static QueueEntry *add_entry(Queue *queue, const char *name, Claim *claim, int64_t now_usec)
{
    QueueEntry *entry = g_new0(QueueEntry, 1);
    entry->candidate = (Candidate){.name = g_strdup(name), .claim = claim, .stamp_usec = now_usec};
    g_hash_table_add(queue->entries, entry);
    note_if_awaited(queue, entry);
    if (!claim)
        g_hash_table_replace(queue->incoming, entry->candidate.name, entry);
    return entry;
}

void queue_add_claim(Queue *queue, Claim *claim, int64_t now_usec)
{
    QueueEntry *entry = add_entry(queue, claim->name, claim, now_usec);
    entry->candidate.whole = true;
    if (line_hold_name(queue, entry))
        line_enter(queue, entry, 0, true);
}

void queue_notice(Queue *queue, const char *name, FileEvent notice, int64_t now_usec,
                  int64_t settle_usec)
{
    QueueEntry *entry = g_hash_table_lookup(queue->incoming, name);
    bool is_new = !entry || entry->taken;
    if (notice == FILE_TOUCHED && entry && entry->taken) {
        entry->touched = true;
        return;
    }
    if (is_new)
        entry = add_entry(queue, name, NULL, now_usec);
    if (is_new || notice != FILE_TOUCHED) {
        entry->arrival = queue->next_arrival++;
        entry->candidate.whole = notice == FILE_RENAMED;
    }
    entry->candidate.stamp = 0;
    entry->candidate.stamp_usec = now_usec;
    entry->candidate.deferrals = 0;
    bool must_settle = notice == FILE_WRITTEN && settle_usec > 0;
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
        QueueEntry *entry = link->data;
        if (entry->position && entry->arrival < mark && entry->listed_in != mark)
            queue_remove(queue, entry);
    }
}

void queue_merge(Queue *queue, const FolderListing *scan, uint64_t mark, bool reorder,
                 int64_t now_usec)
{
    for (guint i = 0; i < scan->files->len; i++) {
        const ListedFile *file = &g_array_index(scan->files, ListedFile, i);
        QueueEntry *entry = g_hash_table_lookup(queue->incoming, file->name);
        bool is_new = !entry;
        if (is_new)
            entry = add_entry(queue, file->name, NULL, now_usec);
        entry->listed_in = mark;
        if (is_new || (reorder && entry->position && entry->arrival < mark)) {
            entry->candidate.whole = false;
            entry->candidate.size = file->size;
            entry->candidate.modified_nsec = file->modified_nsec;
            entry->candidate.stamp = file->stamp;
            entry->candidate.stamp_usec = now_usec;
            entry->arrival = mark + i;
            line_enter(queue, entry, 0, true);
        } else if (file->has_marker && entry->position && entry->due_usec == INT64_MAX) {
            line_enter(queue, entry, 0, true);
        }
    }
    drop_vanished(queue, mark);
}
