#include "outcome_json.h"

static json_t *count_or_null(int64_t count)
{
    return count < 0 ? json_null() : json_integer(count);
}

json_t *outcome_json(const Outcome *outcome)
{
    const struct {
        const char *name;
        json_t *value;
    } columns[] = {
        {"id", json_integer(outcome->id)},
        {"feed", output_json_text(outcome->feed)},
        {"file_name", output_json_text(outcome->file_name)},
        {"file_path", output_json_text(outcome->file_path)},
        {"archive_path", output_json_text(outcome->archive_path)},
        {"size_bytes", count_or_null(outcome->size_bytes)},
        {"sha256", output_json_text(outcome->sha256[0] ? outcome->sha256 : NULL)},
        {"status", json_string(status_name(outcome->status))},
        {"rows_read", count_or_null(outcome->rows_read)},
        {"rows_loaded", json_integer(outcome->rows_loaded)},
        {"rows_duplicate", json_integer(outcome->rows_duplicate)},
        {"rows_rejected", json_integer(outcome->rows_rejected)},
        {"rows_skipped", json_integer(outcome->rows_skipped)},
        {"rows_deleted", json_integer(outcome->rows_deleted)},
        {"duplicate_of", outcome->duplicate_of ? json_integer(outcome->duplicate_of) : json_null()},
        {"failure_code", output_json_text(failure_name(outcome->failure))},
        {"reason", output_json_text(outcome->reason)},
        {"notes", output_json_text(outcome->notes)},
        {"started_at", output_json_time(outcome->started_usec)},
        {"finished_at", output_json_time(outcome->finished_usec)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        json_object_set_new(object, columns[i].name, columns[i].value);
    return object;
}

json_t *outcome_json_problems(const Outcome *outcome)
{
    json_t *rows = json_array();
    for (guint i = 0; i < outcome->problems->len; i++) {
        const Problem *problem = outcome->problems->pdata[i];
        json_t *ordinal = problem->ordinal ? json_integer(problem->ordinal) : json_null();
        json_array_append_new(rows, json_pack("{so so sI so so so so}", "table_name",
                                              output_json_text(problem->table), "ordinal", ordinal,
                                              "line", (json_int_t)problem->line, "place",
                                              output_json_text(problem->place), "column_name",
                                              output_json_text(problem->column), "reason",
                                              output_json_text(problem->reason), "raw",
                                              output_json_text(problem->raw)));
    }
    return rows;
}

json_t *outcome_json_tables(const Outcome *outcome)
{
    json_t *tables = json_array();
    for (guint i = 0; i < outcome->tables->len; i++) {
        const TableCounts *table = outcome->tables->pdata[i];
        json_array_append_new(tables, json_pack("{so sI sI sI sI sI sI}", "table_name",
                                                output_json_text(table->name), "rows_read",
                                                (json_int_t)table->rows_read, "rows_loaded",
                                                (json_int_t)table->rows_loaded, "rows_duplicate",
                                                (json_int_t)table->rows_duplicate, "rows_rejected",
                                                (json_int_t)table->rows_rejected, "rows_skipped",
                                                (json_int_t)table->rows_skipped, "rows_deleted",
                                                (json_int_t)table->rows_deleted));
    }
    return tables;
}
