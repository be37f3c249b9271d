#include "config/nearest.h"
#include "config/parse.h"
#include "model/dialect.h"
#include "value/zone.h"

#include <iconv.h>
#include <string.h>

#define ZONE_LIST "/usr/share/zoneinfo/zone.tab"

bool parse_regex(const SettingValue *value, GError **error)
{
    const char *pattern = value_string(value, error);
    if (!pattern)
        return false;
    g_autoptr(GError) cause = NULL;
    GRegex *regex = g_regex_new(pattern, 0, 0, &cause);
    if (!regex)
        return value_refuse(value, error, "is not a regular expression: %s", cause->message);
    *(GRegex **)value->field = arena_keep_regex(value->arena, regex);

    int groups = g_regex_get_capture_count(regex);
    if (groups < value->setting->min || groups > value->setting->max)
        return value_refuse(value, error,
                            "must have %s one (group), and has %d; (?:...) does not count",
                            value->setting->min ? "exactly" : "at most", groups);
    return true;
}

bool parse_regexes(const SettingValue *value, GError **error)
{
    return parse_list(value, parse_regex, error);
}

bool parse_footer(const SettingValue *value, GError **error)
{
    if (!parse_regex(value, error))
        return false;
    GRegex *regex = *(GRegex **)value->field;
    g_auto(GStrv) totals = footer_total_names(regex);
    int counts = g_regex_get_capture_count(regex) - (int)g_strv_length(totals);
    return counts <= 1 ||
           value_refuse(value, error,
                        "must have at most one (group) for the row count, and has %d; name the "
                        "others after columns, as in (?<amount>...), or write them as (?:...)",
                        counts);
}

static bool is_encoding(const char *name)
{
    /* A suffix such as //IGNORE would drop bytes without a word. */
    if (strpbrk(name, "/,") || !strpbrk(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS))
        return false;
    iconv_t converter = iconv_open("UTF-8", name);
    return (intptr_t)converter != -1 && iconv_close(converter) == 0;
}

bool parse_encoding(const SettingValue *value, GError **error)
{
    static const char *const COMMON[] = {"UTF-8",        "UTF-16",       "UTF-16LE",   "UTF-16BE",
                                         "WINDOWS-1252", "WINDOWS-1250", "ISO-8859-1", "LATIN1",
                                         "CP850",        "SHIFT_JIS"};
    const char **name = value->field;
    if (!parse_filled_string(value, error))
        return false;
    if (is_encoding(*name))
        return true;
    Nearest nearest = {.wanted = *name};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMON); i++)
        nearest_offer(&nearest, COMMON[i]);
    return value_refuse(value, error, "is not a name that `iconv -l` lists; did you mean \"%s\"?",
                        nearest.best);
}

/* The nearest of the zones that tzdata lists. The caller frees it. */
static char *nearest_zone(const char *name)
{
    Nearest nearest = {.wanted = name};
    nearest_offer(&nearest, "UTC");
    g_autofree char *table = NULL;
    if (!g_file_get_contents(ZONE_LIST, &table, NULL, NULL))
        return g_strdup(nearest.best);
    g_auto(GStrv) words = g_strsplit_set(table, "\t\n", -1);
    for (char **word = words; *word; word++)
        if (strchr(*word, '/') && !strchr(*word, ' '))
            nearest_offer(&nearest, *word);
    return g_strdup(nearest.best);
}

bool parse_timezone(const SettingValue *value, GError **error)
{
    const char **name = value->field;
    if (!parse_filled_string(value, error))
        return false;
    g_autoptr(Zone) zone = zone_open(*name, NULL);
    if (zone)
        return true;
    g_autofree char *nearest = nearest_zone(*name);
    return value_refuse(value, error, "is not an IANA time zone; did you mean \"%s\"?", nearest);
}
