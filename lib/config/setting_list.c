#include "config/setting_list.h"

#include "base/text.h"

#define SET_OPTION "--set"

typedef struct {
    const char *option;
    char *name;
    char *value;
} ListedSetting;

struct SettingList {
    GArray *entries;
};

static void entry_clear(void *entry)
{
    g_free(((ListedSetting *)entry)->name);
    g_free(((ListedSetting *)entry)->value);
}

SettingList *setting_list_new(void)
{
    SettingList list = {g_array_new(FALSE, FALSE, sizeof(ListedSetting))};
    g_array_set_clear_func(list.entries, entry_clear);
    return g_memdup2(&list, sizeof list);
}

void setting_list_free(SettingList *list)
{
    g_array_unref(list->entries);
    g_free(list);
}

static ListedSetting *entry_at(const SettingList *list, guint index)
{
    return &g_array_index(list->entries, ListedSetting, index);
}

static ListedSetting *find(const SettingList *list, const char *name)
{
    for (guint i = 0; i < list->entries->len; i++)
        if (g_str_equal(entry_at(list, i)->name, name))
            return entry_at(list, i);
    return NULL;
}

void setting_list_set(SettingList *list, const char *option, const char *name, const char *value)
{
    ListedSetting entry = {option, g_strdup(name), g_strdup(value)};
    ListedSetting *earlier = find(list, name);
    if (!earlier) {
        g_array_append_val(list->entries, entry);
        return;
    }
    entry_clear(earlier);
    *earlier = entry;
}

void setting_append_text(GString *out, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_autofree char *escaped = text_escape((Text){quoted->str, quoted->len}, ESCAPE_CONTROLS);
    g_string_append_printf(out, "\"%s\"", escaped);
}

void setting_list_set_text(SettingList *list, const char *option, const char *name,
                           const char *text)
{
    if (!text)
        return;
    g_autoptr(GString) value = g_string_new(NULL);
    setting_append_text(value, text);
    setting_list_set(list, option, name, value->str);
}

/* It is tried in a list, where a comment would swallow the end and a second setting cannot
 * stand. */
static bool is_one_value(const char *value)
{
    g_autofree char *text = g_strdup_printf("list = (%s); end = 1;", value);
    g_autoptr(Document) document = document_parse(SET_OPTION, text, NULL);
    const Node *root = document ? document_root(document) : NULL;
    return root && config_setting_length(root) == 2 &&
           config_setting_length(config_setting_get_elem(root, 0)) == 1 &&
           !g_str_has_suffix(value, ",");
}

static bool set_argument(SettingList *list, const char *argument, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    const char *name = parts[0] ? g_strstrip(parts[0]) : "";
    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*$", name, 0, 0) || !parts[1])
        return error_set(error, FAULT_USAGE,
                         SET_OPTION " takes a name and a value, as in --set 'mode = \"upsert\"'");

    const char *text = g_strstrip(parts[1]);
    g_autofree char *value = g_strndup(text, strlen(text) - (g_str_has_suffix(text, ";") ? 1 : 0));
    if (is_one_value(value))
        setting_list_set(list, SET_OPTION, name, value);
    else if (strlen(text) > 1 && strchr("\"[({", *text))
        return error_set(error, FAULT_USAGE,
                         SET_OPTION ": the value of %s has a syntax error, or is followed by more. "
                                    "Text that begins with %c goes in double quotes",
                         name, *text);
    else
        setting_list_set_text(list, SET_OPTION, name, text);
    return true;
}

bool setting_list_set_arguments(SettingList *list, char *const *arguments, GError **error)
{
    for (; arguments && *arguments; arguments++)
        if (!set_argument(list, *arguments, error))
            return false;
    return true;
}

void setting_list_set_all(SettingList *list, const SettingList *from)
{
    for (guint i = 0; i < from->entries->len; i++) {
        const ListedSetting *entry = entry_at(from, i);
        setting_list_set(list, entry->option, entry->name, entry->value);
    }
}

const char *setting_list_get(const SettingList *list, const char *name)
{
    const ListedSetting *entry = find(list, name);
    return entry ? entry->value : NULL;
}

/* The others of that level are the daemon's. */
static bool is_top_level(const char *name)
{
    return g_strv_contains((const char *const[]){"database", "password_file", "schema", NULL},
                           name);
}

static void write_scope(const SettingList *list, bool top_level, GString *out)
{
    for (guint i = 0; i < list->entries->len; i++) {
        const ListedSetting *entry = entry_at(list, i);
        if (is_top_level(entry->name) == top_level)
            g_string_append_printf(out, "    %s = %s;\n", entry->name, entry->value);
    }
}

void setting_list_write(const SettingList *list, GString *out)
{
    write_scope(list, false, out);
}

Document *setting_list_to_document(const SettingList *list, GError **error)
{
    g_autoptr(GString) text = g_string_new("feeds = ({\n");
    write_scope(list, false, text);
    g_string_append(text, "});\n");
    write_scope(list, true, text);
    Document *document = document_parse(SET_OPTION, text->str, error);
    if (!document)
        return NULL;

    const Node *root = document_root(document);
    Node *feed = config_setting_get_elem(config_setting_get_elem(root, 0), 0);
    node_set_origin(feed, SET_OPTION);
    for (guint i = 0; i < list->entries->len; i++) {
        const ListedSetting *entry = entry_at(list, i);
        const Node *group = is_top_level(entry->name) ? root : feed;
        node_set_origin(config_setting_get_member(group, entry->name), entry->option);
    }
    return document;
}
