/* One pass through a JSON or XML document. A Syntax parses the text and tells the walker what it
 * meets; the walker keeps the tree of paths, and the values that the reader wants. */
#pragma once

#include "format/tree/tree.h"

typedef struct Walker Walker;

/* A value outside a record that its rejects file must repeat. */
typedef struct {
    const TreeNode *node;
    const Field *field;
} Enclosing;

typedef struct {
    const char *name; /* for messages */
    bool is_markup;   /* as XML: a path's end will do, and names are never data */
    EncodingFinder *find_encoding;
    char *(*decode_name)(Text spelling, bool is_attribute);

    void *(*open)(Walker *walker, const Input *input);
    /* Parses until the walker pauses or ends, or some text is used up. */
    bool (*parse)(void *parser, GError **error);
    void (*free)(void *parser);

    /* For a rejects file. Each occurrence of a node is written after `write_lead`, and a run of
     * them ends with `write_trail`. One that holds records is opened, with its share of `values`,
     * and closed. */
    void (*write_lead)(Buffer *out, const TreeNode *node, bool first, const char *encoding);
    void (*write_open)(Buffer *out, const TreeNode *node, const TreeNode *next,
                       const GArray *values);
    void (*write_close)(Buffer *out, const TreeNode *node);
    void (*write_trail)(Buffer *out, const TreeNode *node);
} Syntax;

/* The occurrence at whose end the walk paused. */
typedef struct {
    TreeNode *node; /* NULL while the walk goes on */
    Offset start;
    Offset end;
    int64_t line;
    char *problem; /* why it is no good as a record, or NULL */
} Pause;

struct Walker {
    const Syntax *syntax;
    const ReadOptions *options;
    Tree *tree;
    bool learns; /* paths that the tree lacks are added to it */
    Source source;
    void *parser;
    Pause pause;
    bool ended;
    GError *error;

    bool is_lines;     /* the document is a run of top-level values, as JSON Lines is */
    bool shares_lines; /* two of them begin on one line */
};

/* Borrows its arguments, and must not move afterwards. Close it even if this fails. */
MUST_CHECK bool walker_open(Walker *walker, const Syntax *syntax, const Input *input,
                            const ReadOptions *options, Tree *tree, GError **error);
void walker_close(Walker *walker);

/* Parses a little more, after which the walker may have paused or ended. */
MUST_CHECK bool walker_step(Walker *walker, GError **error);

/* Goes on to the next pause, or to the end. */
MUST_CHECK bool walker_advance(Walker *walker, GError **error);

/* The value of `node` among these Enclosing, or NULL. `*below` says whether one lies below it. */
const Field *enclosing_find(const GArray *values, const TreeNode *node, bool *below);

/* The rest is for a Syntax. */

TreeNode *walker_find_child(Walker *walker, TreeNode *parent, Text spelling, bool is_attribute);
bool walker_refuse_repeat(const TreeNode *node, GError **error);
bool walker_refuse_depth(int64_t line, GError **error);

/* The node of a key, element or attribute within `parent`. Either is NULL if it is not tracked. */
static inline TreeNode *walker_child(Walker *walker, TreeNode *parent, Text spelling,
                                     bool is_attribute)
{
    if (!parent)
        return NULL;
    TreeNode **expected = parent->latest_child ? &parent->latest_child->follower : &parent->opener;
    TreeNode *child = *expected;
    if (G_UNLIKELY(!child || !text_equal(child->spelling, spelling) ||
                   child->is_attribute != is_attribute)) {
        child = *expected = walker_find_child(walker, parent, spelling, is_attribute);
        if (!child)
            return NULL;
    }
    child->repeats |= child->parent_start == parent->start;
    child->parent_start = parent->start;
    parent->latest_child = child;
    return child;
}

/* An occurrence begins that may have children, or be a record. */
static inline void node_begin(TreeNode *node, Offset start)
{
    node->occurs = true;
    node->start = start;
    node->latest_child = NULL;
}

static inline void walker_pause(Walker *walker, TreeNode *node, Offset end, int64_t line)
{
    walker->pause = (Pause){node, node->start, end, line};
}

/* For a node that is kept. */
static inline void walker_keep(Walker *walker, TreeNode *node, Field field, Offset start)
{
    NodeValue *value = &node->value;
    if (G_UNLIKELY(node->used_scope) && node->used_scope->start == node->used_start &&
        !walker->error)
        walker_refuse_repeat(node, &walker->error);
    value->previous_start = value->start;
    value->start = start;
    value->kind = field.kind;
    value->text.length = 0;
    memcpy(buffer_reserve(&value->text, field.text.length + TEXT_PADDING), field.text.data,
           field.text.length);
    value->text.length = field.text.length;
}
