#include "format/text/row_names.h"

#define ROW_NUMBER_MAX 9999999

/* What a sample shows, all of whose rows have a field too many and a first one of their own. */
typedef struct {
    size_t rows;
    size_t quoted;   /* first fields */
    size_t numbers;  /* likewise: whole ones, with no leading zero */
    size_t in_place; /* likewise: 1 in the first row, 2 in the second, and so on */
    size_t rising;   /* likewise: above all before them */
    uint64_t largest;
    uint64_t amount_columns; /* a bit for each of the first 64 fields that has had a plain number */
    uint64_t filled_columns;
    bool has_plain_word;   /* one of them has no digit */
    bool second_is_number; /* in some row it is a bare one, and in none is it quoted */
    bool fills_last;
} FirstFields;

static void add_first_field(FirstFields *found, const Field *first, const char *text)
{
    bool is_number = *text != '0' && text_is_made_of(first->text, G_CSET_DIGITS);
    found->rows++;
    found->quoted += first->kind == FIELD_QUOTED;
    found->numbers += is_number;
    uint64_t number = is_number ? g_ascii_strtoull(text, NULL, 10) : 0;
    found->in_place += number == found->rows;
    found->rising += number > found->largest;
    found->largest = MAX(found->largest, number);
    found->has_plain_word |= !strpbrk(text, G_CSET_DIGITS);
}

static void add_columns(FirstFields *found, Cells row)
{
    for (size_t i = 0; i < MIN(row.count, 64); i++) {
        Text text = row.fields[i].text;
        bool is_amount =
            cell_is_number(&row.fields[i]) &&
            text_is_made_of((Text){text.data + 1, text.length - 1}, G_CSET_DIGITS ".,");
        found->amount_columns |= (uint64_t)is_amount << i;
        found->filled_columns |= (uint64_t)(text.length > 0) << i;
    }
}

static bool read_first_fields(Sample *sample, size_t width, FirstFields *found)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool quotes_second = false;
    while (sample_next(sample)) {
        const Field *fields = sample->row.fields;
        if (!row_fits(&sample->row, width) || !cell_is_filled(&fields[0]))
            return false;
        char *text = g_strndup(fields[0].text.data, fields[0].text.length);
        add_first_field(found, &fields[0], text);
        if (!g_hash_table_add(seen, text))
            return false;
        add_columns(found, row_cells(&sample->row));
        quotes_second |= fields[1].kind == FIELD_QUOTED;
        found->second_is_number =
            !quotes_second && (found->second_is_number || cell_is_number(&fields[1]));
        found->fills_last |= cell_is_filled(&fields[width - 1]);
    }
    return found->rows > 0;
}

/* Whether a column of this folded name would itself number the rows. */
static bool names_serial(const char *name)
{
    static const char SERIAL[] = "(id|no|nr|num|number|key|code|seq|ref|sku|zip|index|#)$|"
                                 "^(n|row|line|item|order|rank|step|day|week|month|year|account)$";
    return g_regex_match_simple(SERIAL, name, 0, 0);
}

static bool column_takes_numbers(const ReadOptions *options, const char *name)
{
    for (size_t i = 0; options->paths && i < options->name_count; i++)
        if (g_str_equal(options->names[i], name))
            return options->paths[i].takes_numbers;
    return false;
}

/* Whether, with no row names, the rows turn from text to numbers or back where the table does. */
static bool lines_up_with_table(const ReadOptions *options, Cells header, const FirstFields *first)
{
    bool took_numbers = false;
    for (size_t i = 0; i < MIN(header.count, 64); i++) {
        g_autofree char *name = text_fold_name(header.fields[i].text);
        bool takes_numbers = column_takes_numbers(options, name);
        if (i > 0 && takes_numbers != took_numbers && first->filled_columns >> i & 1 &&
            takes_numbers == (first->amount_columns >> i & 1))
            return true;
        took_numbers = takes_numbers;
    }
    return false;
}

/* A subset keeps its rows' numbers, and sorting shuffles them. In a column of text, any numbers are
 * odd enough. */
static bool may_number_rows(const FirstFields *first, bool is_text)
{
    return first->largest <= ROW_NUMBER_MAX &&
           (is_text || first->rising == first->rows || first->largest == first->rows);
}

RowNames row_names_find(Cells header, Sample *rows)
{
    FirstFields first = {0};
    if (header.count == ROW_MAX_FIELDS || !read_first_fields(rows, header.count + 1, &first))
        return ROW_NAMES_NONE;
    const ReadOptions *options = rows->splitter->options;
    g_autofree char *name = text_fold_name(header.fields[0].text);
    bool takes_numbers = column_takes_numbers(options, name);
    bool is_quoted = first.quoted == first.rows && cells_count(header).quoted == header.count;
    if (takes_numbers && !first.second_is_number && !first.fills_last)
        return ROW_NAMES_NONE;

    /* Words are the first column's values, unless it takes numbers and the next field has them. A
     * sample has no table, and is read as R would read it. */
    if (first.numbers < first.rows) {
        bool is_word = first.has_plain_word || (first.fills_last && first.numbers == 0);
        bool is_misfit = takes_numbers || (options->name_count == 0 && first.fills_last);
        return is_quoted && is_word && is_misfit && first.second_is_number ? ROW_NAMES_FOUND
                                                                           : ROW_NAMES_NONE;
    }
    if (names_serial(name))
        return ROW_NAMES_NONE;
    if (is_quoted)
        return first.fills_last ? ROW_NAMES_FOUND : ROW_NAMES_POSSIBLE;

    /* A name such as `a` or `col1` says nothing against numbering the rows. */
    bool is_telling = g_regex_match_simple("\\pL{3}$", name, 0, 0);
    if (!is_telling || first.rows < 2 || first.fills_last)
        return ROW_NAMES_NONE;
    bool is_possible = first.in_place == first.rows ||
                       (may_number_rows(&first, options->name_count > 0 && !takes_numbers) &&
                        !lines_up_with_table(options, header, &first));
    return is_possible ? ROW_NAMES_POSSIBLE : ROW_NAMES_NONE;
}
