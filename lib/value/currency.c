#include "value/currency.h"

/* ISO 4217 codes in wide use. Not all of them: KGS, ALL, CUP and TOP mean other things too. */
static const char codes[] = "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP "
                            "GHS HKD HUF IDR ILS INR ISK JPY KES KRW KWD KZT LKR MAD MXN MYR NGN "
                            "NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY "
                            "TWD UAH USD VND XAF XOF ZAR ";

/* Where one starts another, the longer is first. */
static const char *const abbreviations[] = {"kr.", "kr", "Kr.", "Kr", "SFr.", "Fr.", "Rs.", "Rs",
                                            "Rp.", "Rp", "RM",  "zł", "Kč",   "lei", "円",  "元"};

/* A cent sign is a unit: 50¢ is not 50. */
static bool is_sign(gunichar character)
{
    return (character >= 0xa3 && character <= 0xa5) || character == 0xe3f ||
           (character >= 0x20a1 && character <= 0x20c0) || character == 0xffe5;
}

static bool take_code(Cursor *cursor, Text word)
{
    for (const char *code = codes; word.length == 3 && *code; code += 4)
        if (memcmp(code, word.data, 3) == 0) {
            cursor->at += 3;
            return true;
        }
    return false;
}

/* "$", or "R$", "US$" and so on. */
static bool take_dollar(Cursor *cursor, Text word)
{
    if (word.length > 3 || cursor_peek(cursor, word.length) != '$')
        return false;
    /* Not the thousands and millions of "5K$" and "5M$". */
    if (word.length == 1 && !strchr("ACRSU", word.data[0]))
        return false;
    for (size_t i = 0; i < word.length; i++)
        if (!g_ascii_isupper(word.data[i]))
            return false;
    cursor->at += word.length + 1;
    return true;
}

bool currency_take(Cursor *cursor)
{
    char next = cursor_peek(cursor, 0);
    if (next != '$' && !g_ascii_isalpha(next) && !(next & 0x80))
        return false;
    if ((next & 0x80) &&
        is_sign(g_utf8_get_char_validated(cursor->at, (gssize)cursor_left(cursor)))) {
        cursor->at = g_utf8_next_char(cursor->at);
        return true;
    }
    Text word = cursor_peek_word(cursor);
    if (take_dollar(cursor, word) || take_code(cursor, word))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(abbreviations); i++)
        if (cursor_take_string(cursor, abbreviations[i]))
            return true;
    return false;
}
