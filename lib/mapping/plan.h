/* A mapping bound to a file's header: which field goes to which column, and by which route.
 * Pure. */
#pragma once

#include "mapping/mapping.h"

/* One field of the tuples that are sent. */
typedef struct {
    const Binding *binding;
    size_t field; /* of the record, or NO_FIELD */
} ColumnSource;

typedef struct {
    ColumnSource *sources; /* the key, then the other values from the record, then the rest */
    size_t count;
    size_t key_count;
    size_t compared_count; /* the first two kinds: what makes two rows the same */
    bool is_sparse;        /* as its layout is */
    bool staged;           /* COPY alone cannot put these rows in the table */
    bool copies_text;      /* it can, but in text format, since a type has no encoder */
    bool computes;         /* the stage's rows pass through a cast, or SQL of the user's */
    bool queries;          /* that SQL may look at tables, or not give the same answer twice */
    bool server_keys;      /* only the server can tell which rows there are for a key */
    bool *taken;           /* for each header, whether a column takes it */
    char *ignored;         /* a list of those that none takes, or NULL */
    GPtrArray *defaulted;  /* of Binding: not in the file, and so left to their defaults */
    char *lacking;         /* why an upsert of this file may update but not insert, or NULL */
    GArray *unnamed;       /* size_t: fields under an empty header, which no column takes */
    GArray *extra; /* size_t: fields that go to meta = "extra"; NULL without such a column */
    char **header; /* the one that the plan was made for, or NULL */
} Plan;

/* Returns NULL with FAULT_FILE if the file's columns do not fit. Without a layout it plans for a
 * file that has every column. */
Plan *plan_new(const Mapping *mapping, const Layout *layout, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Whether plan_new would make this plan again. */
bool plan_fits(const Plan *plan, const Layout *layout);
