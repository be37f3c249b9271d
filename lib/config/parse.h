/* The kinds of value that a setting can have, each with the function that checks and stores it. */
#pragma once

#include "config/arena.h"
#include "config/document.h"

#include <stdint.h>

typedef struct Setting Setting;

/* A value on its way from a file to a field of the Config. */
typedef struct {
    const Setting *setting;
    const Node *node;
    void *field;
    Arena *arena;
    const char *base; /* the folder at which relative paths start */
} SettingValue;

typedef bool Parser(const SettingValue *value, GError **error);

struct Setting {
    const char *name;
    Parser *parse;              /* NULL: the caller of settings_apply reads it */
    size_t offset;              /* of the field */
    const char *const *choices; /* by the enum's values; "" for one that cannot be written */
    int64_t min;
    int64_t max;
};

/* The string at `value->node`, owned by the arena; or NULL, with an error. */
const char *value_string(const SettingValue *value, GError **error);

/* Fails with `NAME = "text" COMPLAINT`. Never for a string that may hold a password. */
bool value_refuse(const SettingValue *value, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* One value or a list of at least `min`, as an array of pointers that ends with NULL. */
MUST_CHECK bool parse_list(const SettingValue *value, Parser *parse, GError **error);

/* parse.c: plain values. */
Parser parse_boolean;
Parser parse_integer; /* int64_t from `min` to `max` */
Parser parse_workers;
Parser parse_choice;
Parser parse_choices;         /* one or a list, as an unsigned with a bit for each */
Parser parse_string;          /* may be empty */
Parser parse_filled_string;   /* may not */
Parser parse_optional_string; /* "" is NULL, which takes back a default */
Parser parse_strings;         /* one string, or a list of at least `min` */

/* parse_quantity.c: numbers with units. */
Parser parse_size; /* uint64_t bytes, from 1 to `max` */
Parser parse_duration;
Parser parse_share; /* a double, in percent */
Parser parse_reject_limit;

/* parse_name.c: what becomes part of a path or of SQL. */
Parser parse_feed_name;
Parser parse_schema;
Parser parse_path;
Parser parse_optional_path; /* "" is NULL */
Parser parse_program;       /* and its arguments; [] is NULL */
Parser parse_suffix;
Parser parse_archive_layout;

/* parse_reading.c: what a library must know. */
Parser parse_regex; /* with `min` to `max` groups */
Parser parse_footer;
Parser parse_regexes; /* one, or a list */
Parser parse_encoding;
Parser parse_timezone;
