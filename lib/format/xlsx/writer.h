/* Writes a plain workbook, one sheet after another, in constant memory. */
#pragma once

#include "format/cells.h"

typedef struct WorkbookWriter WorkbookWriter;

/* Borrows the descriptor. Excel opens a file named .xlsm only if it says that it `has_macros`. */
WorkbookWriter *workbook_writer_new(int fd, bool has_macros);
void workbook_writer_free(WorkbookWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkbookWriter, workbook_writer_free)

/* A failure of these is reported by workbook_writer_finish. Row numbers must rise within a
 * sheet. */
void workbook_writer_add_sheet(WorkbookWriter *writer, const char *name);
void workbook_writer_add_row(WorkbookWriter *writer, int64_t number, Cells cells);

MUST_CHECK bool workbook_writer_finish(WorkbookWriter *writer, GError **error);
