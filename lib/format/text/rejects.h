/* Some of a file's records, written as a file that the same feed can read: in the same encoding,
 * under the same header, and above the same footer with its row count put right. */
#pragma once

#include "format/text/layout.h"

/* Borrows everything. */
RejectsWriter *text_rejects_new(const TextLayout *layout, const Footer *footer, int fd);
