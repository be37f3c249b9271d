#include "format/text/row.h"

#define LABEL_MAX_BYTES 64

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

static size_t kept(const Row *row)
{
    return MIN(row->count, ROW_MAX_FIELDS);
}

bool text_is_made_of(Text text, const char *bytes)
{
    for (size_t i = 0; i < text.length; i++)
        if (!strchr(bytes, text.data[i]))
            return false;
    return true;
}

static bool is_filled(const Field *field)
{
    Text text = field->text;
    return text.length > 0 && (text.data[0] > ' ' || !text_is_made_of(text, " \t\r\n"));
}

static bool may_lead_digits(const char *at, const char *end)
{
    if ((unsigned char)*at < 0x80)
        return *at < '0' && strchr(" +-($.\"'", *at);
    return g_unichar_type(g_utf8_get_char_validated(at, end - at)) == G_UNICODE_CURRENCY_SYMBOL;
}

static bool is_number(const Field *field)
{
    const char *at = field->text.data;
    const char *end = at + field->text.length;
    while (at < end && may_lead_digits(at, end))
        at = g_utf8_next_char(at);
    return at < end && g_ascii_isdigit(*at);
}

Census row_census(const Row *row)
{
    Census census = {0};
    for (size_t i = 0; i < kept(row); i++) {
        census.quoted += row->fields[i].kind == FIELD_QUOTED;
        if (!is_filled(&row->fields[i]))
            continue;
        census.filled++;
        census.numbers += is_number(&row->fields[i]);
        census.used = i + 1;
    }
    return census;
}

bool row_is_blank(const Row *row, bool quotes_everything)
{
    if (row_is_broken(row) || row->count > ROW_MAX_FIELDS)
        return false;
    for (size_t i = 0; i < row->count; i++)
        if (is_filled(&row->fields[i]))
            return false;
    return row->quoting.opened == 0 || (quotes_everything && row->count > 1);
}

bool row_looks_like_data(const Row *row, size_t width)
{
    if (!row_fits(row, width))
        return false;
    Census census = row_census(row);
    return census.numbers > 0 && census.filled * 2 > width &&
           (census.filled >= 3 || is_number(&row->fields[0]));
}

uint64_t row_word_columns(const Row *row)
{
    uint64_t columns = 0;
    for (size_t i = 0; i < MIN(row->count, 64); i++)
        columns |= (uint64_t)(!is_number(&row->fields[i]) && is_filled(&row->fields[i])) << i;
    return columns;
}

bool row_resembles(const Row *row, const Row *other)
{
    for (size_t i = 0; i < MIN(kept(row), kept(other)); i++) {
        const Field *a = &row->fields[i];
        const Field *b = &other->fields[i];
        if (is_filled(a) && is_filled(b) && is_number(a) != is_number(b))
            return false;
    }
    return true;
}

static bool is_total_word(Text text)
{
    static const char *const words[] = {
        "total",  "totals",  "grandtotal",  "grandtotals",    "subtotal",     "sum",
        "summe",  "gesamt",  "gesamtsumme", "gesamtergebnis", "totaal",       "eindtotaal",
        "totale", "totales", "totaux",      "totalgénéral",   "totalgeneral", "totalgeral",
        "totalt", "summa",   "suma",        "razem",          "итого",        "всего",
        "合計",   "合计",    "总计",        "総計",           "합계",         NULL,
    };
    static const char initials[] = "egrst"; /* of those words, to spare most text the folding */
    if (text.length == 0 || text.length > LABEL_MAX_BYTES ||
        (g_ascii_isalpha(text.data[0]) && !strchr(initials, text.data[0] | ' ')))
        return false;
    g_autofree char *folded = text_fold_name(text);
    return g_strv_contains(words, folded);
}

/* As in "Total sales" and "Report total". */
static bool has_total_word(Text text)
{
    const char *first = memchr(text.data, ' ', text.length);
    const char *last = memrchr(text.data, ' ', text.length);
    return first && (is_total_word((Text){text.data, (size_t)(first - text.data)}) ||
                     is_total_word((Text){last, (size_t)(text.data + text.length - last)}));
}

/* A label, then nothing but sums and gaps. */
static bool has_only_sums(const Row *row)
{
    if (row->count < 3)
        return false;
    Census census = row_census(row);
    return census.numbers > 0 && census.numbers + 1 == census.filled && census.filled < row->count;
}

bool row_is_total(const Row *row)
{
    size_t label = 0;
    for (; label < kept(row); label++) {
        bool number = is_number(&row->fields[label]);
        if (number && label == 0)
            return false;
        if (!number && is_filled(&row->fields[label]))
            break;
    }
    if (label == kept(row))
        return false;
    /* "Total Wine" may be a customer, so a longer label is not enough by itself. */
    Text text = row->fields[label].text;
    return is_total_word(text) || (has_only_sums(row) && has_total_word(text));
}

bool row_is_tally(const Row *row)
{
    Text text = extent_text(&row->extent);
    if (text.length == 0 || text.length > LABEL_MAX_BYTES || text.data[0] != '(')
        return false;
    g_autofree char *line = g_strndup(text.data, text.length);
    return g_regex_match_simple("^\\(\\d+ row(s|\\(s\\))?( affected)?\\) *$", line, 0, 0);
}

/* One line across all columns, as in "----+------". */
static bool is_rule(const Row *row)
{
    Text text = extent_text(&row->extent);
    return text_is_made_of(text, "-+| ") && memmem(text.data, text.length, "---", 3);
}

bool row_is_underline(const Row *row, const Row *header)
{
    if (row->count < header->count && is_rule(row))
        return true;
    size_t longest = 0;
    bool covers_names = row->count == header->count;
    for (size_t i = 0; i < kept(row); i++) {
        Text text = row->fields[i].text;
        if (row->fields[i].kind == FIELD_QUOTED || !text_is_made_of(text, "- "))
            return false;
        longest = MAX(longest, text.length);
        covers_names = covers_names && text.length >= header->fields[i].text.length;
    }
    /* A dash or two may stand for a missing value. */
    return longest >= 3 && (row->count > 1 || covers_names) && row_census(row).filled == row->count;
}
