/* The table of what counts as a duplicate, row by row. */
#include "ledger/dedupe.h"

#define LOAD ACTION_LOAD
#define DUPLICATE ACTION_DUPLICATE
#define CONFLICT ACTION_CONFLICT
#define REPLACE ACTION_REPLACE
#define CONTINUE ACTION_CONTINUE

typedef struct {
    const char *name;
    Mode mode;
    Resend resend;
    size_t count;
    Relation relations[2];
    Action expected[3]; /* by Dedupe: name_or_content, name, content */
} Case;

/* clang-format off */
static const Case CASES[] = {
    {"nothing-known", MODE_APPEND, RESEND_REJECT, 0, {{0}},
     {LOAD, LOAD, LOAD}},
    {"same-file", MODE_APPEND, RESEND_REJECT, 1, {{.same_name = true, .same_bytes = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"same-empty-file", MODE_APPEND, RESEND_REJECT, 1,
     {{.same_name = true, .same_bytes = true, .no_rows = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"same-file-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .same_bytes = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"older-version-of-a-name", MODE_APPEND, RESEND_REPLACE, 2,
     {{.same_name = true}, {.same_name = true, .same_bytes = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"a-b-a-in-append", MODE_APPEND, RESEND_REJECT, 1,
     {{.same_name = true, .same_bytes = true, .loaded_since = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"a-b-a-in-upsert", MODE_UPSERT, RESEND_REJECT, 1,
     {{.same_name = true, .same_bytes = true, .loaded_since = true}},
     {DUPLICATE, DUPLICATE, LOAD}},
    {"a-b-a-a-in-replace", MODE_REPLACE, RESEND_REJECT, 2,
     {{.same_bytes = true, .loaded_since = true}, {.same_bytes = true}},
     {DUPLICATE, LOAD, DUPLICATE}},
    {"renamed", MODE_APPEND, RESEND_REJECT, 1, {{.same_bytes = true}},
     {DUPLICATE, LOAD, DUPLICATE}},
    {"renamed-without-rows", MODE_APPEND, RESEND_REJECT, 1, {{.same_bytes = true, .no_rows = true}},
     {LOAD, LOAD, LOAD}},
    {"renamed-with-other-values", MODE_APPEND, RESEND_REJECT, 1,
     {{.same_bytes = true, .other_values = true}},
     {LOAD, LOAD, LOAD}},
    {"renamed-a-b-a-in-unique", MODE_UNIQUE, RESEND_REJECT, 1,
     {{.same_bytes = true, .loaded_since = true}},
     {DUPLICATE, LOAD, DUPLICATE}},
    {"renamed-a-b-a-in-replace", MODE_REPLACE, RESEND_REJECT, 1,
     {{.same_bytes = true, .loaded_since = true}},
     {LOAD, LOAD, LOAD}},
    {"renamed-to-a-known-name", MODE_APPEND, RESEND_REJECT, 2,
     {{.same_name = true}, {.same_bytes = true}},
     {DUPLICATE, DUPLICATE, DUPLICATE}},
    {"grown", MODE_APPEND, RESEND_REJECT, 1, {{.same_name = true, .growth = GROWTH_WHOLE}},
     {CONTINUE, DUPLICATE, CONTINUE}},
    {"grown-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .growth = GROWTH_WHOLE}},
     {CONTINUE, DUPLICATE, CONTINUE}},
    {"grown-in-upsert", MODE_UPSERT, RESEND_REJECT, 1,
     {{.same_name = true, .growth = GROWTH_WHOLE}},
     {LOAD, DUPLICATE, LOAD}},
    {"cut", MODE_APPEND, RESEND_REJECT, 1, {{.same_name = true, .growth = GROWTH_CUT}},
     {CONFLICT, DUPLICATE, CONFLICT}},
    {"cut-with-resend", MODE_APPEND, RESEND_REPLACE, 1, {{.same_name = true, .growth = GROWTH_CUT}},
     {REPLACE, DUPLICATE, REPLACE}},
    {"grown-past-undone-rows", MODE_APPEND, RESEND_REJECT, 1,
     {{.same_name = true, .growth = GROWTH_WHOLE, .grown = true, .incomplete = true}},
     {CONFLICT, DUPLICATE, CONFLICT}},
    {"grown-past-undone-rows-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .growth = GROWTH_WHOLE, .grown = true, .incomplete = true}},
     {REPLACE, DUPLICATE, CONFLICT}},
    {"start", MODE_APPEND, RESEND_REJECT, 1, {{.same_name = true, .growth = GROWTH_START}},
     {CONFLICT, DUPLICATE, DUPLICATE}},
    {"start-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .growth = GROWTH_START}},
     {REPLACE, DUPLICATE, DUPLICATE}},
    {"start-of-a-grown-file-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .growth = GROWTH_START, .grown = true}},
     {CONFLICT, DUPLICATE, DUPLICATE}},
    {"unclear-with-resend", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .growth = GROWTH_UNCLEAR}},
     {REPLACE, DUPLICATE, CONFLICT}},
    {"other-bytes-after-undo", MODE_APPEND, RESEND_REJECT, 1,
     {{.same_name = true, .withdrawn = true}},
     {LOAD, DUPLICATE, LOAD}},
    {"other-bytes", MODE_APPEND, RESEND_REJECT, 1, {{.same_name = true}},
     {CONFLICT, DUPLICATE, LOAD}},
    {"other-bytes-with-resend", MODE_APPEND, RESEND_REPLACE, 1, {{.same_name = true}},
     {REPLACE, DUPLICATE, LOAD}},
    {"other-bytes-in-unique", MODE_UNIQUE, RESEND_REJECT, 1, {{.same_name = true}},
     {LOAD, DUPLICATE, LOAD}},
    {"other-bytes-in-replace", MODE_REPLACE, RESEND_REJECT, 1, {{.same_name = true}},
     {LOAD, DUPLICATE, LOAD}},
    {"name-marked-as-loaded", MODE_APPEND, RESEND_REPLACE, 1,
     {{.same_name = true, .name_only = true}},
     {DUPLICATE, DUPLICATE, LOAD}},
};
/* clang-format on */

static void test_case(const void *data)
{
    const Case *test = data;
    for (Dedupe dedupe = DEDUPE_NAME_OR_CONTENT; dedupe <= DEDUPE_CONTENT; dedupe++) {
        Target target = {.mode = test->mode};
        Feed feed = {
            .dedupe = dedupe, .resend = test->resend, .targets = &target, .target_count = 1};
        Decision decision = dedupe_decide(dedupe_rules(&feed, false), test->relations, test->count);
        g_assert_cmpint(decision.action, ==, test->expected[dedupe]);
        if (decision.action != ACTION_LOAD)
            g_assert_cmpuint(decision.because, <, test->count);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *path = g_strconcat("/dedupe/", CASES[i].name, NULL);
        g_test_add_data_func(path, &CASES[i], test_case);
    }
    return g_test_run();
}
