#include "load/undo.h"

#include "db/amend.h"
#include "db/history.h"
#include "load/dedupe.h"
#include "load/target.h"

#include <inttypes.h>

static bool check_file(const Feed *feed, const Outcome *file, GError **error)
{
    if (file->status != STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "its status is %s, so it has no rows in the table",
                         status_name(file->status));
    if (file->rows_read < 0)
        return error_set(error, FAULT_REFUSED,
                         "it was recorded by mark-loaded, so its rows do not carry its id");
    return !mode_overwrites(feed->mode) ||
           error_set(error, FAULT_REFUSED,
                     "with mode = \"%s\", deleting its rows would not bring back those that it "
                     "overwrote. To go back to an earlier file, retry that one with --force",
                     feed->mode == MODE_UPSERT ? "upsert" : "replace");
}

static bool check_target(const Target *target, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return target_require_file_id(target, "undo", &cause) ||
           error_set(error, target->file_id ? FAULT_SETUP : FAULT_REFUSED, "%s", cause->message);
}

/* In `unique`, this file's rows may stand in for rows of later files that were dropped. */
static bool check_later_files(Db *db, const Target *target, const Outcome *file, GError **error)
{
    int64_t later_id = 0;
    if (target->feed->mode != MODE_UNIQUE)
        return true;
    if (!status_lock_table(db, target->table->oid, error) ||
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
    g_autoptr(Table) table = catalog_open_table(db, feed->table, error);
    g_autoptr(Target) target = table ? target_new(feed, table, NULL, error) : NULL;
    g_autofree char *ids = g_strdup_printf("{%" PRId64 "}", file->id);
    return target && check_target(target, error) && check_later_files(db, target, file, error) &&
           target_delete_files(target, db, ids, deleted, error);
}

/* The row names the locks, and is final only once they are held. */
static Outcome *lock_file(Db *db, int64_t id, GError **error)
{
    g_autoptr(Outcome) file = history_get(db, id, error);
    return file && amend_lock_file(db, file, error) ? history_get(db, id, error) : NULL;
}

bool undo_file(Db *db, const Feed *feed, int64_t id, bool force, int64_t *deleted, GError **error)
{
    g_autoptr(Outcome) file = db_begin(db, error) ? lock_file(db, id, error) : NULL;
    bool undone = file && check_file(feed, file, error) &&
                  delete_rows(db, feed, file, deleted, error) &&
                  (force || check_count(file, *deleted, error)) &&
                  amend_mark_undone(db, id, *deleted, error) && db_commit(db, error);
    db_rollback(db);
    return undone;
}
