#include "infer/member_kinds.h"

#include "base/identifier.h"
#include "base/name.h"
#include "format/open.h"
#include "input/zip.h"

#define MAX_KINDS 200
#define LONG_NUMBER "\\d{4}[\\d_.-]*\\d|\\d{4}"
#define NOT_DATA                                                                                   \
    "^(read.?me|licen[cs]e|copying|notice)\\b|\\.(md|pdf|html?|docx?|rtf|xsd|png|jpe?g|md5|"       \
    "sha\\d+|sig|log)$"

static void kind_free(void *pointer)
{
    MemberKind *kind = pointer;
    g_free(kind->glob);
    g_free(kind->name);
    g_clear_pointer(&kind->inference, inference_free);
    g_free(kind);
}

static char *replace_numbers(const char *text, const char *replacement)
{
    g_auto(GStrv) parts = g_regex_split_simple(LONG_NUMBER, text, 0, 0);
    return g_strjoinv(replacement, parts);
}

static gboolean matches_path(const void *kind, const void *path)
{
    return name_matches(((const MemberKind *)kind)->glob, path);
}

static gboolean has_name(const void *kind, const void *name)
{
    return g_strcmp0(((const MemberKind *)kind)->name, name) == 0;
}

static MemberKind *kind_new(GPtrArray *others, const char *path)
{
    g_autofree char *file = g_strdup(name_base(path));
    g_autofree char *stem = g_ascii_strdown(file, name_extension(file) - file);
    g_autofree char *words = replace_numbers(stem, " ");
    g_autofree char *name = identifier_from_text(words);
    MemberKind *kind = g_new0(MemberKind, 1);
    kind->glob = replace_numbers(g_strdelimit(file, "[]*\\", '?'), "[0-9]*");
    bool usable = *name && !g_ptr_array_find_with_equal_func(others, name, has_name, NULL);
    kind->name = usable ? g_steal_pointer(&name)
                        : g_strdup_printf("%.50s_%u", *name ? name : "file", others->len + 1);
    return kind;
}

static bool infer_kind(MemberKind *kind, const Input *zip, const Feed *feed, GError **error)
{
    static const Dialect TAKES_THE_REST = {0};
    static const Dialect *const OTHERS[] = {&TAKES_THE_REST, NULL};
    if (g_regex_match_simple(NOT_DATA, kind->glob, G_REGEX_CASELESS, 0))
        return true;
    Target target = *feed->targets;
    target.dialect.member = kind->glob;
    target.dialect.others = OTHERS;
    Feed narrowed = *feed;
    narrowed.targets = &target;
    kind->inference = infer_from_sample(zip, &narrowed, error);
    return kind->inference != NULL;
}

bool infer_from_zip(const Input *input, const Feed *feed, GPtrArray **kinds, GError **error)
{
    const Dialect *dialect = &feed->targets->dialect;
    *kinds = NULL;
    if (dialect->member || !input_has_members(input, NULL))
        return true;
    g_autoptr(GPtrArray) paths = zip_list(input, error);
    if (!paths || !signature_check_zip(paths, error))
        return false;

    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(kind_free);
    guint file_count = 0;
    for (guint i = 0; i < paths->len && found->len <= MAX_KINDS; i++) {
        const char *path = paths->pdata[i];
        if (dialect_skips_member(dialect, path))
            continue;
        file_count++;
        if (!g_ptr_array_find_with_equal_func(found, path, matches_path, NULL))
            g_ptr_array_add(found, kind_new(found, path));
    }
    if (file_count < 2)
        return true;
    if (found->len > MAX_KINDS)
        return error_fail(error, FAILURE_ZIP_MEMBERS,
                          "the zip file holds more than %d kinds of file: set `member`", MAX_KINDS);
    bool has_data = false;
    for (guint i = 0; i < found->len; i++) {
        MemberKind *kind = found->pdata[i];
        if (!infer_kind(kind, input, feed, error))
            return false;
        has_data |= kind->inference != NULL;
    }
    *kinds = has_data ? g_steal_pointer(&found) : NULL;
    return true;
}
