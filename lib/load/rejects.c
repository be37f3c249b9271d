#include "load/rejects.h"

#include "base/fd.h"
#include "input/signature.h"
#include "ledger/status.h"
#include "mapping/survey.h"

#include <inttypes.h>

#define PENDING_BYTES ((size_t)2 << 20)
#define LISTED_RAW_BYTES ((size_t)64 << 10)

struct Rejects {
    const LoadContext *context;
    Writer *writer;
    FileLoad *file;
    const Reader *reader;
    Outcome *outcome;
    int64_t total_rows; /* negative until known */
    GPtrArray *pending; /* of Problem, for rejected_row */
    size_t pending_bytes;
    RejectsWriter *lines;
    int fd;
};

Rejects *rejects_new(const LoadContext *context, Writer *writer, FileLoad *file,
                     const Reader *reader)
{
    Rejects rejects = {
        .context = context,
        .writer = writer,
        .file = file,
        .reader = reader,
        .outcome = file->outcome,
        .total_rows = -1,
        .pending = g_ptr_array_new_with_free_func((GDestroyNotify)problem_free),
        .fd = -1,
    };
    return g_memdup2(&rejects, sizeof rejects);
}

void rejects_free(Rejects *rejects)
{
    g_ptr_array_unref(rejects->pending);
    g_clear_pointer(&rejects->lines, rejects_writer_free);
    if (rejects->fd >= 0)
        close(rejects->fd);
    g_free(rejects);
}

static bool exceeds(RejectLimit limit, int64_t count, int64_t total_rows)
{
    if (limit.percent > 0)
        return total_rows >= 0 && (double)count * 100 > limit.percent * (double)total_rows + 1e-6;
    return (uint64_t)count > limit.rows;
}

static bool refuse(RejectLimit limit, const Outcome *outcome, GError **error)
{
    g_autofree char *first = problem_describe(outcome->problems->pdata[0]);
    if (limit.percent > 0)
        return error_fail(error, FAILURE_BAD_ROWS,
                          "more bad rows than max_rejects = \"%g%%\" allows: %s", limit.percent,
                          first);
    if (limit.rows > 0)
        return error_fail(error, FAILURE_BAD_ROWS,
                          "more bad rows than max_rejects = %" PRIu64 " allows: %s", limit.rows,
                          first);
    return error_fail(error, FAILURE_BAD_ROWS, "%s", first);
}

static bool store_pending(Rejects *rejects, GError **error)
{
    bool stored =
        copy_stream_close(&rejects->writer->stream, error) &&
        status_add_rejects(rejects->context->db, rejects->outcome->id, rejects->pending, error);
    g_ptr_array_set_size(rejects->pending, 0);
    rejects->pending_bytes = 0;
    return stored;
}

static int open_rejects_file(const Rejects *rejects, GError **error)
{
    const LoadHooks *hooks = rejects->context->hooks;
    return hooks->open_rejects(hooks->context, rejects->file->delivery, rejects->writer->number,
                               error);
}

static bool keep(Rejects *rejects, Problem problem, Text raw, GError **error)
{
    g_autofree char *text = g_strndup(raw.data, raw.length);
    problem.raw = text;
    g_ptr_array_add(rejects->pending, problem_copy(&problem));
    rejects->pending_bytes += raw.length + 256;
    if (!rejects->lines) {
        rejects->fd = rejects->context->feed->decrypt_key ? scratch_open(error)
                                                          : open_rejects_file(rejects, error);
        if (rejects->fd < 0)
            return false;
        rejects->lines = reader_write_rejects(rejects->reader, rejects->fd);
    }
    return rejects->lines->add(rejects->lines, problem.ordinal, raw, error) &&
           (rejects->pending_bytes < PENDING_BYTES || store_pending(rejects, error));
}

/* A share of the rows is a limit only once they are counted. That is worth a second reading as soon
 * as the file looks lost. */
static bool count_rows_if_failing(Rejects *rejects, GError **error)
{
    const Outcome *outcome = rejects->outcome;
    const Feed *feed = rejects->context->feed;
    if (rejects->total_rows >= 0 || feed->max_rejects.percent <= 0 ||
        outcome->rows.rejected <= OUTCOME_MAX_PROBLEMS ||
        !exceeds(feed->max_rejects, outcome->rows.rejected, outcome->rows.read))
        return true;

    rejects->total_rows = 0;
    for (size_t i = 0; i < feed->target_count; i++) {
        g_autoptr(GError) cause = NULL;
        int64_t count = 0;
        if (!survey_count_records(&rejects->file->input,
                                  &rejects->context->writers[i].mapping->read, &count, &cause) &&
            error_failure(cause) != FAILURE_NOT_FOUND)
            return error_pass(error, &cause);
        rejects->total_rows += count;
    }
    return true;
}

bool rejects_add(Rejects *rejects, const BadRow *row, GError **error)
{
    g_autofree char *place = reader_describe(rejects->reader, row->place, row->field);
    const Feed *feed = rejects->context->feed;
    const Target *target = rejects->writer->mapping->target;
    Problem problem = {
        .target = rejects->writer->number,
        .table = feed->target_count > 1 ? target->table : NULL,
        .ordinal = row->ordinal,
        .line = place_line(row->place),
        .place = place,
        .column = row->column,
        .reason = row->reason,
    };
    Outcome *outcome = rejects->outcome;
    bool dry_run = rejects->context->dry_run;
    bool listed = ++outcome->rows.rejected <= (dry_run ? OUTCOME_MAX_LISTED : OUTCOME_MAX_PROBLEMS);
    if (listed) {
        g_autofree char *start =
            dry_run ? NULL : g_strndup(row->raw.data, MIN(row->raw.length, LISTED_RAW_BYTES));
        problem.raw = start;
        g_ptr_array_add(outcome->problems, problem_copy(&problem));
    }
    if (!count_rows_if_failing(rejects, error))
        return false;
    if (!exceeds(feed->max_rejects, outcome->rows.rejected, rejects->total_rows))
        return dry_run || keep(rejects, problem, row->raw, error);
    if (listed)
        return true;
    outcome_add_note(outcome, "reading stopped at %s", place);
    return refuse(feed->max_rejects, outcome, error);
}

bool rejects_check_limit(const Feed *feed, const Outcome *outcome, GError **error)
{
    return !exceeds(feed->max_rejects, outcome->rows.rejected, outcome->rows.read) ||
           refuse(feed->max_rejects, outcome, error);
}

/* The lines of an encrypted file have gone to a scratch file so far. */
static bool encrypt_lines(Rejects *rejects, GError **error)
{
    g_auto(Fd) plaintext = rejects->fd;
    Input lines = {plaintext, (uint64_t)lseek(plaintext, 0, SEEK_END),
                   .stop_fd = rejects->context->stop_fd};
    rejects->fd = open_rejects_file(rejects, error);
    return rejects->fd >= 0 &&
           openpgp_encrypt(rejects->context->keyring, &lines, rejects->fd, error);
}

/* The ending of a zip or of a converted file does not say what format was read. */
static void choose_ending(const Rejects *rejects)
{
    const char *ending = rejects->lines->ending;
    bool is_zip = g_strcmp0(reader_layout(rejects->reader)->compression,
                            compression_name(COMPRESSION_ZIP)) == 0;
    if (rejects->context->feed->convert || (is_zip && !g_str_equal(ending, ".csv")))
        outcome_set_rejects_ending(rejects->outcome, rejects->writer->number, ending);
}

bool rejects_finish(Rejects *rejects, GError **error)
{
    if (!rejects->lines)
        return true;
    if (!store_pending(rejects, error) || !rejects->lines->finish(rejects->lines, error) ||
        (rejects->context->feed->decrypt_key && !encrypt_lines(rejects, error)))
        return false;

    choose_ending(rejects);
    int fd = rejects->fd;
    rejects->fd = -1;
    return close(fd) == 0 || error_set_errno(error, "cannot write the rejected lines");
}
