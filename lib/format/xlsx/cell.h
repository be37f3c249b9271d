/* What a cell stores > the field that it stands for. Each function appends the field's text to
 * `out` and returns its kind. */
#pragma once

#include "base/buffer.h"
#include "format/format.h"
#include "format/xlsx/number_format.h"

/* A number at the 15 digits that Excel shows, or the date, time or duration that its format makes
 * of it. */
FieldKind cell_put_number(const char *stored, NumberFormat format, bool is_1904, Buffer *out);

/* Text, with its escapes such as _x000D_ decoded. */
FieldKind cell_put_string(Text stored, bool trim, Buffer *out);

FieldKind cell_put_boolean(const char *stored, Buffer *out);

/* A date or a time that is stored in ISO 8601. */
FieldKind cell_put_iso_date(const char *stored, NumberFormat format, Buffer *out);

FieldKind cell_put_error(const char *reason, Buffer *out);
