#include "config/feeds.h"

#include "base/name.h"
#include "config/rules.h"

FeedList feed_list_new(Arena *arena, const char *base)
{
    return (FeedList){arena, base, SETTINGS_DEFAULT_FEED, g_array_new(FALSE, FALSE, sizeof(Feed)),
                      g_ptr_array_new()};
}

void feed_list_clear(FeedList *list)
{
    g_array_unref(list->feeds);
    g_ptr_array_unref(list->groups);
}

bool feed_list_set_defaults(FeedList *list, const Node *root, GError **error)
{
    const Node *group = config_setting_get_member(root, "defaults");
    if (!group)
        return true;
    if (!config_setting_is_group(group))
        return node_fail(group, error, "defaults must be a group, as in { settle = \"5s\"; }");
    const Node *name = config_setting_get_member(group, "name");
    if (name)
        return node_fail(name, error, "name cannot have a default; each feed needs its own");
    const Node *tables = config_setting_get_member(group, "tables");
    if (tables)
        return node_fail(tables, error, "tables cannot have a default; put it in the feed");
    return settings_apply(SCOPE_FEED, group, &list->defaults, list->arena, list->base, error);
}

static bool check_required(const FeedDraft *draft, const Node *group, GError **error)
{
    const Feed *feed = &draft->feed;
    if (!feed->name)
        return node_fail(group, error, "this feed needs a name");
    const Node *tables = config_setting_get_member(group, "tables");
    if (tables && config_setting_get_member(group, "table"))
        return node_fail(tables, error, "feed \"%s\" has both table and tables; keep one",
                         feed->name);
    if (!feed->folder || !(tables || draft->target.table))
        return node_fail(group, error, "feed \"%s\" needs a %s", feed->name,
                         feed->folder ? "table" : "folder");
    return true;
}

static void place_folder(Arena *arena, const char **path, const char *parent, const char *name)
{
    if (!*path)
        *path = arena_keep(arena, g_build_filename(parent, name, NULL));
}

/* A default is for the feeds that can use it. */
static void drop_unusable_defaults(Feed *feed, const Node *group)
{
    bool has_conflicts = feed_rules(feed).accumulates && feed->dedupe != DEDUPE_NAME;
    if (!has_conflicts && !config_setting_get_member(group, "resend"))
        feed->resend = RESEND_REJECT;
}

static Target complete_target(Target target, const Node *group)
{
    if (!target_rules(&target)->keyed && !config_setting_get_member(group, "key"))
        target.key = NULL;
    if (!target_rules(&target)->updates && !config_setting_get_member(group, "delete_when"))
        target.delete_when = NULL;
    if (!target_rules(&target)->deletes && !config_setting_get_member(group, "replace_by"))
        target.replace_by = NULL;
    for (size_t i = 0; i < target.column_count; i++)
        if (target.columns[i].start)
            target.dialect.delimiter = NULL;
    if (g_strcmp0(target.dialect.escape, target.dialect.quote) == 0)
        target.dialect.escape = NULL;
    return target;
}

static bool read_table_group(const FeedList *list, FeedDraft draft, const Node *group,
                             Target *target, GError **error)
{
    if (!config_setting_get_member(group, "table"))
        return node_fail(group, error, "an entry of tables needs a table");
    if (!settings_apply(SCOPE_TABLE, group, &draft, list->arena, list->base, error))
        return false;
    *target = complete_target(draft.target, group);
    return rules_check_target(target, group, error);
}

/* A line, a member or a rejects file that one table does not take may be another's. */
static void link_dialects(Target *targets, size_t count, Arena *arena)
{
    g_autofree const char **tables = g_new(const char *, count);
    for (size_t i = 0; count > 1 && i < count; i++) {
        tables[i] = targets[i].table;
        targets[i].dialect.table_tag = arena_keep(arena, name_table_tag(tables, i));
        const Dialect **others = arena_keep(arena, g_new0(const Dialect *, count));
        targets[i].dialect.others = others;
        for (size_t other = 0; other < count; other++)
            if (other != i)
                *others++ = &targets[other].dialect;
    }
}

static bool nodes_equal(const Node *a, const Node *b)
{
    if (!b || config_setting_type(a) != config_setting_type(b) ||
        config_setting_length(a) != config_setting_length(b) ||
        g_strcmp0(config_setting_name(a), config_setting_name(b)) != 0)
        return false;
    for (unsigned i = 0; i < (unsigned)config_setting_length(a); i++)
        if (!nodes_equal(config_setting_get_elem(a, i), config_setting_get_elem(b, i)))
            return false;
    return g_strcmp0(config_setting_get_string(a), config_setting_get_string(b)) == 0 &&
           config_setting_get_int64(a) == config_setting_get_int64(b) &&
           config_setting_get_bool(a) == config_setting_get_bool(b);
}

/* Whether `other` has each setting of the group that bears on how rows are read. */
static bool shares_reading(const Node *group, const Node *other)
{
    static const char *const WRITING[] = {"table",       "optional",   "mode",       "key", "where",
                                          "delete_when", "replace_by", "max_shrink", NULL};
    const Node *node = NULL;
    for (unsigned i = 0; (node = config_setting_get_elem(group, i)); i++)
        if (!g_strv_contains(WRITING, node_name(node)) &&
            !nodes_equal(node, config_setting_get_member(other, node_name(node))))
            return false;
    return true;
}

static bool reads_like_previous(const Node *tables, unsigned index)
{
    const Node *group = config_setting_get_elem(tables, index);
    const Node *previous = index ? config_setting_get_elem(tables, index - 1) : NULL;
    return previous && shares_reading(group, previous) && shares_reading(previous, group);
}

/* Each group of `tables` starts from the feed's settings. Without it, the feed is the only
 * group. */
static bool read_targets(const FeedList *list, FeedDraft *draft, const Node *group, GError **error)
{
    Feed *feed = &draft->feed;
    const Node *tables = config_setting_get_member(group, "tables");
    if (tables && !settings_expect_groups(tables, error))
        return false;
    feed->lists_tables = tables != NULL;
    feed->target_count = tables ? (size_t)config_setting_length(tables) : 1;
    if (feed->target_count == 0)
        return node_fail(tables, error, "tables cannot be an empty list");

    Target *targets = arena_keep(list->arena, g_new(Target, feed->target_count));
    feed->targets = targets;
    if (!tables) {
        *targets = complete_target(draft->target, group);
        return rules_check_target(targets, group, error);
    }
    for (unsigned i = 0; i < feed->target_count; i++) {
        if (!read_table_group(list, *draft, config_setting_get_elem(tables, i), &targets[i], error))
            return false;
        targets[i].reads_like_previous = reads_like_previous(tables, i);
    }
    link_dialects(targets, feed->target_count, list->arena);
    return true;
}

static void complete_feed(Feed *feed, const Node *group, Arena *arena)
{
    place_folder(arena, &feed->incoming, feed->folder, "incoming");
    place_folder(arena, &feed->processed, feed->folder, "processed");
    place_folder(arena, &feed->rejected, feed->folder, "rejected");
    place_folder(arena, &feed->failed, feed->folder, "failed");
    drop_unusable_defaults(feed, group);
}

static bool add_feed(FeedList *list, Node *group, GError **error)
{
    FeedDraft draft = list->defaults;
    if (!settings_apply(SCOPE_FEED, group, &draft, list->arena, list->base, error) ||
        !check_required(&draft, group, error) || !read_targets(list, &draft, group, error))
        return false;
    Feed feed = draft.feed;
    complete_feed(&feed, group, list->arena);
    if (!rules_check_feed(&feed, group, error))
        return false;
    for (unsigned i = 0; i < list->feeds->len; i++)
        if (!rules_check_pair(&feed, group, &g_array_index(list->feeds, Feed, i),
                              list->groups->pdata[i], error))
            return false;
    g_array_append_val(list->feeds, feed);
    g_ptr_array_add(list->groups, group);
    return true;
}

bool feed_list_add(FeedList *list, const Node *root, GError **error)
{
    const Node *feeds = config_setting_get_member(root, "feeds");
    if (!feeds)
        return true;
    if (!settings_expect_groups(feeds, error))
        return false;
    Node *group = NULL;
    for (unsigned i = 0; (group = config_setting_get_elem(feeds, i)); i++)
        if (!add_feed(list, group, error))
            return false;
    return true;
}
