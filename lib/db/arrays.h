/* Many rows as the parameters of one statement: an array for each column, for unnest(). */
#pragma once

#include "base/text.h"
#include "db/query.h"

typedef struct Arrays Arrays;

Arrays *arrays_new(const Db *db, size_t column_count);
void arrays_free(Arrays *arrays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrays, arrays_free)

/* Each call fills the next column, row after row. Text that the database could not hold is
 * escaped. A NULL string and a negative count are SQL's NULL. */
void arrays_add_text(Arrays *arrays, const char *text);
void arrays_add_int(Arrays *arrays, int64_t value);
void arrays_add_count(Arrays *arrays, int64_t count);

/* `text` in base64, or NULL if arrays_add_text would keep it as it is. */
void arrays_add_original(Arrays *arrays, const char *text);

/* Ends the arrays. The result is valid until they are freed. */
Params arrays_finish(Arrays *arrays);
