/* A file's rows with one per key, in about the order of their keys. Keys compare as bytes. */
#pragma once

#include "mapping/plan.h"
#include "write/chunk.h"
#include "write/row_counts.h"

typedef struct KeySet KeySet;

typedef enum {
    KEY_UNSEEN,  /* not among the stored rows that were shown */
    KEY_STORED,  /* the table has the key */
    KEY_DROPPED, /* superseded, or already counted as a duplicate */
} KeyState;

/* With `last_wins`, a repeat takes the earlier row's place; otherwise it is dropped, and counted if
 * it differs. Either way it is counted as a duplicate. */
KeySet *keyset_new(const Plan *plan, bool last_wins, RowCounts *counts);
void keyset_free(KeySet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeySet, keyset_free)

void keyset_add(KeySet *set, const Chunk *chunk);

size_t keyset_count(const KeySet *set);

/* About the most memory that the set would need to take a chunk of this many rows, and sort. */
size_t keyset_bytes(const KeySet *set, size_t more_rows);

/* The least and the greatest value of the first key column, which must be an integer. */
void keyset_range(const KeySet *set, int64_t range[static 2]);

/* Shows the set a stored row: its key makes ours KEY_STORED; with all its compared values, ours is
 * counted and dropped. */
void keyset_match(KeySet *set, Text tuple, bool with_values);

/* After this, rows can only be taken. */
void keyset_sort(KeySet *set);

/* Fills the chunk with the next rows that are in one of `states`, a mask of 1 << KeyState. *cursor
 * starts at 0. Returns false when there are none. */
bool keyset_take(const KeySet *set, unsigned states, size_t *cursor, Chunk *chunk);
