#include "format/text/header.h"

#include "format/text/finding.h"

#define WIDTH_SAMPLE_ROWS 32
#define NUMBER_SAMPLE_ROWS 16

/* One in this many rows may be damaged without changing what "every row" has. */
#define DAMAGED_SHARE 10

static bool locate(Finding *finding, GError **error)
{
    Search *search = &finding->search;
    const ReadOptions *options = search->options;
    if (options->span_count > 0) {
        search->first = search->window->at;
        search->delimiter = NULL;
        finding->splitter = splitter_new(search->window, options, NULL);
        return finding_check_lines(finding, error);
    }
    bool found = !options->dialect->header ? search_by_count(search, error)
                 : options->name_count > 0 ? search_by_names(search, error)
                                           : search_by_shape(search, error);
    finding->splitter = splitter_new(search->window, options, search->delimiter);
    return found;
}

static bool split_header(Finding *finding, GError **error)
{
    splitter_split(&finding->splitter, finding->search.first, &finding->header);
    if (!finding_check_header(finding, error))
        return false;
    finding->data = finding->header.extent.next;
    g_auto(Sample) below = finding_sample(finding, finding->data, 1);
    if (sample_next(&below) && !row_is_broken(&below.row) &&
        row_is_underline(&below.row, &finding->header))
        finding->data = below.at;
    return finding_check_no_row_dropped(finding, error);
}

static Shape measure(const Finding *finding, size_t rows, size_t wanted_width)
{
    g_auto(Sample) sample = finding_sample(finding, finding->data, rows);
    return sample_measure(&sample, wanted_width);
}

/* The width of the rows. It may differ from the `declared` one by empty fields at the end, down to
 * `needed`, but only if they all agree: in a single row, such a field may hide a shift. */
static size_t find_width(const Finding *finding, size_t declared, size_t needed)
{
    Shape shape = measure(finding, 2, declared);
    if (shape.wanted == shape.rows)
        return declared;
    shape = measure(finding, WIDTH_SAMPLE_ROWS, declared);
    bool agreed = shape.rows - shape.agreeing <= shape.rows / DAMAGED_SHARE;
    return agreed && shape.width >= needed && shape.used <= declared ? shape.width : declared;
}

static void settle_width(Finding *finding)
{
    const ReadOptions *options = finding->search.options;
    size_t declared = MAX(options->field_count, 1);
    if (options->span_count > 0) {
        declared = finding->width = options->span_count;
    } else if (options->dialect->header) {
        size_t needed = MAX(row_census(&finding->header).used, declared);
        declared = finding->header.count;
        finding->width = find_width(finding, declared, MIN(needed, declared));
    } else if (options->field_count_exact) {
        finding->width = find_width(finding, declared, declared);
    } else {
        size_t commonest = measure(finding, WIDTH_SAMPLE_ROWS, 0).width;
        declared = finding->width = MAX(commonest, declared);
    }
    finding->field_count = MIN(declared, finding->width);
}

/* One row with words is forgiven, since it may be a piece of a damaged one. */
static uint64_t find_number_columns(const Finding *finding)
{
    g_auto(Sample) sample = finding_sample(finding, finding->data, NUMBER_SAMPLE_ROWS);
    uint64_t once = 0;
    uint64_t twice = 0;
    while (sample_next(&sample)) {
        uint64_t words = row_fits(&sample.row, finding->width) ? row_word_columns(&sample.row) : 0;
        twice |= once & words;
        once |= words;
    }
    return ~twice;
}

static bool find(Finding *finding, GError **error)
{
    const ReadOptions *options = finding->search.options;
    if (!locate(finding, error))
        return false;
    finding->data = finding->search.first;
    if (options->dialect->header && !split_header(finding, error))
        return false;
    settle_width(finding);
    finding->number_columns = find_number_columns(finding);
    return options->span_count > 0 || finding->field_count >= options->field_count ||
           search_refuse(&finding->search, "the header has too few fields for a `position`",
                         "check `columns` and `delimiter`", error);
}

static void keep_header(Top *top, const Row *header)
{
    Text line = extent_text(&header->extent);
    size_t count = top->layout.field_count;
    top->header_line = g_strndup(line.data, line.length);
    top->names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        top->names[i] = g_strndup(header->fields[i].text.data, header->fields[i].text.length);
    top->layout.header = (const char *const *)top->names;
    top->layout.header_line = top->splitter.window->line;
    Census census = row_census(header);
    top->layout.quotes_everything = census.quoted > 0 && census.quoted >= census.used;
}

static void pass_to(const Splitter *splitter, const char *stop)
{
    if (splitter->window->at == stop)
        return;
    Splitter lines = splitter_for_lines(splitter);
    g_auto(Row) line = {0};
    while (splitter->window->at < stop) {
        splitter_split(&lines, splitter->window->at, &line);
        splitter_pass(&lines, &line.extent);
    }
}

static void keep(Top *top, const Finding *finding)
{
    top->splitter = finding->splitter;
    top->splitter.max_quoted_fields = 2 * finding->width + 1;
    top->width = finding->width;
    top->number_columns = finding->number_columns;
    top->layout.field_count = finding->field_count;
    top->layout.delimiter = finding->search.delimiter;
    if (!finding->search.options->dialect->header)
        return;
    pass_to(&top->splitter, finding->search.first);
    keep_header(top, &finding->header);
    splitter_pass(&top->splitter, &finding->header.extent);
    pass_to(&top->splitter, finding->data);
}

bool header_read(Top *top, const ReadOptions *options, const Footer *footer, GError **error)
{
    Window *window = top->splitter.window;
    const char *known = options->dialect->delimiter ? options->dialect->delimiter : top->delimiter;
    for (;;) {
        Finding finding = {.search = {window, options, footer, known, NULL}};
        g_autoptr(GError) problem = NULL;
        bool found = find(&finding, &problem);
        bool starved = window->starved;
        if (found && !starved)
            keep(top, &finding);
        row_clear(&finding.header);
        if (!found && !starved)
            g_propagate_error(error, g_steal_pointer(&problem));
        if (!starved)
            return found;
        if (!window_extend(window, error))
            return false;
    }
}
