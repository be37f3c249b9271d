/* Files that add to an earlier one: a grown file continues it, and a mended rejects file mends it.
 * Everything here runs inside a transaction. */
#pragma once

#include "ledger/status.h"

typedef struct {
    int64_t id;
    bool loaded;
} Ancestor;

/* Returns an Ancestor for the file that `id` continued, for the one that that continued, and so
 * on. */
GArray *lineage_find_ancestors(Db *db, int64_t id, GError **error);

/* The delivery that a rejects file came from, also by way of an earlier mended file. */
typedef struct {
    int64_t id; /* 0 if there is none */
    char *file_name;
    Status status;
    int64_t rejected_usec; /* when the rejects file was written */
} RejectsOrigin;

void rejects_origin_clear(RejectsOrigin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RejectsOrigin, rejects_origin_clear)

/* Whether a file of this name might have an origin. */
bool lineage_may_mend(const char *name);

/* The origin is the feed's latest file that left a rejects file of this name. */
MUST_CHECK bool lineage_find_origin(Db *db, const char *feed, const char *name,
                                    RejectsOrigin *origin, GError **error);

/* Sets *rival_id to a later file that may have replaced rows with the same values in `replace_by`,
 * or to 0. `scope_keys` are one target's, or NULL if unknown. `id` is the file's own or, if it
 * `mends`, its origin's. */
MUST_CHECK bool lineage_find_rival(Db *db, const char *feed, int64_t id, bool mends,
                                   const char *scope_keys, int64_t *rival_id, GError **error);

typedef struct {
    int64_t id;
    int64_t rows_loaded;
    bool marked;          /* by mark-loaded, so that no row carries its id */
    int64_t rows_deleted; /* for the caller to count */
} LoadedFile;

typedef struct {
    const int64_t *ids;
    size_t id_count;
    const char *name_key; /* files of this name too; or NULL */
    bool only_appended;   /* count only the rows of the targets that accumulate */
} LoadedFilter;

/* Returns, by id, a LoadedFile for each of these that is loaded, and for each that mends one. */
GArray *lineage_find_loaded(Db *db, const Feed *feed, LoadedFilter filter, GError **error);

/* The ids of LoadedFiles as an SQL array, to free. */
char *loaded_file_ids(const GArray *files);

/* Has each announced with NOTIFY at the commit. */
MUST_CHECK bool lineage_mark_replaced(Db *db, const GArray *files, GError **error);
