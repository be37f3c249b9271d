#include "format/text/row.h"

void row_clear(Row *row)
{
    g_free(row->fields);
    buffer_clear(&row->unescaped);
    *row = (Row){0};
}

void row_reserve(Row *row, size_t count)
{
    if (count <= row->capacity)
        return;
    row->capacity = MAX(count, 32);
    row->fields = g_renew(Field, row->fields, row->capacity);
}

bool row_is_blank(const Row *row, bool quotes_everything)
{
    if (row_is_broken(row) || row->count > ROW_MAX_FIELDS || row->quoting.has_escapes)
        return false;
    for (size_t i = 0; i < row->count; i++)
        if (cell_is_filled(&row->fields[i]))
            return false;
    return row->quoting.opened == 0 || (quotes_everything && row->count > 1);
}
