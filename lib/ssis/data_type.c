#include "ssis/data_type.h"

#include <inttypes.h>

#define MAX_TEXT_LENGTH 8000
#define MAX_PRECISION 38
#define DECIMAL_PRECISION 29

/* The first of each kind is the widest. */
static const struct {
    const char *name;
    int64_t variant;
    DataType type;
} TYPES[] = {
    {"text", 0, {KIND_TEXT, "text"}},
    {"ntext", 0, {KIND_TEXT, "text"}},
    {"str", 0, {KIND_TEXT, "text"}},
    {"wstr", 8, {KIND_TEXT, "text"}},
    {"i8", 20, {KIND_INTEGER, "bigint"}},
    {"i1", 16, {KIND_INTEGER, "smallint"}},
    {"i2", 2, {KIND_INTEGER, "smallint"}},
    {"i4", 3, {KIND_INTEGER, "integer"}},
    {"ui1", 17, {KIND_INTEGER, "smallint"}},
    {"ui2", 18, {KIND_INTEGER, "integer"}},
    {"ui4", 19, {KIND_INTEGER, "bigint"}},
    {"ui8", 21, {KIND_INTEGER, "bigint"}},
    {"numeric", 0, {KIND_DECIMAL, "numeric"}},
    {"decimal", 14, {KIND_DECIMAL, "numeric"}},
    {"cy", 6, {KIND_DECIMAL, "numeric", 19, 4}},
    {"r8", 5, {KIND_FLOAT, "double precision"}},
    {"r4", 4, {KIND_FLOAT, "real"}},
    {"bool", 11, {KIND_BOOLEAN, "boolean"}},
    {"dbdate", 0, {KIND_DATE, "date"}},
    {"date", 7, {KIND_TIMESTAMP, "timestamp"}},
    {"dbtimestamp", 0, {KIND_TIMESTAMP, "timestamp"}},
    {"dbtimestamp2", 0, {KIND_TIMESTAMP, "timestamp"}},
    {"filetime", 0, {KIND_TIMESTAMP, "timestamp"}},
    {"dbtimestampoffset", 0, {KIND_TIMESTAMP, "timestamptz"}},
    {"dbtime", 0, {KIND_TIME, "time"}},
    {"dbtime2", 0, {KIND_TIME, "time"}},
    {"bytes", 0, {KIND_OTHER, "bytea"}},
    {"image", 0, {KIND_OTHER, "bytea"}},
    {"guid", 0, {KIND_OTHER, "uuid"}},
};

DataType data_type_of_kind(DataKind kind)
{
    size_t i = 0;
    while (TYPES[i].type.kind != kind)
        i++;
    return TYPES[i].type;
}

bool data_type_from_name(const char *name, const int64_t numbers[static 2], DataType *type)
{
    name += g_ascii_strncasecmp(name, "DT_", 3) == 0 ? 3 : 0;
    size_t i = 0;
    while (i < G_N_ELEMENTS(TYPES) && g_ascii_strcasecmp(TYPES[i].name, name) != 0)
        i++;
    if (i == G_N_ELEMENTS(TYPES))
        return false;

    *type = TYPES[i].type;
    if (g_str_has_suffix(TYPES[i].name, "str")) {
        type->length = numbers[0] > 0 && numbers[0] <= MAX_TEXT_LENGTH ? numbers[0] : 0;
    } else if (type->kind == KIND_DECIMAL && type->length == 0) {
        bool has_precision = g_str_equal(TYPES[i].name, "numeric");
        type->length = has_precision ? CLAMP(numbers[0], 0, MAX_PRECISION) : DECIMAL_PRECISION;
        type->scale = CLAMP(numbers[has_precision], 0, MAX_PRECISION);
        type->truncates = true;
    }
    return true;
}

DataType data_type_of_column(const Element *column)
{
    const char *name = element_get(column, "dataType");
    const char *first = g_str_equal(name, "numeric")   ? "precision"
                        : g_str_equal(name, "decimal") ? "scale"
                                                       : "length";
    int64_t numbers[] = {element_number(column, first), element_number(column, "scale")};
    DataType type;
    return data_type_from_name(name, numbers, &type) ? type : data_type_of_kind(KIND_TEXT);
}

DataType data_type_of_variant(int64_t number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].variant == number)
            return TYPES[i].type;
    return data_type_of_kind(KIND_TEXT);
}

const char *data_type_sql(Arena *arena, DataType type)
{
    if (type.length == 0)
        return type.sql;
    if (type.kind == KIND_TEXT)
        return arena_printf(arena, "varchar(%" PRId64 ")", type.length);
    return arena_printf(arena, "numeric(%" PRId64 ", %" PRId64 ")", type.length, type.scale);
}
