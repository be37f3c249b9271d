/* pgchute init: a table and a feed for a sample file. */
#include "cli/arguments.h"
#include "command.h"

#include "base/fd.h"
#include "infer/proposal.h"
#include "input/content.h"

#include <inttypes.h>

static struct {
    gboolean sql;
    gboolean conf;
    gboolean no_header;
    gint64 skip_rows;
    char **settings;
    char *name;
    char *encoding;
    char *delimiter;
    char *row_end;
    char *quote;
    char *escape;
    char *footer;
    char *decimal_mark;
    char *date_order;
} given = {.skip_rows = -1};

#define TEXT_OPTION(name, variable, help, argument)                                                \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, (void *)&given.variable, help, argument                 \
    }

static const GOptionEntry OPTIONS[] = {
    {"sql", 0, 0, G_OPTION_ARG_NONE, &given.sql, "Print only the CREATE TABLE"},
    {"conf", 0, 0, G_OPTION_ARG_NONE, &given.conf, "Print only the feed"},
    TEXT_OPTION("name", name, "Name the table and the feed so, not after the file", "NAME"),
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&given.settings,
     "A setting of the feed; may be repeated", "'SETTING = VALUE'"},
    TEXT_OPTION("encoding", encoding, "The file's encoding, if it is not UTF-8", "NAME"),
    TEXT_OPTION("delimiter", delimiter, "What separates fields; \\t is a tab", "TEXT"),
    TEXT_OPTION("row-end", row_end, "What ends a row; \\r and \\n are CR and LF", "TEXT"),
    TEXT_OPTION("quote", quote, "The quote; '' for none", "TEXT"),
    TEXT_OPTION("escape", escape, "What escapes a quote, if it is not doubled", "TEXT"),
    {"no-header", 0, 0, G_OPTION_ARG_NONE, &given.no_header, "The first line is a row"},
    {"skip-rows", 0, 0, G_OPTION_ARG_INT64, &given.skip_rows, "Lines above the header", "COUNT"},
    TEXT_OPTION("footer", footer, "The line that begins the footer; '' if totals are data",
                "REGEX"),
    TEXT_OPTION("decimal-mark", decimal_mark, "The decimal mark: . or ,", "MARK"),
    TEXT_OPTION("date-order", date_order, "The order of dates: dmy, mdy or ymd", "ORDER"),
    G_OPTION_ENTRY_NULL,
};

/* Control characters are hard to type, so their usual spellings are replaced, in place. */
static char *unescape(char *text)
{
    static const char letters[] = "trn";
    char *to = text;
    for (const char *from = text; from && *from; from++) {
        const char *letter = from[0] == '\\' && from[1] ? strchr(letters, from[1]) : NULL;
        *to++ = *(letter ? &"\t\r\n"[letter - letters] : from);
        from += letter != NULL;
    }
    if (to)
        *to = '\0';
    return text;
}

static bool take_settings(SettingList *settings, GError **error)
{
    setting_list_set_text(settings, "--encoding", "encoding", given.encoding);
    setting_list_set_text(settings, "--delimiter", "delimiter", unescape(given.delimiter));
    setting_list_set_text(settings, "--row-end", "row_end", unescape(given.row_end));
    setting_list_set_text(settings, "--quote", "quote", given.quote);
    setting_list_set_text(settings, "--escape", "escape", given.escape);
    if (given.no_header)
        setting_list_set(settings, "--no-header", "header", "false");
    g_autofree char *skip_rows = g_strdup_printf("%" PRId64, given.skip_rows);
    if (given.skip_rows >= 0)
        setting_list_set(settings, "--skip-rows", "skip_rows", skip_rows);
    setting_list_set_text(settings, "--footer", "footer", given.footer);
    setting_list_set_text(settings, "--decimal-mark", "decimal_mark", given.decimal_mark);
    setting_list_set_text(settings, "--date-order", "date_order", given.date_order);
    return setting_list_set_arguments(settings, given.settings, error);
}

static bool is_mended_by_a_setting(const GError *problem)
{
    switch (error_failure(problem)) {
    case FAILURE_AMBIGUOUS_HEADER:
    case FAILURE_AMBIGUOUS_VALUE:
    case FAILURE_BAD_ROWS:
    case FAILURE_ENCODING:
    case FAILURE_FOOTER:
    case FAILURE_LAYOUT:
    case FAILURE_TOTAL_ROW:
        return true;
    default:
        return false;
    }
}

/* Sets one of `inference` and `kinds`. */
static bool read_sample(const char *path, const Feed *feed, Inference **inference,
                        GPtrArray **kinds, GError **error)
{
    struct stat status;
    g_auto(Fd) fd = argument_open(path, &status, error);
    if (fd < 0)
        return false;
    g_autoptr(GError) problem = NULL;
    g_auto(Content) content = content_of(feed, fd, (uint64_t)status.st_size, path, -1);
    if (content_open(&content, feed, &problem) &&
        infer_from_zip(&content.input, feed, kinds, &problem) && !*kinds)
        *inference = infer_from_sample(&content.input, feed, &problem);
    if (problem)
        error_set(error, error_is(problem, FAULT_SETUP) ? FAULT_USAGE : error_fault(problem),
                  "%s: %s%s", path, problem->message,
                  is_mended_by_a_setting(problem)
                      ? " (here, give a setting with --set, or with an option such as --encoding)"
                      : "");
    return !problem;
}

static bool print_proposal(const Proposal *proposal, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (given.sql || !given.conf)
        proposal_write_table(proposal, NULL, out);
    if (given.sql == given.conf)
        g_string_append_c(out, '\n');
    if (given.conf || !given.sql)
        proposal_write_feed(proposal, out);
    return fd_write(STDOUT_FILENO, out->str, out->len, "the output", error);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0];
    g_autoptr(SettingList) settings = setting_list_new();
    g_autoptr(Config) config =
        take_settings(settings, error) ? config_from_settings(settings, NULL, error) : NULL;
    if (!config)
        return EXIT_USAGE;
    g_autoptr(Inference) inference = NULL;
    g_autoptr(GPtrArray) kinds = NULL;
    if (!read_sample(path, config->feeds, &inference, &kinds, error))
        return EXIT_FILE;
    g_autofree char *sample_name = g_path_get_basename(path);
    Proposal proposal = {sample_name, given.name, settings, config->feeds, inference, kinds};
    return print_proposal(&proposal, error) ? EXIT_FINE : EXIT_FILE;
}

const Command COMMAND_INIT = {
    .name = "init",
    .usage = "SAMPLE",
    .summary = "Print a table and a feed that load a sample file",
    .examples = "  pgchute init sales.csv\n"
                "  pgchute init --sql sales.csv | psql analytics\n"
                "  pgchute init --conf --encoding WINDOWS-1252 sales.csv\n"
                "  pgchute init --set 'sheet = \"Totals\"' --set max_rejects=10 sales.xlsx\n",
    .options = OPTIONS,
    .min_arguments = 1,
    .max_arguments = 1,
    .without_config = true,
    .run = run,
};
