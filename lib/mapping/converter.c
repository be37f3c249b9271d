#include "mapping/converter.h"

#include "mapping/constants.h"
#include "mapping/survey.h"
#include "value/cursor.h"

#define NULL_FIELD UINT32_MAX

/* A source, with what the loop over a record needs close at hand. */
typedef struct {
    size_t field;
    Encoder *encoder;
    bool has_null_values;
    bool keeps_empty; /* "" is the empty string */
    const Binding *binding;
    Buffer constant; /* without a field: the value, unless it is the line */
} Step;

struct Converter {
    Mapping *mapping;
    const Plan *plan;
    const Reader *reader;
    Outcome *file;
    Survey survey;
    bool noted_unnamed;
    size_t count;
    Step steps[];
};

void converter_free(Converter *converter)
{
    for (size_t i = 0; i < converter->count; i++)
        buffer_clear(&converter->steps[i].constant);
    survey_clear(&converter->survey);
    g_free(converter);
}

static void restart_conventions(Mapping *mapping)
{
    conventions_start(&mapping->conventions, mapping->target->decimal_mark,
                      mapping->target->date_order, mapping->conventions.zone);
}

Converter *converter_new(Mapping *mapping, const Plan *plan, const Input *input,
                         const Reader *reader, Outcome *file, GError **error)
{
    g_autoptr(Converter) converter = g_malloc0(sizeof(Converter) + plan->count * sizeof(Step));
    *converter =
        (Converter){mapping, plan, reader, file, {*input, &mapping->read}, false, plan->count};
    restart_conventions(mapping);
    for (size_t i = 0; i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        Step *step = &converter->steps[i];
        step->field = plan->sources[i].field;
        step->encoder = binding->encoder;
        step->has_null_values = binding->null_values[0] != NULL;
        step->keeps_empty = binding->encoder->is_text && !reader_layout(reader)->quotes_everything;
        step->binding = binding;
        if (step->field == NO_FIELD && binding->settings->meta != META_LINE &&
            !constant_encode(mapping, binding, file, &step->constant, error))
            return NULL;
    }

    /* How a date is written in the file's name proves nothing about those inside it. */
    restart_conventions(mapping);
    return g_steal_pointer(&converter);
}

static RowResult put_null(const Step *step, Buffer *out, RowProblem *problem)
{
    const Binding *binding = step->binding;
    if (G_LIKELY(!binding->required)) {
        buffer_append_32(out, NULL_FIELD);
        return ROW_GOOD;
    }
    *problem = (RowProblem){binding->column->name, step->field,
                            g_strdup(binding->key_place
                                         ? "there is no value, and a key cannot be NULL"
                                         : "there is no value, and the column is NOT NULL")};
    return ROW_BAD;
}

/* What to do with a value that its encoder did not take at once. */
static RowResult put_doubtful(Converter *converter, const Step *step, Encoder *encoder, Text text,
                              Verdict verdict, Place place, Buffer *out, RowProblem *problem,
                              GError **error)
{
    Text bare = blanks_trim(text);
    if (!encoder->is_text && (bare.length == 0 || binding_is_null(step->binding, bare)))
        return put_null(step, out, problem);

    while (verdict == VALUE_AMBIGUOUS && !converter->survey.finished) {
        if (!survey_advance(&converter->survey, converter->plan, &converter->mapping->conventions,
                            error))
            return ROW_ERROR;
        verdict = encoder->encode(encoder, text, out);
    }
    if (verdict == VALUE_OK)
        return ROW_GOOD;

    const char *column = step->binding->column->name;
    g_autofree char *why = encoder_explain(encoder, text);
    if (verdict == VALUE_AMBIGUOUS) {
        g_autofree char *where = reader_describe(converter->reader, place, step->field);
        error_fail(error, FAILURE_AMBIGUOUS_VALUE, "%s, column \"%s\": %s", where, column, why);
        return ROW_ERROR;
    }
    *problem = (RowProblem){column, step->field, g_steal_pointer(&why)};
    return ROW_BAD;
}

/* A column's `format` says what a number means, as in seconds since 1970; a date needs none. */
static Encoder *typed_encoder(const Converter *converter, const Step *step, FieldKind kind)
{
    if (step->binding->settings->format && kind != FIELD_DATE)
        return step->encoder;
    return mapping_typed_encoder(converter->mapping, step->binding);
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

/* An empty header is an extra column only once a row has a value under it. */
static bool has_unwanted_value(Converter *converter, const Record *record, RowProblem *problem)
{
    const GArray *unnamed = converter->plan->unnamed;
    for (guint i = 0; i < unnamed->len && !converter->noted_unnamed; i++) {
        size_t field = g_array_index(unnamed, size_t, i);
        if (record->fields[field].text.length == 0)
            continue;
        if (converter->mapping->target->extra_columns == EXTRA_FAIL) {
            *problem = (RowProblem){
                NULL, NO_FIELD,
                g_strdup_printf("field %zu has a value but no header, and extra_columns = \"fail\"",
                                field + 1)};
            return true;
        }
        g_autofree char *where = reader_describe(converter->reader, record->place, NO_FIELD);
        outcome_add_note(converter->file, "ignored values with no header, first in field %zu of %s",
                         field + 1, where);
        converter->noted_unnamed = true;
    }
    return false;
}

RowResult converter_put(Converter *converter, const Record *record, Buffer *out,
                        RowProblem *problem, GError **error)
{
    if (G_UNLIKELY(record->problem)) {
        *problem = (RowProblem){NULL, NO_FIELD, g_strdup(record->problem)};
        return ROW_BAD;
    }
    if (G_UNLIKELY(converter->plan->unnamed->len) && has_unwanted_value(converter, record, problem))
        return ROW_BAD;

    char digits[2 * TEXT_PADDING];
    size_t start = out->length;
    RowResult row = ROW_GOOD;
    buffer_append_16(out, (uint16_t)converter->count);
    for (const Step *step = converter->steps, *end = step + converter->count;
         step < end && row == ROW_GOOD; step++) {
        Text text;
        Encoder *encoder = step->encoder;
        if (G_LIKELY(step->field != NO_FIELD)) {
            const Field *field = &record->fields[step->field];
            text = field->text;
            if (text.length ? step->has_null_values && binding_is_null(step->binding, text)
                            : !(field->kind == FIELD_QUOTED && step->keeps_empty)) {
                row = put_null(step, out, problem);
                continue;
            }
            if (G_UNLIKELY(field->kind > FIELD_QUOTED))
                encoder = typed_encoder(converter, step, field->kind);
        } else if (step->constant.length) {
            buffer_append(out, step->constant.data, step->constant.length);
            continue;
        } else {
            text = line_text(digits, place_line(record->place));
        }

        Verdict verdict = encoder->encode(encoder, text, out);
        if (G_UNLIKELY(verdict != VALUE_OK))
            row = put_doubtful(converter, step, encoder, text, verdict, record->place, out, problem,
                               error);
    }
    if (G_UNLIKELY(row != ROW_GOOD))
        out->length = start;
    return row;
}

void converter_weigh(Converter *converter, const Record *record)
{
    survey_weigh(&converter->survey, converter->plan, record);
}
