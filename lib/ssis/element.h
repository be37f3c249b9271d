/* One of a project's XML files as a tree, read alike whichever release of SSIS wrote it.
 *
 * Names have no prefixes. Every function takes NULL for an element that is not there. */
#pragma once

#include "base/error.h"
#include "config/arena.h"

#include <stdint.h>

#define ELEMENT_MAX_FILE_BYTES ((size_t)64 << 20)
#define ELEMENT_MAX_DEPTH 200

typedef struct Element Element;
struct Element {
    const char *name;
    const char **attributes; /* names and values by turns, then NULL */
    const char *text;
    Element *parent;
    Element *first_child;
    Element *next_sibling;
};

/* Returns the root, which the arena owns. Fails with FAULT_USAGE if the file cannot be opened. */
const Element *element_read_file(Arena *arena, const char *path, GError **error);

/* The first child of this name, also if it is in a list named for it, as `output` is in `outputs`.
 */
const Element *element_first(const Element *parent, const char *name);

/* The next sibling of the same name. */
const Element *element_next(const Element *element);

/* What follows `element` in the document, or NULL once that is outside `root`. */
const Element *element_following(const Element *element, const Element *root);

/* The first element of this name below `root`, at any depth. */
const Element *element_find(const Element *root, const char *name);

/* The first child of this name whose `property` has this value, in any letter case. */
const Element *element_with(const Element *parent, const char *name, const char *property,
                            const char *value);

/* An attribute or a property, which releases use by turns; "" if there is neither. */
const char *element_get(const Element *element, const char *property);
bool element_is_set(const Element *element, const char *property);
bool element_has(const Element *element, const char *property, const char *value);
int64_t element_number(const Element *element, const char *property);

/* The name that the designer shows. */
const char *element_title(const Element *element);

/* Whether `reference` is one of the ids by which other elements refer to this one. */
bool element_has_id(const Element *element, const char *reference);

/* The first group of a pattern, which ignores letter case, in a property's text; or NULL. */
const char *first_group(Arena *arena, const char *pattern, const char *text);
