/* What a TextReader holds. For lib/format/text alone. */
#pragma once

#include "format/text/damage.h"
#include "format/text/top.h"

typedef struct {
    Reader base;
    ReadOptions options;
    Decoder decoder;
    Window window;
    Footer footer;
    Top top;
    Expectation expected;

    Row rows[2];
    Row *row;
    Row *ahead;               /* the next record that is not blank; void if its start is NULL */
    size_t first_name_length; /* of the header, to spot it when it is repeated */
    size_t blank_bytes;
    int64_t total_line; /* of a row labelled as a total, with no good row after it yet; or 0 */
    bool ended;
    char flaw[256];
} TextReader;
