/* Which nodes of a document are its records: those that `records` names, or that the table does. */
#pragma once

#include "format/tree/walker.h"

/* The nodes, by what the walker has seen so far; none if the document plainly has no rows. Returns
 * NULL with FAULT_FILE if they are not there, or if it would be a guess. */
GPtrArray *records_find(const Walker *walker, GError **error);

/* The set of the nodes that a value of `records` leads to, or at which it ends in a null or an
 * empty array. The caller unrefs it. */
GHashTable *records_at(const Walker *walker, const char *path);

/* The value of `records` that names the node. The caller frees it. */
char *records_path(const TreeNode *node);
