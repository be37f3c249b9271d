/* One slip in one row, at every place where it can be made, costs that row and no other. */
#include "reading.h"

#define ROWS 80
#define COLUMNS 5
#define NEIGHBOURS 3

typedef struct {
    GString *line; /* as written, with its row end */
    size_t starts[COLUMNS + 1];
    const char *values[COLUMNS];
} Written;

typedef struct {
    Written rows[ROWS];
    char ids[ROWS][8];
    size_t undamaged;
    size_t lost;
    size_t wrong;
} Trial;

typedef struct {
    bool quote_all;
    bool id_last;
    bool inches;
    const char *row_end;
} Style;

static const char *const texts[] = {
    "plain",
    "two words",
    "",
    "Smith, Ann",
    "a, b, c",
    "say \"hi\"",
    "first\nsecond",
    "1,234.50",
    "High St, 4\nLeeds, UK",
    "one\n\nthree",
    "17",
    "2024-01-05",
    "",
    "\"quoted\", she said",
};

static void write_field(GString *line, const char *value, const Style *style)
{
    bool inch_mark = g_str_has_prefix(value, "12\"");
    if (inch_mark || (!style->quote_all && !strpbrk(value, ",\"\n"))) {
        g_string_append(line, value);
        return;
    }
    g_autoptr(GString) doubled = g_string_new(value);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(line, "\"%s\"", doubled->str);
}

static void write_rows(Trial *trial, const Style *style)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t r = 0; r < ROWS; r++) {
        Written *row = &trial->rows[r];
        row->line = g_string_new(NULL);
        g_snprintf(trial->ids[r], sizeof trial->ids[r], "%zu", r + 100);
        for (size_t c = 0; c < COLUMNS; c++) {
            row->values[c] = texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))];
            if (style->inches && c == 2 && r % 4 == 0)
                row->values[c] = r % 8 ? "12\"" : "12\" pipe";
            if (c == (style->id_last ? COLUMNS - 1 : 0))
                row->values[c] = trial->ids[r];
            row->starts[c] = row->line->len;
            write_field(row->line, row->values[c], style);
            row->starts[c + 1] = row->line->len + 1;
            g_string_append(row->line, c + 1 < COLUMNS ? "," : style->row_end);
        }
    }
}

static bool equal_but_for_quotes(Text text, const char *value)
{
    for (size_t i = 0; i < text.length; i++) {
        value += strspn(value, "\"");
        if (text.data[i] != '"' && text.data[i] != *value++)
            return false;
    }
    return value[strspn(value, "\"")] == '\0';
}

/* A quote that lands in unquoted text is text, so the damaged row may load with one. */
static bool is_row(const Record *record, const Written *row, bool damaged)
{
    for (size_t c = 0; c < COLUMNS; c++) {
        Text text = record->fields[c].text;
        if (damaged ? !equal_but_for_quotes(text, row->values[c])
                    : !text_equal(text, text_of(row->values[c])))
            return false;
    }
    return true;
}

static void read_back(Trial *trial, const GString *file, size_t damaged, size_t first, size_t last)
{
    static const Setup setup = {.names = "a b c d e"};
    g_autoptr(Reading) reading = reading_open(&setup, (Text){file->str, file->len});
    g_assert_no_error(reading->error);
    size_t loaded = 0;
    size_t flawed = 0;
    size_t wrong = 0;
    g_autoptr(GString) odd = g_string_new(NULL);
    Record record;
    for (size_t next = first; reader_next(reading->reader, &record, NULL) == READ_RECORD;) {
        size_t r = next;
        while (!record.problem && r < last && !is_row(&record, &trial->rows[r], r == damaged))
            r++;
        flawed += record.problem != NULL;
        if (record.problem || r == last)
            g_string_append_printf(odd, "<%.*s>", (int)record.raw.length, record.raw.data);
        wrong += !record.problem && r == last;
        if (!record.problem && r < last) {
            loaded += r != damaged;
            next = r + 1;
        }
    }
    size_t lost = flawed > 3 ? ROWS - 1 : last - first - 1 - loaded;
    if (lost > 0 || wrong > 0)
        g_test_message("%zu lost and %zu wrong: %s", lost, wrong, odd->str);
    trial->undamaged += ROWS - 1;
    trial->lost += lost;
    trial->wrong += wrong;
}

/* Puts `inserted` in place of `removed` bytes. Rows far from it are left out unless `whole`. */
static void slip(Trial *trial, size_t row, size_t at, size_t removed, const char *inserted,
                 bool whole)
{
    size_t first = whole ? 0 : row - MIN(row, NEIGHBOURS);
    size_t last = whole ? ROWS : MIN(row + NEIGHBOURS + 1, ROWS);
    g_autoptr(GString) file = g_string_new("a,b,c,d,e\n");
    for (size_t r = first; r < last; r++) {
        size_t start = file->len;
        g_string_append(file, trial->rows[r].line->str);
        if (r == row) {
            g_string_erase(file, (gssize)(start + at), (gssize)removed);
            g_string_insert(file, (gssize)(start + at), inserted);
        }
    }
    read_back(trial, file, row, first, last);
}

static void slip_in_field(Trial *trial, size_t row, size_t column)
{
    size_t start = trial->rows[row].starts[column];
    size_t stop = trial->rows[row].starts[column + 1] - 1;
    if (column + 1 < COLUMNS)
        slip(trial, row, stop, 1, "", true);
    slip(trial, row, stop, 0, ",", true);
    if (column == 0)
        slip(trial, row, 0, 0, ",", true);
    for (size_t at = start; at <= stop; at++)
        slip(trial, row, at, 0, "\"", at == start || at == stop);
}

static void test_damage(const void *data)
{
    Trial trial = {0};
    write_rows(&trial, data);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            slip_in_field(&trial, row, column);
    g_test_message("%zu of %zu undamaged rows lost", trial.lost, trial.undamaged);
    g_assert_cmpuint(trial.wrong, ==, 0);
    g_assert_cmpuint(trial.lost * 10000, <=, trial.undamaged);
    for (size_t row = 0; row < ROWS; row++)
        g_string_free(trial.rows[row].line, TRUE);
}

static void append_numbers(GString *file, int stray_column, bool stray_leads)
{
    for (int c = 0; c < COLUMNS; c++) {
        const char *field = c != stray_column ? "7" : stray_leads ? "\"7" : "7\"x";
        g_string_append_printf(file, "%s%c", field, c + 1 < COLUMNS ? ',' : '\n');
    }
}

/* The second quote must not close the first, whatever their columns and their distance. */
static void test_rows_between_two_strays_survive(void)
{
    static const Setup setup = {.names = "a b c d e"};
    for (int i = 0; i < COLUMNS * COLUMNS * 2 * 12; i++) {
        int between = 1 + i / (COLUMNS * COLUMNS * 2);
        g_autoptr(GString) file = g_string_new("a,b,c,d,e\n");
        append_numbers(file, i % COLUMNS, true);
        for (int row = 0; row < between; row++)
            append_numbers(file, -1, false);
        append_numbers(file, i / COLUMNS % COLUMNS, i / (COLUMNS * COLUMNS) % 2);
        g_autofree char *transcript = reading_transcript(&setup, (Text){file->str, file->len});
        g_auto(GStrv) parts = g_strsplit(transcript, ":7|7|7|7|7", -1);
        if ((int)g_strv_length(parts) - 1 < between || !strstr(transcript, " 2!"))
            g_test_fail_printf("%s from\n%s", transcript, file->str);
    }
}

static void write_row_with_strays(GRand *random, GString *file, int id, int strays, bool commas)
{
    size_t start = file->len;
    g_string_append_printf(file, "%d,7,%s,abc,7", id, commas && id % 2 ? "\"p,q\"" : "p");
    for (; strays > 0; strays--)
        g_string_insert_c(file, g_rand_int_range(random, (int)start + 3, (int)file->len + 1), '"');
    g_string_append_c(file, '\n');
}

/* However many rows have stray quotes, the others come out as they were written. */
static void test_many_strays_cost_only_their_rows(void)
{
    static const Setup setup = {.names = "a b c d e"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    size_t undamaged = 0;
    size_t lost = 0;
    for (int trial = 0; trial < 200; trial++) {
        bool commas = trial % 2;
        int every = 2 + trial % 5;
        g_autoptr(GString) file = g_string_new("a,b,c,d,e\n");
        for (int id = 100; id < 200; id++)
            write_row_with_strays(random, file, id, id % every ? 0 : 1 + trial / 100, commas);
        g_autofree char *transcript = reading_transcript(&setup, (Text){file->str, file->len});
        for (int id = 100; id < 200; id++) {
            g_autofree char *row =
                g_strdup_printf(" %d:%d|7|%s|abc|7", id - 98, id, commas && id % 2 ? "p,q" : "p");
            undamaged += id % every != 0;
            lost += id % every != 0 && !strstr(transcript, row);
        }
    }
    g_test_message("%zu of %zu undamaged rows lost", lost, undamaged);
    g_assert_cmpuint(lost, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_data_func("/damage/quoted-where-needed", &(Style){.row_end = "\n"}, test_damage);
    g_test_add_data_func("/damage/all-quoted", &(Style){.quote_all = true, .row_end = "\r\n"},
                         test_damage);
    g_test_add_data_func("/damage/text-first", &(Style){.id_last = true, .row_end = "\n"},
                         test_damage);
    g_test_add_data_func("/damage/among-inch-marks", &(Style){.inches = true, .row_end = "\n"},
                         test_damage);
    g_test_add_func("/damage/two-strays", test_rows_between_two_strays_survive);
    g_test_add_func("/damage/many-strays", test_many_strays_cost_only_their_rows);
    return g_test_run();
}
