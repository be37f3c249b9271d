#include "input/scratch.h"

#include "base/fd.h"

#include <fcntl.h>
#include <inttypes.h>

int scratch_open(GError **error)
{
    /* Not /tmp, which is often kept in memory. O_EXCL means that it can never be given a name. */
    const char *folder = g_getenv("TMPDIR");
    folder = folder && *folder ? folder : "/var/tmp";
    int fd = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        error_set_errno(error, "cannot make a temporary file in %s (TMPDIR picks the folder)",
                        folder);
    return fd;
}

bool sink_write(Sink *sink, Text bytes, GError **error)
{
    sink->size += bytes.length;
    if (sink->size > sink->max_bytes)
        return error_fail(error, FAILURE_TOO_LARGE,
                          "the file is larger than `max_file` (%" PRIu64 " bytes) once %s",
                          sink->max_bytes, sink->what);
    return fd_write(sink->fd, bytes.data, bytes.length, "a temporary file", error);
}
