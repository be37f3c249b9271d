#include "admin/undo.h"

#include "ledger/amend.h"
#include "ledger/history.h"
#include "ledger/schema.h"
#include "write/writer.h"

#include <inttypes.h>

static bool check_file(const Feed *feed, const Outcome *file, GError **error)
{
    if (file->status != STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "its status is %s, so it has no rows in the table",
                         status_name(file->status));
    if (file->rows_read < 0)
        return error_set(error, FAULT_REFUSED,
                         "it was recorded by mark-loaded, so its rows do not carry its id");
    return !feed_rules(feed).overwrites ||
           error_set(error, FAULT_REFUSED,
                     "with mode = \"%s\", deleting its rows would not bring back those that it "
                     "overwrote. To go back to an earlier file, retry that one with --force",
                     MODE_NAMES[feed->targets->mode]);
}

static bool check_target(const Mapping *mapping, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return mapping_require_file_id(mapping, "undo", &cause) ||
           error_set(error, mapping->file_id ? FAULT_SETUP : FAULT_REFUSED, "%s", cause->message);
}

/* In `unique`, this file's rows may stand in for rows of later files that were dropped. */
static bool check_later_files(Db *db, const Mapping *mapping, const Outcome *file, GError **error)
{
    int64_t later_id = 0;
    if (!target_rules(mapping->target)->keyed)
        return true;
    if (!status_lock_table(db, mapping->table->oid, error) ||
        (file->rows_loaded && !amend_find_dependant(db, file, &later_id, error)))
        return false;
    return !later_id ||
           error_set(error, FAULT_REFUSED,
                     "with mode = \"unique\", the later file %" PRId64
                     " had rows dropped as duplicates, perhaps of this file's, and those would be "
                     "lost. Undo that file first, and retry it afterwards",
                     later_id);
}

/* Some rows may have been deleted since. None at all, or too many, means that the ids are not to be
 * trusted: the column came after the load, or the status tables were started afresh. */
static bool check_count(const Outcome *file, int64_t deleted, GError **error)
{
    if (deleted <= file->rows_loaded && (deleted > 0 || file->rows_loaded == 0))
        return true;
    return error_set(error, FAULT_REFUSED,
                     "the number of rows that carry its id is %" PRId64 ", but it loaded %" PRId64
                     ". If that is as you expect, use --force",
                     deleted, file->rows_loaded);
}

static bool delete_rows(Db *db, const Feed *feed, const Outcome *file, int64_t *deleted,
                        GError **error)
{
    g_autofree char *ids = g_strdup_printf("{%" PRId64 "}", file->id);
    *deleted = 0;
    for (size_t i = feed->target_count; i-- > 0;) {
        g_auto(Writer) writer = {db, -1};
        int64_t count = 0;
        if (!writer_open(&writer, &feed->targets[i], NULL, error) ||
            !check_target(writer.mapping, error) ||
            !check_later_files(db, writer.mapping, file, error) ||
            !writer_delete_files(&writer, ids, &count, error))
            return false;
        *deleted += count;
    }
    return true;
}

/* The row names the locks, and is final only once they are held. */
static Outcome *lock_file(Db *db, int64_t id, GError **error)
{
    g_autoptr(Outcome) file = history_get(db, id, error);
    return file && amend_lock_file(db, file, error) ? history_get(db, id, error) : NULL;
}

bool undo_file(Db *db, const Feed *feed, int64_t id, bool force, int64_t *deleted, GError **error)
{
    g_autoptr(Outcome) file =
        schema_ensure(db, error) && db_begin(db, error) ? lock_file(db, id, error) : NULL;
    bool undone = file && check_file(feed, file, error) &&
                  delete_rows(db, feed, file, deleted, error) &&
                  (force || check_count(file, *deleted, error)) &&
                  amend_mark_undone(db, id, *deleted, error) && db_commit(db, error);
    db_rollback(db);
    return undone;
}
