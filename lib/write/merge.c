/*
 * Another session may be writing the same keys. Without an arbiter, writer_lock has kept it out.
 * With one, the first attempt inserts plainly, which is faster. If it loses a race the index
 * refuses it, and the bisecting attempt that follows has ON CONFLICT settle each.
 */
#include "write/merge.h"

#include "value/types.h"
#include "write/sql.h"
#include "write/stage.h"
#include "write/statement.h"

#include <inttypes.h>

/* Each leaves out of an INSERT the staged rows that must not be inserted. A FULL JOIN cannot be a
 * nested loop, which the planner would choose if it took the updated rows for few. */
static const char ALL_ROWS[] = "WHERE true";
static const char UNLESS_STORED[] =
    "LEFT JOIN {stored_rows} AS t ON {same_key} WHERE {key_missing}";
static const char UNLESS_UPDATED[] =
    "FULL JOIN updated AS u ON u.line = s.line WHERE u.line IS NULL";
static const char UNLESS_MATCHED[] =
    "LEFT JOIN {matched_rows} AS m ON m.line = s.line WHERE m.line IS NULL";

static const char *insert_order(const Writer *writer, const char *unless)
{
    /* The sort by key also finishes every look at the table before the first row goes in. */
    if (writer->plan->key_count && unless != ALL_ROWS)
        return "ORDER BY {key: s.v$n}";

    /* Defaults and triggers can number the rows, and the stage does not keep them in order. */
    const Table *table = writer->table;
    bool shows =
        writer->plan->count < table->column_count || table->has_triggers || table->may_withhold;
    if (!shows)
        return "";
    return writer->plan->key_count ? "ORDER BY {key: s.v$n}" : "ORDER BY s.line";
}

static const char *on_conflict(const Writer *writer)
{
    /* A trigger that skips an update leaves the row to the INSERT, so there conflicts are no
     * news. */
    if (!writer->has_arbiter || (writer->bisection == BISECT_OFF && !writer->table->may_withhold))
        return "";
    if (!target_rules(writer->mapping->target)->updates || !writer_uses(writer, USE_UPDATED))
        return "ON CONFLICT ({key: $column}) DO NOTHING";
    return "ON CONFLICT ({key: $column}) DO UPDATE SET {updated: $column = excluded.$column}";
}

static char *insert_sql(const Writer *writer, const char *unless)
{
    g_autofree char *template = g_strjoin(" ", SQL_INSERT, unless, "AND s.deletes IS NOT TRUE",
                                          insert_order(writer, unless), on_conflict(writer), NULL);
    return STATEMENT(writer, template);
}

/* Whether `replace` gives the column of a row that it updates the value that a new row would
 * get. */
static bool is_reset(const Writer *writer, const Column *column)
{
    char *const name[] = {(char *)column->name, NULL};
    for (guint i = 0; i < writer->unique_keys->len; i++) {
        const UniqueKey *key = writer->unique_keys->pdata[i];
        if ((key->from_others || key->from_itself) &&
            g_strv_contains((const char *const *)key->columns, column->name))
            return false;
    }
    /* Through a view, DEFAULT would not reach the default of the table beneath. */
    return !writer_fills(writer, name) && !column->is_field && !column->generated &&
           !column->identity && !(writer->table->is_view && column->has_default);
}

char *merge_assignments(const Writer *writer)
{
    g_autofree char *values = STATEMENT(writer, "{updated: $column = s.v$n}");
    GString *set = g_string_new(values);
    for (size_t i = 0; writer->updates_in_place && i < writer->table->column_count; i++)
        if (is_reset(writer, &writer->table->columns[i]))
            g_string_append_printf(set, "%s%s = DEFAULT", set->len ? ", " : "",
                                   writer->table->columns[i].quoted);
    return g_string_free(set, set->len == 0);
}

/* NULL if there is nothing to set. */
static char *update_sql(const Writer *writer)
{
    g_autofree char *set = merge_assignments(writer);
    const char *template = writer->updates_in_place ? SQL_UPDATE_MATCHED : SQL_UPDATE;
    return set ? STATEMENT(writer, template, "set", set) : NULL;
}

static bool insert_rows(Writer *writer, const char *unless, int64_t *inserted, GError **error)
{
    /* Without RETURNING, Citus inserts by COPY, which loses the code of a worker's error. */
    const Table *table = writer->table;
    bool avoids_copy =
        table->is_distributed && (writer->bisection != BISECT_OFF || table->needs_insert);
    g_autofree char *insert = insert_sql(writer, unless);
    return writer_execute(writer, g_strconcat(insert, avoids_copy ? " RETURNING 1" : NULL, NULL),
                          inserted, error);
}

static bool insert_unstored(Writer *writer, int64_t *inserted, GError **error)
{
    if (!writer->table->has_rules)
        return insert_rows(writer, UNLESS_STORED, inserted, error);

    /* A rule runs the INSERT's query again, by when the table has every key. */
    return writer_execute(writer, STATEMENT(writer, SQL_CREATE_MATCHED), NULL, error) &&
           writer_execute(writer, STATEMENT(writer, SQL_MATCH_STAGED), NULL, error) &&
           insert_rows(writer, UNLESS_MATCHED, inserted, error);
}

static bool merge_append(Writer *writer, RowCounts *counts, GError **error)
{
    const Stage *stage = &writer->stage;
    int64_t inserted = 0;
    if (!insert_rows(writer, ALL_ROWS, &inserted, error))
        return false;
    counts->loaded += inserted;
    *(writer->table->may_withhold ? &counts->withheld : &counts->skipped) +=
        stage->count - inserted;
    return true;
}

/* A row that would delete its key finds none. */
static bool merge_new_keys(Writer *writer, RowCounts *counts, GError **error)
{
    int64_t inserted = 0;
    if (!insert_rows(writer, ALL_ROWS, &inserted, error))
        return false;
    counts->loaded += inserted;
    counts->inserted += inserted;
    counts->duplicate += writer->stage.count - inserted;
    return true;
}

typedef struct {
    int64_t rows; /* that pass `where` */
    int64_t keys;
    int64_t deleting; /* keys whose last row deletes */
} KeyCounts;

/* The zone that the expression names, or else the feed's; or NULL. */
static char *zone_of_sql(const Target *target, const char *sql)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\bAT\\s+TIME\\s+ZONE\\s+'(\\w+/[\\w/-]+)'", sql,
                                               G_REGEX_CASELESS, 0);
    return g_strdup(parts[0] && parts[1] ? parts[1] : target->timezone);
}

/* mapping/clock_changes sees only the instants that are read, not those that `sql` builds. */
static bool check_built_time(Writer *writer, size_t source, GError **error)
{
    const Binding *binding = writer->plan->sources[source].binding;
    if (!binding->settings->sql || binding->column->type.oid != OID_TIMESTAMPTZ ||
        binding->type->oid == OID_TIMESTAMPTZ)
        return true;
    g_autofree char *zone = zone_of_sql(writer->mapping->target, binding->settings->sql);
    g_autofree char *time = g_strdup_printf("v%zu", source);
    g_autofree char *sql = STATEMENT(writer, SQL_FIND_CLOCK_CHANGE_KEY, "time", time);
    g_autoptr(Rows) found = db_query(writer->db, sql, PARAMS(zone), error);
    return found &&
           (rows_count(found) == 0 ||
            error_fail(error, FAILURE_AMBIGUOUS_VALUE,
                       "line %" PRId64 ", column \"%s\": its `sql` gives a time where the clocks "
                       "change, and the key of an earlier row that may mean another time. Have "
                       "the date and the time sent in one field, or set timezone to a zone "
                       "without daylight saving, such as \"UTC\"",
                       place_line(rows_int(found, 0, "line")), binding->column->name));
}

static bool count_keys(Writer *writer, KeyCounts *found, RowCounts *counts, GError **error)
{
    Stage *stage = &writer->stage;
    g_autofree char *keys =
        STATEMENT(writer, stage->repeats ? SQL_GROUP_KEYS : "SELECT *, 1 AS n FROM {rows} AS s");
    g_autoptr(Rows) result =
        writer_query(writer, STATEMENT(writer, SQL_COUNT_KEYS, "keys", keys), error);
    if (!result)
        return false;
    *found = (KeyCounts){rows_int(result, 0, "rows"), rows_int(result, 0, "keys"),
                         rows_int(result, 0, "deleting")};
    counts->skipped += stage->count - found->rows;
    stage->repeats = found->keys < found->rows;
    for (size_t i = 0; stage->repeats && i < writer->plan->key_count; i++)
        if (!check_built_time(writer, i, error))
            return false;
    return rows_int(result, 0, "incomplete") == 0 ||
           error_fail(error, FAILURE_BAD_ROWS, "there is no value, and a key cannot be NULL");
}

static bool merge_unique(Writer *writer, KnownKeys known, RowCounts *counts, GError **error)
{
    KeyCounts found = {.rows = writer->stage.count};
    int64_t inserted = 0;
    if ((writer->plan->server_keys && !count_keys(writer, &found, counts, error)) ||
        (known != KEYS_ALL_STORED && !insert_unstored(writer, &inserted, error)))
        return false;

    int64_t dropped = found.rows - inserted;
    if (dropped && writer_uses(writer, USE_COMPARED)) {
        g_autoptr(Rows) rows = writer_query(writer, STATEMENT(writer, SQL_COUNT_DIFFERING), error);
        if (!rows)
            return false;
        row_counts_add_differing(counts, MIN(dropped, rows_int(rows, 0, "count")),
                                 rows_int(rows, 0, "line"));
    }
    counts->loaded += inserted;
    counts->duplicate += dropped;
    return true;
}

/* Which rows the INSERT that follows an UPDATE leaves out. */
static const char *unless_present(const Writer *writer)
{
    if (writer->updates_in_place)
        return UNLESS_MATCHED;

    /* The table may have changed while the UPDATE waited for a row. But a file that lacks columns
     * cannot even offer a row to ON CONFLICT. */
    return writer->has_arbiter && !writer->plan->lacking ? UNLESS_UPDATED : UNLESS_STORED;
}

/* In one statement, rows can refer to each other whether they are new or not. Rules allow none. */
static bool update_and_insert(Writer *writer, const char *update, int64_t *updated,
                              int64_t *inserted, GError **error)
{
    if (!update || writer->table->has_rules || writer->table->is_view)
        return (!update || writer_execute(writer, g_strdup(update), updated, error)) &&
               (writer->updates_in_place ? insert_rows(writer, UNLESS_MATCHED, inserted, error)
                                         : insert_unstored(writer, inserted, error));

    g_autofree char *insert = insert_sql(writer, unless_present(writer));
    g_autoptr(Rows) result = writer_query(
        writer, STATEMENT(writer, SQL_UPDATE_AND_INSERT, "update", update, "insert", insert),
        error);
    *updated = result ? rows_int(result, 0, "updated") : 0;
    *inserted = result ? rows_int(result, 0, "inserted") : 0;
    return result != NULL;
}

/* Writes `count` rows, of which the table may have any. */
static bool write_rows(Writer *writer, KnownKeys known, int64_t count, RowCounts *counts,
                       GError **error)
{
    bool may_withhold = writer->table->may_withhold;
    g_autofree char *update = update_sql(writer);
    int64_t updated = 0;
    int64_t inserted = 0;
    if (update && known == KEYS_ALL_STORED && !may_withhold
            ? !writer_execute(writer, g_strdup(update), &updated, error)
            : !update_and_insert(writer, update, &updated, &inserted, error))
        return false;

    int64_t written = update ? MIN(count, updated + inserted) : count;
    if (written < count && !may_withhold)
        return error_fail(error, FAILURE_DATABASE_REFUSED,
                          "another session, or ON DELETE CASCADE, has just deleted the row that "
                          "this one would update");
    counts->loaded += written;
    counts->inserted += inserted;
    counts->withheld += count - written;
    return true;
}

static bool merge_upsert(Writer *writer, KnownKeys known, RowCounts *counts, GError **error)
{
    KeyCounts found = {writer->stage.count, writer->stage.count, 0};
    int64_t deleted = 0;
    if (((writer->stage.repeats || writer->mapping->target->delete_when) &&
         !count_keys(writer, &found, counts, error)) ||
        (found.deleting && !writer_execute(writer, STATEMENT(writer, SQL_DELETE), &deleted, error)))
        return false;

    int64_t writing = found.keys - found.deleting;
    counts->deleted += deleted;
    counts->duplicate += found.rows - writing - MIN(deleted, found.deleting);
    return writing == 0 || write_rows(writer, known, writing, counts, error);
}

static bool merge(Writer *writer, KnownKeys known, RowCounts *counts, GError **error)
{
    Stage *stage = &writer->stage;
    const ModeRules *rules = target_rules(writer->mapping->target);
    if (writer->collects_keys)
        return stage_note_keys(writer, error);
    if (!stage_convert(writer, error))
        return false;

    counts->skipped += stage->sent - stage->count;
    stage->repeats = rules->keyed && known == KEYS_MAY_REPEAT;
    if (stage->count == 0)
        return true;
    if (writer->updates_in_place)
        return write_rows(writer, known, stage->count, counts, error);
    if (!rules->keyed)
        return merge_append(writer, counts, error);
    if (known == KEYS_ALL_NEW)
        return merge_new_keys(writer, counts, error);
    return rules->updates ? merge_upsert(writer, known, counts, error)
                          : merge_unique(writer, known, counts, error);
}

bool merge_stage(Writer *writer, KnownKeys known, RowCounts *counts, GError **error)
{
    GError *cause = NULL;
    return writer->stage.sent == 0 || merge(writer, known, counts, &cause) ||
           copy_stream_fail(&writer->stream, cause, error);
}

/* Under Citus, EXPLAIN can fail unheard on a worker. */
static bool rehearse(Writer *writer, char *sql, GError **error)
{
    g_autofree char *statement = sql;
    const char *template = writer->table->is_distributed
                               ? "PREPARE pgchute AS {statement}; DEALLOCATE pgchute"
                               : "EXPLAIN {statement}";
    return !statement ||
           writer_execute(writer, STATEMENT(writer, template, "statement", statement), NULL, error);
}

bool merge_rehearse(Writer *writer, GError **error)
{
    const ModeRules *rules = target_rules(writer->mapping->target);
    if (!stage_reset(writer, error))
        return false;
    writer->stage.repeats = rules->keyed;
    return rehearse(writer, insert_sql(writer, rules->keyed ? UNLESS_STORED : ALL_ROWS), error) &&
           (!rules->updates || rehearse(writer, update_sql(writer), error));
}
