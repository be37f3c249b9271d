/* What the catalog says about a table's keys and constraints. */
#pragma once

#include "db/catalog.h"

/* What foreign keys do when a row that they refer to is deleted, from the least to the worst. */
typedef enum {
    REFERENCES_NONE,
    REFERENCES_RESTRICT, /* they refuse */
    REFERENCES_CASCADE,  /* they delete or change the referring rows */
} References;

/* A unique index on whole columns, for all rows. */
typedef struct {
    char **columns;
    bool arbitrates; /* ON CONFLICT can use it, and its equality is that of the columns */
    References from_others;
    References from_itself;
} UniqueKey;

/* An array of UniqueKey: those that other tables refer to first, then the primary key. A view of
 * one table has that table's. */
GPtrArray *constraints_unique_keys(Db *db, const Table *table, GError **error);

/* Any unique index. The SQL names the table's columns without a prefix. */
typedef struct {
    char **columns;       /* all that it reads */
    char **whole_columns; /* those that it compares as they are */
    char *values;         /* a select list of what it compares */
    char *names;          /* of that list's items */
    char *predicate;
} UniqueIndex;

/* An array of UniqueIndex. */
GPtrArray *constraints_unique_indexes(Db *db, const Table *table, GError **error);

/* A foreign key from a table to itself. */
typedef struct {
    char **columns;
    char **parent_columns;
} SelfReference;

/* An array of SelfReference. A view has those of the tables beneath it. */
GPtrArray *constraints_self_references(Db *db, const Table *table, GError **error);

/* A constraint that can be checked on a row's own values, before it is written. */
typedef struct {
    char **columns;
    bool is_not_null;
    char *column_list; /* the same, for people */
    char *violated;    /* SQL to follow `FROM ... AS s`, that keeps the rows which violate it */
    char *reason;      /* as the server would word it */
} RowConstraint;

/* An array of RowConstraint, in the order in which the server checks them. */
GPtrArray *constraints_on_rows(Db *db, const Table *table, GError **error);
