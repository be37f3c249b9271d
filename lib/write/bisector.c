#include "write/bisector.h"

#include "base/fd.h"
#include "db/refusal.h"
#include "write/merge.h"
#include "write/stage.h"
#include "write/statement.h"

#define CHEAP_WINDOW_ROWS 64
#define MAX_HELD_BYTES ((size_t)4 << 20)
#define MAX_WAITING_BYTES ((size_t)64 << 20)
#define MAX_REFUSALS_UNREPORTED 1000
#define MAX_DOUBTFUL_ROWS 100

/* A backend shows others 64 subtransactions that it has kept. One more slows every snapshot on the
 * server until the transaction ends. */
#define MAX_KEPT_SAVEPOINTS 48

/* Bad rows */

static size_t waiting_bytes(const Bisector *bisector)
{
    const Chunk *waiting = &bisector->waiting;
    return waiting->tuples.length + waiting->raw.length + waiting->rows.length +
           bisector->held.bytes;
}

bool bisector_hold(Route *route, const BadRow *row)
{
    Bisector *bisector = (Bisector *)route;
    bad_rows_add(&bisector->held, row);
    return waiting_bytes(bisector) < (bisector->waiting.count ? MAX_WAITING_BYTES : MAX_HELD_BYTES);
}

void bisector_hold_refused(Bisector *bisector, const Chunk *chunk, size_t row, const char *column,
                           const char *reason)
{
    const ChunkRow *refused = chunk_row(chunk, row);
    bisector_hold(&bisector->route, &(BadRow){refused->ordinal, refused->place, NO_FIELD, column,
                                              reason, chunk_raw(chunk, row)});
}

bool bisector_wait_for_parent(Bisector *bisector, const Chunk *chunk, size_t row)
{
    if (bisector->references->len == 0 || bisector->at_end)
        return false;
    chunk_copy_rows(&bisector->waiting, chunk, row, row + 1);
    return true;
}

bool bisector_check_waiting(const Bisector *bisector, GError **error)
{
    return bisector->waiting.count == 0 || waiting_bytes(bisector) < MAX_WAITING_BYTES ||
           error_fail(error, FAILURE_DATABASE_REFUSED,
                      "the server refused a row, and too many rows are bad or refer to rows that "
                      "have not come yet to tell which are good. Sort the file so that rows follow "
                      "those that they refer to");
}

static bool is_in_doubt(const Bisector *bisector)
{
    return bisector->conversion.doubtful || bisector->writing.doubtful;
}

static bool blame_setup(const Bisector *bisector, GError **error)
{
    return error_set(error, FAULT_SETUP, "%s", bisector->doubt);
}

bool bisector_check_doubt(const Bisector *bisector, GError **error)
{
    return !is_in_doubt(bisector) || bisector->route.writer->collects_keys ||
           blame_setup(bisector, error);
}

bool bisector_reject_held(Bisector *bisector, int64_t ordinal, GError **error)
{
    return is_in_doubt(bisector) || bad_rows_reject(&bisector->held, &bisector->route,
                                                    MIN(ordinal, bisector->undecided - 1), error);
}

/* An error in a cast or an expression names no column, so each is tried by itself. */
static bool find_failing_source(Writer *writer, const Chunk *chunk, size_t row,
                                const Binding **failing, GError **error)
{
    if (!stage_reset(writer, error))
        return false;
    db_defer(writer->db, BEGIN_SAVEPOINT);
    bool sound = stage_send(writer, chunk, row, row + 1, NULL) &&
                 writer_execute(writer, STATEMENT(writer, "SELECT count(deletes) FROM {rows} AS s"),
                                NULL, NULL);
    for (size_t i = 0; sound && i < writer->plan->count; i++) {
        const Binding *binding = writer->plan->sources[i].binding;
        if (!binding_is_computed(binding) || !(writer->uses[i] & USE_STORED))
            continue;
        char *sql =
            STATEMENT(writer, "SELECT count(v{n}) FROM {rows} AS s", "n", PARAM_INT((int64_t)i));
        if (!(sound = stage_evaluate(writer, sql, NULL, NULL)))
            *failing = binding;
    }
    return db_execute(writer->db, UNDO_SAVEPOINT, error);
}

/* The stage's columns are named c0, c1 and so on. */
static const Binding *source_behind(const Plan *plan, const char *stage_column)
{
    guint64 source = 0;
    bool valid =
        g_ascii_string_to_unsigned(stage_column + 1, 10, 0, plan->count - 1, &source, NULL);
    return valid ? plan->sources[source].binding : NULL;
}

/* Holds the row that has just failed alone. */
static bool blame_row(Bisector *bisector, RowSearch *search, const Chunk *chunk, size_t row,
                      const char *reason, GError **error)
{
    Writer *writer = bisector->route.writer;
    if (search->writes && refusal_is_of_foreign_key(writer->db) &&
        bisector_wait_for_parent(bisector, chunk, row))
        return true;

    bool of_stage = (bisector->staged || !search->writes) && refusal_row(writer->db);
    bool doubtful = refusal_may_be_of_a_value(writer->db) && !search->has_passed;
    g_autofree char *column = NULL;
    if (!refusal_column(writer->db, writer->table->name, &column, error))
        return false;

    const Binding *source = of_stage && column ? source_behind(writer->plan, column) : NULL;
    if (!column && !search->writes && !find_failing_source(writer, chunk, row, &source, error))
        return false;
    bisector_hold_refused(bisector, chunk, row, source ? source->column->name : column, reason);

    /* What a mere cast refuses is the value, whatever the code. */
    bool in_cast = source ? !source->settings->sql : column && writer->plan->copies_text;
    if (doubtful && !in_cast) {
        if (!bisector->doubt)
            bisector->doubt = g_strdup(reason);
        if (++search->doubtful == MAX_DOUBTFUL_ROWS)
            return blame_setup(bisector, error);
    }
    return !search->writes || bisector_reject_held(bisector, chunk_row(chunk, row)->ordinal, error);
}

/* Ranges */

bool bisector_convert(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                      GError **error)
{
    Writer *writer = bisector->route.writer;
    GError *cause = NULL;
    return (stage_send(writer, chunk, from, to, &cause) && stage_convert(writer, &cause)) ||
           copy_stream_fail(&writer->stream, cause, error);
}

bool bisector_write(Bisector *bisector, const Chunk *chunk, size_t from, size_t to, GError **error)
{
    Route *route = &bisector->route;
    Writer *writer = route->writer;
    if (!bisector->staged)
        return route_copy(route, chunk, from, to, error) && route_end_copy(route, error);
    return stage_send(writer, chunk, from, to, error) &&
           merge_stage(writer, KEYS_MAY_REPEAT, &route->counts, error) &&
           (!bisector->counts_keys || stage_note_keys(writer, error));
}

/* Writes rows that have just passed, and were rolled back, with no savepoint. */
static bool write_again(Bisector *bisector, RangeAttempt *attempt, const Chunk *chunk, size_t from,
                        size_t to, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if ((!bisector->staged || stage_reset(bisector->route.writer, &cause)) &&
        attempt(bisector, chunk, from, to, &cause))
        return true;
    return error_pass_as(error, &cause, FAULT_PASSING);
}

bool bisector_try(Bisector *bisector, const RowSearch *search, const Chunk *chunk, size_t from,
                  size_t to, GError **refusal, GError **error)
{
    Writer *writer = bisector->route.writer;
    RowCounts before = bisector->route.counts;
    if (!fd_check_stop(writer->stop_fd, error) ||
        ((bisector->staged || !search->writes) && !stage_reset(writer, error)))
        return false;

    refusal_forget(writer->db);
    db_defer(writer->db, BEGIN_SAVEPOINT);
    bool passed = search->attempt(bisector, chunk, from, to, refusal);
    if (!passed && search->writes && writer->table->is_distributed &&
        refusal_is_internal(writer->db))
        return error_set(error, FAULT_PASSING, "%s", (*refusal)->message);
    /* Rows that are ambiguous together would each pass alone. */
    if (!passed &&
        (!error_is(*refusal, FAULT_FILE) || error_failure(*refusal) == FAILURE_AMBIGUOUS_VALUE))
        return error_pass(error, refusal);
    bool written = passed && search->writes;
    if (written && db_count_subtransaction(writer->db) <= MAX_KEPT_SAVEPOINTS) {
        db_defer(writer->db, KEEP_SAVEPOINT);
        return true;
    }
    db_defer(writer->db, UNDO_SAVEPOINT);
    bisector->route.counts = before;
    return !written || write_again(bisector, search->attempt, chunk, from, to, error);
}

/* Whether the rows above the one that a COPY has refused are written with no savepoint. They have
 * passed all but the checks that the server puts off, as for a foreign key. */
static bool trusts_rows_above(const Bisector *bisector, const RowSearch *search)
{
    return search->writes && search->names_rows && !bisector->staged &&
           bisector->route.writer->bisection == BISECT_ROWS;
}

static bool write_trusted(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                          GError **error)
{
    if (bisector_write(bisector, chunk, from, to, error))
        return true;
    bisector->route.writer->bisection = BISECT_CAUTIOUS;
    return false;
}

/* Each range costs a statement, and the next bad row is expected as far on as the last was. If a
 * range that fails must be tried again, the best size is a little under half the way there. */
static size_t window(const Bisector *bisector, const RowSearch *search)
{
    size_t way = MIN(MAX(search->gap, search->since_reject), BISECT_CHUNK_BYTES);
    size_t size = trusts_rows_above(bisector, search) ? way * 3 / 2 : way / 5 * 2;
    return MAX(size, search->names_rows ? CHEAP_WINDOW_ROWS : 1);
}

/* How many rows from `from` on must be tried, if `size` are to be. */
static size_t with_tied_rows(const RowSearch *search, size_t from, size_t size)
{
    while (search->tied && search->tied[from + size - 1])
        size++;
    return size;
}

void row_search_note_passed(RowSearch *search, size_t count)
{
    search->has_passed = true;
    search->doubtful = 0;
    search->since_reject += count;
}

bool bisector_search(Bisector *bisector, RowSearch *search, const Chunk *chunk, size_t *at,
                     Chunk *passed, GError **error)
{
    size_t suspect_end = 0; /* a bad row lies before this */
    for (size_t bad = 0; *at < chunk->count && (!passed || bad < MAX_REFUSALS_UNREPORTED);) {
        size_t from = *at;
        size_t wanted = MIN(window(bisector, search), chunk->count - from);
        if (from < suspect_end)
            wanted = MAX(1, search->names_rows ? suspect_end - from - 1 : (suspect_end - from) / 2);
        size_t size = with_tied_rows(search, from, wanted);

        g_autoptr(GError) refusal = NULL;
        if (from + size < suspect_end && trusts_rows_above(bisector, search)
                ? !write_trusted(bisector, chunk, from, from + size, error)
                : !bisector_try(bisector, search, chunk, from, from + size, &refusal, error))
            return false;

        if (!refusal) {
            if (passed)
                chunk_copy_rows(passed, chunk, from, from + size);
            row_search_note_passed(search, size);
            *at += size;
        } else if (wanted > 1) {
            size_t hint = refusal_row(bisector->route.writer->db);
            search->names_rows = hint > 0 && hint <= size && size == wanted;
            suspect_end = from + (search->names_rows ? hint : wanted);
        } else if (size > 1) {
            /* A circle with a bad row in it is broken, and each of its rows fails for itself. */
            memset(search->tied + from, false, size * sizeof *search->tied);
        } else {
            if (!blame_row(bisector, search, chunk, (*at)++, refusal->message, error))
                return false;
            search->gap = search->since_reject;
            search->since_reject = suspect_end = 0;
            bad++;
        }
    }
    return true;
}
