/* Writing and moving single files so that nobody sees half of one. Callers sync the folders. */
#pragma once

#include "base/fd.h"
#include "base/text.h"

#include <sys/stat.h>

/* A name in an open folder. */
typedef struct {
    int folder;
    const char *name;
} FolderEntry;

/* Differs whenever the file, its bytes or its attributes do. Never 0. */
uint64_t file_stamp(const struct stat *status);

int64_t file_modified_nsec(const struct stat *status);

bool file_exists(FolderEntry place);

/* Up to `limit` bytes, with a terminator after them; or NULL with errno set. */
GString *file_read(FolderEntry place, size_t limit);

typedef enum {
    WRITE_DURABLE, /* the bytes are on disk before they have the name */
    WRITE_PUBLIC,  /* they need not be, and anyone may read them, whatever the umask */
} WriteKind;

/* Replaces the file in one step. */
MUST_CHECK bool file_write(FolderEntry place, Text content, WriteKind writing, GError **error);

/* Makes a file in a work folder durable, and its name too. `what` names it in the error. */
MUST_CHECK bool file_sync_in_work(FolderEntry place, const char *what, GError **error);

/* A rename that replaces nothing. Returns false with errno set. */
bool file_rename(FolderEntry from, FolderEntry to);

/* Moves a file, also to another filesystem, and completes such a move that was cut short.
 * FAULT_BUSY says that another file has the name. */
MUST_CHECK bool file_move(FolderEntry from, FolderEntry to, int stop_fd, GError **error);
