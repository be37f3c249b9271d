#include "input/unpack.h"

#include "base/fd.h"
#include "base/text.h"

ssize_t stored_read(Stored *stored, char *data, size_t length, GError **error)
{
    length = MIN(length, stored->size - stored->position);
    ssize_t count = fd_read_at(stored->fd, data, length, stored->position, error);
    if (count < 0)
        return -1;
    if ((size_t)count < length) {
        error_set(error, FAULT_BUSY, "the file became shorter while it was being read");
        return -1;
    }
    stored->position += length;
    return count;
}

const char *packing_name(Packing packing)
{
    static const char *const names[] = {
        [PACKING_GZIP] = "gzip", [PACKING_ZSTD] = "zstd", [PACKING_BZIP2] = "bzip2",
        [PACKING_XZ] = "xz",     [PACKING_ZIP] = "zip",
    };
    return names[packing];
}

bool packing_refuse(Packing packing, const char *detail, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(detail ? detail : "it ends too soon"));
    g_autofree char *shown = text_escape(text_of(trimmed), ESCAPE_CONTROLS);
    return error_fail(error, FAILURE_CORRUPT,
                      "the %s file is corrupt or cut short (%s): send it again",
                      packing_name(packing), shown);
}
