/* What packages come to: tables, a feed for each file that they read, and remarks.
 *
 *   element > package > control_flow > data_flow > translation > listing
 *                       (tsql)         (file_source, lookup, expression > term)
 */
#pragma once

#include "config/setting_list.h"
#include "ssis/package.h"

typedef struct {
    const char *name;
    const char *title; /* as the package has it */
    DataType type;
    const char *filling; /* its DEFAULT or identity, as in CREATE TABLE; or NULL */
} ImportedColumn;

static inline bool column_is_identity(const ImportedColumn *column)
{
    return column->filling && g_str_has_prefix(column->filling, "GENERATED");
}

typedef struct {
    const char *name; /* as SQL reads it */
    GArray *columns;  /* of ImportedColumn */
} ImportedTable;

/* One way by which rows get from a file to a table: a group of `tables`. */
typedef struct {
    const Element *task; /* the data flow */
    const char *title;   /* the components on the way */
    const ImportedTable *table;
    GArray *values; /* see load_value */
    Term condition; /* without `sql` if every row passes */
    GArray *checks; /* of Term: fields that must be readable, though nothing else may use them */
    GPtrArray *key; /* names of columns, if only one row of each key is stored */
    bool empties;   /* the table's rows are deleted first */
} ImportedLoad;

/* What fills the table's column of this index; it has no `sql` if nothing does. */
Term *load_value(const ImportedLoad *load, guint column);

typedef struct {
    const char *name;
    const char *title; /* where in which package it comes from */
    const Element
        *connection;       /* with `loop` and `sheet`, what tells it from the package's others */
    const Element *loop;   /* the Foreach that finds its files, or NULL */
    const char *sheet;     /* with its range */
    const char *file_name; /* as the package has it, or the loop's pattern */
    const char *processed; /* the names of the package's own archive folders; or NULL */
    const char *failed;
    SettingList *settings;
    GPtrArray *loads;        /* of ImportedLoad */
    bool pads_rows;          /* SSIS fills up rows that are short */
    bool loads_copies;       /* the same bytes under another name are another delivery */
    GPtrArray *source_names; /* of a sheet's columns, which would match the table's by themselves */
    GPtrArray *comments;
    GPtrArray *obstacles; /* the names of what would change its rows, and is not translated */
} ImportedFeed;

typedef enum {
    REMARK_DIFFERENCE, /* translated, but users should know how */
    REMARK_UNTRANSLATED,
} RemarkKind;

typedef struct {
    RemarkKind kind;
    const char *text; /* begins with the package's name, and then the task's or component's */
} Remark;

typedef struct {
    Arena arena;
    GPtrArray *tables;
    GPtrArray *feeds;
    GArray *remarks;
} Translation;

Translation *translation_new(void);
void translation_free(Translation *translation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translation, translation_free)

/* A package on its way into a Translation. */
typedef struct {
    Translation *translation;
    Package *package;
    Arena *arena;
    guint first_feed; /* those from here on are this package's */
} Import;

ImportedFeed *import_add_feed(const Import *import);
ImportedLoad *import_add_load(const Import *import, ImportedFeed *feed, const ImportedTable *table);

/* Makes totals and notes rows like any other, for a package that deals with them itself. */
void import_read_all_lines(ImportedFeed *feed);

/* Each distinct remark is kept once. */
void import_remark(const Import *import, RemarkKind kind, const Element *about, const char *format,
                   ...) G_GNUC_PRINTF(4, 5);

/* Remarks that something is not translated, and stops the feed, which may be NULL, from loading. */
void import_obstruct(const Import *import, ImportedFeed *feed, const Element *about,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);

void import_comment(const Import *import, ImportedFeed *feed, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The table that some package has loaded under this name, or NULL. */
ImportedTable *import_find_table(const Import *import, const char *name);

/* The package's feeds that load this table, which may be NULL. The caller frees the list. */
GPtrArray *import_feeds_of_table(const Import *import, const char *table);
