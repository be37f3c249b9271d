#include "infer/inference.h"

#include "format/open.h"
#include "infer/type_guess.h"
#include "mapping/row_guard.h"

/* PostgreSQL's limit, less one for the file's id. */
#define MAX_COLUMNS 1599

/* One reading of the sample. */
typedef struct {
    const Feed *feed;
    ReadOptions options;
    Reader *reader;
    RowGuard *guard;
    GPtrArray *guesses; /* of TypeGuess, one for each field */
    int64_t row_count;
    char separator; /* of a single column: every line so far has as many of these as the header */
} Pass;

static void pass_clear(Pass *pass)
{
    g_clear_pointer(&pass->guard, row_guard_free);
    g_clear_pointer(&pass->reader, reader_free);
    g_clear_pointer(&pass->guesses, g_ptr_array_unref);
    pass->row_count = 0;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static bool check_not_fixed_width(const Target *target, GError **error)
{
    for (size_t i = 0; i < target->column_count; i++)
        if (target->columns[i].start)
            return error_set(error, FAULT_USAGE,
                             "no table is inferred from fixed-width text: create it yourself");
    return true;
}

static bool pass_open(Pass *pass, const Input *input, GError **error)
{
    const Target *target = pass->feed->targets;
    pass_clear(pass);
    pass->options = (ReadOptions){.dialect = &target->dialect};
    if (check_not_fixed_width(target, error))
        pass->reader = reader_open(input, &pass->options, error);
    if (!pass->reader)
        return false;
    pass->guard = row_guard_new(input, &pass->options, pass->reader);
    size_t count = reader_layout(pass->reader)->field_count;
    if (count == 0)
        return error_fail(error, FAILURE_NO_ROWS, "the file is empty");
    return count <= MAX_COLUMNS ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "the file has %zu fields, and a table has room for %d", count, MAX_COLUMNS);
}

static bool is_null_value(const Target *target, Text text)
{
    for (const char *const *value = target->null_values; value && *value; value++)
        if (text_equal(text, text_of(*value)))
            return true;
    return false;
}

/* A share of bad rows is left for the load to judge. */
static bool allow_bad_row(const Pass *pass, const Record *record, uint64_t *bad_rows,
                          GError **error)
{
    RejectLimit limit = pass->feed->max_rejects;
    if (++*bad_rows <= limit.rows || limit.percent > 0)
        return true;
    g_autofree char *place = reader_describe(pass->reader, record->place, NO_FIELD);
    return error_fail(error, FAILURE_BAD_ROWS, "%s: %s", place, record->problem);
}

static size_t count_bytes(Text text, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == byte;
    return count;
}

/* The header of a text file in which no delimiter was found; or NULL. */
static const char *lone_header(const Pass *pass)
{
    const Layout *layout = reader_layout(pass->reader);
    return pass->reader->format->type == FILE_TYPE_TEXT && layout->header &&
                   layout->field_count == 1 && !pass->options.dialect->delimiter
               ? layout->header[0]
               : NULL;
}

/* What could part three or more names in the header. */
static char guess_separator(const char *header)
{
    for (const char *each = ":# "; header && *each; each++)
        if (count_bytes(text_of(header), *each) >= 2)
            return *each;
    return '\0';
}

/* Any text is one column of text, so that is proposed only under what looks like one name. */
static bool check_delimited(const Pass *pass, GError **error)
{
    static const char NO_NAME[] = "^[<{\\[]|^\\d.*\\d{3}|^\\PL*$|  |[~^|\\x01-\\x09]|.{64}|:$";
    const char *header = lone_header(pass);
    if (!header ||
        !((pass->separator && pass->row_count > 0) || g_regex_match_simple(NO_NAME, header, 0, 0)))
        return true;
    g_autofree char *shown = text_quote(text_of(header));
    return error_fail(error, FAILURE_LAYOUT,
                      "no comma, semicolon, tab or pipe splits the file, and %s is not the name of "
                      "one column: set `delimiter`, with `merge_delimiters` if spaces align the "
                      "columns, or `file_type` for JSON and XML. Fixed-width text needs a table of "
                      "your own",
                      shown);
}

/* Statements have commas, and as many in each line. */
static bool check_not_sql(const Layout *layout, GError **error)
{
    static const char STATEMENT[] = "^(INSERT|REPLACE)( IGNORE)? INTO .*(\\(|VALUES)";
    return !layout->header ||
           !g_regex_match_simple(STATEMENT, layout->header[0], G_REGEX_CASELESS, 0) ||
           error_fail(error, FAILURE_LAYOUT,
                      "the file is made of SQL statements, not of rows: run it with psql, or have "
                      "it exported as CSV");
}

static bool pass_run(Pass *pass, const Conventions *conventions, GError **error)
{
    size_t count = reader_layout(pass->reader)->field_count;
    pass->guesses = g_ptr_array_new_with_free_func((GDestroyNotify)type_guess_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(pass->guesses, type_guess_new(conventions));
    Record record;
    ReadStep step = READ_END;
    uint64_t bad_rows = 0;
    const char *header = lone_header(pass);
    if (!check_not_sql(reader_layout(pass->reader), error) || !check_delimited(pass, error))
        return false;
    pass->separator = guess_separator(header);
    for (; (step = reader_next(pass->reader, &record, error)) == READ_RECORD; pass->row_count++) {
        if (record.problem ? !allow_bad_row(pass, &record, &bad_rows, error)
                           : !row_guard_check(pass->guard, &record, error))
            return false;
        if (pass->separator && count_bytes(record.raw, pass->separator) !=
                                   count_bytes(text_of(header), pass->separator))
            pass->separator = '\0';
        for (size_t i = 0; !record.problem && i < count; i++)
            if (!is_null_value(pass->feed->targets, record.fields[i].text))
                type_guess_add(pass->guesses->pdata[i], &record.fields[i]);
    }
    return step == READ_END && check_delimited(pass, error) && row_guard_finish(pass->guard, error);
}

/* Starts `conventions` again with what the columns prove. Returns whether their types stand. */
static bool settle_conventions(const Pass *pass, Conventions *conventions)
{
    bool stand = true;
    for (guint i = 0; i < pass->guesses->len; i++)
        stand = type_guess_give_evidence(pass->guesses->pdata[i], conventions) && stand;
    conventions_conclude(conventions, g_strcmp0(reader_layout(pass->reader)->delimiter, ",") == 0);
    conventions_settle(conventions);
    return stand;
}

static void free_column(void *pointer)
{
    InferredColumn *column = pointer;
    g_free(column->name);
    g_free(column->header);
    g_free(column->note);
    g_ptr_array_unref(column->null_values);
    g_free(column);
}

static void add_column(Inference *inference, const Pass *pass, size_t field)
{
    const Layout *layout = reader_layout(pass->reader);
    const char *header = layout->header ? layout->header[field] : NULL;
    const TypeGuess *guess = pass->guesses ? pass->guesses->pdata[field] : NULL;
    /* A delimiter at the end of each line makes such a field, and so does a sheet's margin. */
    if (header && !*header && (field > 0 || layout->sheet) && guess && type_guess_is_empty(guess))
        return;
    /* No `from` can name an empty key. */
    if (layout->records && header && !*header)
        return;
    InferredColumn *column = g_new0(InferredColumn, 1);
    column->header = g_strdup(header);
    column->position = field + 1;
    column->null_values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(inference->columns, column);
    if (!guess)
        return;
    type_guess_conclude(guess, column);
    /* A column's own list stands in place of the feed's. */
    const char *const *given = column->null_values->len ? pass->feed->targets->null_values : NULL;
    for (; given && *given; given++)
        g_ptr_array_add(column->null_values, g_strdup(*given));
    if (header && !layout->records && g_ascii_isdigit(*header) &&
        !g_str_equal(column->type, "text"))
        inference->header_looks_like_data = true;
}

static Inference *conclude(const Pass *pass, const Conventions *conventions)
{
    const Layout *layout = reader_layout(pass->reader);
    Inference *inference = g_new0(Inference, 1);
    inference->columns = g_ptr_array_new_with_free_func(free_column);
    inference->delimiter = g_strdup(layout->delimiter);
    inference->records = g_strdup(layout->records);
    inference->header_line = layout->header_line;
    inference->row_count = pass->row_count;
    inference->decimal_mark = conventions->decimal_mark;
    inference->date_order = conventions->date_order;
    for (size_t i = 0; i < layout->field_count; i++)
        add_column(inference, pass, i);
    infer_column_names(inference);
    return inference;
}

Inference *infer_from_sample(const Input *input, const Feed *feed, GError **error)
{
    /* Which zone it is does not change whether a value can be read. */
    g_autoptr(Zone) zone = zone_open("UTC", error);
    if (!zone)
        return NULL;
    Conventions conventions;
    conventions_start(&conventions, feed->targets, zone);
    g_auto(Pass) pass = {feed};
    if (!pass_open(&pass, input, error) || !pass_run(&pass, &conventions, error))
        return NULL;
    if (!settle_conventions(&pass, &conventions) &&
        (!pass_open(&pass, input, error) || !pass_run(&pass, &conventions, error)))
        return NULL;
    return conclude(&pass, &conventions);
}

Inference *infer_from_header(const Input *input, const Feed *feed, GError **error)
{
    g_auto(Pass) pass = {feed};
    return pass_open(&pass, input, error) ? conclude(&pass, &(Conventions){0}) : NULL;
}

void inference_free(Inference *inference)
{
    g_ptr_array_unref(inference->columns);
    g_free(inference->file_id_name);
    g_free(inference->delimiter);
    g_free(inference->records);
    g_free(inference);
}
