/* Whether a field that spells NULL means it, for one file.
 *
 * Outside text it can mean nothing else. In a text column the rest of the file may have to say, so
 * the first such field starts a second reader.
 *
 * Where everything is quoted, "" is NULL unless some empty field is bare, and to prove that none is
 * would take a whole second pass. So the start of the file serves as a sample, as Input describes.
 */
#pragma once

#include "mapping/survey.h"

typedef struct {
    Survey survey;
    GArray *spellings;  /* how the survey has seen each one written */
    bool has_bare_text; /* it has seen other text without quotes */
    bool is_sampled;    /* it was stopped early, and "" was taken for NULL */
} Nulls;

void nulls_clear(Nulls *nulls);

typedef enum {
    MEANS_VALUE,
    MEANS_NULL,
    MEANS_EITHER, /* the file does not say, and `null_values` is not set */
} NullMeaning;

/* Whether the text is NULL, null or \N, as databases write it. */
static inline bool text_is_null_word(Text text)
{
    /* The padding lets the bytes be compared first, and they seldom match, unlike the length. */
    return (memcmp(text.data, "NULL", 4) == 0 && text.length == 4) ||
           (memcmp(text.data, "null", 4) == 0 && text.length == 4) ||
           (memcmp(text.data, "\\N", 2) == 0 && text.length == 2);
}

/* For a field with text that is empty, a null word or one of the column's `null_values`. */
MUST_CHECK bool nulls_read(Nulls *nulls, const Plan *plan, const Layout *layout,
                           const Binding *binding, const Field *field, NullMeaning *meaning,
                           GError **error);

/* For each record of a file that quotes everything. Fails if it shows that the sample misled. */
bool nulls_check_sample(Nulls *nulls, const Plan *plan, const Record *record, GError **error);
