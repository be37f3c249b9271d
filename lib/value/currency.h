/* The signs and codes that may stand beside an amount. */
#pragma once

#include "value/cursor.h"

/* Takes one: "$", "€", "US$", "CHF", "kr." and the like, but nothing that could be a unit. */
bool currency_take(Cursor *cursor);

/* The most telling sign or code that a column has shown, or "". */
typedef struct {
    char sign[8];
} Currency;

/* Adds what currency_take took. Returns false if it cannot be the same money: "$" may be "USD",
 * but not "€". */
bool currency_add(Currency *currency, Text sign);
