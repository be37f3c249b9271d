/* Rows go in ranges, each under a savepoint. A range that fails is narrowed, by the row that the
 * server names or else by halves, and a row is rejected only when it fails alone. */
#include "write/route.h"

#include "base/fd.h"
#include "db/refusal.h"
#include "write/stage.h"
#include "write/statements.h"

#define FIRST_GAP_ROWS 2500
#define CHEAP_WINDOW_ROWS 64
#define BEGIN_RANGE "SAVEPOINT pgchute"
#define KEEP_RANGE "RELEASE pgchute"
#define UNDO_RANGE "ROLLBACK TO pgchute; RELEASE pgchute"

typedef struct {
    Route route;
    RejectFunction *reject;
    void *context;
    bool staged;
    bool keeps_keys;     /* to count a key once, though two ranges upsert it */
    bool names_rows;     /* the server said which row of the latest failed range was bad */
    size_t gap;          /* good rows between the last two bad ones */
    size_t since_reject; /* and since */
} Bisector;

static bool put(Bisector *bisector, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Route *route = &bisector->route;
    Writer *writer = route->writer;
    if (!bisector->staged)
        return route_copy(route, chunk, from, to, error) && route_end_copy(route, error);

    g_autofree char *keep =
        bisector->keeps_keys ? statement_keep_keys(writer->mapping, writer->plan, false) : NULL;
    return stage_send(writer, chunk, from, to, error) &&
           stage_merge(writer, (Staged){.count = (int64_t)(to - from)}, &route->counts, error) &&
           (!keep || db_execute(writer->db, keep, error));
}

/* Sets *refusal if the rows are at fault, and leaves the transaction as it was before them. */
static bool try_range(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                      GError **refusal, GError **error)
{
    Writer *writer = bisector->route.writer;
    RowCounts before = bisector->route.counts;
    if (!fd_check_stop(writer->stop_fd, error) || (bisector->staged && !stage_reset(writer, error)))
        return false;

    refusal_forget(writer->db);
    db_defer(writer->db, BEGIN_RANGE);
    if (put(bisector, chunk, from, to, refusal)) {
        db_defer(writer->db, KEEP_RANGE);
    } else if (error_is(*refusal, FAULT_FILE)) {
        db_defer(writer->db, UNDO_RANGE);
        bisector->route.counts = before;
    } else {
        g_propagate_error(error, g_steal_pointer(refusal));
        return false;
    }
    return true;
}

/* An error in a cast or an expression names no column, so each is tried by itself. */
static bool blame_computed(Writer *writer, const Chunk *chunk, size_t row, char **column,
                           GError **error)
{
    const Plan *plan = writer->plan;
    if (!stage_reset(writer, error))
        return false;

    db_defer(writer->db, BEGIN_RANGE);
    bool staged =
        stage_send(writer, chunk, row, row + 1, NULL) && copy_stream_close(&writer->stream, NULL);
    for (size_t i = 0; staged && !*column && i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        if (!binding->settings->sql && !binding->encoder->staged_as)
            continue;
        g_autofree char *sql = statement_evaluate(writer->mapping, plan, i);
        if (!db_execute(writer->db, sql, NULL))
            *column = g_strdup(binding->column->name);
    }
    return db_execute(writer->db, UNDO_RANGE, error);
}

/* The stage's columns are named c0, c1 and so on. */
static const char *column_behind(const Plan *plan, const char *stage_column)
{
    guint64 source = 0;
    bool valid =
        g_ascii_string_to_unsigned(stage_column + 1, 10, 0, plan->count - 1, &source, NULL);
    return valid ? plan->sources[source].binding->column->name : NULL;
}

static bool reject_row(Bisector *bisector, const Chunk *chunk, size_t row, const char *reason,
                       GError **error)
{
    Writer *writer = bisector->route.writer;
    bool of_stage = bisector->staged && refusal_row(writer->db);
    g_autofree char *column = NULL;
    if (!refusal_column(writer->db, writer->mapping->table->name, &column, error))
        return false;

    const char *name = of_stage && column ? column_behind(writer->plan, column) : column;
    if (!column && writer->plan->staged && !blame_computed(writer, chunk, row, &column, error))
        return false;
    BadRow bad = {chunk->first_ordinal + (int64_t)row,
                  chunk_row(chunk, row)->place,
                  NO_FIELD,
                  name ? name : column,
                  reason,
                  chunk_raw(chunk, row)};
    return bisector->reject(bisector->context, &bad, error);
}

/* A range that fails is sent twice, and each range costs a statement. The best size is a little
 * under half the way to the next bad row, which is expected as far on as the last was. */
static size_t window(const Bisector *bisector)
{
    size_t size = MAX(bisector->gap, bisector->since_reject) * 2 / 5;
    return MAX(size, bisector->names_rows ? CHEAP_WINDOW_ROWS : 1);
}

static bool send(Route *route, const Chunk *chunk, GError **error)
{
    Bisector *bisector = (Bisector *)route;
    size_t suspect_end = 0; /* a bad row lies before this */
    for (size_t at = 0; at < chunk->count;) {
        size_t size = MIN(window(bisector), chunk->count - at);
        if (at < suspect_end)
            size = MAX(1, bisector->names_rows ? suspect_end - at - 1 : (suspect_end - at) / 2);

        g_autoptr(GError) refusal = NULL;
        if (!try_range(bisector, chunk, at, at + size, &refusal, error))
            return false;

        if (!refusal) {
            bisector->since_reject += size;
            at += size;
        } else if (size > 1) {
            size_t hint = refusal_row(route->writer->db);
            bisector->names_rows = hint > 0 && hint <= size;
            suspect_end = at + (bisector->names_rows ? hint : size);
        } else {
            if (!reject_row(bisector, chunk, at++, refusal->message, error))
                return false;
            bisector->gap = bisector->since_reject;
            bisector->since_reject = suspect_end = 0;
        }
    }
    return true;
}

static bool finish(Route *route, GError **error)
{
    if (!((Bisector *)route)->keeps_keys)
        return true;

    g_autoptr(Rows) keys =
        db_run(route->writer->db,
               "SELECT count(*) FROM (SELECT DISTINCT * FROM " STAGED_KEYS ") AS keys", error);
    if (!keys)
        return false;
    int64_t repeats = MAX(0, route->counts.loaded - rows_int(keys, 0, "count"));
    route->counts.loaded -= repeats;
    route->counts.duplicate += repeats;
    return true;
}

Route *route_bisect_new(Writer *writer, RejectFunction *reject, void *context, GError **error)
{
    const Plan *plan = writer->plan;
    Bisector bisector = {
        .route = {.send = send, .finish = finish, .writer = writer},
        .reject = reject,
        .context = context,
        .staged = plan->staged || plan->key_count,
        .keeps_keys = target_rules(writer->mapping->target)->updates,
        .gap = FIRST_GAP_ROWS,
    };
    if (writer->bisection == BISECT_DEFERRED && !db_check_constraints(writer->db, error))
        return NULL;
    if (bisector.keeps_keys) {
        g_autofree char *create = statement_keep_keys(writer->mapping, plan, true);
        if (!stage_reset(writer, error) || !db_execute(writer->db, create, error))
            return NULL;
    }
    return g_memdup2(&bisector, sizeof bisector);
}
