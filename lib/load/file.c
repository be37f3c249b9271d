#include "load/file.h"

#include "base/fd.h"
#include "load/converter.h"
#include "load/explain.h"
#include "load/route.h"
#include "load/stage.h"
#include "load/statements.h"

#include <inttypes.h>

#define TICK_BYTES ((size_t)2 << 20)

/* Each chunk of the careful route costs a savepoint. */
#define CAREFUL_CHUNK_BYTES ((size_t)8 << 20)

typedef struct {
    Session *session;
    Delivery *delivery;
    Outcome *outcome;
    Reader *reader;
    Converter *converter;
    Rejects *rejects;
    Route *route;
    Chunk chunk;
} Transfer;

static void transfer_clear(Transfer *transfer)
{
    chunk_clear(&transfer->chunk);
    g_clear_pointer(&transfer->route, route_free);
    g_clear_pointer(&transfer->rejects, rejects_free);
    g_clear_pointer(&transfer->converter, converter_free);
    g_clear_pointer(&transfer->reader, reader_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transfer, transfer_clear)

static bool adopt_plan(Session *session, const Layout *layout, GError **error)
{
    if (session->plan && plan_fits(session->plan, layout))
        return true;
    if (!stream_close(&session->stream, error) || !stage_drop(session, error))
        return false;

    g_clear_pointer(&session->plan, plan_free);
    g_clear_pointer(&session->copy_sql, g_free);
    session->plan = plan_new(session->target, layout, error);
    if (session->plan)
        session->copy_sql = statement_copy(session->target, session->plan);
    return session->plan != NULL;
}

static Route *choose_route(Session *session, Rejects *rejects, GError **error)
{
    if (session->care != CARE_NONE)
        return route_careful_new(session, rejects, error);
    if (session->plan->key_count && !session->plan->computed_key)
        return route_keyed_new(session);
    return route_plain_new(session);
}

static bool start(Transfer *transfer, GError **error)
{
    Session *session = transfer->session;
    const Layout *layout = reader_layout(transfer->reader);
    bool planned = adopt_plan(session, layout, error);
    explain_layout(session, transfer->delivery, layout);
    if (!planned)
        return false;
    if (session->plan->ignored)
        outcome_add_note(transfer->outcome, "%s", session->plan->ignored);

    Input input = {transfer->delivery, &session->target->read, session->stop_fd};
    transfer->converter =
        converter_new(session->target, session->plan, input, layout, transfer->outcome, error);
    transfer->rejects =
        rejects_new(session, transfer->delivery, transfer->reader, transfer->outcome);
    if (transfer->converter)
        transfer->route = choose_route(session, transfer->rejects, error);
    return transfer->route != NULL;
}

static bool send_chunk(Transfer *transfer, GError **error)
{
    bool sent = transfer->chunk.count == 0 ||
                transfer->route->send(transfer->route, &transfer->chunk, error);
    chunk_empty(&transfer->chunk);
    return sent;
}

static bool reject(Transfer *transfer, const Record *record, Flaw flaw, GError **error)
{
    g_autofree char *reason = flaw.reason;
    /* Rows above this one that the server refuses must be listed first. */
    return (transfer->session->care == CARE_NONE || send_chunk(transfer, error)) &&
           rejects_add(transfer->rejects, record->line, flaw.column, reason, record->raw, error);
}

static bool put_record(Transfer *transfer, const Record *record, GError **error)
{
    Chunk *chunk = &transfer->chunk;
    size_t tuple_start = chunk->tuples.length;
    Flaw flaw;
    RowVerdict verdict = converter_put(transfer->converter, record, &chunk->tuples, &flaw, error);
    if (G_UNLIKELY(verdict != ROW_GOOD))
        return verdict == ROW_BAD && reject(transfer, record, flaw, error);

    chunk_add(chunk, tuple_start, record->line);
    if (G_LIKELY(transfer->session->care == CARE_NONE))
        return chunk->tuples.length < CHUNK_BYTES || send_chunk(transfer, error);
    buffer_append(&chunk->raw, record->raw.data, record->raw.length);
    return chunk->tuples.length + chunk->raw.length + chunk->rows.length < CAREFUL_CHUNK_BYTES ||
           send_chunk(transfer, error);
}

static bool tick(const Transfer *transfer, GError **error)
{
    const LoadHooks *hooks = transfer->session->hooks;
    if (hooks->progress)
        hooks->progress(hooks->context, transfer->delivery, reader_position(transfer->reader),
                        transfer->outcome->rows_read);
    return fd_check_stop(transfer->session->stop_fd, error);
}

static bool put_records(Transfer *transfer, int64_t skip, GError **error)
{
    Record record;
    ReadStep step = READ_RECORD;
    for (size_t bytes = 0; (step = reader_next(transfer->reader, &record, error)) == READ_RECORD;) {
        if (G_UNLIKELY(++transfer->outcome->rows_read <= skip))
            converter_weigh(transfer->converter, &record);
        else if (!put_record(transfer, &record, error))
            return false;
        bytes += record.raw.length;
        if (G_UNLIKELY(bytes > TICK_BYTES)) {
            bytes = 0;
            if (!tick(transfer, error))
                return false;
        }
    }
    return step == READ_END;
}

static void count(Outcome *outcome, const Tally *tally, int64_t skipped)
{
    outcome->rows_loaded = tally->loaded;
    outcome->rows_duplicate = tally->duplicate + tally->withheld + skipped;
    if (tally->withheld)
        outcome_add_note(outcome,
                         "rows kept out by a trigger or policy, counted as duplicates: %" PRId64,
                         tally->withheld);
    if (tally->differing)
        outcome_add_note(outcome,
                         "%" PRId64
                         " dropped %s from the row kept for the key, first on line %" PRId64
                         ": is `key` right?",
                         tally->differing, tally->differing == 1 ? "row differs" : "rows differ",
                         tally->first_differing_line);
}

static bool finish(Transfer *transfer, int64_t skip, GError **error)
{
    Session *session = transfer->session;
    Route *route = transfer->route;
    explain_values(session, transfer->delivery);
    if (!conventions_check(&session->target->conventions, error) || !send_chunk(transfer, error) ||
        !route->finish(route, error) || !rejects_finish(transfer->rejects, error))
        return false;
    if (session->plan->lacking && route->tally.inserted)
        return error_set(error, FAULT_FILE, "the file has new rows, but %s",
                         session->plan->lacking);
    count(transfer->outcome, &route->tally, skip);
    return true;
}

bool file_load(Session *session, Delivery *delivery, int64_t skip, Outcome *outcome, GError **error)
{
    g_auto(Transfer) transfer = {.session = session, .delivery = delivery, .outcome = outcome};
    transfer.reader = reader_open(delivery->fd, delivery->size, &session->target->read, error);
    if (!transfer.reader)
        return false;

    /* A file with no text at all has no header to plan by. */
    Record record;
    if (session->target->feed->dialect.header && !reader_layout(transfer.reader)->header)
        return reader_next(transfer.reader, &record, error) != READ_ERROR;

    return start(&transfer, error) && put_records(&transfer, skip, error) &&
           finish(&transfer, skip, error);
}
