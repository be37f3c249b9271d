/* Enums: the value is the label, which must be one of the type's. */
#include "value/constructors.h"
#include "value/cursor.h"

#include <stdlib.h>

#define LISTED_BYTES 160

typedef struct {
    Encoder encoder;
    const char *const *labels;
    size_t count;
    Text sorted[];
} EnumEncoder;

static int compare_labels(const void *left, const void *right)
{
    const Text *a = left;
    const Text *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->data, b->data, a->length);
}

static bool has_label(const EnumEncoder *self, Text text)
{
    return bsearch(&text, self->sorted, self->count, sizeof text, compare_labels) != NULL;
}

static EncodeResult refuse_label(EnumEncoder *self)
{
    g_autoptr(GString) list = g_string_new(NULL);
    size_t listed = 0;
    for (; listed < self->count && list->len < LISTED_BYTES; listed++)
        g_string_append_printf(list, "%s%s", listed ? ", " : "", self->labels[listed]);
    return encoder_refuse(&self->encoder, "is not one of the column's labels (%s%s)", list->str,
                          listed < self->count ? ", ..." : "");
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    EnumEncoder *self = (EnumEncoder *)encoder;
    /* A label may itself begin or end with blanks. */
    if (has_label(self, text))
        return datum_put_text(out, text);
    Text trimmed = blanks_trim(text);
    return has_label(self, trimmed) ? datum_put_text(out, trimmed) : refuse_label(self);
}

Encoder *enum_encoder_new(const char *const *labels)
{
    size_t count = 0;
    while (labels[count])
        count++;
    Encoder base = {.encode = encode, .canonical = true, .exact = true};
    EnumEncoder *self = encoder_allocate(sizeof *self + count * sizeof(Text), &base);
    self->labels = labels;
    self->count = count;
    for (size_t i = 0; i < count; i++)
        self->sorted[i] = text_of(labels[i]);
    qsort(self->sorted, count, sizeof(Text), compare_labels);
    return &self->encoder;
}
