/* A file's layout, held against that of the feed's last file. */
#pragma once

#include "load/file_load.h"

/* For a file that the writer has planned. Fails if a column would quietly take its default because
 * the sender renamed or dropped it. In a mode that updates, that is allowed of a file which adds no
 * rows, and `lacking` is set to the words for one that does; the caller frees them. New headers go
 * in the outcome's `drift`. The layout becomes the one for the next file to meet. */
MUST_CHECK bool drift_check(const LoadContext *context, const Writer *writer, const FileLoad *file,
                            char **lacking, GError **error);
