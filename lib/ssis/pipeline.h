/* A data flow as a graph: what kind each component is, and where its outputs lead. */
#pragma once

#include "ssis/element.h"

typedef enum {
    COMPONENT_OTHER,
    COMPONENT_FLAT_FILE_SOURCE,
    COMPONENT_EXCEL_SOURCE,
    COMPONENT_DESTINATION, /* a table */
    COMPONENT_DATA_CONVERSION,
    COMPONENT_DERIVED_COLUMN,
    COMPONENT_COPY_COLUMN,
    COMPONENT_CHARACTER_MAP,
    COMPONENT_LOOKUP,
    COMPONENT_CONDITIONAL_SPLIT,
    COMPONENT_MULTICAST,
    COMPONENT_UNION,
    COMPONENT_SORT,
    COMPONENT_ROW_COUNT,
} ComponentKind;

ComponentKind component_kind(const Element *component);

/* What people call its kind, such as "Merge Join". */
const char *component_kind_name(Arena *arena, const Element *component);

/* The table of a destination, as the package writes it. */
const char *component_table(const Element *destination);

/* The component that an input or an output belongs to. */
const Element *port_component(const Element *port);

/* The input that an output is joined to, or NULL. */
const Element *output_follow(const Element *output);

/* The destinations that the output's rows can reach without an error. */
GPtrArray *output_destinations(const Element *output);

/* Whether the output, which may be NULL, leads to any. */
bool output_reaches_table(const Element *output);

/* The lineage id in a property such as #{...}. */
const char *lineage_reference(Arena *arena, const char *property);

/* The column of an input's or an output's external metadata that `column` stands for, or NULL. */
const Element *column_external(const Element *port, const Element *column);
