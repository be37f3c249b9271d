/*
 * chunk > convert: rows for which a cast or the user's SQL fails
 *       > screen:  rows that one query shows to violate a constraint
 *       > write the rest, as a clean file would go. If that fails:
 *       > replay:  rows that the server refuses when it takes them one by one
 *       > bisect:  rows that the table refuses all the same
 *
 * Bisecting costs several statements for each bad row, which the screen and the replay are there to
 * save. Where rows refer to each other, parents go first, and a row that lacks its parent waits for
 * the end of the file.
 */
#include "write/route.h"

#include "write/bisector.h"
#include "write/parents_first.h"
#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"

/* Chunks */

/* Parts the rows into `sound` and those that are held. */
static bool screen_rows(Bisector *bisector, const Chunk *chunk, Chunk *sound, GError **error)
{
    g_autoptr(GArray) found = violations_find(bisector->violations, chunk, error);
    size_t from = 0;
    for (guint i = 0; found && i < found->len; i++) {
        const Violation *violation = &g_array_index(found, Violation, i);
        chunk_copy_rows(sound, chunk, from, violation->row);
        bisector_hold_refused(bisector, chunk, violation->row, violation->columns,
                              violation->reason);
        from = violation->row + 1;
    }
    chunk_copy_rows(sound, chunk, from, chunk->count);
    return found != NULL;
}

static bool write_keyed(Bisector *bisector, const Chunk *chunk, GError **error)
{
    Writer *writer = bisector->route.writer;
    g_autoptr(Route) keyed = route_keyed_new(writer);
    keyed->counts = bisector->route.counts;
    if (!keyed->send(keyed, chunk, error) || !keyed->finish(keyed, error))
        return false;
    bisector->route.counts = keyed->counts;
    return !bisector->counts_keys ||
           (stage_reset(writer, error) && stage_send(writer, chunk, 0, chunk->count, error) &&
            stage_note_keys(writer, error));
}

/* The range is the whole chunk, which can take the route that a clean file would. */
static bool write_chunk(Bisector *bisector, const Chunk *chunk, size_t from, size_t to,
                        GError **error)
{
    Writer *writer = bisector->route.writer;
    bool written = route_knows_keys(writer) && !writer->table->is_distributed
                       ? write_keyed(bisector, chunk, error)
                       : bisector_write(bisector, chunk, from, to, error);
    return written &&
           (!bisector->unconfirmed || replay_confirm(writer, bisector->unconfirmed, error));
}

/* Writes all the rows or, if the server refuses any, none. */
static bool try_chunk(Bisector *bisector, const Chunk *chunk, bool *written, GError **error)
{
    RowSearch whole = {.attempt = write_chunk, .writes = true};
    g_autoptr(GError) refusal = NULL;
    if (chunk->count && !bisector_try(bisector, &whole, chunk, 0, chunk->count, &refusal, error))
        return false;
    *written = !refusal;
    if (*written && chunk->count)
        row_search_note_passed(&bisector->writing, chunk->count);
    return true;
}

static void copy_unrefused(Chunk *rest, const Replay *replay, size_t from)
{
    const Chunk *chunk = replay->chunk;
    for (guint i = 0; i < replay->refused->len; i++) {
        size_t row = g_array_index(replay->refused, RefusedRow, i).row;
        chunk_copy_rows(rest, chunk, from, row);
        from = row + 1;
    }
    chunk_copy_rows(rest, chunk, from, replay->end);
}

static void hold_replayed(Bisector *bisector, const Replay *replay)
{
    const Chunk *chunk = replay->chunk;
    for (guint i = 0; i < replay->refused->len; i++) {
        const RefusedRow *refused = &g_array_index(replay->refused, RefusedRow, i);
        if (refused->is_superseded)
            bisector->route.counts.duplicate++;
        else if (!refused->of_foreign_key ||
                 !bisector_wait_for_parent(bisector, chunk, refused->row))
            bisector_hold_refused(bisector, chunk, refused->row, refused->column, refused->reason);
    }
}

/* Writes the rows from *at on but for those that a replay shows to be bad, and advances it as far
 * as that works. */
static bool write_by_replay(Bisector *bisector, ReplayScope scope, const Chunk *chunk, size_t *at,
                            GError **error)
{
    bool may_withhold = bisector->route.writer->table->may_withhold;
    while (*at < chunk->count) {
        g_auto(Replay) replay = {0};
        g_auto(Chunk) rest = {0};
        if (!replay_run(bisector->route.writer, scope, chunk, *at, &replay, error))
            return false;
        if (!replay.refused || (replay.refused->len == 0 && *at == 0))
            return true;

        /* Until a row has passed, a trigger that refuses them all may be the set-up's fault. */
        copy_unrefused(&rest, &replay, *at);
        if (may_withhold && rest.count == 0 && !bisector->writing.has_passed)
            return true;
        bool written = false;
        bisector->unconfirmed = scope == REPLAY_SUSPECTS && may_withhold ? &replay : NULL;
        bool tried = try_chunk(bisector, &rest, &written, error);
        bisector->unconfirmed = NULL;
        if (!tried)
            return false;
        if (!written && scope == REPLAY_SUSPECTS)
            return true;

        hold_replayed(bisector, &replay);
        *at = replay.end;
        if ((!written &&
             !bisector_search(bisector, &bisector->writing, &rest, &(size_t){0}, NULL, error)) ||
            !bisector_reject_held(bisector, chunk_row(chunk, *at - 1)->ordinal, error))
            return false;
    }
    return true;
}

/* For rows that the server has refused to take together. */
static bool write_in_turn(Bisector *bisector, const Chunk *chunk, GError **error)
{
    /* A replay of some rows would miss their parents. One of all is slower than a COPY that names
     * its bad rows, and could not write a circle. */
    bool refers = bisector->references->len > 0;
    bool replays_all = (bisector->staged || refers) && !bisector->writing.tied;
    size_t at = 0;
    return (refers || write_by_replay(bisector, REPLAY_SUSPECTS, chunk, &at, error)) &&
           (!replays_all || write_by_replay(bisector, REPLAY_ALL, chunk, &at, error)) &&
           bisector_search(bisector, &bisector->writing, chunk, &at, NULL, error);
}

static int64_t first_ordinal(const Chunk *chunk)
{
    int64_t first = INT64_MAX;
    for (size_t row = 0; row < chunk->count; row++)
        first = MIN(first, chunk_row(chunk, row)->ordinal);
    return first;
}

static bool write_parents_first(Bisector *bisector, const Chunk *chunk, GError **error)
{
    g_auto(Chunk) ordered = {0};
    bisector->undecided = MIN(bisector->undecided, first_ordinal(chunk));
    bool written = parents_first(bisector->route.writer, bisector->references, chunk, &ordered,
                                 &bisector->writing.tied, error) &&
                   write_in_turn(bisector, &ordered, error);
    g_clear_pointer(&bisector->writing.tied, g_free);
    bisector->undecided = first_ordinal(&bisector->waiting);
    return written;
}

static bool write_rows(Bisector *bisector, const Chunk *chunk, GError **error)
{
    const Writer *writer = bisector->route.writer;
    g_auto(Chunk) sound = {0};
    if (bisector->violations && chunk->count) {
        if (!screen_rows(bisector, chunk, &sound, error))
            return false;
        chunk = &sound;
    }

    if (writer->collects_keys)
        return bisector_search(bisector, &bisector->writing, chunk, &(size_t){0}, NULL, error);
    bool written = false;
    return try_chunk(bisector, chunk, &written, error) &&
           (written || (bisector->references->len ? write_parents_first(bisector, chunk, error)
                                                  : write_in_turn(bisector, chunk, error)));
}

/* Rows that wait */

/* In `upsert`, leaves out the rows that would undo a later one. */
static bool drop_superseded(Bisector *bisector, const Chunk *chunk, Chunk *rest, GError **error)
{
    Writer *writer = bisector->route.writer;
    g_autoptr(Rows) rows = NULL;
    if (bisector->counts_keys &&
        !(stage_reset(writer, error) && stage_send(writer, chunk, 0, chunk->count, error) &&
          stage_convert(writer, error) &&
          (rows = writer_query(writer, STATEMENT(writer, SQL_SUPERSEDED_ROWS), error))))
        return false;

    g_autoptr(GHashTable) lines = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; rows && i < rows_count(rows); i++)
        g_hash_table_add(lines, (char *)rows_text(rows, i, "line"));
    for (size_t row = 0; row < chunk->count; row++)
        if (g_hash_table_contains(lines, PARAM_INT(chunk_row(chunk, row)->place)))
            bisector->route.counts.duplicate++;
        else
            chunk_copy_rows(rest, chunk, row, row + 1);
    return true;
}

static bool write_waiting(Bisector *bisector, GError **error)
{
    g_auto(Chunk) waiting = bisector->waiting;
    g_auto(Chunk) rest = {0};
    bisector->waiting = (Chunk){0};
    bisector->at_end = true;
    if (waiting.count &&
        !(drop_superseded(bisector, &waiting, &rest, error) && write_rows(bisector, &rest, error)))
        return false;
    bisector->undecided = INT64_MAX;
    return bisector_reject_held(bisector, INT64_MAX, error);
}

/* The route */

static bool send(Route *route, const Chunk *chunk, GError **error)
{
    Bisector *bisector = (Bisector *)route;
    const Plan *plan = route->writer->plan;
    if (!plan->computes || (plan->copies_text && !bisector->staged) || route->writer->collects_keys)
        return write_rows(bisector, chunk, error) &&
               bisector_reject_held(bisector, INT64_MAX, error) &&
               bisector_check_waiting(bisector, error);

    for (size_t at = 0; at < chunk->count;) {
        g_auto(Chunk) converted = {0};
        if (!bisector_search(bisector, &bisector->conversion, chunk, &at, &converted, error) ||
            !write_rows(bisector, &converted, error) ||
            !bisector_reject_held(bisector, chunk_row(chunk, at - 1)->ordinal, error))
            return false;
    }
    return bisector_reject_held(bisector, INT64_MAX, error) &&
           bisector_check_waiting(bisector, error);
}

static bool finish(Route *route, GError **error)
{
    Bisector *bisector = (Bisector *)route;
    if (!write_waiting(bisector, error) || !bisector_check_doubt(bisector, error))
        return false;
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
    bad_rows_clear(&bisector->held);
    g_clear_pointer(&bisector->references, g_ptr_array_unref);
    chunk_clear(&bisector->waiting);
    g_free(bisector->doubt);
}

Route *route_bisect_new(Writer *writer, GError **error)
{
    const Target *target = writer->mapping->target;
    Bisector bisector = {
        .route = {.send = send,
                  .finish = finish,
                  .clear = clear,
                  .hold = bisector_hold,
                  .writer = writer},
        .staged = route_is_staged(writer) || writer->plan->key_count || target->where ||
                  writer->table->is_distributed,
        .counts_keys = target_rules(target)->updates && !writer->collects_keys,
        .conversion = {.attempt = bisector_convert, .gap = SIZE_MAX},
        .writing = {.attempt = bisector_write, .writes = true, .gap = SIZE_MAX},
        .held = bad_rows_new(),
        .undecided = INT64_MAX,
    };
    if ((writer->bisection == BISECT_DEFERRED && !db_check_constraints(writer->db, error)) ||
        (bisector.counts_keys && !stage_forget_keys(writer, error)) ||
        (!writer->collects_keys && !writer->table->may_withhold &&
         !violations_open(writer, &bisector.violations, error)) ||
        !(bisector.references = constraints_self_references(writer->db, writer->table, error))) {
        clear(&bisector.route);
        return NULL;
    }
    return g_memdup2(&bisector, sizeof bisector);
}
