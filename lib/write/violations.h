/* Finds in one query the staged rows that violate a NOT NULL, CHECK or foreign key constraint. The
 * server would name one for each statement that it refused. */
#pragma once

#include "write/chunk.h"
#include "write/writer.h"

typedef struct Violations Violations;

typedef struct {
    size_t row;
    const char *columns; /* these two live as long as the Violations */
    const char *reason;
} Violation;

/* For the writer's present plan. Sets *violations to NULL if no constraint can be checked so. */
MUST_CHECK bool violations_open(Writer *writer, Violations **violations, GError **error);
void violations_free(Violations *violations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Violations, violations_free)

/* A query, to free, for the `line` of each staged row whose own values violate a constraint. */
char *violations_sql(const Violations *violations);

/* An array of Violation, in the chunk's order, of rows that the table is certain to refuse. Not for
 * a table that may withhold rows, whose triggers could as well mend them. */
GArray *violations_find(const Violations *violations, const Chunk *chunk, GError **error);
