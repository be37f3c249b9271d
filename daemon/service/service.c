#include "service/service.h"

#include "progress.h"
#include "service/job.h"
#include "service/journal.h"
#include "service/loop.h"
#include "service/overview.h"
#include "service/report.h"
#include "service/schedule.h"

#include "base/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

/* A share that hangs holds one of these for each of its feeds. */
#define BACKGROUND_THREADS 8
#define NOTIFIER_THREADS 2
#define TIMER_ACCURACY_USEC 500
#define STOP_TIMEOUT_USEC 3000000

typedef struct {
    sd_event *loop;
    sd_event_source *timer;
    int64_t timer_usec;
    Config *config;
    Runtime runtime;
    GPtrArray *runners;
    Report *report;
    bool reload_wanted;
    bool reloading;
    bool reloaded;
    int64_t stop_by_usec; /* 0 until it is asked to stop */
} Service;

typedef struct {
    Job job;
    Service *service;
    const char *path;
    Config *config;
    GError *error;
} ReloadJob;

static void read_config(Job *base, void **kept G_GNUC_UNUSED)
{
    ReloadJob *job = (ReloadJob *)base;
    job->config = config_load(job->path, &job->error);
}

static void apply_config(Job *base)
{
    g_autofree ReloadJob *job = (ReloadJob *)base;
    Service *service = job->service;
    if (job->config) {
        config_unref(service->config);
        service->config = job->config;
        service->reloaded = true;
        schedule_configure(&service->runtime, service->runners, job->config);
        journal_write(EVENT_RELOADED, NULL, NULL, "reloaded %s", job->config->path);
    } else {
        journal_write(EVENT_RELOAD_FAILED, NULL, NULL,
                      "not reloaded, so the old configuration stays: %s", job->error->message);
        g_error_free(job->error);
    }
    service->reloading = false;
    if (!service->stop_by_usec)
        sd_notify(0, "READY=1");
}

static void start_reload(Service *service)
{
    ReloadJob job = {{read_config, apply_config}, service, service->config->path, NULL, NULL};
    service->reload_wanted = false;
    service->reloading = true;
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, g_get_monotonic_time());
    pool_start(service->runtime.background, g_memdup2(&job, sizeof job));
}

static void stop(Service *service)
{
    if (service->stop_by_usec)
        return;
    service->stop_by_usec = g_get_monotonic_time() + STOP_TIMEOUT_USEC;
    eventfd_write(service->runtime.stop_fd, 1);
    sd_notify(0, "STOPPING=1");
}

static int on_signal(sd_event_source *source G_GNUC_UNUSED, const struct signalfd_siginfo *signal,
                     void *context)
{
    Service *service = context;
    if (signal->ssi_signo == SIGHUP && !service->runtime.once)
        service->reload_wanted = true;
    else
        stop(service);
    return 0;
}

static int on_timer(sd_event_source *source G_GNUC_UNUSED, uint64_t usec G_GNUC_UNUSED,
                    void *context)
{
    ((Service *)context)->timer_usec = NEVER;
    return 0;
}

static void wake_at(Service *service, int64_t usec)
{
    if (usec == service->timer_usec)
        return;
    service->timer_usec = usec;
    sd_event_source_set_time(service->timer, (uint64_t)usec);
    sd_event_source_set_enabled(service->timer, usec == NEVER ? SD_EVENT_OFF : SD_EVENT_ONESHOT);
}

static bool has_jobs(const Service *service)
{
    const Runtime *runtime = &service->runtime;
    return pool_running(runtime->workers) || pool_running(runtime->background) ||
           pool_running(runtime->notifiers);
}

static bool is_finished(const Service *service)
{
    for (guint i = 0; service->runtime.once && i < service->runners->len; i++)
        if (!runner_is_finished(service->runners->pdata[i]))
            return false;
    return service->runtime.once && !has_jobs(service);
}

/* Only the configuration that it started with ends the process. */
static bool is_misconfigured(const Service *service)
{
    return service->runtime.misconfigured && !service->reloaded;
}

/* Does what the last event has made possible. Returns false when it is time to end. */
static bool step(Service *service)
{
    /* Before any job starts, since a job may be the death of us. */
    journal_flush();
    if (is_misconfigured(service))
        stop(service);
    if (service->stop_by_usec) {
        wake_at(service, service->stop_by_usec);
        return has_jobs(service) && g_get_monotonic_time() < service->stop_by_usec;
    }
    if (service->reload_wanted && !service->reloading && pool_has_room(service->runtime.background))
        start_reload(service);
    int64_t work_usec = schedule_work(&service->runtime, service->runners);
    if (is_finished(service))
        return false;
    journal_flush();
    int64_t report_usec = report_if_due(service->report, service->config);
    wake_at(service, MIN(work_usec, report_usec));
    return true;
}

/* Threads inherit the mask, so this comes before any of them. SIGIO tells of a broken lease. */
static void listen_for_signals(Service *service)
{
    static const int HANDLED[] = {SIGTERM, SIGINT, SIGHUP};
    (void)signal(SIGIO, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(HANDLED); i++) {
        sigaddset(&blocked, HANDLED[i]);
        pthread_sigmask(SIG_BLOCK, &blocked, NULL);
        loop_require(sd_event_add_signal(service->loop, NULL, HANDLED[i], on_signal, service),
                     "listen for signals");
    }
}

static void open_service(Service *service, Config *config, bool once, const Feed *only)
{
    /* GLib sets errors up at their first use, which threads should not race for. */
    g_error_free(g_error_new_literal(PGCHUTE_ERROR, 0, ""));
    journal_open();
    loop_require(sd_event_new(&service->loop), "make an event loop");
    listen_for_signals(service);
    loop_require(sd_event_set_watchdog(service->loop, true), "start the watchdog");
    loop_require(sd_event_add_time(service->loop, &service->timer, CLOCK_MONOTONIC, 0,
                                   TIMER_ACCURACY_USEC, on_timer, service),
                 "make a timer");
    service->config = config_ref(config);
    service->runtime = (Runtime){
        .workers = pool_new(service->loop, config->workers, worker_free_loader),
        .background = pool_new(service->loop, BACKGROUND_THREADS, NULL),
        .notifiers = pool_new(service->loop, NOTIFIER_THREADS, worker_free_loader),
        .watcher = once ? NULL : watcher_new(service->loop, RUNNER_WATCHER_CALLS),
        .stop_fd = loop_event_fd(),
        .once = once,
        .only = only,
        .started_usec = g_get_monotonic_time(),
    };
    service->runners = g_ptr_array_new_with_free_func((GDestroyNotify)runner_free);
    service->report = report_new(&service->runtime, service->runners);
    schedule_configure(&service->runtime, service->runners, config);
}

static void close_service(Service *service)
{
    pool_free(service->runtime.workers);
    pool_free(service->runtime.background);
    pool_free(service->runtime.notifiers);
    report_free(service->report);
    g_ptr_array_unref(service->runners);
    g_clear_pointer(&service->runtime.watcher, watcher_free);
    close(service->runtime.stop_fd);
    config_unref(service->config);
    sd_event_source_unref(service->timer);
    sd_event_unref(service->loop);
}

static ExitStatus finish(const Service *service)
{
    if (!has_jobs(service))
        report_finally(service->report, service->config);
    if (!service->runtime.once)
        journal_write(EVENT_STOPPED, NULL, NULL, "stopped");
    journal_flush();
    progress_clear();
    if (is_misconfigured(service))
        return EXIT_USAGE;
    return service->runtime.once ? overview_print_total(&service->runtime, service->runners)
                                 : EXIT_FINE;
}

ExitStatus service_run(Config *config, bool once, const Feed *only)
{
    Service service = {0};
    open_service(&service, config, once, only);
    if (!once)
        journal_write(EVENT_STARTED, NULL, NULL,
                      "pgchute " PGCHUTE_VERSION " started with %zu feed%s", config->feed_count,
                      PLURAL(config->feed_count));
    sd_notify(0, "READY=1");
    while (step(&service))
        loop_require(sd_event_run(service.loop, UINT64_MAX), "wait for events");
    ExitStatus status = finish(&service);
    /* A job that is stuck in the kernel is not waited for: ending here is as safe as a crash. */
    if (has_jobs(&service)) {
        (void)fflush(stdout);
        _exit((int)status);
    }
    close_service(&service);
    return status;
}
