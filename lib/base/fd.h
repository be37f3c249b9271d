/* File descriptors. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>
#include <unistd.h>

/* Opens a sender's file without following a link, waiting for a FIFO or taking a terminal. */
#define OPEN_UNTRUSTED (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* `g_auto(Fd) fd = open(...)` closes at the end of the scope. */
typedef int Fd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Fd, close, -1)

/* Writes everything. `what` names the file in the error. */
MUST_CHECK bool fd_write(int fd, const void *data, size_t length, const char *what, GError **error);

/* Reads `length` bytes at `offset`, fewer only at the end of the file. Returns -1 on error. */
MUST_CHECK ssize_t fd_read_at(int fd, void *data, size_t length, uint64_t offset, GError **error);

/* Fails with FAULT_STOPPED once `stop_fd` is readable. A negative one never is. */
MUST_CHECK bool fd_check_stop(int stop_fd, GError **error);
