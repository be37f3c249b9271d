#include "load/stage.h"

#include "db/refusal.h"
#include "load/statements.h"

/* Below this the planner's guess from the stage's size is good enough. */
#define ANALYZE_FROM_ROWS 20000

static const char COPY_TO_STAGE[] = "COPY " STAGE " FROM STDIN (FORMAT binary)";

/* Takes over `sql`. */
static Rows *run(Session *session, char *sql, GError **error)
{
    g_autofree char *statement = sql;
    return stream_close(&session->stream, error) ? db_run(session->db, statement, error) : NULL;
}

bool stage_reset(Session *session, GError **error)
{
    StageState state = session->stage;
    session->stage = STAGE_EMPTY;
    if (state == STAGE_USED)
        return rows_discard(run(session, g_strdup("TRUNCATE " STAGE), error));
    return state == STAGE_EMPTY ||
           (rows_discard(run(session, statement_create_stage(session->plan), error)) &&
            db_prepare_staging(session->db, session->target->feed, error));
}

bool stage_drop(Session *session, GError **error)
{
    StageState state = session->stage;
    session->stage = STAGE_ABSENT;
    return state == STAGE_ABSENT ||
           rows_discard(run(session, g_strdup("DROP TABLE " STAGE), error));
}

bool stage_send(Session *session, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    g_auto(Buffer) tuples = {0};
    buffer_reserve(&tuples, chunk_tuples(chunk, from, to).length + (to - from) * 12);
    for (size_t row = from; row < to; row++) {
        Text tuple = chunk_tuples(chunk, row, row + 1);
        buffer_append_16(&tuples, (uint16_t)(session->plan->count + 1));
        buffer_append(&tuples, tuple.data + 2, tuple.length - 2);
        buffer_append_32(&tuples, 8);
        buffer_append_64(&tuples, (uint64_t)chunk_row(chunk, row)->line);
    }
    session->stage = STAGE_USED;
    return stream_send(&session->stream, COPY_TO_STAGE, (Text){tuples.data, tuples.length},
                       to - from, error);
}

static bool change_rows(Session *session, char *sql, int64_t *count, GError **error)
{
    g_autoptr(Rows) result = run(session, sql, error);
    if (result)
        *count = rows_affected(result);
    return result != NULL;
}

static bool count_keys(Session *session, int64_t *count, GError **error)
{
    g_autoptr(Rows) keys =
        run(session, statement_count_keys(session->target, session->plan), error);
    if (!keys)
        return false;
    *count = rows_int(keys, 0, "count");
    return rows_int(keys, 0, "incomplete") == 0 ||
           error_set(error, FAULT_FILE, "`sql` gives no value, and a key cannot be NULL");
}

static bool merge_append(Session *session, Staged staged, Tally *tally, GError **error)
{
    int64_t inserted = 0;
    if (!change_rows(session, statement_insert(session->target, session->plan, false), &inserted,
                     error))
        return false;
    tally->loaded += inserted;
    tally->withheld += staged.count - inserted;
    return true;
}

static bool merge_unique(Session *session, Staged staged, Tally *tally, GError **error)
{
    const Plan *plan = session->plan;
    int64_t keys = 0;
    int64_t inserted = 0;
    if ((plan->computed_key && !count_keys(session, &keys, error)) ||
        (!staged.stored &&
         !change_rows(session, statement_insert(session->target, plan, !staged.distinct), &inserted,
                      error)))
        return false;

    int64_t dropped = staged.count - inserted;
    if (dropped && plan->compared_count > plan->key_count) {
        g_autoptr(Rows) rows =
            run(session, statement_count_differing(session->target, plan), error);
        if (!rows)
            return false;
        tally_differing(tally, MIN(dropped, rows_int(rows, 0, "count")), rows_int(rows, 0, "line"));
    }
    tally->loaded += inserted;
    tally->duplicate += dropped;
    return true;
}

static bool merge_upsert(Session *session, Staged staged, Tally *tally, GError **error)
{
    const Target *target = session->target;
    const Plan *plan = session->plan;
    int64_t keys = staged.count;
    if (!staged.distinct && !count_keys(session, &keys, error))
        return false;

    bool repeats = keys < staged.count;
    char *update = statement_update(target, plan, repeats);
    bool updates = update != NULL;
    int64_t updated = 0;
    int64_t inserted = 0;
    if ((updates && !change_rows(session, update, &updated, error)) ||
        ((!staged.stored || updated < keys) &&
         !change_rows(session, statement_insert(target, plan, repeats), &inserted, error)))
        return false;

    int64_t written = updates ? MIN(keys, updated + inserted) : keys;
    tally->loaded += written;
    tally->inserted += inserted;
    tally->withheld += keys - written;
    tally->duplicate += staged.count - keys;
    return true;
}

static bool merge(Session *session, Staged staged, Tally *tally, GError **error)
{
    if (!session->plan->key_count)
        return merge_append(session, staged, tally, error);
    if (staged.count >= ANALYZE_FROM_ROWS && session->care == CARE_NONE &&
        !rows_discard(run(session, statement_analyze_stage(session->plan), error)))
        return false;
    return session->target->feed->mode == MODE_UNIQUE ? merge_unique(session, staged, tally, error)
                                                      : merge_upsert(session, staged, tally, error);
}

static bool is_read_by_server(const Source *source)
{
    return source->binding->encoder->staged_as != NULL;
}

static bool blame_rows(Session *session, const GError *cause, GError **error)
{
    session->stream.refused = true;
    return error_set(error, FAULT_FILE, "%s", cause->message);
}

/* Converts each such column by itself, so that whatever goes wrong is a value's fault. */
static bool check_values(Session *session, GError **error)
{
    for (size_t i = 0; i < session->plan->count; i++) {
        if (!is_read_by_server(&session->plan->sources[i]))
            continue;
        g_autoptr(GError) cause = NULL;
        if (rows_discard(
                run(session, statement_evaluate(session->target, session->plan, i), &cause)))
            continue;
        if (refusal_may_be_of_a_value(session->db))
            return blame_rows(session, cause, error);
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}

/* Whether a careful attempt is needed to tell a bad value from a bad set-up. */
static bool is_unclear(const Session *session)
{
    for (size_t i = 0; session->care == CARE_NONE && i < session->plan->count; i++)
        if (is_read_by_server(&session->plan->sources[i]))
            return refusal_may_be_of_a_value(session->db);
    return false;
}

bool stage_merge(Session *session, Staged staged, Tally *tally, GError **error)
{
    if (staged.count == 0)
        return true;
    refusal_forget(session->db);
    if (session->care != CARE_NONE && !check_values(session, error))
        return false;

    g_autoptr(GError) cause = NULL;
    if (merge(session, staged, tally, &cause))
        return true;
    if (error_is(cause, FAULT_FILE) || is_unclear(session))
        return blame_rows(session, cause, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool stage_rehearse(Session *session, GError **error)
{
    g_autofree char *insert = statement_insert(session->target, session->plan, true);
    g_autofree char *update = session->target->feed->mode == MODE_UPSERT
                                  ? statement_update(session->target, session->plan, true)
                                  : NULL;
    return stage_reset(session, error) &&
           rows_discard(run(session, g_strconcat("EXPLAIN ", insert, NULL), error)) &&
           (!update || rows_discard(run(session, g_strconcat("EXPLAIN ", update, NULL), error)));
}
