/*
 * chunk > convert: rows for which a cast or the user's SQL fails
 *       > screen:  rows that one query shows to violate a constraint
 *       > write:   rows that the table refuses all the same
 *
 * The first and the last send ranges, each under a savepoint. A range that fails is narrowed, by
 * the row that the server names or else by halves, and a row is rejected only when it fails alone.
 * Only the last works on the table, so that most bad rows cost no statement there.
 */
#include "write/route.h"

#include "base/fd.h"
#include "db/refusal.h"
#include "write/merge.h"
#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"
#include "write/violations.h"

#define CHEAP_WINDOW_ROWS 64
#define MAX_HELD_BYTES ((size_t)4 << 20)
#define MAX_REFUSALS_UNREPORTED 1000
#define MAX_DOUBTFUL_ROWS 100

/* A backend shows others 64 subtransactions that it has kept. One more slows every snapshot on the
 * server until the transaction ends. */
#define MAX_KEPT_SAVEPOINTS 48

#define BEGIN_RANGE "SAVEPOINT pgchute"
#define KEEP_RANGE "RELEASE pgchute"
#define UNDO_RANGE "ROLLBACK TO pgchute; RELEASE pgchute"

typedef struct Bisector Bisector;

/* One of the two searches for rows that fail. */
typedef struct {
    bool (*attempt)(Bisector *bisector, const Chunk *chunk, size_t from, size_t to, GError **error);
    bool writes;
    bool names_rows;     /* the server said which row of the latest failed range was bad */
    size_t gap;          /* good rows between the last two bad ones */
    size_t since_reject; /* and since */
    bool has_passed;     /* some row has, so the set-up works */
    size_t doubtful;     /* until then, the rows that failed under a code that blames the set-up */
} RowSearch;

struct Bisector {
    Route route;
    bool staged;
    bool counts_keys; /* to count a key once, though two ranges upsert it */
    RowSearch conversion;
    RowSearch writing;
    Violations *violations; /* or NULL */
    GTree *held;            /* of BadRow, by ordinal: not yet rejected */
    size_t held_bytes;
    char *doubt; /* the first doubtful row's error */
};

/* Bad rows */

static int compare_ordinals(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    int64_t a = ((const BadRow *)left)->ordinal;
    int64_t b = ((const BadRow *)right)->ordinal;
    return (a > b) - (a < b);
}

static void bad_row_free(void *pointer)
{
    BadRow *row = pointer;
    g_free((char *)row->column);
    g_free((char *)row->reason);
    g_free((char *)row->raw.data);
    g_free(row);
}

static size_t held_size(const BadRow *row)
{
    return row->raw.length + 256;
}

static bool hold(Route *route, const BadRow *row)
{
    Bisector *bisector = (Bisector *)route;
    BadRow *copy = g_memdup2(row, sizeof *row);
    copy->column = g_strdup(row->column);
    copy->reason = g_strdup(row->reason);
    copy->raw.data = row->raw.length ? g_memdup2(row->raw.data, row->raw.length) : g_strdup("");
    g_tree_insert(bisector->held, copy, copy);
    bisector->held_bytes += held_size(row);
    return bisector->held_bytes < MAX_HELD_BYTES;
}

static void hold_refused(Bisector *bisector, const Chunk *chunk, size_t row, const char *column,
                         const char *reason)
{
    const ChunkRow *refused = chunk_row(chunk, row);
    hold(&bisector->route, &(BadRow){refused->ordinal, refused->place, NO_FIELD, column, reason,
                                     chunk_raw(chunk, row)});
}

static bool is_in_doubt(const Bisector *bisector)
{
    return bisector->conversion.doubtful || bisector->writing.doubtful;
}

static bool blame_setup(const Bisector *bisector, GError **error)
{
    return error_set(error, FAULT_SETUP, "%s", bisector->doubt);
}

/* Rejects the held rows up to this ordinal, unless they may yet turn out to be good. */
static bool reject_held(Bisector *bisector, int64_t ordinal, GError **error)
{
    Route *route = &bisector->route;
    for (GTreeNode *first = NULL;
         !is_in_doubt(bisector) && (first = g_tree_node_first(bisector->held));) {
        const BadRow *row = g_tree_node_key(first);
        if (row->ordinal > ordinal)
            break;
        if (!route->reject(route->reject_context, row, error))
            return false;
        bisector->held_bytes -= held_size(row);
        g_tree_remove(bisector->held, row);
    }
    return true;
}

/* An error in a cast or an expression names no column, so each is tried by itself. */
static bool find_failing_source(Writer *writer, const Chunk *chunk, size_t row,
                                const Binding **failing, GError **error)
{
    if (!stage_reset(writer, error))
        return false;
    db_defer(writer->db, BEGIN_RANGE);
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
    return db_execute(writer->db, UNDO_RANGE, error);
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
    bool of_stage = (bisector->staged || !search->writes) && refusal_row(writer->db);
    bool doubtful = refusal_may_be_of_a_value(writer->db) && !search->has_passed;
    g_autofree char *column = NULL;
    if (!refusal_column(writer->db, writer->table->name, &column, error))
        return false;

    const Binding *source = of_stage && column ? source_behind(writer->plan, column) : NULL;
    if (!column && !search->writes && !find_failing_source(writer, chunk, row, &source, error))
        return false;
    hold_refused(bisector, chunk, row, source ? source->column->name : column, reason);

    /* What a mere cast refuses is the value, whatever the code. */
    bool in_cast = source ? !source->settings->sql : column && writer->plan->copies_text;
    if (doubtful && !in_cast) {
        if (!bisector->doubt)
            bisector->doubt = g_strdup(reason);
        if (++search->doubtful == MAX_DOUBTFUL_ROWS)
            return blame_setup(bisector, error);
    }
    return !search->writes || reject_held(bisector, chunk_row(chunk, row)->ordinal, error);
}

/* Ranges */

static bool convert_range(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                          GError **error)
{
    Writer *writer = bisector->route.writer;
    GError *cause = NULL;
    return (stage_send(writer, chunk, from, to, &cause) && stage_convert(writer, &cause)) ||
           copy_stream_fail(&writer->stream, cause, error);
}

static bool write_range(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                        GError **error)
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
static bool write_again(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                        GError **error)
{
    g_autoptr(GError) cause = NULL;
    if ((!bisector->staged || stage_reset(bisector->route.writer, &cause)) &&
        write_range(bisector, chunk, from, to, &cause))
        return true;
    return error_pass_as(error, &cause, FAULT_PASSING);
}

/* Sets *refusal if the rows are at fault, and leaves the transaction as it was before them. */
static bool try_range(Bisector *bisector, const RowSearch *search, const Chunk *chunk, size_t from,
                      size_t to, GError **refusal, GError **error)
{
    Writer *writer = bisector->route.writer;
    RowCounts before = bisector->route.counts;
    if (!fd_check_stop(writer->stop_fd, error) ||
        ((bisector->staged || !search->writes) && !stage_reset(writer, error)))
        return false;

    refusal_forget(writer->db);
    db_defer(writer->db, BEGIN_RANGE);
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
        db_defer(writer->db, KEEP_RANGE);
        return true;
    }
    db_defer(writer->db, UNDO_RANGE);
    bisector->route.counts = before;
    return !written || write_again(bisector, chunk, from, to, error);
}

/* A range that fails is sent twice, and each range costs a statement. The best size is a little
 * under half the way to the next bad row, which is expected as far on as the last was. */
static size_t window(const RowSearch *search)
{
    size_t size = MAX(search->gap, search->since_reject) / 5 * 2;
    return MAX(size, search->names_rows ? CHEAP_WINDOW_ROWS : 1);
}

/* Tries the rows from *at on, and advances it. With `passed`, it adds the good rows to that chunk,
 * and stops early rather than hold too many bad ones. */
static bool search_rows(Bisector *bisector, RowSearch *search, const Chunk *chunk, size_t *at,
                        Chunk *passed, GError **error)
{
    size_t suspect_end = 0; /* a bad row lies before this */
    for (size_t bad = 0; *at < chunk->count && (!passed || bad < MAX_REFUSALS_UNREPORTED);) {
        size_t from = *at;
        size_t size = MIN(window(search), chunk->count - from);
        if (from < suspect_end)
            size = MAX(1, search->names_rows ? suspect_end - from - 1 : (suspect_end - from) / 2);

        g_autoptr(GError) refusal = NULL;
        if (!try_range(bisector, search, chunk, from, from + size, &refusal, error))
            return false;

        if (!refusal) {
            if (passed)
                chunk_copy_rows(passed, chunk, from, from + size);
            search->has_passed = true;
            search->doubtful = 0;
            search->since_reject += size;
            *at += size;
        } else if (size > 1) {
            size_t hint = refusal_row(bisector->route.writer->db);
            search->names_rows = hint > 0 && hint <= size;
            suspect_end = from + (search->names_rows ? hint : size);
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

/* Chunks */

/* Parts the rows into `sound` and those that are held. If the query fails, all seem sound. */
static bool screen_rows(Bisector *bisector, const Chunk *chunk, Chunk *sound, GError **error)
{
    Writer *writer = bisector->route.writer;
    if (!stage_reset(writer, error))
        return false;
    db_defer(writer->db, BEGIN_RANGE);
    g_autoptr(GArray) found = convert_range(bisector, chunk, 0, chunk->count, NULL)
                                  ? violations_find(bisector->violations, NULL)
                                  : NULL;
    guint next = 0;
    for (size_t row = 0; row < chunk->count; row++) {
        const Violation *violation =
            found && next < found->len ? &g_array_index(found, Violation, next) : NULL;
        if (violation && violation->place == chunk_row(chunk, row)->place) {
            hold_refused(bisector, chunk, row, violation->columns, violation->reason);
            next++;
        } else {
            chunk_copy_rows(sound, chunk, row, row + 1);
        }
    }
    return db_execute(writer->db, UNDO_RANGE, error);
}

static bool write_rows(Bisector *bisector, const Chunk *chunk, GError **error)
{
    g_auto(Chunk) sound = {0};
    size_t at = 0;
    if (bisector->violations && chunk->count) {
        if (!screen_rows(bisector, chunk, &sound, error))
            return false;
        chunk = &sound;
    }
    return search_rows(bisector, &bisector->writing, chunk, &at, NULL, error);
}

static bool send(Route *route, const Chunk *chunk, GError **error)
{
    Bisector *bisector = (Bisector *)route;
    const Plan *plan = route->writer->plan;
    if (!plan->computes || (plan->copies_text && !bisector->staged) || route->writer->collects_keys)
        return write_rows(bisector, chunk, error) && reject_held(bisector, INT64_MAX, error);

    for (size_t at = 0; at < chunk->count;) {
        g_auto(Chunk) converted = {0};
        if (!search_rows(bisector, &bisector->conversion, chunk, &at, &converted, error) ||
            !write_rows(bisector, &converted, error) ||
            !reject_held(bisector, chunk_row(chunk, at - 1)->ordinal, error))
            return false;
    }
    return reject_held(bisector, INT64_MAX, error);
}

static bool finish(Route *route, GError **error)
{
    Bisector *bisector = (Bisector *)route;
    if (is_in_doubt(bisector) && !route->writer->collects_keys)
        return blame_setup(bisector, error);
    if (!bisector->counts_keys)
        return true;

    g_autoptr(Rows) keys =
        writer_query(route->writer, STATEMENT(route->writer, SQL_COUNT_WRITTEN_KEYS), error);
    if (!keys)
        return false;
    int64_t repeats = MAX(0, route->counts.loaded - rows_int(keys, 0, "count"));
    route->counts.loaded -= repeats;
    route->counts.duplicate += repeats;
    return true;
}

static void clear(Route *route)
{
    Bisector *bisector = (Bisector *)route;
    g_clear_pointer(&bisector->violations, violations_free);
    g_tree_unref(bisector->held);
    g_free(bisector->doubt);
}

Route *route_bisect_new(Writer *writer, GError **error)
{
    const Target *target = writer->mapping->target;
    Bisector bisector = {
        .route = {.send = send, .finish = finish, .clear = clear, .hold = hold, .writer = writer},
        .staged = route_is_staged(writer) || writer->plan->key_count || target->where ||
                  writer->table->is_distributed,
        .counts_keys = target_rules(target)->updates && !writer->collects_keys,
        .conversion = {.attempt = convert_range, .gap = SIZE_MAX},
        .writing = {.attempt = write_range, .writes = true, .gap = SIZE_MAX},
    };
    if ((writer->bisection == BISECT_DEFERRED && !db_check_constraints(writer->db, error)) ||
        (bisector.counts_keys && !stage_forget_keys(writer, error)) ||
        (!writer->collects_keys && !violations_open(writer, &bisector.violations, error)))
        return NULL;
    bisector.held = g_tree_new_full(compare_ordinals, NULL, bad_row_free, NULL);
    return g_memdup2(&bisector, sizeof bisector);
}
