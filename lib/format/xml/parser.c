#include "format/xml/parser.h"

#include <inttypes.h>

int64_t xml_parser_line(const XmlParser *parser)
{
    return parser->lines_above + (int64_t)XML_GetCurrentLineNumber(parser->expat);
}

void xml_parser_abort(XmlParser *parser)
{
    XML_StopParser(parser->expat, XML_FALSE);
}

static void refuse_entity(XmlParser *parser, Text name, const char *why)
{
    if (parser->error)
        return;
    g_autofree char *quoted = text_quote(name);
    error_fail(&parser->error, FAILURE_UNSUPPORTED_FORMAT,
               "line %" PRId64
               ": the entity %s %s: have the sender write the characters themselves",
               xml_parser_line(parser), quoted, why);
    xml_parser_abort(parser);
}

static void on_declared_entity(void *parser, const char *name, G_GNUC_UNUSED int is_parameter,
                               G_GNUC_UNUSED const char *value, G_GNUC_UNUSED int length,
                               G_GNUC_UNUSED const char *base, G_GNUC_UNUSED const char *system_id,
                               G_GNUC_UNUSED const char *public_id,
                               G_GNUC_UNUSED const char *notation)
{
    refuse_entity(parser, text_of(name), "is declared in the DOCTYPE, which is not supported");
}

static void refuse_unknown_entity(XmlParser *parser, Text name)
{
    refuse_entity(parser, name, "is not one of XML's own, and a DTD is never fetched");
}

static void on_skipped_entity(void *parser, const char *name, G_GNUC_UNUSED int is_parameter)
{
    refuse_unknown_entity(parser, text_of(name));
}

/* Expat gives the markup in pieces if it has to convert it, and an entity that is cut is
 * refused. */
static void check_markup(void *parser, const char *markup, int length)
{
    static const char *const OWN[] = {"amp", "lt", "gt", "quot", "apos", NULL};
    const char *end = markup + length;
    for (const char *at = markup; (at = memchr(at, '&', (size_t)(end - at)));) {
        const char *stop = memchr(at, ';', (size_t)(end - at));
        at++;
        g_autofree char *name = g_strndup(at, (size_t)((stop ? stop : end) - at));
        if (*name != '#' && !g_strv_contains(OWN, name))
            refuse_unknown_entity(parser, text_of(name));
    }
}

/* From an attribute, expat drops an entity that an unread DTD could declare without a word. */
static void on_start_under_dtd(void *data, const char *name, const char **attributes)
{
    XmlParser *parser = data;
    if (attributes[0]) {
        XML_SetDefaultHandlerExpand(parser->expat, check_markup);
        XML_DefaultCurrent(parser->expat);
        XML_SetDefaultHandlerExpand(parser->expat, NULL);
    }
    if (!parser->error)
        parser->start(parser, name, attributes);
}

static int on_unread_dtd(void *data)
{
    XmlParser *parser = data;
    XML_SetStartElementHandler(parser->expat, on_start_under_dtd);
    return XML_STATUS_OK;
}

void xml_parser_open(XmlParser *parser, const XmlOptions *options)
{
    XML_Parser expat = XML_ParserCreate(options->encoding);
    if (!expat)
        g_error("out of memory");
    *parser = (XmlParser){.expat = expat, .start = options->start};
    XML_SetUserData(expat, parser);
    XML_SetElementHandler(expat, options->start, options->end);
    XML_SetCharacterDataHandler(expat, options->text);
    XML_SetEntityDeclHandler(expat, on_declared_entity);
    XML_SetSkippedEntityHandler(expat, on_skipped_entity);
    XML_SetNotStandaloneHandler(expat, on_unread_dtd);
}

void xml_parser_close(XmlParser *parser)
{
    g_clear_pointer(&parser->expat, XML_ParserFree);
    g_clear_error(&parser->error);
}

static const char *explain(enum XML_Error code)
{
    switch (code) {
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_UNCLOSED_CDATA_SECTION:
    case XML_ERROR_PARTIAL_CHAR:
        return "the file ends before its root element does, so it was probably cut short";
    case XML_ERROR_INVALID_TOKEN:
        return "a character that cannot stand here, such as a bare & or <, or a control character";
    case XML_ERROR_UNDEFINED_ENTITY:
        return "an entity that is not one of XML's own, as HTML's &nbsp; is not";
    case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return "more follows the root element, and a file holds one document";
    default:
        return XML_ErrorString(code);
    }
}

static bool check_status(XmlParser *parser, enum XML_Status status, GError **error)
{
    if (parser->error)
        return error_pass(error, &parser->error);
    return status != XML_STATUS_ERROR ||
           error_fail(error, FAILURE_CORRUPT,
                      "line %" PRId64 ", character %" PRIu64 ": not well-formed XML: %s",
                      xml_parser_line(parser),
                      (uint64_t)XML_GetCurrentColumnNumber(parser->expat) + 1,
                      explain(XML_GetErrorCode(parser->expat)));
}

bool xml_parser_feed(XmlParser *parser, Text bytes, bool last, GError **error)
{
    return check_status(parser, XML_Parse(parser->expat, bytes.data, (int)bytes.length, last),
                        error);
}

void xml_parser_pause(XmlParser *parser)
{
    XML_StopParser(parser->expat, XML_TRUE);
}

bool xml_parser_is_paused(const XmlParser *parser)
{
    XML_ParsingStatus status;
    XML_GetParsingStatus(parser->expat, &status);
    return status.parsing == XML_SUSPENDED;
}

bool xml_parser_resume(XmlParser *parser, GError **error)
{
    return check_status(parser, XML_ResumeParser(parser->expat), error);
}
