#include "model/value_type.h"

void value_type_clear(ValueType *type)
{
    for (size_t i = 0; i < type->part_count; i++)
        value_type_clear(&type->parts[i]);
    g_free(type->parts);
    g_free(type->name);
    g_strfreev((char **)type->labels);
    *type = (ValueType){0};
}

bool value_type_contains(const ValueType *type, uint32_t oid)
{
    for (size_t i = 0; i < type->part_count; i++)
        if (value_type_contains(&type->parts[i], oid))
            return true;
    return type->oid == oid;
}
