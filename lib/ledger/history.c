#include "ledger/history.h"

#include "db/arrays.h"
#include "ledger/schema.h"
#include "ledger/sql.h"
#include "ledger/status.h"

#include <inttypes.h>

static Counts counts_of(const Rows *rows, size_t row)
{
    return (Counts){rows_int(rows, row, "rows_read"),      rows_int(rows, row, "rows_loaded"),
                    rows_int(rows, row, "rows_duplicate"), rows_int(rows, row, "rows_rejected"),
                    rows_int(rows, row, "rows_skipped"),   rows_int(rows, row, "rows_deleted")};
}

static Outcome *outcome_of(const Rows *rows, size_t row)
{
    Outcome *outcome =
        outcome_new(rows_text(rows, row, "feed"), NULL, rows_text(rows, row, "file_path"));
    outcome->id = rows_int(rows, row, "id");
    status_from_name(rows_text(rows, row, "status"), &outcome->status);
    outcome->file_name = status_original(rows, row, "file_name", "name_bytes");
    outcome->archive_path = status_original(rows, row, "archive_path", "archive_bytes");
    outcome->size_bytes = rows_int(rows, row, "size_bytes");
    g_strlcpy(outcome->sha256, rows_text(rows, row, "sha256"), sizeof outcome->sha256);
    outcome->rows = counts_of(rows, row);
    outcome->failure = failure_from_name(rows_text(rows, row, "failure_code"));
    outcome->duplicate_of = rows_int(rows, row, "duplicate_of");
    outcome->reason = g_strdup(rows_text(rows, row, "reason"));
    outcome->notes = g_strdup(rows_text(rows, row, "notes"));
    const char *endings = rows_text(rows, row, "rejects_endings");
    outcome->rejects_endings = endings ? g_strsplit(endings, ",", -1) : NULL;
    outcome->started_usec = rows_int(rows, row, "started_usec");
    outcome->finished_usec = rows_int(rows, row, "finished_usec");
    return outcome;
}

static char *like_pattern(const char *glob)
{
    static const char *const SPELLINGS[][2] = {
        {"\\", "\\\\"}, {"%", "\\%"}, {"_", "\\_"}, {"*", "%"}, {"?", "_"},
    };
    g_autofree char *stored = text_escape(text_of(glob), ESCAPE_INVALID);
    GString *pattern = g_string_new(stored);
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        g_string_replace(pattern, SPELLINGS[i][0], SPELLINGS[i][1], 0);
    return g_string_free(pattern, FALSE);
}

static char *statement_for(const HistoryFilter *filter)
{
    const char *candidates = SQL_HISTORY_BY_FEED;
    if (filter->id || filter->claim_id || (filter->name_glob && !filter->since_usec))
        candidates = SQL_HISTORY_BY_ID;
    else if (filter->name_key)
        candidates = SQL_HISTORY_BY_NAME;
    GString *sql = g_string_new(SQL_HISTORY);
    g_string_replace(sql, "{candidates}", candidates, 1);
    return g_string_free(sql, FALSE);
}

GPtrArray *history_list(Db *db, const HistoryFilter *filter, GError **error)
{
    g_autofree char *sql = statement_for(filter);
    g_autofree char *pattern = filter->name_glob ? like_pattern(filter->name_glob) : NULL;
    g_autoptr(Rows) rows =
        db_query(db, sql,
                 PARAMS(PARAM_INT(filter->id), filter->claim_id, filter->feed, filter->status,
                        pattern, PARAM_INT(filter->since_usec), PARAM_INT(filter->until_usec),
                        PARAM_INT(filter->limit), filter->name_key),
                 error);
    if (!rows)
        return NULL;

    GPtrArray *outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free);
    for (size_t row = 0; row < rows_count(rows); row++)
        g_ptr_array_add(outcomes, outcome_of(rows, row));
    return outcomes;
}

Outcome *history_get(Db *db, int64_t id, GError **error)
{
    int64_t version = 0;
    g_autoptr(GPtrArray) found = NULL;
    if (!schema_check(db, &version, error) ||
        (version > 0 && !(found = history_list(db, &(HistoryFilter){.id = id}, error))))
        return NULL;
    if (found && found->len)
        return g_ptr_array_steal_index(found, 0);
    error_set(error, FAULT_REFUSED, "there is no file %" PRId64 "; `pgchute history` lists the ids",
              id);
    return NULL;
}

bool history_find_move(Db *db, const char *feed, int64_t *id, char **former_path, GError **error)
{
    g_autoptr(Rows) rows = db_query_often(db, SQL_FIND_MOVE, PARAMS(feed, PARAM_INT(*id)), error);
    bool found = rows && rows_count(rows) > 0;
    *id = found ? rows_int(rows, 0, "id") : 0;
    *former_path = found ? status_decode(rows_text(rows, 0, "former_path")) : NULL;
    return rows != NULL;
}

bool history_find_holder(Db *db, const char *path, int64_t except_id, int64_t since_usec,
                         int64_t *id, GError **error)
{
    if (!db_connect(db, error))
        return false;
    g_autoptr(Arrays) paths = arrays_new(db, 1);
    arrays_add_text(paths, path);
    g_autoptr(Rows) rows = db_query(
        db, SQL_FIND_HOLDER,
        PARAMS(arrays_finish(paths).values[0], PARAM_INT(except_id), PARAM_INT(since_usec)), error);
    *id = rows ? rows_int(rows, 0, "id") : 0;
    return rows != NULL;
}

bool history_read_problems(Db *db, Outcome *outcome, int64_t limit, GError **error)
{
    g_autoptr(Rows) rows =
        db_query(db, SQL_PROBLEMS, PARAMS(PARAM_INT(outcome->id), PARAM_INT(limit)), error);
    for (size_t row = 0; rows && row < rows_count(rows); row++) {
        Problem problem = {
            .target = (size_t)rows_int(rows, row, "table_number") - 1,
            .table = rows_text(rows, row, "table_name"),
            .ordinal = rows_int(rows, row, "ordinal"),
            .line = rows_int(rows, row, "line"),
            .place = rows_text(rows, row, "place"),
            .column = rows_text(rows, row, "column_name"),
            .reason = rows_text(rows, row, "reason"),
            .raw = rows_text(rows, row, "raw"),
        };
        g_ptr_array_add(outcome->problems, problem_copy(&problem));
    }
    return rows != NULL;
}

bool history_read_tables(Db *db, Outcome *outcome, GError **error)
{
    int64_t version = 0;
    if (!schema_check(db, &version, error))
        return false;
    if (version < 2)
        return true;

    g_autoptr(Rows) rows = db_query(db, SQL_TABLES, PARAMS(PARAM_INT(outcome->id)), error);
    for (size_t row = 0; rows && row < rows_count(rows); row++)
        outcome_add_table(outcome, rows_text(rows, row, "table_name"))->rows = counts_of(rows, row);
    return rows != NULL;
}

bool history_summarize(Db *db, const char *const *feeds, size_t count, int64_t since_usec,
                       FeedSummary *summaries, GError **error)
{
    /* Outside our transactions, the server may spend longer compiling this than running it. */
    if (!db_begin(db, error))
        return false;

    g_autoptr(Arrays) names = arrays_new(db, 1);
    for (size_t i = 0; i < count; i++)
        arrays_add_text(names, feeds[i]);
    g_autoptr(Rows) rows = db_query(
        db, SQL_SUMMARY, PARAMS(arrays_finish(names).values[0], PARAM_INT(since_usec)), error);
    db_rollback(db);

    for (size_t i = 0; rows && i < count; i++) {
        summaries[i].last_load_usec = rows_int(rows, i, "last_load_usec");
        summaries[i].rows_loaded = rows_int(rows, i, "rows_loaded");
        summaries[i].rows_rejected = rows_int(rows, i, "rows_rejected");
        for (Status status = STATUS_LOADED; status < STATUS_COUNT; status++)
            summaries[i].files[status] = rows_int(rows, i, status_name(status));
    }
    return rows != NULL;
}
