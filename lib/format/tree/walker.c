#include "format/tree/walker.h"

#include <inttypes.h>

bool walker_open(Walker *walker, const Syntax *syntax, const Input *input,
                 const ReadOptions *options, Tree *tree, GError **error)
{
    *walker = (Walker){syntax, options, tree, .learns = true};
    tree_rewind(tree);
    if (!source_open(&walker->source, input, options, syntax->find_encoding, error))
        return false;
    walker->parser = syntax->open(walker, input);
    return true;
}

void walker_close(Walker *walker)
{
    if (walker->parser)
        walker->syntax->free(walker->parser);
    source_close(&walker->source);
    g_free(walker->pause.problem);
    g_clear_error(&walker->error);
    *walker = (Walker){0};
}

bool walker_step(Walker *walker, GError **error)
{
    walker->pause.node = NULL;
    g_clear_pointer(&walker->pause.problem, g_free);
    GError *failure = NULL;
    if (G_LIKELY(walker->syntax->parse(walker->parser, &failure) && !walker->error))
        return true;

    /* The walker's own error arose first. */
    if (walker->error) {
        g_clear_error(&failure);
        failure = g_steal_pointer(&walker->error);
    }
    if (error_failure(failure) != FAILURE_CORRUPT ||
        stream_check_intact(walker->source.decoder.stream, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    g_clear_error(&failure);
    return false;
}

bool walker_advance(Walker *walker, GError **error)
{
    do {
        if (!walker_step(walker, error))
            return false;
    } while (!walker->pause.node && !walker->ended);
    return true;
}

/* Whether the name could be a step of a path that the feed reads. */
static bool may_be_wanted(const ReadOptions *options, const char *name)
{
    g_autofree char *folded = text_fold_name(text_of(name));
    for (size_t i = 0; i < options->name_count; i++)
        if (strstr(options->names[i], folded))
            return true;
    return options->dialect->records && strstr(options->dialect->records, name);
}

/* Whether the table has columns such as "ID" and "id", for which two spellings are two keys. */
static bool tells_spellings_apart(const ReadOptions *options, const TreeNode *node)
{
    for (size_t i = 0; i < options->name_count; i++)
        for (size_t j = 0; g_str_has_suffix(options->names[i], node->folded) && j < i; j++)
            if (g_str_equal(options->names[i], options->names[j]) &&
                !path_is_enclosing(options->paths[i].path) &&
                !path_is_enclosing(options->paths[j].path))
                return true;
    return false;
}

static bool lies_in_crowd(TreeNode *node)
{
    node->is_crowded |= node->children->len >= TREE_MAX_CHILDREN;
    while (node && !node->is_crowded)
        node = node->parent;
    return node != NULL;
}

static bool has_room(Walker *walker, const TreeNode *parent, Text spelling)
{
    if (walker->tree->bytes + 4 * spelling.length <= TREE_MAX_BYTES &&
        !(walker->syntax->is_markup && parent->is_crowded))
        return true;
    if (!walker->error)
        error_fail(&walker->error, FAILURE_TOO_LARGE,
                   "the file has too many different names, or too long ones, to be a table's");
    return false;
}

TreeNode *walker_find_child(Walker *walker, TreeNode *parent, Text spelling, bool is_attribute)
{
    TreeNode *child = node_find_spelling(parent, spelling, is_attribute);
    if (child)
        return child;
    bool crowded = lies_in_crowd(parent);
    if (!has_room(walker, parent, spelling))
        return NULL;

    /* "userId" in one record and "user_id" in the next are one key. In one record they are two. */
    g_autofree char *name = walker->syntax->decode_name(spelling, is_attribute);
    child = node_find_name(parent, name);
    if (child &&
        (g_str_equal(child->name, name) || (child->parent_start != parent->start &&
                                            !tells_spellings_apart(walker->options, child)))) {
        tree_add_spelling(walker->tree, child, spelling);
        return child;
    }
    if (!walker->learns || (crowded && !may_be_wanted(walker->options, name)))
        return NULL;
    return tree_add(walker->tree, parent, name, spelling, is_attribute);
}

bool walker_refuse_repeat(const TreeNode *node, GError **error)
{
    g_autofree char *path = node_path(node, NULL);
    g_autofree char *quoted = text_quote(text_of(path));
    return error_fail(
        error, FAILURE_AMBIGUOUS_VALUE,
        "%s occurs more than once around the same records, so `from` does not say which "
        "value to take",
        quoted);
}

bool walker_refuse_depth(int64_t line, GError **error)
{
    return error_fail(error, FAILURE_TOO_LARGE,
                      "line %" PRId64 ": the file nests more than %d levels deep", line,
                      TREE_MAX_DEPTH);
}

const Field *enclosing_find(const GArray *values, const TreeNode *node, bool *below)
{
    const Field *found = NULL;
    *below = false;
    for (guint i = 0; i < values->len; i++) {
        const Enclosing *value = &g_array_index(values, Enclosing, i);
        if (value->node == node)
            found = value->field;
        else
            *below |= node_contains(node, value->node);
    }
    return found;
}
