/* uuid: 32 hexadecimal digits, perhaps in braces, with a hyphen allowed after any four. */
#include "value/constructors.h"
#include "value/cursor.h"

#define UUID_BYTES 16
#define USUAL_LENGTH 36

static inline bool decode_two_fours(const char *first, const char *second, char *out)
{
    return hex_decode((digits_load(first) & UINT32_MAX) | digits_load(second) << 32, out);
}

static inline bool decode_usual(Text text, char *out)
{
    const char *at = text.data;
    return text.length == USUAL_LENGTH && at[8] == '-' && at[13] == '-' && at[18] == '-' &&
           at[23] == '-' && hex_decode(digits_load(at), out) &&
           decode_two_fours(at + 9, at + 14, out + 4) &&
           decode_two_fours(at + 19, at + 24, out + 8) &&
           hex_decode(digits_load(at + 28), out + 12);
}

static bool decode_any(Text text, char *out)
{
    Cursor cursor = cursor_of(blanks_trim(text));
    bool braced = cursor_take(&cursor, '{');
    const char *fours[8];
    for (size_t i = 0; i < G_N_ELEMENTS(fours); i++) {
        if (i > 0)
            cursor_take(&cursor, '-');
        if (cursor_left(&cursor) < 4)
            return false;
        fours[i] = cursor.at;
        cursor.at += 4;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fours); i += 2)
        if (!decode_two_fours(fours[i], fours[i + 1], out + 2 * i))
            return false;
    return cursor_take(&cursor, '}') == braced && cursor_done(&cursor);
}

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    char *value = datum_begin(out, UUID_BYTES);
    if (decode_usual(text, value) || decode_any(text, value))
        return datum_end(out, UUID_BYTES);
    return encoder_refuse(encoder, "is not a UUID");
}

Encoder *uuid_encoder_new(void)
{
    Encoder base = {.encode = encode, .canonical = true, .exact = true};
    return encoder_allocate(sizeof base, &base);
}
