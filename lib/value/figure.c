#include "value/figure.h"

/* Takes a mark that may stand between digits. Returns its ASCII kin, or NUL. */
static char take_mark(Cursor *cursor)
{
    char next = cursor_peek(cursor, 0);
    if (next == '.' || next == ',' || next == '\'' || next == ' ')
        return *cursor->at++;
    if (!(next & 0x80))
        return '\0';
    if (cursor_take_string(cursor, "\u2019"))
        return '\'';
    return cursor_take_blank(cursor) ? ' ' : '\0';
}

/* Notes a mark and the run after it. Fails if what came before is no grouping. */
static bool figure_add(Figure *figure, char mark, size_t run)
{
    if (figure->marks >= 2 && figure->last_mark != figure->group_mark)
        return false;
    if (figure->marks >= 3 && figure->group_run != figure->inner_run)
        return false;
    if (figure->marks >= 2)
        figure->inner_run = figure->group_run;
    figure->group_mark = figure->last_mark;
    figure->group_run = figure->last_run;
    figure->last_mark = mark;
    figure->last_run = run;
    figure->marks++;
    return true;
}

static size_t take_run(Cursor *cursor, char *digits, Figure *figure)
{
    size_t run = cursor_count_digits(cursor);
    for (size_t i = 0; i < run; i++)
        digits[figure->digits.length++] = *cursor->at++;
    return run;
}

bool figure_take(Cursor *cursor, Buffer *scratch, Figure *figure)
{
    char *digits = buffer_reserve(scratch, cursor_left(cursor) + TEXT_PADDING);
    *figure = (Figure){.digits = {digits, 0}};
    figure->first_run = figure->last_run = take_run(cursor, digits, figure);
    for (;;) {
        Cursor ahead = *cursor;
        char mark = take_mark(&ahead);
        bool ends = !g_ascii_isdigit(cursor_peek(&ahead, 0));
        if (!mark || (ends && mark != '.'))
            return figure->digits.length > 0;
        *cursor = ahead;
        if (!figure_add(figure, mark, take_run(cursor, digits, figure)))
            return false;
    }
}

/* Whether all the marks of `figure`, or all but the last, part thousands: by threes or, with
 * commas, as in India's 12,34,567. */
static bool figure_is_grouped(const Figure *figure, bool with_last)
{
    Figure whole = *figure;
    if (with_last && !figure_add(&whole, '\0', 0))
        return false;
    bool indian = whole.inner_run == 2 && whole.group_mark == ',' && whole.first_run <= 2;
    return figure_can_lead_groups((Text){whole.digits.data, whole.first_run}) &&
           whole.group_run == 3 && (whole.marks == 2 || whole.inner_run == 3 || indian);
}

bool figure_fits(const Figure *figure, char decimal_mark, bool has_exponent)
{
    if (figure->last_mark != decimal_mark)
        return !has_exponent && figure_is_grouped(figure, true);
    return figure->marks == 1 || (!has_exponent && figure->group_mark != decimal_mark &&
                                  figure_is_grouped(figure, false));
}
