#include "service/pool.h"

#include "service/loop.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    Pool *pool;
    pthread_t thread;
    sem_t wake;
    Job *job; /* NULL on waking: end */
} Worker;

struct Pool {
    unsigned limit;
    unsigned running;
    GDestroyNotify free_kept;
    GQueue idle; /* the last to finish is the first to be used, as its connection is warm */
    sd_event_source *source;
    int signal_fd;
    pthread_mutex_t mutex;
    GQueue finished; /* under the mutex */
};

static void *work(void *context)
{
    Worker *worker = context;
    Pool *pool = worker->pool;
    void *kept = NULL;
    while (TEMP_FAILURE_RETRY(sem_wait(&worker->wake)) == 0 && worker->job) {
        worker->job->run(worker->job, &kept);
        pthread_mutex_lock(&pool->mutex);
        g_queue_push_tail(&pool->finished, worker);
        pthread_mutex_unlock(&pool->mutex);
        eventfd_write(pool->signal_fd, 1);
    }
    if (kept)
        pool->free_kept(kept);
    return NULL;
}

static void end_surplus(Pool *pool)
{
    while (pool->idle.length > 0 && pool->idle.length + pool->running > pool->limit) {
        Worker *worker = g_queue_pop_tail(&pool->idle);
        sem_post(&worker->wake);
        pthread_join(worker->thread, NULL);
        sem_destroy(&worker->wake);
        g_free(worker);
    }
}

static int on_finished(sd_event_source *source G_GNUC_UNUSED, int fd, uint32_t events G_GNUC_UNUSED,
                       void *context)
{
    Pool *pool = context;
    eventfd_t count = 0;
    eventfd_read(fd, &count);
    pthread_mutex_lock(&pool->mutex);
    GQueue finished = pool->finished;
    g_queue_init(&pool->finished);
    pthread_mutex_unlock(&pool->mutex);
    for (Worker *worker; (worker = g_queue_pop_head(&finished));) {
        Job *job = g_steal_pointer(&worker->job);
        pool->running--;
        g_queue_push_head(&pool->idle, worker);
        job->done(job);
    }
    end_surplus(pool);
    return 0;
}

Pool *pool_new(sd_event *loop, unsigned limit, GDestroyNotify free_kept)
{
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){.limit = limit,
                   .free_kept = free_kept,
                   .signal_fd = loop_event_fd(),
                   .mutex = PTHREAD_MUTEX_INITIALIZER};
    loop_require(sd_event_add_io(loop, &pool->source, pool->signal_fd, EPOLLIN, on_finished, pool),
                 "listen to the workers");
    return pool;
}

void pool_free(Pool *pool)
{
    pool_set_limit(pool, 0);
    sd_event_source_unref(pool->source);
    close(pool->signal_fd);
    g_free(pool);
}

void pool_set_limit(Pool *pool, unsigned limit)
{
    pool->limit = limit;
    end_surplus(pool);
}

bool pool_shrink(Pool *pool)
{
    unsigned others = pool->idle.length + pool->running - 1;
    if (others == 0)
        return false;
    g_queue_push_tail(&pool->idle, g_queue_pop_head(&pool->idle));
    pool_set_limit(pool, MIN(others, pool->limit));
    return true;
}

unsigned pool_running(const Pool *pool)
{
    return pool->running;
}

unsigned pool_room(const Pool *pool)
{
    return MAX(pool->limit, pool->running) - pool->running;
}

bool pool_has_room(const Pool *pool)
{
    return pool_room(pool) > 0;
}

void pool_start(Pool *pool, Job *job)
{
    Worker *worker = g_queue_pop_head(&pool->idle);
    if (!worker) {
        worker = g_new0(Worker, 1);
        worker->pool = pool;
        sem_init(&worker->wake, 0, 0);
        loop_require(-pthread_create(&worker->thread, NULL, work, worker), "start a thread");
    }
    worker->job = job;
    pool->running++;
    sem_post(&worker->wake);
}
