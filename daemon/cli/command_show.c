/* pgchute show */
#include "cli/arguments.h"
#include "command.h"
#include "outcome_json.h"

#include "base/text.h"
#include "ledger/history.h"

#include <inttypes.h>
#include <stdio.h>

#define RAW_BYTES 200

static gint64 limit = 1000;
static gboolean as_json;

static void add_fact(GString *lines, const char *label, const char *text)
{
    if (text && *text)
        output_append_line(lines, "%-10s%s", label, text);
}

static char *describe_rows(const Outcome *file)
{
    if (file->rows.read < 0)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(
        text, "%" PRId64 " read, %" PRId64 " loaded, %" PRId64 " duplicate, %" PRId64 " rejected",
        file->rows.read, file->rows.loaded, file->rows.duplicate, file->rows.rejected);
    if (file->rows.skipped)
        g_string_append_printf(text, ", %" PRId64 " skipped", file->rows.skipped);
    if (file->rows.deleted)
        g_string_append_printf(text, ", %" PRId64 " deleted", file->rows.deleted);
    return g_string_free(text, FALSE);
}

static void print_facts(const Outcome *file)
{
    g_autofree char *rows = describe_rows(file);
    g_autofree char *finished = output_time(file->finished_usec);
    g_autofree char *took = output_duration(MAX(file->finished_usec - file->started_usec, 0));
    g_autoptr(GString) lines = g_string_new(NULL);
    output_append_line(lines, "%-10s%" PRId64, "Id", file->id);
    add_fact(lines, "Feed", file->feed);
    add_fact(lines, "File", file->file_name);
    add_fact(lines, "Status", status_name(file->status));
    add_fact(lines, "Reason", file->reason);
    add_fact(lines, "Code", failure_name(file->failure));
    add_fact(lines, "Rows", rows);
    add_fact(lines, "Notes", file->notes);
    output_append_line(lines, "%-10s%s, after %s", "Finished", finished, took);
    add_fact(lines, "Arrived", file->file_path);
    add_fact(lines, "Archived", file->archive_path);
    if (file->size_bytes >= 0)
        output_append_line(lines, "%-10s%" PRId64 " bytes", "Size", file->size_bytes);
    add_fact(lines, "SHA-256", file->sha256);
    (void)fputs(lines->str, stdout);
}

static void print_tables(const Outcome *file)
{
    g_autoptr(OutputTable) table = output_table_new((const char *const[]){
        "TABLE", ">READ", ">LOADED", ">DUPLICATE", ">REJECTED", ">SKIPPED", ">DELETED", NULL});
    for (guint i = 0; i < file->tables->len; i++) {
        const TableCounts *counts = file->tables->pdata[i];
        const int64_t numbers[] = {counts->rows.read,      counts->rows.loaded,
                                   counts->rows.duplicate, counts->rows.rejected,
                                   counts->rows.skipped,   counts->rows.deleted};
        struct libscols_line *row = output_table_add_row(table);
        output_table_set(row, 0, "%s", counts->name);
        for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
            output_table_set(row, n + 1, "%" PRId64, numbers[n]);
    }
    (void)putchar('\n');
    output_table_print(table);
}

static void add_problem(OutputTable *table, const Problem *problem)
{
    Text raw = text_of(problem->raw ? problem->raw : "");
    while (raw.length && strchr("\r\n", raw.data[raw.length - 1]))
        raw.length--;
    size_t shown = raw.length <= RAW_BYTES
                       ? raw.length
                       : (size_t)(g_utf8_prev_char(raw.data + RAW_BYTES) - raw.data);
    struct libscols_line *row = output_table_add_row(table);
    output_table_set(row, 0, "%s", problem->place);
    output_table_set(row, 1, "%s%s%s", problem->table ? problem->table : "",
                     problem->table && problem->column ? "." : "",
                     problem->column ? problem->column : "");
    output_table_set(row, 2, "%s", problem->reason);
    output_table_set(row, 3, "%.*s%s", (int)shown, raw.data, shown < raw.length ? "..." : "");
}

static void print_problems(const Outcome *file)
{
    g_autoptr(OutputTable) table =
        output_table_new((const char *const[]){"PLACE", "COLUMN", "REASON", "ROW", NULL});
    for (guint i = 0; i < file->problems->len; i++)
        add_problem(table, file->problems->pdata[i]);
    (void)putchar('\n');
    output_table_print(table);
    if (file->rows.rejected > file->problems->len)
        (void)printf("These are the first %u bad rows; %s.\n", file->problems->len,
                     file->status == STATUS_FAILED ? "`pgchute check FILE` lists them all"
                                                   : "--limit 0 lists them all");
}

static ExitStatus show(const Invocation *invocation, GError **error)
{
    int64_t id = 0;
    if (!argument_id(invocation->arguments[0], &id, error) || !argument_limit(limit, error))
        return EXIT_USAGE;
    g_autoptr(Db) db = db_new(&invocation->config->database, -1);
    g_autoptr(Outcome) file = history_get(db, id, error);
    if (!file || !history_read_problems(db, file, limit, error) ||
        !history_read_tables(db, file, error))
        return EXIT_UNUSABLE;

    if (as_json) {
        g_autoptr(json_t) object = outcome_json(file);
        json_object_set_new(object, "rejected_rows", outcome_json_problems(file));
        if (file->tables->len)
            json_object_set_new(object, "tables", outcome_json_tables(file));
        output_print_json(object);
        return EXIT_FINE;
    }
    print_facts(file);
    if (file->tables->len)
        print_tables(file);
    if (file->problems->len)
        print_problems(file);
    return EXIT_FINE;
}

const Command COMMAND_SHOW = {
    .name = "show",
    .usage = "ID",
    .summary = "Show one past file, with its rejected rows",
    .examples = "  pgchute show 42\n"
                "  pgchute show 42 --limit 0 --json | jq -r '.rejected_rows[].raw'\n",
    .options =
        (const GOptionEntry[]){
            {"limit", 0, 0, G_OPTION_ARG_INT64, &limit,
             "At most this many rejected rows (default 1000; 0 is all)", "COUNT"},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = show,
};
