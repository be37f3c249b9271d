/* What a workbook's sheets have in common: their list, the strings, the styles and the calendar. */
#pragma once

#include "format/xlsx/number_format.h"
#include "format/xlsx/part.h"

typedef struct {
    char *name;
    char *path;
    bool is_hidden;
} SheetEntry;

typedef struct {
    XlsxPackage package;
    int scratch_fd; /* which holds it, if it came compressed; or -1 */
    GArray *sheets; /* of SheetEntry: the worksheets in the order of their tabs, without charts */
    bool is_1904;
    bool is_uncalculated; /* its writer asks Excel to work out every formula on opening it */
    GArray *formats;      /* of NumberFormat, by style */
    Buffer strings;       /* the shared ones, end to end */
    GArray *string_ends;  /* of uint32_t */
} Workbook;

/* Whether the input is a zip of Office's kind, or for workbook_open to unpack or refuse. `error` is
 * not NULL. */
bool workbook_recognizes(const Input *input, GError **error);

/* Refuses by name any Office file that is not .xlsx or .xlsm. */
Workbook *workbook_open(const Input *input, uint64_t max_record_bytes, GError **error);
void workbook_free(Workbook *workbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbook, workbook_free)

/* `index` is less than the length of `string_ends`. The text still has its escapes. */
static inline Text workbook_string(const Workbook *workbook, size_t index)
{
    const uint32_t *ends = (const uint32_t *)workbook->string_ends->data;
    uint32_t start = index > 0 ? ends[index - 1] : 0;
    return (Text){workbook->strings.data + start, ends[index] - start};
}

/* For the start of an element within a string, shared or not: sends the text of its runs to `text`,
 * and passes over their fonts and pronunciation. Returns what a handler must. */
bool rich_text_start(Part *part, const char *name, Buffer *text);
