/* pgchute import: tables and feeds that do what SSIS packages did. */
#include "command.h"
#include "output.h"

#include "base/fd.h"
#include "ssis/control_flow.h"
#include "ssis/listing.h"

static struct {
    gboolean sql;
    gboolean conf;
    char *folder;
} given;

static const GOptionEntry OPTIONS[] = {
    {"sql", 0, 0, G_OPTION_ARG_NONE, &given.sql, "Print only the CREATE TABLE statements"},
    {"conf", 0, 0, G_OPTION_ARG_NONE, &given.conf, "Print only the feeds"},
    {"folder", 0, 0, G_OPTION_ARG_FILENAME, (void *)&given.folder,
     "The feed's folder, or the one that holds those of several", "DIR"},
    G_OPTION_ENTRY_NULL,
};

/* Adds a package to the translation, and a row on how far it got to the summary. */
static ExitStatus import_package(Translation *translation, const char *path, OutputTable *summary)
{
    guint first_feed = translation->feeds->len;
    guint first_remark = translation->remarks->len;
    struct libscols_line *row = output_table_add_row(summary);
    output_table_set(row, 0, "%s", path);
    g_autoptr(GError) error = NULL;
    if (!control_flow_translate(translation, path, &error)) {
        g_prefix_error(&error, "%s: ", path);
        output_table_set(row, 3, "%s", "not read");
        return command_report(error);
    }

    unsigned untranslated = 0;
    for (guint i = first_remark; i < translation->remarks->len; i++)
        untranslated += g_array_index(translation->remarks, Remark, i).kind == REMARK_UNTRANSLATED;
    bool waits = false;
    for (guint i = first_feed; i < translation->feeds->len; i++)
        waits |= ((const ImportedFeed *)translation->feeds->pdata[i])->obstacles->len > 0;
    guint feeds = translation->feeds->len - first_feed;
    output_table_set(row, 1, "%u", feeds);
    output_table_set(row, 2, "%u", untranslated);
    output_table_set(row, 3, "%s",
                     feeds == 0     ? "no feed"
                     : waits        ? "needs work before it loads"
                     : untranslated ? "loads, but leaves something out"
                                    : "translated");
    return untranslated || waits || feeds == 0 ? EXIT_FILE : EXIT_FINE;
}

static bool print_translation(const Translation *translation, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool both = given.sql == given.conf;
    if (given.sql || both) {
        listing_write_remarks(translation, "-- ", out);
        listing_write_tables(translation, out);
    }
    g_string_append(out, both && out->len ? "\n" : "");
    if (given.conf && !both)
        listing_write_remarks(translation, "# ", out);
    if ((given.conf || both) && translation->feeds->len)
        listing_write_feeds(translation, given.folder, out);

    g_autoptr(GString) remarks = g_string_new(NULL);
    listing_write_remarks(translation, "", remarks);
    return fd_write(STDOUT_FILENO, out->str, out->len, "the output", error) &&
           fd_write(STDERR_FILENO, remarks->str, remarks->len, "the remarks", error);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    g_autoptr(Translation) translation = translation_new();
    g_autoptr(OutputTable) summary = output_table_new(
        (const char *const[]){"PACKAGE", ">FEEDS", ">NOT TRANSLATED", "RESULT", NULL});
    ExitStatus worst = EXIT_FINE;
    for (char *const *path = invocation->arguments; *path; path++) {
        ExitStatus status = import_package(translation, *path, summary);
        worst = MAX(worst, status);
    }
    if (!print_translation(translation, error))
        return EXIT_FILE;
    if (invocation->argument_count > 1) {
        scols_table_set_stream(summary, stderr);
        output_table_print(summary);
    }
    return worst;
}

const Command COMMAND_IMPORT = {
    .name = "import",
    .usage = "PACKAGE.dtsx...",
    .summary = "Print tables and feeds that do what SSIS packages do",
    .examples = "  pgchute import LoadSales.dtsx\n"
                "  pgchute import --sql LoadSales.dtsx | psql analytics\n"
                "  pgchute import --conf *.dtsx > imported.conf\n",
    .options = OPTIONS,
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .without_config = true,
    .run = run,
};
