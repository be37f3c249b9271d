/* A rejects file is the document again, cut down to the bad records, what encloses them, and the
 * enclosing values that the feed reads. */
#include "format/rejects_file.h"
#include "format/tree/reader.h"

/* One occurrence of a node on the way from the root to a record. */
typedef struct {
    const TreeNode *node;
    Offset start; /* 0 where occurrences need not be told apart */
} Occurrence;

typedef struct {
    RejectsWriter writer;
    const TreeReader *reader;
    TreeReader
        *second; /* it follows the first, which may be far past a row that the server refuses */
    RejectsFile file;
    size_t step_count; /* of the way to the latest record, which is the last step */
    Occurrence steps[TREE_MAX_DEPTH + 1];
} TreeRejects;

static void rejects_free(RejectsWriter *writer)
{
    TreeRejects *rejects = (TreeRejects *)writer;
    reader_free((Reader *)rejects->second);
    rejects_file_clear(&rejects->file);
    g_free(rejects);
}

static bool seek(TreeRejects *rejects, int64_t ordinal, GError **error)
{
    const TreeReader *first = rejects->reader;
    if (!rejects->second)
        rejects->second =
            (TreeReader *)first->base.format->open(&first->input, &first->options, error);
    Reader *second = (Reader *)rejects->second;
    ReadStep step = second ? READ_RECORD : READ_ERROR;
    for (Record record; step == READ_RECORD && second->record_count < ordinal;)
        step = reader_next(second, &record, error);
    if (step == READ_END)
        error_set(error, FAULT_BUSY, "the file changed while it was loading");
    return step == READ_RECORD;
}

static GArray *list_enclosing(const TreeReader *reader)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(Enclosing));
    for (guint i = 0; reader && !reader->walker.pause.problem && i < reader->sources->len; i++) {
        const FieldSource *source = &g_array_index(reader->sources, FieldSource, i);
        Enclosing value = {source->node, &reader->fields[source->field]};
        if (source->scope != reader->record && value.field->kind != FIELD_ABSENT)
            g_array_append_val(values, value);
    }
    return values;
}

/* Ends the steps from `depth` on. `next` is the node that will take the place of the first. */
static void leave(TreeRejects *rejects, size_t depth, const TreeNode *next)
{
    const Syntax *syntax = rejects->reader->syntax;
    for (size_t i = rejects->step_count; i-- > depth;) {
        const TreeNode *node = rejects->steps[i].node;
        if (i + 1 < rejects->step_count)
            syntax->write_close(&rejects->file.text, node);
        if (node != next)
            syntax->write_trail(&rejects->file.text, node);
    }
}

static void write_record(TreeRejects *rejects, const TreeNode *record, Text raw)
{
    const Syntax *syntax = rejects->reader->syntax;
    Buffer *out = &rejects->file.text;
    Occurrence steps[TREE_MAX_DEPTH + 1] = {0};
    const TreeNode *node = record;
    do
        steps[node->depth] = (Occurrence){node, rejects->second ? node->start : 0};
    while ((node = node->parent));

    size_t shared = 0;
    while (shared < record->depth && shared + 1 < rejects->step_count &&
           steps[shared].node == rejects->steps[shared].node &&
           steps[shared].start == rejects->steps[shared].start)
        shared++;
    /* A JSON key occurs once in its object, so a second record may need a new one around it. */
    while (shared > 0 && !syntax->is_markup && !steps[shared].node->repeats)
        shared--;
    bool continues = rejects->step_count && steps[shared].node == rejects->steps[shared].node;
    leave(rejects, shared, steps[shared].node);

    g_autoptr(GArray) values = list_enclosing(rejects->second);
    const char *encoding = rejects->file.encoding ? rejects->file.encoding : "UTF-8";
    for (size_t i = shared; i <= record->depth; i++) {
        syntax->write_lead(out, steps[i].node, i > shared || !continues, encoding);
        if (i < record->depth)
            syntax->write_open(out, steps[i].node, steps[i + 1].node, values);
        rejects->steps[i] = steps[i];
    }
    rejects->step_count = record->depth + 1;
    buffer_append(out, raw.data, raw.length);
}

static bool rejects_add(RejectsWriter *writer, int64_t ordinal, Text raw, GError **error)
{
    TreeRejects *rejects = (TreeRejects *)writer;
    if (rejects->reader->layout.records_stand_alone)
        write_record(rejects, rejects->reader->list->records->pdata[0], raw);
    else if (seek(rejects, ordinal, error))
        write_record(rejects, rejects->second->walker.pause.node, raw);
    else
        return false;
    return rejects_file_flush(&rejects->file, false, error);
}

static bool rejects_finish(RejectsWriter *writer, GError **error)
{
    TreeRejects *rejects = (TreeRejects *)writer;
    leave(rejects, 0, NULL);
    return rejects_file_flush(&rejects->file, true, error);
}

RejectsWriter *tree_reader_write_rejects(const Reader *base, int fd)
{
    TreeRejects *rejects = g_new0(TreeRejects, 1);
    const TreeReader *reader = rejects->reader = (const TreeReader *)base;
    const char *ending = reader->syntax->is_markup ? ".xml" : reader->is_lines ? ".jsonl" : ".json";
    rejects->writer = (RejectsWriter){rejects_add, rejects_finish, rejects_free, ending};

    /* Only an encoding that the feed sets will be expected of this file too. */
    const Source *source = &reader->walker.source;
    bool is_set = source->decoder.converter && !source->encoding;
    rejects->file = (RejectsFile){fd, is_set ? source->decoder.encoding : NULL};
    return &rejects->writer;
}
