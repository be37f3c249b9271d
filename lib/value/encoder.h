/* An encoder turns a field's text into a datum: a value in PostgreSQL's binary format. It does no
 * I/O and allocates nothing, unless a value names a time zone. types.h makes the one for a column's
 * type. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "value/conventions.h"
#include "value/currency.h"

typedef enum {
    VALUE_OK,
    VALUE_BAD,
    VALUE_AMBIGUOUS, /* an unproven convention would change it: survey the file, then ask again */
    VALUE_AT_CLOCK_CHANGE, /* as VALUE_OK, but see `clock_change`; only if that was asked for */
} EncodeResult;

typedef struct Encoder Encoder;

/* Appends a COPY field (a 32-bit length, then the value), or nothing unless VALUE_OK. A value
 * that can be read by only one convention proves it. The text is as a Field's: UTF-8 and padded. */
typedef EncodeResult EncodeFunction(Encoder *encoder, Text text, Buffer *out);

#define NO_TIME INT64_MIN

/* A timestamp that a change of the clocks makes hard to tell from another. */
typedef struct {
    bool wanted;
    int64_t written_usec;  /* from 2000: the local time, or with an offset the instant */
    int64_t previous_usec; /* the same for the column's value before it, or NO_TIME */
    int64_t repeat_usec;   /* if not 0, the time also names an instant this much earlier */
} ClockChange;

/* What the loader needs to know of an encoder. Each type keeps its own state after this. */
struct Encoder {
    EncodeFunction *encode;
    EncodeFunction *survey; /* reads a value only for what it proves; NULL if none can prove */
    const char *staged_as;  /* NULL if the datum is of the type asked for; else the type, such as
                               "text", from which the server must read it */
    bool is_text;           /* the empty string is a value, and blanks are not padding */
    bool canonical; /* the bytes are those that the server sends back once it has stored them */
    bool exact;     /* canonical, and two values are equal only if their bytes are */
    ClockChange clock_change;

    /* The rest is for lib/value alone. */
    Conventions *conventions;
    int decimals; /* that a type of numbers keeps, or ANY_DECIMALS */
    ColumnMarks marks;
    Currency currency;
    GPtrArray *parts; /* encoders that this one owns and calls, or NULL */
    bool lists_parts; /* its values are their values, with commas between */
    Buffer scratch;
    Buffer rewritten;  /* text for a part, or to be read again */
    char problem[320]; /* what follows the quoted value in an explanation */
};

/* Forgets what the last file's values showed. */
void encoder_start_file(Encoder *encoder);

/* After a survey of the whole file: tells `conventions` what the column shows as a whole. */
void encoder_conclude(const Encoder *encoder, Conventions *conventions);

void encoder_free(Encoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, encoder_free)

/* Why the latest call of `encode`, with this text, was not VALUE_OK: `"12,3O" is not a number`.
 * It names the setting that would help, if one would. The caller frees it. */
char *encoder_explain(const Encoder *encoder, Text text);

/* The rest is for writing encoders. */

/* A block of `size` bytes that starts with a copy of `encoder`. */
void *encoder_allocate(size_t size, const Encoder *encoder);

/* Makes `encoder` the owner of `part`, and no more canonical or exact than it. */
void encoder_add_part(Encoder *encoder, Encoder *part);

/* Each records what is wrong, in words that follow the quoted value, and returns its result. */
EncodeResult encoder_refuse(Encoder *encoder, const char *format, ...) G_GNUC_PRINTF(2, 3);
EncodeResult encoder_ambiguous(Encoder *encoder, const char *problem);

/* Refuses a value that goes against a convention, saying where that convention came from. */
EncodeResult encoder_refuse_contrary(Encoder *encoder, const Evidence *evidence, const char *what,
                                     const char *setting);

/* Records that `part` did not take `text`, which is an element, a bound or an attribute. */
void encoder_blame_part(Encoder *encoder, const Encoder *part, Text text);

static inline EncodeResult encoder_call_part(Encoder *encoder, size_t index, Text text, Buffer *out)
{
    Encoder *part = encoder->parts->pdata[index];
    EncodeResult result = part->encode(part, text, out);
    if (result != VALUE_OK)
        encoder_blame_part(encoder, part, text);
    return result;
}

/* Where the value of the next field goes, with `room` bytes free. */
static inline char *datum_begin(Buffer *out, size_t room)
{
    return buffer_reserve(out, sizeof(uint32_t) + room) + sizeof(uint32_t);
}

/* Keeps the first `length` bytes of the field that was begun. */
static inline EncodeResult datum_end(Buffer *out, size_t length)
{
    uint32_t prefix = htobe32((uint32_t)length);
    char *field = out->data + out->length;
    out->length += sizeof prefix + length;
    memcpy(field, &prefix, sizeof prefix);
    return VALUE_OK;
}

/* For a value that is appended piece by piece: datum_open returns where it starts, and datum_close
 * keeps it if the result is VALUE_OK. */
static inline size_t datum_open(Buffer *out)
{
    buffer_append_32(out, 0);
    return out->length;
}

static inline EncodeResult datum_close(Buffer *out, size_t start, EncodeResult result)
{
    size_t length = out->length - start;
    out->length = start - sizeof(uint32_t);
    return result == VALUE_OK ? datum_end(out, length) : result;
}

static inline void datum_store_64(char *at, uint64_t value)
{
    value = htobe64(value);
    memcpy(at, &value, sizeof value);
}

/* A whole field, from the low `bytes` bytes of `value`. */
static inline EncodeResult datum_put_integer(Buffer *out, uint64_t value, size_t bytes)
{
    datum_store_64(datum_begin(out, sizeof value), value << (64 - 8 * bytes));
    return datum_end(out, bytes);
}

static inline EncodeResult datum_put_text(Buffer *out, Text text)
{
    char *value = datum_begin(out, text.length + 32);
    /* A copy of fixed size is two moves, and the padding makes it safe. */
    if (text.length <= 32)
        memcpy(value, text.data, 32);
    else
        memcpy(value, text.data, text.length);
    return datum_end(out, text.length);
}
