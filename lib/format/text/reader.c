/* descriptor > source > decoder > window > splitter > this file, which says what each record is:
 * a row, a bad row, the footer, or something to pass over. */
#include "format/text/text.h"

#include "format/text/excerpt.h"
#include "format/text/flaw.h"
#include "format/text/reader_state.h"

#include <inttypes.h>

#define DEFAULT_STEP_BYTES (128 << 10)
#define MAX_BLANKS_AHEAD 16

typedef enum {
    KIND_ROW,
    KIND_NOTHING, /* a blank line, or the header again */
    KIND_FOOTER,
    KIND_END,
} Kind;

static bool start(TextReader *reader, const Input *input, GError **error)
{
    const ReadOptions *options = &reader->options;
    const Dialect *dialect = options->dialect;
    if (!decoder_open(&reader->decoder, input, dialect->encoding, error))
        return false;
    /* Asking for a byte more than there is finds the end of a small file in the first step. */
    size_t step = MIN(stream_size(reader->decoder.stream), DEFAULT_STEP_BYTES - 1) + 1;
    window_open(&reader->window, &reader->decoder,
                options->buffer_bytes ? options->buffer_bytes : step);
    return top_read(&reader->top, &reader->window, options, &reader->footer, error);
}

static void text_free(Reader *base)
{
    TextReader *reader = (TextReader *)base;
    row_clear(&reader->rows[0]);
    row_clear(&reader->rows[1]);
    top_clear(&reader->top);
    footer_clear(&reader->footer);
    window_close(&reader->window);
    decoder_close(&reader->decoder);
    g_free(reader);
}

static Reader *text_open(const Input *input, const ReadOptions *options, GError **error)
{
    TextReader *reader = g_new0(TextReader, 1);
    reader->base = (Reader){&FORMAT_TEXT, &reader->top.layout};
    g_autoptr(Reader) base = &reader->base;
    reader->options = *options;
    reader->footer = footer_new(options->dialect->footer);
    reader->row = &reader->rows[0];
    reader->ahead = &reader->rows[1];
    if (!start(reader, input, error))
        return NULL;
    Top *top = &reader->top;
    top->layout.compression = compression_name(stream_compression(reader->decoder.stream));
    reader->expected = (Expectation){&top->splitter, top->width, top->number_columns, false};
    reader->first_name_length = top->names ? strlen(top->names[0]) : SIZE_MAX;
    return g_steal_pointer(&base);
}

static uint64_t text_position(const Reader *base)
{
    return stream_position(((const TextReader *)base)->decoder.stream);
}

static char *text_describe(G_GNUC_UNUSED const Reader *base, Place place,
                           G_GNUC_UNUSED size_t field)
{
    return g_strdup_printf("line %" PRId64, place);
}

static inline bool is_blank(const TextReader *reader, const Row *row)
{
    if (G_LIKELY(row->count > 0 && row->fields[0].text.length > 0 &&
                 (unsigned char)row->fields[0].text.data[0] > ' '))
        return false;
    if (reader->options.span_count == 0)
        return row_is_blank(row, reader->top.layout.quotes_everything);
    Text text = extent_text(&row->extent);
    return !row->overlong && text_is_made_of(text, " \t\r\n");
}

static bool has_header_names(const Top *top, const Row *row)
{
    if (row->count < top->layout.field_count || row_is_broken(row))
        return false;
    for (size_t i = 0; i < top->layout.field_count; i++) {
        Text text = row->fields[i].text;
        if (g_ascii_strncasecmp(text.data, top->names[i], text.length) != 0 ||
            top->names[i][text.length] != '\0')
            return false;
    }
    return true;
}

/* Files that were joined end to end each bring their header, and perhaps a byte-order mark. */
static inline bool repeats_header(const TextReader *reader, const Row *row)
{
    const Top *top = &reader->top;
    Text text = extent_text(&row->extent);
    if (G_UNLIKELY(token_is_at(text_of(BYTE_ORDER_MARK), text.data, row->extent.stop)) &&
        top->names)
        return text_equal(
            (Text){text.data + strlen(BYTE_ORDER_MARK), text.length - strlen(BYTE_ORDER_MARK)},
            text_of(top->header_line));
    return row->count > 0 && row->fields[0].text.length == reader->first_name_length &&
           (reader->first_name_length == 0 ||
            (row->fields[0].text.data[0] | ' ') == (top->names[0][0] | ' ')) &&
           has_header_names(top, row);
}

static inline void split_first(TextReader *reader)
{
    Row *ahead = reader->ahead;
    if (ahead->extent.start == reader->window.at) {
        reader->ahead = reader->row;
        reader->ahead->extent.start = NULL;
        reader->row = ahead;
    } else {
        splitter_split(&reader->top.splitter, reader->window.at, reader->row);
    }
}

static inline void split_ahead(TextReader *reader)
{
    Row *ahead = reader->ahead;
    splitter_split(&reader->top.splitter, reader->row->extent.next, ahead);
    for (int i = 0; is_blank(reader, ahead) && !row_is_end(ahead) && i < MAX_BLANKS_AHEAD; i++)
        splitter_split(&reader->top.splitter, ahead->extent.next, ahead);
}

/* Says what the window's first record is and where it ends, unless the window is starved. */
static inline Kind examine(TextReader *reader, Extent *extent, Damage *damage)
{
    split_first(reader);
    const Row *row = reader->row;
    *extent = row->extent;
    if (row_is_end(row))
        return KIND_END;
    if (is_blank(reader, row) ||
        (reader->top.layout.field_count > 1 && repeats_header(reader, row)))
        return KIND_NOTHING;
    if (reader->footer.pattern && footer_begins(&reader->footer, &reader->top.splitter, row))
        return KIND_FOOTER;
    if (!row->overlong)
        split_ahead(reader);
    *damage = row->count == reader->top.width ? DAMAGE_NONE : DAMAGE_COUNT;
    if (G_UNLIKELY(damage_is_possible(&reader->expected, row, reader->ahead)) &&
        !reader->window.starved)
        *damage = damage_assess(&reader->expected, row, extent);
    return KIND_ROW;
}

static bool refuse_total(const TextReader *reader, GError **error)
{
    return error_fail(error, FAILURE_TOTAL_ROW,
                      "line %" PRId64 ": the last row is labelled as a total: set `footer` to a "
                      "pattern that matches it, or `footer = \"\"` if it is data",
                      reader->total_line);
}

/* Among several columns a tally is a bad row anyway. */
static bool is_total(const TextReader *reader)
{
    return row_is_total(reader->row) || (reader->top.width == 1 && row_is_tally(reader->row));
}

/* A total counts as the last row even if blank lines or notes follow it. */
static inline bool check_total(TextReader *reader, bool good, GError **error)
{
    const Row *ahead = reader->ahead;
    if (G_UNLIKELY(reader->total_line) && good && !row_is_note(reader->row))
        reader->total_line = 0;
    bool may_be_last = row_is_end(ahead) || ahead->count != reader->top.width ||
                       is_blank(reader, ahead) || (row_is_note(ahead) && !row_is_note(reader->row));
    if (G_LIKELY(!may_be_last) || reader->options.dialect->footer || !is_total(reader))
        return true;
    reader->total_line = reader->window.line;
    return !row_is_end(ahead) || refuse_total(reader, error);
}

/* Either this row lacks a delimiter or all the others have one too many, and are shifted. */
static bool refuse_surplus(const TextReader *reader, GError **error)
{
    return error_fail(error, FAILURE_LAYOUT,
                      "line %" PRId64 " has the %zu fields that are expected, but other rows have "
                      "%zu, ending in empty ones, so some rows may be shifted: quote the values "
                      "that hold a delimiter, or end every row alike",
                      reader->window.line, reader->row->count, reader->top.width);
}

static inline bool take_row(TextReader *reader, const Extent *extent, Damage damage, Record *record,
                            GError **error)
{
    const Row *row = reader->row;
    const Top *top = &reader->top;
    if (G_UNLIKELY(damage == DAMAGE_OVERLONG))
        return splitter_refuse_overlong(&top->splitter, error);
    if (G_UNLIKELY(damage == DAMAGE_COUNT) && top->width > top->layout.field_count &&
        row_fits(row, top->layout.field_count))
        return refuse_surplus(reader, error);
    *record =
        (Record){.fields = row->fields, .place = reader->window.line, .raw = extent_text(extent)};
    if (G_UNLIKELY(damage != DAMAGE_NONE || top->width != top->layout.field_count ||
                   top->width == 1))
        record->problem =
            flaw_describe(reader, damage, top->width == 1 && repeats_header(reader, row));
    if (!row->overlong && !check_total(reader, !record->problem, error))
        return false;
    reader->expected.has_inches |= !record->problem && row->quoting.inches > 0;
    reader->blank_bytes = 0;
    splitter_pass(&top->splitter, extent);
    return true;
}

static bool finish(TextReader *reader, Kind kind, GError **error)
{
    if (kind == KIND_FOOTER)
        return footer_read(&reader->footer, &reader->top.splitter, reader->top.width,
                           reader->base.record_count, error);
    if (reader->footer.pattern)
        return footer_refuse_missing(&reader->footer, error);
    return reader->total_line == 0 || refuse_total(reader, error);
}

static ReadStep text_next(Reader *base, Record *record, GError **error)
{
    TextReader *reader = (TextReader *)base;
    for (bool fine = true; !reader->ended;) {
        Extent extent;
        Damage damage = DAMAGE_NONE;
        Kind kind = examine(reader, &extent, &damage);
        if (G_UNLIKELY(reader->window.starved)) {
            reader->ahead->extent.start = NULL;
            fine = window_extend(&reader->window, error);
        } else if (G_LIKELY(kind == KIND_ROW)) {
            return take_row(reader, &extent, damage, record, error) ? READ_RECORD : READ_ERROR;
        } else if (kind == KIND_NOTHING) {
            fine = top_count_blank(&reader->window, &extent, &reader->blank_bytes, error);
            splitter_pass(&reader->top.splitter, &extent);
        } else {
            fine = reader->ended = finish(reader, kind, error);
        }
        if (!fine)
            return READ_ERROR;
    }
    return READ_END;
}

const Format FORMAT_TEXT = {
    .open = text_open,
    .next = text_next,
    .position = text_position,
    .describe = text_describe,
    .write_rejects = excerpt_new,
    .free = text_free,
};
