#include "admin/mark_loaded.h"

#include "ledger/amend.h"
#include "ledger/dedupe.h"
#include "ledger/fingerprint.h"
#include "ledger/schema.h"

#define STEP_FILES 1000

typedef struct {
    Outcome *outcome;
    FileKeys keys;
    char *claim_id;
} Mark;

struct Marks {
    const Feed *feed;
    GArray *list;     /* of Mark */
    GHashTable *seen; /* name key and SHA-256 */
};

static void mark_clear(Mark *mark)
{
    outcome_free(mark->outcome);
    g_free(mark->claim_id);
}

Marks *marks_new(const Feed *feed)
{
    Marks marks = {feed, g_array_new(FALSE, FALSE, sizeof(Mark)),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(marks.list, (GDestroyNotify)mark_clear);
    return g_memdup2(&marks, sizeof marks);
}

void marks_free(Marks *marks)
{
    g_array_unref(marks->list);
    g_hash_table_unref(marks->seen);
    g_free(marks);
}

size_t marks_count(const Marks *marks)
{
    return marks->list->len;
}

bool marks_check_names_count(const Marks *marks, GError **error)
{
    Relation namesake = {.same_name = true, .name_only = true};
    return dedupe_decide(marks->feed, &namesake, 1).action == ACTION_DUPLICATE ||
           error_set(error, FAULT_REFUSED,
                     "with its `dedupe` and `mode`, the feed %s loads a file even if its name is "
                     "known, so names alone would protect nothing. Give the files themselves, or "
                     "set dedupe = \"name\"",
                     marks->feed->name);
}

static void add(Marks *marks, const char *name, const char *path, int64_t size,
                const FileKeys *keys)
{
    if (!g_hash_table_add(marks->seen, g_strconcat(keys->name_key, keys->sha256, NULL)))
        return;
    Mark mark = {outcome_new(marks->feed->name, name, path), *keys, g_uuid_string_random()};
    mark.outcome->size_bytes = size;
    mark.outcome->rows_read = -1;
    memcpy(mark.outcome->sha256, keys->sha256, sizeof keys->sha256);
    outcome_add_note(mark.outcome, "recorded by mark-loaded%s", path ? "" : ", by name only");
    g_array_append_val(marks->list, mark);
}

void marks_add_name(Marks *marks, const char *name)
{
    Fingerprint fingerprint = {0};
    fingerprint_name(&fingerprint, name);
    add(marks, name, NULL, -1, &fingerprint.keys);
}

bool marks_add_file(Marks *marks, const char *name, const char *path, int fd, uint64_t size,
                    GError **error)
{
    g_auto(Fingerprint) fingerprint = {0};
    fingerprint_name(&fingerprint, name);
    if (!fingerprint_start(&fingerprint, fd, size, -1, error) ||
        !fingerprint_wait(&fingerprint, error))
        return false;
    add(marks, name, path, (int64_t)size, &fingerprint.keys);
    return true;
}

/* The latest file of a name is the one that a grown file is held against. If pgchute loaded one
 * itself, that one must stay the latest, so the mark is dated before it. */
static bool is_news(const Mark *mark, const GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        const Earlier *earlier = &g_array_index(found, Earlier, i);
        if (!earlier->same_name)
            continue;
        if (!mark->keys.sha256[0] || g_strcmp0(earlier->sha256, mark->keys.sha256) == 0)
            return false;
        if (earlier->rows_read >= 0)
            mark->outcome->finished_usec =
                MIN(mark->outcome->finished_usec, earlier->finished_usec - 1);
    }
    return true;
}

/* Appends a StatusRow for each of the marks that is not known yet. */
static bool sift(Db *db, const Feed *feed, const Mark *marks, size_t count, GArray *rows,
                 GError **error)
{
    const FileKeys *keys[STEP_FILES] = {0};
    for (size_t i = 0; i < count; i++)
        keys[i] = &marks[i].keys;
    g_autoptr(Precedents) found =
        status_find_earlier(db, feed->name, keys, count, (Search){.namesakes = 1}, error);
    for (size_t i = 0; found && i < count; i++) {
        StatusRow row = {marks[i].outcome, keys[i], marks[i].claim_id};
        if (is_news(&marks[i], found->earlier->pdata[i]))
            g_array_append_val(rows, row);
    }
    return found != NULL;
}

static bool write_rows(Db *db, const StatusRow *rows, size_t count, GError **error)
{
    int64_t ids[STEP_FILES];
    if (!amend_new_ids(db, ids, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Outcome *outcome = (Outcome *)rows[i].outcome;
        outcome->id = ids[i];
        outcome->started_usec = outcome->finished_usec;
    }
    return status_record(db, rows, count, error);
}

static bool record(Marks *marks, Db *db, GArray *rows, GError **error)
{
    Mark *list = (Mark *)(void *)marks->list->data;
    size_t count = marks->list->len;
    int64_t clock_usec = g_get_real_time() - (int64_t)count;
    for (size_t i = 0; i < count; i++)
        list[i].outcome->finished_usec = ++clock_usec;

    for (size_t at = 0; at < count; at += STEP_FILES)
        if (!sift(db, marks->feed, list + at, MIN(count - at, STEP_FILES), rows, error))
            return false;
    for (size_t at = 0; at < rows->len; at += STEP_FILES)
        if (!write_rows(db, &g_array_index(rows, StatusRow, at), MIN(rows->len - at, STEP_FILES),
                        error))
            return false;
    return true;
}

/* Thousands of locks would not fit in the server's table. None is needed against a load, which is
 * simply taken to have come first; the lock of the empty name keeps out another mark-loaded. */
bool marks_record(Marks *marks, Db *db, size_t *recorded, GError **error)
{
    Fingerprint nameless = {0};
    fingerprint_name(&nameless, "");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(StatusRow));
    bool committed = schema_ensure(db, error) && db_begin(db, error) &&
                     amend_lock_keys(db, marks->feed->name, &nameless.keys, error) &&
                     record(marks, db, rows, error) && db_commit(db, error);
    db_rollback(db);
    *recorded = rows->len;
    return committed;
}
