/* A feed's settings bound to its table: all that can be planned before a file is seen. */
#pragma once

#include "db/catalog.h"
#include "read/reader.h"
#include "value/encoder.h"

typedef enum {
    ORIGIN_NONE, /* the server fills the column, or its `sql` needs no value */
    ORIGIN_HEADER,
    ORIGIN_POSITION, /* a numbered field, or a fixed-width span */
    ORIGIN_META,
    ORIGIN_NAME,
} Origin;

/* Where one column of the table gets its value. */
typedef struct {
    const Column *column;
    const FeedColumn *settings; /* empty for a column that `columns` does not list */
    Origin origin;
    const char *header; /* ORIGIN_HEADER: as written, and folded */
    char *folded;
    size_t field;     /* ORIGIN_POSITION: from 0 */
    size_t key_place; /* from 1, or 0 */
    Encoder *encoder; /* for a column with `sql`, one of text */
    const char *const *null_values;
    bool required; /* NULL makes a bad row, whatever the server would do with it */
} Binding;

/* Whether `text` is one of the column's `null_values`. */
static inline bool binding_is_null(const Binding *binding, Text text)
{
    for (const char *const *spelling = binding->null_values; *spelling; spelling++)
        if (text.length && **spelling == *text.data && text_equal(text_of(*spelling), text))
            return true;
    return false;
}

typedef struct {
    const Feed *feed;
    const Table *table;
    Binding *bindings; /* one per column, in the table's order */
    size_t key_count;
    const Binding *file_id; /* the column with meta = "file_id", or NULL */
    ReadOptions read;
    Conventions conventions; /* the encoders', for one file at a time */
} Target;

/* Borrows its arguments; `zone` may be NULL. Returns NULL with FAULT_SETUP if the settings and the
 * table do not fit together, or a privilege is missing. */
Target *target_new(const Feed *feed, const Table *table, Zone *zone, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Fails with FAULT_SETUP, giving the GRANT, unless the role has these privileges. */
MUST_CHECK bool target_require(const Target *target, unsigned privileges, GError **error);

/* Fails with FAULT_SETUP unless a column records each row's file. `purpose` needs it. */
MUST_CHECK bool target_require_file_id(const Target *target, const char *purpose, GError **error);

/* Deletes the rows of the files whose ids are in an SQL array, and sets *deleted to their number.
 */
MUST_CHECK bool target_delete_files(const Target *target, Db *db, const char *ids, int64_t *deleted,
                                    GError **error);
