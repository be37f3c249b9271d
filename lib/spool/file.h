/* Writing and moving single files so that nobody sees half of one. Callers sync the folders. */
#pragma once

#include "base/fd.h"
#include "base/text.h"

#include <sys/stat.h>

/* A name in an open folder. */
typedef struct {
    int folder;
    const char *name;
} PathAt;

/* Differs whenever the file, its bytes or its attributes do. Never 0. */
uint64_t file_stamp(const struct stat *status);

int64_t file_modified_nsec(const struct stat *status);

bool file_exists(PathAt place);

/* Up to `limit` bytes, with a terminator after them; or NULL with errno set. */
GString *file_read(PathAt place, size_t limit);

typedef enum {
    WRITE_DURABLE, /* the bytes are on disk before they have the name */
    WRITE_PUBLIC,  /* they need not be, and anyone may read them, whatever the umask */
} Writing;

/* Replaces the file in one step. */
MUST_CHECK bool file_write(PathAt place, Text content, Writing writing, GError **error);

/* Makes a file in a work folder durable, and its name too. `what` names it in the error. */
MUST_CHECK bool file_sync_in_work(PathAt place, const char *what, GError **error);

/* A rename that replaces nothing. Returns false with errno set. */
bool file_rename(PathAt from, PathAt to);

/* Moves a file, also to another filesystem, and completes such a move that was cut short.
 * FAULT_BUSY says that another file has the name. */
MUST_CHECK bool file_move(PathAt from, PathAt to, int stop_fd, GError **error);
