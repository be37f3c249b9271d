/* Delimited and fixed-width text. */
#pragma once

#include "format/format.h"

extern const Format FORMAT_TEXT;
