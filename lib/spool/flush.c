#include "spool/flush.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

/* One syncfs costs about as much as this many fsyncs, each of which flushes the disk's cache. */
#define SYNCFS_MIN_FILES 8

/* But it also writes what other programs have left unwritten. If that is slow, it gets a rest. */
#define SYNCFS_SLOW_USEC 250000
#define SYNCFS_REST_FACTOR 20
static atomic_int_fast64_t syncfs_rests_until_usec;

struct Flush {
    int *files;
    size_t count;
    int work;
    FolderSet *sources;
    bool remote;
    pthread_t thread;
    bool running;
    GError *error;
};

static bool sync_each(const Flush *flush)
{
    for (size_t i = 0; flush->count > 1 && i < flush->count; i++)
        sync_file_range(flush->files[i], 0, 0, SYNC_FILE_RANGE_WRITE);
    for (size_t i = 0; i < flush->count; i++)
        if (fsync(flush->files[i]) < 0)
            return false;
    return true;
}

static bool sync_files(const Flush *flush)
{
    int64_t start = g_get_monotonic_time();
    if (flush->count < SYNCFS_MIN_FILES || flush->remote || start < syncfs_rests_until_usec)
        return sync_each(flush);
    if (syncfs(flush->work) < 0)
        return false;
    int64_t took = g_get_monotonic_time() - start;
    if (took > SYNCFS_SLOW_USEC)
        syncfs_rests_until_usec = start + took * SYNCFS_REST_FACTOR;
    return true;
}

static bool sync_all(const Flush *flush, GError **error)
{
    if (!sync_files(flush))
        return error_set_errno(error, "cannot sync a delivered file");
    return folder_sync(flush->work, "for work", error) && folder_set_sync(flush->sources, error);
}

static void *run(void *context)
{
    Flush *flush = context;
    sync_all(flush, &flush->error);
    return NULL;
}

Flush *flush_start(const int *files, size_t count, int work, FolderSet *sources, bool remote)
{
    Flush *flush = g_new(Flush, 1);
    *flush = (Flush){.files = g_memdup2(files, count * sizeof *files),
                     .count = count,
                     .work = work,
                     .sources = sources,
                     .remote = remote};
    flush->running = pthread_create(&flush->thread, NULL, run, flush) == 0;
    if (!flush->running)
        run(flush);
    return flush;
}

bool flush_wait(Flush *flush, GError **error)
{
    if (flush->running)
        pthread_join(flush->thread, NULL);
    flush->running = false;
    if (flush->error)
        g_propagate_error(error, g_error_copy(flush->error));
    return !flush->error;
}

void flush_free(Flush *flush)
{
    if (!flush_wait(flush, NULL))
        g_error_free(flush->error);
    g_free(flush->files);
    g_free(flush);
}
