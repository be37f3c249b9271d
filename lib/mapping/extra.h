/* The value of meta = "extra": a JSON object of the fields that no other column takes. */
#pragma once

#include "base/buffer.h"
#include "format/format.h"

typedef struct {
    GArray *members;
    Buffer json; /* of the latest record, padded as a field's text is */
} ExtraObject;

/* `fields` holds the size_t index of each. Clearing an object that is all zeros does nothing. */
void extra_object_open(ExtraObject *object, const GArray *fields, const Layout *layout);
void extra_object_clear(ExtraObject *object);

/* Sets `json`. Returns NULL, or why the record is a bad row, to free. */
char *extra_object_write(ExtraObject *object, const Record *record);
