/* The paths that a JSON or XML document has been seen to use. Each path is one TreeNode, however
 * often it occurs, so a tree grows with a document's variety and not with its length.
 *
 * A JSON array is no step of a path: its items are occurrences of the node that has it. */
#pragma once

#include "format/tree/source.h"

#define TREE_MAX_DEPTH 200
#define TREE_MAX_CHILDREN 2000
#define TREE_MAX_BYTES (32 << 20)

/* A node's latest value. */
typedef struct {
    Buffer text;
    FieldKind kind;
    Offset start;
    Offset end;
    Offset previous_start; /* of the value before it */
} NodeValue;

typedef struct TreeNode TreeNode;
struct TreeNode {
    Text spelling; /* as the document has it, with any escapes or prefix */
    bool is_attribute;
    char *name;   /* as `from` has it, with @ before an attribute's */
    char *folded; /* by text_fold_name */
    unsigned depth;
    TreeNode *parent;
    GPtrArray *children;     /* in the order in which they were first seen */
    GHashTable *by_spelling; /* NULL, like the next, without children */
    GHashTable *by_loose_name;

    /* What the document has shown. */
    bool occurs;    /* other than as a null or an empty array */
    bool has_value; /* a scalar, or text of its own */
    bool repeats;
    bool is_crowded; /* it has more children than are tracked: their names must be data */

    /* What the reader wants. */
    bool is_record;
    bool pauses;   /* the walk, at the end of each occurrence */
    bool is_kept;  /* its values are */
    bool is_whole; /* its children are part of its value */

    /* Where the walk is. */
    Offset start;        /* of the latest occurrence that could have children */
    Offset parent_start; /* the parent's, when this node was last seen */
    TreeNode *latest_child;
    TreeNode *follower; /* the sibling that came next last time, and probably will again */
    TreeNode *opener;   /* likewise, the first child */
    NodeValue value;
    const TreeNode *used_scope; /* records have taken the value from this node's occurrence... */
    Offset used_start;          /* ...that began here */
};

typedef struct {
    TreeNode *root; /* nameless: XML's document, or each of JSON's top-level values */
    GPtrArray *nodes;
    size_t bytes;
} Tree;

void tree_init(Tree *tree);
void tree_clear(Tree *tree);

/* Makes a child that has this name and spelling. */
TreeNode *tree_add(Tree *tree, TreeNode *parent, const char *name, Text spelling,
                   bool is_attribute);

/* Makes `spelling` one more way to find the child. */
void tree_add_spelling(Tree *tree, TreeNode *child, Text spelling);

/* The node of `tree` at the path that `other` has in its own, made along with its siblings. */
TreeNode *tree_mirror(Tree *tree, const TreeNode *other);

/* Forgets where the walk was, for another from the start. */
void tree_rewind(Tree *tree);

/* These two return NULL if there is no such child. The second prefers the exact name to one that
 * differs in letter case, spaces, hyphens or underscores. */
TreeNode *node_find_spelling(const TreeNode *parent, Text spelling, bool is_attribute);
TreeNode *node_find_name(const TreeNode *parent, const char *name);

/* The steps down from `top`, which may be NULL for the root, joined by '/'. The caller frees it. */
char *node_path(const TreeNode *node, const TreeNode *top);

/* Whether `inner` is `outer`, or lies below it. */
bool node_contains(const TreeNode *outer, const TreeNode *inner);
