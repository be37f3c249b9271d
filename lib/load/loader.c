/* How often, and in what company, each file is attempted. */
#include "load/loader.h"

#include "db/schema.h"
#include "load/batch.h"

struct Loader {
    Db *db;
    int stop_fd;
    GHashTable *zones;
};

Loader *loader_new(const Database *database, int stop_fd)
{
    Loader loader = {
        .db = db_new(database, stop_fd),
        .stop_fd = stop_fd,
        .zones = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)zone_free),
    };
    return g_memdup2(&loader, sizeof loader);
}

void loader_free(Loader *loader)
{
    db_free(loader->db);
    g_hash_table_unref(loader->zones);
    g_free(loader);
}

Db *loader_db(Loader *loader)
{
    return loader->db;
}

static Batch batch_for(const Loader *loader, const Feed *feed, const LoadHooks *hooks, bool dry_run)
{
    return (Batch){loader->db, loader->stop_fd, loader->zones, feed, hooks, dry_run, CARE_NONE};
}

/* Turns the job's outcome, or a new one, into the failure that the next attempt records. */
static void condemn(const Feed *feed, Job *job, const char *reason)
{
    Outcome *outcome = g_steal_pointer(&job->outcome);
    if (!outcome)
        outcome = outcome_new(feed->name, job->delivery->name, job->delivery->path);
    outcome->status = STATUS_FAILED;
    outcome->rows_loaded = outcome->rows_duplicate = 0;
    g_free(outcome->reason);
    outcome->reason = g_strdup(reason);
    job->failure = outcome;
}

static bool prepare(const Batch *batch, Job *job, GError **error)
{
    const Delivery *delivery = job->delivery;
    job->started_usec = g_get_real_time();
    fingerprint_name(&job->fingerprint, delivery->name);
    job->refusal = delivery->refusal;
    /* The reader would refuse it too, but only after it was hashed. */
    if (delivery->size > batch->feed->dialect.max_file_bytes)
        job->refusal = "the file is larger than `max_file` allows";
    if (job->refusal)
        return true;

    bool intact = true;
    if (!fingerprint_start(&job->fingerprint, delivery->fd, delivery->size, batch->stop_fd,
                           error) ||
        (delivery->checksum &&
         !fingerprint_verify(&job->fingerprint, delivery->checksum, &intact, error)))
        return false;
    if (!intact)
        job->refusal =
            "its checksum is not the one in its `done_file`: it was cut short or changed "
            "on the way. Send it again";
    return true;
}

static void reset(const Batch *batch, Job *job)
{
    g_clear_pointer(&job->outcome, outcome_free);
    job->committed = false;
    job->action = ACTION_LOAD;
    job->skip = job->after_usec = 0;
    if (job->refusal && !job->failure)
        condemn(batch->feed, job, job->refusal);
}

static bool attempt(Batch *batch, Job *const *jobs, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        reset(batch, jobs[i]);
    if (!batch_run(batch, jobs, count, error))
        return false;

    for (size_t i = 0; i < count; i++) {
        Delivery *delivery = jobs[i]->delivery;
        delivery->outcome = g_steal_pointer(&jobs[i]->outcome);
        if (!delivery->outcome)
            error_set(&delivery->error, FAULT_BUSY, "another load has this name or content");
    }
    return true;
}

/* The file's fault leads to a more careful attempt, and in the end to one that records it. */
static void attempt_alone(Batch batch, Job *job)
{
    for (bool recording = job->refusal != NULL;;) {
        g_autoptr(GError) error = NULL;
        Care care = batch.care;
        if (attempt(&batch, &job, 1, &error))
            return;
        if (!error_is(error, FAULT_FILE) || recording || !job->outcome) {
            if (error_is(error, FAULT_FILE))
                error->code = FAULT_SETUP;
            job->delivery->error = g_steal_pointer(&error);
            return;
        }
        recording = batch.care == care;
        if (recording)
            condemn(batch.feed, job, error->message);
    }
}

static bool are_related(const Job *a, const Job *b)
{
    const FileKeys *left = &a->fingerprint.keys;
    const FileKeys *right = &b->fingerprint.keys;
    return (left->content_key && left->content_key == right->content_key) ||
           memcmp(left->name_key, right->name_key, NAME_KEY_SIZE) == 0;
}

/* Whether jobs[index] must wait, because one before it was left with an error. */
static bool is_held_up(const Feed *feed, const Job *jobs, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        const GError *error = jobs[i].delivery->error;
        if (error && (feed->mode != MODE_APPEND || !error_is(error, FAULT_BUSY) ||
                      are_related(&jobs[i], &jobs[index]))) {
            jobs[index].delivery->error =
                error_is(error, FAULT_STOPPED)
                    ? g_error_copy(error)
                    : g_error_new_literal(PGCHUTE_ERROR, FAULT_BUSY,
                                          "an earlier file must go first");
            return true;
        }
    }
    return false;
}

/* Collects the jobs from *next on that can share a transaction. A file must be judged after any
 * other of its name or content is in the status table. */
static size_t gather(const Feed *feed, Job *jobs, size_t count, size_t *next, Job **group)
{
    size_t size = 0;
    for (; *next < count; ++*next) {
        Job *job = &jobs[*next];
        for (size_t i = 0; i < size; i++)
            if (are_related(group[i], job))
                return size;
        if (!job->delivery->error && !is_held_up(feed, jobs, *next))
            group[size++] = job;
    }
    return size;
}

static void run_group(const Batch *batch, Job *jobs, Job *const *group, size_t size)
{
    g_autoptr(GError) error = NULL;
    Batch together = *batch;
    if (size > 1 && attempt(&together, group, size, &error))
        return;

    if (size > 0 && error_is(error, FAULT_STOPPED))
        group[0]->delivery->error = g_steal_pointer(&error);
    for (size_t i = 0; i < size; i++)
        if (!group[i]->delivery->error && !is_held_up(batch->feed, jobs, (size_t)(group[i] - jobs)))
            attempt_alone(*batch, group[i]);
}

static void run(const Batch *batch, Delivery *const *deliveries, size_t count)
{
    g_assert(count <= BATCH_MAX_FILES);
    g_autofree Job *jobs = g_new0(Job, count);
    for (size_t i = 0; i < count; i++) {
        GError *error = NULL;
        jobs[i].delivery = deliveries[i];
        if (!prepare(batch, &jobs[i], &error))
            deliveries[i]->error = error;
    }

    for (size_t next = 0; next < count;) {
        Job *group[BATCH_MAX_FILES];
        size_t size = gather(batch->feed, jobs, count, &next, group);
        run_group(batch, jobs, group, size);
    }

    for (size_t i = 0; i < count; i++) {
        fingerprint_clear(&jobs[i].fingerprint);
        g_clear_pointer(&jobs[i].outcome, outcome_free);
        g_clear_pointer(&jobs[i].failure, outcome_free);
    }
}

void loader_load(Loader *loader, const Feed *feed, Delivery *const *deliveries, size_t count,
                 const LoadHooks *hooks)
{
    Batch batch = batch_for(loader, feed, hooks, false);
    run(&batch, deliveries, count);
}

void loader_dry_run(Loader *loader, const Feed *feed, Delivery *delivery, const LoadHooks *hooks)
{
    Batch batch = batch_for(loader, feed, hooks, true);
    run(&batch, &delivery, 1);
}

bool loader_check_feed(Loader *loader, const Feed *feed, bool dry_run, GPtrArray *advice,
                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    Batch batch = batch_for(loader, feed, NULL, dry_run);
    if (batch_rehearse(&batch, advice, &cause))
        return true;
    return error_set(error, error_is(cause, FAULT_FILE) ? FAULT_SETUP : (Fault)cause->code, "%s",
                     cause->message);
}
