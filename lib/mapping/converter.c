#include "mapping/converter.h"

#include "mapping/clock_changes.h"
#include "mapping/constants.h"
#include "mapping/extra.h"
#include "mapping/nested.h"
#include "mapping/nulls.h"
#include "value/cursor.h"

#define NULL_FIELD UINT32_MAX

/* A source, with what the loop over a record needs close at hand. */
typedef struct {
    size_t field;
    Encoder *encoder;
    bool has_null_values;
    bool keeps_empty;
    FieldKind last_plain_kind; /* those above it are not simply the encoder's to read */
    const Binding *binding;
    Buffer constant;             /* without a field: the value, unless it varies */
    ClockChanges *clock_changes; /* made when first needed */
} Step;

/* A name that the reader gives, as a field's text. */
typedef struct {
    char *given;
    Buffer text;
} PartName;

/* A record, and where its tuple or its fault goes. */
typedef struct {
    const Record *record;
    Buffer *out;
    RowProblem *problem;
    GError **error;
} RowOutput;

struct Converter {
    Mapping *mapping;
    const Plan *plan;
    const Reader *reader;
    Outcome *file;
    Survey survey;
    Nulls nulls;
    NestedBuffers nested;
    ExtraObject extra;
    PartName member;
    PartName sheet;
    bool quotes_everything;
    bool noted_unnamed;
    size_t count;
    Step steps[];
};

static void part_name_clear(PartName *name)
{
    g_free(name->given);
    buffer_clear(&name->text);
}

void converter_free(Converter *converter)
{
    for (size_t i = 0; i < converter->count; i++) {
        buffer_clear(&converter->steps[i].constant);
        g_clear_pointer(&converter->steps[i].clock_changes, clock_changes_free);
    }
    survey_clear(&converter->survey);
    extra_object_clear(&converter->extra);
    part_name_clear(&converter->member);
    part_name_clear(&converter->sheet);
    nulls_clear(&converter->nulls);
    nested_buffers_clear(&converter->nested);
    g_free(converter);
}

static void restart_conventions(Mapping *mapping)
{
    conventions_start(&mapping->conventions, mapping->target, mapping->conventions.zone);
    for (size_t i = 0; i < mapping->table->column_count; i++) {
        encoder_start_file(mapping->bindings[i].encoder);
        if (mapping->bindings[i].typed_encoder)
            encoder_start_file(mapping->bindings[i].typed_encoder);
    }
}

static bool varies_by_record(Meta meta)
{
    return meta == META_LINE || meta == META_MEMBER || meta == META_SHEET || meta == META_EXTRA;
}

Converter *converter_new(Mapping *mapping, const Plan *plan, const Input *input,
                         const Reader *reader, Outcome *file, GError **error)
{
    g_autoptr(Converter) converter = g_malloc0(sizeof(Converter) + plan->count * sizeof(Step));
    Survey survey = {*input, &mapping->read};
    *converter = (Converter){mapping, plan, reader, file, survey, {survey}, .count = plan->count};
    converter->quotes_everything = reader_layout(reader)->quotes_everything;
    restart_conventions(mapping);
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        Step *step = &converter->steps[i];
        step->field = plan->sources[i].field;
        step->encoder = binding->encoder;
        step->has_null_values = binding->null_values != NULL;
        step->last_plain_kind = reader_layout(reader)->records && binding_takes_nested(binding)
                                    ? FIELD_BARE
                                    : FIELD_QUOTED;
        step->keeps_empty =
            binding->encoder->is_text && mapping->target->empty_text == EMPTY_TEXT_KEPT;
        step->binding = binding;
        if (step->field == NO_FIELD && !varies_by_record(binding->settings->meta) &&
            !constant_encode(mapping, binding, file, &step->constant, error))
            return NULL;
    }

    if (plan->extra)
        extra_object_open(&converter->extra, plan->extra, reader_layout(reader));

    /* How a date is written in the file's name proves nothing about those inside it. */
    restart_conventions(mapping);
    return g_steal_pointer(&converter);
}

static RowResult put_null(const Step *step, const RowOutput *row)
{
    const Binding *binding = step->binding;
    if (G_LIKELY(!binding->required)) {
        buffer_append_32(row->out, NULL_FIELD);
        return ROW_GOOD;
    }
    *row->problem = (RowProblem){binding->column->name, step->field,
                                 g_strdup(binding->key_place
                                              ? "there is no value, and a key cannot be NULL"
                                              : "there is no value, and the column is NOT NULL")};
    return ROW_BAD;
}

static RowResult put_at_clock_change(Converter *converter, size_t index, Encoder *encoder,
                                     const RowOutput *row)
{
    Step *step = &converter->steps[index];
    Survey start = {converter->survey.input, converter->survey.options};
    if (!step->clock_changes)
        step->clock_changes =
            clock_changes_new(&start, converter->plan, &converter->plan->sources[index]);
    bool collides = false;
    if (!clock_changes_resolve(step->clock_changes, encoder, row->record, row->out, &collides,
                               row->error))
        return ROW_ERROR;
    if (!collides)
        return ROW_GOOD;
    g_autofree char *where = reader_describe(converter->reader, row->record->place, step->field);
    g_autofree char *quoted = text_quote(row->record->fields[step->field].text);
    error_fail(row->error, FAILURE_AMBIGUOUS_VALUE,
               "%s, column \"%s\": %s falls where the clocks change, and could get the key of a "
               "row that means another time. Send times with offsets to a timestamptz "
               "column, or set timezone to a zone without daylight saving, such as \"UTC\"",
               where, step->binding->column->name, quoted);
    return ROW_ERROR;
}

/* What to do with a value that its encoder did not take at once. */
G_GNUC_NO_INLINE static RowResult put_doubtful(Converter *converter, const Step *step,
                                               Encoder *encoder, Text text, EncodeResult result,
                                               const RowOutput *row)
{
    Text bare = blanks_trim(text);
    if (!encoder->is_text &&
        (bare.length == 0 || binding_is_null(step->binding, bare) || text_is_null_word(bare)))
        return put_null(step, row);

    while (result == VALUE_AMBIGUOUS && !converter->survey.finished) {
        if (!survey_advance(&converter->survey, converter->plan, &converter->mapping->conventions,
                            row->error))
            return ROW_ERROR;
        result = encoder->encode(encoder, text, row->out);
    }
    if (result == VALUE_OK)
        return ROW_GOOD;
    if (result == VALUE_AT_CLOCK_CHANGE)
        return put_at_clock_change(converter, (size_t)(step - converter->steps), encoder, row);

    const char *column = step->binding->column->name;
    g_autofree char *why = encoder_explain(encoder, text);
    if (result == VALUE_AMBIGUOUS) {
        g_autofree char *where =
            reader_describe(converter->reader, row->record->place, step->field);
        error_fail(row->error, FAILURE_AMBIGUOUS_VALUE, "%s, column \"%s\": %s", where, column,
                   why);
        return ROW_ERROR;
    }
    *row->problem = (RowProblem){column, step->field, g_steal_pointer(&why)};
    return ROW_BAD;
}

static inline RowResult put_text(Converter *converter, const Step *step, Encoder *encoder,
                                 Text text, const RowOutput *row)
{
    EncodeResult result = encoder->encode(encoder, text, row->out);
    return G_LIKELY(result == VALUE_OK) ? ROW_GOOD
                                        : put_doubtful(converter, step, encoder, text, result, row);
}

static inline bool may_be_null(const Step *step, Text text)
{
    return text.length == 0 || text_is_null_word(text) ||
           (step->has_null_values && binding_is_null(step->binding, text));
}

/* A column's `format` says what a number means, as in seconds since 1970; a date needs none. */
static Encoder *typed_encoder(const Converter *converter, const Step *step, FieldKind kind)
{
    if (kind == FIELD_QUOTED || (step->binding->settings->format && kind != FIELD_DATE))
        return step->encoder;
    return mapping_typed_encoder(converter->mapping, step->binding);
}

/* Where a number measures something, its sixteenth digit does not matter as that of an id does. */
static bool takes_rounded(const ValueType *type)
{
    return type->oid == OID_REAL || type->oid == OID_DOUBLE || type->oid == OID_NUMERIC;
}

/* Why the column cannot take a typed field, or NULL. */
static char *explain_unreadable(const Binding *binding, const Field *field)
{
    int length = (int)field->text.length;
    if (field->kind == FIELD_ERROR)
        return g_strndup(field->text.data, field->text.length);
    if (field->kind == FIELD_ERROR_CODE)
        return g_strdup_printf("the cell has the error %.*s; if that means no value, list it in "
                               "`null_values`",
                               length, field->text.data);
    if (field->kind == FIELD_ROUNDED && !takes_rounded(binding->type))
        return g_strdup_printf(
            "%.*s has lost all but 15 of its digits: have the cell written as text", length,
            field->text.data);
    return NULL;
}

static Text line_text(char digits[static 2 * TEXT_PADDING], int64_t line)
{
    char *end = digits + TEXT_PADDING;
    char *start = end;
    memset(end, 0, TEXT_PADDING);
    for (; line > 0; line /= 10)
        *--start = (char)('0' + line % 10);
    return (Text){start, (size_t)(end - start)};
}

static Text name_text(PartName *name, const char *given)
{
    if (G_UNLIKELY(g_strcmp0(given, name->given) != 0)) {
        g_autofree char *valid = text_escape(text_of(given), ESCAPE_INVALID);
        g_free(name->given);
        name->given = g_strdup(given);
        name->text.length = 0;
        buffer_append(&name->text, valid, strlen(valid));
        buffer_pad(&name->text, TEXT_PADDING);
    }
    return (Text){name->text.data, name->text.length};
}

/* The value of a `meta` that varies by record. Only a workbook has a sheet. */
static Text meta_text(Converter *converter, const Step *step, const Record *record,
                      char digits[static 2 * TEXT_PADDING])
{
    const Reader *reader = converter->reader;
    Meta meta = step->binding->settings->meta;
    if (meta == META_EXTRA)
        return (Text){converter->extra.json.data, converter->extra.json.length};
    if (meta == META_LINE)
        return line_text(digits, place_line(record->place));
    return meta == META_MEMBER ? name_text(&converter->member, reader->member)
                               : name_text(&converter->sheet, reader->sheet ? reader->sheet : "");
}

/* An empty header is an extra column only once a row has a value under it. */
G_GNUC_NO_INLINE static bool has_unwanted_value(Converter *converter, const Record *record,
                                                RowProblem *problem)
{
    const GArray *unnamed = converter->plan->unnamed;
    for (guint i = 0; i < unnamed->len && !converter->noted_unnamed; i++) {
        size_t field = g_array_index(unnamed, size_t, i);
        if (record->fields[field].text.length == 0)
            continue;
        ExtraColumns setting = converter->mapping->target->extra_columns;
        if (setting == EXTRA_FAIL || setting == EXTRA_ADD) {
            *problem = (RowProblem){
                NULL, NO_FIELD,
                g_strdup_printf("field %zu has a value but no header, and extra_columns = \"%s\"",
                                field + 1, setting == EXTRA_ADD ? "add" : "fail")};
            return true;
        }
        g_autofree char *where = reader_describe(converter->reader, record->place, NO_FIELD);
        outcome_add_note(converter->file, "ignored values with no header, first in field %zu of %s",
                         field + 1, where);
        converter->noted_unnamed = true;
    }
    return false;
}

/* Deals with the record as a whole, and with the fields that no column takes for itself. */
static inline bool admit(Converter *converter, const Record *record, RowProblem *problem)
{
    const Plan *plan = converter->plan;
    if (G_UNLIKELY(record->problem)) {
        *problem = (RowProblem){NULL, NO_FIELD, g_strdup(record->problem)};
        return false;
    }
    char *why = G_UNLIKELY(plan->extra) ? extra_object_write(&converter->extra, record) : NULL;
    if (G_UNLIKELY(why))
        *problem = (RowProblem){NULL, NO_FIELD, why};
    return !why &&
           !(G_UNLIKELY(plan->unnamed->len) && has_unwanted_value(converter, record, problem));
}

/* A column that takes no field. */
G_GNUC_NO_INLINE static RowResult put_constant(Converter *converter, const Step *step,
                                               const RowOutput *row)
{
    if (step->constant.length) {
        buffer_append(row->out, step->constant.data, step->constant.length);
        return ROW_GOOD;
    }
    char digits[2 * TEXT_PADDING];
    Text text = meta_text(converter, step, row->record, digits);
    return text.length ? put_text(converter, step, step->encoder, text, row) : put_null(step, row);
}

/* A field that its format has typed, or that may hold a nested value. */
G_GNUC_NO_INLINE static RowResult put_typed(Converter *converter, const Step *step, Field field,
                                            const RowOutput *row)
{
    if (step->last_plain_kind == FIELD_BARE || field.kind >= FIELD_NESTED)
        field = nested_read(&converter->nested, step->binding, field);
    char *why = field.kind > FIELD_DATE ? explain_unreadable(step->binding, &field) : NULL;
    if (!why)
        return put_text(converter, step, typed_encoder(converter, step, field.kind), field.text,
                        row);
    *row->problem = (RowProblem){step->binding->column->name, step->field, why};
    return ROW_BAD;
}

static inline RowResult put_value(Converter *converter, const Step *step, const Field *field,
                                  const RowOutput *row)
{
    return G_LIKELY(field->kind <= step->last_plain_kind)
               ? put_text(converter, step, step->encoder, field->text, row)
               : put_typed(converter, step, *field, row);
}

/* A field that is empty, or spells NULL. */
G_GNUC_NO_INLINE static RowResult put_nullable(Converter *converter, const Step *step,
                                               const Field *field, const RowOutput *row)
{
    NullMeaning meaning = MEANS_NULL;
    if (G_UNLIKELY(step->keeps_empty) && field->text.length == 0 && field->kind <= FIELD_QUOTED)
        meaning = MEANS_VALUE;
    else if ((field->text.length || field->kind == FIELD_QUOTED) &&
             !nulls_read(&converter->nulls, converter->plan, reader_layout(converter->reader),
                         step->binding, field, &meaning, row->error))
        return ROW_ERROR;
    if (meaning != MEANS_EITHER)
        return meaning == MEANS_NULL ? put_null(step, row) : put_value(converter, step, field, row);

    g_autofree char *where = reader_describe(converter->reader, row->record->place, step->field);
    const char *word = *field->text.data == 'N' ? "NULL" : "\\\\N";
    error_fail(row->error, FAILURE_AMBIGUOUS_VALUE,
               "%s, column \"%s\": %.*s may mean no value, or be text, and nothing else in the "
               "file says which. Set null_values = [\"%s\"], or null_values = [] if it is text",
               where, step->binding->column->name, (int)field->text.length, field->text.data, word);
    return ROW_ERROR;
}

static inline RowResult put_column(Converter *converter, const Step *step, const RowOutput *row)
{
    if (G_UNLIKELY(step->field == NO_FIELD))
        return put_constant(converter, step, row);
    const Field *field = &row->record->fields[step->field];
    return G_UNLIKELY(may_be_null(step, field->text)) ? put_nullable(converter, step, field, row)
                                                      : put_value(converter, step, field, row);
}

RowResult converter_put(Converter *converter, const Record *record, Buffer *out,
                        RowProblem *problem, GError **error)
{
    if (G_UNLIKELY(converter->quotes_everything) &&
        !nulls_check_sample(&converter->nulls, converter->plan, record, error))
        return ROW_ERROR;
    if (!admit(converter, record, problem))
        return ROW_BAD;

    const RowOutput row = {record, out, problem, error};
    size_t start = out->length;
    buffer_append_16(out, (uint16_t)converter->count);
    for (const Step *step = converter->steps, *end = step + converter->count; step < end; step++) {
        RowResult result = put_column(converter, step, &row);
        if (G_UNLIKELY(result != ROW_GOOD)) {
            out->length = start;
            return result;
        }
    }
    return ROW_GOOD;
}

void converter_weigh(Converter *converter, const Record *record)
{
    /* These records come first, so nothing has yet been taken from a sample. */
    if (converter->quotes_everything)
        nulls_check_sample(&converter->nulls, converter->plan, record, NULL);
    survey_weigh(&converter->survey, converter->plan, record);
}
