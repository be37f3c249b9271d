#include "load/withdraw.h"

#include <inttypes.h>

static int compare_ids(const void *first, const void *second)
{
    int64_t a = ((const LoadedFile *)first)->id;
    int64_t b = ((const LoadedFile *)second)->id;
    return (a > b) - (a < b);
}

/* One DELETE serves all the files, since each may have to scan the table, but it gives one count.
 */
static bool count_each(Writer *writer, const char *ids, GArray *files, int64_t *total,
                       GError **error)
{
    const char *column = writer->mapping->file_id->column->quoted;
    g_autofree char *sql =
        g_strdup_printf("SELECT %s AS id, count(*) FROM %s WHERE %s = ANY ($1) GROUP BY 1", column,
                        writer->table->name, column);
    g_autoptr(Rows) rows = copy_stream_close(&writer->stream, error)
                               ? db_query(writer->db, sql, PARAMS(ids), error)
                               : NULL;
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        guint index = 0;
        *total += rows_int(rows, row, "count");
        if (g_array_binary_search(files, &(LoadedFile){.id = rows_int(rows, row, "id")},
                                  compare_ids, &index))
            g_array_index(files, LoadedFile, index).rows_deleted += rows_int(rows, row, "count");
    }
    return rows != NULL;
}

bool withdraw_rows(Writer *writer, GArray *files, int64_t *deleted, GError **error)
{
    g_autofree char *ids = loaded_file_ids(files);
    int64_t found = 0;
    int64_t count = 0;
    if ((files->len > 1 && !count_each(writer, ids, files, &found, error)) ||
        !writer_delete_files(writer, ids, &count, error))
        return false;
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
char *withdraw_find_mismatch(const GArray *files)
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
