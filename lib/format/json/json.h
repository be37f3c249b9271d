/* JSON: an array, JSON Lines or any other run of values, or rows under a path. */
#pragma once

#include "format/format.h"

extern const Format FORMAT_JSON;
