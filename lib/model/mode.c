#include "model/mode.h"

#include <stddef.h>

const char *const MODE_NAMES[] = {"append", "unique", "upsert", "replace", NULL};

const ModeRules MODE_RULES[] = {
    [MODE_APPEND] = {.accumulates = true},
    [MODE_UNIQUE] = {.keyed = true, .ordered = true},
    [MODE_UPSERT] = {.keyed = true, .updates = true, .overwrites = true, .ordered = true},
    [MODE_REPLACE] = {.deletes = true, .overwrites = true, .ordered = true},
};
