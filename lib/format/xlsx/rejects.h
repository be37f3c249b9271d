/* A workbook's rejected rows, as a workbook: the same sheets, titles, header and footer around
 * them, and cells of the same types, so that the feed reads it as it did the first. */
#pragma once

#include "format/format.h"
#include "format/xlsx/workbook.h"

/* Borrows its arguments. `sheets` are the SheetEntries that are read. */
RejectsWriter *xlsx_rejects_new(const Workbook *workbook, const GPtrArray *sheets,
                                const ReadOptions *options, int fd);
