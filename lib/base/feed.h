/* One feed's settings, with every default applied. lib/config makes them; nobody changes them. */
#pragma once

#include "base/dialect.h"

typedef enum {
    DEDUPE_NAME_OR_CONTENT,
    DEDUPE_NAME,
    DEDUPE_CONTENT,
} Dedupe;

typedef enum {
    RESEND_REJECT,
    RESEND_REPLACE,
} Resend;

typedef enum {
    MODE_APPEND,
    MODE_UNIQUE,
    MODE_UPSERT,
    MODE_REPLACE,
} Mode;

typedef enum {
    EXTRA_IGNORE,
    EXTRA_FAIL,
} ExtraColumns;

typedef enum {
    MISSING_FAIL,
    MISSING_NULL,
} MissingColumns;

typedef enum {
    META_NONE,
    META_FILE_NAME,
    META_FILE_PATH,
    META_FILE_ID,
    META_LINE,
    META_LOADED_AT,
} Meta;

/* An entry of `columns`. At most one source is set; with none, the source is the header `name`. */
typedef struct {
    const char *name;
    const char *from;  /* or NULL */
    int64_t position;  /* from 1, or 0 */
    int64_t start;     /* from 1, or 0 */
    int64_t width;     /* set with `start` */
    Meta meta;         /* or META_NONE */
    GRegex *from_name; /* has one group; or NULL */
    const char *format;
    const char *const *null_values; /* NULL: the feed's */
    const char *sql;
} FeedColumn;

/* `max_rejects`: one of the two is zero. */
typedef struct {
    uint64_t rows;
    double percent;
} RejectLimit;

/* Paths are absolute. Lists of strings end with NULL. A setting without a value is NULL or 0. */
typedef struct {
    const char *name;
    const char *folder;
    const char *table;

    const char *incoming;
    const char *processed;
    const char *rejected;
    const char *failed;
    const char *archive_layout;
    const char *const *match;
    bool recursive;
    uint64_t settle_usec;
    const char *done_file;
    uint64_t expect_every_usec;

    Dedupe dedupe;
    Resend resend;
    Mode mode;
    const char *const *key; /* NULL: the primary key */
    RejectLimit max_rejects;

    Dialect dialect;
    const char *const *null_values; /* never NULL */
    DecimalMark decimal_mark;
    DateOrder date_order;
    const char *timezone;
    ExtraColumns extra_columns;
    MissingColumns missing_columns;
    const FeedColumn *columns;
    size_t column_count;
    const char *before_sql;
    const char *after_sql;
} Feed;

/* Where the rows and the status tables are. */
typedef struct {
    const char *conninfo;
    const char *password_file; /* or NULL; read at each connection */
    const char *schema;
} Database;
