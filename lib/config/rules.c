#include "config/rules.h"

#include <string.h>

/* The setting's own line if it was written in the group, and else the group's. */
static const Node *blame(const Node *group, const char *name)
{
    const Node *member = config_setting_get_member(group, name);
    return member ? member : group;
}

static bool check_one_source(const ColumnSettings *column, const Node *group, GError **error)
{
    static const char *const SOURCES[] = {"from", "position",  "start",
                                          "meta", "from_name", "from_line"};
    const char *first = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(SOURCES); i++) {
        const Node *source = config_setting_get_member(group, SOURCES[i]);
        if (source && first)
            return node_fail(source, error, "column \"%s\" has two sources, %s and %s; keep one",
                             column->name, first, SOURCES[i]);
        if (source)
            first = SOURCES[i];
    }
    return true;
}

bool rules_check_column(const ColumnSettings *columns, size_t index, const Node *group,
                        GError **error)
{
    const ColumnSettings *column = &columns[index];
    if (!column->name)
        return node_fail(group, error, "an entry of %s",
                         column->is_field ? "fields needs name, by which SQL can refer to it"
                                          : "columns needs name, the table's column");
    if (!column->start != !column->width)
        return node_fail(group, error, "column \"%s\" needs both start and width", column->name);
    if (column->meta != META_NONE && column->format)
        return node_fail(blame(group, "format"), error,
                         "format means nothing with meta; use sql to change the value");
    for (size_t i = 0; i < index; i++)
        if (g_str_equal(columns[i].name, column->name))
            return node_fail(group, error, "column \"%s\" is listed twice", column->name);
    return check_one_source(column, group, error);
}

static bool check_sources(const Target *target, const Node *group, GError **error)
{
    const ColumnSettings *fixed = NULL;
    const ColumnSettings *delimited = NULL;
    for (size_t i = 0; i < target->column_count; i++) {
        const ColumnSettings *column = &target->columns[i];
        if (column->from && !target->dialect.header)
            return node_fail(blame(group, "columns"), error,
                             "column \"%s\" has from, but header = false; use position",
                             column->name);
        fixed = column->start ? column : fixed;
        delimited = column->position || column->from ? column : delimited;
    }
    if (fixed && delimited)
        return node_fail(blame(group, "columns"), error,
                         "column \"%s\" is of fixed width, so \"%s\" needs start and width too, "
                         "not %s",
                         fixed->name, delimited->name, delimited->from ? "from" : "position");
    if (!fixed && g_strcmp0(target->dialect.row_end, "") == 0)
        return node_fail(blame(group, "row_end"), error,
                         "row_end can be empty only where columns have start and width");
    const Node *delimiter = config_setting_get_member(group, "delimiter");
    return !fixed || !delimiter ||
           node_fail(delimiter, error, "delimiter means nothing with start and width");
}

static bool check_key(const Target *target, const Node *group, GError **error)
{
    if (target->key && !target_rules(target)->keyed)
        return node_fail(blame(group, "key"), error,
                         "key means nothing without mode = \"unique\" or \"upsert\"");
    for (const char *const *name = target->key; name && *name; name++)
        if (g_strv_contains(name + 1, *name))
            return node_fail(blame(group, "key"), error, "key lists \"%s\" twice", *name);
    return true;
}

static bool check_deleting(const Target *target, const Node *group, GError **error)
{
    if (target->delete_when && !target_rules(target)->updates)
        return node_fail(blame(group, "delete_when"), error,
                         "delete_when means nothing without mode = \"upsert\"");
    return !target->replace_by || target_rules(target)->deletes ||
           node_fail(blame(group, "replace_by"), error,
                     "replace_by means nothing without mode = \"replace\"");
}

/* As SQL reads a name, with the schema that an unqualified one most likely has. */
static char *canonical_table(const char *name)
{
    GString *plain = g_string_new(strchr(name, '.') ? "" : "public.");
    for (bool quoted = false; *name; name++)
        if (*name == '"')
            quoted = !quoted;
        else
            g_string_append_c(plain, quoted ? *name : g_ascii_tolower(*name));
    return g_string_free(plain, FALSE);
}

/* Both replace rows of one table, and no column tells whose a row is. */
static bool wipe_each_other(const Target *a, const Target *b)
{
    if (!target_rules(a)->deletes || !target_rules(b)->deletes)
        return false;
    g_autofree char *table = canonical_table(a->table);
    g_autofree char *other_table = canonical_table(b->table);
    if (!g_str_equal(table, other_table))
        return false;
    for (const char *const *ours = a->replace_by; ours && *ours; ours++)
        for (const char *const *theirs = b->replace_by; theirs && *theirs; theirs++)
            if (g_ascii_strcasecmp(*ours, *theirs) == 0)
                return false;
    return true;
}

static bool check_replacing(const Feed *feed, const Node *group, const Feed *other, GError **error)
{
    for (size_t i = 0; i < feed->target_count; i++)
        for (size_t j = 0; j < (feed == other ? i : other->target_count); j++) {
            if (!wipe_each_other(&feed->targets[i], &other->targets[j]))
                continue;
            g_autofree char *both =
                feed == other ? g_strdup("two entries of tables")
                              : g_strdup_printf("feeds \"%s\" and \"%s\"", other->name, feed->name);
            return node_fail(blame(group, "mode"), error,
                             "%s both replace %s, so each would delete the other's rows; give both "
                             "a replace_by with the column that tells their rows apart",
                             both, feed->targets[i].table);
        }
    return true;
}

static bool check_resend(const Feed *feed, const Node *group, GError **error)
{
    if (feed->resend == RESEND_REPLACE && !feed_rules(feed).accumulates)
        return node_fail(blame(group, "resend"), error,
                         "resend is for mode = \"append\"; other modes load a changed file anyway");
    if (feed->resend == RESEND_REPLACE && feed->dedupe == DEDUPE_NAME)
        return node_fail(blame(group, "resend"), error,
                         "resend means nothing with dedupe = \"name\", which takes every known "
                         "name for a duplicate");
    return true;
}

static bool check_marks(const Dialect *dialect, const Node *group, GError **error)
{
    const struct {
        const char *name;
        const char *text;
    } marks[] = {
        {"delimiter", dialect->delimiter},
        {"quote", dialect->quote},
        {"escape", dialect->escape},
        {"row_end", dialect->row_end},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (!marks[i].text || !*marks[i].text)
            continue;
        const Node *node = blame(group, marks[i].name);
        if (!dialect->row_end && strpbrk(marks[i].text, "\r\n"))
            return node_fail(node, error, "%s holds a line end, so row_end must be set",
                             marks[i].name);
        for (size_t j = 0; j < i; j++)
            if (g_strcmp0(marks[i].text, marks[j].text) == 0)
                return node_fail(node == group ? blame(group, marks[j].name) : node, error,
                                 "%s and %s must differ", marks[j].name, marks[i].name);
    }
    return true;
}

static bool check_opening(const Feed *feed, const Node *group, GError **error)
{
    const Node *passphrase = config_setting_get_member(group, "passphrase_file");
    if (passphrase && feed->passphrase_file && !feed->decrypt_key)
        return node_fail(passphrase, error,
                         "passphrase_file means nothing without decrypt_key, whose passphrase it "
                         "holds");
    return feed->convert_timeout_usec > 0 ||
           node_fail(blame(group, "convert_timeout"), error, "convert_timeout cannot be zero");
}

/* An archive may lie below `incoming`, since scans pass over it, but cannot be that folder. */
static bool check_archives(const Feed *owner, const Feed *watcher, const Node *group,
                           GError **error)
{
    const char *const names[] = {"processed", "rejected", "failed"};
    const char *const folders[] = {owner->processed, owner->rejected, owner->failed};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(watcher->incoming, folders[i]))
            return node_fail(blame(group, names[i]), error,
                             "%s of feed \"%s\", %s, is the incoming folder of feed \"%s\"; "
                             "archived files would be picked up again",
                             names[i], owner->name, folders[i], watcher->name);
    return true;
}

bool rules_check_target(const Target *target, const Node *group, GError **error)
{
    return check_key(target, group, error) && check_deleting(target, group, error) &&
           check_marks(&target->dialect, group, error) && check_sources(target, group, error);
}

bool rules_check_feed(const Feed *feed, const Node *group, GError **error)
{
    return check_resend(feed, group, error) && check_replacing(feed, group, feed, error) &&
           check_opening(feed, group, error) && check_archives(feed, feed, group, error);
}

bool rules_check_pair(const Feed *feed, const Node *group, const Feed *earlier,
                      const Node *earlier_group, GError **error)
{
    /* Names become folder names, and some filesystems ignore letter case. */
    if (g_ascii_strcasecmp(feed->name, earlier->name) == 0) {
        g_autofree char *place = node_place(earlier_group);
        return node_fail(blame(group, "name"), error, "there is already a feed \"%s\", at %s",
                         earlier->name, place);
    }
    return check_replacing(feed, group, earlier, error) &&
           check_archives(feed, earlier, group, error) &&
           check_archives(earlier, feed, earlier_group, error);
}
