/* What can be told by looking at a row of fields, whether it is a line of text or of a sheet. */
#pragma once

#include "format/format.h"

typedef struct {
    const Field *fields;
    size_t count;
} Cells;

typedef struct {
    size_t filled;  /* with anything but blanks */
    size_t numbers; /* with something that begins as a number or a date does */
    size_t used;    /* the position of the last that is filled */
    size_t quoted;
} CellCounts;

CellCounts cells_count(Cells cells);

/* Whether every byte of the text is one of `bytes`. */
bool text_is_made_of(Text text, const char *bytes);

static inline Text text_trim_blanks(Text text)
{
    while (text.length > 0 && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = (Text){text.data + 1, text.length - 1};
    while (text.length > 0 &&
           (text.data[text.length - 1] == ' ' || text.data[text.length - 1] == '\t'))
        text.length--;
    return text;
}

bool cell_is_filled(const Field *field);
bool cell_is_number(const Field *field);

/* More like a row of `width` fields than like a title or a note. */
bool cells_look_like_data(Cells cells, size_t width);

/* Both have numbers in the same places. */
bool cells_resemble(Cells cells, Cells other);

/* A bit for each of the first 64 fields that is filled, and not with a number. */
uint64_t cells_word_columns(Cells cells);

/* A dash or two may stand for a missing value. */
#define RULE_MIN_LENGTH 3

/* If the cells hold only dashes and the like, the characters of the longest; or else 0. */
size_t cells_rule_length(Cells cells);

typedef enum {
    LABEL_NONE,
    LABEL_PHRASE, /* "North total", but also "Total Wine" */
    LABEL_WORD,   /* "Total" */
} TotalLabel;

/* Whether the row's first words, in some language that is known, call it a total. */
TotalLabel cells_total_label(Cells cells);

/* Nothing follows the first field, as in a note. */
static inline bool cells_hold_first_alone(Cells cells)
{
    while (cells.count > 1 && cells.fields[cells.count - 1].text.length == 0)
        cells.count--;
    return cells.count == 1;
}
