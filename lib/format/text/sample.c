#include "format/text/sample.h"

#define SAMPLE_MAX_BYTES (1 << 20)

Sample sample_new(const Splitter *splitter, const Footer *footer, const char *at, size_t rows)
{
    return (Sample){splitter, footer, at, at, MIN(rows, SAMPLE_MAX_ROWS), .row = {.count = 0}};
}

void sample_clear(Sample *sample)
{
    row_clear(&sample->row);
}

bool sample_next(Sample *sample)
{
    Row *row = &sample->row;
    while (sample->rows_left > 0 && !sample->splitter->window->starved && sample->at &&
           sample->at - sample->start < SAMPLE_MAX_BYTES) {
        splitter_split(sample->splitter, sample->at, row);
        if (row_is_end(row) || footer_ends_rows(sample->footer, sample->splitter, row))
            return false;
        Extent taken =
            row_is_broken(row) ? splitter_line(sample->splitter, sample->at) : row->extent;
        sample->at = taken.lines > 0 ? taken.next : NULL;
        if (!row_is_blank(row, true)) {
            sample->rows_left--;
            return true;
        }
    }
    return false;
}

Widths sample_measure(Sample *sample, size_t wanted_width)
{
    Widths seen[SAMPLE_MAX_ROWS];
    size_t seen_count = 0;
    Widths commonest = {0};
    size_t rows = 0;
    size_t wanted = 0;
    size_t widest = 0;
    for (const Row *row = &sample->row; sample_next(sample); rows++) {
        if (row_is_broken(row) || row->count > ROW_MAX_FIELDS)
            continue;
        Widths *same = seen;
        while (same < seen + seen_count && same->width != row->count)
            same++;
        if (same == seen + seen_count)
            seen[seen_count++] = (Widths){.width = row->count};
        if (same->used < row->count)
            same->used = MAX(same->used, cells_count(row_cells(row)).used);
        same->agreeing++;
        widest = MAX(widest, row->count);
        wanted += row->count == wanted_width;
        if (same->agreeing >= commonest.agreeing)
            commonest = *same;
    }
    commonest.rows = rows;
    commonest.widest = widest;
    commonest.wanted = wanted;
    return commonest;
}

void held_rows_add(HeldRows *held, Row *row)
{
    if (!held->rows) {
        *held = (HeldRows){g_array_new(FALSE, FALSE, sizeof(Row)),
                           g_array_new(FALSE, FALSE, sizeof(Cells))};
        g_array_set_clear_func(held->rows, (GDestroyNotify)row_clear);
    }
    Cells cells = row_whole_cells(row);
    g_array_append_val(held->cells, cells);
    g_array_append_val(held->rows, *row);
    *row = (Row){0};
}

void held_rows_clear(HeldRows *held)
{
    g_clear_pointer(&held->rows, g_array_unref);
    g_clear_pointer(&held->cells, g_array_unref);
}
