#include "admin/table_feed.h"

#include "admin/sql.h"
#include "db/query.h"
#include "infer/proposal.h"
#include "input/content.h"
#include "ledger/schema.h"

/* The table of the request, which may not exist yet. */
typedef struct {
    bool exists;
    const char *sql_name;  /* qualified and quoted */
    const char *feed_name; /* the same for every spelling of the name */
    const Rows *columns;
} NamedTable;

static Rows *look_up(Db *db, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Rows *rows = db_query(db, SQL_FIND_TABLE, PARAMS(name), &cause);
    if (!rows)
        error_set(error, error_is(cause, FAULT_PASSING) ? FAULT_PASSING : FAULT_USAGE,
                  "--table: %s", cause->message);
    return rows;
}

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

/* Files that `load` put in an earlier table of that name become `undone`, since their rows are not
 * in this one. */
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
    bool created = schema_ensure(db, error) && db_begin(db, error) &&
                   db_execute(db, sql->str, error) &&
                   rows_discard(db_query(db, SQL_FORGET_LOADS, PARAMS(table->feed_name), error));
    if (!db_end(db, created, error)) {
        g_prefix_error(error, "cannot create %s: ", table->sql_name);
        return false;
    }
    g_string_append(request->created, sql->str);
    return true;
}

static bool has_column(const NamedTable *table, const char *pattern, bool only_plain_bigint)
{
    for (size_t row = 0; row < rows_count(table->columns); row++) {
        const char *name = rows_text(table->columns, row, "attname");
        if (name && g_pattern_match_simple(pattern, name) &&
            (!only_plain_bigint || rows_bool(table->columns, row, "plain_bigint")))
            return true;
    }
    return false;
}

/* A table that `init` or --create made takes later files as it took the first. If this one cannot
 * be read, the load will say why. */
static void follow_init(const TableRequest *request, const NamedTable *table, SettingList *settings)
{
    g_autoptr(Inference) inference =
        has_column(table, "*file_id*", true) ? read_sample(request, infer_from_header, NULL) : NULL;
    if (!inference || !has_column(table, inference->file_id_name, true))
        return;
    for (guint i = inference->columns->len; i-- > 0;)
        if (!has_column(table, ((InferredColumn *)inference->columns->pdata[i])->name, false))
            g_ptr_array_remove_index(inference->columns, i);
    Proposal proposal = proposal_for(request, inference);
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
    return request->created
               ? create(db, request, table, settings, error)
               : error_set(error, FAULT_SETUP,
                           "there is no table %s. Add --create to have it made from the file",
                           table->sql_name);
}

Config *table_feed_prepare(Db *db, const TableRequest *request, GError **error)
{
    g_autoptr(Rows) rows = db_connect(db, error) ? look_up(db, request->table, error) : NULL;
    if (!rows)
        return NULL;
    NamedTable table = {rows_bool(rows, 0, "exists"), rows_text(rows, 0, "sql_name"),
                        rows_text(rows, 0, "feed_name"), rows};
    g_autoptr(SettingList) settings = setting_list_new();
    setting_list_set_all(settings, request->settings);
    if (!request->feed->lists_tables && !add_table(db, request, &table, settings, error))
        return NULL;
    return config_from_settings(settings,
                                setting_list_get(settings, "name") ? NULL : table.feed_name, error);
}
