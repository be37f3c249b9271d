#include "ssis/translation.h"

#include "ssis/tsql.h"

#include "base/text.h"

static void free_table(void *table)
{
    g_array_unref(((ImportedTable *)table)->columns);
}

static void free_load(void *pointer)
{
    ImportedLoad *load = pointer;
    g_array_unref(load->values);
    g_array_unref(load->checks);
    g_ptr_array_unref(load->key);
}

static void free_feed(void *pointer)
{
    ImportedFeed *feed = pointer;
    setting_list_free(feed->settings);
    g_ptr_array_unref(feed->loads);
    g_ptr_array_unref(feed->source_names);
    g_ptr_array_unref(feed->comments);
    g_ptr_array_unref(feed->obstacles);
}

Translation *translation_new(void)
{
    Translation *translation = g_new(Translation, 1);
    arena_init(&translation->arena);
    translation->tables = g_ptr_array_new_with_free_func(free_table);
    translation->feeds = g_ptr_array_new_with_free_func(free_feed);
    translation->remarks = g_array_new(FALSE, FALSE, sizeof(Remark));
    return translation;
}

void translation_free(Translation *translation)
{
    g_ptr_array_unref(translation->tables);
    g_ptr_array_unref(translation->feeds);
    g_array_unref(translation->remarks);
    arena_clear(&translation->arena);
    g_free(translation);
}

ImportedFeed *import_add_feed(const Import *import)
{
    ImportedFeed *feed = arena_keep(import->arena, g_new(ImportedFeed, 1));
    *feed = (ImportedFeed){
        .settings = setting_list_new(),
        .loads = g_ptr_array_new_with_free_func(free_load),
        .source_names = g_ptr_array_new(),
        .comments = g_ptr_array_new(),
        .obstacles = g_ptr_array_new(),
    };
    g_ptr_array_add(import->translation->feeds, feed);
    return feed;
}

ImportedLoad *import_add_load(const Import *import, ImportedFeed *feed, const ImportedTable *table)
{
    ImportedLoad *load = arena_keep(import->arena, g_new(ImportedLoad, 1));
    *load = (ImportedLoad){
        .table = table,
        .values = g_array_new(FALSE, TRUE, sizeof(Term)),
        .checks = g_array_new(FALSE, FALSE, sizeof(Term)),
        .key = g_ptr_array_new(),
    };
    g_ptr_array_add(feed->loads, load);
    return load;
}

Term *load_value(const ImportedLoad *load, guint column)
{
    g_array_set_size(load->values, load->table->columns->len);
    return &g_array_index(load->values, Term, column);
}

void import_read_all_lines(ImportedFeed *feed)
{
    setting_list_set_text(feed->settings, NULL, "footer", "");
    setting_list_set_text(feed->settings, NULL, "skip_lines", "");
}

static void add_once(GPtrArray *list, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, (void *)text);
}

G_GNUC_PRINTF(4, 0)
static void add_remark(const Import *import, RemarkKind kind, const Element *about,
                       const char *format, va_list arguments)
{
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    Remark remark = {kind, arena_printf(import->arena, "%s: \"%s\": %s", import->package->name,
                                        element_title(about), words)};
    GArray *remarks = import->translation->remarks;
    for (guint i = 0; i < remarks->len; i++)
        if (g_str_equal(g_array_index(remarks, Remark, i).text, remark.text))
            return;
    g_array_append_val(remarks, remark);
}

void import_remark(const Import *import, RemarkKind kind, const Element *about, const char *format,
                   ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_remark(import, kind, about, format, arguments);
    va_end(arguments);
}

void import_obstruct(const Import *import, ImportedFeed *feed, const Element *about,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_remark(import, REMARK_UNTRANSLATED, about, format, arguments);
    va_end(arguments);
    if (feed)
        add_once(feed->obstacles, element_title(about));
}

void import_comment(const Import *import, ImportedFeed *feed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_once(feed->comments, arena_keep(import->arena, g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}

ImportedTable *import_find_table(const Import *import, const char *name)
{
    const GPtrArray *tables = import->translation->tables;
    for (guint i = 0; i < tables->len; i++)
        if (text_names_equal(((const ImportedTable *)tables->pdata[i])->name, name))
            return tables->pdata[i];
    return NULL;
}

GPtrArray *import_feeds_of_table(const Import *import, const char *table)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = import->first_feed; table && i < import->translation->feeds->len; i++) {
        ImportedFeed *feed = import->translation->feeds->pdata[i];
        for (guint j = 0; j < feed->loads->len; j++) {
            const ImportedLoad *load = feed->loads->pdata[j];
            if (text_names_equal(load->table->name, table) && !g_ptr_array_find(found, feed, NULL))
                g_ptr_array_add(found, feed);
        }
    }
    return found;
}
