/* What invalid configurations are told, and on which line. */
#include "scratch.h"

typedef struct {
    const char *text;
    const char *words;
} Mistake;

static const Mistake SYNTAX[] = {
    {"skip_rows = 4294967296;", "too large"},
    {"skip_rows = 0x100000000;", "too large"},
    {"skip_rows = 5000000000L;", "from 0 to"},
    {"settle = 30s;", "double quotes"},
    {"header = yes;", "true or false"},
    {"mode = 'unique';", "double quotes"},
    {"match = [\"x\" \"y\"];", "commas"},
    {"columns = [{ name = \"x\"; }];", "round"},
    {"columns = ({ name = \"x\"; } { name = \"y\"; });", "commas"},
    {"columns = (name = \"x\");", "{"},
    {"match = [\"x\");", "does not match"},
    {"@include \"/\"", "conf.d"},
    {"/* trim = false;", "not closed"},
    {"\" trim = false;", "not closed"},
    {"mode = \"unique;\nkey = \"id\";", "not closed"},
    {"delimiter = \"\\x00\";", "\\x00"},
    {"delimiter = \"\xa7\";", "UTF-8"},
    {"table = \"u\";", "duplicate"},
    {0},
};

static const Mistake VALUES[] = {
    {"delimeter = \";\";", "did you mean \"delimiter\"?"},
    {"Mode = \"unique\";", "did you mean \"mode\"?"},
    {"delim = \";\";", "did you mean \"delimiter\"?"},
    {"database = \"password=hunter2\";", "top level"},
    {"position = 1;", "entry of columns"},
    {"mode = \"uniq\";", "did you mean \"unique\"?"},
    {"date_order = \"\";", "\"dmy\", \"mdy\", \"ymd\""},
    {"header = \"true\";", "without quotes"},
    {"header = 1;", "true or false"},
    {"skip_rows = \"5\";", "whole number"},
    {"skip_rows = -1;", "from 0 to"},
    {"quote = false;", "a string"},
    {"delimiter = \"\";", "empty"},
    {"match = [];", "empty"},
    {"key = [1];", "a string"},
    {"settle = 2;", "\"2s\""},
    {"settle = \"2\";", "\"2s\""},
    {"settle = \"-1s\";", "\"2s\""},
    {"expect_every = \"1M\";", "duration"},
    {"expect_every = \"99999999999999999999d\";", "ten years"},
    {"max_file = \"1,5G\";", "\"64M\""},
    {"max_file = \"0\";", "one byte"},
    {"max_record = \"2G\";", "1G"},
    {"max_rejects = \"101%\";", "share"},
    {"max_rejects = 0.01;", "share"},
    {"max_rejects = -1;", "number of rows"},
    {"encoding = \"win-1252\";", "\"WINDOWS-1252\""},
    {"encoding = \"UTF-8//IGNORE\";", "iconv"},
    {"timezone = \"Europe/Berln\";", "\"Europe/Berlin\""},
    {"timezone = \"+02:00\";", "IANA"},
    {"timezone = \"../../../etc/hostname\";", "IANA"},
    {"footer = \"(\";", "regular expression"},
    {"footer = \"(a)(b)\";", "at most one"},
    {"columns = ({ name = \"x\"; from_name = \"x\"; });", "exactly one"},
    {"columns = [\"x\"];", "list of groups"},
    {"incoming = \"C:\\temp\\new\";", "on this machine"},
    {"incoming = \"sftp://me:hunter2@host/in\";", "on this machine"},
    {"incoming = \"~/in\";", "not expanded"},
    {"done_file = \"*.done\";", "ending"},
    {"archive_layout = \"../%Y\";", "below"},
    {"archive_layout = \"%Y/../..\";", "below"},
    {"archive_layout = \"/%Y\";", "below"},
    {"archive_layout = \"%Y%n\";", "control"},
    {"archive_layout = \"%Q\";", "strftime"},
    {0},
};

static const Mistake CONTRADICTIONS[] = {
    {"columns = ({ from = \"x\"; });", "needs name"},
    {"columns = ({ name = \"x\"; from = \"y\"; position = 1; });", "two sources"},
    {"columns = ({ name = \"x\"; start = 1; });", "start and width"},
    {"columns = ({ name = \"x\"; width = 1; });", "start and width"},
    {"columns = ({ name = \"x\"; }, { name = \"x\"; });", "twice"},
    {"columns = ({ name = \"x\"; meta = \"line\"; format = \"%Y\"; });", "meta"},
    {"columns = ({ name = \"x\"; start = 1; width = 1; }, { name = \"y\"; position = 2; });",
     "fixed width"},
    {"columns = ({ name = \"x\"; start = 1; width = 1; }); delimiter = \",\";", "delimiter"},
    {"columns = ({ name = \"x\"; from = \"y\"; }); header = false;", "use position"},
    {"key = \"id\";", "mode"},
    {"key = [\"id\", \"id\"]; mode = \"unique\";", "twice"},
    {"resend = \"replace\"; mode = \"upsert\";", "append"},
    {"resend = \"replace\"; dedupe = \"name\";", "dedupe"},
    {"delimiter = \"\\\"\";", "delimiter and quote"},
    {"delimiter = \"|\"; row_end = \"|\";", "delimiter and row_end"},
    {"delimiter = \"\\n\";", "row_end"},
    {"failed = \"/a/./incoming/\";", "picked up again"},
    {"row_end = \"\";", "start and width"},
    {0},
};

static void test_mistakes_in_a_feed(const void *data)
{
    for (const Mistake *mistake = data; mistake->text; mistake++) {
        g_autofree char *text = g_strdup_printf(WITH_FEED("%s"), mistake->text);
        scratch_refuse(text, "pgchute.conf:4", mistake->words);
    }
}

static void test_mistakes_at_the_top_level(void)
{
    static const Mistake MISTAKES[] = {
        {"password = \"hunter2\";", "\"password_file\""},
        {"password_file = hunter2;", "double quotes"},
        {"workers = 0;", "from 1 to 64"},
        {"schema = \"pg_chute\";", "pg_"},
        {"settle = \"1s\";", "in defaults"},
        {"defaults = { setle = \"1s\"; };", "\"settle\""},
        {"defaults = { name = \"a\"; };", "its own"},
        {"defaults = ();", "a group"},
        {"feeds = { name = \"a\"; };", "list of groups"},
        {"feeds = (\n", "not closed"},
        {"feeds = ({ table = \"t\"; });", "needs a name"},
        {"feeds = ({ name = \"a\"; table = \"t\"; });", "needs a folder"},
        {"feeds = ({ name = \"a\"; folder = \"f\"; });", "needs a table"},
        {"feeds = ({ name = \"..\"; });", "letters"},
        {"feeds = ({ name = \"a/b\"; });", "letters"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MISTAKES); i++) {
        g_autofree char *text =
            g_strconcat("database = \"password=hunter2\";\n", MISTAKES[i].text, NULL);
        scratch_refuse(text, "pgchute.conf:2", MISTAKES[i].words);
    }
    scratch_refuse("", "pgchute.conf:1", "database is not set");
    scratch_refuse("database = [\"password=hunter2\"];", "pgchute.conf:1", "a string");
}

static void test_mistakes_in_a_drop_in(void)
{
    scratch_write("conf.d/b.conf", "\nworkers = 2;");
    scratch_refuse(WITH_FEED(""), "conf.d/b.conf:2", "only feeds");
    scratch_write("conf.d/b.conf", "feeds = ({ name = \"A\"; folder = \"/b\"; table = \"t\"; });");
    scratch_refuse(WITH_FEED(""), "conf.d/b.conf:1", "pgchute.conf:3");
    scratch_write("conf.d/b.conf", "feeds = ({ name = \"b\"; folder = \"/b\"; table = \"t\"; });");
    scratch_refuse(WITH_FEED("failed = \"/b/incoming\";"), "pgchute.conf:4", "of feed \"b\"");
    scratch_write("conf.d/c.conf/file", "");
    scratch_refuse(WITH_FEED(""), "conf.d/c.conf:1", "Is a directory");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/config/syntax", SYNTAX, test_mistakes_in_a_feed);
    g_test_add_data_func("/config/values", VALUES, test_mistakes_in_a_feed);
    g_test_add_data_func("/config/contradictions", CONTRADICTIONS, test_mistakes_in_a_feed);
    g_test_add_func("/config/top_level", test_mistakes_at_the_top_level);
    g_test_add_func("/config/drop_ins", test_mistakes_in_a_drop_in);
    return g_test_run();
}
