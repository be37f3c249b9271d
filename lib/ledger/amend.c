#include "ledger/amend.h"

#include "ledger/fingerprint.h"
#include "ledger/sql.h"

bool amend_forget_move(Db *db, int64_t id, GError **error)
{
    return rows_discard(db_query(db, SQL_FORGET_MOVE, PARAMS(PARAM_INT(id)), error));
}

bool amend_lock_keys(Db *db, const char *feed, const FileKeys *keys, GError **error)
{
    int64_t id = 0;
    bool has_parts = false;
    return status_lock(db, feed, &keys, 1, &id, &has_parts, error) &&
           (id || error_set(error, FAULT_BUSY, "another load has this name or content"));
}

bool amend_lock_file(Db *db, const char *feed, int64_t id, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_FILE_KEYS, PARAMS(PARAM_INT(id)), error);
    if (!rows)
        return false;
    if (rows_count(rows) == 0)
        return error_set(error, FAULT_REFUSED, "pgchute did not write this file's status row");

    g_autofree char *name = status_original(rows, 0, "file_name", "name_bytes");
    Fingerprint file = {.keys.content_key = rows_int(rows, 0, "content_key")};
    fingerprint_name(&file, name);
    return amend_lock_keys(db, feed, &file.keys, error);
}

bool amend_find_dependant(Db *db, const Outcome *file, int64_t *id, GError **error)
{
    g_autoptr(Rows) rows =
        db_query(db, SQL_FIND_DEPENDANT, PARAMS(file->feed, PARAM_INT(file->finished_usec)), error);
    *id = rows ? rows_int(rows, 0, "id") : 0;
    return rows != NULL;
}

bool amend_mark_undone(Db *db, int64_t id, int64_t rows_deleted, GError **error)
{
    return rows_discard(
        db_query(db, SQL_MARK_UNDONE, PARAMS(PARAM_INT(id), PARAM_INT(rows_deleted)), error));
}

bool amend_new_ids(Db *db, int64_t *ids, size_t count, GError **error)
{
    g_autoptr(Rows) rows =
        db_query(db, SQL_NEW_IDS, PARAMS(db_quoted_schema(db), PARAM_INT((int64_t)count)), error);
    for (size_t i = 0; rows && i < count; i++)
        ids[i] = rows_int(rows, i, "id");
    return rows != NULL;
}
