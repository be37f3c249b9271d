/* A field of JSON or XML > text that its column's encoder reads. Objects, arrays and elements with
 * children go to json and array columns, and those columns take scalars too. */
#pragma once

#include "mapping/mapping.h"

/* The text of the latest field that was rewritten. */
typedef struct {
    Buffer json;
    Buffer string;
    Buffer text;
} NestedBuffers;

void nested_buffers_clear(NestedBuffers *buffers);

/* The field as the column can read it, or a FIELD_ERROR. The field is not NULL. */
Field nested_read(NestedBuffers *buffers, const Binding *binding, Field field);
