#include "format/cells.h"

bool text_is_made_of(Text text, const char *bytes)
{
    for (size_t i = 0; i < text.length; i++)
        if (!strchr(bytes, text.data[i]))
            return false;
    return true;
}

bool cell_is_filled(const Field *field)
{
    Text text = field->text;
    return text.length > 0 && (text.data[0] > ' ' || !text_is_made_of(text, " \t\r\n"));
}

static bool may_lead_digits(const char *at, const char *end)
{
    if ((unsigned char)*at < 0x80)
        return *at < '0' && strchr(" +-($.\"'", *at);
    return g_unichar_type(g_utf8_get_char_validated(at, end - at)) == G_UNICODE_CURRENCY_SYMBOL;
}

bool cell_is_number(const Field *field)
{
    const char *at = field->text.data;
    const char *end = at + field->text.length;
    while (at < end && may_lead_digits(at, end))
        at = g_utf8_next_char(at);
    return at < end && g_ascii_isdigit(*at);
}

CellCounts cells_count(Cells cells)
{
    CellCounts counts = {0};
    for (size_t i = 0; i < cells.count; i++) {
        counts.quoted += cells.fields[i].kind == FIELD_QUOTED;
        if (!cell_is_filled(&cells.fields[i]))
            continue;
        counts.filled++;
        counts.numbers += cell_is_number(&cells.fields[i]);
        counts.used = i + 1;
    }
    return counts;
}

bool cells_look_like_data(Cells cells, size_t width)
{
    if (cells.count != width)
        return false;
    CellCounts counts = cells_count(cells);
    return counts.numbers > 0 && counts.filled * 2 > width &&
           (counts.filled >= 3 || cell_is_number(&cells.fields[0]));
}

bool cells_resemble(Cells cells, Cells other)
{
    for (size_t i = 0; i < MIN(cells.count, other.count); i++) {
        const Field *a = &cells.fields[i];
        const Field *b = &other.fields[i];
        if (cell_is_filled(a) && cell_is_filled(b) && cell_is_number(a) != cell_is_number(b))
            return false;
    }
    return true;
}

uint64_t cells_word_columns(Cells cells)
{
    uint64_t columns = 0;
    for (size_t i = 0; i < MIN(cells.count, 64); i++)
        if (!cell_is_number(&cells.fields[i]) && cell_is_filled(&cells.fields[i]))
            columns |= (uint64_t)1 << i;
    return columns;
}
