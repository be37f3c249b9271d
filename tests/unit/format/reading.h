/* Reads text through the real reader, and writes down what came of it. */
#pragma once

#include "base/fd.h"
#include "format/format.h"

#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

/* What is left out has its default. */
typedef struct {
    const char *names; /* separated by spaces */
    bool first_takes_numbers;
    const char *encoding;
    const char *delimiter;
    const char *row_end;
    const char *quote;
    const char *escape;
    const char *footer;
    const char *skip_lines;
    const char *only_lines;
    const char *others_lines; /* another table's `only_lines` */
    const char *from_line;
    bool merges;
    bool pads;
    bool joins;
    WidthUnit width_unit;
    bool headerless;
    bool keep_blanks;
    bool skips;
    int64_t skip_rows;
    size_t fields;
    bool at_least;
    Span spans[4];
    uint64_t max_record;
    uint64_t max_file;
    size_t buffer_bytes;
} Setup;

typedef struct {
    Dialect dialect;
    Dialect other;
    const Dialect *others[2];
    GRegex *skip_lines[2];
    GRegex *from_line;
    ReadOptions options;
    char **names;
    PathRequest *paths;
    int fd;
    Reader *reader; /* or NULL, with `error` */
    GError *error;
} Reading;

/* Borrows the setup. */
Reading *reading_open(const Setup *setup, Text bytes);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* `[a|b]` for the header, ` 2:x|y` for a record at line 2, ` 3!why` for a bad one, and ` FAILS
 * why`. The caller frees it. */
char *reading_transcript(const Setup *setup, Text bytes);

typedef struct {
    const char *name;
    Setup setup;
    Text bytes;
    const char *transcript; /* a pattern, in which * stands for any text */
} Example;

/* Checks the transcript, at several buffer sizes. */
void example_check(const Example *example);

/* Makes a test of each. */
void examples_add(const char *group, const Example *examples, size_t count);
