/* Opening, making and syncing folders, without following a link that a sender could have laid. */
#pragma once

#include "base/fd.h"
#include "base/text.h"

/* Modes for `create`. What is made is durable, as are the folders above it. */
#define FOLDER_EXISTING 0
#define FOLDER_SHARED 0775
#define FOLDER_PRIVATE 0750

/* The rest of `path` if it is inside `folder`, "" if it is `folder`, or else NULL. */
const char *path_below(const char *path, const char *folder);

/* Opens an absolute path, following no link below `incoming`. Returns -1 with errno set, too. */
int folder_open(const char *path, const char *incoming, mode_t create, GError **error);

/* Opens `relative`, which may be "", following no link. Returns -1 with errno set. */
int folder_open_below(int folder, const char *relative, mode_t create);

/* What root has just made in a user's folder becomes that user's, so that a command run with sudo
 * does not lock the service out. */
void folder_hand_over(int parent, int fd);

MUST_CHECK bool folder_check_writable(int folder, const char *path, GError **error);
MUST_CHECK bool folder_sync(int folder, const char *path, GError **error);

/* Also those above it, since whoever made one of them may have died before syncing its parent. */
MUST_CHECK bool folder_sync_upwards(int folder, const char *path, GError **error);

/* Whether files there can change without this kernel knowing: no events, and no leases. */
bool folder_is_remote(int folder);

/* Whether a file can be renamed from one to the other. */
bool folder_same_mount(int a, int b);

/* Whether `path` still leads to what `fd` is open on. */
bool path_leads_to(const char *path, int fd);

/* The names in a folder, sorted; or NULL with errno set. */
GPtrArray *folder_list(int folder);

/* Removing what is not there succeeds. */
MUST_CHECK bool folder_remove(int folder, const char *name, GError **error);

/* Folders that a batch has open, each opened once and synced once. */
typedef GHashTable FolderSet;
FolderSet *folder_set_new(void);

/* As folder_open, but the set owns the descriptor. */
int folder_set_open(FolderSet *set, const char *path, const char *incoming, mode_t create,
                    GError **error);
MUST_CHECK bool folder_set_sync(FolderSet *set, GError **error);
