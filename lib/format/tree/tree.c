#include "format/tree/tree.h"

/* What a node costs beside its names, with its share of the parent's tables. */
#define NODE_BYTES (sizeof(TreeNode) + 200)

static void node_free(void *pointer)
{
    TreeNode *node = pointer;
    g_free((void *)node->spelling.data);
    g_free(node->name);
    g_free(node->folded);
    g_ptr_array_unref(node->children);
    g_clear_pointer(&node->by_spelling, g_hash_table_unref);
    g_clear_pointer(&node->by_loose_name, g_hash_table_unref);
    buffer_clear(&node->value.text);
    g_free(node);
}

static TreeNode *node_new(Tree *tree, const char *name)
{
    TreeNode *node = g_new0(TreeNode, 1);
    node->name = g_strdup(name);
    node->folded = text_fold_name(text_of(name));
    node->children = g_ptr_array_new();
    g_ptr_array_add(tree->nodes, node);
    tree->bytes += NODE_BYTES + 4 * strlen(name);
    return node;
}

void tree_init(Tree *tree)
{
    *tree = (Tree){.nodes = g_ptr_array_new_with_free_func(node_free)};
    tree->root = node_new(tree, "");
}

void tree_clear(Tree *tree)
{
    g_clear_pointer(&tree->nodes, g_ptr_array_unref);
}

static char *spelling_key(Text spelling, bool is_attribute)
{
    char *key = g_malloc(spelling.length + 2);
    key[0] = is_attribute ? '@' : '/';
    *(char *)mempcpy(key + 1, spelling.data, spelling.length) = '\0';
    return key;
}

static char *loose_name(const char *name)
{
    char *loose = g_utf8_casefold(name, -1);
    char *to = loose;
    for (const char *from = loose; *from; from++)
        if (!strchr(" _-", *from))
            *to++ = *from;
    *to = '\0';
    return loose;
}

void tree_add_spelling(Tree *tree, TreeNode *child, Text spelling)
{
    g_hash_table_insert(child->parent->by_spelling, spelling_key(spelling, child->is_attribute),
                        child);
    tree->bytes += NODE_BYTES / 4 + spelling.length;
}

TreeNode *tree_add(Tree *tree, TreeNode *parent, const char *name, Text spelling, bool is_attribute)
{
    TreeNode *node = node_new(tree, name);
    node->spelling = (Text){g_strndup(spelling.data, spelling.length), spelling.length};
    node->is_attribute = is_attribute;
    node->depth = parent->depth + 1;
    node->parent = parent;
    if (!parent->by_spelling) {
        parent->by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        parent->by_loose_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    g_ptr_array_add(parent->children, node);
    g_hash_table_insert(parent->by_loose_name, loose_name(name), node);
    tree_add_spelling(tree, node, spelling);
    return node;
}

TreeNode *tree_mirror(Tree *tree, const TreeNode *other)
{
    if (!other->parent)
        return tree->root;
    TreeNode *parent = tree_mirror(tree, other->parent);
    const GPtrArray *siblings = other->parent->children;
    for (guint i = parent->children->len; i < siblings->len; i++) {
        const TreeNode *sibling = siblings->pdata[i];
        tree_add(tree, parent, sibling->name, sibling->spelling, sibling->is_attribute);
    }
    return node_find_spelling(parent, other->spelling, other->is_attribute);
}

void tree_rewind(Tree *tree)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        TreeNode *node = tree->nodes->pdata[i];
        node->start = node->parent_start = node->value.start = node->value.previous_start = 0;
    }
}

TreeNode *node_find_spelling(const TreeNode *parent, Text spelling, bool is_attribute)
{
    g_autofree char *key = spelling_key(spelling, is_attribute);
    return parent->by_spelling ? g_hash_table_lookup(parent->by_spelling, key) : NULL;
}

TreeNode *node_find_name(const TreeNode *parent, const char *name)
{
    g_autofree char *loose = loose_name(name);
    TreeNode *found =
        parent->by_loose_name ? g_hash_table_lookup(parent->by_loose_name, loose) : NULL;
    for (guint i = 0; found && i < parent->children->len; i++) {
        TreeNode *child = parent->children->pdata[i];
        if (g_str_equal(child->name, name))
            return child;
    }
    return found;
}

char *node_path(const TreeNode *node, const TreeNode *top)
{
    GString *path = g_string_new(node->name);
    for (node = node->parent; node && node != top && node->parent; node = node->parent)
        g_string_prepend(g_string_prepend_c(path, '/'), node->name);
    return g_string_free(path, FALSE);
}

bool node_contains(const TreeNode *outer, const TreeNode *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}
