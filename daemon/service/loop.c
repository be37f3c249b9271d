#include "service/loop.h"

#include "command.h"
#include "service/journal.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define BACKOFF_FIRST_USEC INT64_C(100000)
#define BACKOFF_MAX_USEC (15 * G_TIME_SPAN_MINUTE)
#define BACKOFF_COST_FACTOR 10

void loop_require(int result, const char *action)
{
    if (result >= 0)
        return;
    journal_write(EVENT_ERROR, NULL, NULL, "cannot %s: %s", action, g_strerror(-result));
    journal_flush();
    _exit(EXIT_UNUSABLE);
}

int loop_event_fd(void)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    loop_require(fd < 0 ? -errno : 0, "open an eventfd");
    return fd;
}

int64_t loop_backoff_usec(unsigned failures, int64_t limit_usec, int64_t cost_usec)
{
    int64_t first = CLAMP(cost_usec / BACKOFF_COST_FACTOR, BACKOFF_FIRST_USEC, BACKOFF_MAX_USEC);
    int64_t limit = CLAMP(cost_usec * BACKOFF_COST_FACTOR, limit_usec, BACKOFF_MAX_USEC);
    return MIN(first << (CLAMP(failures, 1, 20) - 1), limit);
}
