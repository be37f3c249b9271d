#include "admin/undo.h"

#include "ledger/amend.h"
#include "ledger/history.h"
#include "ledger/schema.h"
#include "load/file_id.h"

#include <inttypes.h>

static bool check_file(const Feed *feed, const Outcome *file, GError **error)
{
    if (file->status != STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "its status is %s, so it has no rows in the table",
                         status_name(file->status));
    if (file->rows.read < 0)
        return error_set(error, FAULT_REFUSED,
                         "it was recorded by mark-loaded, so its rows do not carry its id");
    for (size_t i = 0; i < feed->target_count; i++)
        if (target_rules(&feed->targets[i])->overwrites)
            return error_set(
                error, FAULT_REFUSED,
                "with mode = \"%s\", deleting its rows would not bring back those that it "
                "overwrote. To go back to an earlier file, drop a copy of it under a new name",
                MODE_NAMES[feed->targets[i].mode]);
    return true;
}

static bool check_target(const Mapping *mapping, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return mapping_require_file_id(mapping, "undo", &cause) ||
           error_set(error, mapping->file_id ? FAULT_SETUP : FAULT_REFUSED, "%s", cause->message);
}

/* In `unique`, this file's rows may stand in for rows of later files that were dropped. */
static bool check_later_files(Writer *writer, const Outcome *file, const UndoCounts *counts,
                              GError **error)
{
    int64_t later_id = 0;
    if (!target_rules(writer->mapping->target)->keyed)
        return true;
    if (!writer_lock(writer, error) ||
        (counts->rows_loaded && !amend_find_dependant(writer->db, file, &later_id, error)))
        return false;
    return !later_id ||
           error_set(error, FAULT_REFUSED,
                     "with mode = \"unique\", the later file %" PRId64
                     " had rows dropped as duplicates, perhaps of this file's, and those would be "
                     "lost. Undo that file first, and retry it afterwards",
                     later_id);
}

static bool check_ids(const GArray *files, GError **error)
{
    g_autofree char *mismatch = file_id_find_mismatch(files);
    return !mismatch ||
           error_set(error, FAULT_REFUSED, "%s. If that is as you expect, use --force", mismatch);
}

static bool delete_rows(Db *db, const Feed *feed, const Outcome *file, GArray *files, bool force,
                        UndoCounts *counts, GError **error)
{
    *counts = (UndoCounts){.mended_files = files->len - 1};
    for (guint i = 0; i < files->len; i++)
        counts->rows_loaded += g_array_index(files, LoadedFile, i).rows_loaded;
    for (size_t i = feed->target_count; i-- > 0;) {
        g_auto(Writer) writer = {db, -1};
        g_autofree char *others = NULL;
        if (!writer_open(&writer, &feed->targets[i], NULL, error) ||
            !check_target(writer.mapping, error) ||
            !check_later_files(&writer, file, counts, error) ||
            !file_id_delete_rows(&writer, files, &counts->rows_deleted, &others, error))
            return false;
        if (others && !force)
            return error_set(error, FAULT_REFUSED,
                             "by a foreign key, that would also delete or change %s. If they came "
                             "with other files, undo those first. If they should go, use --force",
                             others);
        counts->cascaded |= others != NULL;
    }
    return true;
}

static bool mark_undone(Db *db, const GArray *files, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        const LoadedFile *file = &g_array_index(files, LoadedFile, i);
        if (!amend_mark_undone(db, file->id, file->rows_deleted, error))
            return false;
    }
    return true;
}

/* The row is final only once the file's locks are held. */
static bool undo(Db *db, const Feed *feed, int64_t id, bool force, UndoCounts *counts,
                 GError **error)
{
    g_autoptr(Outcome) file =
        amend_lock_file(db, feed->name, id, error) ? history_get(db, id, error) : NULL;
    if (!file || !check_file(feed, file, error))
        return false;
    g_autoptr(GArray) files =
        lineage_find_loaded(db, feed, (LoadedFilter){.ids = &id, .id_count = 1}, error);
    return files && delete_rows(db, feed, file, files, force, counts, error) &&
           (force || check_ids(files, error)) && mark_undone(db, files, error);
}

bool undo_file(Db *db, const Feed *feed, int64_t id, bool force, UndoCounts *counts, GError **error)
{
    bool undone =
        schema_ensure(db, error) && db_begin(db, error) && undo(db, feed, id, force, counts, error);
    return db_end(db, undone, error);
}
