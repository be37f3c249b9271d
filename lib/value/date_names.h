/* The names of months and weekdays in English, German, French, Spanish, Portuguese, Italian and
 * Dutch, in any letter case, with or without accents, whole or cut to three letters or more. */
#pragma once

#include "value/cursor.h"

/* Takes one. Returns its number from 1, or 0. */
int date_take_month(Cursor *cursor);

/* Takes one, unless it could be a month's. Returns its number from 0 for Sunday, or -1. */
int date_take_weekday(Cursor *cursor);
