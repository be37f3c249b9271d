#include "ledger/hold.h"

#include "base/name.h"
#include "ledger/history.h"
#include "ledger/schema.h"
#include "ledger/sql.h"

#include <inttypes.h>

bool hold_find(Db *db, const Feed *feed, Outcome **failed, GError **error)
{
    *failed = NULL;
    if (!feed->hold_on_failure)
        return true;
    g_autoptr(Rows) rows = db_query_often(db, SQL_FIND_HOLD, PARAMS(feed->name), error);
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;
    *failed = history_get(db, rows_int(rows, 0, "id"), error);
    return *failed != NULL;
}

bool hold_find_in_any_version(Db *db, const Feed *feed, Outcome **failed, GError **error)
{
    int64_t version = 0;
    *failed = NULL;
    return !feed->hold_on_failure || (schema_check(db, &version, error) &&
                                      (version < 2 || hold_find(db, feed, failed, error)));
}

char *hold_describe(const Outcome *failed)
{
    return g_strdup_printf("held: later files wait for %s, which failed. Have it sent again, mend "
                           "it and run `pgchute retry %" PRId64 "`, or give it up with `pgchute "
                           "dismiss %" PRId64 "`",
                           failed->file_name, failed->id, failed->id);
}

bool hold_admit(Db *db, const Feed *feed, const char *file_name, GError **error)
{
    g_autoptr(Outcome) failed = NULL;
    if (!hold_find(db, feed, &failed, error))
        return false;
    if (!failed || name_equal(failed->file_name, file_name))
        return true;
    g_autofree char *reason = hold_describe(failed);
    return error_set(error, FAULT_REFUSED, "%s is %s", feed->name, reason);
}

bool hold_update(Db *db, const Feed *feed, const StatusRow *rows, size_t count, GError **error)
{
    for (const StatusRow *row = rows; feed->hold_on_failure && row < rows + count; row++) {
        Params params = PARAMS(feed->name, PARAM_INT(row->outcome->id), row->keys->name_key);
        if (row->claim_id && !rows_discard(db_query_often(db, SQL_UPDATE_HOLD, params, error)))
            return false;
    }
    return true;
}

bool hold_dismiss(Db *db, const Outcome *file, GError **error)
{
    if (file->status != STATUS_FAILED)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " is %s; only a failed file can be dismissed", file->id,
                         status_name(file->status));
    bool done = schema_ensure(db, error) && db_begin(db, error) &&
                rows_discard(db_query(db, SQL_DISMISS, PARAMS(PARAM_INT(file->id)), error));
    return db_end(db, done, error);
}

static gboolean has_id(const void *outcome, const void *id)
{
    return ((const Outcome *)outcome)->id == *(const int64_t *)id;
}

bool hold_drop_dismissed(Db *db, const char *feed, GPtrArray *failed, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_FIND_DISMISSED, PARAMS(feed), error);
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        int64_t id = rows_int(rows, row, "id");
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(failed, &id, has_id, &index))
            g_ptr_array_remove_index(failed, index);
    }
    return rows != NULL;
}
