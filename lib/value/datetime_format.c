/* strptime is given one directive at a time. That leaves room for those that it lacks or reads
 * loosely, and the calendar checks the result. */
#include "value/datetime_format.h"

#include "value/date_names.h"

#include <locale.h>
#include <time.h>

/* Steps over "%" and the flags that matter only for writing, and returns the letter. */
static char take_directive(const char **format)
{
    *format += 1 + strspn(*format + 1, "-_0^");
    return (char)(**format ? *(*format)++ : '\0');
}

#define DIRECTIVES "YymbBhdejaAHkIlMSfpPzZsQFDTRrnt%"

static const char *find_mistake(const char *letters, bool time_only)
{
    bool has_hour = strpbrk(letters, "HkIlTRrsQ") != NULL;
    if (time_only && !has_hour)
        return "has no hour, such as %H";
    if (!time_only && !strpbrk(letters, "YyFDsQ"))
        return "has no year, such as %Y";
    if (strpbrk(letters, "de") && !strpbrk(letters, "mbBh"))
        return "has a day but no month, such as %m (%M is the minute)";
    if (strchr(letters, 'M') && !has_hour)
        return "has minutes but no hour (%m is the month)";
    if (strpbrk(letters, "Il") && !strpbrk(letters, "pP"))
        return "has a 12-hour clock but no %p (%H is the 24-hour clock)";
    return NULL;
}

bool datetime_format_check(const char *format, bool time_only, GError **error)
{
    g_autofree char *quoted = text_quote(text_of(format));
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = strchr(format, '%'); at; at = strchr(at, '%')) {
        char letter = take_directive(&at);
        if (!letter || !strchr(DIRECTIVES, letter))
            return error_set(error, FAULT_SETUP,
                             "format %s has a %% before something other than %s", quoted,
                             "one of " DIRECTIVES);
        g_string_append_c(letters, letter);
    }
    const char *mistake = find_mistake(letters->str, time_only);
    return !mistake || error_set(error, FAULT_SETUP, "format %s %s", quoted, mistake);
}

typedef struct {
    int year;
    int month;
    int day;
    int day_of_year; /* from 1, or 0 */
    int weekday;     /* or -1 */
    bool short_year; /* it has two digits */
    bool from_epoch;
    int64_t epoch_usec; /* from 1970, without the sign */
    bool before_1970;
    TimeOfDay time;
} FormatParts;

static void keep_field(char letter, const struct tm *fields, FormatParts *parsed)
{
    parsed->short_year |= letter == 'y';
    if (strchr("Yy", letter))
        parsed->year = fields->tm_year + 1900;
    else if (strchr("mbBh", letter))
        parsed->month = fields->tm_mon + 1;
    else if (strchr("de", letter))
        parsed->day = fields->tm_mday;
    else if (letter == 'j')
        parsed->day_of_year = fields->tm_yday + 1;
    else if (strchr("aA", letter))
        parsed->weekday = fields->tm_wday;
    else if (strchr("HkIl", letter))
        parsed->time.hour = fields->tm_hour;
    else if (letter == 'M')
        parsed->time.minute = fields->tm_min;
    else if (letter == 'S')
        parsed->time.second = fields->tm_sec;
}

/* strptime would read 24 as a year of the first century, and would split 10224, whose first zero
 * a spreadsheet has dropped, into 10, 2 and 24. */
static bool is_cut_short(char letter, const char *start, const char *end)
{
    if (start == end || !g_ascii_isdigit(end[-1]))
        return false;
    ptrdiff_t width = letter == 'j' ? 3 : 2;
    if (letter == 'Y' || letter == 'y')
        return end - start < (letter == 'Y' ? 4 : 2);
    return end - start < width && (g_ascii_isdigit(start[-1]) || g_ascii_isdigit(*end));
}

static bool take_field(Cursor *cursor, char letter, locale_t english, FormatParts *parsed)
{
    struct tm fields = {0};
    const char *end = strptime_l(cursor->at, (char[]){'%', letter, '\0'}, &fields, english);
    if (!end || is_cut_short(letter, cursor->at, end))
        return false;
    cursor->at = end;
    keep_field(letter, &fields, parsed);
    return true;
}

static bool take_epoch(Cursor *cursor, size_t decimals, FormatParts *parsed)
{
    parsed->before_1970 = cursor_take(cursor, '-');
    size_t count = cursor_count_digits(cursor);
    /* More digits are of a finer unit, and would land tens of thousands of years on. */
    if (count == 0 || count > 11 + decimals)
        return false;
    parsed->from_epoch = true;
    parsed->epoch_usec =
        (int64_t)(digits_value(cursor->at, count) * digits_power_of_ten[6 - decimals]);
    cursor->at += count;
    return true;
}

static bool take_simple(Cursor *cursor, char letter, locale_t english, FormatParts *parsed)
{
    switch (letter) {
    case 'f':
        return time_take_fraction(cursor, &parsed->time);
    case 'p':
    case 'P':
        return time_take_meridiem(cursor, &parsed->time);
    case 'z':
    case 'Z':
        return time_take_offset(cursor, &parsed->time);
    case 's':
        return take_epoch(cursor, 0, parsed);
    case 'Q':
        return take_epoch(cursor, 3, parsed);
    /* strptime still reads an English name that touches other letters, as in JanT10. */
    case 'b':
    case 'B':
    case 'h':
        return (parsed->month = date_take_month(cursor)) > 0 ||
               take_field(cursor, letter, english, parsed);
    case 'a':
    case 'A':
        return (parsed->weekday = date_take_weekday(cursor)) >= 0 ||
               take_field(cursor, letter, english, parsed);
    default:
        return take_field(cursor, letter, english, parsed);
    }
}

static const char *expansion_of(char letter)
{
    static const char letters[] = "FDTRr";
    static const char *const expansions[] = {"%Y-%m-%d", "%m/%d/%y", "%H:%M:%S", "%H:%M",
                                             "%I:%M:%S %p"};
    const char *found = strchr(letters, letter);
    return found ? expansions[found - letters] : NULL;
}

static bool take_format(Cursor *cursor, const char *format, locale_t english, FormatParts *parsed)
{
    const char *expansion = "";
    while (*expansion || *format) {
        const char **next = *expansion ? &expansion : &format;
        if (g_ascii_isspace(**next)) {
            cursor_skip_blanks(cursor);
            ++*next;
        } else if (**next != '%') {
            if (!cursor_take(cursor, *(*next)++))
                return false;
        } else {
            char letter = take_directive(next);
            if (expansion_of(letter))
                expansion = expansion_of(letter);
            else if (!take_simple(cursor, letter, english, parsed))
                return false;
        }
    }
    return cursor_done(cursor);
}

static bool parse(Buffer *scratch, const char *format, Text text, FormatParts *parsed)
{
    /* With a NUL on each side, the bytes next to any field can be looked at. */
    char *terminated = buffer_reserve(scratch, 1 + text.length + TEXT_PADDING) + 1;
    memcpy(terminated, text.data, text.length);
    terminated[-1] = terminated[text.length] = '\0';
    Cursor cursor = {terminated, terminated + text.length};
    locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    bool matches = take_format(&cursor, format, english, parsed);
    freelocale(english);
    return matches;
}

static bool find_days(const FormatParts *parsed, int64_t *days)
{
    int64_t last = 0;
    if (parsed->year == 0)
        return false;
    if (parsed->day_of_year == 0)
        return calendar_days(parsed->year, parsed->month, parsed->day, days);
    if (!calendar_days(parsed->year, 1, 1, days) || !calendar_days(parsed->year, 12, 31, &last))
        return false;
    *days += parsed->day_of_year - 1;
    return *days <= last;
}

static DateTime datetime_of_epoch(const FormatParts *parsed)
{
    int64_t usec = parsed->epoch_usec + parsed->time.fraction_usec;
    usec = (parsed->before_1970 ? -usec : usec) + UNIX_EPOCH * USEC_PER_SECOND;
    int64_t days = calendar_floor(usec, USEC_PER_DAY);
    return (DateTime){.days = days, .usec = usec - days * USEC_PER_DAY, .has_offset = true};
}

EncodeResult datetime_format_read(Encoder *encoder, const char *format, Text text,
                                  DateTime *datetime)
{
    FormatParts parsed = {.year = 1900, .month = 1, .day = 1, .weekday = -1};
    if (!parse(&encoder->scratch, format, text, &parsed))
        return encoder_refuse(encoder, "does not match the column's format, \"%s\"", format);
    if (parsed.from_epoch) {
        *datetime = datetime_of_epoch(&parsed);
        return VALUE_OK;
    }
    if (parsed.short_year)
        parsed.year = conventions_full_year(encoder->conventions, parsed.year % 100);
    if (!find_days(&parsed, &datetime->days))
        return datetime_refuse_day(encoder);
    if (parsed.short_year && datetime_check_century(encoder, datetime->days) != VALUE_OK)
        return VALUE_AMBIGUOUS;
    EncodeResult result = datetime_set_time(encoder, &parsed.time, datetime);
    return result == VALUE_OK ? datetime_check_weekday(encoder, datetime, parsed.weekday) : result;
}
