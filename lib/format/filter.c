#include "format/filter.h"

#include "base/name.h"

/* What `owners` holds. A LineOwner is added to the last. */
enum {
    OWNER_NOT_MET,
    OWNER_DEPENDS,
    OWNER_KNOWN,
};

LineFilter *filter_new(const Dialect *dialect, const char *file_name, const char *sheet)
{
    if (!dialect->skip_lines && !dialect->only_lines)
        return NULL;
    LineFilter *filter = g_new(LineFilter, 1);
    *filter = (LineFilter){patterns_new(dialect->skip_lines), pattern_new(dialect->only_lines),
                           patterns_new(NULL)};
    for (const Dialect *const *other = dialect->others; other && *other; other++) {
        if (((*other)->member && !name_matches((*other)->member, file_name)) ||
            (sheet && (*other)->sheet && !name_matches((*other)->sheet, sheet)))
            continue;
        LinePattern *theirs = pattern_new((*other)->only_lines);
        filter->others_take_all |= !theirs;
        g_ptr_array_add(filter->others, theirs);
    }
    return filter;
}

void filter_free(LineFilter *filter)
{
    if (!filter)
        return;
    g_ptr_array_unref(filter->skipped);
    pattern_free(filter->own);
    g_ptr_array_unref(filter->others);
    g_free(filter);
}

static LineOwner match_owner(const LineFilter *filter, Text line)
{
    if (line.length == 0)
        return filter->own ? LINE_UNTAKEN : LINE_OWN;
    if (patterns_match(filter->skipped, line))
        return LINE_SKIPPED;
    if (!filter->own || pattern_matches(filter->own, line))
        return LINE_OWN;
    return filter->others_take_all || patterns_match(filter->others, line) ? LINE_OTHERS
                                                                           : LINE_UNTAKEN;
}

static bool are_decided_by(const GPtrArray *patterns, Text prefix)
{
    for (guint i = 0; i < patterns->len; i++)
        if (!pattern_is_decided_by(patterns->pdata[i], prefix))
            return false;
    return true;
}

/* Each table's reader asks about every line, and a record's type mostly shows in two bytes. */
LineOwner filter_owner(LineFilter *filter, Text line)
{
    Text prefix = {line.data, 2};
    if (line.length < prefix.length || (line.data[0] | line.data[1]) & 0x80)
        return match_owner(filter, line);
    uint8_t *known = &filter->owners[(size_t)line.data[0]][(size_t)line.data[1]];
    if (G_UNLIKELY(*known == OWNER_NOT_MET)) {
        bool decided = pattern_is_decided_by(filter->own, prefix) &&
                       are_decided_by(filter->skipped, prefix) &&
                       are_decided_by(filter->others, prefix);
        *known = (uint8_t)(decided ? OWNER_KNOWN + match_owner(filter, line) : OWNER_DEPENDS);
    }
    return *known == OWNER_DEPENDS ? match_owner(filter, line) : (LineOwner)(*known - OWNER_KNOWN);
}

bool filter_picks(const LineFilter *filter, Text line)
{
    return filter && filter->own && !patterns_match(filter->skipped, line) &&
           (pattern_matches(filter->own, line) || patterns_match(filter->others, line));
}

bool filter_refuse(Text line, const char *place, GError **error)
{
    g_autofree char *shown = text_quote(line);
    return error_fail(error, FAILURE_LAYOUT,
                      "%s, %s, matches no `only_lines`: give such lines a table, or "
                      "leave them out with `skip_lines`",
                      place, shown);
}

bool filter_refuse_none(GError **error)
{
    return error_fail(
        error, FAILURE_NOT_FOUND,
        "no line matches `only_lines`: set `optional = true` if a file may have none");
}
