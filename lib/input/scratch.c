#include "input/scratch.h"

#include "base/fd.h"

#include <fcntl.h>
#include <inttypes.h>

#define PIPE_BYTES 65536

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

bool sink_drain(Sink *sink, int pipe, GError **error)
{
    char block[PIPE_BYTES];
    ssize_t count = 0;
    while ((count = TEMP_FAILURE_RETRY(read(pipe, block, sizeof block))) > 0)
        if (!sink_write(sink, (Text){block, (size_t)count}, error))
            return false;
    return count == 0 || error_set_errno(error, "cannot read the input");
}
