#include "format/tree/fields.h"

#include "format/tree/records.h"

#define OWN_VALUE "."
#define MAX_FIELDS 10000

/* The listing of one record node's fields. */
typedef struct {
    const ReadOptions *options;
    FieldList *list;
    GHashTable *earlier; /* header > field + 1, of the record nodes before this one */
    GPtrArray *others;   /* sets of the nodes that are other tables' records */
    TreeNode *record;
    GArray *sources;
} Listing;

void field_list_free(FieldList *list)
{
    g_ptr_array_unref(list->records);
    g_ptr_array_unref(list->sources);
    g_ptr_array_unref(list->header);
    g_free(list);
}

/* Without a node, the field is absent from every record. */
static void add_field(const Listing *listing, const char *name, FieldSource source)
{
    GPtrArray *header = listing->list->header;
    size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(listing->earlier, name));
    source.field = known ? known - 1 : header->len;
    if (!known)
        g_ptr_array_add(header, g_strdup(name));
    if (source.node)
        g_array_append_val(listing->sources, source);
}

/* The request of a column that the path names, or NULL. */
static const PathRequest *find_request(const ReadOptions *options, const char *path)
{
    g_autofree char *folded = text_fold_name(text_of(path));
    const PathRequest *found = NULL;
    for (size_t i = 0; i < options->name_count && !(found && found->takes_nested); i++)
        if (g_str_equal(options->names[i], folded) && !path_is_enclosing(options->paths[i].path))
            found = &options->paths[i];
    return found;
}

/* Whether the column's name begins with the whole words of `path`, as address_city with address. */
static bool goes_below(const char *name, const char *path)
{
    g_autofree char *folded = text_fold_name(text_of(path));
    for (const char *at = name; (at = strpbrk(at, "_/")); at++) {
        g_autofree char *start = text_fold_name((Text){name, (size_t)(at - name)});
        if (g_str_equal(start, folded))
            return !path_is_enclosing(name);
    }
    return false;
}

/* A file whose every address is null does not lack address_city: it says that there is none. */
static bool list_below_null(const Listing *listing, const char *path)
{
    const ReadOptions *options = listing->options;
    bool listed = false;
    for (size_t i = 0; i < options->name_count; i++) {
        const char *name = options->paths[i].path;
        if (goes_below(name, path) && !node_find_name(listing->record, name)) {
            add_field(listing, name, (FieldSource){0});
            listed = true;
        }
    }
    return listed;
}

static bool is_others_record(const Listing *listing, const TreeNode *node)
{
    for (guint i = 0; i < listing->others->len; i++)
        if (g_hash_table_contains(listing->others->pdata[i], node))
            return true;
    return false;
}

/* What repeats or is taken whole is one field. The paths inside it are fields only if wanted, and
 * so are another table's records. */
static void list_children(const Listing *listing, const TreeNode *parent, bool inside_field)
{
    for (guint i = 0; i < parent->children->len && listing->sources->len <= MAX_FIELDS; i++) {
        TreeNode *node = parent->children->pdata[i];
        g_autofree char *path = node_path(node, listing->record);
        const PathRequest *request = find_request(listing->options, path);
        bool is_whole = request ? request->takes_nested : node->repeats || node->is_crowded;
        bool is_empty = !node->has_value && node->children->len == 0;
        if (!request && is_empty && list_below_null(listing, path))
            continue;
        bool needs_request = inside_field || is_others_record(listing, node);
        if (request || (!needs_request && (is_whole || is_empty || node->has_value)))
            add_field(listing, path, (FieldSource){0, node, listing->record, is_whole});
        list_children(listing, node, needs_request || is_whole);
    }
}

/* In XML a record may have text as well as attributes; in JSON the records may all be scalars. */
static void list_own_value(const Listing *listing, bool is_markup)
{
    TreeNode *record = listing->record;
    const PathRequest *request = find_request(listing->options, OWN_VALUE);
    if (request || (record->has_value && (is_markup || record->children->len == 0)))
        add_field(listing, request ? OWN_VALUE : record->name,
                  (FieldSource){0, record, record, request && request->takes_nested});
}

static void list_enclosing(const Listing *listing, const PathRequest *request)
{
    const char *path = request->path;
    TreeNode *scope = listing->record;
    for (; scope && path_is_enclosing(path); path += strlen("../"))
        scope = scope->parent;
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    TreeNode *node = scope;
    for (char **step = steps; node && *step; step++) {
        g_autofree char *attribute = g_strconcat("@", *step, NULL);
        TreeNode *child = node_find_name(node, *step);
        node = child ? child : node_find_name(node, attribute);
    }
    listing->list->lacks_enclosing |= !node;
    if (!node || node_contains(node, listing->record) || node_contains(listing->record, node))
        return;
    listing->list->has_enclosing = true;
    add_field(listing, request->path, (FieldSource){0, node, scope, request->takes_nested});
}

static bool is_first_request(const ReadOptions *options, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (g_str_equal(options->paths[i].path, options->paths[index].path))
            return false;
    return true;
}

static bool list_record(const Walker *walker, const Listing *listing, GError **error)
{
    const ReadOptions *options = walker->options;
    GPtrArray *header = listing->list->header;
    guint first = header->len;
    list_own_value(listing, walker->syntax->is_markup);
    list_children(listing, listing->record, false);
    for (size_t i = 0; i < options->name_count; i++)
        if (path_is_enclosing(options->paths[i].path) && is_first_request(options, i))
            list_enclosing(listing, &options->paths[i]);
    for (guint i = first; i < header->len; i++)
        g_hash_table_insert(listing->earlier, header->pdata[i], GSIZE_TO_POINTER(i + 1));

    bool crowded = listing->record->is_crowded;
    return (!crowded && header->len <= MAX_FIELDS) ||
           error_fail(
               error, FAILURE_TOO_LARGE,
               "the records have more than %d different %s: see that `records` names the rows",
               crowded ? TREE_MAX_CHILDREN : MAX_FIELDS, crowded ? "keys" : "paths");
}

FieldList *field_list_new(const Walker *walker, GError **error)
{
    GPtrArray *records = records_find(walker, error);
    if (!records)
        return NULL;
    g_autoptr(FieldList) list = g_new0(FieldList, 1);
    list->records = records;
    list->sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    list->header = g_ptr_array_sized_new(1);
    g_ptr_array_set_free_func(list->header, g_free);
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) others =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (const Dialect *const *other = walker->options->dialect->others; other && *other; other++)
        if ((*other)->records)
            g_ptr_array_add(others, records_at(walker, (*other)->records));
    for (guint i = 0; i < records->len; i++) {
        Listing listing = {walker->options,   list,
                           earlier,           others,
                           records->pdata[i], g_array_new(FALSE, FALSE, sizeof(FieldSource))};
        g_ptr_array_add(list->sources, listing.sources);
        if (!list_record(walker, &listing, error))
            return NULL;
    }
    return g_steal_pointer(&list);
}

void field_list_mark(const FieldList *list)
{
    for (guint i = 0; i < list->records->len; i++) {
        TreeNode *record = list->records->pdata[i];
        record->is_record = record->pauses = true;
        const GArray *sources = list->sources->pdata[i];
        for (guint j = 0; j < sources->len; j++) {
            const FieldSource *source = &g_array_index(sources, FieldSource, j);
            source->node->is_kept = true;
            source->node->is_whole |= source->is_whole;
        }
    }
}

bool field_list_equal(const FieldList *a, const FieldList *b)
{
    bool equal = a->records->len == b->records->len && a->header->len == b->header->len;
    for (guint i = 0; equal && i < a->records->len; i++) {
        const GArray *ours = a->sources->pdata[i];
        const GArray *theirs = b->sources->pdata[i];
        equal = a->records->pdata[i] == b->records->pdata[i] && ours->len == theirs->len;
        for (guint j = 0; equal && j < ours->len; j++)
            equal = g_array_index(ours, FieldSource, j).node ==
                    g_array_index(theirs, FieldSource, j).node;
    }
    return equal;
}
