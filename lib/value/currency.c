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

/* What the signs can stand for. Any other stands for itself. */
static const char *meanings_of(const char *sign)
{
    static const char *const table[][2] = {
        {"$", "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"},
        {"US$", "USD"},
        {"U$", "USD"},
        {"USD$", "USD"},
        {"C$", "CAD"},
        {"CA$", "CAD"},
        {"CAD$", "CAD"},
        {"A$", "AUD"},
        {"AU$", "AUD"},
        {"AUD$", "AUD"},
        {"NZ$", "NZD"},
        {"S$", "SGD"},
        {"HK$", "HKD"},
        {"NT$", "TWD"},
        {"MX$", "MXN"},
        {"R$", "BRL"},
        {"€", "EUR"},
        {"£", "GBP EGP"},
        {"¥", "JPY CNY"},
        {"￥", "JPY CNY"},
        {"円", "JPY"},
        {"元", "CNY TWD"},
        {"RMB", "CNY"},
        {"₹", "INR"},
        {"Rs", "INR PKR LKR"},
        {"Rs.", "INR PKR LKR"},
        {"₨", "INR PKR LKR"},
        {"Rp", "IDR"},
        {"Rp.", "IDR"},
        {"RM", "MYR"},
        {"kr", "SEK NOK DKK ISK"},
        {"kr.", "SEK NOK DKK ISK"},
        {"Kr", "SEK NOK DKK ISK"},
        {"Kr.", "SEK NOK DKK ISK"},
        {"Fr.", "CHF"},
        {"SFr.", "CHF"},
        {"zł", "PLN"},
        {"Kč", "CZK"},
        {"lei", "RON"},
        {"₩", "KRW"},
        {"₽", "RUB"},
        {"₺", "TRY"},
        {"₪", "ILS"},
        {"₫", "VND"},
        {"₱", "PHP"},
        {"₴", "UAH"},
        {"₦", "NGN"},
        {"₸", "KZT"},
        {"₵", "GHS"},
        {"฿", "THB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (g_str_equal(table[i][0], sign))
            return table[i][1];
    return sign;
}

/* Whoever writes "C$" beside "$" does so to tell two dollars apart. */
static bool sets_dollar_apart(const char *bare, const char *marked)
{
    return g_str_equal(bare, "$") && g_str_has_suffix(marked, "$") &&
           !g_str_equal(meanings_of(marked), "USD");
}

bool currency_add(Currency *currency, Text sign)
{
    Currency added = {0};
    memcpy(added.sign, sign.data, MIN(sign.length, sizeof added.sign - 1));
    if (memcmp(added.sign, currency->sign, sizeof added.sign) == 0)
        return true;
    if (sets_dollar_apart(added.sign, currency->sign) ||
        sets_dollar_apart(currency->sign, added.sign))
        return false;
    const char *known = meanings_of(currency->sign);
    const char *meant = meanings_of(added.sign);
    if (known[0] && !strstr(known, meant))
        return strstr(meant, known) != NULL;
    *currency = added;
    return true;
}
