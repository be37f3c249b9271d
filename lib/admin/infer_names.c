#include "admin/infer.h"
#include "base/text.h"

#define NAME_MAX_BYTES 63
#define SUFFIX_MAX_BYTES 6

static void shorten(GString *name, size_t max_bytes)
{
    size_t length = MIN(name->len, max_bytes);
    while (length > 0 && ((name->str[length] & 0xc0) == 0x80 || name->str[length - 1] == '_'))
        length--;
    g_string_truncate(name, length);
}

char *infer_name(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    GString *name = g_string_new(NULL);
    gunichar previous = 0;
    bool gap = false;
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalnum(character) && !g_unichar_ismark(character)) {
            gap = gap || character != '\'';
            continue;
        }
        if (name->len > 0 && (gap || (g_unichar_islower(previous) && g_unichar_isupper(character))))
            g_string_append_c(name, '_');
        g_string_append_unichar(name, g_unichar_tolower(character));
        previous = character;
        gap = false;
    }
    shorten(name, NAME_MAX_BYTES);
    return g_string_free(name, FALSE);
}

static char *fold(const char *name)
{
    return text_fold_name(text_of(name ? name : ""));
}

/* `taken` counts the uses of each folded name. */
static unsigned uses(GHashTable *taken, const char *name)
{
    g_autofree char *folded = fold(name);
    return GPOINTER_TO_UINT(g_hash_table_lookup(taken, folded));
}

static void take(GHashTable *taken, const char *name)
{
    g_hash_table_insert(taken, fold(name), GUINT_TO_POINTER(uses(taken, name) + 1));
}

/* `wanted` if no header or column has that name yet, and otherwise the same with a number. */
static char *take_free_name(GHashTable *taken, const char *wanted)
{
    g_autoptr(GString) stem = g_string_new(wanted);
    shorten(stem, NAME_MAX_BYTES - SUFFIX_MAX_BYTES);
    char *name = g_strdup(wanted);
    for (unsigned number = 1; uses(taken, name) > 0; number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", stem->str, number);
    }
    take(taken, name);
    return name;
}

static bool is_system_column(const char *name)
{
    static const char *const names[] = {"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", NULL};
    return g_strv_contains(names, name);
}

static void name_column(InferredColumn *column, GHashTable *taken)
{
    g_autofree char *unaccented = text_unaccent(text_of(column->header ? column->header : ""));
    g_autofree char *plain = infer_name(unaccented);
    g_autofree char *wanted = *plain ? g_strconcat(plain, is_system_column(plain) ? "_" : "", NULL)
                                     : g_strdup_printf("column_%zu", column->position);
    g_autofree char *folded_header = fold(column->header);
    g_autofree char *folded_name = fold(wanted);
    bool distinct = *folded_header && uses(taken, column->header) == 1;
    if (distinct && g_str_equal(folded_header, folded_name)) {
        column->name = g_steal_pointer(&wanted);
        return;
    }
    column->name = take_free_name(taken, wanted);
    column->by_header = distinct;
    column->by_position = !distinct;
}

void infer_column_names(Inference *inference)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    InferredColumn **columns = (InferredColumn **)inference->columns->pdata;
    for (guint i = 0; i < inference->columns->len; i++)
        take(taken, columns[i]->header);
    for (guint i = 0; i < inference->columns->len; i++)
        name_column(columns[i], taken);
    inference->file_id_name =
        take_free_name(taken, uses(taken, "file_id") ? "pgchute_file_id" : "file_id");
}
