/* Expat, made safe for other people's files: nothing is fetched, a document that declares entities
 * is refused, and no entity is dropped in silence. Names keep their prefixes. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <expat.h>

/* It is expat's user data, so a struct that begins with it is what each handler is given. */
typedef struct {
    XML_Parser expat;
    int64_t lines_above; /* of the file, before the first that expat is given */
    GError *error;       /* why a handler stopped the parsing */
    XML_StartElementHandler start;
} XmlParser;

typedef struct {
    XML_StartElementHandler start;
    XML_EndElementHandler end;
    XML_CharacterDataHandler text;
    const char *encoding; /* overrules the document's declaration; or NULL */
} XmlOptions;

/* The parser must not move afterwards. Closing one that is all zeros does nothing. */
void xml_parser_open(XmlParser *parser, const XmlOptions *options);
void xml_parser_close(XmlParser *parser);

/* Parses more of the document, until the bytes are used up or a handler pauses. Errors are
 * FAULT_FILE, and give the line and the column. */
MUST_CHECK bool xml_parser_feed(XmlParser *parser, Text bytes, bool last, GError **error);

/* For a handler. A paused parser must be resumed before it is fed again. */
void xml_parser_pause(XmlParser *parser);
bool xml_parser_is_paused(const XmlParser *parser);
MUST_CHECK bool xml_parser_resume(XmlParser *parser, GError **error);

/* For a handler that has set `parser->error`: ends the parsing with it. A few handlers may still be
 * called, and must not set it again. */
void xml_parser_abort(XmlParser *parser);

/* The line on which the present event begins. */
int64_t xml_parser_line(const XmlParser *parser);
