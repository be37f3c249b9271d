/* One table that a feed fills, and the settings by which a file is read for it. */
#pragma once

#include "model/dialect.h"
#include "model/mode.h"

typedef enum {
    EXTRA_UNSET, /* ignores them, unless one may be a renamed column */
    EXTRA_IGNORE,
    EXTRA_FAIL,
    EXTRA_ADD,
} ExtraColumns;

typedef enum {
    MISSING_UNSET, /* fails */
    MISSING_FAIL,
    MISSING_NULL,
} MissingColumns;

typedef enum {
    EMPTY_TEXT_NULL,
    EMPTY_TEXT_KEPT,
} EmptyText;

typedef enum {
    META_NONE,
    META_FILE_NAME,
    META_FILE_PATH,
    META_FILE_ID,
    META_LINE,
    META_LOADED_AT,
    META_MEMBER,
    META_SHEET,
    META_EXTRA,
} Meta;

/* The suffix of an amount that means minus. */
typedef enum {
    NEGATIVE_UNSET,
    NEGATIVE_DR,
    NEGATIVE_CR,
} NegativeSuffix;

/* An entry of `columns`. At most one source is set; with none, the source is the header `name`. */
typedef struct {
    const char *name;
    const char *from;  /* or NULL */
    int64_t position;  /* from 1, or 0 */
    int64_t start;     /* from 1, or 0 */
    int64_t width;     /* set with `start` */
    Meta meta;         /* or META_NONE */
    GRegex *from_name; /* has one group; or NULL */
    GRegex *from_line; /* likewise */
    const char *type;
    const char *format;
    int64_t implied_decimals;
    bool overpunch;
    NegativeSuffix negative;
    const char *const *null_values; /* NULL: the target's */
    const char *sql;
    bool is_field; /* it is an entry of `fields`, and is not stored */
} ColumnSettings;

/* Lists of strings end with NULL. A setting without a value is NULL or 0. */
typedef struct {
    const char *table;
    bool optional;            /* a delivery may have nothing for it */
    bool reads_like_previous; /* its settings for reading and columns are the previous target's */
    Mode mode;
    const char *const *key; /* NULL: the primary key */
    const char *where;
    const char *delete_when;
    const char *const *replace_by;
    double max_shrink_percent;

    Dialect dialect;
    const char *const *null_values;
    EmptyText empty_text;
    DecimalMark decimal_mark;
    DateOrder date_order;
    int64_t first_year;
    bool mixed_currencies;
    const char *timezone;
    ExtraColumns extra_columns;
    const char *const *ignorable_columns; /* globs that EXTRA_FAIL lets through */
    MissingColumns missing_columns;
    const ColumnSettings *columns; /* `fields` first, then `columns` */
    size_t column_count;
} Target;

static inline const ModeRules *target_rules(const Target *target)
{
    return &MODE_RULES[target->mode];
}
