#include "db/arrays.h"

#include "db/internal.h"

struct Arrays {
    Escape escape;
    size_t column_count;
    size_t added;
    GString **columns;
    const char **values;
};

Arrays *arrays_new(const Db *db, size_t column_count)
{
    const char *encoding = PQparameterStatus(db->connection, "server_encoding");
    bool holds_any = g_strcmp0(encoding, "UTF8") == 0 || g_strcmp0(encoding, "SQL_ASCII") == 0;
    Arrays arrays = {
        .escape = holds_any ? ESCAPE_INVALID : ESCAPE_NON_ASCII,
        .column_count = column_count,
        .columns = g_new(GString *, column_count),
        .values = g_new(const char *, column_count),
    };
    for (size_t i = 0; i < column_count; i++)
        arrays.columns[i] = g_string_new("{");
    return g_memdup2(&arrays, sizeof arrays);
}

void arrays_free(Arrays *arrays)
{
    for (size_t i = 0; i < arrays->column_count; i++)
        g_string_free(arrays->columns[i], TRUE);
    g_free(arrays->columns);
    g_free(arrays->values);
    g_free(arrays);
}

static GString *next_element(Arrays *arrays)
{
    GString *column = arrays->columns[arrays->added % arrays->column_count];
    if (arrays->added++ >= arrays->column_count)
        g_string_append_c(column, ',');
    return column;
}

void arrays_add_text(Arrays *arrays, const char *text)
{
    GString *column = next_element(arrays);
    if (!text) {
        g_string_append(column, "NULL");
        return;
    }

    g_autofree char *storable = text_escape(text_of(text), arrays->escape);
    g_string_append_c(column, '"');
    for (const char *at = storable; *at;) {
        size_t plain = strcspn(at, "\"\\");
        g_string_append_len(column, at, (gssize)plain);
        at += plain;
        if (*at)
            g_string_append_c(g_string_append_c(column, '\\'), *at++);
    }
    g_string_append_c(column, '"');
}

void arrays_add_int(Arrays *arrays, int64_t value)
{
    g_string_append(next_element(arrays), PARAM_INT(value));
}

void arrays_add_count(Arrays *arrays, int64_t count)
{
    g_string_append(next_element(arrays), count < 0 ? "NULL" : PARAM_INT(count));
}

void arrays_add_original(Arrays *arrays, const char *text)
{
    g_autofree char *storable = text ? text_escape(text_of(text), arrays->escape) : NULL;
    g_autofree char *base64 = NULL;
    if (text && !g_str_equal(storable, text))
        base64 = g_base64_encode((const guchar *)text, strlen(text));
    arrays_add_text(arrays, base64);
}

Params arrays_finish(Arrays *arrays)
{
    for (size_t i = 0; i < arrays->column_count; i++)
        arrays->values[i] = g_string_append_c(arrays->columns[i], '}')->str;
    return (Params){arrays->values, arrays->column_count};
}
