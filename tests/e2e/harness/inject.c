/*
 * Preloaded into pgchute by inject.py. It sees each step that matters to durability, and can end
 * the process at one of them or make it fail. The environment says what to do:
 *
 *   INJECT_TRACE  a file that receives a line for each step done: STEP, tab, path, tab, path
 *   INJECT_TRIES  a file that receives such a line for each step tried, done or not
 *   INJECT_STEP   the step to spoil: a name in STEPS
 *   INJECT_AT     which of its occurrences, from 1; 0 is all of them
 *   INJECT_ERRNO  what the call fails with; 0 kills the process instead
 *   INJECT_UNDER  only files whose path holds this text count
 *   INJECT_SYNCFS unless it is set, syncfs is only traced
 *
 * A spoilt step is traced as "spoilt". Its call is not made, except that "committed" is the arrival
 * of the server's reply to COMMIT. The trace also has each "begin", and a "record" with the name of
 * each file whose status row is sent.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* The body of a wrapper: makes the call unless the step is spoilt, and traces it if it succeeds. */
#define RUN_STEP(step, call)                                                                       \
    if (is_spoilt(&(step)))                                                                        \
        return -1;                                                                                 \
    __auto_type result = (call);                                                                   \
    if (result >= 0)                                                                               \
        trace((step).name, &(step));                                                               \
    return result

typedef struct {
    const char *name; /* NULL for a call that does not count */
    char path[PATH_MAX];
    char target[PATH_MAX];
} Step;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void append_step(const char *file, const char *name, const Step *step)
{
    int number = errno;
    int fd = name ? open(file, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        char line[3 * PATH_MAX];
        int length = snprintf(line, sizeof line, "%s\t%s\t%s\n", name, step->path, step->target);
        syscall(SYS_write, fd, line, length);
        close(fd);
    }
    errno = number;
}

static void trace(const char *name, const Step *step)
{
    append_step(setting("INJECT_TRACE"), name, step);
}

static bool is_spoilt(const Step *step)
{
    static atomic_long seen;
    append_step(setting("INJECT_TRIES"), step->name, step);
    if (!step->name || strcmp(step->name, setting("INJECT_STEP")) != 0)
        return false;
    long at = strtol(setting("INJECT_AT"), NULL, 10);
    if (++seen != at && at != 0)
        return false;

    trace("spoilt", step);
    errno = (int)strtol(setting("INJECT_ERRNO"), NULL, 10);
    if (errno == 0)
        kill(getpid(), SIGKILL);
    return true;
}

/* The path of `name` in a folder, or of the descriptor itself if `name` is NULL. */
static void locate(char path[static PATH_MAX], int fd, const char *name)
{
    int number = errno;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = name && *name == '/' ? -1 : readlink(link, path, PATH_MAX - 1);
    size_t end = length < 0 ? 0 : (size_t)length;
    snprintf(path + end, PATH_MAX - end, "%s%s", name && end ? "/" : "", name ? name : "");
    errno = number;
}

static Step file_step(const char *step_name, int fd, const char *name)
{
    Step step = {0};
    locate(step.path, fd, name);
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO && strstr(step.path, setting("INJECT_UNDER")))
        step.name = step_name;
    return step;
}

int mkdirat(int fd, const char *path, mode_t mode)
{
    Step step = file_step("mkdir", fd, path);
    RUN_STEP(step, REAL(mkdirat)(fd, path, mode));
}

int openat(int fd, const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    mode_t mode = oflag & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    Step step = file_step(oflag & O_CREAT ? "create" : NULL, fd, file);
    RUN_STEP(step, REAL(openat)(fd, file, oflag, mode));
}

ssize_t write(int fd, const void *buf, size_t n)
{
    Step step = file_step("write", fd, NULL);
    RUN_STEP(step, REAL(write)(fd, buf, n));
}

ssize_t sendfile(int out_fd, int in_fd, off_t *offset, size_t count)
{
    Step step = file_step("write", out_fd, NULL);
    RUN_STEP(step, REAL(sendfile)(out_fd, in_fd, offset, count));
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    Step step = file_step("read", fd, NULL);
    RUN_STEP(step, REAL(pread)(fd, buf, nbytes, offset));
}

/* What _FORTIFY_SOURCE makes of pread. */
ssize_t __pread_chk(int fd, void *buf, size_t nbytes, off_t offset, size_t room);
ssize_t __pread_chk(int fd, void *buf, size_t nbytes, off_t offset, size_t room)
{
    if (nbytes > room)
        abort();
    return pread(fd, buf, nbytes, offset);
}

int fsync(int fd)
{
    Step step = file_step("fsync", fd, NULL);
    RUN_STEP(step, REAL(fsync)(fd));
}

/* On the machine's own disk, the real call would wait for whatever else is being written. */
int syncfs(int fd)
{
    Step step = file_step("syncfs", fd, NULL);
    RUN_STEP(step, *setting("INJECT_SYNCFS") ? REAL(syncfs)(fd) : 0);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags)
{
    Step step = file_step("rename", oldfd, old);
    locate(step.target, newfd, new);
    RUN_STEP(step, REAL(renameat2)(oldfd, old, newfd, new, flags));
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
    return renameat2(oldfd, old, newfd, new, 0);
}

int unlinkat(int fd, const char *name, int flag)
{
    Step step = file_step("unlink", fd, name);
    RUN_STEP(step, REAL(unlinkat)(fd, name, flag));
}

static bool holds(const void *data, ssize_t length, const char *message, size_t size)
{
    return length > 0 && memmem(data, (size_t)length, message, size);
}

/* Only a status row tells the server where a file arrived. */
static void trace_transaction(const char *data, size_t length)
{
    static const char FOLDER[] = "/incoming/";
    Step step = {0};
    if (holds(data, (ssize_t)length, "BEGIN ISOLATION", 15))
        trace("begin", &step);
    const char *end = data + length;
    for (const char *at = data; (at = memmem(at, (size_t)(end - at), FOLDER, strlen(FOLDER)));) {
        at += strlen(FOLDER);
        snprintf(step.path, sizeof step.path, "%.*s", (int)(end - at), at);
        step.path[strcspn(step.path, "\"")] = '\0';
        trace("record", &step);
    }
}

/* libpq hides a failed send, and counts on the next read to fail too. */
static ssize_t reset(int fd)
{
    int number = errno;
    shutdown(fd, SHUT_RDWR);
    errno = number;
    return -1;
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    static const char COMMIT[] = "Q\0\0\0\13COMMIT";
    Step step = {n && *(const char *)buf == 'd' ? "copy" : NULL};
    if (holds(buf, (ssize_t)n, COMMIT, sizeof COMMIT))
        step.name = "commit";
    trace_transaction(buf, n);
    if (is_spoilt(&step))
        return reset(fd);
    trace(step.name, &step);
    return REAL(send)(fd, buf, n, flags);
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    static const char COMMITTED[] = "C\0\0\0\13COMMIT";
    ssize_t length = REAL(recv)(fd, buf, n, flags);
    Step step = {holds(buf, length, COMMITTED, sizeof COMMITTED) ? "committed" : NULL};
    trace(step.name, &step);
    return is_spoilt(&step) ? reset(fd) : length;
}
