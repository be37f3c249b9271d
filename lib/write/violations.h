/* Finds in one query the staged rows that violate a NOT NULL, CHECK or foreign key constraint. The
 * server would name one for each statement that it refused. */
#pragma once

#include "write/writer.h"

typedef struct Violations Violations;

typedef struct {
    Place place;
    const char *columns; /* these two live as long as the Violations */
    const char *reason;
} Violation;

/* For the writer's present plan. Sets *violations to NULL if no constraint can be checked so. */
MUST_CHECK bool violations_open(Writer *writer, Violations **violations, GError **error);
void violations_free(Violations *violations);

/* An array of Violation, by place, of rows that the table is certain to refuse. */
GArray *violations_find(const Violations *violations, GError **error);
