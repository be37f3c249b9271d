#include "format/footer.h"

#include <inttypes.h>

#define FOOTER_MAX_LINES 50
#define FOOTER_MAX_BYTES (64 << 20)

Footer footer_new(GRegex *pattern)
{
    LinePattern *first_line = pattern_new(pattern);
    return (Footer){first_line ? pattern : NULL, first_line};
}

void footer_clear(Footer *footer)
{
    pattern_free(footer->first_line);
    g_free(footer->place);
    g_clear_pointer(&footer->totals, g_ptr_array_unref);
    buffer_clear(&footer->text);
}

/* The number of the group `rows`, or else of the first that has no name. It may be past the
 * last. */
static int count_group(GRegex *pattern, char **total_names)
{
    int group = g_regex_get_string_number(pattern, FOOTER_COUNT_GROUP);
    if (group > 0)
        return group;
    group = 1;
    for (char **name = total_names; *name;)
        if (g_regex_get_string_number(pattern, *name++) == group) {
            group++;
            name = total_names;
        }
    return group;
}

static bool fetch_group(const GMatchInfo *match, int group, Text *text)
{
    int start = -1;
    int stop = -1;
    if (!g_match_info_fetch_pos(match, group, &start, &stop) || start < 0 || stop < start)
        return false;
    *text = (Text){g_match_info_get_string(match) + start, (size_t)(stop - start)};
    return true;
}

/* Returns -1 unless the text is digits, with blanks and thousands marks at most. */
static int64_t parse_count(Text text)
{
    int64_t count = -1;
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isdigit(text.data[i]) && count < INT64_MAX / 100)
            count = MAX(count, 0) * 10 + (text.data[i] - '0');
        else if (!strchr(" ,.'", text.data[i]))
            return -1;
    }
    return count;
}

static bool check_count(Text written, int64_t rows, const char *place, GError **error)
{
    int64_t count = parse_count(written);
    if (count >= 0)
        return count == rows ||
               error_fail(error, FAILURE_FOOTER,
                          "%s: the `footer` counts %" PRId64 " rows, but the file has %" PRId64,
                          place, count, rows);
    g_autofree char *shown = text_quote(written);
    return error_fail(error, FAILURE_FOOTER,
                      "%s: the group in `footer` matches %s, which is not a row count; write other "
                      "groups as (?:...)",
                      place, shown);
}

static StatedTotal *stated_total_new(const char *column, Text figure, const FooterLine *line)
{
    StatedTotal total = {g_strdup(column), g_malloc0(figure.length + TEXT_PADDING),
                         g_strdup(line->place)};
    memcpy(total.figure, figure.data, figure.length);
    for (size_t i = 0; i < line->cells.count; i++)
        total.is_typed |= line->cells.fields[i].kind == FIELD_NUMBER &&
                          line->cells.fields[i].text.data == figure.data;
    return g_memdup2(&total, sizeof total);
}

static void stated_total_free(void *data)
{
    StatedTotal *total = data;
    g_free(total->column);
    g_free(total->figure);
    g_free(total->place);
    g_free(total);
}

static bool states_total(const Footer *footer, const char *column)
{
    for (guint i = 0; i < footer->totals->len; i++)
        if (g_str_equal(((const StatedTotal *)footer->totals->pdata[i])->column, column))
            return true;
    return false;
}

/* Each figure is taken from the first line that has it. */
static bool take_figures(Footer *footer, const FooterLine *line, const GMatchInfo *match,
                         int64_t rows, GError **error)
{
    g_auto(GStrv) names = footer_total_names(footer->pattern);
    Text text;
    for (char **name = names; *name; name++)
        if (fetch_group(match, g_regex_get_string_number(footer->pattern, *name), &text) &&
            !states_total(footer, *name))
            g_ptr_array_add(footer->totals, stated_total_new(*name, text, line));

    if (footer->count_length > 0 || !fetch_group(match, count_group(footer->pattern, names), &text))
        return true;
    footer->count_at = footer->text.length + (size_t)(text.data - line->text.data);
    footer->count_length = text.length;
    return check_count(text, rows, line->place, error);
}

/* A pattern that matches some row by accident must not drop the rows after it. */
static bool is_lost_row(Cells cells, size_t width)
{
    bool full = width > 1 && cells.count == width && cells_count(cells).filled == width;
    return (full || cells_look_like_data(cells, width)) &&
           cells_total_label(cells) < (full ? LABEL_WORD : LABEL_PHRASE);
}

bool footer_add_line(Footer *footer, const FooterLine *line, size_t width, int64_t rows,
                     GError **error)
{
    if (!footer->place) {
        footer->place = g_strdup(line->place);
        footer->totals = g_ptr_array_new_with_free_func(stated_total_free);
    }
    g_autoptr(GMatchInfo) match = NULL;
    bool matches = g_regex_match_full(footer->pattern, line->text.data, (gssize)line->text.length,
                                      0, 0, &match, NULL);
    if ((!matches && is_lost_row(line->cells, width)) || ++footer->line_count > FOOTER_MAX_LINES ||
        footer->text.length + line->text.length > FOOTER_MAX_BYTES)
        return error_fail(error, FAILURE_FOOTER,
                          "%s matches `footer`, but rows or more than %d lines follow it: the "
                          "pattern must match no row, and every footer line that looks like one",
                          footer->place, FOOTER_MAX_LINES);
    if (matches && !take_figures(footer, line, match, rows, error))
        return false;
    buffer_append(&footer->text, line->text.data, line->text.length + line->row_end_bytes);
    return true;
}

bool footer_finish(Footer *footer, Reader *reader, GError **error)
{
    if (footer->pattern && !footer->place) {
        g_autofree char *shown = text_quote(text_of(g_regex_get_pattern(footer->pattern)));
        return error_fail(error, FAILURE_FOOTER,
                          "no line matches `footer` (%s): the file may have been cut short", shown);
    }
    g_auto(GStrv) names = footer_total_names(footer->pattern);
    for (char **name = names; *name; name++)
        if (!states_total(footer, *name))
            return error_fail(error, FAILURE_FOOTER,
                              "%s: the `footer` has no total for \"%s\": the file may have been "
                              "cut short",
                              footer->place, *name);
    reader_add_totals(reader, &footer->totals);
    return true;
}

/* A count of fixed width stays so. */
char *footer_spell_count(const Footer *footer, int64_t rows)
{
    const char *old = footer->text.data + footer->count_at;
    int width = *old == '0' || *old == ' ' ? (int)footer->count_length : 0;
    return *old == ' ' ? g_strdup_printf("%*" PRId64, width, rows)
                       : g_strdup_printf("%0*" PRId64, width, rows);
}

void footer_write(const Footer *footer, int64_t rows, Buffer *out)
{
    const Buffer *text = &footer->text;
    size_t rest = 0;
    if (footer->count_length > 0) {
        g_autofree char *count = footer_spell_count(footer, rows);
        buffer_append(out, text->data, footer->count_at);
        buffer_append(out, count, strlen(count));
        rest = footer->count_at + footer->count_length;
    }
    if (text->length > rest)
        buffer_append(out, text->data + rest, text->length - rest);
}
