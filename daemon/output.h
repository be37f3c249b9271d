/* What commands print: aligned tables, JSON, and quantities in words. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <libsmartcols.h>
#include <stdint.h>

typedef struct libscols_table OutputTable;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputTable, scols_unref_table)

/* The headings end with NULL. One that begins with '>' has its column aligned to the right. */
OutputTable *output_table_new(const char *const *headings);

struct libscols_line *output_table_add_row(OutputTable *table);

/* The text is escaped. */
void output_table_set(struct libscols_line *row, size_t column, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void output_table_print(OutputTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string of any bytes, with those that are not UTF-8 spelled \xNN; null for NULL. */
json_t *output_json_text(const char *text);

/* ISO 8601 in UTC, from microseconds since 1970; null for 0. */
json_t *output_json_time(int64_t usec);

void output_print_json(const json_t *value);

/* Appends the text, escaped, and a line end. */
void output_append_line(GString *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Local time, as in "2024-03-01 14:05:09". The caller frees these two. */
char *output_time(int64_t usec);

/* As in "12 ms", "3.4 s" or "2 h 5 min". */
char *output_duration(int64_t usec);
