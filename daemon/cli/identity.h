/* Acting as another user for a while. Only root can. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* All zeros is nobody else. Clearing it makes the process root again. */
typedef struct {
    gid_t *groups; /* root's, to go back to */
    int group_count;
    gid_t gid;
} Identity;

/* A user who has an account gets its groups; any other gets just `gid`. */
MUST_CHECK bool identity_assume(Identity *identity, uid_t uid, gid_t gid, GError **error);
void identity_clear(Identity *identity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Identity, identity_clear)

/* The user's name, or else the number. The caller frees it. */
char *identity_name(uid_t uid);
