#include "base/program.h"

#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define READ_BYTES 65536
#define LAST_WORDS_BYTES 400

enum {
    WATCH_OUTPUT,
    WATCH_ERRORS,
    WATCH_EXIT,
    WATCH_STOP,
    WATCH_COUNT
};

typedef struct {
    const Program *program;
    pid_t pid;
    struct pollfd watches[WATCH_COUNT]; /* one that has ended has the descriptor -1 */
    GString *last_words;
    bool late;
} Child;

static void stop_watching(Child *child, int watch)
{
    if (child->watches[watch].fd >= 0)
        close(g_steal_fd(&child->watches[watch].fd));
}

static void child_clear(Child *child)
{
    for (int watch = 0; watch < WATCH_STOP; watch++)
        stop_watching(child, watch);
    g_string_free(child->last_words, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

bool program_check(const char *const *arguments, GError **error)
{
    g_autofree char *path = g_find_program_in_path(arguments[0]);
    return path || error_set(error, FAULT_SETUP, "cannot start %s: there is no such program%s",
                             arguments[0], strchr(arguments[0], '/') ? "" : " in PATH");
}

/* Returns the end to write to, or -1. */
static int open_pipe(Child *child, int watch)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        child->watches[watch].fd = ends[0];
    return ends[1];
}

/* The child leads a process group, so that its own children can be ended with it, and inherits none
 * of the signals that pgchute blocks or ignores. */
static bool spawn(Child *child, int output, int errors)
{
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, child->program->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    char *const *arguments = (char *const *)child->program->arguments;
    int number = posix_spawnp(&child->pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = number;
    return number == 0;
}

static bool start(Child *child, GError **error)
{
    g_auto(Fd) errors = open_pipe(child, WATCH_ERRORS);
    g_auto(Fd) output = child->program->take_output ? open_pipe(child, WATCH_OUTPUT) : -1;
    if (errors < 0 || (child->program->take_output && output < 0))
        return error_set_errno(error, "cannot make a pipe");
    return spawn(child, output < 0 ? errors : output, errors) ||
           error_set(error, FAULT_SETUP, "cannot start %s: %s", child->program->arguments[0],
                     g_strerror(errno));
}

static bool read_pipe(Child *child, int watch, GError **error)
{
    char data[READ_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(child->watches[watch].fd, data, sizeof data));
    if (count <= 0) {
        stop_watching(child, watch);
        return count == 0 || error_set_errno(error, "cannot read a program's output");
    }
    if (watch == WATCH_OUTPUT)
        return child->program->take_output(child->program->context, (Text){data, (size_t)count},
                                           error);
    GString *words = g_string_append_len(child->last_words, data, count);
    g_string_erase(words, 0, MAX((gssize)words->len - LAST_WORDS_BYTES, 0));
    return true;
}

/* Until it has exited and its output has ended. Standard error may stay open for longer, in a child
 * that it left behind. */
static bool follow(Child *child, GError **error)
{
    struct pollfd *watches = child->watches;
    int64_t deadline_usec = g_get_monotonic_time() + (int64_t)child->program->timeout_usec;
    watches[WATCH_EXIT].fd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    if (watches[WATCH_EXIT].fd < 0)
        return error_set_errno(error, "cannot watch a program");

    while (watches[WATCH_EXIT].fd >= 0 || watches[WATCH_OUTPUT].fd >= 0) {
        int64_t left_usec = deadline_usec - g_get_monotonic_time();
        child->late = left_usec <= 0;
        if (child->late)
            return true;
        int wait_msec = (int)MIN(left_usec / 1000 + 1, G_MAXINT);
        if (TEMP_FAILURE_RETRY(poll(watches, WATCH_COUNT, wait_msec)) < 0)
            return error_set_errno(error, "cannot wait for a program");
        if (watches[WATCH_STOP].revents)
            return error_set(error, FAULT_STOPPED, "asked to stop");
        for (int watch = WATCH_OUTPUT; watch <= WATCH_ERRORS; watch++)
            if (watches[watch].revents && !read_pipe(child, watch, error))
                return false;
        if (watches[WATCH_EXIT].revents)
            stop_watching(child, WATCH_EXIT);
    }
    return true;
}

static char *describe_end(const Child *child, int status)
{
    GString *line = g_string_new(child->program->arguments[0]);
    if (child->late)
        g_string_append_printf(line, " did not finish within %g s",
                               (double)child->program->timeout_usec / G_USEC_PER_SEC);
    else if (WIFSIGNALED(status))
        g_string_append_printf(line, " was ended by signal %d", WTERMSIG(status));
    else
        g_string_append_printf(line, " exited with status %d", WEXITSTATUS(status));

    g_autofree char *words =
        g_utf8_make_valid(child->last_words->str, (gssize)child->last_words->len);
    if (!child->program->may_echo_secrets && *g_strstrip(g_strdelimit(words, "\r\n", ' ')))
        g_string_append_printf(line, ": %s", words);
    return g_string_free(line, FALSE);
}

bool program_run(const Program *program, char **complaint, GError **error)
{
    g_auto(Child) child = {
        .program = program,
        .watches = {{-1, POLLIN}, {-1, POLLIN}, {-1, POLLIN}, {program->stop_fd, POLLIN}},
        .last_words = g_string_new(NULL),
    };
    *complaint = NULL;
    if (!start(&child, error))
        return false;
    bool followed = follow(&child, error);
    if (!followed || child.late)
        kill(-child.pid, SIGKILL);

    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child.pid, &status, 0)) < 0 && followed)
        return error_set_errno(error, "cannot learn how a program ended");
    if (followed && (child.late || status != 0))
        *complaint = describe_end(&child, status);
    return followed;
}
