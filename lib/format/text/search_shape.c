#include "format/text/search.h"

#define COUNT_SAMPLE_ROWS 32

bool search_refuse(const Search *search, const char *problem, const char *advice, GError **error)
{
    Splitter splitter = splitter_new(search->window, search->options, NULL);
    Splitter lines = splitter_for_lines(&splitter);
    g_auto(Row) line = {0};
    splitter_split(&lines, search->window->at, &line);
    g_autofree char *shown = text_quote(extent_text(&line.extent));
    return error_fail(error, FAILURE_LAYOUT, "%s (line %" G_GINT64_FORMAT " is %s): %s", problem,
                      search->window->line, shown, advice);
}

static Shape measure(const Search *search, const char *delimiter, size_t rows)
{
    Splitter splitter = splitter_new(search->window, search->options, delimiter);
    g_auto(Sample) sample = sample_new(&splitter, search->footer, search->window->at, rows);
    return sample_measure(&sample, search->options->field_count);
}

/* The shape under the delimiter that splits the most lines alike, which becomes the search's. */
static Shape find_steadiest(Search *search)
{
    Delimiters delimiters = sample_delimiters(search->delimiter);
    Shape best = {.width = 1, .used = 1};
    for (const char *const *each = delimiters.each; *each; each++) {
        Shape shape = measure(search, *each, SAMPLE_MAX_ROWS);
        if (shape.width > 1 && (shape.agreeing > best.agreeing ||
                                (shape.agreeing == best.agreeing && shape.width > best.width))) {
            best = shape;
            search->delimiter = *each;
        }
    }
    return best;
}

static bool could_be_header(const Row *row, const Shape *shape)
{
    if (row_is_broken(row) || row->count < shape->used)
        return false;
    /* A data frame's index has a column but no name. */
    bool has_index =
        row->count > 1 && row->fields[0].text.length == 0 && row->fields[1].text.length;
    return (row_census(row).filled + has_index) * 2 > shape->used;
}

bool search_by_shape(Search *search, GError **error)
{
    Shape shape = find_steadiest(search);
    search->first = search->window->at;
    if (search_depth(search) == 1)
        return true;
    Splitter splitter = splitter_new(search->window, search->options, search->delimiter);
    g_auto(Sample) sample = sample_new(&splitter, search->footer, search->first, SAMPLE_MAX_ROWS);
    do {
        if (!sample_next(&sample))
            return true;
    } while (!could_be_header(&sample.row, &shape));

    if (sample.row.extent.start != search->first && row_looks_like_data(&sample.row, shape.width))
        return search_refuse(search, "it is not clear which line is the header",
                             "set `skip_rows` to the number of lines above it", error);
    search->first = sample.row.extent.start;
    return true;
}

/* How many rows of the sample have the fields that the table needs. */
static size_t count_fitting(const ReadOptions *options, const Shape *shape)
{
    bool enough = shape->width >= MAX(options->field_count, 2);
    if (!options->field_count_exact)
        return enough ? shape->agreeing : 0;
    if (enough && shape->used <= options->field_count)
        return shape->agreeing;
    /* One column needs no delimiter, but rows that all split alike are not one column. */
    if (options->field_count == 1)
        return enough && shape->agreeing == shape->rows && shape->rows > 1 ? shape->agreeing : 0;
    return shape->wanted;
}

bool search_by_count(Search *search, GError **error)
{
    search->first = search->window->at;
    if (search->delimiter)
        return true;
    Delimiters delimiters = sample_delimiters(NULL);
    size_t best = 0;
    bool tied = false;
    bool empty = true;
    for (const char *const *each = delimiters.each; *each; each++) {
        Shape shape = measure(search, *each, COUNT_SAMPLE_ROWS);
        size_t fitting = count_fitting(search->options, &shape);
        tied = fitting == best || (tied && fitting < best);
        empty = shape.rows == 0;
        if (fitting > best)
            search->delimiter = *each;
        best = MAX(best, fitting);
    }
    if (best > 0)
        return !tied || search_refuse(search, "more than one delimiter fits the file",
                                      "set `delimiter`", error);
    if (empty || search->options->field_count <= 1)
        return true;
    g_autofree char *problem = g_strdup_printf(
        "no comma, semicolon, tab or pipe splits the rows into the %zu fields that the table needs",
        search->options->field_count);
    return search_refuse(search, problem,
                         "set `delimiter`, or pick fields by `position` in `columns`", error);
}
