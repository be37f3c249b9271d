/* The part of a file's text that is in memory.
 *
 * Whatever looks at the text treats `end` as the end of the file, and sets `starved` if it came
 * near it too early. Its caller then throws the result away, extends the window and asks again, so
 * that no result depends on how much was read at a time. */
#pragma once

#include "base/text.h"
#include "input/encoding.h"

/* CR CR LF comes of converting line ends twice. A longer run of CRs is so many line breaks. */
#define LINE_BREAK_MAX_BYTES 8

typedef struct {
    const char *at;  /* the first byte that is still needed */
    const char *end; /* holds a line feed, to stop scans; TEXT_PADDING bytes follow that */
    int64_t line;    /* of `at` */
    bool final;      /* `end` is the end of the file */
    bool starved;
    size_t blank_bytes; /* of the lines with no data that have just been passed */
    size_t step_bytes;
    Buffer text;
    Decoder *decoder;
    int stop_fd;
} Window;

/* Starts empty. Borrows the decoder. */
void window_open(Window *window, Decoder *decoder, size_t step_bytes, int stop_fd);
void window_close(Window *window);

/* Reads on. Every pointer into the window is void afterwards. */
MUST_CHECK bool window_extend(Window *window, GError **error);

/* Adds to `blank_bytes`, and fails once they are too many. It keeps every call of a reader
 * short. */
MUST_CHECK bool window_count_blank(Window *window, size_t bytes, GError **error);

/* The length of the LF, CR LF or CR at `at`, or 0. */
static inline size_t line_break_length(const char *at, const char *end)
{
    if (*at != '\r')
        return *at == '\n' && at < end;
    size_t length = 0;
    while (at + length < end && at[length] == '\r' && length < LINE_BREAK_MAX_BYTES - 1)
        length++;
    return at + length < end && at[length] == '\n' ? length + 1 : length > 0;
}

int64_t line_break_count(Text text);
