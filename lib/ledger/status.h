/* The status tables as loading uses them. Everything here runs inside a transaction. */
#pragma once

#include "db/query.h"
#include "model/outcome.h"

#define NAME_KEY_SIZE 33

/* What a file is locked and looked up by. The keys are stored, so their formulas are for good. */
typedef struct {
    char name_key[NAME_KEY_SIZE];  /* 128 bits in hex; the same in any letter case */
    int64_t content_key;           /* the same for the same bytes; 0 if they are unknown */
    char sha256[SHA256_HEX_SIZE];  /* empty while unknown */
    char plain_key[NAME_KEY_SIZE]; /* of the name less any compression suffix: the one locked */
    char log_key[NAME_KEY_SIZE];   /* the same of name_before_rotation; or empty */
} FileKeys;

/* What ties a loaded file to others. Each is 0 where it does not apply. */
typedef struct {
    int64_t continues_id;     /* the file whose records it passed over */
    int64_t mends_id;         /* the delivery whose rejected rows it brings */
    int64_t first_record_key; /* by fingerprint_record, of the first that a target appends */
} Lineage;

/* A status row to write. */
typedef struct {
    const Outcome *outcome;
    const FileKeys *keys;
    const char *claim_id; /* NULL to rewrite the row of an earlier delivery */
    Lineage lineage;
} StatusRow;

/* An earlier file that was loaded, though it may since have been replaced or undone. */
typedef struct {
    int64_t id;
    Status status;
    char *file_name;
    bool same_name;
    bool is_variant;  /* it has another name, under which the file's rows may have come */
    bool by_rotation; /* and the two names differ in more than a compression suffix */
    bool passed;      /* no rotated log ends where this file does */
    char *sha256;     /* NULL if only its name was recorded */
    int64_t size_bytes;
    int64_t content_key;
    int64_t first_record_key; /* or 0 */
    char *claim_id;           /* or NULL */
    char *path;               /* where it was archived or, by another tool, loaded; or NULL */
    int64_t rows_read;        /* negative: unknown */
    int64_t finished_usec;
} Earlier;

/* A name or path that the database could not hold as text is also stored as bytes. These give it
 * back, or NULL; the caller frees it. */
char *status_decode(const char *base64);
char *status_original(const Rows *rows, size_t row, const char *text_column,
                      const char *base64_column);

/* Tries to lock each file's name and content until the transaction ends, and its log's name against
 * all but other rotations. ids[i] becomes a fresh status id, or 0 if someone else holds a lock of
 * files[i]. *has_parts says whether the feed has rows in file_load_part. */
MUST_CHECK bool status_lock(Db *db, const char *feed, const FileKeys *const *files, size_t count,
                            int64_t *ids, bool *has_parts, GError **error);

/* Keeps the feed's other loads, such as a retry, out. FAULT_BUSY if one is under way. */
MUST_CHECK bool status_lock_feed(Db *db, const char *feed, GError **error);

/* Another name under which a file's rows may have come. */
typedef struct {
    size_t file;
    bool by_rotation;
    char name_key[NAME_KEY_SIZE];
} Variant;

typedef struct {
    int namesakes;    /* how many under each name, the latest first */
    bool only_loaded; /* none that was since replaced or undone, but for variants */
    const Variant *variants;
    size_t variant_count;
} EarlierFilter;

typedef struct {
    GPtrArray *earlier;  /* for each file, a GArray of Earlier */
    bool had_compressed; /* some file of the feed may have had a compression suffix */
} EarlierFiles;

void earlier_files_free(EarlierFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EarlierFiles, earlier_files_free)

/* Finds the latest files under each file's name, and those with its bytes (while its hash is
 * unknown, one that may have them). It must be a later statement than the lock's, to see what the
 * lock's last holder did. */
EarlierFiles *status_find_earlier(Db *db, const char *feed, const FileKeys *const *files,
                                  size_t count, EarlierFilter filter, GError **error);

/* Sets *any if loaded files have continued file `id`, directly or not. Those that were continued in
 * turn are marked as passed in `found`, and the others are added to it, as variants by rotation.
 * None counts that passed over the rows of `retry_id`. */
MUST_CHECK bool status_add_sequels(Db *db, int64_t id, int64_t retry_id, GArray *found, bool *any,
                                   GError **error);

/* Sets *usual if a file that loaded whole after file `id` began with this record. */
MUST_CHECK bool status_check_usual_start(Db *db, const char *feed, int64_t id,
                                         int64_t first_record_key, bool *usual, GError **error);

/* The feed's latest load, but for mended files: both 0 if there is none. */
MUST_CHECK bool status_find_latest(Db *db, const char *feed, int64_t *id, int64_t *finished_usec,
                                   GError **error);

/* Sets *newer_id to a file that was delivered after `id` and is loaded, or to 0. */
MUST_CHECK bool status_find_newer(Db *db, const char *feed, int64_t id, int64_t *newer_id,
                                  GError **error);

/* Writes the rows, and has each announced with NOTIFY at the commit. */
MUST_CHECK bool status_record(Db *db, const StatusRow *rows, size_t count, GError **error);

/* Writes their outcomes' `tables` to file_load_table, and sends nothing if they have none. */
MUST_CHECK bool status_add_tables(Db *db, const StatusRow *rows, size_t count, GError **error);

/* rejected_row. `problems` holds Problem. */
MUST_CHECK bool status_add_rejects(Db *db, int64_t id, const GPtrArray *problems, GError **error);

/* Deletes a file's rows of rejected_row and file_load_table, before it is tried again. */
MUST_CHECK bool status_clear_details(Db *db, int64_t id, GError **error);

/* In a transaction of its own: for a file whose place was taken before it could be moved there. */
MUST_CHECK bool status_set_archive_path(Db *db, int64_t id, const char *path, GError **error);
