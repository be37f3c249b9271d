/* Text > a row of fields. The splitter never gives up on a record: it notes what was odd. */
#pragma once

#include "base/bytes.h"
#include "format/text/row.h"
#include "format/text/window.h"

enum {
    MARK_DELIMITER,
    MARK_ROW_END,
    MARK_QUOTE,
    MARK_ESCAPE,
    MARK_COUNT,
};

/* Tokens that are not in use are empty. */
typedef struct {
    Window *window;
    Text delimiter;
    Text row_end; /* empty: any line break */
    Text quote;
    Text escape;
    bool trim;
    size_t max_record_bytes;
    size_t max_quoted_fields; /* past these, a record of several lines opens no more quotes */
    const Span *spans;
    size_t span_count;
    size_t record_width; /* in characters, of fixed-width records with no row end; or 0 */

    Bytes marks[MARK_COUNT]; /* the first byte of each token */
    int plain_delimiter;     /* a byte that can only be the delimiter, or -1 */
    int64_t row_end_lines;
    size_t margin_bytes; /* how far past a record the splitter may look */
} Splitter;

/* A guess at what a damaged record was meant to be. Either may be NULL. */
typedef struct {
    const char *stray;   /* this quote should not be there */
    const char *opening; /* a delimiter is missing before this quote */
} Mend;

/* Borrows everything. `delimiter` may be NULL. */
Splitter splitter_new(Window *window, const ReadOptions *options, const char *delimiter);

/* One that takes each line whole, whatever its quotes and delimiters. */
Splitter splitter_for_lines(const Splitter *splitter);

/* Splits the record at `at`, which is in the window. Check the window's `starved` afterwards. */
void splitter_split(const Splitter *splitter, const char *at, Row *row);
void splitter_split_mended(const Splitter *splitter, const char *at, Mend mend, Row *row);

/* Splits the window's first record, reading as much as that takes. Fails if it is overlong. */
MUST_CHECK bool splitter_read(const Splitter *splitter, Row *row, GError **error);

/* Sets the error for an overlong first record, and returns false. */
bool splitter_refuse_overlong(const Splitter *splitter, GError **error);

/* Drops the window's first record. */
static inline void splitter_pass(const Splitter *splitter, const Extent *extent)
{
    splitter->window->at = extent->next;
    splitter->window->line += extent->lines;
}

static inline bool token_is_at(Text token, const char *at, const char *end)
{
    return token.length > 0 && *at == token.data[0] && (size_t)(end - at) >= token.length &&
           (token.length == 1 || memcmp(at, token.data, token.length) == 0);
}

static inline Text text_trim_blanks(Text text)
{
    while (text.length > 0 && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = (Text){text.data + 1, text.length - 1};
    while (text.length > 0 &&
           (text.data[text.length - 1] == ' ' || text.data[text.length - 1] == '\t'))
        text.length--;
    return text;
}
