#include "db/type_lookup.h"

#include "db/internal.h"
#include "db/sql.h"
#include "db/value_mentions.h"

static TypeKind kind_of(char letter)
{
    switch (letter) {
    case 'a':
        return TYPE_ARRAY;
    case 'r':
        return TYPE_RANGE;
    case 'm':
        return TYPE_MULTIRANGE;
    case 'c':
        return TYPE_COMPOSITE;
    default:
        return TYPE_SCALAR;
    }
}

bool type_lookup(Db *db, uint32_t oid, int32_t typmod, ValueType *type, GError **error)
{
    g_autoptr(Rows) rows =
        db_query_often(db, SQL_TYPE, PARAMS(PARAM_INT(oid), PARAM_INT(typmod)), error);
    if (!rows)
        return false;
    if (rows_count(rows) == 0)
        return error_set(error, FAULT_PASSING, "a type was dropped just now");

    char kind = rows_text(rows, 0, "kind")[0];
    bool is_domain = kind == 'd';
    size_t part_count = rows_text(rows, 0, "part_oid") ? rows_count(rows) : 0;
    if (!is_domain) {
        const char *labels = rows_text(rows, 0, "labels");
        *type =
            (ValueType){.name = g_strdup(rows_text(rows, 0, "name")),
                        .oid = oid,
                        .typmod = (int32_t)rows_int(rows, 0, "typmod"),
                        .labels = labels ? (const char *const *)g_strsplit(labels, "\1", -1) : NULL,
                        .is_string = rows_bool(rows, 0, "is_string"),
                        .has_infinity = rows_bool(rows, 0, "has_infinity"),
                        .sign_leads = rows_bool(rows, 0, "sign_leads"),
                        .kind = kind_of(kind),
                        .parts = g_new0(ValueType, part_count),
                        .part_count = part_count};
    }
    for (size_t i = 0; i < part_count; i++)
        if (!type_lookup(db, (uint32_t)rows_int(rows, i, "part_oid"),
                         (int32_t)rows_int(rows, i, "part_typmod"),
                         is_domain ? type : &type->parts[i], error))
            return false;
    type->declared_oid = oid;
    return true;
}

static bool look_up_name(Db *db, const char *name, ValueType *type, GError **error)
{
    /* Before PostgreSQL 17, only a result's description gives the modifier of a type's name. */
    g_autofree char *sql = g_strdup_printf("SELECT CAST(NULL AS %s\n) LIMIT 0", name);
    g_autoptr(Rows) rows = db_query(db, sql, NO_PARAMS, error);
    return rows && type_lookup(db, PQftype(rows, 0), PQfmod(rows, 0), type, error);
}

static bool look_up_casts(Db *db, const char *sql, ValueType *type, GError **error)
{
    g_autoptr(GArray) mentions = value_mentions_find(sql);
    ValueType *casts = g_new0(ValueType, mentions->len);
    *type = (ValueType){.parts = casts, .part_count = mentions->len};
    bool has_one_type = mentions->len > 0;
    for (guint i = 0; i < mentions->len; i++) {
        const ValueMention *mention = &g_array_index(mentions, ValueMention, i);
        if (mention->cast && !look_up_name(db, mention->cast, &casts[i], error))
            return false;
        has_one_type &= mention->cast && mention->path != PATH_INDIRECT &&
                        casts[i].oid == casts->oid && casts[i].typmod == casts->typmod;
    }
    /* A cast to varchar(3) means to cut the text, which a column's encoder would refuse to do. */
    if (has_one_type && !casts->is_string) {
        ValueType one = casts[0];
        casts[0] = (ValueType){0};
        value_type_clear(type);
        *type = one;
    }
    return true;
}

bool type_lookup_value(Db *db, const ColumnSettings *settings, ValueType *type, GError **error)
{
    bool found = settings->type ? look_up_name(db, settings->type, type, error)
                                : !settings->sql || look_up_casts(db, settings->sql, type, error);
    if (!found)
        g_prefix_error(error, "the `%s` of \"%s\": ", settings->type ? "type" : "sql",
                       settings->name);
    return found;
}
