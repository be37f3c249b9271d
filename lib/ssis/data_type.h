/* SSIS's data types, and those of PostgreSQL that hold them. */
#pragma once

#include "ssis/element.h"

/* The kinds of number are in the order in which one is promoted to another. */
typedef enum {
    KIND_TEXT,
    KIND_INTEGER,
    KIND_DECIMAL,
    KIND_FLOAT,
    KIND_BOOLEAN,
    KIND_DATE,
    KIND_TIMESTAMP,
    KIND_TIME,
    KIND_OTHER,
} DataKind;

typedef struct {
    DataKind kind;
    const char *sql; /* without length or scale */
    int64_t length;  /* of text, or the precision of a decimal; 0 if there is no limit */
    int64_t scale;
    bool truncates; /* a decimal that drops further digits, where PostgreSQL rounds */
} DataType;

/* The widest type of a kind. */
DataType data_type_of_kind(DataKind kind);

/* By a name such as `wstr` or DT_WSTR, with the numbers that follow it in a cast. */
bool data_type_from_name(const char *name, const int64_t numbers[static 2], DataType *type);

/* Of a column in a data flow. An unknown type is text. */
DataType data_type_of_column(const Element *column);

/* Of a variable or a package's parameter, by its number. */
DataType data_type_of_variant(int64_t number);

/* As in CREATE TABLE. */
const char *data_type_sql(Arena *arena, DataType type);

static inline bool data_kind_is_number(DataKind kind)
{
    return kind >= KIND_INTEGER && kind <= KIND_FLOAT;
}
