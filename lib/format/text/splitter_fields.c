/* text > one bit for each byte that could begin a token (a mark) > the marks, one by one > fields
 *      > for the few that have escapes or doubled quotes, a copy without them
 *
 * Ordinary text is never looked at byte by byte: the cursor hops from mark to mark. */
#include "format/text/splitter.h"

#define BLOCK_BYTES 64

/* The cursor's state stays in registers only if all that touches it is one function. */
#define HOT static inline ALWAYS_INLINE

typedef struct {
    const Splitter *splitter;
    const char *end;
    QuoteFix fix;
    Row *row;
    const char *block;
    uint64_t marks; /* those of the block that are yet to be visited */
    const char *at; /* the start of the next field */
    size_t count;
    bool ended;
} MarkCursor;

HOT uint64_t find_marks_of(const Splitter *splitter, const char *block, bool with_rare_tokens)
{
    const Bytes *marks = splitter->marks;
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(Bytes)) {
        Bytes bytes = bytes_load(block + i);
        Bytes found = (bytes == '\n') | (bytes == '\r') | (bytes == marks[MARK_DELIMITER]) |
                      (bytes == marks[MARK_QUOTE]);
        if (with_rare_tokens)
            found |= (bytes == marks[MARK_ROW_END]) | (bytes == marks[MARK_ESCAPE]);
        bits |= bytes_bits(found) << i;
    }
    return bits;
}

HOT uint64_t find_marks(const Splitter *splitter, const char *block)
{
    return G_UNLIKELY(splitter->row_end.length + splitter->escape.length > 0)
               ? find_marks_of(splitter, block, true)
               : find_marks_of(splitter, block, false);
}

/* The line feed at the window's end is the last mark that may be asked for. */
HOT const char *next_mark(MarkCursor *cursor)
{
    while (cursor->marks == 0) {
        cursor->block += BLOCK_BYTES;
        cursor->marks = find_marks(cursor->splitter, cursor->block);
    }
    const char *mark = cursor->block + __builtin_ctzll(cursor->marks);
    cursor->marks &= cursor->marks - 1;
    return mark;
}

HOT void skip_marks_before(MarkCursor *cursor, const char *at)
{
    if (at - cursor->block < BLOCK_BYTES) {
        cursor->marks &= UINT64_MAX << (at - cursor->block);
    } else {
        cursor->block = at - BLOCK_BYTES;
        cursor->marks = 0;
    }
}

/* Inside quotes delimiters mean nothing, and long text is passed without a stop at each. */
HOT const char *next_quoted_mark(MarkCursor *cursor)
{
    if (cursor->marks != 0)
        return next_mark(cursor);
    const Bytes *marks = cursor->splitter->marks;
    for (const char *at = cursor->block + BLOCK_BYTES;; at += sizeof(Bytes)) {
        Bytes bytes = bytes_load(at);
        Bytes found = (bytes == '\n') | (bytes == '\r') | (bytes == marks[MARK_QUOTE]) |
                      (bytes == marks[MARK_ESCAPE]);
        if (bytes_any(found)) {
            cursor->block = at - BLOCK_BYTES;
            return next_mark(cursor);
        }
    }
}

/* The control character that a letter stands for after a backslash, or NULL. */
static const char *control_character(const Splitter *splitter, char letter)
{
    static const char LETTERS[] = "bfnrtv0";
    static const char CONTROLS[] = "\b\f\n\r\t\v\0";
    const char *found = memchr(LETTERS, letter, sizeof LETTERS - 1);
    return found && text_equal(splitter->escape, text_of("\\")) ? &CONTROLS[found - LETTERS] : NULL;
}

/* The length of the token at `at` that an escape can make ordinary, or 0. */
static size_t escapable_length(const Splitter *splitter, const char *at, const char *end)
{
    const Text tokens[] = {splitter->quote, splitter->escape, splitter->row_end,
                           splitter->delimiter};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        if (token_is_at(tokens[i], at, end))
            return tokens[i].length;
    return line_break_length(at, end);
}

HOT void add_field(MarkCursor *cursor, Text text, bool quoted)
{
    Row *row = cursor->row;
    size_t index = cursor->count++;
    if (G_UNLIKELY(index >= row->capacity)) {
        if (index >= ROW_MAX_FIELDS)
            return;
        row_reserve(row, MIN(2 * index + 1, ROW_MAX_FIELDS));
    }
    row->fields[index].text = text;
    row->fields[index].kind = quoted ? FIELD_QUOTED : FIELD_BARE;
}

HOT void add_unquoted(MarkCursor *cursor, const char *start, const char *stop)
{
    Text text = {start, (size_t)(stop - start)};
    if (text.length > 0 &&
        G_UNLIKELY((unsigned char)start[0] <= ' ' || (unsigned char)stop[-1] <= ' ') &&
        cursor->splitter->trim)
        text = text_trim_blanks(text);
    add_field(cursor, text, false);
}

HOT size_t row_end_length(const Splitter *splitter, const char *mark, const char *end)
{
    Text row_end = splitter->row_end;
    if (G_LIKELY(row_end.length == 0))
        return line_break_length(mark, end);
    /* Whoever sets LF does not want the CR of a CR LF in the last field. */
    if (row_end.length == 1 && row_end.data[0] == '\n' && line_break_length(mark, end) > 1)
        return line_break_length(mark, end);
    return token_is_at(row_end, mark, end) ? row_end.length : 0;
}

/* Ends the record at `mark`, if a row end or the window's end is there. */
HOT bool end_row(MarkCursor *cursor, const char *mark)
{
    size_t length = row_end_length(cursor->splitter, mark, cursor->end);
    if (length == 0 && mark != cursor->end)
        return false;
    cursor->row->extent.stop = mark;
    cursor->row->extent.next = mark + length;
    cursor->row->extent.lines += cursor->splitter->row_end_lines;
    cursor->ended = true;
    return true;
}

/* Steps over the delimiter or the row end at `mark`, if there is one. */
HOT bool end_field(MarkCursor *cursor, const char *mark)
{
    const Splitter *splitter = cursor->splitter;
    if ((unsigned char)*mark == splitter->plain_delimiter) {
        cursor->at = mark + 1;
        return true;
    }
    if (end_row(cursor, mark))
        return true;
    if (!token_is_at(splitter->delimiter, mark, cursor->end))
        return false;
    cursor->at = mark + splitter->delimiter.length;
    skip_marks_before(cursor, cursor->at);
    return true;
}

/* A mark that neither ends a field nor is a quote. */
HOT void pass_mark(MarkCursor *cursor, const char *mark)
{
    const Splitter *splitter = cursor->splitter;
    if (G_UNLIKELY(token_is_at(splitter->escape, mark, cursor->end))) {
        const char *escaped = mark + splitter->escape.length;
        size_t length = escapable_length(splitter, escaped, cursor->end);
        cursor->row->quoting.has_escapes |=
            length > 0 || *escaped == 'N' || control_character(splitter, *escaped);
        cursor->row->extent.lines += line_break_count((Text){escaped, length});
        skip_marks_before(cursor, escaped + length);
    } else if (*mark == '\n' || *mark == '\r') {
        cursor->row->extent.lines += line_break_length(mark, cursor->end) == 1;
    }
}

/* As in 12" or 3"x4". The quote is not the first byte of its record. */
static bool is_inch_mark(const char *quote, Text token)
{
    char after = quote[token.length];
    return g_ascii_isdigit(quote[-1]) && (!g_ascii_isalnum(after) || after == 'x');
}

/* Returns the quote that closes the field whose text begins at `inside`, or the window's end. */
HOT const char *find_closing_quote(MarkCursor *cursor, const char *inside)
{
    Text quote = cursor->splitter->quote;
    skip_marks_before(cursor, inside);
    for (;;) {
        const char *mark = next_quoted_mark(cursor);
        if (mark == cursor->end)
            return mark;
        if (!token_is_at(quote, mark, cursor->end)) {
            pass_mark(cursor, mark);
        } else if (mark != cursor->fix.stray) {
            if (!token_is_at(quote, mark + quote.length, cursor->end))
                return mark;
            cursor->row->quoting.has_escapes = true;
            skip_marks_before(cursor, mark + 2 * quote.length);
        }
    }
}

/* Adds the field that `opening` begins, and returns what follows its closing quote. */
HOT const char *add_quoted(MarkCursor *cursor, const char *opening)
{
    Row *row = cursor->row;
    Text quote = cursor->splitter->quote;
    int64_t lines = row->extent.lines;
    const char *inside = opening + quote.length;
    const char *closing = find_closing_quote(cursor, inside);
    add_field(cursor, (Text){inside, (size_t)(closing - inside)}, true);
    row->quoting.opened++;
    if (G_UNLIKELY(closing == cursor->end)) {
        row->quoting.unclosed = true;
        row->quoting.strays++;
        cursor->block = closing;
        cursor->marks = 1;
        return closing;
    }
    if (row->extent.lines > lines && is_inch_mark(closing, quote))
        row->quoting.spans_inches = true;
    skip_marks_before(cursor, closing + quote.length);
    return closing + quote.length;
}

/* Only blanks may come before an opening quote, or the sign of Excel's ="0123". */
HOT bool may_open(const char *start, const char *quote)
{
    if (G_LIKELY(quote == start))
        return true;
    Text before = text_trim_blanks((Text){start, (size_t)(quote - start)});
    return before.length == 0 || (before.length == 1 && quote[-1] == '=');
}

/* If each line closes a quote and opens another, each would be followed to the end of the file. */
HOT bool is_running_away(const MarkCursor *cursor)
{
    return cursor->count > cursor->splitter->max_quoted_fields && cursor->row->extent.lines > 0;
}

/* A field whose first mark is not a plain delimiter. */
HOT void read_field(MarkCursor *cursor, const char *start, const char *mark)
{
    Text quote = cursor->splitter->quote;
    Quoting *quoting = &cursor->row->quoting;
    const char *closed = NULL;
    for (bool first_quote = true; !end_field(cursor, mark); mark = next_mark(cursor)) {
        if (!token_is_at(quote, mark, cursor->end)) {
            pass_mark(cursor, mark);
            continue;
        }
        bool opens = first_quote && may_open(start, mark) && !is_running_away(cursor);
        first_quote = false;
        if (mark == cursor->fix.stray)
            continue;
        bool opens_late = !opens && !closed && mark == cursor->fix.opening;
        if (opens_late)
            add_unquoted(cursor, start, mark);
        if (opens || opens_late) {
            closed = add_quoted(cursor, mark);
        } else {
            quoting->bare++;
            quoting->inches += is_inch_mark(mark, quote);
        }
    }
    if (!closed)
        add_unquoted(cursor, start, mark);
    else if (closed != mark && text_trim_blanks((Text){closed, (size_t)(mark - closed)}).length)
        quoting->strays++;
}

void splitter_cut_fields(const Splitter *splitter, const char *at, QuoteFix fix, Row *row)
{
    MarkCursor cursor = {splitter, splitter->window->end,    fix,     row,
                         at,       find_marks(splitter, at), .at = at};
    const int plain_delimiter = splitter->plain_delimiter;
    row->extent = (Extent){.start = at};
    row->quoting = (Quoting){0};
    while (!cursor.ended) {
        const char *mark = next_mark(&cursor);
        if (G_LIKELY((unsigned char)*mark == plain_delimiter)) {
            add_unquoted(&cursor, cursor.at, mark);
            cursor.at = mark + 1;
        } else if (*mark == '\n' && end_row(&cursor, mark)) {
            add_unquoted(&cursor, cursor.at, mark);
        } else {
            read_field(&cursor, cursor.at, mark);
        }
    }
    row->count = cursor.count;
}

/* The first byte that could begin an escape or a doubled quote, or `end`. */
static const char *find_quote_or_escape(const Splitter *splitter, const char *at, const char *end)
{
    const Bytes *marks = splitter->marks;
    for (; at < end; at += sizeof(Bytes)) {
        Bytes bytes = bytes_load(at);
        Bytes found = (bytes == marks[MARK_QUOTE]) | (bytes == marks[MARK_ESCAPE]);
        if (bytes_any(found))
            return MIN(at + __builtin_ctzll(bytes_bits(found)), end);
    }
    return end;
}

/* The text that the mark at `at` stands for. Whatever lies before that text is dropped. */
static Text meaning(const Splitter *splitter, const char *at, const char *end, bool quoted)
{
    Text quote = splitter->quote;
    if (quoted && token_is_at(quote, at, end) && token_is_at(quote, at + quote.length, end))
        return (Text){at + quote.length, quote.length};
    if (token_is_at(splitter->escape, at, end)) {
        const char *escaped = at + splitter->escape.length;
        size_t length = escapable_length(splitter, escaped, end);
        if (length > 0)
            return (Text){escaped, length};
    }
    return (Text){at, 1};
}

/* Excel's ="0123", as a writer that quotes properly sends it. */
static Text strip_formula(Text text)
{
    bool formula = text.length >= 3 && text.data[0] == '=' && text.data[1] == '"' &&
                   memchr(text.data + 2, '"', text.length - 2) == text.data + text.length - 1;
    return formula ? (Text){text.data + 2, text.length - 3} : text;
}

static const char ESCAPED_NUL[3 * TEXT_PADDING] =
    "\\0 stands for a NUL byte, which is not text; if a backslash is meant, have it doubled";

static void unescape_field(const Splitter *splitter, Field *field, Buffer *out)
{
    const char *from = field->text.data;
    const char *end = from + field->text.length;
    size_t start = out->length;
    if (field->kind == FIELD_BARE && text_equal(field->text, text_of("\\N")) &&
        token_is_at(splitter->escape, from, from + 1)) {
        *field = (Field){{from, 0}, FIELD_NULL};
        return;
    }
    for (const char *at = find_quote_or_escape(splitter, from, end); at < end;) {
        Text meant = meaning(splitter, at, end, field->kind == FIELD_QUOTED);
        const char *control = meant.data == at && *at == '\\' && at + 1 < end
                                  ? control_character(splitter, at[1])
                                  : NULL;
        if (G_UNLIKELY(control)) {
            if (*control == '\0') {
                *field = (Field){text_of(ESCAPED_NUL), FIELD_ERROR};
                return;
            }
            buffer_append(out, from, (size_t)(at - from));
            buffer_append(out, control, 1);
            from = at + 2;
        } else if (meant.data != at) {
            buffer_append(out, from, (size_t)(at - from));
            from = meant.data;
        }
        at = find_quote_or_escape(splitter, meant.data + meant.length, end);
    }
    if (from == field->text.data)
        return;
    buffer_append(out, from, (size_t)(end - from));
    field->text = strip_formula((Text){out->data + start, out->length - start});
}

void splitter_unescape_fields(const Splitter *splitter, Row *row)
{
    /* With room for the whole record, no field moves when another is added. */
    Buffer *out = &row->unescaped;
    out->length = 0;
    buffer_reserve(out, extent_text(&row->extent).length + TEXT_PADDING);
    for (size_t i = 0; i < MIN(row->count, ROW_MAX_FIELDS); i++)
        if (row->fields[i].kind == FIELD_QUOTED || splitter->escape.length > 0)
            unescape_field(splitter, &row->fields[i], out);
    memset(out->data + out->length, 0, TEXT_PADDING);
}
