#include "mapping/survey.h"

#include "base/fd.h"
#include "format/open.h"

#define STOP_CHECK_BYTES ((uint64_t)4 << 20)

void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->reader, reader_free);
    buffer_clear(&survey->scratch);
}

static bool open_reader(Survey *survey, GError **error)
{
    survey->reader = reader_open(&survey->input, survey->options, error);
    return survey->reader != NULL;
}

ReadStep survey_next(Survey *survey, Record *record, GError **error)
{
    if (!survey->reader && !open_reader(survey, error))
        return READ_ERROR;
    if (survey->unchecked_bytes > STOP_CHECK_BYTES) {
        survey->unchecked_bytes = 0;
        if (!fd_check_stop(survey->input.stop_fd, error))
            return READ_ERROR;
    }
    ReadStep step = reader_next(survey->reader, record, error);
    if (step == READ_RECORD)
        survey->unchecked_bytes += record->raw.length;
    return step;
}

void survey_weigh(Survey *survey, const Plan *plan, const Record *record)
{
    for (size_t i = 0; !record->problem && i < plan->count; i++) {
        const ColumnSource *source = &plan->sources[i];
        Encoder *encoder = source->binding->encoder;
        if (!encoder->survey || source->field == NO_FIELD)
            continue;
        Text text = record->fields[source->field].text;
        if (text.length && record->fields[source->field].kind <= FIELD_QUOTED &&
            !binding_is_null(source->binding, text))
            encoder->survey(encoder, text, &survey->scratch);
    }
    survey->scratch.length = 0;
}

bool survey_advance(Survey *survey, const Plan *plan, Conventions *conventions, GError **error)
{
    DecimalMark mark = conventions->decimal_mark;
    DateOrder order = conventions->date_order;
    Record record;
    ReadStep step = READ_RECORD;
    while ((step = survey_next(survey, &record, error)) == READ_RECORD) {
        survey_weigh(survey, plan, &record);
        if (conventions->decimal_mark != mark || conventions->date_order != order)
            return true;
    }
    if (step == READ_ERROR)
        return false;

    survey->finished = true;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->sources[i].field != NO_FIELD)
            encoder_conclude(plan->sources[i].binding->encoder, conventions);
    conventions_conclude(conventions,
                         g_strcmp0(reader_layout(survey->reader)->delimiter, ",") == 0);
    return true;
}

bool survey_count_records(const Input *input, const ReadOptions *options, int64_t *count,
                          GError **error)
{
    g_auto(Survey) survey = {*input, options};
    Record record;
    ReadStep step = READ_RECORD;
    for (*count = 0; (step = survey_next(&survey, &record, error)) == READ_RECORD;)
        ++*count;
    return step == READ_END;
}
