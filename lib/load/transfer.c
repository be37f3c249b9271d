#include "load/transfer.h"

#include "base/fd.h"
#include "base/name.h"
#include "format/open.h"
#include "load/drift.h"
#include "load/explain.h"
#include "load/parallel.h"
#include "load/rejects.h"
#include "mapping/control_totals.h"
#include "mapping/converter.h"
#include "mapping/row_guard.h"
#include "write/route.h"
#include "write/stage.h"

#include <inttypes.h>

#define PROGRESS_BYTES ((size_t)2 << 20)

typedef struct {
    const LoadContext *context;
    Writer *writer;
    FileLoad *file;
    Outcome *outcome;
    Counts *rows; /* the target's */
    Reader *reader;
    RowGuard *guard;
    Converter *converter;
    ControlTotals *totals; /* or NULL */
    Rejects *rejects;
    Route *route;
    int64_t committed_rows; /* good ones that were passed over, since their parts have committed */
    char *lacking;          /* why the file may only update, though the plan would let it insert */
} Transfer;

static void transfer_clear(Transfer *transfer)
{
    g_free(transfer->lacking);
    g_clear_pointer(&transfer->route, route_free);
    g_clear_pointer(&transfer->rejects, rejects_free);
    g_clear_pointer(&transfer->converter, converter_free);
    g_clear_pointer(&transfer->totals, control_totals_free);
    g_clear_pointer(&transfer->guard, row_guard_free);
    g_clear_pointer(&transfer->reader, reader_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transfer, transfer_clear)

static bool add_reject(void *context, const BadRow *row, GError **error)
{
    const Transfer *transfer = context;
    transfer->rows->rejected++;
    return rejects_add(transfer->rejects, row, error);
}

/* Says how the file is laid out or, with no layout, what its values have proven. */
static void explain(const Transfer *transfer, const Layout *layout)
{
    const LoadHooks *hooks = transfer->context->hooks;
    if (!transfer->context->dry_run || !hooks->explain)
        return;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (layout && transfer->context->feed->lists_tables)
        g_ptr_array_add(lines,
                        g_strdup_printf("table %s:", transfer->writer->mapping->target->table));
    if (layout)
        explain_layout(transfer->writer, layout, lines);
    else
        explain_values(&transfer->writer->mapping->conventions, lines);
    for (guint i = 0; i < lines->len; i++)
        hooks->explain(hooks->context, transfer->file->delivery, lines->pdata[i]);
}

static bool start(Transfer *transfer, GError **error)
{
    Writer *writer = transfer->writer;
    const Layout *layout = reader_layout(transfer->reader);
    bool planned = writer_plan(writer, layout, error);
    explain(transfer, layout);
    if (!planned || !(layout->is_sparse || drift_check(transfer->context, writer, transfer->file,
                                                       &transfer->lacking, error)))
        return false;
    if (writer->plan->ignored && writer->mapping->target->extra_columns != EXTRA_ADD)
        outcome_add_note(transfer->outcome, "ignored columns: %s", writer->plan->ignored);

    transfer->guard =
        row_guard_new(&transfer->file->input, &writer->mapping->read, transfer->reader);
    transfer->converter = converter_new(writer->mapping, writer->plan, &transfer->file->input,
                                        transfer->reader, transfer->outcome, error);
    /* A rejects file has the totals of the delivery that it came from. */
    if (!name_is_of_rejects(transfer->file->input.name))
        transfer->totals = control_totals_new(writer->mapping, writer->plan);
    transfer->rejects = rejects_new(transfer->context, writer, transfer->file, transfer->reader);
    if (transfer->converter)
        transfer->route = parallel_is_possible(transfer->context, writer, transfer->file)
                              ? parallel_route_new(transfer->context, writer, transfer->file,
                                                   add_reject, transfer)
                              : route_new(writer, add_reject, transfer, error);
    return transfer->route != NULL;
}

static bool reject(Transfer *transfer, const Record *record, RowProblem problem, GError **error)
{
    g_autofree char *reason = problem.reason;
    BadRow row = {record->ordinal, record->place, problem.field,
                  problem.column,  reason,        record->raw};
    return route_add_bad(transfer->route, &row, error);
}

static bool put_record(Transfer *transfer, const Record *record, GError **error)
{
    Buffer *tuples = &transfer->route->chunk.tuples;
    size_t tuple_start = tuples->length;
    RowProblem problem;
    RowResult result = converter_put(transfer->converter, record, tuples, &problem, error);
    if (G_UNLIKELY(result != ROW_GOOD))
        return result == ROW_BAD && reject(transfer, record, problem, error);

    const PartlyLoaded *unfinished = transfer->file->unfinished;
    if (G_UNLIKELY(unfinished) && partly_loaded_has(unfinished, record->place)) {
        tuples->length = tuple_start;
        transfer->committed_rows++;
        return true;
    }
    return route_add(transfer->route, record, tuple_start, error);
}

static bool report_progress(const Transfer *transfer, GError **error)
{
    const LoadHooks *hooks = transfer->context->hooks;
    const FileLoad *file = transfer->file;
    /* What is read may be larger than what was delivered, once decrypted or converted. */
    double scale = (double)file->delivery->size / (double)MAX(file->input.size, 1);
    if (hooks->progress)
        hooks->progress(hooks->context, file->delivery,
                        (uint64_t)(scale * (double)reader_position(transfer->reader)),
                        transfer->outcome->rows.read);
    return fd_check_stop(transfer->writer->stop_fd, error);
}

static int64_t records_to_skip(const Transfer *transfer)
{
    return transfer->file->skip ? transfer->file->skip[transfer->writer->number] : 0;
}

static void note_first_record(const Transfer *transfer, const Record *record)
{
    Lineage *lineage = &transfer->file->lineage;
    if (!lineage->first_record_key && target_rules(transfer->writer->mapping->target)->accumulates)
        lineage->first_record_key = fingerprint_record(record->raw);
}

static bool put_records(Transfer *transfer, GError **error)
{
    int64_t skip = records_to_skip(transfer);
    Record record;
    ReadStep step = READ_RECORD;
    for (size_t bytes = 0; (step = reader_next(transfer->reader, &record, error)) == READ_RECORD;) {
        transfer->outcome->rows.read++;
        transfer->rows->read++;
        if (!row_guard_check(transfer->guard, &record, error))
            return false;
        if (G_UNLIKELY(record.ordinal == 1))
            note_first_record(transfer, &record);
        if (G_UNLIKELY(record.ordinal <= skip))
            converter_weigh(transfer->converter, &record);
        else if (!put_record(transfer, &record, error))
            return false;
        if (G_UNLIKELY(transfer->totals))
            control_totals_add(transfer->totals, &record);
        bytes += record.raw.length;
        if (G_UNLIKELY(bytes > PROGRESS_BYTES)) {
            bytes = 0;
            if (!report_progress(transfer, error))
                return false;
        }
    }
    return step == READ_END && row_guard_finish(transfer->guard, error);
}

/* Rows that the previous target has handed on were read, and their totals verified, there. */
static bool take_records(Transfer *transfer, GError **error)
{
    const Stage *stage = &transfer->writer->stage;
    if (!stage->handed_on)
        return put_records(transfer, error);
    transfer->rows->read = stage->sent + records_to_skip(transfer);
    transfer->outcome->rows.read += transfer->rows->read;
    g_clear_pointer(&transfer->totals, control_totals_free);
    return true;
}

static void count(const Transfer *transfer, const RowCounts *counts)
{
    Outcome *outcome = transfer->outcome;
    Counts *rows = transfer->rows;
    rows->loaded = counts->loaded;
    rows->skipped = counts->skipped;
    rows->deleted += counts->deleted;

    /* A row whose key was deleted ahead has found none to delete, but is no duplicate. */
    const Writer *writer = transfer->writer;
    int64_t deleted_ahead = writer->mapping->target->delete_when ? writer->rows_deleted : 0;
    rows->duplicate =
        MAX(0, counts->duplicate - deleted_ahead) + counts->withheld + records_to_skip(transfer);
    if (counts->withheld)
        outcome_add_note(
            outcome, "rows kept out by a trigger, rule or policy, counted as duplicates: %" PRId64,
            counts->withheld);
    if (!counts->differing)
        return;
    g_autofree char *first = reader_describe(transfer->reader, counts->first_differing, NO_FIELD);
    outcome_add_note(
        outcome,
        "%" PRId64 " dropped %s from the row kept for the key, first on %s: is `key` right?",
        counts->differing, counts->differing == 1 ? "row differs" : "rows differ", first);
}

static bool finish(Transfer *transfer, GError **error)
{
    Writer *writer = transfer->writer;
    Route *route = transfer->route;
    explain(transfer, NULL);
    if (!conventions_check(&writer->mapping->conventions, error) || !route_finish(route, error) ||
        !rejects_finish(transfer->rejects, error) ||
        (transfer->totals && !control_totals_verify(transfer->totals, transfer->reader, error)))
        return false;
    const char *lacking = writer->plan->lacking ? writer->plan->lacking : transfer->lacking;
    if (lacking && route->counts.inserted)
        return error_fail(error, FAILURE_MISSING_COLUMNS, "the file has new rows, but %s", lacking);
    if (!parallel_account(transfer->file, transfer->committed_rows, &route->counts, error))
        return false;
    count(transfer, &route->counts);
    return true;
}

bool transfer_records(const LoadContext *context, Writer *writer, FileLoad *file, Counts *rows,
                      GError **error)
{
    g_auto(Transfer) transfer = {context, writer, file, file->outcome, rows};
    transfer.reader = reader_open(&file->input, &writer->mapping->read, error);
    if (!transfer.reader)
        return false;

    /* A file with no text at all has no header to plan by. */
    Record record;
    if (writer->mapping->target->dialect.header && !reader_layout(transfer.reader)->header)
        return reader_next(transfer.reader, &record, error) != READ_ERROR;

    /* A mended rejects file is for one target. And each target must meet a bad row for itself. */
    writer->shares_stage = writer->number + 1 < context->feed->target_count &&
                           !file->lineage.mends_id && stage_suits(writer, writer + 1);
    return start(&transfer, error) && take_records(&transfer, error) && finish(&transfer, error) &&
           (!writer->shares_stage || rows->rejected || stage_hand_on(writer, writer + 1, error));
}
