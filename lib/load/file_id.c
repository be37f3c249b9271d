#include "load/file_id.h"

#include "base/text.h"
#include "write/cascade.h"

#include <inttypes.h>

static int compare_ids(const void *first, const void *second)
{
    int64_t a = ((const LoadedFile *)first)->id;
    int64_t b = ((const LoadedFile *)second)->id;
    return (a > b) - (a < b);
}

/* Runs `start`, on the rows of the files in `ids`, and then `rest`. */
static Rows *run_on_files(Writer *writer, const char *start, const char *ids, const char *rest,
                          GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("%s FROM %s WHERE %s = ANY ($1) %s", start, writer->table->name,
                        writer->mapping->file_id->column->quoted, rest);
    return copy_stream_close(&writer->stream, error) ? db_query(writer->db, sql, PARAMS(ids), error)
                                                     : NULL;
}

/* One DELETE serves all the files, since each may have to scan the table, but it gives one
 * count. */
static bool count_each(Writer *writer, const char *ids, GArray *files, int64_t *total,
                       GError **error)
{
    g_autofree char *select =
        g_strdup_printf("SELECT %s AS id, count(*)", writer->mapping->file_id->column->quoted);
    g_autoptr(Rows) rows = run_on_files(writer, select, ids, "GROUP BY 1", error);
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        guint index = 0;
        *total += rows_int(rows, row, "count");
        if (g_array_binary_search(files, &(LoadedFile){.id = rows_int(rows, row, "id")},
                                  compare_ids, &index))
            g_array_index(files, LoadedFile, index).rows_deleted += rows_int(rows, row, "count");
    }
    return rows != NULL;
}

bool file_id_delete_rows(Writer *writer, GArray *files, int64_t *deleted, char **others,
                         GError **error)
{
    g_autofree char *ids = loaded_file_ids(files);
    int64_t found = 0;
    g_auto(Cascade) cascade = {0};
    if ((files->len > 1 && !count_each(writer, ids, files, &found, error)) ||
        !cascade_begin(&cascade, writer, NULL, error))
        return false;
    g_autoptr(Rows) result = run_on_files(writer, "DELETE", ids, "", error);
    if (!result || !cascade_end(&cascade, writer, rows_affected(result), error))
        return false;
    if (cascade.rows)
        *others = g_strdup_printf("%" PRId64 " row%s of %s", cascade.rows, PLURAL(cascade.rows),
                                  cascade.table);
    int64_t count = rows_affected(result);
    *deleted += count;
    if (files->len == 1)
        g_array_index(files, LoadedFile, 0).rows_deleted += count;
    return files->len == 1 || count == found ||
           error_fail(error, FAILURE_EARLIER_ROWS,
                      "%" PRId64 " rows of %s have the `file_id` of the earlier files, but %" PRId64
                      " were deleted. Does a trigger or a policy keep them?",
                      found, writer->table->name, count);
}

/* Some rows may have been deleted since. None at all, or too many, means that the column came after
 * the load, that rows were copied, or that the status tables were started afresh. */
char *file_id_find_mismatch(const GArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const LoadedFile *file = &g_array_index(files, LoadedFile, i);
        if (file->marked)
            return g_strdup_printf("file %" PRId64 " was recorded by mark-loaded, so its rows do "
                                   "not carry its id",
                                   file->id);
        if (file->rows_deleted > file->rows_loaded || (!file->rows_deleted && file->rows_loaded))
            return g_strdup_printf("for file %" PRId64
                                   ", the number of rows that carry its id is %" PRId64
                                   ", but it loaded %" PRId64,
                                   file->id, file->rows_deleted, file->rows_loaded);
    }
    return NULL;
}
