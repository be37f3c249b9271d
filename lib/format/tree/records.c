#include "format/tree/records.h"

#define TOP_LEVEL "."

char *records_path(const TreeNode *node)
{
    return node->parent ? node_path(node, NULL) : g_strdup(TOP_LEVEL);
}

static char *quote_path(const TreeNode *node)
{
    g_autofree char *path = records_path(node);
    return text_quote(text_of(path));
}

/* In XML the root element's attributes do not count: a list of no rows has them too. */
static bool has_content(const Walker *walker)
{
    const GPtrArray *nodes = walker->tree->nodes;
    for (guint i = 0; i < nodes->len; i++) {
        const TreeNode *node = nodes->pdata[i];
        if (node->has_value && !(node->is_attribute && node->depth == 2))
            return true;
    }
    return false;
}

/* How many of the paths below the node hold a value, down to the next repetition. */
static size_t count_leaves(const TreeNode *node)
{
    size_t count = node->has_value;
    for (guint i = 0; i < node->children->len; i++) {
        const TreeNode *child = node->children->pdata[i];
        count += child->repeats || !child->children->len ? 1 : count_leaves(child);
    }
    return count;
}

static bool is_list(const Walker *walker, const TreeNode *node)
{
    return node->occurs && (node->repeats || (!node->parent && walker->is_lines));
}

/* Without a table to go by: the outermost repetition with the most fields, or NULL. */
static TreeNode *find_widest_list(const Walker *walker, TreeNode *node)
{
    if (is_list(walker, node) && node->children->len)
        return node;
    TreeNode *widest = NULL;
    for (guint i = 0; i < node->children->len; i++) {
        TreeNode *found = find_widest_list(walker, node->children->pdata[i]);
        if (found && (!widest || count_leaves(found) > count_leaves(widest)))
            widest = found;
    }
    return widest;
}

/* Where a single record would be: below the wrappers that hold nothing else. */
static TreeNode *find_lone_record(TreeNode *node)
{
    while (node->children->len == 1 && ((TreeNode *)node->children->pdata[0])->children->len)
        node = node->children->pdata[0];
    return node;
}

static TreeNode *find_likeliest(const Walker *walker)
{
    TreeNode *list = find_widest_list(walker, walker->tree->root);
    return list ? list : find_lone_record(walker->tree->root);
}

/* Where the rows of a file that has none would be. */
static TreeNode *find_empty_list(const Tree *tree)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        TreeNode *node = tree->nodes->pdata[i];
        if (node->repeats && !node->occurs)
            return node;
    }
    return NULL;
}

static bool refuse_absent(const Walker *walker, GError **error)
{
    const Dialect *dialect = walker->options->dialect;
    const char *records = dialect->records;
    TreeNode *found = find_likeliest(walker);
    TreeNode *empty = is_list(walker, found) ? NULL : find_empty_list(walker->tree);
    g_autofree char *likeliest = quote_path(empty ? empty : found);
    if (!records)
        return error_fail(error, FAILURE_NOT_FOUND,
                          "nothing in the file names a column of the table: set `records` to where "
                          "the rows are, which may be %s, and give columns a `from`",
                          likeliest);
    g_autofree char *quoted = text_quote(text_of(records));
    return error_fail(error, FAILURE_NOT_FOUND,
                      "the file has nothing at `records` = %s; its data is at %s%s", quoted,
                      likeliest,
                      dialect->others ? ". Set `optional = true` if a file may have none" : "");
}

/* The node at the end of `steps`, or an earlier one that is only ever empty; or NULL. */
static TreeNode *follow_path(TreeNode *node, char **steps)
{
    for (; node && *steps && node->occurs; steps++)
        if (**steps && !g_str_equal(*steps, TOP_LEVEL))
            node = node_find_name(node, *steps);
    return node;
}

/* A record's name may recur inside it, as one of its fields, so the search stops at each. */
static void add_outermost(TreeNode *node, GHashTable *named, GPtrArray *found)
{
    for (guint i = 0; i < node->children->len; i++) {
        TreeNode *child = node->children->pdata[i];
        if (child->occurs && g_hash_table_contains(named, child))
            g_ptr_array_add(found, child);
        else
            add_outermost(child, named, found);
    }
}

GHashTable *records_at(const Walker *walker, const char *path)
{
    const GPtrArray *nodes = walker->tree->nodes;
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    GHashTable *named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < (walker->syntax->is_markup && *path != '/' ? nodes->len : 1); i++) {
        TreeNode *node = follow_path(nodes->pdata[i], steps);
        if (node)
            g_hash_table_add(named, node);
    }
    return named;
}

static bool has_folded_path(const TreeNode *node, const char *folded)
{
    for (guint i = 0; i < node->children->len; i++) {
        const TreeNode *child = node->children->pdata[i];
        if (!g_str_has_prefix(folded, child->folded))
            continue;
        const char *rest = folded + strlen(child->folded);
        if (!*rest || has_folded_path(child, rest))
            return true;
    }
    return false;
}

/* How many columns would have a field if the node were the record. */
static size_t count_columns(const Walker *walker, const TreeNode *node)
{
    const ReadOptions *options = walker->options;
    bool own_text = node->has_value && (node->children->len || node->repeats);
    size_t count = 0;
    if (walker->syntax->is_markup && !node->parent)
        return 0;
    for (size_t i = 0; i < options->name_count; i++)
        count += !path_is_enclosing(options->paths[i].path) &&
                 (has_folded_path(node, options->names[i]) ||
                  (own_text && g_str_equal(node->folded, options->names[i])));
    return count;
}

static bool names_every_column(const Walker *walker, const TreeNode *node)
{
    size_t own = 0;
    for (size_t i = 0; i < walker->options->name_count; i++)
        own += !path_is_enclosing(walker->options->paths[i].path);
    return count_columns(walker, node) == own;
}

/* XML has no way to write an empty list, so the element around the records stands for one, unless
 * the rows seem to be there under another name. Among several tables, `optional` decides. */
static bool has_empty_parent(const Walker *walker)
{
    const Dialect *dialect = walker->options->dialect;
    const char *last_step = strrchr(dialect->records, '/');
    if (!last_step || last_step == dialect->records || dialect->others)
        return false;
    const GPtrArray *nodes = walker->tree->nodes;
    for (guint i = 0; i < nodes->len; i++)
        if (names_every_column(walker, nodes->pdata[i]))
            return false;
    g_autofree char *path = g_strndup(dialect->records, (size_t)(last_step - dialect->records));
    g_autoptr(GHashTable) parents = records_at(walker, path);
    return g_hash_table_size(parents) > 0;
}

static bool find_by_path(const Walker *walker, GPtrArray *found, GError **error)
{
    TreeNode *root = walker->tree->root;
    g_autoptr(GHashTable) named = records_at(walker, walker->options->dialect->records);
    if (!walker->syntax->is_markup && root->occurs && g_hash_table_contains(named, root))
        g_ptr_array_add(found, root);
    add_outermost(root, named, found);
    bool has_no_rows = walker->syntax->is_markup
                           ? !found->len && (!has_content(walker) || has_empty_parent(walker))
                           : g_hash_table_size(named) > 0;
    return found->len || has_no_rows || refuse_absent(walker, error);
}

/* Another list that names most of the columns would be left out in silence. */
static bool is_rival(const TreeNode *node, size_t count, const TreeNode *best, size_t best_count)
{
    bool related = node_contains(node, best) || node_contains(best, node);
    return node != best &&
           (count == best_count || (!related && node->repeats && 2 * count > best_count));
}

static bool find_by_columns(const Walker *walker, GPtrArray *found, GError **error)
{
    const GPtrArray *nodes = walker->tree->nodes;
    g_autofree size_t *counts = g_new(size_t, nodes->len);
    guint best = 0;
    for (guint i = 0; i < nodes->len; i++) {
        counts[i] = count_columns(walker, nodes->pdata[i]);
        best = counts[i] > counts[best] ? i : best;
    }
    if (counts[best] == 0)
        return refuse_absent(walker, error);
    if (counts[0] && is_list(walker, walker->tree->root)) {
        g_ptr_array_add(found, walker->tree->root);
        return true;
    }

    for (guint i = 0; i < nodes->len; i++) {
        if (!is_rival(nodes->pdata[i], counts[i], nodes->pdata[best], counts[best]))
            continue;
        g_autofree char *one = quote_path(nodes->pdata[best]);
        g_autofree char *other = quote_path(nodes->pdata[i]);
        return error_fail(error, FAILURE_AMBIGUOUS_HEADER,
                          "both %s and %s name columns of the table: set `records` to the rows",
                          one, other);
    }
    g_ptr_array_add(found, nodes->pdata[best]);
    return true;
}

GPtrArray *records_find(const Walker *walker, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (walker->options->dialect->records)
        return find_by_path(walker, found, error) ? g_steal_pointer(&found) : NULL;
    if (walker->options->name_count == 0) {
        if (has_content(walker))
            g_ptr_array_add(found, find_likeliest(walker));
        return g_steal_pointer(&found);
    }
    bool is_empty = !has_content(walker);
    return find_by_columns(walker, found, is_empty ? NULL : error) || is_empty
               ? g_steal_pointer(&found)
               : NULL;
}
