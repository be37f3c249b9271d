#include "cli/table_feed.h"

#include "cli/proposal.h"

#include "admin/named_table.h"
#include "input/content.h"

#include <stdio.h>

typedef Inference *Inferrer(const Input *input, const Feed *feed, GError **error);

static Inference *read_sample(const TableRequest *request, Inferrer *infer, GError **error)
{
    const Delivery *sample = request->sample;
    g_auto(Content) content = content_of(request->feed, sample->fd, sample->size, sample->name, -1);
    Inference *inference = content_open(&content, request->feed, error)
                               ? infer(&content.input, request->feed, error)
                               : NULL;
    if (!inference)
        g_prefix_error(error, "%s: ", sample->name);
    return inference;
}

static Proposal proposal_for(const TableRequest *request, const Inference *inference)
{
    return (Proposal){request->sample->name, NULL, request->settings, request->feed, inference};
}

static bool create(Db *db, const TableRequest *request, const NamedTable *table,
                   SettingList *settings, GError **error)
{
    g_autoptr(Inference) inference = read_sample(request, infer_from_sample, error);
    if (!inference)
        return false;
    Proposal proposal = proposal_for(request, inference);
    g_autoptr(GString) sql = g_string_new(NULL);
    proposal_write_table(&proposal, table->sql_name, sql);
    proposal_add_settings(&proposal, settings);
    if (!named_table_create(db, table, sql->str, error))
        return false;
    (void)fputs(sql->str, stdout);
    return true;
}

/* A table that `init` or --create made takes later files as it took the first. If this one cannot
 * be read, the load will say why. */
static void follow_init(const TableRequest *request, const NamedTable *table, SettingList *settings)
{
    g_autoptr(Inference) inference =
        named_table_has_file_id(table) ? read_sample(request, infer_from_header, NULL) : NULL;
    Proposal proposal = proposal_for(request, inference);
    if (inference && named_table_narrow(table, inference))
        proposal_add_settings(&proposal, settings);
}

static bool add_table(Db *db, const TableRequest *request, const NamedTable *table,
                      SettingList *settings, GError **error)
{
    setting_list_set_text(settings, "--table", "table", table->sql_name);
    if (table->exists) {
        follow_init(request, table, settings);
        return true;
    }
    return request->create
               ? create(db, request, table, settings, error)
               : error_set(error, FAULT_SETUP,
                           "there is no table %s. Add --create to have it made from the file",
                           table->sql_name);
}

Config *table_feed_prepare(Db *db, const TableRequest *request, GError **error)
{
    g_auto(NamedTable) table = {0};
    g_autoptr(SettingList) settings = setting_list_new();
    setting_list_set_all(settings, request->settings);
    if (!named_table_find(db, request->table, &table, error) ||
        (!request->feed->lists_tables && !add_table(db, request, &table, settings, error)))
        return NULL;
    return config_from_settings(settings,
                                setting_list_get(settings, "name") ? NULL : table.feed_name, error);
}
