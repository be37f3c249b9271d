#include "format/text/finding.h"

#include "format/text/fixed.h"

Sample finding_sample(const Finding *finding, const char *at, size_t rows)
{
    return sample_new(&finding->splitter, finding->search.footer, at, rows);
}

static size_t count_characters(Text text)
{
    return (size_t)g_utf8_strlen(text.data, (gssize)text.length);
}

/* Without row ends, all but the first record would be taken for text beyond the last span. */
bool finding_check_lines(const Finding *finding, GError **error)
{
    g_auto(Sample) sample = finding_sample(finding, finding->search.first, 2);
    if (finding->search.options->dialect->row_end || !sample_next(&sample))
        return true;
    Extent line = sample.row.extent;
    size_t width = fixed_width(&finding->splitter);
    size_t length = count_characters(extent_text(&line));
    bool holds_several = length >= 2 * width && (line.stop == line.next || length % width == 0) &&
                         count_characters(text_trim_blanks(extent_text(&line))) > width;
    return !holds_several || sample_next(&sample) ||
           search_refuse(&finding->search, "the file is one line, as long as several records",
                         "set `row_end = \"\"` if records follow each other with nothing between, "
                         "or `row_end = \"\\n\"` if this is one record",
                         error);
}

bool finding_check_header(const Finding *finding, GError **error)
{
    const Row *header = &finding->header;
    const Search *search = &finding->search;
    if (header->overlong)
        return splitter_refuse_overlong(&finding->splitter, error);
    if (row_is_broken(header))
        return search_refuse(search, "the header has a stray quote",
                             "mend it, or set `quote = \"\"` if quotes are ordinary text", error);
    if (header->count > ROW_MAX_FIELDS)
        return search_refuse(search,
                             "the header has more than " G_STRINGIFY(ROW_MAX_FIELDS) " fields",
                             "check `delimiter` and `row_end`", error);
    if (header->extent.stop == header->extent.next && header->extent.lines > 2 &&
        finding->splitter.row_end.length > 0)
        return search_refuse(search, "no line ends with `row_end`", "correct it or leave it out",
                             error);
    return true;
}

/* As in a file that was sorted whole. `below` is the first row, or NULL. */
static bool has_rows_above_header(const Finding *finding, const Row *below)
{
    const Search *search = &finding->search;
    size_t width = finding->header.count;
    size_t full_lines = 0;
    g_auto(Sample) above = finding_sample(finding, search->window->at, SAMPLE_MAX_ROWS);
    while (sample_next(&above) && above.row.extent.start < search->first) {
        if (below && !row_resembles(&above.row, below))
            continue;
        /* One full line of words may name groups of columns, and pairs may be export details. */
        full_lines +=
            width > 2 && row_fits(&above.row, width) && row_census(&above.row).filled == width;
        if (full_lines > 1 || row_looks_like_data(&above.row, width))
            return true;
    }
    return false;
}

/* Where fields are taken by their place, no name confirms that there is a header at all. */
static bool header_is_a_row(const Finding *finding, const Row *below)
{
    const ReadOptions *options = finding->search.options;
    bool by_place = options->name_count == 0 && options->field_count + options->span_count > 0;
    return by_place && options->dialect->skip_rows < 0 &&
           row_census(&finding->header).numbers > 0 &&
           (!below || row_resembles(&finding->header, below));
}

bool finding_check_no_row_dropped(const Finding *finding, GError **error)
{
    const Search *search = &finding->search;
    g_auto(Sample) rows = finding_sample(finding, finding->data, 1);
    const Row *below = sample_next(&rows) ? &rows.row : NULL;
    if (search->first != search->window->at && has_rows_above_header(finding, below))
        return search_refuse(search, "there seem to be rows above the header",
                             "move the header up, or set `skip_rows` to leave them out", error);
    return !header_is_a_row(finding, below) ||
           search_refuse(search, "the header looks like a row",
                         "set `header = false` if it is one, or else `skip_rows` to the number of "
                         "lines above it",
                         error);
}
