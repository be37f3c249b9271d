#include "write/stage.h"

#include "db/refusal.h"
#include "write/statements.h"

/* Below this the planner's guess from the stage's size is good enough. */
#define ANALYZE_FROM_ROWS 20000

static const char COPY_TO_STAGE[] = "COPY " STAGE " FROM STDIN (FORMAT binary)";

/* Takes over `sql`. */
static Rows *run(Writer *writer, char *sql, GError **error)
{
    g_autofree char *statement = sql;
    return copy_stream_close(&writer->stream, error) ? db_run(writer->db, statement, error) : NULL;
}

bool stage_reset(Writer *writer, GError **error)
{
    StageState state = writer->stage;
    writer->stage = STAGE_EMPTY;
    if (state == STAGE_USED)
        return rows_discard(run(writer, g_strdup("TRUNCATE " STAGE), error));
    return state == STAGE_EMPTY ||
           (rows_discard(run(writer, statement_create_stage(writer->plan), error)) &&
            db_prepare_staging(writer->db, writer->mapping->target, error));
}

bool stage_send(Writer *writer, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    g_auto(Buffer) tuples = {0};
    buffer_reserve(&tuples, chunk_tuples(chunk, from, to).length + (to - from) * 12);
    for (size_t row = from; row < to; row++) {
        Text tuple = chunk_tuples(chunk, row, row + 1);
        buffer_append_16(&tuples, (uint16_t)(writer->plan->count + 1));
        buffer_append(&tuples, tuple.data + 2, tuple.length - 2);
        buffer_append_32(&tuples, 8);
        buffer_append_64(&tuples, (uint64_t)chunk_row(chunk, row)->place);
    }
    writer->stage = STAGE_USED;
    return copy_stream_send(&writer->stream, COPY_TO_STAGE, (Text){tuples.data, tuples.length},
                            to - from, error);
}

static bool change_rows(Writer *writer, char *sql, int64_t *count, GError **error)
{
    g_autoptr(Rows) result = run(writer, sql, error);
    if (result)
        *count = rows_affected(result);
    return result != NULL;
}

static bool count_keys(Writer *writer, int64_t *count, GError **error)
{
    g_autoptr(Rows) keys = run(writer, statement_count_keys(writer->mapping, writer->plan), error);
    if (!keys)
        return false;
    *count = rows_int(keys, 0, "count");
    return rows_int(keys, 0, "incomplete") == 0 ||
           error_fail(error, FAILURE_BAD_ROWS, "`sql` gives no value, and a key cannot be NULL");
}

static bool merge_append(Writer *writer, Staged staged, RowCounts *counts, GError **error)
{
    int64_t inserted = 0;
    if (!change_rows(writer, statement_insert(writer->mapping, writer->plan, false), &inserted,
                     error))
        return false;
    counts->loaded += inserted;
    counts->withheld += staged.count - inserted;
    return true;
}

static bool merge_unique(Writer *writer, Staged staged, RowCounts *counts, GError **error)
{
    const Plan *plan = writer->plan;
    int64_t keys = 0;
    int64_t inserted = 0;
    if ((plan->computed_key && !count_keys(writer, &keys, error)) ||
        (!staged.stored &&
         !change_rows(writer, statement_insert(writer->mapping, plan, !staged.distinct), &inserted,
                      error)))
        return false;

    int64_t dropped = staged.count - inserted;
    if (dropped && plan->compared_count > plan->key_count) {
        g_autoptr(Rows) rows = run(writer, statement_count_differing(writer->mapping, plan), error);
        if (!rows)
            return false;
        row_counts_add_differing(counts, MIN(dropped, rows_int(rows, 0, "count")),
                                 rows_int(rows, 0, "line"));
    }
    counts->loaded += inserted;
    counts->duplicate += dropped;
    return true;
}

static bool merge_upsert(Writer *writer, Staged staged, RowCounts *counts, GError **error)
{
    const Mapping *mapping = writer->mapping;
    const Plan *plan = writer->plan;
    int64_t keys = staged.count;
    if (!staged.distinct && !count_keys(writer, &keys, error))
        return false;

    bool repeats = keys < staged.count;
    char *update = statement_update(mapping, plan, repeats);
    bool updates = update != NULL;
    int64_t updated = 0;
    int64_t inserted = 0;
    if ((updates && !change_rows(writer, update, &updated, error)) ||
        ((!staged.stored || updated < keys) &&
         !change_rows(writer, statement_insert(mapping, plan, repeats), &inserted, error)))
        return false;

    int64_t written = updates ? MIN(keys, updated + inserted) : keys;
    counts->loaded += written;
    counts->inserted += inserted;
    counts->withheld += keys - written;
    counts->duplicate += staged.count - keys;
    return true;
}

static bool merge(Writer *writer, Staged staged, RowCounts *counts, GError **error)
{
    if (!writer->plan->key_count)
        return merge_append(writer, staged, counts, error);
    if (staged.count >= ANALYZE_FROM_ROWS && writer->bisection == BISECT_OFF &&
        !rows_discard(run(writer, statement_analyze_stage(writer->plan), error)))
        return false;
    return target_rules(writer->mapping->target)->updates
               ? merge_upsert(writer, staged, counts, error)
               : merge_unique(writer, staged, counts, error);
}

static bool is_read_by_server(const ColumnSource *source)
{
    return source->binding->encoder->staged_as != NULL;
}

static bool blame_rows(Writer *writer, const GError *cause, GError **error)
{
    writer->stream.refused = true;
    return error_fail(error, FAILURE_DATABASE_REFUSED, "%s", cause->message);
}

/* Converts each such column by itself, so that whatever goes wrong is a value's fault. */
static bool check_values(Writer *writer, GError **error)
{
    for (size_t i = 0; i < writer->plan->count; i++) {
        if (!is_read_by_server(&writer->plan->sources[i]))
            continue;
        g_autoptr(GError) cause = NULL;
        if (rows_discard(run(writer, statement_evaluate(writer->mapping, writer->plan, i), &cause)))
            continue;
        if (refusal_may_be_of_a_value(writer->db))
            return blame_rows(writer, cause, error);
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

/* Whether bisection is needed to tell a bad value from a bad set-up. */
static bool is_unclear(const Writer *writer)
{
    for (size_t i = 0; writer->bisection == BISECT_OFF && i < writer->plan->count; i++)
        if (is_read_by_server(&writer->plan->sources[i]))
            return refusal_may_be_of_a_value(writer->db);
    return false;
}

bool stage_merge(Writer *writer, Staged staged, RowCounts *counts, GError **error)
{
    if (staged.count == 0)
        return true;
    refusal_forget(writer->db);
    if (writer->bisection != BISECT_OFF && !check_values(writer, error))
        return false;

    g_autoptr(GError) cause = NULL;
    if (merge(writer, staged, counts, &cause))
        return true;
    if (error_is(cause, FAULT_FILE) || is_unclear(writer))
        return blame_rows(writer, cause, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool stage_rehearse(Writer *writer, GError **error)
{
    g_autofree char *insert = statement_insert(writer->mapping, writer->plan, true);
    g_autofree char *update = target_rules(writer->mapping->target)->updates
                                  ? statement_update(writer->mapping, writer->plan, true)
                                  : NULL;
    return stage_reset(writer, error) &&
           rows_discard(run(writer, g_strconcat("EXPLAIN ", insert, NULL), error)) &&
           (!update || rows_discard(run(writer, g_strconcat("EXPLAIN ", update, NULL), error)));
}
