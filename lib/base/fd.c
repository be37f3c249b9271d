#include "base/fd.h"

#include <errno.h>
#include <poll.h>

bool fd_write(int fd, const void *data, size_t length, const char *what, GError **error)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, length - done));
        if (count < 0)
            return error_set_errno(error, "cannot write %s", what);
        done += (size_t)count;
    }
    return true;
}

ssize_t fd_read_at(int fd, void *data, size_t length, uint64_t offset, GError **error)
{
    size_t done = 0;
    while (done < length) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(fd, (char *)data + done, length - done, (off_t)(offset + done)));
        if (count < 0) {
            error_set_errno(error, "cannot read the file");
            return -1;
        }
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return (ssize_t)done;
}

bool fd_check_stop(int stop_fd, GError **error)
{
    struct pollfd stop = {.fd = stop_fd, .events = POLLIN};
    return poll(&stop, 1, 0) <= 0 || error_set(error, FAULT_STOPPED, "asked to stop");
}
