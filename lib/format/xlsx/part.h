/* A workbook is a zip of XML parts. This finds them, and parses one within limits. */
#pragma once

#include "base/buffer.h"
#include "format/xml/parser.h"
#include "input/stream.h"

typedef struct {
    Input input;
    GPtrArray *paths;          /* from zip_list */
    uint64_t max_record_bytes; /* which also limits one tag */
} XlsxPackage;

/* Fails once a part, or the text of a sheet's cells, has come to more `bytes` than a workbook of
 * this size could honestly hold. */
MUST_CHECK bool package_check_unpacked(const XlsxPackage *package, uint64_t bytes, GError **error);

typedef struct Part Part;

/* Elements are known by their local names. Each is given with `depth` already counting it. */
typedef struct {
    /* Returns whether the element's content and end are wanted. */
    bool (*start)(Part *part, const char *name, const char **attributes);
    void (*end)(Part *part); /* may be NULL */
} PartHandlers;

/* The start of a struct that the handlers cast it to. */
struct Part {
    XmlParser parser;
    const PartHandlers *handlers;
    const XlsxPackage *package;
    const char *path;
    Stream *stream;
    char *bytes; /* the last that were fed, which a paused parser still needs */
    uint64_t fed_bytes;
    uint64_t parsed_bytes;
    bool ended;
    int depth;          /* the root's is 1 */
    int unwanted_depth; /* of the element that is being passed over, or 0 */
    Buffer *text;       /* if a handler sets it, it takes the text until the next end tag */
};

/* Borrows its arguments. Closing a part that is all zeros does nothing. */
MUST_CHECK bool part_open(Part *part, const XlsxPackage *package, const char *path,
                          const PartHandlers *handlers, GError **error);
void part_close(Part *part);

/* Parses until a handler pauses the parser, or `ended` is set, when the checksum has been
 * verified. */
MUST_CHECK bool part_continue(Part *part, GError **error);

/* Opens, parses and closes a part whose handlers never pause. */
MUST_CHECK bool part_parse(Part *part, const XlsxPackage *package, const char *path,
                           const PartHandlers *handlers, GError **error);

/* For a handler: ends the parsing with this failure. Returns false. */
bool part_fail(Part *part, Failure failure, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The value of the attribute with this local name, or NULL. */
const char *attribute_find(const char **attributes, const char *name);
bool attribute_is_true(const char **attributes, const char *name);

/* A link from one part to another. */
typedef struct {
    char *id;
    char *type; /* the last word of its URI, which Strict and Transitional files share */
    char *path;
} Relationship;

/* The Relationships of the part at `path`, or of the package if that is "". There may be none. */
GArray *relationships_read(const XlsxPackage *package, const char *path, GError **error);

/* The path of the first of that type, or NULL. */
const char *relationships_find(const GArray *relationships, const char *type);
