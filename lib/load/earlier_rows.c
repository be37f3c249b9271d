#include "load/earlier_rows.h"

#include "db/arrays.h"
#include "load/sql.h"

#include <inttypes.h>

static Rows *read_marks(const LoadContext *context, const char *earlier_marks, GError **error)
{
    g_autoptr(Arrays) oids = arrays_new(context->db, 1);
    for (size_t i = 0; i < context->feed->target_count; i++)
        arrays_add_int(oids, context->writers[i].table->oid);
    return db_query(context->db, SQL_REMOVALS, PARAMS(arrays_finish(oids).values[0], earlier_marks),
                    error);
}

/* False too where the role may not see every row. */
static bool check_all_empty(const LoadContext *context, bool *empty, GError **error)
{
    *empty = true;
    for (size_t i = 0; *empty && i < context->feed->target_count; i++) {
        const Table *table = context->writers[i].table;
        *empty = table->privileges & MAY_SELECT && !table->needs_insert;
        g_autofree char *sql = g_strdup_printf("SELECT FROM %s LIMIT 1", table->name);
        g_autoptr(Rows) rows = *empty ? db_run(context->db, sql, error) : NULL;
        if (*empty && !rows)
            return false;
        *empty = *empty && rows_count(rows) == 0;
    }
    return true;
}

static bool load_whole_or_fail(const LoadContext *context, FileLoad *file, GError **error)
{
    Lineage *lineage = &file->lineage;
    /* An `after_sql` may have passed the earlier rows on, and would do so again. */
    bool whole = file->delivery->force;
    if (!whole && !lineage->mends_id && !context->feed->after_sql &&
        !check_all_empty(context, &whole, error))
        return false;
    if (whole) {
        lineage->continues_id = 0;
        g_clear_pointer(&file->skip, g_free);
        return true;
    }
    return error_fail(error, FAILURE_EARLIER_ROWS,
                      "it adds to file %" PRId64 ", but `before_sql` deletes rows from the table, "
                      "which may be that file's. `pgchute retry --force` runs `before_sql` and "
                      "loads all of this file",
                      lineage->mends_id ? lineage->mends_id : lineage->continues_id);
}

Rows *earlier_rows_mark(const LoadContext *context, GError **error)
{
    return read_marks(context, NULL, error);
}

bool earlier_rows_check(const LoadContext *context, FileLoad *file, const Rows *mark,
                        GError **error)
{
    g_autoptr(Rows) now = read_marks(context, rows_text(mark, 0, "marks"), error);
    return now && (rows_bool(now, 0, "kept") || load_whole_or_fail(context, file, error));
}
