/* Some of a file's records, written as a file that the same feed can read: in the same encoding,
 * under the same header, and above the same footer with its row count put right. */
#pragma once

#include "format/format.h"

RejectsWriter *excerpt_new(const Reader *reader, int fd);
