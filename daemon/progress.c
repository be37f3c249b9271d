#include "progress.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_COLUMNS 20
#define USUAL_COLUMNS 80
#define REDRAW_USEC 100000
#define ERASE_LINE "\r\033[K"

static int64_t drawn_usec; /* 0 while it is off the screen */

unsigned progress_percent(uint64_t done, uint64_t total)
{
    return total ? (unsigned)(100.0 * (double)MIN(done, total) / (double)total) : 0;
}

/* 0 if there is no terminal to draw on. */
static unsigned terminal_columns(void)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || !g_strcmp0(g_getenv("TERM"), "dumb"))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

/* A line that wraps could not be erased. */
static void cut_to_fit(char *line, unsigned columns)
{
    unsigned used = 0;
    for (char *at = line; *at; at = g_utf8_next_char(at)) {
        used += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
        if (used >= columns) {
            *at = '\0';
            return;
        }
    }
}

void progress_show(const char *label, uint64_t done, uint64_t total, int64_t rows)
{
    int64_t now = g_get_monotonic_time();
    unsigned columns = drawn_usec && now - drawn_usec < REDRAW_USEC ? 0 : terminal_columns();
    if (!columns)
        return;
    unsigned percent = progress_percent(done, total);
    g_autofree char *bar = g_strnfill(percent * BAR_COLUMNS / 100, '#');
    g_autofree char *escaped = text_escape(text_of(label), ESCAPE_CONTROLS);
    g_autofree char *line = g_strdup_printf("[%-*s] %3u%%  %" PRId64 " rows  %s", BAR_COLUMNS, bar,
                                            percent, rows, escaped);
    cut_to_fit(line, columns);
    (void)fprintf(stderr, ERASE_LINE "%s", line);
    drawn_usec = now;
}

void progress_of_delivery(G_GNUC_UNUSED void *context, const Delivery *delivery, uint64_t bytes,
                          int64_t rows)
{
    progress_show(delivery->name, bytes, delivery->size, rows);
}

void progress_clear(void)
{
    if (drawn_usec)
        (void)fputs(ERASE_LINE, stderr);
    drawn_usec = 0;
}
