/* The seam between file formats and the rest. A format yields field names and records; what lies
 * after this header does not know which format they came from.
 *
 * A new format is a folder beside text/ that defines a Format, and a row in open.c. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "input/input.h"
#include "model/dialect.h"

/* A fixed-width field, in characters from 1. */
typedef struct {
    size_t start;
    size_t width;
} Span;

/* A column's name or its `from`, as written. */
typedef struct {
    const char *path;
    bool takes_nested; /* the column is of json, xml or an array */
    bool is_needed;    /* a header that lacks it does not fit */
    bool takes_numbers;
} PathRequest;

/* Whether the path leads out of the record, to a value around it. */
static inline bool path_is_enclosing(const char *path)
{
    return strncmp(path, "../", strlen("../")) == 0;
}

/* What the table says about the file. Everything is borrowed for the reader's life. */
typedef struct {
    const Dialect *dialect;
    const char *const *names; /* headers to look for, folded by text_fold_name; none for a sample */
    const PathRequest *paths; /* the same, for formats whose fields have paths */
    size_t name_count;
    size_t field_count;     /* fields taken by position: a record has at least this many */
    bool field_count_exact; /* and no more, but for surplus empty ones */
    const Span *spans;      /* if any, records are fixed-width and field N is span N */
    size_t span_count;
    GRegex *const *from_lines; /* the group of each is a field after the layout's own */
    size_t from_line_count;
    size_t buffer_bytes; /* how much to read at a time; 0 for the default */
} ReadOptions;

typedef enum {
    /* Text as the sender spells it, to be read by the file's conventions. */
    FIELD_BARE,
    FIELD_QUOTED, /* so that an empty one is the empty string, where a bare one is NULL */

    /* No value, and no text. */
    FIELD_ABSENT, /* this record lacks the field */
    FIELD_NULL,

    /* Typed by the format, and spelled the same whoever sent it. */
    FIELD_NUMBER,     /* with a point and no grouping, perhaps with an exponent */
    FIELD_BOOLEAN,    /* true or false */
    FIELD_DATE,       /* a date, a time or both, in ISO 8601 */
    FIELD_ROUNDED,    /* a number so large that a spreadsheet has dropped its last digits */
    FIELD_ERROR_CODE, /* a spreadsheet's, such as #N/A */
    FIELD_NESTED,     /* an object or an array, as JSON */
    FIELD_MARKUP,     /* one or more XML elements, as written */

    /* No value can be read, and the text says why. The row is bad if a column takes the field. */
    FIELD_ERROR,
} FieldKind;

/* The text is valid UTF-8 with no NUL, unquoted, unescaped and trimmed. TEXT_PADDING readable
 * bytes follow it. */
typedef struct {
    Text text;
    FieldKind kind;
} Field;

/* Where a record stands. It rises through a file, so it also orders rows. Its low bits are the
 * number that people count by: the line, the row of a sheet, or the record. The bits above number
 * the parts of a file that has several, such as sheets. reader_describe puts it into words. */
typedef int64_t Place;

#define PLACE_LINE_BITS 44

static inline int64_t place_line(Place place)
{
    return place & (((int64_t)1 << PLACE_LINE_BITS) - 1);
}

/* A data record. Everything in it is borrowed until the next call of reader_next. */
typedef struct {
    const Field *fields; /* the layout's `field_count` of them, unless `problem` is set */
    int64_t ordinal;     /* among the file's records, from 1 */
    Place place;
    Text raw;            /* the record as a person would know it, and as a rejects file takes it */
    const char *problem; /* NULL, or why this is a bad row: a wrong field count, a stray quote */
    bool may_be_last;    /* in a grid: true for the last row, and for few others */
} Record;

/* What was found at the top of the file. */
typedef struct {
    const char *const *header; /* `field_count` names as written, or NULL */
    size_t field_count;
    size_t carried_count;    /* the fields after those: `from_lines`, if the format has lines */
    int64_t header_line;     /* or 0 */
    const char *compression; /* "gzip", "zip" and so on, or NULL */
    const char *delimiter;   /* NULL unless it is delimited text of several columns */
    const char *row_end;
    const char *sheet;        /* the first that is read, or NULL */
    const char *records;      /* the path to them, if fields are found by their paths; else NULL */
    bool is_sparse;           /* a column that it has no field for is not missing, only absent */
    bool records_stand_alone; /* a rejects file needs nothing of a record's but its `raw` text */
    bool quotes_everything;   /* even the header, so that "" is just an empty field */
} Layout;

typedef enum {
    READ_RECORD,
    READ_END,
    READ_ERROR,
} ReadStep;

#define NO_FIELD SIZE_MAX

typedef struct Format Format;

/* A column's sum, as a footer gives it. */
typedef struct {
    char *column; /* the name of its group in `footer` */
    char *figure; /* padded, as a field's text is */
    char *place;
    bool is_typed; /* the figure is a FIELD_NUMBER */
} StatedTotal;

/* The start of every format's own reader. */
typedef struct {
    const Format *format;
    const Layout *layout;
    int64_t record_count;
    const char *sheet;        /* the one that is being read, or NULL */
    const char *member;       /* the file in a zip that is being read, or else the input's name */
    GPtrArray *stated_totals; /* of StatedTotal, from the footers read so far; or NULL */
} Reader;

/* The start of every format's own writer of rejected records. What it writes, once mended, is a
 * file that the same feed can read. */
typedef struct RejectsWriter RejectsWriter;
struct RejectsWriter {
    /* Records come in their order in the file. */
    bool (*add)(RejectsWriter *writer, int64_t ordinal, Text raw, GError **error);
    bool (*finish)(RejectsWriter *writer, GError **error); /* after the reader's READ_END */
    void (*free)(RejectsWriter *writer);
    const char *ending; /* that suits what it writes, as in ".json"; final after `finish` */
};

/* Each member does what the reader_ function of its name promises. */
struct Format {
    bool is_grid; /* rows and columns as people read them, so perhaps with totals and notes */
    FileType type;
    /* Sets the error only if the file cannot be read. NULL for text, which takes what no other
     * does. */
    bool (*recognizes)(const Input *input, GError **error);
    Reader *(*open)(const Input *input, const ReadOptions *options, GError **error);
    ReadStep (*next)(Reader *reader, Record *record, GError **error); /* leaves out the ordinal */
    uint64_t (*position)(const Reader *reader);
    char *(*describe)(const Reader *reader, Place place, size_t field);
    RejectsWriter *(*write_rejects)(const Reader *reader, int fd);
    void (*free)(Reader *reader);
};

void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

/* For a format: moves StatedTotals, which may be NULL, to the end of the reader's. */
void reader_add_totals(Reader *reader, GPtrArray **totals);

static inline const Layout *reader_layout(const Reader *reader)
{
    return reader->layout;
}

/* READ_END means that the file was whole: its checksum, footer and row count were all good. */
MUST_CHECK static inline ReadStep reader_next(Reader *reader, Record *record, GError **error)
{
    ReadStep step = reader->format->next(reader, record, error);
    if (step == READ_RECORD)
        record->ordinal = ++reader->record_count;
    return step;
}

/* How many of the input's bytes have been read. */
static inline uint64_t reader_position(const Reader *reader)
{
    return reader->format->position(reader);
}

/* A place that the reader has passed, in words such as `line 12`, narrowed to `field` unless that
 * is NO_FIELD or the format has no words for it. The caller frees it. */
static inline char *reader_describe(const Reader *reader, Place place, size_t field)
{
    return reader->format->describe(reader, place, field);
}

/* The writer borrows the reader and the descriptor. */
static inline RejectsWriter *reader_write_rejects(const Reader *reader, int fd)
{
    return reader->format->write_rejects(reader, fd);
}

static inline void rejects_writer_free(RejectsWriter *writer)
{
    writer->free(writer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RejectsWriter, rejects_writer_free)
