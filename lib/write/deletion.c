/*
 * replace                DELETE all
 *   with replace_by      read ahead > the values in those columns > DELETE the rows with them
 *   when referred to     read ahead > the keys > DELETE the rows whose keys are not among them
 * delete_when            read ahead > each key's last row > DELETE where that says so
 */
#include "write/deletion.h"

#include "base/fd.h"
#include "format/open.h"
#include "mapping/converter.h"
#include "write/cascade.h"
#include "write/route.h"
#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"

#include <inttypes.h>

#define SHRINK_FROM_ROWS 100
#define MAX_SEEN_SCOPES 100000
#define STOP_CHECK_ROWS 4096

/* Reading ahead */

/* Makes NULL of all values in the tuple at `start` but those that are noted. */
static void keep_only_noted(const Writer *writer, Buffer *tuples, size_t start)
{
    size_t from = start + sizeof(uint16_t);
    tuples->length = from;
    for (size_t i = 0; i < writer->plan->count; i++) {
        uint32_t length = 0;
        memcpy(&length, tuples->data + from, sizeof length);
        size_t size = sizeof length + (length == UINT32_MAX ? 0 : be32toh(length));
        if (writer->uses[i] & USE_NOTED) {
            memmove(tuples->data + tuples->length, tuples->data + from, size);
            tuples->length += size;
        } else {
            memset(tuples->data + tuples->length, 0xff, sizeof length);
            tuples->length += sizeof length;
        }
        from += size;
    }
}

/* How little of the file the server needs to see. */
typedef enum {
    SEND_WHOLE_ROWS,
    SEND_KEYS,
    SEND_NEW_SCOPES,
    SEND_FIRST_SCOPE,
} Excerpt;

static Excerpt choose_excerpt(const Writer *writer)
{
    const Target *target = writer->mapping->target;
    bool varies = false;
    for (size_t i = 0; i < writer->plan->count; i++) {
        const ColumnSettings *settings = writer->plan->sources[i].binding->settings;
        if (writer->uses[i] & USE_NOTED && settings->sql)
            return SEND_WHOLE_ROWS;
        varies |= writer->uses[i] & USE_SCOPE && !settings->from_name;
    }
    if (target->where || target->delete_when)
        return SEND_WHOLE_ROWS;
    if (writer_uses(writer, USE_KEY))
        return SEND_KEYS;
    return varies ? SEND_NEW_SCOPES : SEND_FIRST_SCOPE;
}

/* Bad rows are reported when the file is read for its insertion. */
static bool ignore_row(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const BadRow *row,
                       G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool is_new(GHashTable *seen, const Buffer *tuples, size_t start)
{
    g_autoptr(GBytes) tuple = g_bytes_new_static(tuples->data + start, tuples->length - start);
    if (g_hash_table_contains(seen, tuple))
        return false;
    if (g_hash_table_size(seen) == MAX_SEEN_SCOPES)
        g_hash_table_remove_all(seen);
    return g_hash_table_add(seen, g_bytes_new(tuples->data + start, tuples->length - start));
}

static bool send_excerpt(Route *route, Reader *reader, Converter *converter, GError **error)
{
    const Writer *writer = route->writer;
    Excerpt excerpt = choose_excerpt(writer);
    Buffer *tuples = &route->chunk.tuples;
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Record record;
    ReadStep step = READ_RECORD;
    while ((excerpt != SEND_FIRST_SCOPE || g_hash_table_size(seen) == 0) &&
           (step = reader_next(reader, &record, error)) == READ_RECORD) {
        size_t start = tuples->length;
        RowProblem problem = {0};
        RowResult result = converter_put(converter, &record, tuples, &problem, error);
        g_free(problem.reason);
        if (result == ROW_ERROR ||
            (record.ordinal % STOP_CHECK_ROWS == 0 && !fd_check_stop(writer->stop_fd, error)))
            return false;
        if (result == ROW_GOOD && excerpt != SEND_WHOLE_ROWS)
            keep_only_noted(writer, tuples, start);
        if (result != ROW_GOOD || (excerpt >= SEND_NEW_SCOPES && !is_new(seen, tuples, start)))
            tuples->length = start;
        else if (!route_add(route, &record, start, error))
            return false;
    }
    return step != READ_ERROR && route_finish(route, error);
}

/* Fills pgchute_keys from the file's good rows. */
static bool collect_keys(Writer *writer, const Input *input, Reader *reader, const Outcome *file,
                         GError **error)
{
    /* What the converter has to say, it says again at the second reading. */
    Outcome unheard = *file;
    unheard.notes = NULL;
    g_autoptr(Converter) converter =
        converter_new(writer->mapping, writer->plan, input, reader, &unheard, error);
    writer->collects_keys = true;
    g_autoptr(Route) route = converter && stage_forget_keys(writer, error)
                                 ? route_new(writer, ignore_row, NULL, error)
                                 : NULL;
    writer->has_keys = route && send_excerpt(route, reader, converter, error);
    writer->collects_keys = false;
    g_free(unheard.notes);
    return writer->has_keys;
}

/* Leaves *reader NULL for a file with no text at all, which has no header to plan by. */
static bool open_planned(Writer *writer, const Input *input, Reader **reader, GError **error)
{
    *reader = reader_open(input, &writer->mapping->read, error);
    if (!*reader)
        return false;
    if (writer->mapping->target->dialect.header && !reader_layout(*reader)->header)
        g_clear_pointer(reader, reader_free);
    return !*reader || writer_plan(writer, reader_layout(*reader), error);
}

bool deletion_read_ahead(Writer *writer, const Input *input, const Outcome *file, GError **error)
{
    g_autoptr(Reader) reader = NULL;
    return open_planned(writer, input, &reader, error) &&
           (!reader || collect_keys(writer, input, reader, file, error));
}

bool deletion_list_scopes(Writer *writer, char **keys, GError **error)
{
    *keys = NULL;
    if (!writer->has_keys)
        return true;
    g_autofree char *columns = STATEMENT(writer, "{table} {scope: $column}");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, columns, -1);
    g_autofree char *name = g_strconcat("'", digest, "'", NULL);
    g_autoptr(Rows) rows =
        writer_query(writer, STATEMENT(writer, SQL_LIST_SCOPES, "name", name), error);
    *keys = rows ? g_strdup(rows_text(rows, 0, "keys")) : NULL;
    return rows != NULL;
}

/* Deleting */

/* Sets *refused, and leaves all as it was, if a constraint stands in the way. */
static bool try_deleting(Writer *writer, char *sql, bool *refused, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *statement = sql;
    if (!writer_execute(writer, g_strdup(BEGIN_SAVEPOINT), NULL, error))
        return false;
    *refused = !writer_execute(writer, g_steal_pointer(&statement), &writer->rows_deleted, &cause);
    if (*refused && !error_is(cause, FAULT_FILE))
        return error_pass(error, &cause);
    return db_execute(writer->db, *refused ? UNDO_SAVEPOINT : KEEP_SAVEPOINT, error);
}

static bool key_may_be_null(const Writer *writer)
{
    for (size_t i = 0; i < writer->plan->count; i++)
        if (writer->uses[i] & USE_KEY && !writer->plan->sources[i].binding->column->not_null)
            return true;
    return false;
}

/* `nulls` has a digit for each column of `replace_by`, which is 1 where the rows meant have NULL.
 * IS NOT DISTINCT FROM would say as much for all at once, but can use no index and no hash. With
 * `kept`, only the rows are meant whose value of that key the file has. */
static char *scope_statement(const Writer *writer, const char *template, const char *nulls,
                             const UniqueKey *kept)
{
    g_autoptr(GString) having = g_string_new("true");
    g_autoptr(GString) in_scope = g_string_new("true");
    for (size_t i = 0; i < writer->plan->count; i++) {
        const Column *column = writer->plan->sources[i].binding->column;
        if (kept && g_strv_contains((const char *const *)kept->columns, column->name))
            statement_append_equal(g_string_append(in_scope, " AND "), writer, i, "kept");
        if (!(writer->uses[i] & USE_SCOPE))
            continue;
        bool is_null = *nulls++ == '1';
        g_string_append_printf(having, " AND v%zu IS %sDISTINCT FROM NULL", i,
                               is_null ? "NOT " : "");
        g_string_append(in_scope, " AND ");
        if (is_null)
            g_string_append_printf(in_scope, "t.%s IS NOT DISTINCT FROM NULL", column->quoted);
        else
            statement_append_equal(in_scope, writer, i, "scope");
    }
    g_autofree char *join = STATEMENT(writer, kept ? ", {noted_rows} AS kept" : "");
    g_autofree char *scope = STATEMENT(writer,
                                       writer_uses(writer, USE_SCOPE)
                                           ? "(SELECT DISTINCT {scope: v$n} FROM {noted_rows} AS "
                                             "noted WHERE {having}) AS scope{join}"
                                           : "(SELECT) AS scope{join}",
                                       "having", having->str, "join", join);
    return STATEMENT(writer, template, "scope", scope, "in_scope", in_scope->str);
}

/* Runs the statement for each of `patterns`, and adds the rows that it met to *total. */
static bool change_scopes(Writer *writer, const Rows *patterns, const char *template,
                          const UniqueKey *kept, int64_t *total, GError **error)
{
    for (size_t i = 0; i < rows_count(patterns); i++) {
        int64_t count = 0;
        char *sql = scope_statement(writer, template, rows_text(patterns, i, "nulls"), kept);
        if (!writer_execute(writer, sql, &count, error))
            return false;
        *total += count;
    }
    return true;
}

static bool delete_unmatched(Writer *writer, const Rows *patterns, const UniqueKey *kept,
                             GError **error)
{
    int64_t *deleted = &writer->rows_deleted;
    return change_scopes(writer, patterns, SQL_DELETE_UNMATCHED, kept, deleted, error) &&
           (!key_may_be_null(writer) ||
            change_scopes(writer, patterns, SQL_DELETE_KEYLESS, kept, deleted, error));
}

/* Whether deletions cascade from the key, and the file has it but is not matched by it. */
static bool is_second_key(const Writer *writer, const UniqueKey *key)
{
    bool differs = false;
    for (size_t i = 0; i < writer->plan->count; i++)
        differs |= !(writer->uses[i] & USE_KEY) !=
                   !g_strv_contains((const char *const *)key->columns,
                                    writer->plan->sources[i].binding->column->name);
    return differs && writer_key_references(writer, key) == REFERENCES_CASCADE &&
           writer_fills(writer, key->columns);
}

/* A row that is gone by one key may live on by another, and nothing says which to believe. */
static bool check_second_key(Writer *writer, const Rows *patterns, const UniqueKey *key,
                             GError **error)
{
    g_auto(Cascade) cascade = {0};
    int64_t before = writer->rows_deleted;
    if (!cascade_begin(&cascade, writer, key, error) ||
        !delete_unmatched(writer, patterns, key, error) ||
        !cascade_end(&cascade, writer, writer->rows_deleted - before, error))
        return false;
    g_autofree char *columns = g_strjoinv(", ", key->columns);
    g_autofree char *matched = STATEMENT(writer, "{key:$column}");
    return !cascade.rows ||
           error_fail(
               error, FAILURE_CASCADE,
               "the file has a stored value of (%s) with another value of (%s), and deleting "
               "the stored row would change the rows of %s that refer to it. If it is the "
               "same row, update its key in %s and retry. If those rows should go, use "
               "`pgchute retry --force`",
               columns, matched, cascade.table, writer->table->name);
}

static bool delete_replaced(Writer *writer, bool force, GError **error)
{
    g_autoptr(Rows) patterns = writer_query(writer, STATEMENT(writer, SQL_NULL_PATTERNS), error);
    if (!patterns)
        return false;
    if (!writer->updates_in_place)
        return change_scopes(writer, patterns, SQL_DELETE_SCOPE, NULL, &writer->rows_deleted,
                             error);

    if (!writer_execute(writer, STATEMENT(writer, SQL_CREATE_MATCHED), NULL, error) ||
        !change_scopes(writer, patterns, SQL_MATCH_SCOPE, NULL, &writer->rows_left, error))
        return false;
    for (guint i = 0; !force && i < writer->unique_keys->len; i++) {
        const UniqueKey *key = writer->unique_keys->pdata[i];
        if (is_second_key(writer, key) && !check_second_key(writer, patterns, key, error))
            return false;
    }
    return delete_unmatched(writer, patterns, NULL, error) &&
           writer_execute(writer, STATEMENT(writer, "ANALYZE {matched}"), NULL, error);
}

static bool delete_by_file(Writer *writer, const Input *input, const Outcome *file, bool force,
                           GError **error)
{
    const Target *target = writer->mapping->target;
    g_autoptr(Reader) reader = NULL;
    if (!open_planned(writer, input, &reader, error))
        return false;
    if (!reader)
        return true;

    /* A row that a constraint will not let go is tried again, and rejected, in its turn. */
    bool refused = false;
    if (target->delete_when)
        return collect_keys(writer, input, reader, file, error) &&
               try_deleting(writer, STATEMENT(writer, SQL_DELETE_AHEAD), &refused, error);

    writer->updates_in_place = writer_uses(writer, USE_KEY);
    if (!writer->updates_in_place && !target->replace_by)
        return writer_execute(writer, STATEMENT(writer, SQL_DELETE_ALL), &writer->rows_deleted,
                              error);
    return (!writer->updates_in_place ||
            mapping_require(writer->mapping, MAY_SELECT | MAY_UPDATE | MAY_STAGE, error)) &&
           collect_keys(writer, input, reader, file, error) &&
           delete_replaced(writer, force, error);
}

static bool delete_snapshot(Writer *writer, const Input *input, const Outcome *file, bool force,
                            GError **error)
{
    const Target *target = writer->mapping->target;
    References references = writer_references(writer);
    if (target->replace_by || references == REFERENCES_CASCADE)
        return delete_by_file(writer, input, file, force, error);
    if (references == REFERENCES_NONE)
        return writer_execute(writer, STATEMENT(writer, SQL_DELETE_ALL), &writer->rows_deleted,
                              error);

    /* The rows that referred to these may be gone, as when the delivery replaces them too. */
    bool refused = false;
    return try_deleting(writer, STATEMENT(writer, SQL_DELETE_ALL), &refused, error) &&
           (!refused || delete_by_file(writer, input, file, force, error));
}

void deletion_reset(Writer *writer)
{
    writer->rows_deleted = writer->rows_left = 0;
    writer->updates_in_place = writer->has_keys = false;
}

bool deletion_run(Writer *writer, const Input *input, const Outcome *file, bool force,
                  GError **error)
{
    const Target *target = writer->mapping->target;
    if (!target_rules(target)->deletes)
        return !target->delete_when || !writer->deletes_ahead ||
               delete_by_file(writer, input, file, force, error);

    g_auto(Cascade) cascade = {0};
    if (!cascade_begin(&cascade, writer, NULL, error) ||
        !delete_snapshot(writer, input, file, force, error) ||
        (!force && !writer->updates_in_place &&
         !cascade_end(&cascade, writer, writer->rows_deleted, error)))
        return false;
    return !cascade.rows ||
           error_fail(
               error, FAILURE_CASCADE,
               "the file has no unique key of %s to say which rows stay, and deleting them "
               "all would change the rows of %s that refer to them. Load the table itself by "
               "such a key or, if those rows should go, delete them in `before_sql`",
               writer->table->name, cascade.table);
}

bool deletion_check_rejects(const Writer *writer, int64_t rejected, GError **error)
{
    if (!writer->updates_in_place || !rejected || !writer->rows_deleted ||
        writer_references(writer) != REFERENCES_CASCADE)
        return true;
    return error_fail(error, FAILURE_BAD_ROWS,
                      "the file has bad rows, which may hold keys that it seems to lack, and "
                      "deleting those from %s would change the rows that refer to them. Mend the "
                      "file and send it again",
                      writer->table->name);
}

bool deletion_check_shrink(const Writer *writer, int64_t loaded, GError **error)
{
    const Target *target = writer->mapping->target;
    int64_t deleted = writer->rows_deleted + writer->rows_left;
    double lost_percent = deleted ? 100.0 * (double)(deleted - loaded) / (double)deleted : 0;
    if (deleted < SHRINK_FROM_ROWS || lost_percent <= target->max_shrink_percent + 1e-9)
        return true;
    return error_fail(error, FAILURE_SHRINK,
                      "it would replace %" PRId64 " rows with %" PRId64
                      ", a greater loss than max_shrink = \"%g%%\" allows. If the file is whole, "
                      "load it with `pgchute retry --force`",
                      deleted, loaded, target->max_shrink_percent);
}
