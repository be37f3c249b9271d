/* The text of a FIELD_MARKUP, for columns that do not take XML. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Appends it as JSON. An element that has only text is a string, and a nil one null. Any other is
 * an object of its "@attributes", its children and its "#text". Elements that repeat are an array.
 */
void xml_fragment_write_json(Text markup, Buffer *out);

/* Appends its items as a JSON array: the elements themselves or, if there is only one and it holds
 * nothing but elements of one name, those. */
void xml_fragment_write_items(Text markup, Buffer *out);

/* If it is one element that has text of its own, as prose with <b> in it has, appends all the text
 * inside it and returns true. */
bool xml_fragment_write_text(Text markup, Buffer *out);
