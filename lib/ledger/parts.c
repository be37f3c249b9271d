#include "ledger/parts.h"

#include "db/arrays.h"
#include "ledger/schema.h"
#include "ledger/sql.h"

void partly_loaded_free(PartlyLoaded *file)
{
    g_free(file->feed);
    g_free(file->file_name);
    g_free(file);
}

static bool insert_parts(Db *db, const Outcome *file, const FileKeys *keys, int64_t table_oid,
                         const PartRule *rule, GError **error)
{
    g_autoptr(Arrays) name = arrays_new(db, 1);
    arrays_add_text(name, file->file_name);
    Params params = PARAMS(
        PARAM_INT(file->id), file->feed, arrays_finish(name).values[0], keys->name_key,
        PARAM_INT(keys->content_key), PARAM_INT(file->started_usec), PARAM_INT(rule->part_count),
        PARAM_INT(rule->first_place), PARAM_INT(rule->block_places), PARAM_INT(table_oid));
    return rows_discard(db_query(db, SQL_ANNOUNCE_PARTS, params, error));
}

bool parts_announce(Db *db, const Outcome *file, const FileKeys *keys, int64_t table_oid,
                    const PartRule *rule, GError **error)
{
    bool announced = db_begin(db, error) && insert_parts(db, file, keys, table_oid, rule, error);
    return db_end(db, announced, error);
}

bool parts_record(Db *db, const Outcome *file, unsigned part, int64_t rows_sent,
                  int64_t rows_loaded, GError **error)
{
    Params params = PARAMS(PARAM_INT(file->id), PARAM_INT(part), file->sha256, PARAM_INT(rows_sent),
                           PARAM_INT(rows_loaded));
    g_autoptr(Rows) rows = db_query(db, SQL_RECORD_PART, params, error);
    return rows && (rows_affected(rows) == 1 ||
                    error_set(error, FAULT_PASSING, "another load has taken this file over"));
}

bool parts_forget(Db *db, int64_t id, GError **error)
{
    return rows_discard(db_query(db, SQL_FORGET_PARTS, PARAMS(PARAM_INT(id)), error));
}

static PartlyLoaded *partly_loaded_of(const Rows *rows, size_t row)
{
    PartlyLoaded *file = g_new0(PartlyLoaded, 1);
    file->id = rows_int(rows, row, "file_id");
    file->feed = g_strdup(rows_text(rows, row, "feed"));
    file->file_name = g_strdup(rows_text(rows, row, "file_name"));
    return file;
}

bool parts_take(Db *db, const char *feed, const FileKeys *keys, PartlyLoaded **found,
                GError **error)
{
    g_autoptr(Rows) rows = db_query(
        db, SQL_TAKE_PARTS, PARAMS(feed, keys->name_key, PARAM_INT(keys->content_key)), error);
    *found = NULL;
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;

    /* Two files are found only by a third that has the name of one and the content of the other.
     * Whichever it is given, it will not finish it. */
    PartlyLoaded *file = *found = partly_loaded_of(rows, 0);
    file->same_name = rows_bool(rows, 0, "same_name");
    g_strlcpy(file->sha256, rows_text(rows, 0, "sha256"), sizeof file->sha256);
    file->table_oid = rows_int(rows, 0, "table_oid");
    file->started_usec = rows_int(rows, 0, "started_usec");
    file->rule = (PartRule){rows_int(rows, 0, "first_place"), rows_int(rows, 0, "block_places"),
                            (unsigned)rows_int(rows, 0, "part_count")};
    for (size_t row = 0; row < rows_count(rows); row++) {
        file->committed |= (uint64_t)1 << rows_int(rows, row, "part");
        file->rows_sent += rows_int(rows, row, "rows_sent");
        file->rows_loaded += rows_int(rows, row, "rows_loaded");
    }
    return true;
}

GPtrArray *parts_list(Db *db, GError **error)
{
    int64_t version = 0;
    g_autoptr(Rows) rows = NULL;
    if (!schema_check(db, &version, error) ||
        (version >= 2 && !(rows = db_query(db, SQL_LIST_PARTS, NO_PARAMS, error))))
        return NULL;

    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)partly_loaded_free);
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        PartlyLoaded *file = partly_loaded_of(rows, row);
        file->rows_loaded = rows_int(rows, row, "rows_loaded");
        g_ptr_array_add(files, file);
    }
    return files;
}
