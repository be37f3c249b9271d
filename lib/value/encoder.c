#include "value/encoder.h"

void *encoder_allocate(size_t size, const Encoder *encoder)
{
    Encoder *block = g_malloc0(size);
    *block = *encoder;
    return block;
}

void encoder_add_part(Encoder *encoder, Encoder *part)
{
    if (!encoder->parts)
        encoder->parts = g_ptr_array_new_with_free_func((GDestroyNotify)encoder_free);
    g_ptr_array_add(encoder->parts, part);
    encoder->canonical &= part->canonical;
    encoder->exact &= part->exact;
}

void encoder_free(Encoder *encoder)
{
    if (!encoder)
        return;
    g_clear_pointer(&encoder->parts, g_ptr_array_unref);
    buffer_clear(&encoder->scratch);
    buffer_clear(&encoder->rewritten);
    g_free(encoder);
}

void encoder_start_file(Encoder *encoder)
{
    encoder->marks = (ColumnMarks){0};
    encoder->currency = (Currency){0};
    encoder->clock_change.written_usec = NO_TIME;
    for (guint i = 0; encoder->parts && i < encoder->parts->len; i++)
        encoder_start_file(encoder->parts->pdata[i]);
}

static void conclude(const Encoder *encoder, Conventions *conventions, bool is_part)
{
    conventions_add_column(conventions, &encoder->marks, encoder->decimals, is_part);
    for (guint i = 0; encoder->parts && i < encoder->parts->len; i++)
        conclude(encoder->parts->pdata[i], conventions, is_part || encoder->lists_parts);
}

void encoder_conclude(const Encoder *encoder, Conventions *conventions)
{
    conclude(encoder, conventions, false);
}

EncodeResult encoder_refuse(Encoder *encoder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(encoder->problem, sizeof encoder->problem, format, arguments);
    va_end(arguments);
    return VALUE_BAD;
}

EncodeResult encoder_ambiguous(Encoder *encoder, const char *problem)
{
    g_strlcpy(encoder->problem, problem, sizeof encoder->problem);
    return VALUE_AMBIGUOUS;
}

EncodeResult encoder_refuse_contrary(Encoder *encoder, const Evidence *evidence, const char *what,
                                     const char *setting)
{
    if (evidence->set)
        return encoder_refuse(encoder, "does not have the %s that %s sets", what, setting);
    g_autofree char *proof = text_quote(text_of(evidence->proof));
    return encoder_refuse(encoder, "does not have the %s of %s in the same file (%s sets it)", what,
                          proof, setting);
}

void encoder_blame_part(Encoder *encoder, const Encoder *part, Text text)
{
    g_autofree char *quoted = text_quote(text);
    encoder_refuse(encoder, "holds %s, which %s", quoted, part->problem);
}

/* Whether this is one of the usual ways of writing that there is no value. */
static bool looks_null(Text text)
{
    static const char *const spellings[] = {
        "null", "(null)", "\\N", "na", "n/a", "#n/a", "nan", "nat",        "none",
        "nil",  "-",      "--",  "?",  ".",   "n.a.", "tbd", "0000-00-00", "0000-00-00 00:00:00",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (text.length == strlen(spellings[i]) &&
            g_ascii_strncasecmp(text.data, spellings[i], text.length) == 0)
            return true;
    return false;
}

static const char *find_hint(const Encoder *encoder, Text text)
{
    if (looks_null(text))
        return "; if it means no value, add it to null_values";
    for (const char *at = text.data; !encoder->is_text && at < text.data + text.length;
         at = g_utf8_next_char(at))
        if (*at & 0x80 && g_unichar_isdigit(g_utf8_get_char(at)))
            return "; its digits are full-width or of another script, so have them written as 0 to "
                   "9";
    return "";
}

char *encoder_explain(const Encoder *encoder, Text text)
{
    g_autofree char *quoted = text_quote(text);
    g_autofree char *problem = text_escape(text_of(encoder->problem), ESCAPE_CONTROLS);
    return g_strconcat(quoted, " ", problem, find_hint(encoder, text), NULL);
}
