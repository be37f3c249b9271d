/* file_load_part: which parts of a file that loads over several connections have committed.
 *
 * Part 0 commits last, with the status row, and deletes these rows. Each other part has a row that
 * is committed before the part begins, and that the part fills in inside its own transaction. */
#pragma once

#include "ledger/status.h"

/* The rule that gives each record to a part, by the place where it stands in the file. */
typedef struct {
    int64_t first_place; /* all before it are part 0's */
    int64_t block_places;
    unsigned part_count;
} PartRule;

static inline unsigned part_rule_part_of(const PartRule *rule, int64_t place)
{
    if (place < rule->first_place)
        return 0;
    int64_t block = (place - rule->first_place) / rule->block_places;
    return (unsigned)((block + 1) % rule->part_count);
}

/* The first place after the block that `place` is in. */
static inline int64_t part_rule_block_end(const PartRule *rule, int64_t place)
{
    return place + rule->block_places - (place - rule->first_place) % rule->block_places;
}

/* A file with some of its rows in the table, and no status row yet. */
typedef struct {
    int64_t id;
    char *feed;
    char *file_name;
    int64_t rows_loaded;

    /* parts_list leaves these out. */
    int64_t rows_sent; /* also those that `where` left out */
    bool same_name;
    char sha256[SHA256_HEX_SIZE];
    int64_t started_usec;
    int64_t table_oid;
    PartRule rule;
    uint64_t committed; /* a bit for each part */
} PartlyLoaded;

/* Whether the record at this place is in a part that has committed. */
static inline bool partly_loaded_has(const PartlyLoaded *file, int64_t place)
{
    return file->committed >> part_rule_part_of(&file->rule, place) & 1;
}

void partly_loaded_free(PartlyLoaded *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PartlyLoaded, partly_loaded_free)

/* Commits an empty row for each part, in a transaction of its own. */
MUST_CHECK bool parts_announce(Db *db, const Outcome *file, const FileKeys *keys, int64_t table_oid,
                               const PartRule *rule, GError **error);

/* In the part's own transaction, which must not commit if this fails. */
MUST_CHECK bool parts_record(Db *db, const Outcome *file, unsigned part, int64_t rows_sent,
                             int64_t rows_loaded, GError **error);

/* In part 0's transaction, once the others have committed. */
MUST_CHECK bool parts_forget(Db *db, int64_t id, GError **error);

/* With the file's locks held: deletes the rows of any file of this name or content, and sets *found
 * to one that had parts committed, or to NULL. The caller must finish that file or roll back. */
MUST_CHECK bool parts_take(Db *db, const char *feed, const FileKeys *keys, PartlyLoaded **found,
                           GError **error);

/* Returns every PartlyLoaded file, from status tables of any version or none. */
GPtrArray *parts_list(Db *db, GError **error);
