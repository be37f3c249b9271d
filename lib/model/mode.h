/* What each `mode` does. Other code asks this table, and never which mode it has. */
#pragma once

#include <stdbool.h>

typedef enum {
    MODE_APPEND,
    MODE_UNIQUE,
    MODE_UPSERT,
    MODE_REPLACE,
} Mode;

typedef struct {
    bool keyed;       /* keeps one row for each key */
    bool updates;     /* a key's last row wins, over the stored one too; otherwise the first does */
    bool deletes;     /* stored rows make way for the file's */
    bool accumulates; /* a row that is sent twice is stored twice */
    bool overwrites;  /* a later file undoes what an earlier one did */
    bool ordered;     /* files load one at a time, as they arrived */
} ModeRules;

/* Both by Mode. The names are as the setting spells them, and end with NULL. */
extern const ModeRules MODE_RULES[];
extern const char *const MODE_NAMES[];
