/* source > scanner > a batch of tokens > the walker
 *
 * A top-level value is scanned whole before the walker hears of it, so that a broken line of JSON
 * Lines leaves no trace but a bad row. One too long for that is streamed, and a fault in it fails
 * the file. */
#include "format/json/json.h"

#include "base/name.h"
#include "format/json/scanner.h"
#include "format/tree/reader.h"

#include <inttypes.h>

#define LINE_MAX_TOKENS 65536
#define FIRST_LINE_MAX_BYTES (1 << 20) /* of a file that is not yet known to be made of lines */
#define BATCH_TOKENS 512
#define RECORD_SEPARATOR '\x1e' /* of RFC 7464 */

G_STATIC_ASSERT(JSON_MAX_DEPTH == TREE_MAX_DEPTH);

/* An object or array that has begun. */
typedef struct {
    TreeNode *node; /* or NULL */
    Offset start;
    int64_t line;
    bool is_array;
    bool is_value; /* of its node, and not an item of the node's array */
} JsonLevel;

typedef struct {
    Walker *walker;
    JsonScanner scanner;
    bool is_indented;    /* blanks stand between the last line break and the scanner */
    bool recovers;       /* a broken top-level value is a bad row */
    int64_t latest_line; /* on which the latest top-level value began, or 0 */
    Buffer unescaped;
    size_t depth;
    JsonLevel levels[JSON_MAX_DEPTH];
    size_t token_count;
    size_t tokens_used;
    Token tokens[]; /* LINE_MAX_TOKENS, or as many as a shorter file could have */
} JsonParser;

static bool is_named_lines(const char *name)
{
    return name_has_extension(name, ".jsonl") || name_has_extension(name, ".ndjson");
}

static void *open_parser(Walker *walker, const Input *input)
{
    size_t room = MIN(stream_size(walker->source.decoder.stream), LINE_MAX_TOKENS - 1) + 1;
    JsonParser *parser = g_malloc(sizeof *parser + room * sizeof *parser->tokens);
    memset(parser, 0, sizeof *parser);
    parser->walker = walker;
    parser->scanner.at = parser->scanner.end = walker->source.text.data;
    parser->scanner.line = 1;
    parser->recovers = walker->is_lines = is_named_lines(input->name);
    return parser;
}

static void free_parser(void *parser)
{
    buffer_clear(&((JsonParser *)parser)->unescaped);
    g_free(parser);
}

/* Whether its text is needed once it ends. */
static bool is_held(const JsonLevel *level)
{
    const TreeNode *node = level->node;
    return node && (node->is_record ? !level->is_array : node->is_kept && level->is_value);
}

static bool extend(JsonParser *parser, GError **error)
{
    Source *source = &parser->walker->source;
    JsonScanner *scanner = &parser->scanner;
    Offset at = source_offset(source, scanner->at);
    size_t held = 0;
    while (held < parser->depth && !is_held(&parser->levels[held]))
        held++;
    if (!source_extend(source, held < parser->depth ? parser->levels[held].start : at, at,
                       scanner->line, error))
        return false;
    scanner->at = source_slice(source, at, at).data;
    scanner->end = source->text.data + source->text.length;
    scanner->final = source->final;
    return true;
}

static inline Field read_scalar(JsonParser *parser, const Token *token)
{
    switch (token->type) {
    case TOKEN_STRING:
        return (Field){token_string(token), FIELD_QUOTED};
    case TOKEN_NUMBER:
        return (Field){token->text, FIELD_NUMBER};
    case TOKEN_BOOLEAN:
        return (Field){token->text, FIELD_BOOLEAN};
    case TOKEN_NULL:
        return (Field){{token->text.data, 0}, FIELD_NULL};
    default:
        parser->unescaped.length = 0;
        const char *problem = json_unescape(token_string(token), &parser->unescaped);
        return problem ? (Field){text_of(problem), FIELD_ERROR}
                       : (Field){{parser->unescaped.data, parser->unescaped.length}, FIELD_QUOTED};
    }
}

static inline void take_scalar(JsonParser *parser, const Token *token, TreeNode *node,
                               bool is_value)
{
    Walker *walker = parser->walker;
    Offset start = source_offset(&walker->source, token->text.data);
    bool is_null = token->type == TOKEN_NULL;
    node->has_value |= !is_null;
    node->occurs |= !is_null;
    if (node->is_kept && (is_value || node->is_record))
        walker_keep(walker, node, read_scalar(parser, token), start);

    /* A key whose value is null has no records. */
    if (G_LIKELY(!node->is_record) || (is_null && token->key.data))
        return;
    node_begin(node, start);
    walker_pause(walker, node, start + token->text.length, token->line);
    if (node->children->len)
        walker->pause.problem = g_strdup("the record is not an object, as the others are");
}

static inline void take_close(JsonParser *parser, const Token *token)
{
    Walker *walker = parser->walker;
    const JsonLevel *level = &parser->levels[--parser->depth];
    TreeNode *node = level->node;
    Offset end = source_offset(&walker->source, token->text.data) + 1;
    if (node && node->is_kept && is_held(level))
        walker_keep(walker, node,
                    (Field){source_slice(&walker->source, level->start, end), FIELD_NESTED},
                    level->start);
    if (node && node->pauses && !level->is_array)
        walker_pause(walker, node, end, level->line);
}

static inline void take_token(JsonParser *parser, const Token *token)
{
    if (token->type == TOKEN_CLOSE) {
        take_close(parser, token);
        return;
    }
    Walker *walker = parser->walker;
    TreeNode *node = parser->depth ? parser->levels[parser->depth - 1].node : walker->tree->root;
    bool is_value = token->key.data || parser->depth == 0;
    if (token->key.data)
        node = walker_child(walker, node, token->key, false);
    if (token->type > TOKEN_CLOSE) {
        if (node)
            take_scalar(parser, token, node, is_value);
        return;
    }
    Offset start = source_offset(&walker->source, token->text.data);
    bool is_array = token->type == TOKEN_ARRAY;
    parser->levels[parser->depth++] = (JsonLevel){node, start, token->line, is_array, is_value};
    if (node && is_array)
        node->repeats = true;
    else if (node)
        node_begin(node, start);
}

static char *describe_fault(const JsonScanner *scanner)
{
    const char *at = scanner->problem_at;
    Text rest = {at, strcspn(at, "\r\n")};
    g_autofree char *quoted = text_quote(rest);
    return g_strconcat("not valid JSON: ", scanner->problem, rest.length ? ", at " : "",
                       rest.length ? quoted : "", NULL);
}

static bool refuse(const JsonScanner *scanner, ScanStep step, GError **error)
{
    if (step == SCAN_TOO_DEEP)
        return walker_refuse_depth(scanner->line, error);
    g_autofree char *fault = describe_fault(scanner);
    return error_fail(error, FAILURE_CORRUPT, "line %" PRId64 ": %s", scanner->problem_line, fault);
}

static bool scan_batch(JsonParser *parser, GError **error)
{
    parser->token_count = BATCH_TOKENS;
    ScanStep step = json_scan(&parser->scanner, parser->tokens, &parser->token_count);
    if (parser->token_count > 0)
        return true;
    return step == SCAN_STARVED ? extend(parser, error) : refuse(&parser->scanner, step, error);
}

/* Files that were joined end to end may each bring a byte-order mark. */
static void skip_to_value(JsonParser *parser)
{
    JsonScanner *scanner = &parser->scanner;
    for (;; scanner->at++) {
        char byte = *scanner->at;
        if (byte == '\n' || byte == ' ' || byte == '\t')
            parser->is_indented = byte != '\n';
        else if (memcmp(scanner->at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            scanner->at += strlen(BYTE_ORDER_MARK) - 1;
        else if (byte != '\r' && byte != RECORD_SEPARATOR)
            return;
        scanner->line += byte == '\n';
    }
}

/* {"a":1},"b":2} is one broken line, and not a record with something after it. */
static ScanStep check_rest_of_line(JsonScanner *scanner)
{
    const char *at = scanner->at;
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    if (at == scanner->end)
        return scanner->final ? SCAN_DONE : SCAN_STARVED;
    if (*at == '\n' || *at == '{' || *at == '[' || *at == RECORD_SEPARATOR ||
        *at == BYTE_ORDER_MARK[0])
        return SCAN_DONE;
    scanner->problem = "more follows the value";
    scanner->problem_at = at;
    scanner->problem_line = scanner->line;
    return SCAN_BROKEN;
}

static void note_top_level(JsonParser *parser, int64_t line)
{
    parser->walker->is_lines |= parser->latest_line > 0;
    parser->walker->shares_lines |= parser->latest_line == line;
    parser->latest_line = line;
}

/* The bad row is the line at the scanner, with those that plainly continue it. */
static bool skip_broken_line(JsonParser *parser, GError **error)
{
    JsonScanner *scanner = &parser->scanner;
    Walker *walker = parser->walker;
    const char *end = strchrnul(scanner->at, '\n');
    int64_t last_line = scanner->line;
    for (; !parser->is_indented && *end && end[1] && strchr(" \t}]", end[1]); last_line++)
        end = strchrnul(end + 1, '\n');
    if (scanner->end - end <= 1 && !scanner->final)
        return extend(parser, error);

    Offset start = source_offset(&walker->source, scanner->at);
    char *problem = scanner->problem_at >= end
                        ? g_strdup("not valid JSON: the line ends within a value")
                        : describe_fault(scanner);
    walker->pause =
        (Pause){walker->tree->root, start, source_offset(&walker->source, end) - (end[-1] == '\r'),
                scanner->line, problem};
    note_top_level(parser, scanner->line);
    scanner->at = end;
    scanner->line = last_line;
    return true;
}

static bool scan_top_level(JsonParser *parser, GError **error)
{
    JsonScanner *scanner = &parser->scanner;
    skip_to_value(parser);
    if (scanner->at == scanner->end) {
        parser->walker->ended = scanner->final;
        return scanner->final || extend(parser, error);
    }
    const char *start = scanner->at;
    int64_t line = scanner->line;
    size_t count = LINE_MAX_TOKENS;
    ScanStep step = json_scan(scanner, parser->tokens, &count);
    if (step == SCAN_DONE && scanner->depth == 0)
        step = check_rest_of_line(scanner);
    uint64_t limit = parser->walker->source.max_record_bytes;
    bool is_long = (uint64_t)(scanner->end - start) >
                   (parser->recovers ? limit : MIN(limit, FIRST_LINE_MAX_BYTES));
    if (step == SCAN_DONE || (step == SCAN_STARVED && is_long && count > 0)) {
        note_top_level(parser, line);
        parser->recovers |= *start == '{' && scanner->depth == 0 && scanner->line == line;
        parser->token_count = count;
        return true;
    }

    /* Whatever its name, a file that begins with an array is that array. */
    bool recovers = parser->recovers && (*start != '[' || parser->latest_line);
    if (step != SCAN_STARVED && !recovers)
        return refuse(scanner, step, error);
    if (step == SCAN_TOO_DEEP) {
        scanner->problem = "the line nests more than " G_STRINGIFY(JSON_MAX_DEPTH) " levels deep";
        scanner->problem_at = scanner->at;
    }
    scanner->at = start;
    scanner->line = line;
    scanner->depth = 0;
    return step == SCAN_STARVED ? extend(parser, error) : skip_broken_line(parser, error);
}

static bool parse(void *data, GError **error)
{
    JsonParser *parser = data;
    if (parser->tokens_used == parser->token_count) {
        parser->tokens_used = parser->token_count = 0;
        if (!(parser->depth ? scan_batch(parser, error) : scan_top_level(parser, error)))
            return false;
    }
    const Token *token = parser->tokens + parser->tokens_used;
    const Token *end = parser->tokens + parser->token_count;
    while (token < end && !parser->walker->pause.node)
        take_token(parser, token++);
    parser->tokens_used = (size_t)(token - parser->tokens);
    return true;
}

/* A key that no text can hold keeps its escapes. */
static char *decode_name(Text spelling, G_GNUC_UNUSED bool is_attribute)
{
    g_auto(Buffer) name = {0};
    Text text = json_unescape(spelling, &name) ? spelling : (Text){name.data, name.length};
    return g_strndup(text.data, text.length);
}

static void write_key(Buffer *out, const TreeNode *node)
{
    buffer_append_string(out, "\"");
    buffer_append(out, node->spelling.data, node->spelling.length);
    buffer_append_string(out, "\": ");
}

/* The members of `node` that are or hold enclosing values, each followed by a comma. */
static void write_members(Buffer *out, const TreeNode *node, const TreeNode *except,
                          const GArray *values)
{
    for (guint i = 0; i < node->children->len; i++) {
        const TreeNode *child = node->children->pdata[i];
        bool below = false;
        const Field *field = enclosing_find(values, child, &below);
        if (child == except || (!field && !below))
            continue;
        write_key(out, child);
        if (!field) {
            buffer_append_string(out, "{");
            write_members(out, child, NULL, values);
            out->length -= strlen(", ");
            buffer_append_string(out, "}");
        } else if (field->kind == FIELD_QUOTED) {
            json_quote(field->text, out);
        } else {
            Text text = field->kind == FIELD_NULL ? text_of("null") : field->text;
            buffer_append(out, text.data, text.length);
        }
        buffer_append_string(out, ", ");
    }
}

static void write_lead(Buffer *out, const TreeNode *node, bool first,
                       G_GNUC_UNUSED const char *encoding)
{
    if (first && node->parent)
        write_key(out, node);
    if (node->repeats)
        buffer_append_string(out, first ? "[\n  " : ",\n  ");
    else if (!first)
        buffer_append_string(out, "\n");
}

static void write_open(Buffer *out, const TreeNode *node, const TreeNode *next,
                       const GArray *values)
{
    buffer_append_string(out, "{");
    write_members(out, node, next, values);
}

static void write_close(Buffer *out, G_GNUC_UNUSED const TreeNode *node)
{
    buffer_append_string(out, "}");
}

static void write_trail(Buffer *out, const TreeNode *node)
{
    buffer_append_string(out, node->repeats ? "\n]" : "");
    buffer_append_string(out, node->parent ? "" : "\n");
}

static const Syntax SYNTAX = {
    .name = "JSON",
    .decode_name = decode_name,
    .open = open_parser,
    .parse = parse,
    .free = free_parser,
    .write_lead = write_lead,
    .write_open = write_open,
    .write_close = write_close,
    .write_trail = write_trail,
};

static bool json_recognizes(const Input *input, G_GNUC_UNUSED GError **error)
{
    return name_has_extension(input->name, ".json") || is_named_lines(input->name);
}

static Reader *json_open(const Input *input, const ReadOptions *options, GError **error)
{
    return tree_reader_open(&FORMAT_JSON, &SYNTAX, input, options, error);
}

const Format FORMAT_JSON = {
    .type = FILE_TYPE_JSON,
    .recognizes = json_recognizes,
    .open = json_open,
    .next = tree_reader_next,
    .position = tree_reader_position,
    .describe = tree_reader_describe,
    .write_rejects = tree_reader_write_rejects,
    .free = tree_reader_free,
};
