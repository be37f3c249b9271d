/* A folder for claims: ours alone, locked, and of a format that this version knows. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    int fd;
    int lock;
} Workdir;

/* Makes it if need be. FAULT_BUSY says that another process has it. */
Workdir *workdir_open(const char *path, const char *incoming, GError **error);
void workdir_free(Workdir *workdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workdir, workdir_free)

/* Whether its path still leads to the lock that we hold. */
bool workdir_is_intact(const Workdir *workdir);

/* Whether it exists and nobody else can have put anything in it. */
bool workdir_is_ours(const char *path, const char *incoming);

/* Whether some process holds it. */
bool workdir_is_held(int folder);
