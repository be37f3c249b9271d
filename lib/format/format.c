#include "format/format.h"

#include "format/text/text.h"

/* Unless `file_type` is set, the first that recognizes a file reads it. */
static const Format *const FORMATS[] = {
    &FORMAT_TEXT,
};

static bool is_chosen(const Format *format, const Input *input, FileType type)
{
    return type ? type == format->type : format->recognizes(input);
}

Reader *reader_open(const Input *input, const ReadOptions *options, GError **error)
{
    const Format *const *format = FORMATS;
    while ((*format)->recognizes && !is_chosen(*format, input, options->dialect->file_type))
        format++;
    return (*format)->open(input, options, error);
}

void reader_free(Reader *reader)
{
    if (!reader)
        return;
    g_clear_pointer(&reader->stated_totals, g_ptr_array_unref);
    reader->format->free(reader);
}
