/* The paths in and around a document's records, as a header and a source for each field. */
#pragma once

#include "format/tree/walker.h"

/* Where one field of a record gets its value. */
typedef struct {
    size_t field;
    TreeNode *node;
    TreeNode *scope; /* the record or, for a path that begins with ../, what encloses it */
    bool is_whole;
    const TreeNode
        *ahead; /* `node` in the tree of the walker that looks ahead, once there is one */
} FieldSource;

typedef struct {
    GPtrArray *records; /* of TreeNode: XML may have the same records in several places */
    GPtrArray *sources; /* for each of them, a GArray of FieldSource */
    GPtrArray *header;  /* of strings */
    bool has_enclosing;
    bool lacks_enclosing; /* a path that begins with ../ leads nowhere */
} FieldList;

/* Finds the records in what the walker has seen so far, and lists their fields. */
FieldList *field_list_new(const Walker *walker, GError **error);
void field_list_free(FieldList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FieldList, field_list_free)

/* Tells the nodes what is wanted of them. */
void field_list_mark(const FieldList *list);

bool field_list_equal(const FieldList *a, const FieldList *b);
