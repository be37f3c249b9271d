#include "base/fd.h"
#include "base/program.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", script, NULL})
#define LONG_USEC ((uint64_t)60 * G_USEC_PER_SEC)

static bool collect(void *output, Text text, GError **error)
{
    return g_string_append_len(output, text.data, (gssize)text.length)->len < 1000000 ||
           error_set(error, FAULT_REFUSED, "enough");
}

/* Returns its output followed by its complaint, or NULL. */
static char *run(Program program, GError **error)
{
    g_auto(Fd) input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autofree char *complaint = NULL;
    program.input = input;
    program.take_output = collect;
    program.context = output;
    return program_run(&program, &complaint, error) ? g_strconcat(output->str, complaint, NULL)
                                                    : NULL;
}

static void test_each_end_is_told(void)
{
    static const struct {
        const char *script;
        uint64_t timeout_usec;
        const char *told;
    } cases[] = {
        {"echo out; echo noise >&2", LONG_USEC, "out\n"},
        {"(sleep 0.05; echo late) & echo early", LONG_USEC, "early\nlate\n"},
        {"printf 'a\\n\\377\\n' >&2; exit 3", LONG_USEC, "sh exited with status 3: a \uFFFD"},
        {"kill -PIPE $$", LONG_USEC, "sh was ended by signal 13"},
        {"sleep 600 & sleep 600", 50000, "sh did not finish within 0.05 s"},
    };
    (void)signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Program program = {SHELL(cases[i].script), .timeout_usec = cases[i].timeout_usec, -1};
        g_autofree char *told = run(program, NULL);
        g_assert_cmpstr(told, ==, cases[i].told);
    }
}

static void test_only_the_last_words_are_kept(void)
{
    g_autofree char *told =
        run((Program){SHELL("seq 100000 >&2; false"), .timeout_usec = LONG_USEC, -1}, NULL);
    g_assert_true(g_str_has_suffix(told, " 99999 100000"));
    g_assert_cmpuint(strlen(told), <, 500);
}

static void assert_fails(const char *const *arguments, int stop_fd, Fault fault)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *told = run((Program){arguments, .timeout_usec = LONG_USEC, stop_fd}, &error);
    g_assert_null(told);
    g_assert_true(error_is(error, fault));
}

static void test_what_is_not_the_programs_doing_is_an_error(void)
{
    g_auto(Fd) stopped = eventfd(1, EFD_CLOEXEC);
    assert_fails((const char *const[]){"/no/such/program", NULL}, -1, FAULT_SETUP);
    assert_fails(SHELL("sleep 600"), stopped, FAULT_STOPPED);
    assert_fails(SHELL("yes"), -1, FAULT_REFUSED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/program/each-end-is-told", test_each_end_is_told);
    g_test_add_func("/program/only-the-last-words-are-kept", test_only_the_last_words_are_kept);
    g_test_add_func("/program/what-is-not-its-doing-is-an-error",
                    test_what_is_not_the_programs_doing_is_an_error);
    return g_test_run();
}
