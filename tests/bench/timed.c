/* bench_timed REPORT COMMAND...: runs the command, and writes its seconds and peak kilobytes to the
 * file REPORT. A child of Python would count Python's own memory in its peak. */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    double start = now();
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0)
        return 127;
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report || fprintf(report, "%f %ld\n", seconds, usage.ru_maxrss) < 0 || fclose(report) != 0)
        return 127;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
