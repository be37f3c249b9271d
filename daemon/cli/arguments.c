#include "cli/arguments.h"

#include "base/fd.h"
#include "config/duration.h"
#include "spool/folder.h"

#include <errno.h>
#include <fcntl.h>

bool argument_id(const char *text, int64_t *id, GError **error)
{
    return g_ascii_string_to_signed(text, 10, 1, INT64_MAX, id, NULL) ||
           error_set(error, FAULT_USAGE,
                     "\"%s\" is not a file's id; `pgchute history --name NAME` finds it", text);
}

bool argument_limit(int64_t limit, GError **error)
{
    return limit >= 0 || error_set(error, FAULT_USAGE, "--limit takes a count, or 0 for no limit");
}

static char *spell_in_full(const char *text)
{
    bool yesterday = g_str_equal(text, "yesterday");
    if (yesterday || g_str_equal(text, "today")) {
        g_autoptr(GDateTime) now = g_date_time_new_now_local();
        g_autoptr(GDateTime) day = g_date_time_add_days(now, yesterday ? -1 : 0);
        return g_date_time_format(day, "%F 00:00:00");
    }
    if (g_pattern_match_simple("*-*-* *:*", text) || g_pattern_match_simple("*-*-*T*:*", text))
        return g_strconcat(text, strlen(text) == strlen("2024-03-01 14:05") ? ":00" : "", NULL);
    return g_strconcat(text, " 00:00:00", NULL);
}

bool argument_time(const char *option, const char *text, int64_t *usec, GError **error)
{
    g_autofree char *full = spell_in_full(text);
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(full, zone);
    double ago_usec = duration_read(text);
    if (!moment && ago_usec < 0)
        return error_set(
            error, FAULT_USAGE,
            "%s takes a time such as 2024-03-01, \"2024-03-01 14:05\", today, yesterday "
            "or 2h (ago), and not \"%s\"",
            option, text);
    int64_t now_usec = g_get_real_time();
    *usec = moment
                ? g_date_time_to_unix(moment) * G_USEC_PER_SEC + g_date_time_get_microsecond(moment)
                : now_usec - (int64_t)MIN(ago_usec, (double)now_usec);
    /* To a filter, 0 is no time at all. */
    *usec = MAX(*usec, 1);
    return true;
}

bool argument_unreadable(const char *path, GError **error)
{
    return error_set(error, FAULT_USAGE, "cannot read %s: %s", path, g_strerror(errno));
}

int argument_open(const char *path, struct stat *status, GError **error)
{
    g_auto(Fd) fd = open(path, OPEN_UNTRUSTED & ~O_NOFOLLOW);
    if (fd < 0 || fstat(fd, status) < 0)
        argument_unreadable(path, error);
    else if (!S_ISREG(status->st_mode))
        error_set(error, FAULT_USAGE, "%s is not a regular file", path);
    else
        return g_steal_fd(&fd);
    return -1;
}
