#include "value/date_names.h"

#define MAX_LETTERS 15
#define MONTHS 12
#define WEEKDAYS 7

/* A language to a line or two. */
/* clang-format off */
static const char *const months[] = {
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
    "januar", "februar", "marz", "april", "mai", "juni",
    "juli", "august", "september", "oktober", "november", "dezember",
    "janvier", "fevrier", "mars", "avril", "mai", "juin",
    "juillet", "aout", "septembre", "octobre", "novembre", "decembre",
    "enero", "febrero", "marzo", "abril", "mayo", "junio",
    "julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre",
    "janeiro", "fevereiro", "marco", "abril", "maio", "junho",
    "julho", "agosto", "setembro", "outubro", "novembro", "dezembro",
    "gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno",
    "luglio", "agosto", "settembre", "ottobre", "novembre", "dicembre",
    "januari", "februari", "maart", "april", "mei", "juni",
    "juli", "augustus", "september", "oktober", "november", "december",
    /* Regional names, and abbreviations that are not a name's first letters. */
    "janner", "feber", "mrz", "", "", "", "", "", "setiembre", "", "", "",
    "", "", "mrt", "", "", "", "", "", "", "", "", "",
    "", "", "maerz", NULL,
};

static const char *const weekdays[] = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
    "sonntag", "montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag",
    "dimanche", "lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi",
    "domingo", "lunes", "martes", "miercoles", "jueves", "viernes", "sabado",
    "domingo", "segunda", "terca", "quarta", "quinta", "sexta", "sabado",
    "domenica", "lunedi", "martedi", "mercoledi", "giovedi", "venerdi", "sabato",
    "zondag", "maandag", "dinsdag", "woensdag", "donderdag", "vrijdag", "zaterdag", NULL,
};
/* clang-format on */

/* Takes a letter of Latin-1. Returns it in lower case and less its accent, or NUL. */
static char take_letter(Cursor *cursor)
{
    static const char unaccented[] = "aaaaaa?ceeeeiiii?nooooo?ouuuuy??";
    char next = cursor_peek(cursor, 0);
    if (g_ascii_isalpha(next)) {
        /* macOS may write the accent as a character of its own, from U+0300 on. */
        bool has_accent = cursor_left(cursor) > 2 && cursor->at[1] == '\xcc';
        cursor->at += has_accent ? 3 : 1;
        return (char)(next | 0x20);
    }
    if (next != '\xc3' || cursor_left(cursor) < 2)
        return '\0';
    cursor->at += 2;
    return unaccented[cursor->at[-1] & 0x1f];
}

/* Takes a word that begins one of the names. Returns that name's index, or -1. */
static int take_name(Cursor *cursor, const char *const *names)
{
    Cursor ahead = *cursor;
    char word[MAX_LETTERS + 1] = "";
    size_t length = 0;
    while (length < MAX_LETTERS && (word[length] = take_letter(&ahead)))
        length++;
    /* Only this beginning fits two months: juin and juillet. */
    if (length < 3 || g_str_equal(word, "jui"))
        return -1;
    for (int i = 0; names[i]; i++)
        if (names[i][0] == word[0] && strncmp(names[i], word, length) == 0) {
            *cursor = ahead;
            return i;
        }
    return -1;
}

int date_take_month(Cursor *cursor)
{
    return take_name(cursor, months) % MONTHS + 1;
}

int date_take_weekday(Cursor *cursor)
{
    Cursor ahead = *cursor;
    if (date_take_month(&ahead))
        return -1;
    int weekday = take_name(cursor, weekdays) % WEEKDAYS;
    if (weekday >= 0)
        cursor_take_string(cursor, "-feira");
    return weekday;
}
