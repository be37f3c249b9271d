/* boolean: PostgreSQL's spellings, and the words that spreadsheets write in other languages. */
#include "value/constructors.h"
#include "value/cursor.h"

static const struct {
    const char *word;
    size_t shortest; /* it may be cut down to this many letters */
    bool value;
} spellings[] = {
    {"true", 1, true}, {"false", 1, false},    {"yes", 1, true},         {"no", 1, false},
    {"on", 2, true},   {"off", 2, false},      {"wahr", 4, true},        {"falsch", 6, false},
    {"vrai", 4, true}, {"faux", 4, false},     {"waar", 4, true},        {"onwaar", 6, false},
    {"vero", 4, true}, {"verdadero", 9, true}, {"verdadeiro", 10, true}, {"falso", 5, false},
};

static EncodeResult encode(Encoder *encoder, Text text, Buffer *out)
{
    Text word = text.length == 1 ? text : blanks_trim(text);
    if (word.length == 1 && (word.data[0] | 1) == '1')
        return datum_put_integer(out, word.data[0] == '1', 1);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (word.length >= spellings[i].shortest && (word.data[0] | 0x20) == spellings[i].word[0] &&
            word_begins(word, spellings[i].word))
            return datum_put_integer(out, spellings[i].value, 1);
    return encoder_refuse(encoder, "is not a boolean, such as true, false, yes, no, 1 or 0");
}

Encoder *boolean_encoder_new(void)
{
    Encoder base = {.encode = encode, .canonical = true, .exact = true};
    return encoder_allocate(sizeof base, &base);
}
