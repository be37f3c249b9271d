/* Reads JSON and XML through the real reader, and compares what came of it with what should. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* In `text` and `rejects` an apostrophe stands for a double quote. */
typedef struct {
    const char *about;
    const char *columns; /* separated by spaces; one that ends in * takes nested values */
    const char *text;

    /* A pattern, in which * stands for any text: `[a|b]` for the header, ` 2:x|y` for a record at
     * place 2, ` 3!why` for a bad one, and ` FAILS why`. A field is - if absent, ~ if null, and
     * else its text, after = if it is typed and after ? if it is an error. */
    const char *transcript;

    const char *records;
    const char *name;     /* of the file, if not the usual one */
    const char *saved_as; /* the encoding of its bytes, if not UTF-8 */
    const char *encoding; /* the setting */
    uint64_t max_record;
    const char *rejects; /* the rejects file, were every other record bad from the first on */
} Document;

/* Makes a test of each, which reads it at several buffer sizes. */
void documents_add(const char *usual_name, const Document *documents, size_t count);

/* For documents that a test makes. */
void document_check(const Document *document);
