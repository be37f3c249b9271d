/* A feed's last layout for each of its targets, by which a sender's change is noticed. Both
 * statements run in the load's transaction, once for a whole batch. */
#pragma once

#include "db/db.h"

/* Both lists end with NULL. */
typedef struct {
    char **field_names;    /* as the header wrote them; NULL if there was none */
    char **filled_columns; /* the table's columns that the file filled */
} LastLayout;

typedef struct Layouts Layouts;

/* Borrows the feed. */
Layouts *layouts_read(Db *db, const Feed *feed, GError **error);
void layouts_free(Layouts *layouts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layouts, layouts_free)

/* NULL until a file has loaded into feed->targets[target]. Valid until the next layouts_set. */
const LastLayout *layouts_get(const Layouts *layouts, size_t target);

/* Whether the feed has loaded rows but has no layout stored, as one from version 1 has not. */
bool layouts_unrecorded(const Layouts *layouts);

/* Copies a file's layout, which the next file of the batch is then held against. */
void layouts_set(Layouts *layouts, size_t target, const char *const *field_names,
                 const char *const *filled_columns);

/* Stores what has changed, and sends nothing if nothing has. The feed's other loads may wait for
 * the rows that it locks, so call it just before COMMIT. */
MUST_CHECK bool layouts_write(Db *db, const Layouts *layouts, GError **error);
