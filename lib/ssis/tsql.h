/* Enough of T-SQL to tell what a task does to which tables, and to take over a plain query. */
#pragma once

#include "config/arena.h"

#include <stdbool.h>

/* A name of SQL Server's in the style of `init`, with `fallback` if nothing is left of it. */
const char *tsql_column_name(Arena *arena, const char *name, const char *fallback);

/* A name in that style as SQL needs it: bare if it can be, and otherwise in quotes. */
const char *tsql_quote_name(Arena *arena, const char *name);

/* A table such as [Shop].[dbo].[OrderLines] in that style: `order_lines`, or `stage.order_lines`
 * outside dbo. NULL if the text is no such name. */
const char *tsql_table_name(Arena *arena, const char *text);

/* A column as CREATE TABLE or ALTER TABLE defines it. */
typedef struct {
    const char *table;
    const char *name;
    const char *filling; /* its DEFAULT or identity, as PostgreSQL spells it; or NULL */
    bool is_computed;    /* the server fills it in a way that is not translated */
} TsqlColumn;

/* Each list has the names of tables, as tsql_table_name gives them. */
typedef struct {
    GPtrArray *emptied; /* by TRUNCATE, DROP or a DELETE of all rows */
    GPtrArray *changed; /* in any other way; also those that such a script only mentions */
    GPtrArray *written; /* by INSERT or UPDATE, and perhaps an alias */
    GArray *columns;    /* of TsqlColumn */
    bool defines;       /* a table, a column, a constraint or an index */
    bool calls;         /* a procedure or dynamic SQL, which may do anything */
} TsqlEffects;

void tsql_read_script(Arena *arena, const char *script, TsqlEffects *effects);
void tsql_effects_clear(TsqlEffects *effects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TsqlEffects, tsql_effects_clear)

/* SELECT columns FROM one table, perhaps with a WHERE that only compares columns and constants. */
typedef struct {
    const char *table;
    const char *condition; /* as PostgreSQL spells it; or NULL */
    const char **aliases;  /* each one and its column by turns, then NULL */
} PlainQuery;

/* Returns false if the query is any other. */
bool tsql_read_query(Arena *arena, const char *text, PlainQuery *query);

/* The table's column that the query gives this name. */
const char *plain_query_column(Arena *arena, const PlainQuery *query, const char *name);
