#include "base/identifier.h"
#include "base/text.h"
#include "infer/inference.h"

#define SUFFIX_MAX_BYTES 6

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
    identifier_shorten(stem, IDENTIFIER_MAX_BYTES - SUFFIX_MAX_BYTES);
    char *name = g_strdup(wanted);
    for (unsigned number = 1; uses(taken, name) > 0; number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", stem->str, number);
    }
    take(taken, name);
    return name;
}

static void name_column(InferredColumn *column, bool has_positions, GHashTable *taken)
{
    g_autofree char *plain = identifier_for_header(column->header ? column->header : "");
    g_autofree char *wanted =
        *plain ? g_strdup(plain) : g_strdup_printf("column_%zu", column->position);
    g_autofree char *folded_header = fold(column->header);
    g_autofree char *folded_name = fold(wanted);
    bool distinct = *folded_header && uses(taken, column->header) == 1;
    if (distinct && g_str_equal(folded_header, folded_name)) {
        column->name = g_steal_pointer(&wanted);
        return;
    }
    column->name = take_free_name(taken, wanted);
    column->by_header = distinct || !has_positions;
    column->by_position = !column->by_header;
}

void infer_column_names(Inference *inference)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    InferredColumn **columns = (InferredColumn **)inference->columns->pdata;
    for (guint i = 0; i < inference->columns->len; i++)
        take(taken, columns[i]->header);
    for (guint i = 0; i < inference->columns->len; i++)
        name_column(columns[i], !inference->records, taken);
    inference->file_id_name =
        take_free_name(taken, uses(taken, "file_id") ? "pgchute_file_id" : "file_id");
}
