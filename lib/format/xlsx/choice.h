/* Which of a workbook's sheets have a feed's rows. */
#pragma once

#include "format/xlsx/grid.h"

/* Those that `sheet` matches, or else the one visible sheet that fits the table: the workbook's own
 * SheetEntries, in its order. There may be none if all are empty. The caller unrefs the array. */
GPtrArray *sheets_choose(const Workbook *workbook, const ReadOptions *options, GError **error);
