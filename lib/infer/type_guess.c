#include "infer/type_guess.h"

#include "value/cursor.h"
#include "value/types.h"

/* A sign and this many digits is a telephone number. */
#define PHONE_MIN_DIGITS 8

static bool has(Text text, const char *bytes)
{
    for (size_t i = 0; i < text.length; i++)
        if (strchr(bytes, text.data[i]))
            return true;
    return false;
}

static bool is_quantity(Text text)
{
    Cursor cursor = cursor_of(text);
    bool plus = cursor_take(&cursor, '+');
    cursor_take(&cursor, '-');
    size_t digits = cursor_count_digits(&cursor);
    bool phone = plus && !has(text, ".,") && text.length > PHONE_MIN_DIGITS;
    return !phone && (digits < 2 || *cursor.at != '0');
}

/* As a spreadsheet saves an id of 12 digits or more: 1.23457E+18. */
static bool looks_rounded(Text text)
{
    size_t tail = strlen("E+18");
    return text.length > tail && g_ascii_isdigit(text.data[0]) &&
           memcmp(text.data + text.length - tail, "E+", 2) == 0 &&
           digits_pair(text.data + text.length - 2) >= 11;
}

/* 12.00 would load into a bigint, but the next file's 12.50 would not. */
static bool is_whole(Text text)
{
    Cursor cursor = cursor_of(text);
    cursor_take(&cursor, '-');
    return cursor_count_digits(&cursor) == cursor_left(&cursor) ? is_quantity(text)
                                                                : looks_rounded(text);
}

static bool is_word(Text text)
{
    return g_ascii_isalpha(text.data[0]);
}

/* The colon of 2016-04-24+02:00 is an offset's. */
static bool has_clock(Text text)
{
    size_t day = strlen("2016-04-24");
    if (text.length == day + strlen("+02:00") && strchr("+-", text.data[day]))
        return false;
    return has(text, ":");
}

/* Digits alone are left to the numbers, or to text. */
static bool is_moment(Text text)
{
    return has(text, " -/.:,");
}

static bool is_day(Text text)
{
    return is_moment(text) && !has_clock(text);
}

/* After its clock it has no offset, and no name such as GMT, CET or Europe/Paris. */
static bool is_local_moment(Text text)
{
    const char *clock = memchr(text.data, ':', text.length);
    return is_moment(text) &&
           !(clock && has((Text){clock, (size_t)(text.data + text.length - clock)}, "+-ZzUGT/"));
}

static bool is_uuid(Text text)
{
    return has(text, "-");
}

/* In order of preference. `suits` keeps out values that the encoder would take, but change. */
static const struct {
    const char *name;
    uint32_t oid;
    FieldKind typed_as; /* the one kind of typed field that it takes */
    bool (*suits)(Text text);
} types[] = {
    {"bigint", OID_BIGINT, FIELD_NUMBER, is_whole},
    {"numeric", OID_NUMERIC, FIELD_NUMBER, is_quantity},
    {"boolean", OID_BOOLEAN, FIELD_BOOLEAN, is_word},
    {"date", OID_DATE, FIELD_DATE, is_day},
    {"timestamp", OID_TIMESTAMP, FIELD_DATE, is_local_moment},
    {"timestamptz", OID_TIMESTAMPTZ, FIELD_DATE, is_moment},
    {"time", OID_TIME, FIELD_DATE, has_clock},
    {"uuid", OID_UUID, FIELD_BARE, is_uuid},
};

/* The first two are NULL in text as well. */
static const char *const null_spellings[] = {"NULL", "\\N", "null", "NA", "N/A", "n/a", "#N/A"};
#define TEXT_NULL_SPELLINGS 2

typedef struct {
    ValueType type;
    Conventions conventions;
    Encoder *encoder; /* NULL once a value has ruled the type out */
    Encoder *typed_encoder;
    char *doubt; /* why the first ambiguous value was */
} TypeTrial;

struct TypeGuess {
    TypeTrial trials[G_N_ELEMENTS(types)];
    Conventions typed_conventions;
    bool has_nested;
    unsigned nulls_seen; /* a bit for each of `null_spellings` */
    bool has_values;
    bool has_digits;
    bool has_long_words;
    uint32_t initials; /* a bit for each letter that a value begins with */
    Buffer encoded;
};

TypeGuess *type_guess_new(const Conventions *conventions)
{
    TypeGuess *guess = g_new0(TypeGuess, 1);
    conventions_start(&guess->typed_conventions, &TYPED_VALUES, conventions->zone);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        TypeTrial *trial = &guess->trials[i];
        trial->type = (ValueType){.oid = types[i].oid, .typmod = -1};
        trial->conventions = *conventions;
        trial->encoder = encoder_new(&trial->type, NULL, &trial->conventions, NULL);
        trial->typed_encoder = encoder_new(&trial->type, NULL, &guess->typed_conventions, NULL);
    }
    return guess;
}

void type_guess_free(TypeGuess *guess)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_clear_pointer(&guess->trials[i].encoder, encoder_free);
        encoder_free(guess->trials[i].typed_encoder);
        g_free(guess->trials[i].doubt);
    }
    buffer_clear(&guess->encoded);
    g_free(guess);
}

static bool note_null(TypeGuess *guess, Text text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(null_spellings); i++) {
        if (text_equal(text, text_of(null_spellings[i]))) {
            guess->nulls_seen |= 1U << i;
            return true;
        }
    }
    return false;
}

static void try_type(TypeGuess *guess, size_t type, Text text, FieldKind kind)
{
    TypeTrial *trial = &guess->trials[type];
    bool typed = kind > FIELD_QUOTED;
    Encoder *encoder = typed ? trial->typed_encoder : trial->encoder;
    bool suits = (!typed || kind == types[type].typed_as) && types[type].suits(text);
    guess->encoded.length = 0;
    EncodeResult result = suits ? encoder->encode(encoder, text, &guess->encoded) : VALUE_BAD;
    if (result == VALUE_OK && types[type].oid == OID_NUMERIC)
        encoder->survey(encoder, text, &guess->encoded);
    if (result == VALUE_BAD && suits && types[type].oid == OID_BIGINT && looks_rounded(text))
        result = VALUE_AMBIGUOUS;
    if (result == VALUE_BAD)
        g_clear_pointer(&trial->encoder, encoder_free);
    else if (result == VALUE_AMBIGUOUS && !trial->doubt)
        trial->doubt = encoder_explain(encoder, text);
}

void type_guess_add(TypeGuess *guess, const Field *field)
{
    if (field->kind == FIELD_ERROR || field->kind == FIELD_ERROR_CODE ||
        note_null(guess, field->text))
        return;
    Text text = blanks_trim(field->text);
    if (text.length == 0)
        return;
    guess->has_values = true;
    guess->has_nested |= field->kind == FIELD_NESTED || field->kind == FIELD_MARKUP;
    guess->has_digits = guess->has_digits || has(text, "0123456789");
    guess->has_long_words |= text.length >= strlen("yes");
    if (is_word(text))
        guess->initials |= 1U << (g_ascii_tolower(text.data[0]) - 'a');
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (guess->trials[i].encoder)
            try_type(guess, i, text, field->kind == FIELD_ROUNDED ? FIELD_NUMBER : field->kind);
}

bool type_guess_is_empty(const TypeGuess *guess)
{
    return !guess->has_values && !guess->nulls_seen;
}

/* A column of nothing but F or NO is no boolean, nor one of dashes a number. Returns -1 for
 * text. */
static int find_type(const TypeGuess *guess)
{
    bool varies = (guess->initials & (guess->initials - 1)) != 0;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (guess->trials[i].encoder &&
            (types[i].oid == OID_BOOLEAN ? varies || guess->has_long_words : guess->has_digits))
            return (int)i;
    return -1;
}

bool type_guess_give_evidence(const TypeGuess *guess, Conventions *conventions)
{
    int type = find_type(guess);
    if (type < 0)
        return true;
    const TypeTrial *trial = &guess->trials[type];
    const Conventions *own = &trial->conventions;
    encoder_conclude(trial->encoder, conventions);
    return conventions_merge(conventions, own) && !trial->doubt;
}

void type_guess_conclude(const TypeGuess *guess, InferredColumn *column)
{
    int type = find_type(guess);
    const char *doubt = type < 0 ? NULL : guess->trials[type].doubt;
    const char *otherwise = guess->has_nested ? "jsonb" : "text";
    column->type = type < 0 || doubt ? otherwise : types[type].name;
    if (doubt)
        column->note = g_strdup_printf("ambiguous, or it would be %s: %s", types[type].name, doubt);
    else if (!guess->has_values)
        column->note = g_strdup("the sample has no value to tell its type by");
    size_t spellings = type < 0 || doubt ? TEXT_NULL_SPELLINGS : G_N_ELEMENTS(null_spellings);
    for (size_t i = 0; i < spellings; i++)
        if (guess->nulls_seen & 1U << i)
            g_ptr_array_add(column->null_values, g_strdup(null_spellings[i]));
}
