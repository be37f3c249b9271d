#include "service/job.h"

#include "ledger/status.h"
#include "spool/intake.h"

typedef struct {
    LoadJob *job;
    Archiver *archiver;
    Intake *intake;
    Loader *loader;
    GPtrArray *deliveries; /* each one's `owner` is its ClaimedFile */
} LoadBatch;

static Attempt *attempt_of(const Delivery *delivery)
{
    return (Attempt *)((const char *)delivery - offsetof(Attempt, delivery));
}

static Claim *claim_of(const Delivery *delivery)
{
    return ((const ClaimedFile *)delivery->owner)->candidate->claim;
}

static bool place(void *context, Delivery *delivery, Outcome *outcome, GError **error)
{
    return archiver_place(((LoadBatch *)context)->archiver, delivery, outcome, error);
}

static bool record_path(void *db, const Outcome *outcome, GError **error)
{
    return status_set_archive_path(db, outcome->id, outcome->archive_path, error);
}

static bool secure(void *context, Delivery *const *deliveries, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!intake_secure(((LoadBatch *)context)->intake, deliveries[i]->owner, error))
            return false;
    return true;
}

static int open_rejects(void *context G_GNUC_UNUSED, Delivery *delivery, GError **error)
{
    return claim_create_part(claim_of(delivery), PART_REJECTS, error);
}

static void progress(void *context, const Delivery *delivery, uint64_t bytes, int64_t rows)
{
    LoadJob *job = ((LoadBatch *)context)->job;
    job->current = (size_t)(attempt_of(delivery) - job->attempts);
    job->bytes = bytes;
    job->rows = rows;
}

static void add_delivery(LoadBatch *batch, Attempt *attempt, ClaimedFile *file)
{
    const Candidate *candidate = file->candidate;
    attempt->delivery = (Delivery){
        .claim_id = candidate->claim->id,
        .name = candidate->name,
        .path = g_build_filename(batch->job->feed->incoming, candidate->name, NULL),
        .fd = file->opened.fd,
        .size = file->opened.fd < 0 ? 0 : candidate->size,
        .checksum = file->checksum,
        .refusal = file->refusal,
        .in_doubt = candidate->claim->in_doubt,
        .owner = file,
    };
    if (batch->deliveries->len == 0)
        batch->job->current = (size_t)(attempt - batch->job->attempts);
    g_ptr_array_add(batch->deliveries, &attempt->delivery);
    batch->job->total_bytes += attempt->delivery.size;
    if (candidate->claim->recovered)
        claim_count_death(candidate->claim);
}

/* A file that proves large is left for a job of its own, so that it holds up no others. */
static void take_files(LoadBatch *batch)
{
    LoadJob *job = batch->job;
    for (Attempt *attempt = job->attempts; attempt < job->attempts + job->count; attempt++) {
        Candidate *candidate = &attempt->entry->candidate;
        uint64_t room = job->count == 1 ? UINT64_MAX : BATCH_MAX_BYTES - job->total_bytes;
        ClaimedFile *file = NULL;
        if (!intake_take(batch->intake, candidate, room, &file, &attempt->delivery.error))
            break;
        if (file)
            add_delivery(batch, attempt, file);
        else if (feed_rules(job->feed).ordered && candidate_holds_place(candidate))
            break;
    }
    job->files = batch->deliveries->len;
}

static bool conclude(const LoadBatch *batch, Delivery *delivery)
{
    Claim *claim = claim_of(delivery);
    claim->in_doubt = delivery->in_doubt || delivery->outcome;
    claim_forget_deaths(claim);
    attempt_of(delivery)->archived =
        delivery->outcome &&
        intake_finish(batch->intake, delivery->owner, delivery->outcome, &delivery->error);
    return attempt_of(delivery)->archived;
}

static void load(LoadBatch *batch, GError **error)
{
    Delivery *const *deliveries = (Delivery *const *)batch->deliveries->pdata;
    LoadHooks hooks = {.place = place,
                       .secure = secure,
                       .open_rejects = open_rejects,
                       .progress = progress,
                       .context = batch};
    intake_start(batch->intake);
    loader_load(batch->loader, batch->job->feed, deliveries, batch->deliveries->len, &hooks);
    bool moved = false;
    for (guint i = 0; i < batch->deliveries->len; i++)
        moved |= conclude(batch, deliveries[i]);
    if (moved && !intake_sync(batch->intake, error))
        g_prefix_error(error, "after archiving: ");
}

static void run(Job *base, void **kept)
{
    LoadJob *job = (LoadJob *)base;
    Loader *loader = worker_loader(kept, job->config, job->stop_fd);
    /* While the database is away, files are better left where their sender can see them. */
    job->connected = db_revive(loader_db(loader), &job->error);
    if (!job->connected)
        return;
    g_autoptr(Archiver) archiver =
        archiver_new(job->feed, job->stop_fd, (PathRecorder){record_path, loader_db(loader)});
    g_autoptr(Intake) intake = intake_new(job->spool, job->feed, archiver);
    g_autoptr(GPtrArray) deliveries = g_ptr_array_new();
    LoadBatch batch = {job, archiver, intake, loader, deliveries};
    take_files(&batch);
    if (deliveries->len > 0)
        load(&batch, &job->error);
}

static void done(Job *base)
{
    g_autofree LoadJob *job = (LoadJob *)base;
    g_ptr_array_remove(job->runner->loads, job);
    aftermath_apply(job->runner, job);
    for (Attempt *attempt = job->attempts; attempt < job->attempts + job->count; attempt++) {
        g_free((char *)attempt->delivery.path);
        g_clear_pointer(&attempt->delivery.outcome, outcome_free);
        g_clear_error(&attempt->delivery.error);
    }
    g_free(job->attempts);
    g_clear_error(&job->error);
    config_unref(job->config);
}

const char *job_load_file_name(const LoadJob *job)
{
    size_t current = atomic_load(&job->current);
    return job->attempts[current].entry->candidate.name;
}

void job_load_start(Runner *runner, GPtrArray *entries)
{
    LoadJob *job = g_new0(LoadJob, 1);
    job->job = (Job){run, done};
    job->runner = runner;
    job->config = config_ref(runner->config);
    job->feed = runner->scope.feed;
    job->spool = runner->spool;
    job->stop_fd = runner->crew->stop_fd;
    job->started_usec = g_get_monotonic_time();
    job->count = entries->len;
    job->attempts = g_new0(Attempt, job->count);
    for (size_t i = 0; i < job->count; i++)
        job->attempts[i].entry = entries->pdata[i];
    g_ptr_array_unref(entries);
    g_ptr_array_add(runner->loads, job);
    pool_start(runner->crew->workers, &job->job);
}
