#include "write/bad_rows.h"

static int compare_ordinals(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    int64_t a = ((const BadRow *)left)->ordinal;
    int64_t b = ((const BadRow *)right)->ordinal;
    return (a > b) - (a < b);
}

static void bad_row_free(void *pointer)
{
    BadRow *row = pointer;
    g_free((char *)row->column);
    g_free((char *)row->reason);
    g_free((char *)row->raw.data);
    g_free(row);
}

static size_t held_size(const BadRow *row)
{
    return row->raw.length + 256;
}

BadRows bad_rows_new(void)
{
    return (BadRows){g_tree_new_full(compare_ordinals, NULL, bad_row_free, NULL), 0};
}

void bad_rows_clear(BadRows *held)
{
    g_clear_pointer(&held->rows, g_tree_unref);
}

void bad_rows_add(BadRows *held, const BadRow *row)
{
    BadRow *copy = g_memdup2(row, sizeof *row);
    copy->column = g_strdup(row->column);
    copy->reason = g_strdup(row->reason);
    copy->raw.data = row->raw.length ? g_memdup2(row->raw.data, row->raw.length) : g_strdup("");
    g_tree_insert(held->rows, copy, copy);
    held->bytes += held_size(row);
}

bool bad_rows_reject(BadRows *held, const Route *route, int64_t ordinal, GError **error)
{
    for (GTreeNode *first = NULL; (first = g_tree_node_first(held->rows));) {
        const BadRow *row = g_tree_node_key(first);
        if (row->ordinal > ordinal)
            break;
        if (!route->reject(route->reject_context, row, error))
            return false;
        held->bytes -= held_size(row);
        g_tree_remove(held->rows, row);
    }
    return true;
}
