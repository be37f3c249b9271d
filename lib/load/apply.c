#include "load/apply.h"

#include "db/user_sql.h"
#include "load/duplicates.h"
#include "load/earlier_rows.h"
#include "load/file_id.h"
#include "load/new_columns.h"
#include "load/rejects.h"
#include "load/transfer.h"
#include "mapping/survey.h"
#include "write/deletion.h"

#include <inttypes.h>

/* Only the last writer can have been left with a COPY open. */
static bool end_copy(const LoadContext *context, GError **error)
{
    return copy_stream_close(&context->writers[context->feed->target_count - 1].stream, error);
}

static bool run_setting(const LoadContext *context, const char *setting, const char *sql,
                        const Outcome *outcome, GError **error)
{
    if (!sql)
        return true;
    if (!end_copy(context, error))
        return false;
    if (user_sql_run(context->db, sql, outcome, error))
        return true;
    g_prefix_error(error, "`%s`: ", setting);
    return false;
}

/* `before_sql` may have altered a table, and so may the `after_sql` of the file before. */
static bool refresh_writers(const LoadContext *context, GError **error)
{
    const Feed *feed = context->feed;
    for (Writer *writer = context->writers; writer < context->writers + feed->target_count;
         writer++)
        if ((feed->before_sql || (feed->after_sql && writer->plan)) &&
            !writer_refresh(writer, context->zones, error))
            return false;
    return true;
}

/* A file_id column may be a foreign key to the status table. */
static bool begin_status_row(const LoadContext *context, const FileLoad *file, GError **error)
{
    bool needed = false;
    for (size_t i = 0; i < context->feed->target_count; i++)
        needed |= context->writers[i].mapping->file_id && context->writers[i].table->has_triggers;
    StatusRow row = {file->outcome, &file->fingerprint.keys, file->delivery->claim_id};
    return !needed || (end_copy(context, error) && status_record(context->db, &row, 1, error));
}

typedef struct {
    bool absent; /* the file has nothing for it, and need not have */
    Counts rows;
} TargetChanges;

/* One file's way through the feed's targets. */
typedef struct {
    const LoadContext *context;
    FileLoad *file;
    TargetChanges *targets;
} TableChanges;

typedef bool TargetStep(TableChanges *changes, size_t target, GError **error);

static bool take_step(TableChanges *changes, TargetStep *step, size_t target, GError **error)
{
    const Feed *feed = changes->context->feed;
    if (!feed->lists_tables)
        return step(changes, target, error);

    g_autoptr(GError) cause = NULL;
    if (!step(changes, target, &cause) ||
        !writer_yield(&changes->context->writers[target], &cause)) {
        /* A bad row names its table itself. */
        if (error_is(cause, FAULT_FILE) && error_failure(cause) != FAILURE_BAD_ROWS)
            g_prefix_error(&cause, "table %s: ", feed->targets[target].table);
        return error_pass(error, &cause);
    }
    return true;
}

static bool look_for_rows(TableChanges *changes, size_t target, GError **error)
{
    const Mapping *mapping = changes->context->writers[target].mapping;
    if (!mapping->target->optional &&
        !dialect_leaves_to_other(&mapping->target->dialect, changes->file->input.name))
        return true;
    g_autoptr(GError) cause = NULL;
    g_auto(Survey) survey = {changes->file->input, &mapping->read};
    Record record;
    if (survey_next(&survey, &record, &cause) != READ_ERROR)
        return true;
    changes->targets[target].absent = error_failure(cause) == FAILURE_NOT_FOUND;
    return changes->targets[target].absent || error_pass(error, &cause);
}

static bool add_columns(TableChanges *changes, size_t target, GError **error)
{
    const LoadContext *context = changes->context;
    return changes->targets[target].absent ||
           context->feed->targets[target].extra_columns != EXTRA_ADD ||
           (end_copy(context, error) &&
            new_columns_add(context, &context->writers[target], changes->file, error));
}

/* Whether the file takes the place of earlier files' rows in this table, by `resend`. */
static bool is_resent(const FileLoad *file, const Writer *writer)
{
    return file->replaced && target_rules(writer->mapping->target)->accumulates;
}

/* A mended rejects file only adds to the snapshot that it came from. */
static bool adds_to_snapshot(const FileLoad *file, const Writer *writer)
{
    return file->lineage.mends_id && target_rules(writer->mapping->target)->deletes;
}

/* Records which rows the file stands for, and checks that no later file does. */
static bool note_scopes(const LoadContext *context, Writer *writer, FileLoad *file, GError **error)
{
    g_autofree char *keys = NULL;
    if ((adds_to_snapshot(file, writer) &&
         !deletion_read_ahead(writer, &file->input, file->outcome, error)) ||
        !deletion_list_scopes(writer, &keys, error))
        return false;
    if (keys) {
        g_autofree char *earlier = file->outcome->scope_keys;
        file->outcome->scope_keys = g_strjoin(",", keys, earlier, NULL);
    }
    return duplicates_check_scopes(context, file, keys, error);
}

static bool delete_resent(Writer *writer, const FileLoad *file, GError **error)
{
    g_autofree char *others = NULL;
    if (!file_id_delete_rows(writer, file->replaced, &writer->rows_deleted, &others, error))
        return false;
    if (others && !file->delivery->force)
        return error_fail(
            error, FAILURE_CASCADE,
            "by a foreign key, deleting the earlier file's rows would also delete or "
            "change %s. To keep the rows whose keys come again, set mode = \"upsert\". "
            "If they should go, use `pgchute retry --force`",
            others);
    if (others)
        outcome_add_note(file->outcome, "a foreign key deleted or changed %s", others);
    return true;
}

static bool delete_rows(TableChanges *changes, size_t target, GError **error)
{
    Writer *writer = &changes->context->writers[target];
    FileLoad *file = changes->file;
    TargetChanges *own = &changes->targets[target];
    deletion_reset(writer);
    bool deleted = is_resent(file, writer) ? delete_resent(writer, file, error)
                                           : own->absent || adds_to_snapshot(file, writer) ||
                                                 deletion_run(writer, &file->input, file->outcome,
                                                              file->delivery->force, error);
    own->rows.deleted = writer->rows_deleted + writer->rows_left;
    return deleted && (own->absent || !writer->mapping->target->replace_by ||
                       note_scopes(changes->context, writer, file, error));
}

static bool mark_replaced(const LoadContext *context, const FileLoad *file, GError **error)
{
    g_autofree char *mismatch =
        file->delivery->force ? NULL : file_id_find_mismatch(file->replaced);
    if (mismatch)
        return error_fail(
            error, FAILURE_EARLIER_ROWS,
            "`resend` cannot find the rows to replace by their `file_id`: %s. If that "
            "is as you expect, use `pgchute retry --force`",
            mismatch);
    return lineage_mark_replaced(context->db, file->replaced, error);
}

static bool refuse_only_deleting(const char *setting, GError **error)
{
    return error_fail(error, FAILURE_NO_ROWS,
                      "the file has no rows to load, and with %s = \"replace\" it would only "
                      "delete. If that is meant, delete the rows yourself",
                      setting);
}

/* The checks on a target whose old rows have made way. */
static bool check_replacement(const TableChanges *changes, const Writer *writer, const Counts *rows,
                              GError **error)
{
    const Target *target = writer->mapping->target;
    g_autoptr(GError) cause = NULL;
    /* Of several tables, `where` may rightly leave one without rows. */
    bool may_be_empty =
        target->optional || (changes->context->feed->target_count > 1 && rows->skipped);
    if (!rows->loaded && target_rules(target)->deletes && (!may_be_empty || rows->rejected))
        refuse_only_deleting("mode", &cause);
    else if (deletion_check_rejects(writer, rows->rejected, &cause) &&
             (changes->file->delivery->force ||
              deletion_check_shrink(writer, rows->loaded, &cause)))
        return true;

    /* Too many bad rows would be the cause of either. */
    return rejects_check_limit(changes->context->feed, changes->file->outcome, error) &&
           error_pass(error, &cause);
}

static bool write_rows(TableChanges *changes, size_t target, GError **error)
{
    const LoadContext *context = changes->context;
    Writer *writer = &context->writers[target];
    FileLoad *file = changes->file;
    Counts *rows = &changes->targets[target].rows;
    bool replaces = is_resent(file, writer) || (target_rules(writer->mapping->target)->deletes &&
                                                !adds_to_snapshot(file, writer));
    if (changes->targets[target].absent)
        return true;
    return transfer_records(context, writer, file, rows, error) &&
           (!replaces || check_replacement(changes, writer, rows, error));
}

/* Rows are deleted from the last target first, since a later table may refer to an earlier one. */
static bool change_tables(TableChanges *changes, GError **error)
{
    size_t count = changes->context->feed->target_count;
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = take_step(changes, look_for_rows, i, error) &&
               take_step(changes, add_columns, i, error);
    for (size_t i = count; done && i-- > 0;)
        done = take_step(changes, delete_rows, i, error);
    if (done && changes->file->replaced)
        done = mark_replaced(changes->context, changes->file, error);
    for (size_t i = 0; done && i < count; i++)
        done = take_step(changes, write_rows, i, error);
    return done;
}

static bool run_before_sql(const LoadContext *context, FileLoad *file, GError **error)
{
    const char *sql = context->feed->before_sql;
    g_autoptr(Rows) mark = NULL;
    if (sql && (file->lineage.continues_id || file->lineage.mends_id) &&
        !(end_copy(context, error) && (mark = earlier_rows_mark(context, error))))
        return false;
    return run_setting(context, "before_sql", sql, file->outcome, error) &&
           refresh_writers(context, error) &&
           (!mark || earlier_rows_check(context, file, mark, error));
}

static void note_continuation(const Feed *feed, const FileLoad *file)
{
    int64_t rows = 0;
    for (size_t i = 0; i < feed->target_count; i++)
        rows += file->skip[i];
    outcome_add_note(file->outcome, "continues file %" PRId64 " after its %" PRId64 " rows",
                     file->lineage.continues_id, rows);
}

static void add_up(const Feed *feed, const TargetChanges *targets, Outcome *outcome)
{
    for (size_t i = 0; i < feed->target_count; i++) {
        outcome->rows.loaded += targets[i].rows.loaded;
        outcome->rows.duplicate += targets[i].rows.duplicate;
        outcome->rows.skipped += targets[i].rows.skipped;
        outcome->rows.deleted += targets[i].rows.deleted;
        if (feed->lists_tables)
            ((TableCounts *)outcome->tables->pdata[i])->rows = targets[i].rows;
    }
}

bool apply_file(const LoadContext *context, FileLoad *file, GError **error)
{
    const Feed *feed = context->feed;
    Outcome *outcome = file->outcome;
    g_autofree TargetChanges *targets = g_new0(TargetChanges, feed->target_count);
    TableChanges changes = {context, file, targets};
    for (size_t i = 0; feed->lists_tables && i < feed->target_count; i++)
        outcome_add_table(outcome, feed->targets[i].table);

    if (!begin_status_row(context, file, error) || !run_before_sql(context, file, error) ||
        !change_tables(&changes, error) || !rejects_check_limit(feed, outcome, error))
        return false;
    add_up(feed, targets, outcome);
    if (file->replaced && outcome->rows.loaded == 0)
        return refuse_only_deleting("resend", error);
    if (file->lineage.continues_id)
        note_continuation(feed, file);
    return run_setting(context, "after_sql", feed->after_sql, outcome, error);
}
