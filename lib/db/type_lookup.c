#include "db/type_lookup.h"

#include "db/internal.h"
#include "db/sql.h"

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

#define IDENTIFIER "(?:\\w+|\"[^\"]+\")"
#define INTERVAL_FIELD "(?:year|month|day|hour|minute|second)\\b"
#define MODIFIER "(?:\\s*\\([\\w\\s,-]+\\))?"
#define TYPE_NAME                                                                                  \
    "((?:double\\s+precision|\\w+\\s+varying|(?:" IDENTIFIER "\\.)?" IDENTIFIER ")" MODIFIER       \
    "(?:\\s+with(?:out)?\\s+time\\s+zone|\\s+" INTERVAL_FIELD "(?:\\s+to\\s+" INTERVAL_FIELD       \
    ")?" MODIFIER ")?(?:\\s*\\[\\d*\\]|\\s+array\\b)*)"
#define STRING_OR_COMMENT "\\bE'(?:[^'\\\\]|\\\\.)*'|'[^']*'|--[^\\n]*|/\\*.*?\\*/"
#define VALUE "(?:(?<![.\\w\"])value\\b|(?<!\\.)\"value\")"
#define NOT_IN_TEXT "(?:" STRING_OR_COMMENT ")(*SKIP)(*FAIL)|"

static gboolean unwrap_match(const GMatchInfo *match, GString *result, void *null_spellings)
{
    g_autofree char *spelling = g_match_info_fetch(match, 1);
    if (null_spellings && spelling && *spelling)
        g_strv_builder_add(null_spellings, spelling);
    g_string_append(result, " value ");
    return FALSE;
}

char *type_lookup_unwrap_value(const char *sql, GStrvBuilder *null_spellings)
{
    static const char pattern[] =
        NOT_IN_TEXT "(?<![.\\w])(?:[blr]?trim\\s*\\(\\s*" VALUE "|nullif\\s*\\(\\s*" VALUE
                    "\\s*,\\s*'([^']*)'|coalesce\\s*\\(\\s*" VALUE "\\s*,\\s*'[^']*')\\s*\\)";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    char *unwrapped = g_strdup(sql);
    while (g_regex_match(regex, unwrapped, 0, NULL)) {
        g_autofree char *outer = unwrapped;
        unwrapped =
            g_regex_replace_eval(regex, outer, -1, 0, 0, unwrap_match, null_spellings, NULL);
    }
    return unwrapped;
}

/* The type to which each mention of `value` is cast. None if some mention has no cast. */
static GPtrArray *find_casts(const char *sql)
{
    static const char pattern[] = NOT_IN_TEXT VALUE
        "\\s+is\\s+(?:not\\s+)?null\\b(*SKIP)(*FAIL)|(?|" VALUE "\\s*::\\s*" TYPE_NAME
        "|\\bcast\\s*\\(\\s*" VALUE "\\s+as\\s+" TYPE_NAME "|" VALUE "())";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *casts = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, sql, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(casts, g_match_info_fetch(match, 1));
    if (g_ptr_array_find_with_equal_func(casts, "", g_str_equal, NULL))
        g_ptr_array_set_size(casts, 0);
    return casts;
}

static bool look_up_casts(Db *db, const char *sql, ValueType *type, GError **error)
{
    g_autofree char *unwrapped = type_lookup_unwrap_value(sql, NULL);
    g_autoptr(GPtrArray) casts = find_casts(unwrapped);
    if (casts->len && !look_up_name(db, casts->pdata[0], type, error))
        return false;
    for (guint i = 1; i < casts->len && type->oid; i++) {
        g_auto(ValueType) other = {0};
        if (!look_up_name(db, casts->pdata[i], &other, error))
            return false;
        if (other.oid != type->oid || other.typmod != type->typmod)
            value_type_clear(type);
    }
    /* A cast to varchar(3) means to cut the text, which a column's encoder would refuse to do. */
    if (type->is_string)
        value_type_clear(type);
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
