#include "format/text/delimiter.h"

#include "format/text/sample.h"

#define COUNT_SAMPLE_ROWS 32

static const HeaderProblem SEVERAL_FIT = {"more than one delimiter fits the file",
                                          "set `delimiter`"};

const char *const USUAL_DELIMITERS[] = {",", ";", "\t", "|", NULL};

/* The best header so far, of every line under every delimiter. */
typedef struct {
    HeaderSearch search;
    Row trial;
    const char *line;
    const char *delimiter;
    size_t field_count;
} BestHeader;

static void try_split(BestHeader *best, const DelimiterSearch *search, const char *line,
                      const char *delimiter)
{
    Splitter splitter = splitter_with_delimiter(search->splitter, delimiter);
    splitter.filter = NULL;
    splitter_split(&splitter, line, &best->trial);
    int comparison = header_search_offer(&best->search, row_whole_cells(&best->trial));
    if (comparison > 0 ||
        (comparison == 0 && line == best->line && best->trial.count > best->field_count)) {
        best->line = line;
        best->delimiter = delimiter;
        best->field_count = best->trial.count;
    }
}

static void try_line(BestHeader *best, const DelimiterSearch *search, Text line)
{
    const char *const known[] = {search->delimiter, NULL};
    /* A quoted name may hold a line break, which puts the first delimiter on a later line. */
    bool may_go_on = token_is_at(text_of(search->options->dialect->quote), line.data,
                                 search->splitter->window->end);
    bool tried = false;
    for (const char *const *each = *known ? known : USUAL_DELIMITERS; *each; each++) {
        if (may_go_on || memchr(line.data, **each, line.length)) {
            try_split(best, search, line.data, *each);
            tried = true;
        }
    }
    if (!tried || search->options->name_count == 1)
        try_split(best, search, line.data, search->delimiter);
}

static void try_lines(BestHeader *best, const DelimiterSearch *search, LineFilter *filter)
{
    Splitter lines = splitter_for_lines(search->splitter);
    lines.filter = filter;
    const Footer none = {0};
    g_auto(Sample) sample = sample_new(&lines, &none, search->first, HEADER_SEARCH_ROWS);
    best->search = header_search_new(search->options);
    while (header_search_continues(&best->search) && sample_next(&sample))
        try_line(best, search, extent_text(&sample.row.extent));
    header_search_clear(&best->search);
    row_clear(&best->trial);
}

/* The delimiter is the one under which some line best matches the table's names. A line that
 * `skip_lines` covers, such as `# id,name`, is the header only if no other is. */
static const HeaderProblem *find_by_names(DelimiterSearch *search)
{
    BestHeader best = {0};
    try_lines(&best, search, search->splitter->filter);
    if (!best.line && search->splitter->filter)
        try_lines(&best, search, NULL);
    if (!best.line)
        return &HEADER_NOT_FOUND;
    search->first = best.line;
    if (best.field_count > 1)
        search->delimiter = best.delimiter;
    return NULL;
}

static Widths measure(const DelimiterSearch *search, const char *delimiter, size_t rows)
{
    Splitter splitter = splitter_with_delimiter(search->splitter, delimiter);
    g_auto(Sample) sample = sample_new(&splitter, search->footer, search->first, rows);
    return sample_measure(&sample, search->options->field_count);
}

/* The delimiter is the one that splits the most lines alike. */
static const HeaderProblem *find_by_shape(DelimiterSearch *search)
{
    const char *const known[] = {search->delimiter, NULL};
    Widths best = {.width = 1, .used = 1};
    for (const char *const *each = *known ? known : USUAL_DELIMITERS; *each; each++) {
        Widths widths = measure(search, *each, HEADER_SEARCH_ROWS);
        if (widths.width > 1 && (widths.agreeing > best.agreeing ||
                                 (widths.agreeing == best.agreeing && widths.width > best.width))) {
            best = widths;
            search->delimiter = *each;
        }
    }

    Splitter splitter = splitter_with_delimiter(search->splitter, search->delimiter);
    g_auto(Sample) sample =
        sample_new(&splitter, search->footer, search->first, header_search_depth(search->options));
    g_auto(HeldRows) held = {0};
    while (sample_next(&sample))
        held_rows_add(&held, &sample.row);
    if (!held.rows)
        return NULL;
    size_t index = 0;
    const HeaderProblem *problem = header_find_by_shape(
        &g_array_index(held.cells, Cells, 0), held.cells->len, best.width, best.used, &index);
    search->first = g_array_index(held.rows, Row, index).extent.start;
    return problem;
}

/* How many rows of the sample have the fields that the table needs. */
static size_t count_fitting(const ReadOptions *options, const Widths *widths)
{
    bool enough = widths->width >= MAX(options->field_count, 2);
    if (options->dialect->short_rows == SHORT_ROWS_NULL && !enough)
        return widths->widest > 1 ? widths->rows : 0;
    if (!options->field_count_exact)
        return enough ? widths->agreeing : 0;
    if (enough && widths->used <= options->field_count)
        return widths->agreeing;
    /* One column needs no delimiter, but rows that all split alike are not one column. */
    if (options->field_count == 1)
        return enough && widths->agreeing == widths->rows && widths->rows > 1 ? widths->rows : 0;
    return widths->wanted;
}

/* There is no header, and the delimiter is the one that gives enough fields. */
static bool find_by_count(DelimiterSearch *search, GError **error)
{
    size_t best = 0;
    bool tied = false;
    bool empty = true;
    for (const char *const *each = USUAL_DELIMITERS; *each; each++) {
        Widths widths = measure(search, *each, COUNT_SAMPLE_ROWS);
        size_t fitting = count_fitting(search->options, &widths);
        tied = fitting == best || (tied && fitting < best);
        empty = widths.rows == 0;
        if (fitting > best)
            search->delimiter = *each;
        best = MAX(best, fitting);
    }
    if (best > 0 || empty || search->options->field_count <= 1)
        return delimiter_report(search, best > 0 && tied ? &SEVERAL_FIT : NULL, error);
    g_autofree char *problem = g_strdup_printf(
        "no comma, semicolon, tab or pipe splits the rows into the %zu fields that the table needs",
        search->options->field_count);
    const char *advice = "set `delimiter`, or pick fields by `position` in `columns`";
    return delimiter_report(search, &(HeaderProblem){problem, advice}, error);
}

bool delimiter_find(DelimiterSearch *search, GError **error)
{
    search->first = search->splitter->window->at;
    if (!search->options->dialect->header)
        return search->delimiter || find_by_count(search, error);
    return delimiter_report(
        search, search->options->name_count > 0 ? find_by_names(search) : find_by_shape(search),
        error);
}

bool delimiter_report(const DelimiterSearch *search, const HeaderProblem *problem, GError **error)
{
    if (!problem)
        return true;
    Extent line = splitter_line(search->splitter, search->splitter->window->at);
    g_autofree char *shown = text_quote(extent_text(&line));
    return error_fail(error, FAILURE_LAYOUT, "%s (line %" G_GINT64_FORMAT " is %s): %s",
                      problem->problem, search->splitter->window->line, shown, problem->advice);
}
