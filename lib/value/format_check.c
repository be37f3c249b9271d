/* Catches, before any file is read, a format that could only give wrong values or none. */
#include "value/format.h"

#define DIRECTIVES "YymbBhdejaAHkIlMSfpPzZsFDTRrnt%"

static const char *find_flaw(const char *letters, Temporal kind)
{
    bool has_hour = strpbrk(letters, "HkIlTRrs") != NULL;
    if (kind == TEMPORAL_TIME && !has_hour)
        return "has no hour, such as %H";
    if (kind != TEMPORAL_TIME && !strpbrk(letters, "YyFDs"))
        return "has no year, such as %Y";
    if (strpbrk(letters, "de") && !strpbrk(letters, "mbBh"))
        return "has a day but no month, such as %m (%M is the minute)";
    if (strchr(letters, 'M') && !has_hour)
        return "has minutes but no hour (%m is the month)";
    if (strpbrk(letters, "Il") && !strpbrk(letters, "pP"))
        return "has a 12-hour clock but no %p (%H is the 24-hour clock)";
    return NULL;
}

bool format_check(const char *format, Temporal kind, GError **error)
{
    g_autofree char *quoted = text_quote(text_of(format));
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = strchr(format, '%'); at; at = strchr(at, '%')) {
        char letter = format_take_directive(&at);
        if (!letter || !strchr(DIRECTIVES, letter))
            return error_set(error, FAULT_SETUP,
                             "format %s has a %% before something other than %s", quoted,
                             "one of " DIRECTIVES);
        g_string_append_c(letters, letter);
    }
    const char *flaw = find_flaw(letters->str, kind);
    return !flaw || error_set(error, FAULT_SETUP, "format %s %s", quoted, flaw);
}
