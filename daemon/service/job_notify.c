#include "service/job.h"

#include "base/fd.h"
#include "base/program.h"
#include "ledger/history.h"
#include "ledger/outbox.h"
#include "ledger/schema.h"
#include "outcome_json.h"
#include "service/journal.h"
#include "service/loop.h"

#include <fcntl.h>
#include <sys/mman.h>

#define PROGRAM_TIMEOUT_USEC (20 * G_TIME_SPAN_SECOND)
#define RETRY_LIMIT_USEC G_TIME_SPAN_MINUTE

/* `retry` and `load` leave events too, and cannot say so. */
#define POLL_USEC (5 * G_TIME_SPAN_SECOND)

/* After this many the other feeds get a turn. */
#define EVENTS_PER_JOB 100

/* How long after its commit an event waits for its file to reach the archive. */
#define ARCHIVING_USEC G_TIME_SPAN_MINUTE

typedef struct {
    FeedJob base;
    bool once;
    bool reads_outbox;
    GQueue feed_events; /* those that are not delivered yet */

    bool has_more;
    bool hung;
    GError *failure;  /* the program's first */
    GError *db_error; /* why the files' events could not be read */
} NotifyJob;

static bool run_program(const NotifyJob *job, const json_t *event, GError **error)
{
    g_auto(Fd) input = memfd_create("event", MFD_CLOEXEC);
    if (input < 0 || json_dumpfd(event, input, JSON_COMPACT) < 0 || write(input, "\n", 1) < 0 ||
        lseek(input, 0, SEEK_SET) < 0)
        return error_set_errno(error, "cannot write an event");
    Program program = {.arguments = job->base.feed->notify,
                       .input = input,
                       .timeout_usec = PROGRAM_TIMEOUT_USEC,
                       .stop_fd = job->base.stop_fd,
                       .may_echo_secrets = true};
    g_autofree char *complaint = NULL;
    return program_run(&program, &complaint, error) &&
           (!complaint || error_set(error, FAULT_PASSING, "%s", complaint));
}

static bool deliver(NotifyJob *job, const json_t *event)
{
    int64_t start_usec = g_get_monotonic_time();
    bool delivered = run_program(job, event, job->failure ? NULL : &job->failure);
    job->hung = g_get_monotonic_time() - start_usec >= PROGRAM_TIMEOUT_USEC;
    return delivered;
}

/* The daemon backs off after a failure. `once` has no later chance, so it goes on. */
static bool goes_on(const NotifyJob *job, bool delivered)
{
    return delivered || (job->once && !job->hung && fd_check_stop(job->base.stop_fd, NULL));
}

/* Whoever is told of a file may well look at it. */
static bool is_being_archived(const Outcome *file)
{
    return file->archive_path && g_get_real_time() - file->finished_usec < ARCHIVING_USEC &&
           !file_exists((FolderEntry){AT_FDCWD, file->archive_path});
}

static json_t *describe(const OwedEvent *event, const Outcome *file)
{
    json_t *object =
        json_pack("{ss so}", "event", event->name, "message", output_json_text(event->message));
    json_object_update_new(object, outcome_json(file));
    return object;
}

static bool deliver_file_events(NotifyJob *job, Db *db, GError **error)
{
    if (!db_revive(db, error) || !schema_ensure(db, error))
        return false;
    g_autoptr(GArray) owed =
        outbox_list(db, job->base.feed->name, job->once ? 0 : EVENTS_PER_JOB, error);
    for (guint i = 0; owed && i < owed->len; i++) {
        const OwedEvent *event = &g_array_index(owed, OwedEvent, i);
        g_autoptr(Outcome) file = history_get(db, event->file_id, error);
        if (!file || (!job->once && is_being_archived(file)))
            return file != NULL;
        g_autoptr(json_t) object = describe(event, file);
        bool delivered = deliver(job, object);
        if (!outbox_record_attempt(db, event, delivered, error))
            return false;
        if (!goes_on(job, delivered))
            return true;
    }
    job->has_more = owed && owed->len == EVENTS_PER_JOB;
    return owed != NULL;
}

static void run(Job *base, void **kept)
{
    NotifyJob *job = (NotifyJob *)base;
    while (job->feed_events.length > 0 && goes_on(job, deliver(job, job->feed_events.head->data)))
        json_decref(g_queue_pop_head(&job->feed_events));
    if (job->reads_outbox && !job->hung)
        deliver_file_events(job, loader_db(feed_job_loader(&job->base, kept)), &job->db_error);
}

/* A database that is away is not the program's fault, and the events will keep. */
static void log_failure(Notifications *notifications, const NotifyJob *job, const GError *error)
{
    if (error_is(error, FAULT_STOPPED) || (!job->failure && error_is(error, FAULT_PASSING)))
        return;
    guint logged = notifications->logged;
    notifications->logged = error ? g_str_hash(error->message) : 0;
    if (error && notifications->logged != logged)
        journal_write(EVENT_NOTIFY_FAILED, job->base.feed->name, NULL,
                      "`notify` failed, and will be tried again%s: %s",
                      job->once ? " by the next run" : "", error->message);
}

static void plan_next(Notifications *notifications, const NotifyJob *job)
{
    const GError *error = job->failure ? job->failure : job->db_error;
    log_failure(notifications, job, error);
    notifications->failures = error ? notifications->failures + 1 : 0;
    int64_t now = g_get_monotonic_time();
    if (job->once)
        notifications->due_usec = NEVER;
    else if (error)
        notifications->due_usec =
            now + loop_backoff_usec(notifications->failures, RETRY_LIMIT_USEC, 0);
    else
        notifications->due_usec = MIN(notifications->due_usec, job->has_more ? 0 : now + POLL_USEC);
}

static void done(Job *base)
{
    g_autofree NotifyJob *job = (NotifyJob *)base;
    Notifications *notifications = &job->base.runner->notifications;
    notifications->job = NULL;
    while (job->feed_events.length > 0)
        g_queue_push_head(&notifications->feed_events, g_queue_pop_tail(&job->feed_events));
    plan_next(notifications, job);
    g_clear_error(&job->failure);
    g_clear_error(&job->db_error);
    config_unref(job->base.config);
}

void job_notify_start(Runner *runner)
{
    const Runtime *runtime = runner->runtime;
    Notifications *notifications = &runner->notifications;
    /* Word of a database that is down must not wait for a connection to it. */
    bool database_is_down =
        runtime->unreachable || (runner->load_pause.announced &&
                                 g_get_monotonic_time() - runtime->refused_usec < POLL_USEC);
    NotifyJob job = {
        .base = feed_job(runner, (Job){run, done}),
        .once = runtime->once,
        .reads_outbox = runner->spool_state == SPOOL_OPEN && !database_is_down,
        .feed_events = notifications->feed_events,
    };
    g_queue_init(&notifications->feed_events);
    notifications->due_usec = NEVER;
    notifications->job = g_memdup2(&job, sizeof job);
    pool_start(runtime->notifiers, notifications->job);
}
