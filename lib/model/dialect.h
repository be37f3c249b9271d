/* How a sender writes files and values: the settings that lib/format and lib/value obey. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FILE_TYPE_UNKNOWN,
    FILE_TYPE_TEXT,
    FILE_TYPE_XLSX,
    FILE_TYPE_JSON,
    FILE_TYPE_XML,
} FileType;

typedef enum {
    SHORT_ROWS_FAIL,
    SHORT_ROWS_NULL,
} ShortRows;

typedef enum {
    LONG_ROWS_FAIL,
    LONG_ROWS_JOIN,
} LongRows;

typedef enum {
    WIDTH_UNSET, /* characters, unless the file's lines show otherwise */
    WIDTH_CHARACTERS,
    WIDTH_BYTES,
} WidthUnit;

/* Lists end with NULL. A setting without a value is NULL. */
typedef struct Dialect Dialect;
struct Dialect {
    const char *member;              /* a glob for files in a zip */
    const char *const *skip_members; /* globs */
    GRegex *only_lines;
    GRegex *const *skip_lines;    /* the empty pattern matches no line */
    const Dialect *const *others; /* those of the feed's other tables */
    const char *table_tag;        /* in the names of its rejects files, if there are others */

    FileType file_type;
    const char *sheet;     /* a glob; NULL: found */
    const char *records;   /* the path to the rows of JSON or XML; NULL: found */
    const char *encoding;  /* an iconv name */
    const char *delimiter; /* NULL: found */
    const char *row_end;   /* NULL: found */
    const char *quote;     /* "": none */
    const char *escape;    /* NULL: a quote is doubled */
    bool header;
    int64_t skip_rows; /* negative: found */
    GRegex *footer;    /* NULL: not set. The empty pattern: no footer, and totals are data */
    bool trim;
    bool merge_delimiters;
    ShortRows short_rows;
    LongRows long_rows;
    WidthUnit width_unit;
    uint64_t max_record_bytes;
};

#define FOOTER_COUNT_GROUP "rows"

/* The names of a `footer`'s other groups: the columns whose sums it states. The pattern may be
 * NULL. The caller frees them. */
char **footer_total_names(GRegex *pattern);

/* Whether `skip_members` covers a path in a zip. */
bool dialect_skips_member(const Dialect *dialect, const char *path);

typedef enum {
    DECIMAL_UNKNOWN,
    DECIMAL_POINT,
    DECIMAL_COMMA,
} DecimalMark;

typedef enum {
    ORDER_UNKNOWN,
    ORDER_DMY,
    ORDER_MDY,
    ORDER_YMD,
} DateOrder;

/* As settings spell them, by value, with "" for the unknown one and NULL at the end. */
extern const char *const FILE_TYPE_NAMES[];
extern const char *const DECIMAL_MARK_NAMES[];
extern const char *const DATE_ORDER_NAMES[];

/* Whether a file of this name holds the rejected rows of another of the feed's tables. */
bool dialect_leaves_to_other(const Dialect *dialect, const char *file_name);
