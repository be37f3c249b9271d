#include "format/cells.h"

#define BOX_DRAWING_FIRST 0x2500
#define BOX_DRAWING_LAST 0x257f
#define LABEL_MAX_BYTES 96
#define TOTAL_WORD_BYTES 16

bool text_is_made_of(Text text, const char *bytes)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\0' || !strchr(bytes, text.data[i]))
            return false;
    return true;
}

bool cell_is_filled(const Field *field)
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

bool cell_is_number(const Field *field)
{
    const char *at = field->text.data;
    const char *end = at + field->text.length;
    while (at < end && may_lead_digits(at, end))
        at = g_utf8_next_char(at);
    return at < end && g_ascii_isdigit(*at);
}

CellCounts cells_count(Cells cells)
{
    CellCounts counts = {0};
    for (size_t i = 0; i < cells.count; i++) {
        counts.quoted += cells.fields[i].kind == FIELD_QUOTED;
        if (!cell_is_filled(&cells.fields[i]))
            continue;
        counts.filled++;
        counts.numbers += cell_is_number(&cells.fields[i]);
        counts.used = i + 1;
    }
    return counts;
}

bool cells_look_like_data(Cells cells, size_t width)
{
    if (cells.count != width)
        return false;
    CellCounts counts = cells_count(cells);
    return counts.numbers > 0 && counts.filled * 2 > width &&
           (counts.filled >= 3 || cell_is_number(&cells.fields[0]));
}

bool cells_resemble(Cells cells, Cells other)
{
    for (size_t i = 0; i < MIN(cells.count, other.count); i++) {
        const Field *a = &cells.fields[i];
        const Field *b = &other.fields[i];
        if (cell_is_filled(a) && cell_is_filled(b) && cell_is_number(a) != cell_is_number(b))
            return false;
    }
    return true;
}

uint64_t cells_word_columns(Cells cells)
{
    uint64_t columns = 0;
    for (size_t i = 0; i < MIN(cells.count, 64); i++)
        if (!cell_is_number(&cells.fields[i]) && cell_is_filled(&cells.fields[i]))
            columns |= (uint64_t)1 << i;
    return columns;
}

static bool draws_line(gunichar character)
{
    if (character < 0x80)
        return character && strchr("-=_*+| ", (int)character);
    return g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION ||
           (character >= BOX_DRAWING_FIRST && character <= BOX_DRAWING_LAST);
}

size_t cells_rule_length(Cells cells)
{
    size_t longest = 0;
    for (size_t i = 0; i < cells.count; i++) {
        Text text = cells.fields[i].text;
        size_t length = 0;
        for (const char *at = text.data; at < text.data + text.length;
             at = g_utf8_next_char(at), length++)
            if (!draws_line(g_utf8_get_char(at)))
                return 0;
        longest = MAX(longest, length);
    }
    return longest;
}

static int compare_words(const void *left, const void *right)
{
    return memcmp(left, right, TOTAL_WORD_BYTES);
}

static bool is_total_word(Text text)
{
    /* In the order of their bytes. */
    static const char WORDS[][TOTAL_WORD_BYTES] = {
        "eindtotaal",  "ergebnis", "gesamt",    "gesamtergebnis", "gesamtsumme", "grandtotal",
        "grandtotals", "razem",    "soustotal", "subtotaal",      "subtotal",    "subtotale",
        "subtotals",   "sum",      "suma",      "summa",          "summe",       "totaal",
        "total",       "totale",   "totales",   "totalgeneral",   "totalgeral",  "totalgénéral",
        "totals",      "totalt",   "totaux",    "zwischensumme",  "ВСЕГО",       "Всего",
        "ИТОГО",       "Итог",     "Итого",     "всего",          "итог",        "итого",
        "合計",        "合计",     "小計",      "小计",           "总计",        "総計",
        "합계"};
    if (text.length == 0 || (g_ascii_isalpha(*text.data) && !strchr("egrstz", *text.data | ' ')))
        return false;
    /* Not text_fold_name, which is slow beyond ASCII: many rows of every file come here. */
    char word[TOTAL_WORD_BYTES] = "";
    size_t length = 0;
    for (size_t i = 0; i < text.length && length < sizeof word; i++)
        if (text.data[i] & 0x80 || g_ascii_isalnum(text.data[i]))
            word[length++] = (char)(text.data[i] | (text.data[i] & 0x80 ? 0 : ' '));
    return bsearch(word, WORDS, G_N_ELEMENTS(WORDS), sizeof word, compare_words) != NULL;
}

static TotalLabel label_of(Text text)
{
    if (text.length > LABEL_MAX_BYTES)
        return LABEL_NONE;
    if (is_total_word(text))
        return LABEL_WORD;
    const char *first = memchr(text.data, ' ', text.length);
    const char *last = memrchr(text.data, ' ', text.length);
    bool has_word =
        first && (is_total_word((Text){text.data, (size_t)(first - text.data)}) ||
                  is_total_word((Text){last + 1, (size_t)(text.data + text.length - last - 1)}));
    return has_word ? LABEL_PHRASE : LABEL_NONE;
}

/* As numbers and dates are, in any spelling. */
static bool is_wordless(Text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (g_ascii_isalpha(text.data[i]) || (text.data[i] & 0x80 && !g_ascii_isdigit(*text.data)))
            return false;
    return true;
}

/* A label is the row's first words, or follows the name of a group: "North,Total,17". After an id
 * or a date, only the bare word may be one. */
TotalLabel cells_total_label(Cells cells)
{
    bool after_name = false;
    bool after_id = false;
    for (size_t i = 0; i < cells.count; i++) {
        Text text = cells.fields[i].text;
        if (is_wordless(text)) {
            after_id |= text.length > 0 && i == 0;
            continue;
        }
        TotalLabel label = label_of(text);
        if (after_id)
            return label == LABEL_WORD ? LABEL_PHRASE : LABEL_NONE;
        if (label || after_name)
            return after_name ? MIN(label, LABEL_PHRASE) : label;
        after_name = true;
    }
    return LABEL_NONE;
}
