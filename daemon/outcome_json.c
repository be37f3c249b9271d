#include "outcome_json.h"

static json_t *count_or_null(int64_t count)
{
    return count < 0 ? json_null() : json_integer(count);
}

static void set_counts(json_t *object, const Counts *rows)
{
    json_object_set_new(object, "rows_read", count_or_null(rows->read));
    json_object_set_new(object, "rows_loaded", json_integer(rows->loaded));
    json_object_set_new(object, "rows_duplicate", json_integer(rows->duplicate));
    json_object_set_new(object, "rows_rejected", json_integer(rows->rejected));
    json_object_set_new(object, "rows_skipped", json_integer(rows->skipped));
    json_object_set_new(object, "rows_deleted", json_integer(rows->deleted));
}

json_t *outcome_json(const Outcome *outcome)
{
    json_t *object = json_object();
    json_object_set_new(object, "id", json_integer(outcome->id));
    json_object_set_new(object, "feed", output_json_text(outcome->feed));
    json_object_set_new(object, "file_name", output_json_text(outcome->file_name));
    json_object_set_new(object, "file_path", output_json_text(outcome->file_path));
    json_object_set_new(object, "archive_path", output_json_text(outcome->archive_path));
    json_object_set_new(object, "size_bytes", count_or_null(outcome->size_bytes));
    json_object_set_new(object, "sha256",
                        output_json_text(outcome->sha256[0] ? outcome->sha256 : NULL));
    json_object_set_new(object, "status", json_string(status_name(outcome->status)));
    set_counts(object, &outcome->rows);
    json_object_set_new(object, "duplicate_of",
                        outcome->duplicate_of ? json_integer(outcome->duplicate_of) : json_null());
    json_object_set_new(object, "failure_code", output_json_text(failure_name(outcome->failure)));
    json_object_set_new(object, "reason", output_json_text(outcome->reason));
    json_object_set_new(object, "notes", output_json_text(outcome->notes));
    json_object_set_new(object, "started_at", output_json_time(outcome->started_usec));
    json_object_set_new(object, "finished_at", output_json_time(outcome->finished_usec));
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
        json_t *object = json_pack("{so}", "table_name", output_json_text(table->name));
        set_counts(object, &table->rows);
        json_array_append_new(tables, object);
    }
    return tables;
}
