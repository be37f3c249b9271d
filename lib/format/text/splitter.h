/* Text > a row of fields. The splitter never gives up on a record: it notes what was odd. */
#pragma once

#include "base/bytes.h"
#include "format/carried.h"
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
    const ReadOptions *options;
    LineFilter *filter; /* or NULL */
    Carried *carried;   /* or NULL */
    Text delimiter;
    Text row_end; /* empty: any line break */
    Text quote;
    Text escape;
    bool trim;
    size_t padded_width; /* for `short_rows`; or 0 */
    size_t joined_width; /* for `long_rows`; or 0 */
    size_t max_record_bytes;
    size_t max_quoted_fields; /* past these, a record of several lines opens no more quotes */
    bool fixed;               /* fields are cut by the options' spans */
    size_t record_width;      /* in characters, of fixed-width records with no row end; or 0 */

    Bytes marks[MARK_COUNT]; /* the first byte of each token */
    int plain_delimiter;     /* a byte that can only be the delimiter, or -1 */
    int64_t row_end_lines;
    size_t margin_bytes; /* how far past a record the splitter may look */
} Splitter;

/* A guess at what a damaged record was meant to be. Either may be NULL. */
typedef struct {
    const char *stray;   /* this quote should not be there */
    const char *opening; /* a delimiter is missing before this quote */
} QuoteFix;

/* Borrows everything. It has the dialect's `delimiter`, if any, and no `filter` or `carried`. */
Splitter splitter_new(Window *window, const ReadOptions *options);

/* The same with another delimiter, or with none for NULL. */
Splitter splitter_with_delimiter(const Splitter *splitter, const char *delimiter);

/* One to which quotes and escapes are ordinary text, and that pads no row. */
Splitter splitter_without_quotes(const Splitter *splitter);

/* One that takes each line whole, whatever its quotes and delimiters. */
Splitter splitter_for_lines(const Splitter *splitter);

/* Splits the record at `at`, which is in the window. Check the window's `starved` afterwards. */
void splitter_split(const Splitter *splitter, const char *at, Row *row);
void splitter_split_with_fix(const Splitter *splitter, const char *at, QuoteFix fix, Row *row);

/* The one line at `at`, whatever its quotes. One that is overlong is cut, and has no `lines`. */
Extent splitter_line(const Splitter *splitter, const char *at);

/* Splits the window's first record, reading as much as that takes. Fails if it is overlong. */
MUST_CHECK bool splitter_read(const Splitter *splitter, Row *row, GError **error);

/* Passes the next lines, for as long as they are plainly other tables' and not the footer. Only
 * faster than passing them one by one. */
void splitter_pass_others(const Splitter *splitter, LinePattern *footer);

/* Sets the error for an overlong first record, and returns false. */
bool splitter_refuse_overlong(const Splitter *splitter, GError **error);

/* Drops the window's first record, having taken from it what `from_line` wants. */
static inline void splitter_pass_as(const Splitter *splitter, const Extent *extent, bool is_row)
{
    if (G_UNLIKELY(splitter->carried))
        carried_note(splitter->carried, extent_text(extent), is_row);
    splitter->window->at = extent->next;
    splitter->window->line += extent->lines;
}

static inline void splitter_pass(const Splitter *splitter, const Extent *extent)
{
    splitter_pass_as(splitter, extent, false);
}

/* splitter_fields.c, for the splitter itself. The first cuts the delimited record at `at`. The
 * second takes the escapes and doubled quotes out of a row that has any. */
void splitter_cut_fields(const Splitter *splitter, const char *at, QuoteFix fix, Row *row);
void splitter_unescape_fields(const Splitter *splitter, Row *row);

static inline bool token_is_at(Text token, const char *at, const char *end)
{
    return token.length > 0 && *at == token.data[0] && (size_t)(end - at) >= token.length &&
           (token.length == 1 || memcmp(at, token.data, token.length) == 0);
}
