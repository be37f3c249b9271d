#include "format/filter.h"

#include "base/name.h"

LineFilter *filter_new(const Dialect *dialect, const char *file_name, const char *sheet)
{
    if (!dialect->skip_lines && !dialect->only_lines)
        return NULL;
    LineFilter *filter = g_new(LineFilter, 1);
    *filter = (LineFilter){patterns_new(dialect->skip_lines), pattern_new(dialect->only_lines),
                           patterns_new(NULL)};
    for (const Dialect *const *other = dialect->others; other && *other; other++) {
        if (((*other)->member && !name_matches((*other)->member, file_name)) || (sheet && (*other)->sheet && !name_matches((*other)->sheet, sheet)))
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

LineOwner filter_owner(const LineFilter *filter, Text line)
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
    return error_fail(error, FAILURE_NOT_FOUND,
                      "no line matches `only_lines`: set `optional = true` if a file may have none");
}
