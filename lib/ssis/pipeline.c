#include "ssis/pipeline.h"

#include <string.h>

/* Up to 2012 a class is a GUID that changes with each release, and the contact is in the language
 * of the designer. */
static const struct {
    ComponentKind kind;
    const char *contact;
    const char *classes;
} KINDS[] = {
    {COMPONENT_FLAT_FILE_SOURCE, "Flat File Source", " FlatFileSource 5ACD952A D23FD76B "},
    {COMPONENT_EXCEL_SOURCE, "Excel Source", " ExcelSource A4B1E1C8 8C084929 "},
    {COMPONENT_DESTINATION, "OLE DB Destination", " OLEDBDestination 5A0B62E8 4ADA7EAA "},
    {COMPONENT_DESTINATION, "SQL Server Destination", " SQLServerDestination "},
    {COMPONENT_DESTINATION, "ADO NET Destination", " ADONETDestination "},
    {COMPONENT_DATA_CONVERSION, "Data Conversion", " DataConvert BD06A22E 62B1106C "},
    {COMPONENT_DERIVED_COLUMN, "Derived Column", " DerivedColumn 2932025B 49928E82 "},
    {COMPONENT_COPY_COLUMN, "Copy Column", " CopyMap "},
    {COMPONENT_CHARACTER_MAP, "Character Map", " CharacterMap "},
    {COMPONENT_LOOKUP, "Lookup", " Lookup "},
    {COMPONENT_CONDITIONAL_SPLIT, "Conditional Split", " ConditionalSplit 3AE878C6 7F88F654 "},
    {COMPONENT_MULTICAST, "Multicast", " Multicast EC139FBC "},
    {COMPONENT_UNION, "Union All", " UnionAll "},
    {COMPONENT_UNION, "Merge", " Merge "},
    {COMPONENT_SORT, "Sort", " Sort 07127A7C 5B1A3FF5 "},
    {COMPONENT_ROW_COUNT, "Row Count", " RowCount "},
};

/* As "Lookup" of Microsoft.Lookup or DTSTransform.Lookup.3, or the first part of a GUID. */
static char *class_word(const Element *component)
{
    const char *hosted = element_get(component, "UserComponentTypeName");
    const char *name = *hosted ? hosted : element_get(component, "componentClassID");
    g_autoptr(GRegex) pattern =
        g_regex_new("^\\{(\\w+)|(?|([A-Za-z]\\w*)(?:\\.\\d+)?(?:,|$))", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, name, 0, &match))
        return g_strdup("component");
    return g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
}

ComponentKind component_kind(const Element *component)
{
    g_autofree char *word = class_word(component);
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    const char *contact = element_get(component, "contactInfo");
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (strcasestr(KINDS[i].classes, spaced) || (g_str_has_prefix(contact, KINDS[i].contact) &&
                                                     contact[strlen(KINDS[i].contact)] == ';'))
            return KINDS[i].kind;
    return COMPONENT_OTHER;
}

const char *component_kind_name(Arena *arena, const Element *component)
{
    const int max_length = 30;
    const char *contact = element_get(component, "contactInfo");
    int length = (int)strcspn(contact, ";");
    const char *word = arena_keep(arena, class_word(component));
    if (g_str_has_prefix(word, "Script"))
        return "Script Component";
    return length && length <= max_length ? arena_printf(arena, "%.*s", length, contact) : word;
}

const char *component_table(const Element *destination)
{
    const char *table = element_get(destination, "BulkInsertTableName");
    table = *table ? table : element_get(destination, "TableOrViewName");
    return *table ? table : element_get(destination, "OpenRowset");
}

const Element *port_component(const Element *port)
{
    while (!g_str_equal(port->name, "component"))
        port = port->parent;
    return port;
}

const Element *output_follow(const Element *output)
{
    const Element *pipeline = output;
    while (pipeline && !g_str_equal(pipeline->name, "pipeline"))
        pipeline = pipeline->parent;
    const Element *path = element_first(pipeline, "path");
    while (path && !element_has_id(output, element_get(path, "startId")))
        path = element_next(path);

    for (const Element *component = path ? element_first(pipeline, "component") : NULL; component;
         component = element_next(component))
        for (const Element *input = element_first(component, "input"); input;
             input = element_next(input))
            if (element_has_id(input, element_get(path, "endId")))
                return input;
    return NULL;
}

GPtrArray *output_destinations(const Element *output)
{
    GPtrArray *destinations = g_ptr_array_new();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_ptr_array_add(outputs, (void *)output);
    for (guint i = 0; i < outputs->len; i++) {
        const Element *input = output_follow(outputs->pdata[i]);
        const Element *component = input ? port_component(input) : NULL;
        if (component && component_kind(component) == COMPONENT_DESTINATION)
            g_ptr_array_add(destinations, (void *)component);
        for (const Element *next = element_first(component, "output"); next;
             next = element_next(next))
            if (!element_is_set(next, "isErrorOut") && !g_ptr_array_find(outputs, next, NULL))
                g_ptr_array_add(outputs, (void *)next);
    }
    return destinations;
}

bool output_reaches_table(const Element *output)
{
    g_autoptr(GPtrArray) destinations = output_destinations(output);
    return destinations->len > 0;
}

const char *lineage_reference(Arena *arena, const char *property)
{
    if (!g_str_has_prefix(property, "#{") || !g_str_has_suffix(property, "}"))
        return property;
    return arena_keep(arena, g_strndup(property + 2, strlen(property) - 3));
}

const Element *column_external(const Element *port, const Element *column)
{
    const char *id = element_get(column, "externalMetadataColumnId");
    const Element *external = element_first(port, "externalMetadataColumn");
    while (external && !element_has_id(external, id))
        external = element_next(external);
    return external;
}
