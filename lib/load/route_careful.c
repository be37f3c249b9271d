/* Rows go in ranges, each under a savepoint. A range that fails is narrowed, by the row that the
 * server names or else by halves, and a row is rejected only when it fails alone. */
#include "load/route.h"

#include "base/fd.h"
#include "db/refusal.h"
#include "load/stage.h"
#include "load/statements.h"

#define FIRST_GAP_ROWS 2500
#define CHEAP_WINDOW_ROWS 64
#define BEGIN_RANGE "SAVEPOINT pgchute"
#define KEEP_RANGE "RELEASE pgchute"
#define UNDO_RANGE "ROLLBACK TO pgchute; RELEASE pgchute"

typedef struct {
    Route route;
    Rejects *rejects;
    bool staged;
    bool keeps_keys;     /* to count a key once, though two ranges upsert it */
    bool names_rows;     /* the server said which row of the latest failed range was bad */
    size_t gap;          /* good rows between the last two bad ones */
    size_t since_reject; /* and since */
} Careful;

static bool put(Careful *careful, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Route *route = &careful->route;
    Session *session = route->session;
    if (!careful->staged)
        return route_copy(route, chunk, from, to, error) && route_end_copy(route, error);

    g_autofree char *keep =
        careful->keeps_keys ? statement_keep_keys(session->target, session->plan, false) : NULL;
    return stage_send(session, chunk, from, to, error) &&
           stage_merge(session, (Staged){.count = (int64_t)(to - from)}, &route->tally, error) &&
           (!keep || db_execute(session->db, keep, error));
}

/* Sets *refusal if the rows are at fault, and leaves the transaction as it was before them. */
static bool attempt(Careful *careful, const Chunk *chunk, size_t from, size_t to, GError **refusal,
                    GError **error)
{
    Session *session = careful->route.session;
    Tally before = careful->route.tally;
    if (!fd_check_stop(session->stop_fd, error) ||
        (careful->staged && !stage_reset(session, error)))
        return false;

    refusal_forget(session->db);
    db_defer(session->db, BEGIN_RANGE);
    if (put(careful, chunk, from, to, refusal)) {
        db_defer(session->db, KEEP_RANGE);
    } else if (error_is(*refusal, FAULT_FILE)) {
        db_defer(session->db, UNDO_RANGE);
        careful->route.tally = before;
    } else {
        g_propagate_error(error, g_steal_pointer(refusal));
        return false;
    }
    return true;
}

/* An error in a cast or an expression names no column, so each is tried by itself. */
static bool blame_computed(Session *session, const Chunk *chunk, size_t row, char **column,
                           GError **error)
{
    const Plan *plan = session->plan;
    if (!stage_reset(session, error))
        return false;

    db_defer(session->db, BEGIN_RANGE);
    bool staged =
        stage_send(session, chunk, row, row + 1, NULL) && stream_close(&session->stream, NULL);
    for (size_t i = 0; staged && !*column && i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        if (!binding->settings->sql && !binding->encoder->staged_as)
            continue;
        g_autofree char *sql = statement_evaluate(session->target, plan, i);
        if (!db_execute(session->db, sql, NULL))
            *column = g_strdup(binding->column->name);
    }
    return db_execute(session->db, UNDO_RANGE, error);
}

/* The stage's columns are named c0, c1 and so on. */
static const char *column_behind(const Plan *plan, const char *stage_column)
{
    guint64 source = 0;
    bool valid =
        g_ascii_string_to_unsigned(stage_column + 1, 10, 0, plan->count - 1, &source, NULL);
    return valid ? plan->sources[source].binding->column->name : NULL;
}

static bool reject(Careful *careful, const Chunk *chunk, size_t row, const char *reason,
                   GError **error)
{
    Session *session = careful->route.session;
    bool of_stage = careful->staged && refusal_row(session->db);
    g_autofree char *column = NULL;
    if (!refusal_column(session->db, session->target->table->name, &column, error))
        return false;

    const char *name = of_stage && column ? column_behind(session->plan, column) : column;
    if (!column && session->plan->staged && !blame_computed(session, chunk, row, &column, error))
        return false;
    return rejects_add(careful->rejects, chunk_row(chunk, row)->line, name ? name : column, reason,
                       chunk_raw(chunk, row), error);
}

/* A range that fails is sent twice, and each range costs a statement. The best size is a little
 * under half the way to the next bad row, which is expected as far on as the last was. */
static size_t window(const Careful *careful)
{
    size_t size = MAX(careful->gap, careful->since_reject) * 2 / 5;
    return MAX(size, careful->names_rows ? CHEAP_WINDOW_ROWS : 1);
}

static bool send(Route *route, const Chunk *chunk, GError **error)
{
    Careful *careful = (Careful *)route;
    size_t suspect_end = 0; /* a bad row lies before this */
    for (size_t at = 0; at < chunk->count;) {
        size_t size = MIN(window(careful), chunk->count - at);
        if (at < suspect_end)
            size = MAX(1, careful->names_rows ? suspect_end - at - 1 : (suspect_end - at) / 2);

        g_autoptr(GError) refusal = NULL;
        if (!attempt(careful, chunk, at, at + size, &refusal, error))
            return false;

        if (!refusal) {
            careful->since_reject += size;
            at += size;
        } else if (size > 1) {
            size_t hint = refusal_row(route->session->db);
            careful->names_rows = hint > 0 && hint <= size;
            suspect_end = at + (careful->names_rows ? hint : size);
        } else {
            if (!reject(careful, chunk, at++, refusal->message, error))
                return false;
            careful->gap = careful->since_reject;
            careful->since_reject = suspect_end = 0;
        }
    }
    return true;
}

static bool finish(Route *route, GError **error)
{
    if (!((Careful *)route)->keeps_keys)
        return true;

    g_autoptr(Rows) keys =
        db_run(route->session->db,
               "SELECT count(*) FROM (SELECT DISTINCT * FROM " STAGED_KEYS ") AS keys", error);
    if (!keys)
        return false;
    int64_t repeats = MAX(0, route->tally.loaded - rows_int(keys, 0, "count"));
    route->tally.loaded -= repeats;
    route->tally.duplicate += repeats;
    return true;
}

Route *route_careful_new(Session *session, Rejects *rejects, GError **error)
{
    const Plan *plan = session->plan;
    Careful careful = {
        .route = {.send = send, .finish = finish, .session = session},
        .rejects = rejects,
        .staged = plan->staged || plan->key_count,
        .keeps_keys = session->target->feed->mode == MODE_UPSERT,
        .gap = FIRST_GAP_ROWS,
    };
    if (session->care == CARE_IMMEDIATE && !db_check_constraints(session->db, error))
        return NULL;
    if (careful.keeps_keys) {
        g_autofree char *create = statement_keep_keys(session->target, plan, true);
        if (!stage_reset(session, error) || !db_execute(session->db, create, error))
            return NULL;
    }
    return g_memdup2(&careful, sizeof careful);
}
