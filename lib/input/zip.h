/* Zip files, and the two compressions that libarchive reads in the same way: zstd and bzip2. */
#pragma once

#include "input/decompress.h"

/* Whether the content is a zip, by its first bytes. One inside another does not count. False with
 * the error set if the read fails. */
bool zip_recognizes(const Input *input, GError **error);

/* The paths of a zip's files, in the order in which they are stored, without folders and what macOS
 * and Windows add. They are composed UTF-8, with slashes. Fails if they add up to more than
 * `max_file`. The caller unrefs the array. */
GPtrArray *zip_list(const Input *zip, GError **error);

/* Finds a path in that list, whatever the case of its ASCII letters. */
bool zip_find(GPtrArray *paths, const char *path, guint *index);

/* One of the files in that list, for stream_open. It borrows its name from the list. */
Input zip_member(const Input *zip, const GPtrArray *paths, guint index);

void zip_cursor_clear(ZipCursor *cursor);

/* For stream_open. With no `member`, a zip must hold exactly one file. */
Decompressor *decompress_with_libarchive(const Input *input, Compression compression,
                                         GError **error);
