#include "write/writer.h"

#include "write/statements.h"

/* The database's own zone may be one that we cannot follow. Then only a value that needs it fails.
 */
static bool find_zone(const Target *target, const Table *table, GHashTable *zones, Zone **zone,
                      GError **error)
{
    const char *name = target->timezone ? target->timezone : table->time_zone;
    *zone = g_hash_table_lookup(zones, name);
    if (!*zone && (*zone = zone_open(name, target->timezone ? error : NULL)))
        g_hash_table_insert(zones, g_strdup(name), *zone);
    return *zone || !target->timezone;
}

bool writer_open(Writer *writer, const Target *target, GHashTable *zones, GError **error)
{
    Zone *zone = NULL;
    writer->stream.db = writer->db;
    writer->table = catalog_open_table(writer->db, target->table, error);
    if (writer->table && (!zones || find_zone(target, writer->table, zones, &zone, error)))
        writer->mapping = mapping_new(target, writer->table, zone, error);
    return writer->mapping != NULL;
}

void writer_clear(Writer *writer)
{
    copy_stream_abandon(&writer->stream);
    g_clear_pointer(&writer->plan, plan_free);
    g_clear_pointer(&writer->copy_sql, g_free);
    g_clear_pointer(&writer->mapping, mapping_free);
    g_clear_pointer(&writer->table, table_free);
}

bool writer_yield(Writer *writer, GError **error)
{
    StageState stage = writer->stage;
    writer->stage = STAGE_ABSENT;
    return copy_stream_close(&writer->stream, error) &&
           (stage == STAGE_ABSENT || db_execute(writer->db, "DROP TABLE " STAGE, error));
}

bool writer_plan(Writer *writer, const Layout *layout, GError **error)
{
    if (writer->plan && plan_fits(writer->plan, layout))
        return true;
    if (!writer_yield(writer, error))
        return false;

    g_clear_pointer(&writer->plan, plan_free);
    g_clear_pointer(&writer->copy_sql, g_free);
    writer->plan = plan_new(writer->mapping, layout, error);
    if (writer->plan)
        writer->copy_sql = statement_copy(writer->mapping, writer->plan);
    return writer->plan != NULL;
}

/* DELETE, not TRUNCATE: until the commit, readers go on seeing the old rows. */
bool writer_delete_all(Writer *writer, GError **error)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s", writer->table->name);
    return copy_stream_close(&writer->stream, error) && db_execute(writer->db, sql, error);
}

bool writer_delete_files(Writer *writer, const char *ids, int64_t *deleted, GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("DELETE FROM %s WHERE %s = ANY ($1)", writer->table->name,
                        writer->mapping->file_id->column->quoted);
    g_autoptr(Rows) result = copy_stream_close(&writer->stream, error)
                                 ? db_query(writer->db, sql, PARAMS(ids), error)
                                 : NULL;
    if (result)
        *deleted = rows_affected(result);
    return result != NULL;
}
