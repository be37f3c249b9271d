#include "format/xlsx/choice.h"

#include "base/name.h"

#define LISTED_SHEETS 8

static const SheetEntry *entry_at(const Workbook *workbook, guint index)
{
    return &g_array_index(workbook->sheets, SheetEntry, index);
}

static char *list_names(const GPtrArray *entries)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(entries->len, LISTED_SHEETS); i++) {
        const SheetEntry *entry = entries->pdata[i];
        g_autofree char *name = text_quote(text_of(entry->name));
        g_string_append_printf(list, "%s%s%s", i ? ", " : "", name,
                               entry->is_hidden ? " (hidden)" : "");
    }
    if (entries->len > LISTED_SHEETS)
        g_string_append_printf(list, " and %u more", entries->len - LISTED_SHEETS);
    return g_string_free(list, FALSE);
}

static char *list_all_names(const Workbook *workbook)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < workbook->sheets->len; i++)
        g_ptr_array_add(all, (void *)entry_at(workbook, i));
    return list_names(all);
}

static GPtrArray *choose_by_name(const Workbook *workbook, const char *glob, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < workbook->sheets->len; i++)
        if (name_matches(glob, entry_at(workbook, i)->name))
            g_ptr_array_add(chosen, (void *)entry_at(workbook, i));
    if (chosen->len > 0)
        return g_steal_pointer(&chosen);
    g_autofree char *wanted = text_quote(text_of(glob));
    g_autofree char *names = list_all_names(workbook);
    error_fail(error, FAILURE_NOT_FOUND, "no sheet matches `sheet` (%s): the workbook has %s",
               wanted, names);
    return NULL;
}

/* How well a sheet could be the one. */
typedef enum {
    FIT_EMPTY,
    FIT_NONE,
    FIT_PARTLY, /* its header names some of the columns */
    FIT_WHOLLY,
} SheetFit;

static bool has_needed_names(const char *const *header, const ReadOptions *options)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *header; header++)
        g_hash_table_add(names, text_fold_name(text_of(*header)));
    for (size_t i = 0; i < options->name_count; i++)
        if (options->paths[i].is_needed && !g_hash_table_contains(names, options->names[i]))
            return false;
    return true;
}

static SheetFit fit_of(const Grid *grid, const ReadOptions *options)
{
    if (grid->is_empty)
        return FIT_EMPTY;
    /* With no table to go by, a sheet of one column is most likely notes. */
    if (options->name_count == 0)
        return grid->width - grid->margin > 1 || !options->dialect->header ? FIT_WHOLLY
                                                                           : FIT_PARTLY;
    if (!grid->layout.header)
        return FIT_NONE;
    return has_needed_names(grid->layout.header, options) ? FIT_WHOLLY : FIT_PARTLY;
}

static bool refuse_choice(const Workbook *workbook, const GPtrArray *best, bool several_fit,
                          GError **error)
{
    g_autofree char *names = several_fit ? list_names(best) : list_all_names(workbook);
    if (several_fit)
        return error_fail(error, FAILURE_LAYOUT,
                          "the rows could be on any of the sheets %s: set `sheet` to one name, or "
                          "to a glob such as \"*\" for all",
                          names);
    return error_fail(error, FAILURE_LAYOUT,
                      "no visible sheet has a header with all of the table's columns: set `sheet` "
                      "to one of %s",
                      names);
}

/* A single sheet that fits best is chosen even if it fits badly, for the sake of the reason why. */
static GPtrArray *choose_by_header(const Workbook *workbook, const ReadOptions *options,
                                   GError **error)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    SheetFit best_fit = FIT_EMPTY;
    bool has_hidden = false;
    for (guint i = 0; i < workbook->sheets->len; i++) {
        const SheetEntry *entry = entry_at(workbook, i);
        has_hidden |= entry->is_hidden;
        if (entry->is_hidden)
            continue;
        g_autoptr(Grid) grid = grid_open(workbook, entry, options, error);
        if (!grid)
            return NULL;
        SheetFit fit = fit_of(grid, options);
        if (fit > best_fit)
            g_ptr_array_set_size(best, 0);
        best_fit = MAX(best_fit, fit);
        if (fit == best_fit && fit != FIT_EMPTY)
            g_ptr_array_add(best, (void *)entry);
    }
    bool is_clear = best->len == 1 || (best->len == 0 && !has_hidden);
    bool several_fit = best_fit == FIT_WHOLLY || (best->len > 0 && options->name_count == 0);
    return is_clear || refuse_choice(workbook, best, several_fit, error) ? g_steal_pointer(&best)
                                                                         : NULL;
}

GPtrArray *sheets_choose(const Workbook *workbook, const ReadOptions *options, GError **error)
{
    const char *glob = options->dialect->sheet;
    if (!glob && (workbook->sheets->len > 1 || entry_at(workbook, 0)->is_hidden))
        return choose_by_header(workbook, options, error);
    return choose_by_name(workbook, glob ? glob : "*", error);
}
