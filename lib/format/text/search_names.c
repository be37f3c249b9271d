#include "format/text/search.h"

#include <stdlib.h>

#define NAME_MAX_BYTES 4096

/* Below a line with most of the names, only the second row of a header could do better. */
#define LINES_AFTER_GOOD_MATCH 2

/* How good a header a line makes. Earlier members count for more. */
typedef struct {
    size_t names;
    size_t words;
    size_t filled;
    size_t fields;
} Score;

typedef struct {
    const char **names; /* sorted */
    bool *seen;
    size_t count;
    Row row;
    Score best;
    const char *best_line;
    const char *best_delimiter;
} Contest;

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static size_t count_names(Contest *contest)
{
    const Row *row = &contest->row;
    size_t count = 0;
    memset(contest->seen, 0, contest->count * sizeof *contest->seen);
    for (size_t i = 0; i < MIN(row->count, ROW_MAX_FIELDS); i++) {
        Text text = row->fields[i].text;
        if (text.length == 0 || text.length > NAME_MAX_BYTES)
            continue;
        g_autofree char *folded = text_fold_name(text);
        const char **name =
            bsearch(&folded, contest->names, contest->count, sizeof *name, compare_names);
        if (name && !contest->seen[name - contest->names]) {
            contest->seen[name - contest->names] = true;
            count++;
        }
    }
    return count;
}

static bool beats(Score a, Score b)
{
    if (a.names != b.names)
        return a.names > b.names;
    if (a.words != b.words)
        return a.words > b.words;
    return a.filled > b.filled;
}

static void enter(Contest *contest, const Search *search, const char *line, const char *delimiter)
{
    Splitter splitter = splitter_new(search->window, search->options, delimiter);
    splitter_split(&splitter, line, &contest->row);
    size_t names = row_is_broken(&contest->row) ? 0 : count_names(contest);
    if (names == 0)
        return;
    Census census = row_census(&contest->row);
    Score score = {names, census.filled - census.numbers, census.filled, contest->row.count};
    bool splits_better = line == contest->best_line && !beats(contest->best, score) &&
                         score.fields > contest->best.fields;
    if (beats(score, contest->best) || splits_better) {
        contest->best = score;
        contest->best_line = line;
        contest->best_delimiter = delimiter;
    }
}

static void enter_line(Contest *contest, const Search *search, const Row *line)
{
    Text text = extent_text(&line->extent);
    Delimiters delimiters = sample_delimiters(search->delimiter);
    /* A quoted name may hold a line break, which puts the first delimiter on a later line. */
    bool may_go_on =
        token_is_at(text_of(search->options->dialect->quote), text.data, search->window->end);
    bool tried = false;
    for (const char *const *each = delimiters.each; *each; each++) {
        if (may_go_on || memchr(text.data, **each, text.length)) {
            enter(contest, search, text.data, *each);
            tried = true;
        }
    }
    if (!tried || contest->count == 1)
        enter(contest, search, text.data, search->delimiter);
}

static void hold(Contest *contest, const Search *search)
{
    Splitter splitter = splitter_new(search->window, search->options, NULL);
    Splitter lines = splitter_for_lines(&splitter);
    const Footer none = {0};
    g_auto(Sample) sample = sample_new(&lines, &none, search->window->at, search_depth(search));
    while (sample_next(&sample)) {
        enter_line(contest, search, &sample.row);
        size_t names = contest->best.names;
        if (names > 1 && names == contest->count)
            break;
        if (names > 2 && names * 2 > contest->count)
            sample.rows_left = MIN(sample.rows_left, LINES_AFTER_GOOD_MATCH);
    }
}

bool search_by_names(Search *search, GError **error)
{
    size_t count = search->options->name_count;
    g_autofree const char **names = g_memdup2(search->options->names, count * sizeof *names);
    g_autofree bool *seen = g_new(bool, count);
    qsort(names, count, sizeof *names, compare_names);
    Contest contest = {.names = names, .seen = seen, .count = count};
    hold(&contest, search);
    row_clear(&contest.row);

    if (!contest.best_line)
        return search_refuse(search, "no header names any of the table's columns",
                             "set `header = false` if there is none, `delimiter` if it is an "
                             "unusual one, `columns` if the names differ, or check `skip_rows`",
                             error);
    search->first = contest.best_line;
    if (contest.best.fields > 1)
        search->delimiter = contest.best_delimiter;
    return true;
}
