/* One target's table, for the length of a transaction: all that the files written to it share. */
#pragma once

#include "db/constraints.h"
#include "mapping/plan.h"
#include "write/copy_stream.h"

/* Whether to look for the rows that the server refuses. Most files load without. Each further
 * level is a new transaction, after the one before failed. */
typedef enum {
    BISECT_OFF,
    BISECT_ROWS,     /* send ranges under savepoints, narrowed until each bad row fails alone */
    BISECT_CAUTIOUS, /* the same, without taking the rows above a refused one for good */
    BISECT_DEFERRED, /* the same, with deferred constraints checked at once */
} Bisection;

/* What a source of the plan is to the statements. Each has several of these. */
typedef enum {
    USE_SENT = 1,      /* every source */
    USE_STORED = 2,    /* a column of the table, and not one of `fields` */
    USE_KEY = 4,       /* in `replace`, part of the unique key by which rows are updated in place */
    USE_SCOPE = 8,     /* one of `replace_by` */
    USE_UPDATED = 16,  /* an UPDATE sets it */
    USE_COMPARED = 32, /* beside the key, it makes two rows differ */
    USE_REFERRED = 64, /* in `replace`, part of a key from which deletions cascade */
    USE_NOTED = USE_KEY | USE_SCOPE | USE_REFERRED, /* the deletion step reads it ahead */
} SourceUse;

/* The temporary table of stage.h. */
typedef struct {
    bool exists;
    int64_t sent;         /* rows, since it was last empty */
    int64_t count;        /* the same, less those that a conversion has left out for `where` */
    int64_t deleted;      /* rows, since it was last truncated */
    bool converted;       /* the rows are to be read from the table of converted values */
    bool handed_on;       /* its rows came from the previous target */
    DateOrder date_order; /* that they proved there */
    bool repeats;         /* two rows may have one key */
} Stage;

typedef struct {
    Db *db;
    int stop_fd;
    Bisection bisection;
    size_t number;    /* of its target in the feed */
    bool shares_copy; /* a file leaves its COPY statement open for the next */
    bool
        deletes_ahead; /* `delete_when` acts in the deletion step, before other tables are filled */

    Table *table;
    Mapping *mapping;
    GPtrArray *unique_keys; /* of UniqueKey, in every mode but `append` */
    char *tables_beneath;   /* the OIDs of all that hold its rows, as an SQL array; or NULL */
    bool has_arbiter;       /* ON CONFLICT can settle a race for the key */
    CopyStream stream;
    size_t futile_fetch_rows; /* of a file in whose range of keys the table had too many rows */

    /* The latest file's. */
    Plan *plan;
    unsigned *uses;   /* for each of the plan's sources, a mask of SourceUse */
    char *copy_sql;   /* made when first needed */
    bool copies_text; /* by that statement */
    Stage stage;
    bool shares_stage;     /* the next target may take its rows from this one's stage */
    Stage inherited_stage; /* what the previous target has handed on */
    bool collects_keys;    /* the deletion step is reading ahead: nothing goes to the table */
    bool has_keys;         /* that step has noted the keys and scopes of the file */
    bool updates_in_place; /* that step has left the rows whose keys the file has */
    int64_t rows_deleted;  /* by that step */
    int64_t rows_left;     /* by that step, to be updated */
} Writer;

/* Locks the target's table against changes of shape and describes it, for a writer that has its
 * first four members. `zones` keeps each Zone that is opened, by name; without it no rows can be
 * written. Clear the writer even if this fails. */
MUST_CHECK bool writer_open(Writer *writer, const Target *target, GHashTable *zones,
                            GError **error);

/* Describes the table again, after SQL of the user's that may have altered it. */
MUST_CHECK bool writer_refresh(Writer *writer, GHashTable *zones, GError **error);

/* Makes any open COPY fail, so the transaction must be rolled back unless it has ended. */
void writer_clear(Writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* In a mode that loads in order, keeps other such loads out of the table, under whatever name they
 * know it, or fails with FAULT_BUSY. Where a key has no arbiter, and in `replace` if another
 * session has changes to commit, it waits for every other writer and keeps them out. */
MUST_CHECK bool writer_lock(Writer *writer, GError **error);

/* Sets tables_beneath, which a writer in `replace` has from the start. */
MUST_CHECK bool writer_list_tables_beneath(Writer *writer, GError **error);

/* What deleting the rows that `replace` replaces could do to other rows, by foreign keys: by any,
 * or by those that refer to one key. */
References writer_references(const Writer *writer);
References writer_key_references(const Writer *writer, const UniqueKey *key);

/* Sets `plan` for a file with this layout, or for one that has every column if that is NULL. */
MUST_CHECK bool writer_plan(Writer *writer, const Layout *layout, GError **error);
void writer_forget_plan(Writer *writer);

/* Whether any source of the plan has one of these uses. */
bool writer_uses(const Writer *writer, unsigned uses);

/* Which of the plan's sources fills the column. Their count if none does. */
size_t writer_source_of(const Writer *writer, const char *column);

/* Whether the plan gives a value to each of these columns, a list that ends with NULL. */
bool writer_fills(const Writer *writer, char *const *columns);

/* Frees the connection and the stage for another writer. */
MUST_CHECK bool writer_yield(Writer *writer, GError **error);

/* After the transaction's last row, makes sure that all of them will commit or none. */
MUST_CHECK bool writer_prepare_commit(Writer *writer, GError **error);

/* Ends any COPY and runs `sql`, which it frees. The second sets *count to the rows affected. */
Rows *writer_query(Writer *writer, char *sql, GError **error);
MUST_CHECK bool writer_execute(Writer *writer, char *sql, int64_t *count, GError **error);
