#include "write/cascade.h"

#include "write/sql.h"

void cascade_clear(Cascade *cascade)
{
    g_free(cascade->columns);
    g_clear_pointer(&cascade->reached, rows_free);
    g_free(cascade->before);
}

static const char *name_reached(const Rows *reached, size_t row, const Writer *writer)
{
    const char *other = rows_text(reached, row, "name");
    return other ? other : writer->table->name;
}

static Rows *list_reached(const Cascade *cascade, Writer *writer, GError **error)
{
    if (!copy_stream_close(&writer->stream, error) || !writer_list_tables_beneath(writer, error))
        return NULL;
    return db_query_often(writer->db, SQL_COUNT_CASCADES,
                          PARAMS(writer->tables_beneath, cascade->columns), error);
}

/* Gives a number that rises with each row that is deleted or changed. The server's own counters
 * miss what Citus's workers do, and stand still without track_counts. Then the rows are counted. */
static bool count_changes(Writer *writer, const Rows *reached, size_t row, int64_t *changes,
                          GError **error)
{
    *changes = rows_int(reached, row, "changes");
    bool is_distributed = writer->table->is_distributed;
    if (!is_distributed && rows_bool(reached, row, "is_tracked"))
        return true;
    Params params = PARAMS(writer->tables_beneath, name_reached(reached, row, writer));
    g_autoptr(Rows) query = db_query(writer->db, SQL_COUNT_REFERRING, params, error);
    g_autoptr(Rows) left = query && (!is_distributed || db_prepare_citus(writer->db, true, error))
                               ? db_run(writer->db, rows_text(query, 0, "sql"), error)
                               : NULL;
    *changes = left ? -rows_int(left, 0, "rows") : 0;
    return left != NULL;
}

bool cascade_begin(Cascade *cascade, Writer *writer, const UniqueKey *key, GError **error)
{
    cascade->columns = key ? g_strjoinv("\1", key->columns) : NULL;
    if (!(cascade->reached = list_reached(cascade, writer, error)))
        return false;
    cascade->before = g_new(int64_t, rows_count(cascade->reached));
    for (size_t i = 0; i < rows_count(cascade->reached); i++)
        if (!count_changes(writer, cascade->reached, i, &cascade->before[i], error))
            return false;
    return true;
}

bool cascade_end(Cascade *cascade, Writer *writer, int64_t deleted, GError **error)
{
    const Rows *reached = cascade->reached;
    if (rows_count(reached) == 0)
        return true;
    g_autoptr(Rows) after = list_reached(cascade, writer, error);
    for (size_t i = 0; after && !cascade->rows && i < MIN(rows_count(reached), rows_count(after));
         i++) {
        int64_t changes = 0;
        if (!count_changes(writer, after, i, &changes, error))
            return false;
        bool is_own = !rows_text(reached, i, "name");
        cascade->rows = MAX(0, changes - cascade->before[i] - (is_own ? deleted : 0));
        cascade->table = name_reached(reached, i, writer);
    }
    return after != NULL;
}
