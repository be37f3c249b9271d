#include "format/text/footer.h"

bool footer_begins(const Footer *footer, const Splitter *splitter, const Row *row)
{
    if (!footer->pattern || row->overlong)
        return false;
    bool one_line = row->extent.lines == splitter->row_end_lines;
    Extent line = one_line ? row->extent : splitter_line(splitter, row->extent.start);
    return pattern_matches(footer->first_line, extent_text(&line));
}

bool footer_read(Footer *footer, const Reader *reader, const Splitter *splitter, size_t width,
                 int64_t rows, GError **error)
{
    Splitter lines = splitter_for_lines(splitter);
    g_auto(Row) row = {0};
    g_auto(Row) line = {0};
    for (;; splitter_pass(splitter, &line.extent)) {
        if (!splitter_read(&lines, &line, error) || !splitter_read(splitter, &row, error))
            return false;
        splitter_split(&lines, row.extent.start, &line);
        if (row_is_end(&line))
            return true;
        g_autofree char *place = reader_describe(reader, splitter->window->line, NO_FIELD);
        FooterLine taken = {extent_text(&line.extent),
                            (size_t)(line.extent.next - line.extent.stop), row_whole_cells(&row),
                            place};
        if (footer->place && filter_picks(splitter->filter, taken.text))
            return error_fail(error, FAILURE_FOOTER,
                              "%s matches `footer`, but %s below it matches `only_lines`",
                              footer->place, taken.place);
        bool fine = footer->place && row_is_blank(&row, true)
                        ? window_count_blank(splitter->window, extent_bytes(&line.extent), error)
                        : footer_add_line(footer, &taken, width, rows, error);
        if (!fine)
            return false;
    }
}
