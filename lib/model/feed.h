/* One feed's settings, with every default applied. lib/config makes them; nobody changes them. */
#pragma once

#include "model/target.h"

typedef enum {
    DEDUPE_NAME_OR_CONTENT,
    DEDUPE_NAME,
    DEDUPE_CONTENT,
} Dedupe;

typedef enum {
    RESEND_REJECT,
    RESEND_REPLACE,
} Resend;

typedef enum {
    NOTIFY_LOADED,
    NOTIFY_DUPLICATE,
    NOTIFY_CONFLICT,
    NOTIFY_FAILED,
    NOTIFY_REJECTS,
    NOTIFY_DRIFT,
    NOTIFY_PAUSED,
    NOTIFY_RESUMED,
    NOTIFY_OVERDUE,
} NotifyEvent;

/* By value, as `notify_on` spells them, and ending with NULL. */
extern const char *const NOTIFY_EVENT_NAMES[];

#define DEFAULT_MAX_FILE_BYTES ((uint64_t)100 << 30)

/* `max_rejects`: one of the two is zero. */
typedef struct {
    uint64_t rows;
    double percent;
} RejectLimit;

/* Paths are absolute. Lists of strings end with NULL. A setting without a value is NULL or 0. */
typedef struct {
    const char *name;
    const char *folder;

    const char *incoming;
    const char *processed;
    const char *rejected;
    const char *failed;
    const char *archive_layout;
    const char *const *match;
    bool recursive;
    uint64_t settle_usec;
    const char *done_file;
    uint64_t expect_every_usec;

    const char *decrypt_key;
    const char *passphrase_file;
    const char *verify_key;
    const char *const *convert;
    uint64_t convert_timeout_usec;

    Dedupe dedupe;
    Resend resend;
    RejectLimit max_rejects;
    uint64_t max_file_bytes;
    const char *before_sql;
    const char *after_sql;
    bool hold_on_failure;
    int64_t parallel; /* connections for one file; 0 is as 1 */

    const char *const *notify; /* a program and its arguments */
    unsigned notify_on;        /* a bit for each NotifyEvent */

    const Target *targets; /* at least one, in the order in which they load */
    size_t target_count;
    bool lists_tables; /* they come from `tables`, and each has its own counts */
} Feed;

/* What a whole delivery does: each rule holds if it does for any target. */
ModeRules feed_rules(const Feed *feed);

/* Whether a file overwrites no rows but those with its values in `replace_by`. */
bool feed_overwrites_by_scope(const Feed *feed);

/* Whether its files are OpenPGP messages. */
static inline bool feed_has_keys(const Feed *feed)
{
    return feed->decrypt_key || feed->verify_key;
}

/* Whether even a small file may, since the user's own SQL or program runs for it. */
bool feed_may_take_long(const Feed *feed);

bool feed_notifies(const Feed *feed, NotifyEvent event);

/* Where the rows and the status tables are. */
typedef struct {
    const char *conninfo;
    const char *password_file; /* or NULL; read at each connection */
    const char *schema;
} Database;

/* A whole configuration. */
typedef struct {
    const char *path; /* absolute */
    Database database;
    unsigned workers;
    const char *metrics_file; /* or NULL */
    const Feed *feeds;        /* in the order written */
    size_t feed_count;
} Config;
