/* XML's names, as users write them in `records` and `from`. */
#pragma once

#include "base/text.h"

typedef enum {
    ATTRIBUTE_DATA,
    ATTRIBUTE_NIL,    /* xsi:nil, and true */
    ATTRIBUTE_MARKUP, /* it says how to read the document, as xmlns does */
} AttributeRole;

AttributeRole xml_attribute_role(const char *name, const char *value);

/* The name less its prefix, with escapes such as _x0020_ decoded and @ before an attribute's. The
 * caller frees it. */
char *xml_decode_name(Text spelling, bool is_attribute);
