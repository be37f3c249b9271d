#include "format/tree/reader.h"

#include "base/name.h"
#include "format/tree/records.h"

#include <inttypes.h>

/* After a longer record the fields give their memory back, or each would keep its longest value. */
#define LONG_RECORD_BYTES (64 << 10)

#define FIRST_LOOK_BYTES (256 << 10)
#define CHECK_RECORDS 4096

/* The server may refuse a row long after it was read. */
#define REMEMBERED_LINES (1 << 17)

static const char NO_TEXT[TEXT_PADDING];
static const Field ABSENT = {{NO_TEXT, 0}, FIELD_ABSENT};

/* It visits the scopes of one depth, which never overlap, and so it never has to go back. */
struct LookAhead {
    Tree tree;
    Walker walker;
};

void tree_reader_free(Reader *base)
{
    TreeReader *reader = (TreeReader *)base;
    for (size_t i = 0; i < G_N_ELEMENTS(reader->look_aheads); i++) {
        if (!reader->look_aheads[i])
            continue;
        walker_close(&reader->look_aheads[i]->walker);
        tree_clear(&reader->look_aheads[i]->tree);
        g_free(reader->look_aheads[i]);
    }
    walker_close(&reader->walker);
    g_clear_pointer(&reader->list, field_list_free);
    tree_clear(&reader->tree);
    filter_free(reader->filter);
    g_free(reader->fields);
    g_free(reader->lines);
    g_free((void *)reader->layout.records);
    g_free(reader);
}

static bool open_walker(TreeReader *reader, Walker *walker, Tree *tree, GError **error)
{
    return walker_open(walker, reader->syntax, &reader->input, &reader->options, tree, error);
}

/* Whether the fields are all there, and the same as at the last look. */
static bool sample_suffices(TreeReader *reader)
{
    g_autoptr(FieldList) earlier = reader->list;
    const FieldList *list = reader->list = field_list_new(&reader->walker, NULL);
    return list && earlier && list->records->len && !list->lacks_enclosing &&
           field_list_equal(list, earlier);
}

/* A key may first appear in any record, so the header is known only after a walk of its own. Most
 * files show every key at once, which is worth a gamble if the caller can start again. */
static bool survey(TreeReader *reader, GError **error)
{
    Walker *walker = &reader->walker;
    g_autofree char *first_problem = NULL;
    if (!open_walker(reader, walker, &reader->tree, error))
        return false;
    for (Offset next_look = FIRST_LOOK_BYTES; !walker->ended;) {
        if (!walker_step(walker, error))
            return false;
        if (walker->pause.problem && !first_problem)
            first_problem =
                g_strdup_printf("line %" PRId64 ": %s", walker->pause.line, walker->pause.problem);
        if (!reader->input.sampled || walker->source.start < next_look)
            continue;
        next_look = 2 * walker->source.start;
        if (sample_suffices(reader))
            return *reader->input.sampled = reader->is_sampled = true;
    }

    g_autoptr(GError) failure = NULL;
    g_clear_pointer(&reader->list, field_list_free);
    reader->list = field_list_new(walker, &failure);
    if (first_problem && (!reader->list || reader->list->records->len == 0))
        return error_fail(error, FAILURE_CORRUPT, "%s", first_problem);
    return reader->list || error_pass(error, &failure);
}

static bool counts_lines(const TreeReader *reader)
{
    const Walker *walker = &reader->walker;
    const TreeNode *root = reader->tree.root;
    return root->is_record && !root->repeats && walker->is_lines && !walker->shares_lines;
}

/* Fails unless a survey of all that has been read would have found what the sample did. */
static bool check_sample(TreeReader *reader, GError **error)
{
    g_autoptr(FieldList) list = field_list_new(&reader->walker, NULL);
    reader->checked_bytes = reader->tree.bytes;
    bool same = list && field_list_equal(list, reader->list) &&
                (!reader->walker.ended || (reader->walker.is_lines == reader->is_lines &&
                                           counts_lines(reader) == reader->counts_lines));
    return same || error_fail(error, FAILURE_LAYOUT, "the file has fields that its start lacks");
}

static void set_layout(TreeReader *reader)
{
    const Walker *walker = &reader->walker;
    const FieldList *list = reader->list;
    const char *records = reader->options.dialect->records;
    const TreeNode *first = list->records->len ? list->records->pdata[0] : NULL;
    reader->layout = (Layout){
        .header = first ? (const char *const *)list->header->pdata : NULL,
        .field_count = list->header->len,
        .compression = compression_name(stream_compression(walker->source.decoder.stream)),
        .records = records || !first ? g_strdup(records) : records_path(first),
        .is_sparse = name_is_of_rejects(reader->input.name),
        /* Each must have the same surroundings, and a broken line has none. */
        .records_stand_alone = list->records->len == 1 && !list->has_enclosing &&
                               (!walker->is_lines || first == reader->tree.root),
    };
    reader->is_lines = walker->is_lines;
    reader->counts_lines = counts_lines(reader);
    uint64_t most_records = stream_size(walker->source.decoder.stream);
    reader->lines = g_new(int64_t, MIN(most_records, REMEMBERED_LINES - 1) + 1);
    reader->fields = g_new(Field, list->header->len + 1);
}

static bool check_settings(const Syntax *syntax, const ReadOptions *options, GError **error)
{
    const Dialect *dialect = options->dialect;
    if (options->field_count || options->span_count || !dialect->header)
        return error_fail(
            error, FAILURE_LAYOUT,
            "the file is %s, whose fields have names and no order: a column needs `from`, not "
            "`position`, `start` or header = false",
            syntax->name);
    return !dialect->footer || !*g_regex_get_pattern(dialect->footer) ||
           error_fail(error, FAILURE_FOOTER,
                      "the file is %s, which has no line that `footer` could check: set footer = "
                      "\"\" for such files",
                      syntax->name);
}

static bool open_filter(TreeReader *reader, GError **error)
{
    const Dialect *dialect = reader->options.dialect;
    const TreeNode *root = reader->tree.root;
    if (root->is_record && !root->repeats)
        reader->filter = filter_new(dialect, reader->input.name, NULL);
    return reader->filter || !dialect->only_lines || !reader->layout.header ||
           error_fail(error, FAILURE_LAYOUT,
                      "the file is %s whose records are not its lines, so `only_lines` cannot pick "
                      "them: use `records` or `where`",
                      reader->syntax->name);
}

Reader *tree_reader_open(const Format *format, const Syntax *syntax, const Input *input,
                         const ReadOptions *options, GError **error)
{
    if (!check_settings(syntax, options, error))
        return NULL;
    TreeReader *reader = g_new(TreeReader, 1);
    *reader = (TreeReader){{format, &reader->layout}, syntax, *input, *options};
    g_autoptr(Reader) base = &reader->base;
    tree_init(&reader->tree);
    if (!survey(reader, error))
        return NULL;
    field_list_mark(reader->list);
    set_layout(reader);
    walker_close(&reader->walker);
    return open_filter(reader, error) && open_walker(reader, &reader->walker, &reader->tree, error)
               ? g_steal_pointer(&base)
               : NULL;
}

static bool open_look_ahead(TreeReader *reader, unsigned depth, GError **error)
{
    LookAhead *ahead = reader->look_aheads[depth] = g_new0(LookAhead, 1);
    tree_init(&ahead->tree);
    for (guint i = 0; i < reader->list->sources->len; i++) {
        GArray *sources = reader->list->sources->pdata[i];
        for (guint j = 0; j < sources->len; j++) {
            FieldSource *source = &g_array_index(sources, FieldSource, j);
            if (source->scope->is_record || source->scope->depth != depth)
                continue;
            TreeNode *node = tree_mirror(&ahead->tree, source->node);
            node->is_kept = true;
            node->is_whole = source->node->is_whole;
            source->ahead = node;
            tree_mirror(&ahead->tree, source->scope)->pauses = true;
        }
    }
    bool opened = open_walker(reader, &ahead->walker, &ahead->tree, error);
    ahead->walker.learns = false;
    return opened;
}

/* Brings the look-ahead to the end of the scope's present occurrence. */
static bool look_ahead(TreeReader *reader, const TreeNode *scope, GError **error)
{
    if (!reader->look_aheads[scope->depth] && !open_look_ahead(reader, scope->depth, error))
        return false;
    Walker *walker = &reader->look_aheads[scope->depth]->walker;
    while (walker->pause.start < scope->start && !walker->ended)
        if (!walker_advance(walker, error))
            return false;
    return true;
}

static inline Field read_value(const NodeValue *value, Offset scope_start)
{
    static const char REPEATED[2 * TEXT_PADDING] =
        "its key or path occurs more than once in the record";
    if (value->start < scope_start)
        return ABSENT;
    if (G_UNLIKELY(value->previous_start >= scope_start))
        return (Field){text_of(REPEATED), FIELD_ERROR};
    return (Field){{value->text.data, value->text.length}, value->kind};
}

/* What is wrong with an enclosing value is not one record's to mend, so it fails the file. */
static bool read_enclosing(TreeReader *reader, const FieldSource *source, GError **error)
{
    TreeNode *node = source->node;
    const TreeNode *scope = source->scope;
    const NodeValue *value = &node->value;
    if (value->start >= scope->start) {
        node->used_scope = scope;
        node->used_start = scope->start;
    } else if (look_ahead(reader, scope, error)) {
        value = &source->ahead->value;
    } else {
        return false;
    }

    Field *field = &reader->fields[source->field];
    *field = read_value(value, scope->start);
    if (G_LIKELY(field->kind != FIELD_ERROR))
        return true;
    g_autofree char *path = text_quote(text_of(reader->layout.header[source->field]));
    if (value->previous_start >= scope->start)
        return walker_refuse_repeat(node, error);
    return error_fail(error, FAILURE_BAD_ROWS, "line %" PRId64 ", %s: %.*s",
                      reader->walker.pause.line, path, (int)field->text.length, field->text.data);
}

static bool read_fields(TreeReader *reader, const TreeNode *record, GError **error)
{
    if (G_UNLIKELY(record != reader->record)) {
        guint index = 0;
        g_ptr_array_find(reader->list->records, record, &index);
        reader->record = record;
        reader->sources = reader->list->sources->pdata[index];
        for (size_t i = 0; i < reader->layout.field_count; i++)
            reader->fields[i] = ABSENT;
    }
    for (guint i = 0; i < reader->sources->len; i++) {
        const FieldSource *source = &g_array_index(reader->sources, FieldSource, i);
        if (G_LIKELY(source->scope == record))
            reader->fields[source->field] = read_value(&source->node->value, record->start);
        else if (!read_enclosing(reader, source, error))
            return false;
    }
    return true;
}

static void release_values(const TreeReader *reader)
{
    for (guint i = 0; reader->sources && i < reader->sources->len; i++) {
        const FieldSource *source = &g_array_index(reader->sources, FieldSource, i);
        if (source->scope == reader->record)
            buffer_clear(&source->node->value.text);
    }
}

/* Goes on to the next record that `skip_lines` and `only_lines` leave to this table. */
static bool advance_filtered(TreeReader *reader, GError **error)
{
    Walker *walker = &reader->walker;
    const Pause *pause = &walker->pause;
    while (walker_advance(walker, error)) {
        if (!pause->node)
            return reader->base.record_count > 0 || !reader->filter->own ||
                   filter_refuse_none(error);
        Text line = source_slice(&walker->source, pause->start, pause->end);
        LineOwner owner = filter_owner(reader->filter, line);
        if (owner == LINE_OWN)
            return true;
        if (owner == LINE_UNTAKEN) {
            g_autofree char *place = g_strdup_printf("line %" PRId64, pause->line);
            return filter_refuse(line, place, error);
        }
    }
    return false;
}

ReadStep tree_reader_next(Reader *base, Record *record, GError **error)
{
    TreeReader *reader = (TreeReader *)base;
    Walker *walker = &reader->walker;
    const Pause *pause = &walker->pause;
    if (G_UNLIKELY(pause->end - pause->start > LONG_RECORD_BYTES))
        release_values(reader);
    if (walker->ended)
        return READ_END;
    if (!(reader->filter ? advance_filtered(reader, error) : walker_advance(walker, error)))
        return READ_ERROR;
    bool check_is_due =
        reader->tree.bytes != reader->checked_bytes && base->record_count % CHECK_RECORDS == 0;
    if (G_UNLIKELY(check_is_due || !pause->node) && reader->is_sampled &&
        !check_sample(reader, error))
        return READ_ERROR;
    if (!pause->node)
        return READ_END;

    reader->lines[(uint64_t)(base->record_count + 1) % REMEMBERED_LINES] = pause->line;
    *record = (Record){
        .fields = reader->fields,
        .place = reader->counts_lines ? pause->line : base->record_count + 1,
        .raw = source_slice(&walker->source, pause->start, pause->end),
        .problem = pause->problem,
    };
    bool read = source_check_length(&walker->source, record->raw.length, pause->line, error) &&
                (pause->problem || read_fields(reader, pause->node, error));
    return read ? READ_RECORD : READ_ERROR;
}

uint64_t tree_reader_position(const Reader *base)
{
    return stream_position(((const TreeReader *)base)->walker.source.decoder.stream);
}

char *tree_reader_describe(const Reader *base, Place place, G_GNUC_UNUSED size_t field)
{
    const TreeReader *reader = (const TreeReader *)base;
    if (reader->counts_lines)
        return g_strdup_printf("line %" PRId64, place);
    int64_t line =
        base->record_count - place < REMEMBERED_LINES ? reader->lines[place % REMEMBERED_LINES] : 0;
    /* A document that is all on its first line is better searched by the number. */
    return line > 1 ? g_strdup_printf("record %" PRId64 " (line %" PRId64 ")", place, line)
                    : g_strdup_printf("record %" PRId64, place);
}
