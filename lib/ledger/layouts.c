#include "ledger/layouts.h"

#include "db/arrays.h"
#include "ledger/sql.h"

typedef struct {
    char *key;
    LastLayout layout; /* without `filled_columns` while there is none */
    bool changed;
} Entry;

struct Layouts {
    const Feed *feed;
    bool unrecorded;
    Entry entries[]; /* one for each target */
};

/* Names are stored with C's escapes, so that a database of any encoding gives them back whole. */
static char *join_names(char *const *names)
{
    if (!names)
        return NULL;
    GString *lines = g_string_new(NULL);
    for (char *const *name = names; *name; name++) {
        g_autofree char *escaped = g_strescape(*name, NULL);
        g_string_append_printf(lines, name == names ? "%s" : "\n%s", escaped);
    }
    return g_string_free(lines, FALSE);
}

static char **split_names(const char *lines)
{
    char **names = lines ? g_strsplit(lines, "\n", -1) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *escaped = *name;
        *name = g_strcompress(escaped);
    }
    return names;
}

/* The table's name, so that `tables` can be reordered, with a number if several targets share
 * it. */
static char *key_of(const Feed *feed, size_t target)
{
    const char *table = feed->targets[target].table;
    size_t number = 1;
    for (size_t i = 0; i < target; i++)
        number += g_str_equal(feed->targets[i].table, table);
    g_autofree char *name = g_strescape(table, "\"");
    return number == 1 ? g_steal_pointer(&name) : g_strdup_printf("%s #%zu", name, number);
}

Layouts *layouts_read(Db *db, const Feed *feed, GError **error)
{
    g_autoptr(Rows) rows = db_query_often(db, SQL_READ_LAYOUTS, PARAMS(feed->name), error);
    if (!rows)
        return NULL;

    Layouts *layouts = g_malloc0(sizeof *layouts + feed->target_count * sizeof(Entry));
    layouts->feed = feed;
    layouts->unrecorded = rows_count(rows) == 1 && !rows_text(rows, 0, "target");
    for (size_t i = 0; i < feed->target_count; i++) {
        Entry *entry = &layouts->entries[i];
        entry->key = key_of(feed, i);
        for (size_t row = 0; row < rows_count(rows); row++)
            if (g_strcmp0(rows_text(rows, row, "target"), entry->key) == 0)
                entry->layout = (LastLayout){split_names(rows_text(rows, row, "field_names")),
                                             split_names(rows_text(rows, row, "filled_columns"))};
    }
    return layouts;
}

void layouts_free(Layouts *layouts)
{
    for (size_t i = 0; i < layouts->feed->target_count; i++) {
        g_free(layouts->entries[i].key);
        g_strfreev(layouts->entries[i].layout.field_names);
        g_strfreev(layouts->entries[i].layout.filled_columns);
    }
    g_free(layouts);
}

const LastLayout *layouts_get(const Layouts *layouts, size_t target)
{
    const LastLayout *layout = &layouts->entries[target].layout;
    return layout->filled_columns ? layout : NULL;
}

bool layouts_unrecorded(const Layouts *layouts)
{
    return layouts->unrecorded;
}

/* Returns whether that changed them. */
static bool set_names(char ***stored, const char *const *names)
{
    if (*stored && names ? g_strv_equal((const char *const *)*stored, names) : !*stored && !names)
        return false;
    g_strfreev(*stored);
    *stored = g_strdupv((char **)names);
    return true;
}

void layouts_set(Layouts *layouts, size_t target, const char *const *field_names,
                 const char *const *filled_columns)
{
    Entry *entry = &layouts->entries[target];
    entry->changed |= set_names(&entry->layout.field_names, field_names);
    entry->changed |= set_names(&entry->layout.filled_columns, filled_columns);
}

bool layouts_write(Db *db, const Layouts *layouts, GError **error)
{
    g_autoptr(Arrays) arrays = arrays_new(db, 4);
    bool any = false;
    for (size_t i = 0; i < layouts->feed->target_count; i++) {
        const Entry *entry = &layouts->entries[i];
        if (!entry->changed)
            continue;
        g_autofree char *field_names = join_names(entry->layout.field_names);
        g_autofree char *filled_columns = join_names(entry->layout.filled_columns);
        arrays_add_text(arrays, layouts->feed->name);
        arrays_add_text(arrays, entry->key);
        arrays_add_text(arrays, field_names);
        arrays_add_text(arrays, filled_columns);
        any = true;
    }
    return !any ||
           rows_discard(db_query_often(db, SQL_WRITE_LAYOUTS, arrays_finish(arrays), error));
}
