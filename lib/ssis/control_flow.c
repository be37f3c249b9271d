#include "ssis/control_flow.h"

#include "ssis/data_flow.h"
#include "ssis/file_source.h"
#include "ssis/tsql.h"

#include "base/text.h"

#define LOG_TABLE "log|audit|track|histor|fileinfo|file_info|file_?load|loaded_?file"

/* The values of a precedence constraint's Value and EvalOp. */
enum {
    ON_FAILURE = 1
};
enum {
    BY_OUTCOME = 2
};

typedef struct {
    Import import;
    GPtrArray *feeds;       /* the package's own */
    GPtrArray *name_checks; /* the variables that say whether a file's name was loaded before */
} ControlFlow;

static bool is_container(const Element *task)
{
    return task_is(task, "STOCK:") && (task_is(task, "LOOP") || task_is(task, "SEQUENCE"));
}

/* Those that are enabled and are no containers, in the order in which they run. */
static void collect_tasks(const Element *container, GPtrArray *tasks)
{
    for (const Element *task = element_first(container, "Executable"); task;
         task = element_next(task)) {
        if (element_is_set(task, "Disabled"))
            continue;
        collect_tasks(task, tasks);
        guint place = 0;
        while (place < tasks->len && !task_runs_before(task, tasks->pdata[place]))
            place++;
        if (!is_container(task))
            g_ptr_array_insert(tasks, (gint)place, (void *)task);
    }
    for (const Element *handler = element_first(container, "EventHandler"); handler;
         handler = element_next(handler))
        if (!element_is_set(handler, "Disabled"))
            collect_tasks(handler, tasks);
}

static bool is_inside(const Element *task, const Element *container)
{
    while (task && task != container)
        task = task_container(task);
    return task != NULL;
}

/* Whether the constraint is, or comes after, one that waits for a failure. */
static bool follows_failure(const Element *constraint)
{
    const Element *from = constraint_end(constraint, true);
    for (const Element *other = element_first(task_container(constraint), "PrecedenceConstraint");
         other; other = element_next(other)) {
        const Element *to = constraint_end(other, false);
        if (element_number(other, "Value") == ON_FAILURE &&
            (other == constraint || to == from || task_runs_before(to, from)))
            return true;
    }
    return false;
}

/* Whether the task runs only when something has failed, or on some other event. */
static bool is_exceptional(const Element *task)
{
    for (; task; task = task_container(task)) {
        unsigned ways = 0;
        unsigned after_failure = 0;
        for (const Element *constraint =
                 element_first(task_container(task), "PrecedenceConstraint");
             constraint; constraint = element_next(constraint))
            if (constraint_end(constraint, false) == task) {
                ways++;
                after_failure += follows_failure(constraint);
            }
        if (g_str_equal(task->name, "EventHandler") || (ways > 0 && after_failure == ways))
            return true;
    }
    return false;
}

static bool runs_after_loads(const Element *task, const ImportedFeed *feed)
{
    for (guint i = 0; i < feed->loads->len; i++)
        if (!task_runs_before(((const ImportedLoad *)feed->loads->pdata[i])->task, task))
            return is_exceptional(task);
    return true;
}

static void comment_all(const ControlFlow *flow, const Element *task, const char *words)
{
    for (guint i = 0; i < flow->feeds->len; i++)
        import_comment(&flow->import, flow->feeds->pdata[i], "\"%s\": %s", element_title(task),
                       words);
}

/* Whether a loop repeats the load, but not the task. */
static bool precedes_loop(const Element *task, const ImportedLoad *load)
{
    for (const Element *loop = task_container(load->task); loop; loop = task_container(loop))
        if (task_is(loop, "LOOP") && !is_inside(task, loop))
            return true;
    return false;
}

static void empty_table(const ControlFlow *flow, const Element *task, const char *table,
                        ImportedFeed *feed, bool is_shared)
{
    const Import *import = &flow->import;
    for (guint i = 0; i < feed->loads->len; i++) {
        ImportedLoad *load = feed->loads->pdata[i];
        if (!text_names_equal(load->table->name, table))
            continue;
        if (!task_runs_before(task, load->task))
            import_obstruct(import, feed, task, "it empties %s, but not before it is loaded",
                            table);
        else if (element_with(task, "PropertyExpression", "Name", "Disable"))
            import_obstruct(import, feed, task, "an expression decides whether it empties %s",
                            table);
        else if (precedes_loop(task, load))
            import_remark(
                import, REMARK_DIFFERENCE, task,
                "it empties %s once for all files, so the feed appends and never empties it",
                table);
        else if (is_shared)
            import_obstruct(import, feed, task,
                            "it empties %s once for several feeds: give each its own rows with "
                            "`replace_by`, or let them append",
                            table);
        else
            load->empties = true;
        if (load->empties)
            import_comment(import, feed, "\"%s\": each file takes the place of the rows of %s.",
                           element_title(task), load->table->name);
    }
}

static bool uses_file_name(const ControlFlow *flow, const Element *task, const Element *settings)
{
    Package *package = flow->import.package;
    bool uses = package_property(package, task, task, "SqlStatementSource", "").uses_file;
    for (const Element *binding = element_first(settings, "ParameterBinding"); binding;
         binding = element_next(binding))
        uses |= package_variable(package, task, element_get(binding, "DtsVariableName")).uses_file;
    return uses;
}

/* NULL if it is in a file, or made as the package runs. */
static const char *read_script(const ControlFlow *flow, const Element *task,
                               const Element *settings)
{
    Package *package = flow->import.package;
    const char *stored = element_get(settings, "SqlStatementSource");
    if (element_has(settings, "SqlStmtSourceType", "FileConnection"))
        return NULL;
    if (element_has(settings, "SqlStmtSourceType", "Variable"))
        return package_variable(package, task, stored).constant;
    const char *computed =
        package_property(package, task, task, "SqlStatementSource", stored).constant;
    return computed ? computed : stored;
}

/* Returns whether any of the tables is one that a feed loads. */
static bool obstruct_changed(const ControlFlow *flow, const Element *task, const GPtrArray *tables)
{
    bool any = false;
    for (guint i = 0; i < tables->len; i++) {
        g_autoptr(GPtrArray) feeds = import_feeds_of_table(&flow->import, tables->pdata[i]);
        for (guint j = 0; j < feeds->len; j++)
            import_obstruct(&flow->import, feeds->pdata[j], task,
                            "its T-SQL works on %s: put it in `before_sql` or `after_sql`",
                            (const char *)tables->pdata[i]);
        any |= feeds->len > 0;
    }
    return any;
}

static bool writes_only_logs(const TsqlEffects *effects)
{
    for (guint i = 0; i < effects->written->len; i++)
        if (!g_regex_match_simple(LOG_TABLE, effects->written->pdata[i], 0, 0))
            return false;
    return effects->written->len > 0;
}

/* Returns whether every table that it empties is one that a feed loads. */
static bool translate_emptying(const ControlFlow *flow, const Element *task,
                               const GPtrArray *tables)
{
    bool all = true;
    for (guint i = 0; i < tables->len; i++) {
        g_autoptr(GPtrArray) feeds = import_feeds_of_table(&flow->import, tables->pdata[i]);
        for (guint j = 0; j < feeds->len; j++)
            empty_table(flow, task, tables->pdata[i], feeds->pdata[j], feeds->len > 1);
        all = all && feeds->len > 0;
    }
    return all;
}

/* A destination knows a table's columns, but not how the server fills those that it leaves out. */
static void define_column(const ControlFlow *flow, const Element *task, const TsqlColumn *defined)
{
    const Import *import = &flow->import;
    const ImportedTable *table = import_find_table(import, defined->table);
    g_autoptr(GPtrArray) feeds = import_feeds_of_table(import, defined->table);
    if (feeds->len == 0)
        return;
    if (defined->is_computed ||
        (defined->filling && g_regex_match_simple(SECRET_NAME, defined->name, 0, 0))) {
        for (guint i = 0; i < feeds->len; i++)
            import_obstruct(import, feeds->pdata[i], task,
                            "give the column %s of %s its default or its formula", defined->name,
                            table->name);
        return;
    }
    for (guint i = 0; i < table->columns->len; i++) {
        ImportedColumn *column = &g_array_index(table->columns, ImportedColumn, i);
        if (!text_names_equal(tsql_column_name(import->arena, column->title, ""), defined->name))
            continue;
        column->filling = defined->filling ? defined->filling : column->filling;
        if (column_is_identity(column) && column->type.kind != KIND_INTEGER)
            column->type = data_type_of_kind(KIND_INTEGER);
        return;
    }
    import_obstruct(import, NULL, task, "it gives %s a column %s that no destination knows",
                    table->name, defined->name);
}

static void translate_sql(const ControlFlow *flow, const Element *task)
{
    const Import *import = &flow->import;
    const Element *settings = element_find(task, "SqlTaskData");
    const Element *result = element_first(settings, "ResultBinding");
    const char *script = read_script(flow, task, settings);
    g_auto(TsqlEffects) effects;
    tsql_read_script(import->arena, script ? script : "", &effects);
    bool of_file = uses_file_name(flow, task, settings);
    for (guint i = 0; i < effects.columns->len; i++)
        define_column(flow, task, &g_array_index(effects.columns, TsqlColumn, i));
    if (!script || effects.calls) {
        for (guint i = 0; i < MAX(flow->feeds->len, 1); i++)
            import_obstruct(
                import, flow->feeds->len && !is_exceptional(task) ? flow->feeds->pdata[i] : NULL,
                task, "it runs T-SQL that the package does not show, such as a procedure");
    } else if (writes_only_logs(&effects) && effects.emptied->len == 0 &&
               !obstruct_changed(flow, task, effects.written)) {
        comment_all(flow, task, "file_load_status records each file, its counts and its errors.");
    } else if (obstruct_changed(flow, task, effects.changed)) {
        return;
    } else if (of_file && result && effects.changed->len == 0) {
        g_ptr_array_add(flow->name_checks, (void *)element_get(result, "DtsVariableName"));
        comment_all(flow, task, "dedupe knows which names have been loaded.");
    } else if (!translate_emptying(flow, task, effects.emptied) || effects.changed->len ||
               (effects.emptied->len == 0 && !effects.defines)) {
        import_obstruct(import, NULL, task, "its T-SQL does more than prepare the loaded tables");
    }
}

/* As much of the path to which the task takes a file as is the same for every file. */
static const char *destination_path(const Import *import, const Element *task,
                                    const Element *settings, bool *is_whole)
{
    const char *name = element_get(settings, "TaskDestinationPath");
    const Element *manager = package_own_connection(import->package, name);
    const char *stored =
        element_get(element_find(manager, "ConnectionManager"), "ConnectionString");
    Term path = element_is_set(settings, "TaskIsDestinationVariable")
                    ? package_variable(import->package, task, name)
                    : package_property(import->package, task, manager, "ConnectionString", stored);
    *is_whole = path.constant != NULL;
    if (path.problem || *path.sql != '\'')
        return "";
    return arena_keep(import->arena, g_strndup(path.sql + 1, strcspn(path.sql + 1, "'")));
}

/* The last folder of that path, or NULL if it is not known or is one that a feed has anyway. */
static const char *archive_name(const Import *import, const Element *task, const Element *settings)
{
    static const char *const TAKEN[] = {"",         "incoming", "work", "processed",
                                        "rejected", "failed",   NULL};
    bool is_whole = false;
    g_auto(GStrv) parts =
        g_strsplit_set(destination_path(import, task, settings, &is_whole), "\\/", -1);
    guint count = g_strv_length(parts);
    if (count > 0 && (!is_whole || strchr(parts[count - 1], '.') ||
                      element_has(settings, "TaskOperationType", "RenameFile")))
        count--;
    while (count > 0 && !*parts[count - 1])
        count--;
    const char *name = count > 1 ? tsql_column_name(import->arena, parts[count - 1], "") : "";
    return g_strv_contains(TAKEN, name) ? NULL : name;
}

static void archive_files(const Import *import, const Element *task, const Element *settings,
                          ImportedFeed *feed)
{
    bool failed = is_exceptional(task);
    const char **folder = failed ? &feed->failed : &feed->processed;
    const char *name = archive_name(import, task, settings);
    if (!*folder && g_strcmp0(name, failed ? feed->processed : feed->failed) != 0)
        *folder = name;
    const char *standard = failed ? "failed" : "processed";
    import_comment(import, feed, "\"%s\": a file that %s is kept in %s/.", element_title(task),
                   failed ? "fails" : "has loaded", *folder ? *folder : standard);
}

static void translate_file_task(const ControlFlow *flow, const Element *task)
{
    const Element *settings = element_find(task, "FileSystemData");
    if (element_has(settings, "TaskOperationType", "CreateDirectory")) {
        comment_all(flow, task, "folders are made as they are needed.");
        return;
    }
    bool archives = false;
    for (guint i = 0; i < flow->feeds->len; i++)
        if (runs_after_loads(task, flow->feeds->pdata[i])) {
            archive_files(&flow->import, task, settings, flow->feeds->pdata[i]);
            archives = true;
        }
    if (!archives)
        import_obstruct(&flow->import, NULL, task, "it moves files before they are loaded");
}

/* A script or a program may change the file, or what is done with it. */
static void translate_other(const ControlFlow *flow, const Element *task)
{
    bool is_code = task_is(task, "Script") || task_is(task, "ExecuteProcess") ||
                   task_is(task, "ExecutePackage") || task_is(task, "BulkInsert");
    const char *words =
        is_code ? "it runs code that is not translated" : "this kind of task has no setting here";
    import_obstruct(&flow->import, NULL, task, "%s", words);
    for (guint i = 0; is_code && i < flow->feeds->len; i++)
        if (!runs_after_loads(task, flow->feeds->pdata[i]))
            import_obstruct(&flow->import, flow->feeds->pdata[i], task, "%s", words);
}

static void translate_task(const ControlFlow *flow, const Element *task)
{
    if (task_is(task, "Pipeline"))
        data_flow_list_other_sources(&flow->import, task);
    else if (task_is(task, "ExecuteSQL"))
        translate_sql(flow, task);
    else if (task_is(task, "FileSystem"))
        translate_file_task(flow, task);
    else if (task_is(task, "SendMail"))
        comment_all(flow, task,
                    "to tell someone of a file, set `notify` to a program that sends mail.");
    else if (task_is(task, "EventWatcher") || task_is(task, "FileWatcher"))
        comment_all(flow, task, "the service loads each file as it arrives.");
    else
        translate_other(flow, task);
}

static bool tests_file_name(const ControlFlow *flow, const char *expression)
{
    const char *variable = first_group(
        flow->import.arena, "^[\\s(]*@\\[?([\\w:]+)]?\\s*(==\\s*0|<\\s*1)[\\s)]*$", expression);
    for (guint i = 0; variable && i < flow->name_checks->len; i++)
        if (g_str_has_suffix(flow->name_checks->pdata[i], variable))
            return true;
    return false;
}

/* What decides whether a load happens at all: conditions on the way to it, and loops around it. */
static void check_conditions(const ControlFlow *flow, ImportedFeed *feed, const Element *task)
{
    const Import *import = &flow->import;
    for (const Element *step = task; task_container(step); step = task_container(step)) {
        if (task_is(step, "LOOP") && !*loop_setting(step, "FileSpec"))
            import_obstruct(import, NULL, step,
                            "it loops over something other than a folder's files");
        if (step != task && element_with(step, "PropertyExpression", "Name", "Disable"))
            import_obstruct(import, feed, step, "an expression disables it");
        for (const Element *constraint =
                 element_first(task_container(step), "PrecedenceConstraint");
             constraint; constraint = element_next(constraint)) {
            const Element *to = constraint_end(constraint, false);
            const char *expression = element_get(constraint, "Expression");
            if (!to || (to != step && !task_runs_before(to, step)) || !*expression ||
                !*element_get(constraint, "EvalOp") ||
                element_number(constraint, "EvalOp") == BY_OUTCOME)
                continue;
            if (tests_file_name(flow, expression)) {
                setting_list_set_text(feed->settings, NULL, "dedupe", "name");
                feed->loads_copies = false;
            } else {
                import_obstruct(import, feed, to, "it runs only under a condition");
            }
        }
    }
    if (is_exceptional(task))
        import_obstruct(import, feed, task, "it runs only after a failure or another event");
}

static bool has_feed(const Translation *translation, const char *name)
{
    for (guint i = 0; i < translation->feeds->len; i++)
        if (g_strcmp0(((const ImportedFeed *)translation->feeds->pdata[i])->name, name) == 0)
            return true;
    return false;
}

/* Its table or, if it has several, its file, since many a package is called Package. */
static const char *feed_subject(Arena *arena, const ImportedFeed *feed)
{
    const ImportedTable *table = ((const ImportedLoad *)feed->loads->pdata[0])->table;
    const char *slash = strrchr(feed->file_name, '\\');
    const char *file = slash ? slash + 1 : feed->file_name;
    const char *stem = arena_printf(arena, "%.*s", (int)strcspn(file, "."), file);
    for (guint i = 1; i < feed->loads->len; i++)
        if (((const ImportedLoad *)feed->loads->pdata[i])->table != table)
            return tsql_column_name(arena, stem, table->name);
    return table->name;
}

static void name_feed(const Import *import, ImportedFeed *feed)
{
    const int max_stem = 56;
    g_autofree char *ascii = g_str_to_ascii(feed_subject(import->arena, feed), "C");
    const char *stem = tsql_column_name(import->arena, ascii, "feed");
    const char *name = stem;
    for (unsigned number = 2; has_feed(import->translation, name); number++)
        name = arena_printf(import->arena, "%.*s_%u", max_stem, stem, number);
    feed->name = name;
    feed->title = arena_printf(import->arena, "From the package %s, connection \"%s\"%s%s%s.",
                               import->package->name, element_title(feed->connection),
                               feed->loop ? ", in the loop \"" : "", element_title(feed->loop),
                               feed->loop ? "\"" : "");
}

static void keep_feeds_with_tables(ControlFlow *flow)
{
    const Import *import = &flow->import;
    GPtrArray *feeds = import->translation->feeds;
    for (guint i = import->first_feed; i < feeds->len;) {
        ImportedFeed *feed = feeds->pdata[i];
        if (feed->loads->len == 0) {
            import_obstruct(import, NULL, feed->connection, "no table gets its rows");
            g_ptr_array_remove_index(feeds, i);
            continue;
        }
        name_feed(import, feed);
        file_source_finish(feed);
        g_ptr_array_add(flow->feeds, feed);
        i++;
    }
    if (flow->feeds->len == 0)
        import_obstruct(import, NULL, import->package->root, "it loads no file into a table");
}

bool control_flow_translate(Translation *translation, const char *path, GError **error)
{
    g_auto(Package) package;
    if (!package_open(&package, &translation->arena, path, error))
        return false;
    g_autoptr(GPtrArray) tasks = g_ptr_array_new();
    g_autoptr(GPtrArray) feeds = g_ptr_array_new();
    g_autoptr(GPtrArray) name_checks = g_ptr_array_new();
    ControlFlow flow = {
        {translation, &package, package.arena, translation->feeds->len}, feeds, name_checks};

    collect_tasks(package.root, tasks);
    for (guint i = 0; i < tasks->len; i++)
        if (task_is(tasks->pdata[i], "Pipeline"))
            data_flow_translate(&flow.import, tasks->pdata[i]);
    keep_feeds_with_tables(&flow);
    for (guint i = 0; i < tasks->len; i++)
        translate_task(&flow, tasks->pdata[i]);
    for (guint i = 0; i < feeds->len; i++) {
        ImportedFeed *feed = feeds->pdata[i];
        for (guint j = 0; j < feed->loads->len; j++)
            check_conditions(&flow, feed, ((const ImportedLoad *)feed->loads->pdata[j])->task);
    }
    return true;
}
