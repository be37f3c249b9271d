/* What the database says about a target table. */
#pragma once

#include "db/query.h"
#include "model/target.h"
#include "model/value_type.h"

typedef struct {
    const char *name;
    const char *quoted;
    ValueType type;
    const char *type_name; /* as declared */
    const char *cast_type; /* the base type, less any length that a cast would cut a value to */
    const char *collation; /* quoted; NULL for the default */
    const char *equals;    /* the type's own operator, wherever it is installed */
    bool loose_equality;   /* its collation makes different text equal */
    bool not_null;
    bool has_default;
    const char *default_sql; /* or NULL, as for an identity */
    bool identity;
    bool identity_always;
    bool generated;
    int primary_key_place; /* from 1, or 0 */
    bool is_field;         /* not the table's, but one of the target's `fields` */
} Column;

typedef enum {
    MAY_SELECT = 1,
    MAY_INSERT = 2,
    MAY_UPDATE = 4,
    MAY_DELETE = 8,
    MAY_STAGE = 16, /* TEMPORARY on the database */
    MAY_LOCK = 32,  /* against other writers */
} Privilege;

/* Strings live as long as the Table. */
typedef struct {
    const char *name; /* qualified and quoted */
    int64_t oid;
    bool is_plain; /* neither partitioned nor a view */
    bool is_view;
    bool is_distributed; /* by Citus, also as a reference table */
    bool has_rules;      /* for INSERT, UPDATE or DELETE */
    bool needs_insert;   /* COPY cannot fill it, would pass its rules by, or could lose rows */
    bool has_triggers;   /* also those of foreign keys */
    bool may_withhold;   /* a row that it is given may be dropped without an error */
    unsigned privileges;
    const char *role;      /* quoted */
    const char *database;  /* quoted */
    const char *time_zone; /* the session's */
    Column *columns;
    size_t column_count;
    GArray *value_types; /* what type_lookup_value gives for each of the target's `columns` */

    Rows *facts;
    Rows *column_facts;
    Rows *type_facts; /* NULL if all types and collations are the server's plain ones */
} Table;

/* Locks the table that SQL would call `name` against changes of shape for the rest of the
 * transaction, and describes it. One whose rows would not commit and survive together with the
 * status rows is FAULT_SETUP. */
Table *catalog_open_table(Db *db, const char *name, GError **error);

/* Fills in `value_types`, and appends the target's `fields` to the columns. */
MUST_CHECK bool catalog_read_value_types(Db *db, Table *table, const Target *target,
                                         GError **error);

/* Whether two descriptions say the same. */
bool table_equal(const Table *a, const Table *b);

void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

MUST_CHECK bool catalog_lacks_index(Db *db, const Table *table, const Column *column, bool *answer,
                                    GError **error);
