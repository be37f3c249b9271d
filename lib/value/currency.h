/* The signs and codes that may stand beside an amount. */
#pragma once

#include "value/cursor.h"

/* Takes one: "$", "€", "US$", "CHF", "kr." and the like, but nothing that could be a unit. */
bool currency_take(Cursor *cursor);
