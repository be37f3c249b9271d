#include "load/effect.h"

#include "db/user_sql.h"
#include "load/file.h"

static bool run_setting(Session *session, const char *setting, const char *sql, const Outcome *file,
                        GError **error)
{
    if (!sql)
        return true;
    if (!stream_close(&session->stream, error))
        return false;
    if (user_sql_run(session->db, sql, file, error))
        return true;
    g_prefix_error(error, "`%s`: ", setting);
    return false;
}

/* DELETE, not TRUNCATE: until the commit, readers go on seeing the old rows. */
static bool delete_old_rows(Session *session, const Job *job, GError **error)
{
    const Target *target = session->target;
    if (!stream_close(&session->stream, error))
        return false;
    if (target->feed->mode == MODE_REPLACE) {
        g_autofree char *sql = g_strdup_printf("DELETE FROM %s", target->table->name);
        return db_execute(session->db, sql, error);
    }

    int64_t deleted = 0;
    g_autofree char *ids =
        status_mark_replaced(session->db, target->feed->name, &job->fingerprint.keys, error);
    return ids && target_delete_files(target, session->db, ids, &deleted, error);
}

/* The file_id column may be a foreign key to the status table. */
static bool begin_status_row(Session *session, const Job *job, GError **error)
{
    if (!session->target->file_id || !session->target->table->has_triggers)
        return true;
    StatusRow row = {job->outcome, &job->fingerprint.keys, job->delivery->claim_id};
    return stream_close(&session->stream, error) && status_record(session->db, &row, 1, error);
}

bool effect_apply(Session *session, Job *job, GError **error)
{
    const Feed *feed = session->target->feed;
    Outcome *outcome = job->outcome;
    bool replaces = feed->mode == MODE_REPLACE || job->action == ACTION_REPLACE;
    if (!begin_status_row(session, job, error) ||
        !run_setting(session, "before_sql", feed->before_sql, outcome, error) ||
        (replaces && !delete_old_rows(session, job, error)) ||
        !file_load(session, job->delivery, job->skip, outcome, error))
        return false;

    if (replaces && outcome->rows_loaded == 0)
        return error_set(error, FAULT_FILE,
                         "the file has no rows to load, and with %s = \"replace\" it would only "
                         "delete. If that is meant, delete the rows yourself",
                         feed->mode == MODE_REPLACE ? "mode" : "resend");
    return run_setting(session, "after_sql", feed->after_sql, outcome, error);
}
