/* A file's records: descriptor > decompress > decode > split > records of borrowed fields. */
#pragma once

#include "base/dialect.h"
#include "base/error.h"
#include "base/text.h"

/* A fixed-width field, in characters from 1. */
typedef struct {
    size_t start;
    size_t width;
} Span;

/* What the table says about the file. Everything is borrowed for the reader's life. */
typedef struct {
    const Dialect *dialect;
    const char *const *names; /* headers to look for, folded by text_fold_name; none for a sample */
    size_t name_count;
    size_t field_count;     /* fields taken by position: a record has at least this many */
    bool field_count_exact; /* and no more, but for surplus empty ones */
    const Span *spans;      /* if any, records are fixed-width and field N is span N */
    size_t span_count;
    size_t buffer_bytes; /* how much to read at a time; 0 for the default */
} ReadOptions;

/* Valid UTF-8 with no NUL, unquoted, unescaped and trimmed. TEXT_PADDING bytes follow it. */
typedef struct {
    Text text;
    bool quoted;
} Field;

/* A data record. Everything in it is borrowed until the next call of reader_next. */
typedef struct {
    const Field *fields; /* the layout's `field_count` of them, unless `flaw` is set */
    int64_t line;        /* of its first character, from 1 */
    Text raw;            /* as decoded, without its row end */
    const char *flaw;    /* NULL, or why this is a bad row: a wrong field count, a stray quote */
} Record;

/* What was found at the top of the file. */
typedef struct {
    const char *compression; /* "gzip", "zip" and so on, or NULL */
    const char *delimiter;   /* NULL for fixed width or a single column */
    const char *row_end;
    int64_t header_line;       /* 0 without a header, and for a file with no text at all */
    const char *const *header; /* `field_count` names as written, or NULL when header_line is 0 */
    size_t field_count;
    bool quotes_everything; /* even the header, so that "" is just an empty field */
} Layout;

typedef enum {
    READ_RECORD,
    READ_END,
    READ_ERROR,
} ReadStep;

typedef struct Reader Reader;

/* Reads the first `size` bytes of `fd` with pread, so that readers can share a descriptor. Errors,
 * here and in reader_next, are FAULT_FILE unless the read itself failed. */
Reader *reader_open(int fd, uint64_t size, const ReadOptions *options, GError **error);
void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

const Layout *reader_layout(const Reader *reader);

/* READ_END means that the file was whole: its checksum, footer and row count were all good. */
MUST_CHECK ReadStep reader_next(Reader *reader, Record *record, GError **error);

/* How many of the `size` bytes have been read. */
uint64_t reader_position(const Reader *reader);
