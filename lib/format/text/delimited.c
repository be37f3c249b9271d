#include "format/text/delimited.h"

#include "format/text/scan.h"

HOT void add_field(Scan *scan, Text text, bool quoted)
{
    Row *row = scan->row;
    size_t index = scan->count++;
    if (G_UNLIKELY(index >= row->capacity)) {
        if (index >= ROW_MAX_FIELDS)
            return;
        row_reserve(row, MIN(2 * index + 1, ROW_MAX_FIELDS));
    }
    row->fields[index].text = text;
    row->fields[index].kind = quoted ? FIELD_QUOTED : FIELD_BARE;
}

HOT void add_unquoted(Scan *scan, const char *start, const char *stop)
{
    Text text = {start, (size_t)(stop - start)};
    if (text.length > 0 &&
        G_UNLIKELY((unsigned char)start[0] <= ' ' || (unsigned char)stop[-1] <= ' ') &&
        scan->splitter->trim)
        text = text_trim_blanks(text);
    add_field(scan, text, false);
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

/* Steps over the delimiter or the row end at `mark`, if there is one. */
HOT bool end_field(Scan *scan, const char *mark)
{
    const Splitter *splitter = scan->splitter;
    if ((unsigned char)*mark == splitter->plain_delimiter) {
        scan->at = mark + 1;
        return true;
    }
    size_t length = row_end_length(splitter, mark, scan->end);
    if (length > 0 || mark == scan->end) {
        scan->row->extent.stop = mark;
        scan->row->extent.next = mark + length;
        scan->row->extent.lines += splitter->row_end_lines;
        scan->ended = true;
        return true;
    }
    if (!token_is_at(splitter->delimiter, mark, scan->end))
        return false;
    scan->at = mark + splitter->delimiter.length;
    skip_marks_before(scan, scan->at);
    return true;
}

/* A mark that neither ends a field nor is a quote. */
HOT void pass_mark(Scan *scan, const char *mark)
{
    const Splitter *splitter = scan->splitter;
    if (G_UNLIKELY(token_is_at(splitter->escape, mark, scan->end))) {
        const char *escaped = mark + splitter->escape.length;
        size_t length = delimited_escapable(splitter, escaped, scan->end);
        scan->row->quoting.has_escapes |= length > 0;
        scan->row->extent.lines += line_break_count((Text){escaped, length});
        skip_marks_before(scan, escaped + length);
    } else if (*mark == '\n' || *mark == '\r') {
        scan->row->extent.lines += line_break_length(mark, scan->end) == 1;
    }
}

/* As in 12" or 3"x4". The quote is not the first byte of its record. */
static bool is_inch_mark(const char *quote, Text token)
{
    char after = quote[token.length];
    return g_ascii_isdigit(quote[-1]) && (!g_ascii_isalnum(after) || after == 'x');
}

/* Returns the quote that closes the field whose text begins at `inside`, or the window's end. */
HOT const char *find_closing_quote(Scan *scan, const char *inside)
{
    Text quote = scan->splitter->quote;
    skip_marks_before(scan, inside);
    for (;;) {
        const char *mark = next_quoted_mark(scan);
        if (mark == scan->end)
            return mark;
        if (!token_is_at(quote, mark, scan->end)) {
            pass_mark(scan, mark);
        } else if (mark != scan->mend.stray) {
            if (!token_is_at(quote, mark + quote.length, scan->end))
                return mark;
            scan->row->quoting.has_escapes = true;
            skip_marks_before(scan, mark + 2 * quote.length);
        }
    }
}

/* Adds the field that `opening` begins, and returns what follows its closing quote. */
HOT const char *add_quoted(Scan *scan, const char *opening)
{
    Row *row = scan->row;
    Text quote = scan->splitter->quote;
    int64_t lines = row->extent.lines;
    const char *inside = opening + quote.length;
    const char *closing = find_closing_quote(scan, inside);
    add_field(scan, (Text){inside, (size_t)(closing - inside)}, true);
    row->quoting.opened++;
    if (G_UNLIKELY(closing == scan->end)) {
        row->quoting.unclosed = true;
        row->quoting.strays++;
        scan->block = closing;
        scan->marks = 1;
        return closing;
    }
    if (row->extent.lines > lines && is_inch_mark(closing, quote))
        row->quoting.spans_inches = true;
    skip_marks_before(scan, closing + quote.length);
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
HOT bool is_running_away(const Scan *scan)
{
    return scan->count > scan->splitter->max_quoted_fields && scan->row->extent.lines > 0;
}

/* A field whose first mark is not a plain delimiter. */
HOT void read_field(Scan *scan, const char *start, const char *mark)
{
    Text quote = scan->splitter->quote;
    Quoting *quoting = &scan->row->quoting;
    const char *closed = NULL;
    for (bool first_quote = true; !end_field(scan, mark); mark = next_mark(scan)) {
        if (!token_is_at(quote, mark, scan->end)) {
            pass_mark(scan, mark);
            continue;
        }
        bool opens = first_quote && may_open(start, mark) && !is_running_away(scan);
        first_quote = false;
        if (mark == scan->mend.stray)
            continue;
        bool opens_late = !opens && !closed && mark == scan->mend.opening;
        if (opens_late)
            add_unquoted(scan, start, mark);
        if (opens || opens_late) {
            closed = add_quoted(scan, mark);
        } else {
            quoting->bare++;
            quoting->inches += is_inch_mark(mark, quote);
        }
    }
    if (!closed)
        add_unquoted(scan, start, mark);
    else if (closed != mark && text_trim_blanks((Text){closed, (size_t)(mark - closed)}).length)
        quoting->strays++;
}

void delimited_split(const Splitter *splitter, const char *at, Mend mend, Row *row)
{
    Scan scan = {splitter, splitter->window->end,    mend,    row,
                 at,       find_marks(splitter, at), .at = at};
    const int plain_delimiter = splitter->plain_delimiter;
    row->extent = (Extent){.start = at};
    row->quoting = (Quoting){0};
    while (!scan.ended) {
        const char *mark = next_mark(&scan);
        if (G_LIKELY((unsigned char)*mark == plain_delimiter)) {
            add_unquoted(&scan, scan.at, mark);
            scan.at = mark + 1;
        } else {
            read_field(&scan, scan.at, mark);
        }
    }
    row->count = scan.count;
}
