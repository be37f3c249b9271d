#include "service/watcher.h"

#include "service/loop.h"

#include <errno.h>
#include <pthread.h>
#include <sys/inotify.h>

/* A file that arrives by link() gives only IN_CREATE. Our own renames out of the folder would give
 * an event each, so leaving is not watched. */
#define EVENTS                                                                                     \
    (IN_CREATE | IN_CLOSE_WRITE | IN_MOVED_TO | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF |        \
     IN_EXCL_UNLINK)
#define READ_BYTES (1 << 16)

typedef struct {
    void *owner;
    char *name;
    uint64_t round;
} Subscription;

struct Watcher {
    WatcherCalls calls;
    int fd;
    int fd_errno;
    sd_event_source *source;
    pthread_mutex_t mutex;
    GHashTable *watches; /* descriptor -> array of Subscription; under the mutex */
};

static void tell(const Watcher *watcher, const Subscription *to, const struct inotify_event *event)
{
    if (event->mask & (IN_MOVE_SELF | IN_DELETE_SELF | IN_UNMOUNT)) {
        watcher->calls.on_folder(to->owner, FOLDER_LOST);
    } else if (event->mask & IN_ISDIR) {
        watcher->calls.on_folder(to->owner, FOLDER_APPEARED);
    } else if (event->len > 0) {
        g_autofree char *name = g_strconcat(to->name, *to->name ? "/" : "", event->name, NULL);
        FileEvent kind = event->mask & IN_MOVED_TO ? FILE_RENAMED : FILE_WRITTEN;
        watcher->calls.on_file(to->owner, name, event->mask & IN_ATTRIB ? FILE_TOUCHED : kind);
    }
}

static void tell_of_overflow(void *watch G_GNUC_UNUSED, void *value, void *context)
{
    const GArray *subscriptions = value;
    for (guint i = 0; i < subscriptions->len; i++)
        ((const Watcher *)context)
            ->calls.on_folder(g_array_index(subscriptions, Subscription, i).owner,
                              FOLDER_EVENTS_LOST);
}

static void dispatch(Watcher *watcher, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        g_hash_table_foreach(watcher->watches, tell_of_overflow, watcher);
        return;
    }
    const GArray *subscriptions = g_hash_table_lookup(watcher->watches, GINT_TO_POINTER(event->wd));
    for (guint i = 0; subscriptions && i < subscriptions->len; i++)
        tell(watcher, &g_array_index(subscriptions, Subscription, i), event);
}

static int on_events(sd_event_source *source G_GNUC_UNUSED, int fd, uint32_t events G_GNUC_UNUSED,
                     void *context)
{
    Watcher *watcher = context;
    _Alignas(struct inotify_event) char buffer[READ_BYTES];
    ssize_t length = read(fd, buffer, sizeof buffer);
    pthread_mutex_lock(&watcher->mutex);
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const void *)(buffer + at);
        dispatch(watcher, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
    pthread_mutex_unlock(&watcher->mutex);
    return 0;
}

Watcher *watcher_new(sd_event *loop, WatcherCalls calls)
{
    Watcher *watcher = g_new(Watcher, 1);
    *watcher = (Watcher){
        .calls = calls,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .watches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    watcher->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    watcher->fd_errno = errno;
    if (watcher->fd >= 0)
        loop_require(
            sd_event_add_io(loop, &watcher->source, watcher->fd, EPOLLIN, on_events, watcher),
            "listen to inotify");
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    sd_event_source_unref(watcher->source);
    if (watcher->fd >= 0)
        close(watcher->fd);
    g_hash_table_unref(watcher->watches);
    g_free(watcher);
}

static void clear_subscription(void *subscription)
{
    g_free(((Subscription *)subscription)->name);
}

static void subscribe(Watcher *watcher, int watch, Subscription subscription)
{
    GArray *subscriptions = g_hash_table_lookup(watcher->watches, GINT_TO_POINTER(watch));
    if (!subscriptions) {
        subscriptions = g_array_new(FALSE, FALSE, sizeof subscription);
        g_array_set_clear_func(subscriptions, clear_subscription);
        g_hash_table_insert(watcher->watches, GINT_TO_POINTER(watch), subscriptions);
    }
    for (guint i = subscriptions->len; i-- > 0;)
        if (g_array_index(subscriptions, Subscription, i).owner == subscription.owner)
            g_array_remove_index_fast(subscriptions, i);
    g_array_append_val(subscriptions, subscription);
}

static int add_watch(const Watcher *watcher, int folder)
{
    char path[32];
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", folder);
    errno = watcher->fd_errno;
    return watcher->fd < 0 ? -1 : inotify_add_watch(watcher->fd, path, EVENTS);
}

/* The mutex is not held across the call, which can hang on a share. An event that comes before the
 * subscription is dropped, and the scan that follows finds its file. */
bool watcher_add(Watcher *watcher, void *owner, int folder, const char *name, uint64_t round)
{
    int watch = add_watch(watcher, folder);
    if (watch < 0)
        return false;
    pthread_mutex_lock(&watcher->mutex);
    subscribe(watcher, watch, (Subscription){owner, g_strdup(name), round});
    pthread_mutex_unlock(&watcher->mutex);
    return true;
}

void watcher_sweep(Watcher *watcher, const void *owner, uint64_t round)
{
    GHashTableIter iterator;
    void *watch = NULL;
    void *value = NULL;
    pthread_mutex_lock(&watcher->mutex);
    g_hash_table_iter_init(&iterator, watcher->watches);
    while (g_hash_table_iter_next(&iterator, &watch, &value)) {
        GArray *subscriptions = value;
        for (guint i = subscriptions->len; i-- > 0;) {
            const Subscription *subscription = &g_array_index(subscriptions, Subscription, i);
            if (subscription->owner == owner && subscription->round != round)
                g_array_remove_index_fast(subscriptions, i);
        }
        if (subscriptions->len == 0) {
            inotify_rm_watch(watcher->fd, GPOINTER_TO_INT(watch));
            g_hash_table_iter_remove(&iterator);
        }
    }
    pthread_mutex_unlock(&watcher->mutex);
}
