/* What a file is, by its first bytes. Its name is never asked. */
#pragma once

#include "base/text.h"
#include "input/unpack.h"

Packing signature_packing(Text head);

/* Fails with FAULT_FILE, saying what the file is, if it is of a known kind that is not text. */
MUST_CHECK bool signature_check_text(Text head, GError **error);

/* The same for a zip, by the name of a member that only a workbook or a document has. */
MUST_CHECK bool signature_check_member(const char *name, GError **error);
