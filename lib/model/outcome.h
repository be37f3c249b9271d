/* What became of a delivery: the one source of its status row, reason file and journal record. */
#pragma once

#include "base/failure.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    STATUS_LOADED,
    STATUS_DUPLICATE,
    STATUS_CONFLICT,
    STATUS_FAILED,
    STATUS_REPLACED,
    STATUS_UNDONE,
} Status;

#define STATUS_COUNT (STATUS_UNDONE + 1)
#define SHA256_HEX_SIZE 65
#define OUTCOME_MAX_PROBLEMS 100
#define OUTCOME_MAX_LISTED 100000 /* by `check` and `load` */
#define REASON_SUFFIX ".reason.txt"

/* One bad row. */
typedef struct {
    size_t target;     /* which of the feed's */
    const char *table; /* that target's, or NULL if the feed has only one */
    int64_t ordinal;   /* among the target's records, from 1; 0 if it was not stored */
    int64_t line;
    const char *place;  /* in words, such as `line 12` */
    const char *column; /* or NULL */
    const char *reason;
    const char *raw;
} Problem;

typedef struct {
    int64_t read; /* negative: another tool loaded the file */
    int64_t loaded;
    int64_t duplicate;
    int64_t rejected;
    int64_t skipped; /* by `where` */
    int64_t deleted; /* from the tables */
} Counts;

/* What a delivery did to one of its feed's `tables`. */
typedef struct {
    char *name;
    Counts rows;
} TableCounts;

/* Strings are owned, and hold the bytes as delivered: escape them before showing them. */
typedef struct {
    int64_t id;
    Status status;
    char *feed;
    char *file_name;   /* relative to `incoming` */
    char *origin_name; /* while a mended rejects file loads, that of its delivery; or NULL */
    char *file_path;
    char *archive_path;           /* NULL for a file that another tool loaded */
    int64_t size_bytes;           /* negative: unknown */
    char sha256[SHA256_HEX_SIZE]; /* empty: unknown */
    Counts rows;
    int64_t duplicate_of;   /* or 0 */
    Failure failure;        /* set with STATUS_FAILED */
    char *reason;           /* one line; NULL when loaded */
    char *notes;            /* or NULL */
    char *drift;            /* what is new in the file's header, or NULL */
    char *scope_keys;       /* hashes of its values in `replace_by`, parted by commas; or NULL */
    char **rejects_endings; /* NULL, or by target: see outcome_rejects_ending */
    int64_t started_usec;   /* since 1970 */
    int64_t finished_usec;
    GPtrArray *problems; /* of Problem: the first of `rows.rejected`, in order */
    GPtrArray *tables;   /* of TableCounts, by target; empty unless the feed lists `tables` */
} Outcome;

const char *status_name(Status status);
bool status_from_name(const char *name, Status *status);

/* A copy that owns its strings. */
Problem *problem_copy(const Problem *problem);
void problem_free(Problem *problem);

/* `line 3, column "price": "x" is not a number`. The caller frees it. */
char *problem_describe(const Problem *problem);

Outcome *outcome_new(const char *feed, const char *file_name, const char *file_path);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* Appends counts of zero to `tables`. The outcome owns them. */
TableCounts *outcome_add_table(Outcome *outcome, const char *name);

/* The ending of a target's rejects file, as in ".json"; NULL where it is the delivery's own. */
const char *outcome_rejects_ending(const Outcome *outcome, size_t target);
void outcome_set_rejects_ending(Outcome *outcome, size_t target, const char *ending);

void outcome_add_note(Outcome *outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One printable line, as in `sales: a.csv loaded: 5 rows`. The caller frees it. */
char *outcome_summary(const Outcome *outcome);

/* The same for its `drift`, which must be set. */
char *outcome_drift_summary(const Outcome *outcome);

/* The summary and every problem, as printable lines: the reason file. The caller frees it. */
char *outcome_report(const Outcome *outcome);

/* The same with nothing that was read from the file, for one that came encrypted. */
char *outcome_report_without_content(const Outcome *outcome);
