#include "write/stage.h"

#include "db/refusal.h"
#include "write/sql.h"
#include "write/statement.h"

/* TRUNCATE costs more than a small file's rows do, but each statement must pass deleted ones. */
#define MAX_DELETED_ROWS 1000

static const char COPY_TO_STAGE[] = "COPY pg_temp.pgchute_stage FROM STDIN (FORMAT binary)";

bool stage_reset(Writer *writer, GError **error)
{
    Stage old = writer->stage;
    bool computes = writer->plan->computes;
    writer->stage = (Stage){.exists = true, .deleted = old.deleted + old.sent};
    if (!old.exists)
        return writer_execute(writer, STATEMENT(writer, SQL_CREATE_STAGE), NULL, error) &&
               (!computes ||
                writer_execute(writer, STATEMENT(writer, SQL_CREATE_CONVERTED), NULL, error));
    if (old.sent == 0)
        return true;
    if (!copy_stream_close(&writer->stream, error))
        return false;

    bool truncates = old.converted || writer->stage.deleted > MAX_DELETED_ROWS;
    db_defer(writer->db,
             truncates ? "TRUNCATE pg_temp.pgchute_stage" : "DELETE FROM pg_temp.pgchute_stage");
    if (old.converted)
        db_defer(writer->db, "TRUNCATE pg_temp.pgchute_converted");
    if (truncates)
        writer->stage.deleted = 0;
    return true;
}

static bool send_rows(Writer *writer, const Chunk *chunk, size_t from, size_t to, bool numbered,
                      GError **error)
{
    g_auto(Buffer) tuples = {0};
    buffer_reserve(&tuples, chunk_tuples(chunk, from, to).length + (to - from) * 12);
    for (size_t row = from; row < to; row++) {
        Text tuple = chunk_tuples(chunk, row, row + 1);
        buffer_append_16(&tuples, (uint16_t)(writer->plan->count + 1));
        buffer_append(&tuples, tuple.data + 2, tuple.length - 2);
        buffer_append_32(&tuples, 8);
        buffer_append_64(&tuples, numbered ? row + 1 : (uint64_t)chunk_row(chunk, row)->place);
    }
    writer->stage.count = writer->stage.sent += (int64_t)(to - from);
    return copy_stream_send(&writer->stream, COPY_TO_STAGE, (Text){tuples.data, tuples.length},
                            to - from, error);
}

bool stage_send(Writer *writer, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    return send_rows(writer, chunk, from, to, false, error);
}

/* Dates that begin with their year prove nothing about those that do not. */
static DateOrder find_date_order(const Writer *writer)
{
    const Mapping *mapping = writer->mapping;
    DateOrder proven =
        writer->stage.handed_on ? writer->stage.date_order : mapping->conventions.date_order;
    return proven == ORDER_YMD ? mapping->target->date_order : proven;
}

static bool has_conventions(const Writer *writer)
{
    return writer->plan->computes && (writer->mapping->target->timezone || find_date_order(writer));
}

bool stage_evaluate(Writer *writer, char *sql, int64_t *count, GError **error)
{
    g_autofree char *statement = sql;
    if (!has_conventions(writer))
        return writer_execute(writer, g_steal_pointer(&statement), count, error);

    const Mapping *mapping = writer->mapping;
    Params ours = PARAMS(mapping->target->timezone, DATE_ORDER_NAMES[find_date_order(writer)]);
    g_autoptr(Rows) former = copy_stream_close(&writer->stream, error)
                                 ? db_query_often(writer->db, SQL_SET_CONVENTIONS, ours, error)
                                 : NULL;
    if (!former || !writer_execute(writer, g_steal_pointer(&statement), count, error))
        return false;
    Params theirs = PARAMS(rows_text(former, 0, "time_zone"), rows_text(former, 0, "date_style"));
    return rows_discard(db_query_often(writer->db, SQL_SET_CONVENTIONS, theirs, error));
}

static bool needs_conversion(const Writer *writer)
{
    const Plan *plan = writer->plan;
    const Target *target = writer->mapping->target;
    if (!plan->computes)
        return false;

    /* Bisection must tell a value's error from the table's. */
    if (writer->bisection != BISECT_OFF || has_conventions(writer))
        return true;

    /* One INSERT reads the rows. Its count cannot tell `where` from a trigger. */
    if (!plan->key_count && !writer->updates_in_place)
        return target->where && writer->table->may_withhold;

    /* Several statements read them, and a query might answer each differently. And the planner can
     * only guess how many meet a condition, which without an index could cost a scan for each. */
    return plan->queries || target->where || (target->delete_when && !writer->has_arbiter);
}

bool stage_convert(Writer *writer, GError **error)
{
    Stage *stage = &writer->stage;
    if (needs_conversion(writer)) {
        char *insert = STATEMENT(writer, "INSERT INTO pg_temp.pgchute_converted {rows}");
        stage->converted = true;
        if (!stage_evaluate(writer, insert, &stage->count, error))
            return false;
    }
    if (stage->count < ANALYZE_FROM_ROWS || !(writer->plan->key_count || writer->updates_in_place))
        return copy_stream_close(&writer->stream, error);
    const char *analyze = stage->converted ? "ANALYZE pg_temp.pgchute_converted ({key: v$n}, line)"
                                           : "ANALYZE pg_temp.pgchute_stage ({key: c$n}, line)";
    return writer_execute(writer, STATEMENT(writer, analyze), NULL, error);
}

bool stage_inspect(Writer *writer, const Chunk *chunk, size_t from, StageQuery *query,
                   const void *context, Rows **answer, GError **error)
{
    *answer = NULL;
    if (!(writer->table->privileges & MAY_STAGE))
        return true;
    if (!stage_reset(writer, error))
        return false;
    db_defer(writer->db, BEGIN_SAVEPOINT);
    g_autoptr(GError) cause = NULL;
    if (send_rows(writer, chunk, from, chunk->count, true, &cause) && stage_convert(writer, &cause))
        *answer = writer_query(writer, query(writer, context), &cause);
    if (cause && !error_is(cause, FAULT_FILE) && !error_is(cause, FAULT_SETUP) &&
        !refusal_is_internal(writer->db))
        return error_pass(error, &cause);
    return db_execute(writer->db, UNDO_SAVEPOINT, error);
}

static bool is_sent_alike(const Binding *a, const Binding *b)
{
    return g_str_equal(a->column->name, b->column->name) &&
           g_str_equal(a->column->type_name, b->column->type_name) &&
           g_strcmp0(a->column->collation, b->column->collation) == 0 && a->origin == b->origin &&
           a->key_place == b->key_place;
}

bool stage_suits(const Writer *writer, const Writer *next)
{
    const Mapping *ours = writer->mapping;
    const Mapping *theirs = next->mapping;
    bool suits = writer->bisection == BISECT_OFF && theirs->target->reads_like_previous &&
                 ours->target->where && theirs->target->where &&
                 ours->target->mode == theirs->target->mode &&
                 ours->table->column_count == theirs->table->column_count;
    for (size_t i = 0; suits && i < ours->table->column_count; i++)
        suits = is_sent_alike(&ours->bindings[i], &theirs->bindings[i]);
    return suits;
}

bool stage_hand_on(Writer *writer, Writer *next, GError **error)
{
    Stage stage = writer->stage;
    DateOrder date_order = find_date_order(writer);
    writer->stage = (Stage){0};
    next->inherited_stage = (Stage){.exists = true,
                                    .sent = stage.sent,
                                    .count = stage.sent,
                                    .handed_on = true,
                                    .date_order = date_order};
    return !stage.converted ||
           writer_execute(writer, g_strdup("TRUNCATE pg_temp.pgchute_converted"), NULL, error);
}

bool stage_forget_keys(Writer *writer, GError **error)
{
    return stage_reset(writer, error) &&
           writer_execute(writer, STATEMENT(writer, SQL_CREATE_KEYS), NULL, error);
}

bool stage_note_keys(Writer *writer, GError **error)
{
    return stage_evaluate(writer, STATEMENT(writer, SQL_NOTE_KEYS), NULL, error);
}
