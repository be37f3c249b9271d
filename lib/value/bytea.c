/* bytea: hexadecimal after PostgreSQL's \x or SQL Server's 0x, or else PostgreSQL's escape format.
 * The decoders return the end of what they wrote, or NULL. */
#include "value/constructors.h"
#include "value/cursor.h"

static char *decode_hex(Cursor cursor, char *out)
{
    for (; cursor_left(&cursor) >= 8 && hex_decode(digits_load(cursor.at), out); out += 4)
        cursor.at += 8;
    for (cursor_skip_blanks(&cursor); !cursor_done(&cursor); cursor_skip_blanks(&cursor)) {
        int high = g_ascii_xdigit_value(cursor_peek(&cursor, 0));
        int low = g_ascii_xdigit_value(cursor_peek(&cursor, 1));
        if (high < 0 || low < 0)
            return NULL;
        *out++ = (char)(high << 4 | low);
        cursor.at += 2;
    }
    return out;
}

static bool take_octal(Cursor *cursor, char *byte)
{
    unsigned value = 0;
    for (size_t i = 0; i < 3; i++) {
        char digit = cursor_peek(cursor, i);
        if (digit < '0' || digit > '7')
            return false;
        value = value * 8 + (unsigned)(digit - '0');
    }
    cursor->at += 3;
    *byte = (char)value;
    return value <= UINT8_MAX;
}

static char *decode_escapes(Cursor cursor, char *out)
{
    for (; !cursor_done(&cursor); out++) {
        *out = *cursor.at++;
        if (*out == '\\' && !cursor_take(&cursor, '\\') && !take_octal(&cursor, out))
            return NULL;
    }
    return out;
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    char *value = datum_begin(out, text.length);
    Cursor cursor = cursor_of(blanks_trim(text));
    bool hex = cursor_take_string(&cursor, "\\x") || cursor_take_string(&cursor, "0x");
    const char *end = hex ? decode_hex(cursor, value) : decode_escapes(cursor_of(text), value);
    if (end)
        return datum_end(out, (size_t)(end - value));
    return encoder_refuse(encoder, "is not bytea: %s",
                          hex ? "pairs of hexadecimal digits must follow the x"
                              : "a backslash must be doubled or start three octal digits");
}

Encoder *bytea_encoder_new(void)
{
    Encoder base = {.encode = encode, .canonical = true, .exact = true};
    return encoder_allocate(sizeof base, &base);
}
