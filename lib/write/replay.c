#include "write/replay.h"

#include "db/refusal.h"
#include "write/merge.h"
#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"
#include "write/violations.h"

#define MAX_REFUSED_ROWS 5000

typedef struct {
    const Chunk *chunk;
    ReplayScope scope;
    GPtrArray *indexes;     /* of UniqueIndex, on which rows may clash */
    Violations *violations; /* or NULL */
} Request;

static bool updates_rows(const Writer *writer)
{
    return target_rules(writer->mapping->target)->updates || writer->updates_in_place;
}

static bool has_whole_key(const Writer *writer, char *const *columns)
{
    for (size_t i = 0; i < writer->plan->key_count; i++)
        if (!g_strv_contains((const char *const *)columns,
                             writer->plan->sources[i].binding->column->name))
            return false;
    return writer->plan->key_count > 0;
}

/* Rules and Citus allow too little in such a loop. A view has no ctid, so that without an index
 * each update would cost a scan. */
static bool is_possible(const Writer *writer)
{
    const Table *table = writer->table;
    if (table->has_rules || table->is_distributed)
        return false;
    bool finds_rows = !table->is_view || !updates_rows(writer);
    for (guint i = 0; !finds_rows && i < writer->unique_keys->len; i++)
        finds_rows = has_whole_key(writer, ((UniqueKey *)writer->unique_keys->pdata[i])->columns);
    return finds_rows;
}

/* The query */

/* The rows of one key have one owner, and are replayed together or not at all. */
static char *suspects_sql(const Writer *writer, const Request *request)
{
    const GPtrArray *indexes = request->indexes;
    bool keyed = writer_uses(writer, USE_KEY);
    g_autofree char *owner =
        STATEMENT(writer, keyed ? "hash_record_extended(ROW({key: v$n}), 0)" : "line");
    g_autofree char *stored_owner =
        STATEMENT(writer, keyed ? "hash_record_extended(ROW({key: t.$column::$base}), 0)" : "0");
    GString *sql = g_string_new(NULL);
    g_string_append_printf(sql, "(%s IN (", owner);
    for (guint i = 0; i < indexes->len; i++) {
        const UniqueIndex *index = indexes->pdata[i];
        g_autofree char *owners = STATEMENT(writer, SQL_CLASHING_OWNERS, "owner", owner,
                                            "stored_owner", stored_owner, "values", index->values,
                                            "names", index->names, "predicate", index->predicate);
        g_string_append_printf(sql, "%s(%s)", i ? " UNION ALL " : "", owners);
    }
    if (request->violations) {
        g_autofree char *violations = violations_sql(request->violations);
        g_autofree char *owners =
            STATEMENT(writer, SQL_VIOLATING_OWNERS, "owner", owner, "violations", violations);
        g_string_append_printf(sql, "%s(%s)", indexes->len ? " UNION ALL " : "", owners);
    }
    return g_string_free(g_string_append(sql, ")) IS TRUE"), FALSE);
}

static const char *place_sql(const Writer *writer)
{
    return writer->table->is_view ? "'(0,1)'::tid" : "t.ctid";
}

static char *matched_sql(const Writer *writer, const Chunk *chunk)
{
    g_autoptr(GString) lines = g_string_new("{");
    for (size_t row = 0; row < chunk->count; row++)
        g_string_append_printf(lines, "%s%s", row ? "," : "",
                               PARAM_INT(chunk_row(chunk, row)->place));
    return STATEMENT(writer, SQL_MATCHED_LINES, "lines", g_string_append_c(lines, '}')->str);
}

static char *places_sql(const Writer *writer, const Chunk *chunk)
{
    if (!writer_uses(writer, USE_KEY))
        return g_strdup("SELECT 0 AS line, NULL::tid AS place WHERE false");
    g_autofree char *matched = writer->updates_in_place ? matched_sql(writer, chunk) : g_strdup("");
    return STATEMENT(writer, SQL_REPLAY_PLACES, "place", place_sql(writer), "if_matched", matched);
}

static char *write_row_sql(const Writer *writer)
{
    g_autofree char *insert = STATEMENT(writer, SQL_REPLAY_INSERT);
    if (!writer_uses(writer, USE_KEY))
        return g_strconcat(insert, ";", NULL);

    g_autofree char *set = updates_rows(writer) ? merge_assignments(writer) : NULL;
    g_autofree char *update = STATEMENT(writer, set ? SQL_REPLAY_UPDATE : "NULL;", "set",
                                        set ? set : "", "place", place_sql(writer));
    return STATEMENT(writer, SQL_REPLAY_KEYED_ROW, "place", place_sql(writer), "insert", insert,
                     "update", update);
}

static char *replay_sql(const Writer *writer, const void *context)
{
    const Request *request = context;
    g_autofree char *write = write_row_sql(writer);
    g_autofree char *key_is_stored =
        STATEMENT(writer, writer->plan->key_count && writer->has_arbiter
                              ? "EXISTS (SELECT FROM {table} AS t WHERE {same_key})"
                              : "false");
    g_autofree char *code =
        STATEMENT(writer, SQL_REPLAY_BODY, "write", write, "key_is_stored", key_is_stored, "count",
                  PARAM_INT((int64_t)request->chunk->count), "most", PARAM_INT(MAX_REFUSED_ROWS));
    g_autoptr(GString) body = g_string_new(code);
    g_string_replace(body, "\\", "\\\\", 0);
    g_string_replace(body, "'", "''", 0);

    g_autofree char *chosen =
        request->scope == REPLAY_SUSPECTS ? suspects_sql(writer, request) : NULL;
    g_autofree char *identity = STATEMENT(writer, writer->plan->key_count ? "{key: v$n}" : "line");
    g_autofree char *places = places_sql(writer, request->chunk);
    return STATEMENT(writer, SQL_REPLAY, "chosen", chosen ? chosen : "true", "identity", identity,
                     "places", places, "body", body->str);
}

/* The answer */

static void refused_row_clear(void *pointer)
{
    RefusedRow *row = pointer;
    g_free(row->column);
    g_free(row->reason);
}

void replay_clear(Replay *replay)
{
    g_clear_pointer(&replay->refused, g_array_unref);
}

static bool read_refusals(Writer *writer, const Rows *rows, Replay *replay, GError **error)
{
    guint count = (guint)rows_count(rows);
    replay->refused = g_array_new(FALSE, TRUE, sizeof(RefusedRow));
    g_array_set_clear_func(replay->refused, refused_row_clear);
    g_array_set_size(replay->refused, count);
    if (count == MAX_REFUSED_ROWS)
        replay->end = (size_t)rows_int(rows, count - 1, "line");

    g_autofree bool *is_bad = g_new0(bool, replay->end + 1); /* by line */
    for (guint i = count; i-- > 0;) {
        size_t line = (size_t)rows_int(rows, i, "line");
        size_t following = (size_t)rows_int(rows, i, "following");
        RefusedRow *refused = &g_array_index(replay->refused, RefusedRow, i);
        *refused = (RefusedRow){
            .row = line - 1,
            .is_superseded =
                updates_rows(writer) && following && following <= replay->end && !is_bad[following],
            .of_foreign_key = g_str_equal(rows_text(rows, i, "state"), FOREIGN_KEY_VIOLATION),
            .reason = g_strdup(rows_text(rows, i, "reason")),
        };
        is_bad[line] = !refused->is_superseded;
        RefusalNames names = {rows_text(rows, i, "schema_name"), rows_text(rows, i, "table_name"),
                              rows_text(rows, i, "column_name"),
                              rows_text(rows, i, "constraint_name"),
                              rows_text(rows, i, "domain_name")};
        if (!refusal_column_by_names(writer->db, &names, writer->table->name, &refused->column,
                                     error))
            return false;
    }
    return true;
}

static GPtrArray *indexes_that_may_clash(Writer *writer, GError **error)
{
    GPtrArray *indexes = constraints_unique_indexes(writer->db, writer->table, error);
    for (guint i = indexes ? indexes->len : 0; i-- > 0;) {
        const UniqueIndex *index = indexes->pdata[i];
        if (!writer_fills(writer, index->columns) || has_whole_key(writer, index->whole_columns))
            g_ptr_array_remove_index(indexes, i);
    }
    return indexes;
}

bool replay_run(Writer *writer, ReplayScope scope, const Chunk *chunk, size_t from, Replay *replay,
                GError **error)
{
    *replay = (Replay){.chunk = chunk, .end = chunk->count};
    if (!is_possible(writer))
        return true;
    g_autoptr(GPtrArray) indexes = NULL;
    g_autoptr(Violations) violations = NULL;
    if (scope == REPLAY_SUSPECTS) {
        if (!(indexes = indexes_that_may_clash(writer, error)) ||
            (writer->table->may_withhold && !violations_open(writer, &violations, error)))
            return false;
        if (indexes->len == 0 && !violations)
            return true;
    }

    Request request = {chunk, scope, indexes, violations};
    g_autoptr(Rows) rows = NULL;
    return stage_inspect(writer, chunk, from, replay_sql, &request, &rows, error) &&
           (!rows || read_refusals(writer, rows, replay, error));
}

bool replay_confirm(Writer *writer, const Replay *replay, GError **error)
{
    g_auto(Chunk) bad = {0};
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (guint i = 0; i < replay->refused->len; i++) {
        const RefusedRow *refused = &g_array_index(replay->refused, RefusedRow, i);
        if (refused->is_superseded)
            continue;
        chunk_copy_rows(&bad, replay->chunk, refused->row, refused->row + 1);
        g_ptr_array_add(reasons, refused->reason);
    }

    g_auto(Replay) again = {0};
    if (bad.count && !replay_run(writer, REPLAY_ALL, &bad, 0, &again, error))
        return false;
    bool confirmed = (again.refused ? again.refused->len : 0) == bad.count;
    for (guint i = 0; confirmed && i < bad.count; i++)
        confirmed =
            g_str_equal(g_array_index(again.refused, RefusedRow, i).reason, reasons->pdata[i]);
    return confirmed ||
           error_fail(error, FAILURE_DATABASE_REFUSED, "a trigger makes rows depend on each other");
}
