#include "cli/identity.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

bool identity_assume(Identity *identity, uid_t uid, gid_t gid, GError **error)
{
    int room = MAX(getgroups(0, NULL), 1);
    identity->groups = g_new(gid_t, (size_t)room);
    identity->group_count = getgroups(room, identity->groups);
    identity->gid = getegid();

    const struct passwd *account = getpwuid(uid);
    gid_t primary = account ? account->pw_gid : gid;
    return ((account ? initgroups(account->pw_name, primary) : setgroups(0, NULL)) == 0 &&
            setegid(primary) == 0 && setresuid(uid, uid, 0) == 0) ||
           error_set_errno(error, "cannot act as the user with id %u", uid);
}

void identity_clear(Identity *identity)
{
    if (identity->groups && setresuid(0, 0, 0) == 0 && setegid(identity->gid) == 0)
        (void)setgroups((size_t)identity->group_count, identity->groups);
    g_clear_pointer(&identity->groups, g_free);
}

char *identity_name(uid_t uid)
{
    const struct passwd *account = getpwuid(uid);
    return account ? g_strdup(account->pw_name) : g_strdup_printf("%u", uid);
}
