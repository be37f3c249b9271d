#include "format/xlsx/number_format.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define MAX_PADDED_DIGITS 32

/* What a code has outside its literals. */
typedef struct {
    bool date;
    bool time;
    bool month_or_minute;
    bool elapsed;
    bool other_digits; /* any way to show digits but `0` */
    size_t zeros;
} Symbols;

/* Brackets hold a colour, a condition or a locale, or else the unit of an elapsed time. */
static const char *take_brackets(const char *at, Symbols *symbols)
{
    size_t length = strcspn(at + 1, "]");
    symbols->elapsed |= length > 0 && strspn(at + 1, "hHmMsS") == length;
    return at + 1 + length;
}

/* Returns the symbol's last byte, or the end of the code. */
static const char *take_symbol(const char *at, Symbols *symbols)
{
    if (*at == '"')
        return strchrnul(at + 1, '"');
    if (*at == '[')
        return take_brackets(at, symbols);
    if (strchr("\\_*", *at))
        return at + 1;
    if (g_ascii_strncasecmp(at, "General", strlen("General")) == 0)
        return at + strlen("General") - 1;
    if (g_ascii_strncasecmp(at, "AM/PM", strlen("AM/PM")) == 0)
        return at + strlen("AM/PM") - 1;
    char letter = g_ascii_tolower(*at);
    symbols->date |= letter == 'y' || letter == 'd';
    symbols->time |= letter == 'h' || letter == 's';
    symbols->month_or_minute |= letter == 'm';
    symbols->other_digits |= strchr("#?.,%/@e", letter) != NULL;
    symbols->zeros += letter == '0';
    return at;
}

NumberFormat number_format_from_code(const char *code)
{
    /* Later sections are for negative numbers, zero and text. */
    Symbols symbols = {0};
    for (const char *at = code; *at && *at != ';'; at += *at != '\0')
        at = take_symbol(at, &symbols);

    if (symbols.elapsed)
        return (NumberFormat){SHOWN_AS_DURATION};
    if (symbols.time)
        return (NumberFormat){symbols.date ? SHOWN_AS_DATE_TIME : SHOWN_AS_TIME};
    /* Beside digits, such a letter is from a currency that its writer did not quote. */
    if ((symbols.date || symbols.month_or_minute) && symbols.zeros == 0)
        return (NumberFormat){SHOWN_AS_DATE};
    bool pads = !symbols.other_digits && symbols.zeros <= MAX_PADDED_DIGITS;
    return (NumberFormat){SHOWN_AS_NUMBER, pads ? (uint8_t)symbols.zeros : 0};
}

NumberFormat number_format_built_in(uint64_t id)
{
    /* From 27 to 36 and 50 to 58 they are East Asian, and from 71 Thai. */
    static const struct {
        uint64_t first;
        uint64_t last;
        ShownAs shown_as;
    } RANGES[] = {
        {14, 17, SHOWN_AS_DATE},      {18, 21, SHOWN_AS_TIME},     {22, 22, SHOWN_AS_DATE_TIME},
        {27, 31, SHOWN_AS_DATE},      {32, 35, SHOWN_AS_TIME},     {36, 36, SHOWN_AS_DATE},
        {45, 45, SHOWN_AS_TIME},      {46, 46, SHOWN_AS_DURATION}, {47, 47, SHOWN_AS_TIME},
        {50, 58, SHOWN_AS_DATE},      {71, 74, SHOWN_AS_DATE},     {75, 76, SHOWN_AS_TIME},
        {77, 77, SHOWN_AS_DATE_TIME}, {78, 78, SHOWN_AS_TIME},     {79, 79, SHOWN_AS_DURATION},
        {80, 80, SHOWN_AS_TIME},      {81, 81, SHOWN_AS_DATE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(RANGES); i++)
        if (id >= RANGES[i].first && id <= RANGES[i].last)
            return (NumberFormat){RANGES[i].shown_as};
    return (NumberFormat){SHOWN_AS_NUMBER};
}
