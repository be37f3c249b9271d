#include "load/apply.h"

#include "db/user_sql.h"
#include "load/transfer.h"

/* Only the last writer can have been left with a COPY open. */
static bool free_connection(const LoadContext *context, GError **error)
{
    return copy_stream_close(&context->writers[context->feed->target_count - 1].stream, error);
}

static bool run_setting(const LoadContext *context, const char *setting, const char *sql,
                        const Outcome *outcome, GError **error)
{
    if (!sql)
        return true;
    if (!free_connection(context, error))
        return false;
    if (user_sql_run(context->db, sql, outcome, error))
        return true;
    g_prefix_error(error, "`%s`: ", setting);
    return false;
}

/* A file_id column may be a foreign key to the status table. */
static bool begin_status_row(const LoadContext *context, const FileLoad *file, GError **error)
{
    bool needed = false;
    for (size_t i = 0; i < context->feed->target_count; i++)
        needed |= context->writers[i].mapping->file_id && context->writers[i].table->has_triggers;
    StatusRow row = {file->outcome, &file->fingerprint.keys, file->delivery->claim_id};
    return !needed ||
           (free_connection(context, error) && status_record(context->db, &row, 1, error));
}

/* Targets are cleared last first, since a later table may refer to an earlier one. */
static bool delete_old_rows(const LoadContext *context, const FileLoad *file, GError **error)
{
    g_autofree char *ids = NULL;
    if (!free_connection(context, error) ||
        (file->action == ACTION_REPLACE &&
         !(ids = status_mark_replaced(context->db, context->feed->name, &file->fingerprint.keys,
                                      error))))
        return false;

    for (size_t i = context->feed->target_count; i-- > 0;) {
        Writer *writer = &context->writers[i];
        int64_t deleted = 0;
        if (target_rules(writer->mapping->target)->deletes
                ? !writer_delete_all(writer, error)
                : ids && !writer_delete_files(writer, ids, &deleted, error))
            return false;
    }
    return true;
}

static bool write_targets(const LoadContext *context, FileLoad *file, GError **error)
{
    size_t count = context->feed->target_count;
    for (size_t i = 0; i < count; i++)
        if (!transfer_records(context, &context->writers[i], file, error) ||
            (count > 1 && !writer_yield(&context->writers[i], error)))
            return false;
    return true;
}

bool apply_file(const LoadContext *context, FileLoad *file, GError **error)
{
    const Feed *feed = context->feed;
    Outcome *outcome = file->outcome;
    bool replaces = feed_rules(feed).deletes || file->action == ACTION_REPLACE;
    if (!begin_status_row(context, file, error) ||
        !run_setting(context, "before_sql", feed->before_sql, outcome, error) ||
        (replaces && !delete_old_rows(context, file, error)) ||
        !write_targets(context, file, error))
        return false;

    if (replaces && outcome->rows_loaded == 0)
        return error_fail(error, FAILURE_NO_ROWS,
                          "the file has no rows to load, and with %s = \"replace\" it would only "
                          "delete. If that is meant, delete the rows yourself",
                          file->action == ACTION_REPLACE ? "resend" : "mode");
    return run_setting(context, "after_sql", feed->after_sql, outcome, error);
}
