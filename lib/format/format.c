#include "format/format.h"

#include "format/text/text.h"

/* The first that recognizes a file reads it. */
static const Format *const FORMATS[] = {
    &FORMAT_TEXT,
};

Reader *reader_open(const Input *input, const ReadOptions *options, GError **error)
{
    const Format *const *format = FORMATS;
    while ((*format)->recognizes && !(*format)->recognizes(input))
        format++;
    return (*format)->open(input, options, error);
}

void reader_free(Reader *reader)
{
    if (reader)
        reader->format->free(reader);
}
