#include "mapping/header.h"

/* PostgreSQL cuts a name to 63 bytes, at the start of a character. */
#define CUT_NAME_BYTES 60
#define LISTED_NAMES 20

/* How well a header spells a name that folds as it does. The bits add up, and more is better. */
enum {
    FIT_LETTERS = 1,
    FIT_EXACT = 2,
    FIT_ACCENTS = 4,
    FIT_PUNCTUATION = 8,
    FIT_SYMBOLS = 16,
};

/* Whether the character at `at` counts, in one way of comparing names. */
typedef bool CharacterTest(const char *name, const char *at);

/* What changes a name's meaning, as in "C#", "Net %", "Price €" and "Qty-". */
static bool is_symbol(const char *name, const char *at)
{
    bool is_minus = *at == '-' && (at == name || (at[-1] != '-' && (!at[1] || at[1] == ')')));
    GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
    return type == G_UNICODE_CURRENCY_SYMBOL || type == G_UNICODE_MATH_SYMBOL || *at == '%' ||
           *at == '#' || is_minus;
}

static bool is_punctuation(const char *name G_GNUC_UNUSED, const char *at)
{
    return g_ascii_ispunct(*at) && *at != '_';
}

static bool is_accented(const char *name G_GNUC_UNUSED, const char *at)
{
    return *at & 0x80 && g_unichar_isalpha(g_utf8_get_char(at));
}

static const char *next_that(CharacterTest *counts, const char *name, const char *at)
{
    while (*at && !counts(name, at))
        at = g_utf8_next_char(at);
    return at;
}

static bool agree_in(CharacterTest *counts, const char *a, const char *b)
{
    for (const char *in_a = a, *in_b = b;;
         in_a = g_utf8_next_char(in_a), in_b = g_utf8_next_char(in_b)) {
        in_a = next_that(counts, a, in_a);
        in_b = next_that(counts, b, in_b);
        if (g_unichar_tolower(g_utf8_get_char(in_a)) != g_unichar_tolower(g_utf8_get_char(in_b)))
            return false;
        if (!*in_a)
            return true;
    }
}

/* Returns 0 if the header does not name the column. A name that has symbols needs the same ones. */
static unsigned measure_fit(const Binding *binding, const char *header, const char *folded)
{
    const char *name = binding->header;
    bool cut = !binding->settings->from && strlen(name) >= CUT_NAME_BYTES;
    if (!(cut ? g_str_has_prefix(folded, binding->folded) : g_str_equal(folded, binding->folded)))
        return 0;
    if (path_is_enclosing(header) || path_is_enclosing(name))
        return g_str_equal(header, name) ? FIT_LETTERS | FIT_EXACT : 0;
    if (!agree_in(is_symbol, header, name))
        return cut || !*next_that(is_symbol, name, name) ? FIT_LETTERS : 0;
    return FIT_LETTERS | FIT_SYMBOLS | (g_str_equal(header, name) ? FIT_EXACT : 0) |
           (agree_in(is_accented, header, name) ? FIT_ACCENTS : 0) |
           (agree_in(is_punctuation, header, name) ? FIT_PUNCTUATION : 0);
}

/* The best claim that another column has to a header. A `from` may share its header, so it has no
 * rivals, and stands in the way only of a column that it outdoes. */
static unsigned rival_fit(const Mapping *mapping, const Binding *binding, const char *header,
                          const char *folded, unsigned own_fit)
{
    unsigned best = 0;
    for (size_t i = 0; !binding->settings->from && i < mapping->table->column_count; i++) {
        const Binding *other = &mapping->bindings[i];
        if (other == binding || g_strcmp0(other->folded, binding->folded) != 0)
            continue;
        unsigned fit = measure_fit(other, header, folded);
        if (fit > own_fit || !other->settings->from)
            best = MAX(best, fit);
    }
    return best;
}

bool header_find(const Mapping *mapping, const Binding *binding, const char *const *header,
                 const GPtrArray *folded, size_t *field, GError **error)
{
    unsigned best = 0;
    bool tied = false;
    *field = NO_FIELD;
    for (size_t i = 0; i < folded->len; i++) {
        unsigned fit = measure_fit(binding, header[i], folded->pdata[i]);
        if (fit == 0 || fit < best)
            continue;
        unsigned rival = rival_fit(mapping, binding, header[i], folded->pdata[i], fit);
        if (rival > fit)
            continue;
        tied = fit == best || fit == rival;
        best = fit;
        *field = i;
    }
    if (!tied)
        return true;
    g_autofree char *quoted = text_quote(text_of(header[*field]));
    return error_fail(
        error, FAILURE_AMBIGUOUS_HEADER,
        "the header %s is ambiguous, since several headers or columns have such a "
        "name: give column \"%s\" a `position` in `columns`, or a `from` that spells one exactly",
        quoted, binding->column->name);
}

bool header_fits_column(const char *header, const char *column)
{
    g_autofree char *folded_header = text_fold_name(text_of(header));
    g_autofree char *folded_column = text_fold_name(text_of(column));
    Binding binding = {.settings = &(ColumnSettings){0}, .header = column, .folded = folded_column};
    return measure_fit(&binding, header, folded_header) > 0;
}

bool header_equal(const char *a, const char *b)
{
    return text_names_equal(a, b) && agree_in(is_symbol, a, b);
}

static char *fold_glob(const char *glob)
{
    g_auto(GStrv) parts = g_regex_split_simple("([*?])", glob, 0, 0);
    for (char **part = parts; *part; part++) {
        g_autofree char *written = *part;
        *part = g_regex_match_simple("^[\\s_-]+$", written, 0, 0)
                    ? g_strdup("")
                    : text_fold_name(text_of(written));
    }
    return g_strjoinv("", parts);
}

bool header_matches(const char *header, const char *const *globs)
{
    g_autofree char *folded = text_fold_name(text_of(header));
    for (; *globs; globs++) {
        g_autofree char *folded_glob = fold_glob(*globs);
        if (g_pattern_match_simple(*globs, header) || g_pattern_match_simple(folded_glob, folded))
            return true;
    }
    return false;
}

char *header_list(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, LISTED_NAMES); i++) {
        g_autofree char *quoted = text_quote(text_of(names->pdata[i]));
        g_string_append_printf(list, "%s%s", i ? ", " : "", quoted);
    }
    if (names->len > LISTED_NAMES)
        g_string_append(list, " and more");
    return g_string_free(list, names->len == 0);
}
