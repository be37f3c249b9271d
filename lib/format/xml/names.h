/* XML's names, as users write them in `records` and `from`. */
#pragma once

#include "base/text.h"

/* What follows a prefix, if there is one. */
static inline const char *xml_local_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

/* Microsoft's programs write _x0020_ for a character that cannot stand in a name or in text. */
#define XML_ESCAPE_BYTES 7

/* The UTF-16 code unit of such an escape at `at`, or -1. */
static inline int xml_escape_at(const char *at, const char *end)
{
    bool framed = end - at >= XML_ESCAPE_BYTES && at[0] == '_' && at[1] == 'x' &&
                  at[XML_ESCAPE_BYTES - 1] == '_';
    return framed ? code_unit_from_hex(at + 2) : -1;
}

typedef enum {
    ATTRIBUTE_DATA,
    ATTRIBUTE_NIL,    /* xsi:nil, and true */
    ATTRIBUTE_MARKUP, /* it says how to read the document, as xmlns does */
} AttributeRole;

AttributeRole xml_attribute_role(const char *name, const char *value);

/* The name less its prefix, with escapes such as _x0020_ decoded and @ before an attribute's. The
 * caller frees it. */
char *xml_decode_name(Text spelling, bool is_attribute);
