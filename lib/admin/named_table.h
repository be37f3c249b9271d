/* The table that `load --table` names, which may not exist yet. */
#pragma once

#include "admin/infer.h"
#include "db/query.h"

typedef struct {
    bool exists;
    const char *sql_name;  /* qualified and quoted */
    const char *feed_name; /* the same for every spelling of the name */
    Rows *columns;         /* owns the two names */
} NamedTable;

/* Fails with FAULT_USAGE if `name` is not one that SQL could read. */
MUST_CHECK bool named_table_find(Db *db, const char *name, NamedTable *table, GError **error);
void named_table_clear(NamedTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NamedTable, named_table_clear)

/* Runs its CREATE TABLE. Files that `load` put in an earlier table of that name become `undone`,
 * since their rows are not in this one. */
MUST_CHECK bool named_table_create(Db *db, const NamedTable *table, const char *sql,
                                   GError **error);

/* Whether it has a column such as `init` adds for the file's id. */
bool named_table_has_file_id(const NamedTable *table);

/* Drops the columns that the table lacks. Returns whether it has the one for the file's id. */
bool named_table_narrow(const NamedTable *table, Inference *inference);
