/* input > decoder > window > splitter > this file, which says what each record is:
 * a row, a bad row, the footer, or something to pass over. */
#include "format/text/text.h"

#include "format/text/fixed.h"
#include "format/text/rejects.h"
#include "format/text/sample.h"

#include <inttypes.h>

#define DEFAULT_STEP_BYTES (128 << 10)
#define MAX_BLANKS_AHEAD 16

typedef enum {
    KIND_ROW,
    KIND_NOTHING, /* a blank line, or the header again */
    KIND_PASSED_OVER,
    KIND_UNTAKEN,
    KIND_FOOTER,
    KIND_END,
} RecordKind;

typedef struct {
    Reader base;
    ReadOptions options;
    Decoder decoder;
    Window window;
    Footer footer;
    LineFilter *filter; /* or NULL */
    Carried *carried;   /* or NULL */
    Buffer raw;         /* the row below the lines that it carries values from */
    TextLayout layout;

    Row rows[2];
    Row *row;
    Row *ahead;               /* the next record that is not blank; void if its start is NULL */
    size_t first_name_length; /* of the header, to spot it when it is repeated */
    bool gave_footer;         /* as a row, since `only_lines` asks for it */
    bool ended;
    char problem[256];
} TextReader;

static bool start(TextReader *reader, const Input *input, GError **error)
{
    const ReadOptions *options = &reader->options;
    const Dialect *dialect = options->dialect;
    if (!decoder_open(&reader->decoder, input, dialect->encoding, error))
        return false;
    /* Asking for a byte more than there is finds the end of a small file in the first step. */
    size_t step = MIN(stream_size(reader->decoder.stream), DEFAULT_STEP_BYTES - 1) + 1;
    window_open(&reader->window, &reader->decoder,
                options->buffer_bytes ? options->buffer_bytes : step, input->stop_fd);
    reader->decoder.allows_nul = options->span_count == 0;
    Splitter splitter = splitter_new(&reader->window, options);
    splitter.filter = reader->filter = filter_new(dialect, input->name, NULL);
    splitter.carried = reader->carried = carried_new(options);
    return layout_read(&reader->layout, &splitter, &reader->footer, error);
}

static void text_free(Reader *base)
{
    TextReader *reader = (TextReader *)base;
    row_clear(&reader->rows[0]);
    row_clear(&reader->rows[1]);
    layout_clear(&reader->layout);
    footer_clear(&reader->footer);
    filter_free(reader->filter);
    carried_free(reader->carried);
    buffer_clear(&reader->raw);
    window_close(&reader->window);
    decoder_close(&reader->decoder);
    g_free(reader);
}

static Reader *text_open(const Input *input, const ReadOptions *options, GError **error)
{
    TextReader *reader = g_new0(TextReader, 1);
    reader->base = (Reader){&FORMAT_TEXT, &reader->layout.base};
    g_autoptr(Reader) base = &reader->base;
    reader->options = *options;
    reader->footer = footer_new(options->dialect->footer);
    reader->row = &reader->rows[0];
    reader->ahead = &reader->rows[1];
    if (!start(reader, input, error))
        return NULL;
    TextLayout *layout = &reader->layout;
    layout->base.compression = compression_name(stream_compression(reader->decoder.stream));
    reader->first_name_length = layout->names ? strlen(layout->names[0]) : SIZE_MAX;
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
    if (reader->options.span_count == 0 || row_is_passed_over(row))
        return row_is_blank(row, reader->layout.base.quotes_everything);
    Text text = extent_text(&row->extent);
    return !row->overlong && text_is_made_of(text, " \t\r\n");
}

static bool has_header_names(const TextLayout *layout, const Row *row)
{
    if (row->count < layout->base.field_count || row_is_broken(row))
        return false;
    for (size_t i = 0; i < layout->base.field_count; i++) {
        Text text = row->fields[i].text;
        if (g_ascii_strncasecmp(text.data, layout->names[i], text.length) != 0 ||
            layout->names[i][text.length] != '\0')
            return false;
    }
    return true;
}

/* Files that were joined end to end each bring their header. */
static inline bool repeats_header(const TextReader *reader, const Row *row)
{
    const TextLayout *layout = &reader->layout;
    return row->count > 0 && row->fields[0].text.length == reader->first_name_length &&
           (reader->first_name_length == 0 ||
            (row->fields[0].text.data[0] | ' ') == (layout->names[0][0] | ' ')) &&
           has_header_names(layout, row);
}

/* And their titles, which have too few fields for a row or fill only the first. */
static bool repeats_title(const TextLayout *layout, const Row *row)
{
    if (row->count == layout->rows.width && !cells_hold_first_alone(row_cells(row)))
        return false;
    for (char **title = layout->title_lines; *title; title++)
        if (text_equal(extent_text(&row->extent), text_of(*title)))
            return true;
    return false;
}

static inline void split_first(TextReader *reader)
{
    Row *ahead = reader->ahead;
    if (ahead->extent.start == reader->window.at) {
        reader->ahead = reader->row;
        reader->ahead->extent.start = NULL;
        reader->row = ahead;
    } else {
        splitter_split(&reader->layout.splitter, reader->window.at, reader->row);
    }
}

static inline void split_ahead(TextReader *reader)
{
    Row *ahead = reader->ahead;
    splitter_split(&reader->layout.splitter, reader->row->extent.next, ahead);
    if (G_UNLIKELY(ahead->owner != LINE_OWN) && reader->options.dialect->only_lines)
        return;
    for (int i = 0; is_blank(reader, ahead) && !row_is_end(ahead) && i < MAX_BLANKS_AHEAD; i++)
        splitter_split(&reader->layout.splitter, ahead->extent.next, ahead);
}

/* A footer's first line is first a row, if this table's `only_lines` asks for it. It is then not
 * passed, so that it comes again as the footer. */
static RecordKind examine_footer(TextReader *reader, Extent *extent, Damage *damage)
{
    const Row *row = reader->row;
    if (reader->gave_footer || reader->window.starved ||
        footer_ends_rows(&reader->footer, &reader->layout.splitter, row))
        return KIND_FOOTER;
    reader->gave_footer = true;
    reader->ahead->extent = (Extent){0};
    *extent = (Extent){row->extent.start, row->extent.stop, row->extent.start, 0};
    if (!row_fits(row, reader->layout.rows.width))
        *damage = row_is_broken(row) ? DAMAGE_QUOTE : DAMAGE_COUNT;
    return KIND_ROW;
}

/* Says what the window's first record is and where it ends, unless the window is starved. */
static inline RecordKind examine(TextReader *reader, Extent *extent, Damage *damage)
{
    split_first(reader);
    const Row *row = reader->row;
    *extent = row->extent;
    if (row_is_end(row))
        return KIND_END;
    if (!row_is_passed_over(row) &&
        (is_blank(reader, row) ||
         (reader->layout.base.field_count > 1 && repeats_header(reader, row))))
        return KIND_NOTHING;
    if (reader->footer.pattern && footer_begins(&reader->footer, &reader->layout.splitter, row))
        return examine_footer(reader, extent, damage);
    if (G_UNLIKELY(row->owner != LINE_OWN))
        return row_is_passed_over(row) ? KIND_PASSED_OVER : KIND_UNTAKEN;
    if (G_UNLIKELY(reader->layout.title_lines) && repeats_title(&reader->layout, row))
        return KIND_PASSED_OVER;
    if (!row->overlong)
        split_ahead(reader);
    /* PostgreSQL's end-of-data marker, which pg_dump writes. */
    if (G_UNLIKELY(row_is_end(reader->ahead)) && text_equal(extent_text(extent), text_of("\\.")))
        return KIND_NOTHING;
    *damage = row->count == reader->layout.rows.width ? DAMAGE_NONE : DAMAGE_COUNT;
    if (G_UNLIKELY(quotes_leave_doubt(&reader->layout.rows, row, reader->ahead)) &&
        !reader->window.starved)
        *damage = quotes_assess(&reader->layout.rows, row, extent);
    return KIND_ROW;
}

/* Only blank lines, notes or the footer may be left. Lines that are picked by type are no totals.
 */
static inline bool may_be_last(const TextReader *reader)
{
    const Row *ahead = reader->ahead;
    if (G_UNLIKELY(reader->options.dialect->only_lines))
        return false;
    return row_is_end(ahead) || ahead->count != reader->layout.rows.width ||
           is_blank(reader, ahead) ||
           (ahead->count > 1 && cells_hold_first_alone(row_cells(ahead)));
}

static const char *say(TextReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

static const char *say(TextReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(reader->problem, sizeof reader->problem, format, arguments);
    va_end(arguments);
    return reader->problem;
}

/* A short line at either end of the file is more likely a title or a note than a damaged row. */
static const char *advice_on_count(const TextReader *reader)
{
    if (reader->row->count > reader->layout.rows.width)
        return "";
    if (reader->base.record_count == 0 && !reader->layout.names)
        return "; if it is a title, set `skip_rows`";
    if (row_is_end(reader->ahead) && !reader->footer.pattern)
        return "; the file may be cut short, or if this is a closing note, set `footer`";
    return "";
}

static const char *describe_count(TextReader *reader)
{
    const TextLayout *layout = &reader->layout;
    const Row *row = reader->row;
    if (reader->options.span_count > 0) {
        Text text = extent_text(&row->extent);
        return say(reader, "the record has only %ld characters, too few for `columns`%s",
                   g_utf8_strlen(text.data, (gssize)text.length), advice_on_count(reader));
    }
    const char *standard = layout->rows.width != layout->base.field_count ? "the other rows have"
                           : layout->names                                ? "the header has"
                           : reader->options.field_count_exact            ? "the table takes"
                                                                          : "it should have";
    return say(reader, "the row has %zu field%s, but %s %zu%s", row->count, PLURAL(row->count),
               standard, layout->rows.width, advice_on_count(reader));
}

static const char *describe_quote(TextReader *reader)
{
    if (reader->row->overlong)
        return "a stray quote is not closed within `max_record`";
    return say(reader, "%s; if quotes are ordinary text in this file, set `quote = \"\"`%s",
               reader->row->quoting.unclosed ? "a stray quote is never closed"
                                             : "the row has a stray quote",
               reader->options.dialect->escape ? "" : ", and if they are escaped, `escape`");
}

/* Why the current row is bad, or NULL if it is good. */
static const char *describe_problem(TextReader *reader, Damage damage, bool repeats_header)
{
    size_t field_count = reader->layout.base.field_count;
    if (reader->row->has_nul)
        return "the row has a NUL byte, which is not text";
    if (damage == DAMAGE_COUNT)
        return describe_count(reader);
    if (damage == DAMAGE_QUOTE)
        return describe_quote(reader);
    if (damage == DAMAGE_DELIMITER)
        return "a quote opens in the middle of a field: a delimiter seems to be missing before it";
    /* In a file of one column the header's name could be a value, so it is not just dropped. */
    if (repeats_header &&
        text_equal(extent_text(&reader->row->extent), text_of(reader->layout.header_line)))
        return "the row repeats the header; if it is data, quote it differently from the header";
    for (size_t i = field_count; i < reader->layout.rows.width; i++)
        if (text_trim_blanks(reader->row->fields[i].text).length > 0)
            return say(reader, "field %zu has a value, but only %zu fields are expected", i + 1,
                       field_count);
    return NULL;
}

/* Either this row lacks a delimiter or all the others have one too many, and are shifted. */
static bool refuse_surplus(const TextReader *reader, GError **error)
{
    return error_fail(error, FAILURE_LAYOUT,
                      "line %" PRId64 " has the %zu fields that are expected, but other rows have "
                      "%zu, ending in empty ones, so some rows may be shifted: quote the values "
                      "that hold a delimiter, or end every row alike",
                      reader->window.line, reader->row->count, reader->layout.rows.width);
}

/* Cut by characters, a line that was padded by bytes would give shifted fields. */
static bool check_width_unit(TextReader *reader, Text line, GError **error)
{
    size_t *record_bytes = &reader->layout.record_bytes;
    if (line.length == *record_bytes && bytes_count_ascii(line.data, line.length) == line.length)
        return true;
    size_t bytes = decoder_count_bytes(&reader->decoder, line);
    if (bytes != *record_bytes)
        *record_bytes = 0;
    return *record_bytes == 0 || g_utf8_strlen(line.data, (gssize)line.length) == (glong)bytes ||
           !fixed_unit_matters(&reader->options, line) ||
           error_fail(error, FAILURE_LAYOUT,
                      "line %" PRId64 " is as long as the others in bytes, but not in characters: "
                      "set `width_unit` to \"bytes\" or \"characters\"",
                      reader->window.line);
}

static void add_carried(TextReader *reader, Record *record)
{
    const Layout *layout = &reader->layout.base;
    row_reserve(reader->row, layout->field_count + layout->carried_count);
    carried_fill(reader->carried, reader->row->fields + layout->field_count);
    record->fields = reader->row->fields;
    reader->raw.length = 0;
    if (carried_write_lines(reader->carried, layout->row_end, false, &reader->raw) == 0)
        return;
    buffer_append(&reader->raw, record->raw.data, record->raw.length);
    record->raw = (Text){reader->raw.data, reader->raw.length};
}

static inline bool take_row(TextReader *reader, const Extent *extent, Damage damage, Record *record,
                            GError **error)
{
    const Row *row = reader->row;
    const TextLayout *layout = &reader->layout;
    if (G_UNLIKELY(damage == DAMAGE_OVERLONG))
        return splitter_refuse_overlong(&layout->splitter, error);
    if (G_UNLIKELY(damage == DAMAGE_COUNT) && layout->rows.width > layout->base.field_count &&
        row_fits(row, layout->base.field_count))
        return refuse_surplus(reader, error);
    *record =
        (Record){.fields = row->fields, .place = reader->window.line, .raw = extent_text(extent)};
    if (G_UNLIKELY(damage != DAMAGE_NONE || row->has_nul ||
                   layout->rows.width != layout->base.field_count || layout->rows.width == 1))
        record->problem = describe_problem(reader, damage,
                                           layout->rows.width == 1 && repeats_header(reader, row));
    record->may_be_last = !record->problem && may_be_last(reader);
    if (G_UNLIKELY(layout->record_bytes) && !check_width_unit(reader, record->raw, error))
        return false;
    if (G_UNLIKELY(reader->carried))
        add_carried(reader, record);
    if (!record->problem)
        quotes_learn(&reader->layout.rows, row);
    reader->window.blank_bytes = 0;
    splitter_pass_as(&layout->splitter, extent, true);
    return true;
}

/* The footer counts the lines that any table takes. */
static bool read_footer(TextReader *reader, GError **error)
{
    int64_t rows = reader->base.record_count;
    if (reader->filter)
        rows += reader->filter->others_count +
                (!reader->gave_footer &&
                 filter_picks(reader->filter, extent_text(&reader->row->extent)));
    return footer_read(&reader->footer, &reader->base, &reader->layout.splitter,
                       reader->layout.rows.width, rows, error);
}

static bool finish(TextReader *reader, RecordKind kind, GError **error)
{
    if ((kind == KIND_FOOTER && !read_footer(reader, error)) ||
        !footer_finish(&reader->footer, &reader->base, error))
        return false;
    bool picks = reader->filter && reader->filter->own;
    return !picks || reader->base.record_count > 0 || reader->layout.names ||
           filter_refuse_none(error);
}

/* Deals with a record that is not a row. */
static bool pass(TextReader *reader, RecordKind kind, const Extent *extent, GError **error)
{
    if (kind == KIND_FOOTER || kind == KIND_END)
        return reader->ended = finish(reader, kind, error);
    if (kind == KIND_UNTAKEN)
        return layout_refuse_untaken(&reader->window, extent_text(extent), error);
    if (kind == KIND_PASSED_OVER)
        reader->window.blank_bytes = 0;
    else if (!window_count_blank(&reader->window, extent_bytes(extent), error))
        return false;
    splitter_pass_as(&reader->layout.splitter, extent, kind == KIND_NOTHING);
    if (reader->row->owner == LINE_OTHERS) {
        reader->filter->others_count++;
        splitter_pass_others(&reader->layout.splitter, reader->footer.first_line);
    }
    return true;
}

static ReadStep text_next(Reader *base, Record *record, GError **error)
{
    TextReader *reader = (TextReader *)base;
    for (bool fine = true; !reader->ended;) {
        Extent extent;
        Damage damage = DAMAGE_NONE;
        RecordKind kind = examine(reader, &extent, &damage);
        if (G_UNLIKELY(reader->window.starved)) {
            reader->ahead->extent.start = NULL;
            fine = window_extend(&reader->window, error);
        } else if (G_LIKELY(kind == KIND_ROW)) {
            return take_row(reader, &extent, damage, record, error) ? READ_RECORD : READ_ERROR;
        } else {
            fine = pass(reader, kind, &extent, error);
        }
        if (!fine)
            return READ_ERROR;
    }
    return READ_END;
}

static RejectsWriter *text_write_rejects(const Reader *base, int fd)
{
    const TextReader *reader = (const TextReader *)base;
    return text_rejects_new(&reader->layout, &reader->footer, fd);
}

const Format FORMAT_TEXT = {
    .is_grid = true,
    .type = FILE_TYPE_TEXT,
    .open = text_open,
    .next = text_next,
    .position = text_position,
    .describe = text_describe,
    .write_rejects = text_write_rejects,
    .free = text_free,
};
