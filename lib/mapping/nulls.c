#include "mapping/nulls.h"

#include "value/types.h"

#define SAMPLE_RECORDS 500

/* One spelling of NULL, and how the file has been seen to write it. */
typedef struct {
    char *text;
    bool bare;
    bool quoted;
    bool outside_text;
} NullSpelling;

void nulls_clear(Nulls *nulls)
{
    for (guint i = 0; nulls->spellings && i < nulls->spellings->len; i++)
        g_free(g_array_index(nulls->spellings, NullSpelling, i).text);
    g_clear_pointer(&nulls->spellings, g_array_unref);
    survey_clear(&nulls->survey);
}

static NullSpelling *find_spelling(Nulls *nulls, Text text)
{
    if (!nulls->spellings)
        nulls->spellings = g_array_new(FALSE, FALSE, sizeof(NullSpelling));
    GArray *spellings = nulls->spellings;
    guint i = 0;
    while (i < spellings->len &&
           !text_equal(text_of(g_array_index(spellings, NullSpelling, i).text), text))
        i++;
    if (i == spellings->len)
        g_array_append_vals(spellings, &(NullSpelling){g_strndup(text.data, text.length)}, 1);
    return &g_array_index(spellings, NullSpelling, i);
}

/* Whether the column's type has a value of this spelling: as JSON has null, or an enum may. */
static bool type_has_value(const Binding *binding, Text text)
{
    const Column *column = binding->column;
    if (column->type.oid == OID_JSON || column->type.oid == OID_JSONB)
        return text_equal(text, text_of("null"));
    for (const char *const *label = column->type.labels; label && *label; label++)
        if (text_equal(text, text_of(*label)))
            return true;
    return false;
}

static bool is_declared(const Binding *binding, Text text)
{
    return text.length == 0 || binding_is_null(binding, text);
}

static void note_record(Nulls *nulls, const Plan *plan, const Record *record)
{
    for (size_t i = 0; !record->problem && i < plan->count; i++) {
        const Binding *binding = plan->sources[i].binding;
        if (plan->sources[i].field == NO_FIELD)
            continue;
        const Field *field = &record->fields[plan->sources[i].field];
        if (field->kind > FIELD_QUOTED)
            continue;
        bool is_text = binding->encoder->is_text;
        if (!is_declared(binding, field->text) && !text_is_null_word(field->text)) {
            nulls->has_bare_text |= is_text && field->kind == FIELD_BARE;
        } else if (!type_has_value(binding, field->text)) {
            NullSpelling *seen = find_spelling(nulls, field->text);
            seen->bare |= field->kind == FIELD_BARE;
            seen->quoted |= field->kind == FIELD_QUOTED;
            seen->outside_text |= !is_text;
        }
    }
}

/* Whether nothing later in the file can change what a field of this kind means. */
static bool is_settled(const NullSpelling *seen, FieldKind kind)
{
    return kind == FIELD_QUOTED ? seen->bare : seen->quoted || seen->outside_text;
}

static bool sample_suffices(Nulls *nulls, const Field *field)
{
    const Survey *survey = &nulls->survey;
    if (field->text.length > 0 || !survey->input.sampled || !survey->reader ||
        survey->reader->record_count < SAMPLE_RECORDS)
        return false;
    return *survey->input.sampled = nulls->is_sampled = true;
}

static bool survey_until_settled(Nulls *nulls, const Plan *plan, const Field *field, GError **error)
{
    while (!nulls->survey.finished && !is_settled(find_spelling(nulls, field->text), field->kind) &&
           !sample_suffices(nulls, field)) {
        Record record;
        ReadStep step = survey_next(&nulls->survey, &record, error);
        if (step == READ_ERROR)
            return false;
        if (step == READ_RECORD)
            note_record(nulls, plan, &record);
        nulls->survey.finished = step == READ_END;
    }
    return true;
}

static NullMeaning meaning_in_text(Nulls *nulls, const Layout *layout, const Binding *binding,
                                   const Field *field)
{
    const NullSpelling *seen = find_spelling(nulls, field->text);
    bool proven = is_declared(binding, field->text) || seen->outside_text;
    if (field->kind == FIELD_QUOTED)
        return proven && !seen->bare ? MEANS_NULL : MEANS_VALUE;
    if (proven || seen->quoted || (layout->quotes_everything && !nulls->has_bare_text))
        return MEANS_NULL;

    /* In small letters it is also a word. */
    return binding->null_values || *field->text.data == 'n' ? MEANS_VALUE : MEANS_EITHER;
}

bool nulls_read(Nulls *nulls, const Plan *plan, const Layout *layout, const Binding *binding,
                const Field *field, NullMeaning *meaning, GError **error)
{
    Text text = field->text;
    bool declared = is_declared(binding, text);
    bool is_text = binding->encoder->is_text;
    if (layout->records && (is_text || binding_takes_json(binding))) {
        /* JSON and XML have a null of their own, so their text is text. */
        *meaning = binding_is_null(binding, text) ? MEANS_NULL : MEANS_VALUE;
    } else if (declared && (!is_text || field->kind != FIELD_QUOTED ||
                            (text.length == 0 && nulls->is_sampled))) {
        *meaning = MEANS_NULL;
    } else if (!is_text) {
        *meaning = type_has_value(binding, text) ? MEANS_VALUE : MEANS_NULL;
    } else if (text.length ? !declared && binding->only_listed_nulls : !layout->quotes_everything) {
        *meaning = MEANS_VALUE;
    } else {
        if (!survey_until_settled(nulls, plan, field, error))
            return false;
        *meaning = meaning_in_text(nulls, layout, binding, field);
    }
    return true;
}

bool nulls_check_sample(Nulls *nulls, const Plan *plan, const Record *record, GError **error)
{
    for (size_t i = 0; !record->problem && i < plan->count; i++) {
        size_t index = plan->sources[i].field;
        if (index == NO_FIELD || record->fields[index].text.length > 0 ||
            record->fields[index].kind != FIELD_BARE)
            continue;
        find_spelling(nulls, record->fields[index].text)->bare = true;
        return !nulls->is_sampled ||
               error_fail(error, FAILURE_AMBIGUOUS_VALUE, "only some empty fields have quotes");
    }
    return true;
}
