#include "format/text/totals.h"

#define LABEL_MAX_BYTES 64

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
    CellCounts counts = cells_count(row_cells(row));
    return counts.numbers > 0 && counts.numbers + 1 == counts.filled && counts.filled < row->count;
}

bool row_is_total(const Row *row)
{
    size_t label = 0;
    for (; label < row_cells(row).count; label++) {
        bool number = cell_is_number(&row->fields[label]);
        if (number && label == 0)
            return false;
        if (!number && cell_is_filled(&row->fields[label]))
            break;
    }
    if (label == row_cells(row).count)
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
