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

/* Returns NULL if the line is overlong. */
static const char *after_first_line(const Splitter *splitter, const char *at)
{
    g_auto(Row) line = {0};
    Splitter lines = splitter_for_lines(splitter);
    splitter_split(&lines, at, &line);
    return line.overlong ? NULL : line.extent.next;
}

bool sample_next(Sample *sample)
{
    Row *row = &sample->row;
    while (sample->rows_left > 0 && !sample->splitter->window->starved && sample->at &&
           sample->at - sample->start < SAMPLE_MAX_BYTES) {
        splitter_split(sample->splitter, sample->at, row);
        if (row_is_end(row) || footer_begins(sample->footer, sample->splitter, row))
            return false;
        sample->at =
            row_is_broken(row) ? after_first_line(sample->splitter, sample->at) : row->extent.next;
        if (!row_is_blank(row, true)) {
            sample->rows_left--;
            return true;
        }
    }
    return false;
}

Shape sample_measure(Sample *sample, size_t wanted_width)
{
    Shape widths[SAMPLE_MAX_ROWS];
    size_t width_count = 0;
    Shape shape = {0};
    size_t rows = 0;
    size_t wanted = 0;
    for (const Row *row = &sample->row; sample_next(sample); rows++) {
        if (row_is_broken(row) || row->count > ROW_MAX_FIELDS)
            continue;
        Shape *same = widths;
        while (same < widths + width_count && same->width != row->count)
            same++;
        if (same == widths + width_count)
            widths[width_count++] = (Shape){.width = row->count};
        if (same->used < row->count)
            same->used = MAX(same->used, row_census(row).used);
        same->agreeing++;
        wanted += row->count == wanted_width;
        if (same->agreeing >= shape.agreeing)
            shape = *same;
    }
    shape.rows = rows;
    shape.wanted = wanted;
    return shape;
}

Delimiters sample_delimiters(const char *known)
{
    return known ? (Delimiters){{known}} : (Delimiters){{",", ";", "\t", "|"}};
}
