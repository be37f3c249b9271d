/* Field text > PostgreSQL's binary value. No I/O, and no allocation per value. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"
#include "value/conventions.h"

/* A column's type, with domains resolved to their base. */
typedef struct {
    uint32_t oid;
    int32_t typmod;
    const char *const *labels; /* an enum's labels, ending with NULL; NULL for other types */
    bool is_string;            /* of pg_type's category S, as citext is: its blanks are data */
} ValueType;

typedef enum {
    VALUE_OK,
    VALUE_BAD,
    VALUE_AMBIGUOUS, /* an unproven convention would change it: survey the file, then ask again */
} Verdict;

typedef struct Encoder Encoder;

/* Appends a COPY field (a 32-bit length, then the value), or nothing unless VALUE_OK. A value
 * that can be read by only one convention proves it. The text is as a Field's: UTF-8 and padded. */
typedef Verdict EncodeFunction(Encoder *encoder, Text text, Buffer *out);

/* What the loader needs to know of an encoder. Each type family keeps its own state after this. */
struct Encoder {
    EncodeFunction *encode;
    const char *staged_as; /* NULL if the bytes are the column's own type; else their SQL type, from
                              which the server must cast: "text", or "numeric" for money */
    bool is_text;          /* the empty string is a value, and blanks are not padding */
    bool surveyed;         /* its values can prove a convention */
    bool canonical; /* the bytes are those that the server sends back once it has stored them */
    bool exact;     /* canonical, and two values are equal only if their bytes are */

    /* The rest is for lib/value alone. */
    Conventions *conventions;
    Buffer scratch;
    char problem[320]; /* what follows the quoted value in an explanation */
};

/* Works for every type. `format` is strptime's, or NULL. Everything is borrowed; the conventions
 * may be started afresh for each file. Returns NULL with FAULT_SETUP if `format` does not fit. */
Encoder *encoder_new(const ValueType *type, const char *format, Conventions *conventions,
                     GError **error);
void encoder_free(Encoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Encoder, encoder_free)

/* Why the latest call of `encode`, with this text, was not VALUE_OK: `"12,3O" is not a number`.
 * It names the setting that would help, if one would. The caller frees it. */
char *encoder_explain(const Encoder *encoder, Text text);
