#include "ledger/lineage.h"

#include "base/name.h"
#include "db/arrays.h"
#include "ledger/sql.h"

GArray *lineage_find_ancestors(Db *db, int64_t id, GError **error)
{
    g_autoptr(Rows) rows = db_query(db, SQL_FIND_ANCESTORS, PARAMS(PARAM_INT(id)), error);
    GArray *ancestors = rows ? g_array_new(FALSE, FALSE, sizeof(Ancestor)) : NULL;
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        Ancestor ancestor = {rows_int(rows, row, "id"), rows_bool(rows, row, "loaded")};
        g_array_append_val(ancestors, ancestor);
    }
    return ancestors;
}

void rejects_origin_clear(RejectsOrigin *origin)
{
    g_free(origin->file_name);
    *origin = (RejectsOrigin){0};
}

bool lineage_may_mend(const char *name)
{
    return strcasestr(name_base(name), ".rejected") != NULL;
}

bool lineage_find_origin(Db *db, const char *feed, const char *name, RejectsOrigin *origin,
                         GError **error)
{
    g_autoptr(Arrays) names = arrays_new(db, 1);
    arrays_add_text(names, name);
    g_autoptr(Rows) rows =
        db_query(db, SQL_FIND_ORIGIN, PARAMS(feed, arrays_finish(names).values[0]), error);
    rejects_origin_clear(origin);
    if (!rows || rows_count(rows) == 0)
        return rows != NULL;

    origin->id = rows_int(rows, 0, "id");
    origin->file_name = status_original(rows, 0, "file_name", "name_bytes");
    origin->rejected_usec = rows_int(rows, 0, "finished_usec");
    status_from_name(rows_text(rows, 0, "status"), &origin->status);
    return true;
}

bool lineage_find_rival(Db *db, const char *feed, int64_t id, bool mends, const char *scope_keys,
                        int64_t *rival_id, GError **error)
{
    g_autofree char *array = scope_keys ? g_strconcat("{", scope_keys, "}", NULL) : NULL;
    g_autoptr(Rows) rows =
        db_query(db, SQL_FIND_RIVAL, PARAMS(feed, PARAM_INT(id), mends ? "t" : "f", array), error);
    *rival_id = rows ? rows_int(rows, 0, "id") : 0;
    return rows != NULL;
}

GArray *lineage_find_loaded(Db *db, const Feed *feed, LoadedFilter filter, GError **error)
{
    g_autoptr(Arrays) ids = arrays_new(db, 1);
    g_autoptr(Arrays) uncounted = arrays_new(db, 1);
    for (size_t i = 0; i < filter.id_count; i++)
        arrays_add_int(ids, filter.ids[i]);
    for (size_t i = 0; filter.only_appended && i < feed->target_count; i++)
        if (!target_rules(&feed->targets[i])->accumulates)
            arrays_add_text(uncounted, feed->targets[i].table);
    g_autoptr(Rows) rows = db_query(db, SQL_FIND_LOADED,
                                    PARAMS(feed->name, arrays_finish(ids).values[0],
                                           filter.name_key, arrays_finish(uncounted).values[0]),
                                    error);
    GArray *files = rows ? g_array_new(FALSE, FALSE, sizeof(LoadedFile)) : NULL;
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        LoadedFile file = {rows_int(rows, row, "id"), rows_int(rows, row, "rows_loaded"),
                           rows_bool(rows, row, "marked"), 0};
        g_array_append_val(files, file);
    }
    return files;
}

char *loaded_file_ids(const GArray *files)
{
    GString *ids = g_string_new("{");
    for (guint i = 0; i < files->len; i++)
        g_string_append_printf(ids, i ? ",%s" : "%s",
                               PARAM_INT(g_array_index(files, LoadedFile, i).id));
    return g_string_free(g_string_append_c(ids, '}'), FALSE);
}

bool lineage_mark_replaced(Db *db, const GArray *files, GError **error)
{
    g_autofree char *ids = loaded_file_ids(files);
    return rows_discard(db_query(db, SQL_MARK_REPLACED, PARAMS(ids), error));
}
