/* pgchute init: a table and a feed for a sample file. */
#include "cli/proposal.h"
#include "command.h"

#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static struct {
    gboolean sql;
    gboolean conf;
    gboolean no_header;
    gint64 skip_rows;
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

static bool check_tokens(const Dialect *dialect, GError **error)
{
    const char *const tokens[] = {dialect->delimiter, dialect->row_end, dialect->escape,
                                  *dialect->quote ? dialect->quote : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
        bool usable = !tokens[i] || (*tokens[i] && g_utf8_validate(tokens[i], -1, NULL));
        for (size_t j = 0; tokens[i] && j < i; j++)
            usable = usable && g_strcmp0(tokens[i], tokens[j]) != 0;
        if (!usable)
            return error_set(error, FAULT_USAGE,
                             "--delimiter, --row-end, --quote and --escape must be different from "
                             "each other and UTF-8, and only --quote may be empty");
    }
    return true;
}

/* The caller releases the footer. */
static bool take_dialect(Dialect *dialect, GError **error)
{
    *dialect = *config_default_dialect();
    dialect->encoding = given.encoding ? given.encoding : dialect->encoding;
    dialect->delimiter = unescape(given.delimiter);
    dialect->row_end = unescape(given.row_end);
    dialect->quote = given.quote ? given.quote : dialect->quote;
    dialect->escape = g_strcmp0(given.escape, dialect->quote) == 0 ? NULL : given.escape;
    dialect->header = !given.no_header;
    dialect->skip_rows = given.skip_rows;
    if (!check_tokens(dialect, error))
        return false;
    g_autoptr(GError) problem = NULL;
    dialect->footer = given.footer ? g_regex_new(given.footer, 0, 0, &problem) : NULL;
    return !problem || error_set(error, FAULT_USAGE, "--footer: %s", problem->message);
}

/* Returns 0 if `text` is NULL, and -1 if it is none of the names. */
static int find_choice(const char *text, const char *const *names)
{
    for (size_t i = 0; names[i]; i++)
        if (g_str_equal(text ? text : "", names[i]))
            return (int)i;
    return -1;
}

static bool take_conventions(InferOptions *options, GError **error)
{
    int mark = find_choice(given.decimal_mark, DECIMAL_MARK_NAMES);
    int order = find_choice(given.date_order, DATE_ORDER_NAMES);
    if (mark < 0)
        return error_set(error, FAULT_USAGE, "--decimal-mark must be . or ,");
    if (order < 0)
        return error_set(error, FAULT_USAGE, "--date-order must be dmy, mdy or ymd");
    options->decimal_mark = (DecimalMark)mark;
    options->date_order = (DateOrder)order;
    return true;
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
        return error_is(problem, FAULT_SETUP);
    }
}

static Inference *read_sample(const char *path, const InferOptions *options, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0) {
        error_set(error, FAULT_USAGE, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, FAULT_USAGE, "%s is not a regular file", path);
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    Input input = {fd, (uint64_t)status.st_size, path, DEFAULT_MAX_FILE_BYTES, -1};
    Inference *inference = infer_from_sample(&input, options, &problem);
    if (problem)
        error_set(
            error, error_is(problem, FAULT_SETUP) ? FAULT_USAGE : error_fault(problem), "%s: %s%s",
            path, problem->message,
            is_mended_by_a_setting(problem)
                ? " (here, settings are options such as --encoding: see `pgchute init --help`)"
                : "");
    return inference;
}

static bool print_proposal(const Proposal *proposal, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (given.sql || !given.conf)
        proposal_write_table(proposal, out);
    if (given.sql == given.conf)
        g_string_append_c(out, '\n');
    if (given.conf || !given.sql)
        proposal_write_feed(proposal, out);
    return fd_write(STDOUT_FILENO, out->str, out->len, "the output", error);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0];
    Dialect dialect;
    InferOptions options = {.dialect = &dialect};
    if (!take_conventions(&options, error) || !take_dialect(&dialect, error))
        return EXIT_USAGE;
    g_autoptr(GRegex) footer G_GNUC_UNUSED = dialect.footer;
    g_autoptr(Inference) inference = read_sample(path, &options, error);
    g_autofree char *sample_name = g_path_get_basename(path);
    Proposal proposal = {sample_name, given.name, &dialect, inference};
    return inference && print_proposal(&proposal, error) ? EXIT_FINE : EXIT_FILE;
}

const Command COMMAND_INIT = {
    .name = "init",
    .usage = "SAMPLE",
    .summary = "Print a table and a feed that load a sample file",
    .examples = "  pgchute init sales.csv\n"
                "  pgchute init --sql sales.csv | psql analytics\n"
                "  pgchute init --conf --encoding WINDOWS-1252 sales.csv\n",
    .options = OPTIONS,
    .min_arguments = 1,
    .max_arguments = 1,
    .without_config = true,
    .run = run,
};
