#include "config/duration.h"
#include "config/parse.h"
#include "model/feed.h"

#include <string.h>

#define KIB 1024.0
#define SECOND 1e6
#define DAY (86400 * SECOND)
#define MAX_DURATION (3650 * DAY)

typedef struct {
    const char *spellings; /* each between spaces */
    double factor;
} Unit;

static const Unit SIZE_UNITS[] = {
    {"  b B ", 1},
    {" k K kB KB KiB ", KIB},
    {" m M MB MiB ", KIB *KIB},
    {" g G GB GiB ", KIB *KIB *KIB},
    {" t T TB TiB ", KIB *KIB *KIB *KIB},
    {0},
};

static const Unit TIME_UNITS[] = {
    {" ms ", SECOND / 1000},
    {" s sec second seconds ", SECOND},
    {" m min minute minutes ", 60 * SECOND},
    {" h hour hours ", 3600 * SECOND},
    {" d day days ", DAY},
    {" w week weeks ", 7 * DAY},
    {0},
};

static const Unit PERCENT_UNITS[] = {{" % ", 1}, {0}};

/* Reads a number and its unit, and moves *text past them. Negative if they are not there. */
static double read_term(const char **text, const Unit *units)
{
    g_autofree char *digits = g_strndup(*text, strspn(*text, G_CSET_DIGITS "."));
    char *end = NULL;
    double number = g_ascii_strtod(digits, &end);
    if (end == digits || *end)
        return -1;

    const char *unit = *text + strlen(digits);
    unit += strspn(unit, " ");
    size_t length = strcspn(unit, G_CSET_DIGITS " ");
    *text = unit + length + strspn(unit + length, " ");
    g_autofree char *spelling = g_strdup_printf(" %.*s ", (int)length, unit);
    for (; units->spellings; units++)
        if (strstr(units->spellings, spelling))
            return number * units->factor;
    return -1;
}

static double read_amount(const char *text, const Unit *units)
{
    double amount = read_term(&text, units);
    return *text ? -1 : amount;
}

/* "1h 30m" is the sum of its terms. */
double duration_read(const char *text)
{
    double total = 0;
    do {
        double term = read_term(&text, TIME_UNITS);
        if (term < 0)
            return -1;
        total += term;
    } while (*text);
    return total;
}

bool parse_size(const SettingValue *value, GError **error)
{
    const char *text = config_setting_get_string(value->node);
    double bytes = text ? read_amount(text, SIZE_UNITS) : -1;
    if (bytes < 0)
        return node_fail(value->node, error,
                         "%s must be a size in double quotes, such as \"64M\" (K, M, G or T)",
                         value->setting->name);
    if (bytes < 1 || bytes > (double)value->setting->max)
        return value_refuse(value, error, "is not between one byte and %" G_GINT64_FORMAT "G",
                            value->setting->max >> 30);
    *(uint64_t *)value->field = (uint64_t)bytes;
    return true;
}

bool parse_duration(const SettingValue *value, GError **error)
{
    const char *text = config_setting_get_string(value->node);
    double usec = text ? duration_read(text) : -1;
    if (usec < 0)
        return node_fail(value->node, error,
                         "%s must be a duration in double quotes, such as \"2s\" "
                         "(ms, s, m, h, d or w)",
                         value->setting->name);
    if (usec > MAX_DURATION)
        return value_refuse(value, error, "is more than ten years");
    *(uint64_t *)value->field = (uint64_t)(usec + 0.5);
    return true;
}

bool parse_share(const SettingValue *value, GError **error)
{
    double *percent = value->field;
    const char *text = config_setting_get_string(value->node);
    *percent = text ? read_amount(text, PERCENT_UNITS) : -1;
    return (*percent >= 0 && *percent <= 100) ||
           node_fail(value->node, error, "%s must be a share from \"0%%\" to \"100%%\"",
                     value->setting->name);
}

bool parse_reject_limit(const SettingValue *value, GError **error)
{
    RejectLimit *limit = value->field;
    *limit = (RejectLimit){0};
    const char *text = config_setting_get_string(value->node);
    int type = config_setting_type(value->node);
    if (text) {
        limit->percent = read_amount(text, PERCENT_UNITS);
        if (limit->percent >= 0 && limit->percent <= 100)
            return true;
    } else if (type == CONFIG_TYPE_INT || type == CONFIG_TYPE_INT64) {
        long long rows = config_setting_get_int64(value->node);
        limit->rows = (uint64_t)rows;
        if (rows >= 0)
            return true;
    }
    return node_fail(
        value->node, error,
        "%s must be a number of rows, such as 10, or a share from \"0%%\" to \"100%%\"",
        value->setting->name);
}
