#include "format/header.h"

#include <stdlib.h>

#define NAME_MAX_BYTES 4096
#define SENTENCE_MIN_WORDS 5

/* Below a row with most of the names, only the second row of a header could do better. */
#define ROWS_AFTER_GOOD_MATCH 2

const HeaderProblem HEADER_NOT_FOUND = {
    "no header names any of the table's columns",
    "set `header = false` if there is none, `delimiter` if it is an unusual one, `columns` if the "
    "names differ, or check `skip_rows`",
};
static const HeaderProblem UNCLEAR = {
    "it is not clear which line is the header",
    "set `skip_rows` to the number of lines above it",
};
static const HeaderProblem ROWS_ABOVE = {
    "there seem to be rows above the header",
    "move the header up, or set `skip_rows` to leave them out",
};
static const HeaderProblem LOOKS_LIKE_A_ROW = {
    "the header looks like a row",
    "set `header = false` if it is one, or else `skip_rows` to the number of lines above it",
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

HeaderSearch header_search_new(const ReadOptions *options)
{
    size_t count = options->name_count;
    const char **names = g_memdup2(options->names, count * sizeof *names);
    qsort(names, count, sizeof *names, compare_names);
    return (HeaderSearch){names, g_new(bool, count), count, header_search_depth(options)};
}

void header_search_clear(HeaderSearch *search)
{
    g_free(search->names);
    g_free(search->seen);
}

bool header_search_continues(HeaderSearch *search)
{
    size_t names = search->best.names;
    if (names > 2 && names * 2 > search->name_count)
        search->rows_left = MIN(search->rows_left, ROWS_AFTER_GOOD_MATCH);
    if (search->rows_left == 0 || (names > 1 && names == search->name_count))
        return false;
    search->rows_left--;
    return true;
}

static size_t count_names(HeaderSearch *search, Cells row)
{
    size_t count = 0;
    memset(search->seen, 0, search->name_count * sizeof *search->seen);
    for (size_t i = 0; i < row.count; i++) {
        Text text = row.fields[i].text;
        if (text.length == 0 || text.length > NAME_MAX_BYTES)
            continue;
        g_autofree char *folded = text_fold_name(text);
        const char **name =
            bsearch(&folded, search->names, search->name_count, sizeof *name, compare_names);
        if (name && !search->seen[name - search->names]) {
            search->seen[name - search->names] = true;
            count++;
        }
    }
    return count;
}

static int compare_scores(HeaderScore a, HeaderScore b)
{
    if (a.names != b.names)
        return a.names > b.names ? 1 : -1;
    if (a.words != b.words)
        return a.words > b.words ? 1 : -1;
    return (a.filled > b.filled) - (a.filled < b.filled);
}

int header_search_offer(HeaderSearch *search, Cells row)
{
    size_t names = count_names(search, row);
    if (names == 0)
        return -1;
    CellCounts counts = cells_count(row);
    HeaderScore score = {names, counts.filled - counts.numbers, counts.filled};
    int comparison = compare_scores(score, search->best);
    if (comparison > 0)
        search->best = score;
    return comparison;
}

static bool is_as_full_as_data(Cells row, size_t used)
{
    /* A data frame's index has a column but no name. */
    bool has_index = row.count > 1 && row.fields[0].text.length == 0 && row.fields[1].text.length;
    /* R quotes every name, and may leave out even the place of that one. */
    CellCounts counts = cells_count(row);
    return row.count + (counts.quoted == row.count && row.count > 1) >= used &&
           (counts.filled + has_index) * 2 > used;
}

/* Prose, perhaps cut at its commas. A question may be a survey's column. */
static bool is_sentence(Cells row)
{
    CellCounts counts = cells_count(row);
    size_t words = counts.filled;
    for (size_t i = 0; i < counts.used; i++) {
        Text text = row.fields[i].text;
        if (memchr(text.data, '?', text.length) ||
            (i > 0 && text.length > 0 && !g_unichar_islower(g_utf8_get_char(text.data))))
            return false;
        for (size_t at = 1; at < text.length; at++)
            words += text.data[at] == ' ' && text.data[at - 1] != ' ';
    }
    if (words < SENTENCE_MIN_WORDS || words < 2 * counts.filled)
        return false;
    Text first = row.fields[0].text;
    Text last = row.fields[counts.used - 1].text;
    return last.data[last.length - 1] == '.' ||
           (words >= 2 * SENTENCE_MIN_WORDS && first.length > 0 &&
            g_unichar_isupper(g_utf8_get_char(first.data)));
}

const HeaderProblem *header_find_by_shape(const Cells *rows, size_t count, size_t width,
                                          size_t used, size_t *index)
{
    size_t first = 0;
    bool below_prose = false;
    for (; count > 1 && first < count; first++) {
        if (!is_as_full_as_data(rows[first], used) ||
            cells_rule_length(rows[first]) >= RULE_MIN_LENGTH)
            continue;
        if (!is_sentence(rows[first]))
            break;
        below_prose |= rows[first].count == width;
    }
    *index = first < count ? first : 0;
    /* The prose could have been the header, unless this row is plainly unlike the next. */
    if (below_prose && (first + 1 >= count || cells_resemble(rows[first], rows[first + 1])))
        return &UNCLEAR;
    return *index > 0 && cells_look_like_data(rows[*index], width) ? &UNCLEAR : NULL;
}

static int compare_texts(Text a, Text b, bool with_case)
{
    size_t length = MIN(a.length, b.length);
    int order =
        with_case ? memcmp(a.data, b.data, length) : g_ascii_strncasecmp(a.data, b.data, length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Up or down, by their first fields. */
static bool are_sorted(const Cells *rows, size_t count, bool with_case)
{
    bool rise = false;
    bool fall = false;
    for (size_t i = 1; i < count; i++) {
        if (rows[i - 1].count == 0 || rows[i].count == 0)
            return false;
        int order = compare_texts(rows[i - 1].fields[0].text, rows[i].fields[0].text, with_case);
        rise |= order < 0;
        fall |= order > 0;
    }
    return !(rise && fall);
}

/* Rows of words look like titles and export details, but those do not sort with the data. */
static bool was_sorted_in(const Cells *rows, size_t count, size_t index, Cells below)
{
    size_t width = cells_count(rows[index]).used;
    for (const Cells *above = rows; above < rows + index; above++) {
        if (above->count != rows[index].count || cells_count(*above).filled != width ||
            !cells_resemble(*above, below) ||
            memchr(above->fields[0].text.data, ':', above->fields[0].text.length))
            return false;
    }
    return index > (width == 1 ? 1U : 0U) &&
           (are_sorted(rows, count, true) || are_sorted(rows, count, false));
}

/* As in a file that was sorted whole. */
static bool has_data_above(const Cells *rows, size_t index, Cells below)
{
    size_t width = rows[index].count;
    size_t full_rows = 0;
    for (const Cells *above = rows; above < rows + index; above++) {
        if (!cells_resemble(*above, below))
            continue;
        /* One full row of words may name groups of columns, and pairs may be export details. */
        full_rows += width > 2 && above->count == width && cells_count(*above).filled == width;
        if (full_rows > 1 || cells_look_like_data(*above, width))
            return true;
    }
    return false;
}

const HeaderProblem *header_check(const ReadOptions *options, const Cells *rows, size_t count,
                                  size_t index)
{
    Cells header = rows[index];
    size_t first = index + 1;
    first += first < count && header_is_underlined_by(header, rows[first]);
    Cells below = first < count ? rows[first] : (Cells){0};
    if (has_data_above(rows, index, below) || was_sorted_in(rows, count, index, below))
        return &ROWS_ABOVE;
    /* Where fields are taken by their place, no name confirms that there is a header at all. */
    bool by_place = options->name_count == 0 && options->field_count + options->span_count > 0;
    bool is_data = by_place && options->dialect->skip_rows < 0 && cells_count(header).numbers > 0 &&
                   cells_resemble(header, below);
    return is_data ? &LOOKS_LIKE_A_ROW : NULL;
}

bool header_is_underlined_by(Cells header, Cells row)
{
    size_t longest = 0;
    bool covers_names = row.count == header.count;
    for (size_t i = 0; i < row.count; i++) {
        Text text = row.fields[i].text;
        if (row.fields[i].kind == FIELD_QUOTED || !text_is_made_of(text, "-= "))
            return false;
        longest = MAX(longest, text.length);
        covers_names = covers_names && text.length >= header.fields[i].text.length;
    }
    return longest >= RULE_MIN_LENGTH && (row.count > 1 || covers_names) &&
           cells_count(row).filled >= MIN(row.count, cells_count(header).filled);
}

static const HeaderProblem *find_by_names(const ReadOptions *options, const Cells *rows,
                                          size_t count, HeaderRow *found)
{
    g_auto(HeaderSearch) search = header_search_new(options);
    for (size_t i = 0; i < count && header_search_continues(&search); i++)
        if (header_search_offer(&search, rows[i]) > 0)
            *found = (HeaderRow){i, search.best.names};
    return found->names > 0 ? NULL : &HEADER_NOT_FOUND;
}

const HeaderProblem *header_find_row(const ReadOptions *options, const Cells *rows, size_t count,
                                     HeaderRow *found)
{
    *found = (HeaderRow){0};
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        used = MAX(used, cells_count(rows[i]).used);
    const HeaderProblem *problem =
        options->name_count > 0
            ? find_by_names(options, rows, count, found)
            : header_find_by_shape(rows, MIN(count, header_search_depth(options)), rows[0].count,
                                   used, &found->index);
    return problem ? problem : header_check(options, rows, count, found->index);
}
