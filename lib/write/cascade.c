#include "write/cascade.h"

#include "write/sql.h"

void cascade_clear(Cascade *cascade)
{
    g_free(cascade->columns);
    g_clear_pointer(&cascade->before, rows_free);
}

static Rows *count_changes(const Cascade *cascade, Writer *writer, GError **error)
{
    if (!copy_stream_close(&writer->stream, error) || !writer_list_tables_beneath(writer, error))
        return NULL;
    return db_query_often(writer->db, SQL_COUNT_CASCADES,
                          PARAMS(writer->tables_beneath, cascade->columns), error);
}

bool cascade_begin(Cascade *cascade, Writer *writer, const UniqueKey *key, GError **error)
{
    cascade->columns = key ? g_strjoinv("\1", key->columns) : NULL;
    cascade->before = count_changes(cascade, writer, error);
    return cascade->before != NULL;
}

bool cascade_end(Cascade *cascade, Writer *writer, int64_t deleted, GError **error)
{
    const Rows *before = cascade->before;
    if (rows_count(before) == 0)
        return true;
    g_autoptr(Rows) after = count_changes(cascade, writer, error);
    for (size_t i = 0; after && !cascade->rows && i < MIN(rows_count(before), rows_count(after));
         i++) {
        const char *other = rows_text(before, i, "name");
        int64_t changes = rows_int(after, i, "changes") - rows_int(before, i, "changes");
        cascade->rows = MAX(0, other ? changes : changes - deleted);
        cascade->table = other ? other : writer->table->name;
    }
    return after != NULL;
}
