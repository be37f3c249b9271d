/* The first rows of a file are all judged. After them only a few are looked at: a thinning sample,
 * the first with a gap in a field, those that say "total", and the last. If one of those is
 * suspect, a second reader adds up the rows that were passed over. */
#include "mapping/row_guard.h"

#include "format/cells.h"
#include "mapping/prose.h"
#include "mapping/survey.h"
#include "mapping/totals.h"
#include "value/number.h"

#define JUDGED_ROWS 16
#define MAX_WATCHED_FIELDS 3
#define PHRASE_WORDS 3
#define CODE_ROWS 3
#define RULER_INITIALS "-=_"
#define LOWER_CASE 0x20202020U

/* What the rows that were looked at have in one field. */
typedef struct {
    double squares; /* the sum of its numbers' squares, below the first rows */
    size_t most_words;
    bool has_gaps;
    bool has_plain_words; /* a value without a digit */
} FieldSample;

/* A set of texts, known only roughly: by their first byte, a bit for each length. */
typedef struct {
    uint32_t lengths[UCHAR_MAX + 1];
} Outlines;

struct RowGuard {
    int64_t next_look; /* an ordinal */
    Place previous;
    size_t watched_count;
    size_t watched[MAX_WATCHED_FIELDS]; /* fields that have had no gap; if few, the first again */
    size_t first_named;
    size_t last_named;
    size_t named_count;

    const Reader *reader;
    size_t field_count;
    GPtrArray *names; /* the header's, folded; made when first needed */
    bool finds_totals;
    bool finds_end; /* no `footer` says where the rows end */

    Totals *totals;
    int64_t judged; /* the ordinal up to which `totals` has seen the records */
    Place judged_place;
    Survey survey;
    Place first;
    Place total;        /* of a total, if no row follows it; or 0 */
    Place note;         /* likewise */
    bool note_is_plain; /* it is one even if rows follow */
    bool has_lone_values;
    bool has_captions; /* the first row begins with one, so they are data */
    char *first_text;  /* the first row's only value, until the rows below show what it is */
    size_t first_field;
    size_t dash_length; /* of the longest value that is only dashes and the like */
    Buffer scratch;
    Outlines name_outlines;
    Outlines first_outlines; /* those, and a ruler's */
    FieldSample samples[];
};

static void outlines_add(Outlines *outlines, Text text)
{
    uint32_t bit = (uint32_t)1 << text.length % 32;
    outlines->lengths[(unsigned char)g_ascii_tolower(*text.data)] |= bit;
    outlines->lengths[(unsigned char)g_ascii_toupper(*text.data)] |= bit;
}

static inline bool outlines_match(const Outlines *outlines, const Field *field)
{
    return outlines->lengths[(unsigned char)*field->text.data] >> field->text.length % 32 & 1;
}

/* Years head columns, and are also values. */
static bool is_telling_name(Text name)
{
    return name.length > 0 && !g_ascii_isdigit(*name.data);
}

static bool is_empty_pattern(GRegex *pattern)
{
    return pattern && !*g_regex_get_pattern(pattern);
}

RowGuard *row_guard_new(const Input *input, const ReadOptions *options, const Reader *reader)
{
    const Layout *layout = reader_layout(reader);
    const Dialect *dialect = options->dialect;
    RowGuard *guard = g_malloc0(sizeof(RowGuard) + layout->field_count * sizeof(FieldSample));
    guard->reader = reader;
    guard->field_count = reader->format->is_grid ? layout->field_count : 0;
    guard->finds_totals = !is_empty_pattern(dialect->footer) &&
                          !(dialect->skip_lines && is_empty_pattern(*dialect->skip_lines));
    guard->finds_end = !dialect->footer;
    guard->totals = totals_new(guard->field_count);
    guard->survey = (Survey){.input = *input, .options = options};
    for (size_t i = 0; layout->header && i < guard->field_count; i++) {
        Text name = text_of(layout->header[i]);
        if (!is_telling_name(name))
            continue;
        outlines_add(&guard->name_outlines, name);
        guard->first_named = guard->named_count++ ? guard->first_named : i;
        guard->last_named = i;
    }
    guard->first_outlines = guard->name_outlines;
    for (const char *initial = RULER_INITIALS; *initial; initial++)
        guard->first_outlines.lengths[(unsigned char)*initial] = UINT32_MAX;
    return guard;
}

void row_guard_free(RowGuard *guard)
{
    g_clear_pointer(&guard->names, g_ptr_array_unref);
    g_free(guard->first_text);
    totals_free(guard->totals);
    survey_clear(&guard->survey);
    buffer_clear(&guard->scratch);
    g_free(guard);
}

G_GNUC_NO_INLINE static bool refuse(const RowGuard *guard, Failure failure, Place place,
                                    const char *why, GError **error)
{
    g_autofree char *where = reader_describe(guard->reader, place, NO_FIELD);
    return error_fail(error, failure, "%s: %s", where, why);
}

/* Most of its fields are names from the header, each a different one. Single letters are
 * common values, so they count only if every field is a name. */
static bool is_header(RowGuard *guard, const Record *record)
{
    size_t count = 0;
    for (size_t i = 0; i < guard->field_count; i++)
        count += outlines_match(&guard->name_outlines, &record->fields[i]);
    if (count < 2 || count * 2 <= guard->named_count)
        return false;

    if (!guard->names) {
        guard->names = g_ptr_array_new_with_free_func(g_free);
        for (const char *const *name = reader_layout(guard->reader)->header;
             guard->names->len < guard->field_count; name++)
            g_ptr_array_add(guard->names, text_fold_name(text_of(*name)));
    }
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < guard->field_count; i++)
        if (is_telling_name(record->fields[i].text))
            g_hash_table_add(values, text_fold_name(record->fields[i].text));
    size_t words = 0;
    count = 0;
    for (size_t i = 0; i < guard->field_count; i++) {
        const char *name = guard->names->pdata[i];
        bool found = g_hash_table_remove(values, name);
        count += found;
        words += found && strlen(name) > 1;
    }
    return count == guard->field_count || (words >= 2 && count * 2 > guard->named_count);
}

static bool refuse_ruler(const RowGuard *guard, const Record *record, GError **error)
{
    return refuse(
        guard, FAILURE_FOOTER, record->place,
        "this is a line of dashes or the like: set `skip_lines` to a pattern that matches "
        "it, or `skip_lines = \"\"` if it is data",
        error);
}

/* For a record that begins or ends as a header or a ruler does. */
G_GNUC_NO_INLINE static bool check_outlined(RowGuard *guard, const Record *record, GError **error)
{
    char initial = *record->fields[guard->first_named].text.data;
    if (!g_ascii_isalnum(initial) && strchr(RULER_INITIALS, initial) && guard->finds_totals &&
        guard->field_count > 1 &&
        cells_rule_length((Cells){record->fields, guard->field_count}) >=
            MAX(RULE_MIN_LENGTH, guard->dash_length + 1))
        return refuse_ruler(guard, record, error);
    return !is_header(guard, record) ||
           refuse(guard, FAILURE_LAYOUT, record->place,
                  "a second header differs from the first, so the rows below it may have "
                  "other columns: send them as a file of their own",
                  error);
}

/* A last row takes less to be a ruler, unless the rows above have such values too. */
static bool is_filler(const RowGuard *guard, const Record *record)
{
    Cells cells = {record->fields, guard->field_count};
    if (!record->may_be_last || guard->dash_length > 0 || record->ordinal == 1)
        return false;
    size_t length = cells_rule_length(cells);
    return length >= RULE_MIN_LENGTH ||
           (length > 0 && cells.count > 1 && cells_count(cells).filled == cells.count);
}

/* Such as "Printed:" before a date. With a number and rows below it, it may be a subtotal. */
static bool has_new_caption(const RowGuard *guard, const Record *record)
{
    Cells cells = {record->fields, guard->field_count};
    return prose_is_caption(cells.fields[0].text) && !guard->has_captions && cells.count > 1 &&
           (record->may_be_last || cells_count(cells).numbers == 0) && !cells_total_label(cells);
}

/* The record's only field with a value, or NO_FIELD. A caption and its value count as one. */
static size_t find_lone_value(const RowGuard *guard, const Record *record)
{
    size_t lone = NO_FIELD;
    size_t allowed = has_new_caption(guard, record) ? 2 : 1;
    for (size_t i = 0; i < guard->field_count; i++) {
        if (record->fields[i].text.length == 0 || record->fields[i].kind == FIELD_ERROR)
            continue;
        if (allowed-- == 0)
            return NO_FIELD;
        lone = MIN(lone, i);
    }
    return lone;
}

/* A word that closes reports, or any word where several fuller rows have all had a digit. */
static bool is_closing_word(const RowGuard *guard, const Record *record, size_t field)
{
    Text text = record->fields[field].text;
    if (!guard->samples[field].has_plain_words && !prose_has_digit(text) &&
        text.length > strlen("n/a") && record->ordinal > CODE_ROWS && guard->field_count > 2)
        return true;
    return guard->field_count > 1 && prose_closes_report(text);
}

/* Such as "Page 1 of 3", where several rows have had single words, and more fields filled. */
static bool is_phrase_among_codes(const RowGuard *guard, const Record *record, size_t field)
{
    Text text = record->fields[field].text;
    return guard->samples[field].most_words == 1 && record->ordinal > CODE_ROWS &&
           guard->field_count > 2 && prose_count_words(text) >= PHRASE_WORDS &&
           !prose_looks_like_name(text);
}

static bool is_prose(const RowGuard *guard, const Record *record, size_t field)
{
    return prose_is_remark(record->fields[field].text, guard->samples[field].most_words) ||
           is_phrase_among_codes(guard, record, field);
}

/* A value that stands alone is a note if it reads as one or is set apart. Where others have stood
 * alone, as all do in a single column, it takes both. */
static bool is_note(const RowGuard *guard, const Record *record, size_t lone)
{
    Text text = record->fields[lone].text;
    if (prose_is_row_count(text) || has_new_caption(guard, record))
        return true;
    if (record->ordinal == 1)
        return false;
    bool is_apart = guard->previous - guard->first == record->ordinal - 2 &&
                    record->place > guard->previous + 1 && !g_ascii_isdigit(*text.data);
    return guard->has_lone_values
               ? is_apart && is_prose(guard, record, lone)
               : is_apart || is_prose(guard, record, lone) || is_closing_word(guard, record, lone);
}

static bool refuse_among_rows(const RowGuard *guard, Place note, GError **error)
{
    return refuse(guard, FAILURE_FOOTER, note,
                  "this is a note among the rows: set `skip_lines` to a pattern that matches "
                  "it, or `skip_lines = \"\"` if it is data",
                  error);
}

/* A lone value in the first row is a note if it reads as one, and none of the next rows is so. */
static bool check_first_text(const RowGuard *guard, GError **error)
{
    if (!guard->first_text || guard->has_lone_values || guard->judged < CODE_ROWS)
        return true;
    return !prose_is_remark(text_of(guard->first_text),
                            guard->samples[guard->first_field].most_words) ||
           refuse_among_rows(guard, guard->first, error);
}

/* Takes the first row's lone value, if it may be a note, out of the samples that will judge it. */
static void hold_first_text(RowGuard *guard, Text text, size_t field)
{
    if (guard->field_count == 1 || prose_looks_like_name(text) || !prose_is_remark(text, 1))
        return;
    guard->first_text = g_strndup(text.data, text.length);
    guard->first_field = field;
    guard->samples[field].most_words = 0;
    guard->has_lone_values = false;
}

static bool refuse_first(const RowGuard *guard, GError **error)
{
    return refuse(guard, FAILURE_TOTAL_ROW, guard->first,
                  "this is a total of the rows below it: set `skip_lines` to a pattern "
                  "that matches it, or `skip_lines = \"\"` if it is data",
                  error);
}

static bool judge(RowGuard *guard, const Record *record, TotalVerdict *verdict, GError **error)
{
    guard->judged = record->ordinal;
    guard->judged_place = record->place;
    *verdict = record->problem ? TOTAL_NO : totals_judge(guard->totals, record);
    if (*verdict == TOTAL_FIRST)
        return refuse_first(guard, error);
    return *verdict != TOTAL_YES ||
           refuse(guard, FAILURE_TOTAL_ROW, record->place,
                  "this is a total of the rows above it: set `footer` to a pattern that matches it "
                  "if it ends the rows, or else `skip_lines`; or `skip_lines = \"\"` if it is data",
                  error);
}

/* Judges the records above `record` that were passed over, and then that one. */
static bool judge_through(RowGuard *guard, const Record *record, TotalVerdict *verdict,
                          GError **error)
{
    while (guard->judged < record->ordinal - 1) {
        Record above;
        ReadStep step = survey_next(&guard->survey, &above, error);
        if (step != READ_RECORD)
            return step == READ_END;
        if (above.ordinal > guard->judged && !judge(guard, &above, verdict, error))
            return false;
    }
    return judge(guard, record, verdict, error);
}

/* Whether it begins or ends with "total", as a label does in many languages. Every row is asked. */
static inline bool mentions_total(Text text)
{
    const char *last = text.data + text.length - MIN(text.length, strlen("total"));
    uint32_t start;
    uint32_t end;
    uint32_t tota;
    memcpy(&start, text.data, sizeof start);
    memcpy(&end, last, sizeof end);
    memcpy(&tota, "tota", sizeof tota);
    return (start | LOWER_CASE) == tota || (end | LOWER_CASE) == tota;
}

/* Adds the record to the samples, and returns whether it has two signs of a total: it is last, or
 * has a new gap, a label or a large number. No sum of numbers of one sign, and few others, are
 * smaller than the root of the squares of some of those numbers. */
static bool sample(RowGuard *guard, const Record *record)
{
    bool is_large = false;
    bool has_new_gap = false;
    guard->watched_count = 0;
    for (size_t i = 0; i < guard->field_count; i++) {
        FieldSample *field = &guard->samples[i];
        Text text = record->fields[i].text;
        Estimate number;
        if (record->ordinal > JUDGED_ROWS && number_estimate(text, &guard->scratch, &number)) {
            double square = number.value[0] * number.value[0];
            double squares = field->squares + totals_squares(guard->totals, i);
            is_large |= squares > 0 && square > squares;
            field->squares += square;
        }
        field->most_words = MAX(field->most_words, prose_count_words(text));
        field->has_plain_words = field->has_plain_words || !prose_has_digit(text);
        if (text.length > 0 && !g_ascii_isalnum(*text.data)) {
            size_t length = cells_rule_length((Cells){&record->fields[i], 1});
            guard->dash_length = MAX(guard->dash_length, length);
        }
        has_new_gap |= text.length == 0 && !field->has_gaps;
        field->has_gaps |= text.length == 0;
        if (!field->has_gaps && guard->watched_count < MAX_WATCHED_FIELDS)
            guard->watched[guard->watched_count++] = i;
    }
    for (size_t i = guard->watched_count; i < MAX_WATCHED_FIELDS; i++)
        guard->watched[i] = guard->watched[0];
    if (!has_new_gap && !record->may_be_last)
        return is_large && mentions_total(record->fields[guard->watched[0]].text);
    return is_large || (has_new_gap && record->may_be_last) ||
           totals_is_average_label(record->fields[0].text) ||
           cells_total_label((Cells){record->fields, guard->field_count});
}

static bool judges_all(const RowGuard *guard, const Record *record)
{
    return record->ordinal <= JUDGED_ROWS || totals_has_suspect(guard->totals);
}

G_GNUC_NO_INLINE static bool look(RowGuard *guard, const Record *record, GError **error)
{
    if (!guard->first) {
        guard->first = record->place;
        guard->has_captions = prose_is_caption(record->fields[0].text);
    }
    if (is_filler(guard, record))
        return refuse_ruler(guard, record, error);
    size_t lone = find_lone_value(guard, record);
    bool is_below_rows = guard->note || (guard->total && guard->field_count > 1);
    if (guard->finds_end && lone != NO_FIELD && (is_below_rows || is_note(guard, record, lone))) {
        if (!guard->note) {
            guard->note = record->place;
            guard->note_is_plain =
                !guard->has_lone_values && is_phrase_among_codes(guard, record, lone);
        }
        guard->next_look = 0;
        return true;
    }
    if (guard->note && guard->note_is_plain)
        return refuse_among_rows(guard, guard->note, error);
    guard->has_lone_values |= lone != NO_FIELD;

    TotalVerdict verdict = TOTAL_NO;
    bool is_suspect = sample(guard, record);
    if ((is_suspect || judges_all(guard, record)) && !judge_through(guard, record, &verdict, error))
        return false;
    if (record->ordinal == 1 && lone != NO_FIELD)
        hold_first_text(guard, record->fields[lone].text, lone);
    else if (record->ordinal == JUDGED_ROWS && !check_first_text(guard, error))
        return false;
    guard->note = 0;
    if (verdict != TOTAL_AVERAGE || !guard->total)
        guard->total = verdict != TOTAL_NO && guard->finds_end ? record->place : 0;
    guard->next_look =
        guard->total || judges_all(guard, record) ? 0 : record->ordinal + record->ordinal / 4;
    return true;
}

static inline bool deserves_look(const RowGuard *guard, const Record *record)
{
#pragma GCC unroll 3
    for (size_t i = 0; i < MAX_WATCHED_FIELDS; i++)
        if (G_UNLIKELY(record->fields[guard->watched[i]].text.length == 0) && guard->watched_count)
            return true;
    return record->may_be_last || record->ordinal >= guard->next_look ||
           mentions_total(record->fields[guard->watched[0]].text);
}

bool row_guard_check(RowGuard *guard, const Record *record, GError **error)
{
    if (G_UNLIKELY(record->problem || guard->field_count == 0))
        return true;
    if (G_UNLIKELY(outlines_match(&guard->first_outlines, &record->fields[guard->first_named]) ||
                   outlines_match(&guard->name_outlines, &record->fields[guard->last_named])) &&
        !check_outlined(guard, record, error))
        return false;
    if (G_UNLIKELY(deserves_look(guard, record)) && guard->finds_totals &&
        !look(guard, record, error))
        return false;
    guard->previous = record->place;
    return true;
}

bool row_guard_finish(const RowGuard *guard, GError **error)
{
    if (guard->total)
        return refuse(
            guard, FAILURE_TOTAL_ROW, guard->total,
            "the last row is a total or an average: set `footer` to a pattern that matches it, or "
            "`footer = \"\"` if it is data",
            error);
    if (guard->judged_place == guard->previous && totals_first_is_total(guard->totals))
        return refuse_first(guard, error);
    if (!check_first_text(guard, error))
        return false;
    return !guard->note ||
           refuse(guard, FAILURE_FOOTER, guard->note,
                  "this is a note below the rows: set `footer` to a pattern that matches it, or "
                  "`footer = \"\"` if it is data",
                  error);
}
