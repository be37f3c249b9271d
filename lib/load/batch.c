/*
 * BEGIN > lock and describe the table > lock names and contents > look up claims in doubt > judge
 *       > each file's rows > status rows > the files are durable and unchanged > COMMIT
 */
#include "load/batch.h"

#include "db/history.h"
#include "db/schema.h"
#include "load/advice.h"
#include "load/effect.h"
#include "load/judge.h"
#include "load/stage.h"

#include <inttypes.h>

typedef struct {
    Batch *batch;
    Session session;
    Table *table;
    Job *jobs[BATCH_MAX_FILES]; /* those that will have a status row written */
    size_t count;
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    Session *session = &attempt->session;
    stream_abandon(&session->stream);
    db_rollback(session->db);
    g_clear_pointer(&session->plan, plan_free);
    g_clear_pointer(&session->copy_sql, g_free);
    g_clear_pointer(&session->target, target_free);
    g_clear_pointer(&attempt->table, table_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* The database's own zone may be one that we cannot follow; then only a value that needs it fails.
 */
static bool find_zone(Batch *batch, const Table *table, Zone **zone, GError **error)
{
    const char *name = batch->feed->timezone ? batch->feed->timezone : table->time_zone;
    *zone = g_hash_table_lookup(batch->zones, name);
    if (!*zone && (*zone = zone_open(name, batch->feed->timezone ? error : NULL)))
        g_hash_table_insert(batch->zones, g_strdup(name), *zone);
    return *zone || !batch->feed->timezone;
}

static bool begin(Attempt *attempt, Batch *batch, GError **error)
{
    Db *db = batch->db;
    attempt->batch = batch;
    attempt->session = (Session){.db = db,
                                 .stop_fd = batch->stop_fd,
                                 .hooks = batch->hooks,
                                 .dry_run = batch->dry_run,
                                 .care = batch->care,
                                 .stream = {.db = db}};
    bool begun = batch->dry_run ? db_begin(db, error) && schema_migrate(db, error)
                                : schema_ensure(db, error) && db_begin(db, error);
    Zone *zone = NULL;
    if (!begun || !(attempt->table = catalog_open_table(db, batch->feed->table, error)) ||
        !find_zone(batch, attempt->table, &zone, error))
        return false;
    attempt->session.target = target_new(batch->feed, attempt->table, zone, error);
    return attempt->session.target != NULL;
}

/* Only with the name's lock is "not found" final: until then the old backend may be committing. */
static bool resolve_doubt(Db *db, Job *job, GError **error)
{
    g_autoptr(GPtrArray) found =
        history_list(db, &(HistoryFilter){.claim_id = job->delivery->claim_id}, error);
    if (!found || found->len == 0)
        return found != NULL;
    job->outcome = g_ptr_array_steal_index(found, 0);
    job->committed = true;
    return history_read_problems(db, job->outcome, OUTCOME_MAX_PROBLEMS, error);
}

static bool reopen_row(Db *db, int64_t id, GError **error)
{
    g_autoptr(Outcome) row = history_get(db, id, error);
    if (row && row->status == STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "file %" PRId64 " is loaded already", id);
    return row && status_clear_rejects(db, id, error);
}

static bool enrol(Attempt *attempt, Job *job, int64_t id, GError **error)
{
    Db *db = attempt->session.db;
    const Delivery *delivery = job->delivery;
    if ((delivery->in_doubt && delivery->claim_id && !resolve_doubt(db, job, error)) ||
        (delivery->retry_id && !reopen_row(db, delivery->retry_id, error)))
        return false;
    if (job->committed)
        return true;

    job->outcome = job->failure
                       ? g_steal_pointer(&job->failure)
                       : outcome_new(attempt->batch->feed->name, delivery->name, delivery->path);
    job->outcome->id = delivery->retry_id ? delivery->retry_id : id;
    job->outcome->started_usec = job->started_usec;
    job->outcome->size_bytes = (int64_t)delivery->size;
    attempt->jobs[attempt->count++] = job;
    return true;
}

/* A dry run takes no locks, so that it neither waits for the daemon nor holds it up. */
static bool lock(Attempt *attempt, Job *const *jobs, size_t count, GError **error)
{
    Db *db = attempt->session.db;
    const Feed *feed = attempt->batch->feed;
    if (attempt->batch->dry_run)
        return enrol(attempt, jobs[0], 0, error);

    const FileKeys *keys[BATCH_MAX_FILES];
    int64_t ids[BATCH_MAX_FILES];
    for (size_t i = 0; i < count; i++)
        keys[i] = &jobs[i]->fingerprint.keys;
    if ((feed->mode != MODE_APPEND && !status_lock_table(db, attempt->table->oid, error)) ||
        !status_lock(db, feed->name, keys, count, ids, error))
        return false;

    bool held_up = false;
    for (size_t i = 0; i < count; i++) {
        held_up = ids[i] == 0 || (held_up && feed->mode != MODE_APPEND);
        if (!held_up && !enrol(attempt, jobs[i], ids[i], error))
            return false;
    }
    return true;
}

static bool load_rows(Attempt *attempt, GError **error)
{
    Session *session = &attempt->session;
    Job *sound[BATCH_MAX_FILES];
    size_t count = 0;
    for (size_t i = 0; i < attempt->count; i++)
        if (attempt->jobs[i]->outcome->status != STATUS_FAILED)
            sound[count++] = attempt->jobs[i];
    if (!judge_jobs(session, sound, count, error))
        return false;

    session->shares_copy = count > 1;
    for (size_t i = 0; i < count; i++)
        if (sound[i]->outcome->status == STATUS_LOADED && !effect_apply(session, sound[i], error))
            return false;
    return stream_close(&session->stream, error) &&
           (session->stream.withheld == 0 ||
            error_set(error, FAULT_PASSING, "a trigger kept out rows of one of several files"));
}

static bool conclude(Attempt *attempt, Job *job, int64_t *clock_usec, GError **error)
{
    const LoadHooks *hooks = attempt->session.hooks;
    Outcome *outcome = job->outcome;
    if (!fingerprint_wait(&job->fingerprint, error))
        return false;
    memcpy(outcome->sha256, job->fingerprint.keys.sha256, sizeof outcome->sha256);

    /* finished_at orders a feed's loads, so it must rise even if the clock does not. */
    *clock_usec = MAX(g_get_real_time(), MAX(*clock_usec, job->after_usec) + 1);
    outcome->finished_usec = *clock_usec;
    if (attempt->batch->dry_run)
        return true;
    return hooks->place(hooks->context, job->delivery, outcome, error) &&
           (outcome->status != STATUS_FAILED ||
            status_add_rejects(attempt->session.db, outcome->id, outcome->problems, error));
}

static bool commit(Attempt *attempt, GError **error)
{
    Db *db = attempt->session.db;
    const LoadHooks *hooks = attempt->session.hooks;
    StatusRow rows[BATCH_MAX_FILES];
    Delivery *deliveries[BATCH_MAX_FILES];
    int64_t clock_usec = 0;
    for (size_t i = 0; i < attempt->count; i++) {
        Job *job = attempt->jobs[i];
        if (!conclude(attempt, job, &clock_usec, error))
            return false;
        rows[i] = (StatusRow){job->outcome, &job->fingerprint.keys, job->delivery->claim_id};
        deliveries[i] = job->delivery;
    }
    if (attempt->batch->dry_run)
        return db_check_constraints(db, error);

    if (!status_record(db, rows, attempt->count, error) ||
        !hooks->secure(hooks->context, deliveries, attempt->count, error))
        return false;
    for (size_t i = 0; i < attempt->count; i++)
        deliveries[i]->in_doubt = true;
    return db_commit(db, error);
}

bool batch_run(Batch *batch, Job *const *jobs, size_t count, GError **error)
{
    g_auto(Attempt) attempt = {0};
    if (!begin(&attempt, batch, error) || !lock(&attempt, jobs, count, error))
        return false;
    if (!load_rows(&attempt, error)) {
        if (attempt.session.stream.refused)
            batch->care = MAX(batch->care, CARE_ROWS);
        return false;
    }
    if (attempt.count == 0 || commit(&attempt, error))
        return true;

    /* What a deferred constraint refuses, it refuses only here. */
    batch->care = CARE_IMMEDIATE;
    return false;
}

bool batch_rehearse(Batch *batch, GPtrArray *advice, GError **error)
{
    g_auto(Attempt) attempt = {0};
    Session *session = &attempt.session;
    if (!begin(&attempt, batch, error) || !(session->plan = plan_new(session->target, NULL, error)))
        return false;
    if ((session->plan->staged || session->plan->key_count) && !stage_rehearse(session, error)) {
        g_prefix_error(error,
                       "%s cannot be filled as `columns` and `key` say: ", attempt.table->name);
        return false;
    }
    return !advice || advice_gather(session, advice, error);
}
