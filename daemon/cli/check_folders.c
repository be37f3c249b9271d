#include "cli/check_folders.h"

#include "cli/identity.h"

#include "spool/folder.h"
#include "spool/spool.h"
#include "spool/workdir.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>

typedef struct {
    const char *subject;
    const Feed *feed;         /* or NULL */
    const char *const *paths; /* ends with NULL */
} Folders;

char *path_existing_part(const char *path)
{
    char *part = g_strdup(path);
    struct stat status;
    while (stat(part, &status) < 0 && strlen(part) > 1)
        *MAX(strrchr(part, '/'), part + 1) = '\0';
    return part;
}

/* `top` is the folder to make, if `path` is missing and that is above it. */
static char *describe_denial(const char *path, const char *top, const char *existing)
{
    int number = errno;
    g_autofree char *user = identity_name(geteuid());
    g_autofree char *quoted = g_shell_quote(existing);
    g_autofree char *wanted = g_shell_quote(strlen(top) > strlen(existing) ? top : path);
    if (number != EACCES)
        return g_strdup_printf("cannot write in %s: %s. Mount it for writing, or choose another "
                               "folder",
                               existing, g_strerror(number));
    if (g_str_equal(existing, path))
        return g_strdup_printf("the user %s cannot read and write the folder %s. Run: sudo chown "
                               "%s %s && sudo chmod u+rwx %s",
                               user, path, user, quoted, quoted);
    if (access(existing, X_OK) < 0)
        return g_strdup_printf("the user %s cannot enter the folder %s. Run: sudo setfacl -m "
                               "u:%s:x %s",
                               user, existing, user, quoted);
    return g_strdup_printf("the user %s cannot create folders in %s. Run: sudo install -d -o %s %s",
                           user, existing, user, wanted);
}

/* What is wrong, with its fix; or NULL. */
static char *find_fault(const char *path, const char *top)
{
    g_autofree char *existing = path_existing_part(path);
    if (!g_file_test(existing, G_FILE_TEST_IS_DIR))
        return g_strdup_printf("%s is not a folder. Move it away, or choose another path",
                               existing);
    if (access(existing, R_OK | W_OK | X_OK) < 0)
        return describe_denial(path, top, existing);
    g_autofree char *next = g_strndup(
        path, (size_t)(strchrnul(path + MIN(strlen(existing) + 1, strlen(path)), '/') - path));
    if (strlen(next) > strlen(existing) && g_file_test(next, G_FILE_TEST_IS_SYMLINK))
        return g_strdup_printf("%s is a link that leads to no folder that can be reached. Make "
                               "that folder, or remove the link",
                               next);
    return NULL;
}

static char *find_work_fault(const Feed *feed)
{
    g_autofree char *home = spool_home_path(feed);
    g_autofree char *user = identity_name(geteuid());
    g_autofree char *quoted = g_shell_quote(home);
    char *fault = find_fault(home, feed->folder);
    if (fault || access(home, F_OK) < 0 || workdir_is_ours(home, feed->incoming))
        return fault;
    return g_strdup_printf("the work folder %s must be the user %s's alone. Run: sudo chown -R %s "
                           "%s && sudo chmod go-w %s",
                           home, user, user, quoted, quoted);
}

/* Takes over `fault`. Several folders often have one cause. */
static void add_fault(GPtrArray *faults, char *fault)
{
    if (fault && !g_ptr_array_find_with_equal_func(faults, fault, g_str_equal, NULL))
        g_ptr_array_add(faults, fault);
    else
        g_free(fault);
}

static GPtrArray *find_faults(const Folders *folders)
{
    const Feed *feed = folders->feed;
    GPtrArray *faults = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *path = folders->paths; *path; path++)
        add_fault(faults, find_fault(*path, feed && path_below(*path, feed->folder) ? feed->folder
                                                                                    : *path));
    if (feed)
        add_fault(faults, find_work_fault(feed));
    return faults;
}

static void advise_on_sticky_folder(const Feed *feed)
{
    struct stat status;
    if (!feed || geteuid() == 0 || stat(feed->incoming, &status) < 0 ||
        !(status.st_mode & S_ISVTX) || status.st_uid == geteuid())
        return;
    g_autofree char *user = identity_name(geteuid());
    g_autofree char *quoted = g_shell_quote(feed->incoming);
    finding_advice("%s: %s is sticky, so the user %s cannot take other users' files from it. Run: "
                   "sudo chown %s %s",
                   feed->name, feed->incoming, user, user, quoted);
}

static void advise_for_service(const Folders *folders, const char *service_user)
{
    const struct passwd *account = service_user && geteuid() == 0 ? getpwnam(service_user) : NULL;
    g_auto(Identity) identity = {0};
    if (!account || !identity_assume(&identity, account->pw_uid, account->pw_gid, NULL))
        return;
    g_autoptr(GPtrArray) faults = find_faults(folders);
    for (guint i = 0; i < faults->len; i++)
        finding_advice("%s: as the service, %s", folders->subject, (char *)faults->pdata[i]);
    advise_on_sticky_folder(folders->feed);
}

static void check(const Folders *folders, const char *service_user, Findings *findings)
{
    g_autoptr(GPtrArray) faults = find_faults(folders);
    for (guint i = 0; i < faults->len; i++) {
        g_autoptr(GError) error = g_error_new_literal(PGCHUTE_ERROR, FAULT_SETUP, faults->pdata[i]);
        finding_problem(findings, folders->subject, error);
    }
    if (faults->len)
        return;
    const char *first = folders->paths[0];
    finding_ok("%s: %s %s%s", folders->subject, folders->feed ? "files go in" : "written in", first,
               access(first, F_OK) == 0 ? "" : " (to be made)");
    advise_on_sticky_folder(folders->feed);
    advise_for_service(folders, service_user);
}

static void advise_on_mounts(const Feed *feed, const char *const *archives)
{
    g_auto(Fd) incoming = folder_open(feed->incoming, feed->incoming, FOLDER_EXISTING, NULL);
    if (incoming >= 0 && folder_is_remote(incoming) && !feed->done_file)
        finding_advice("%s: %s is on a network share, where only `settle` shows that an upload has "
                       "ended; `done_file` is safer",
                       feed->name, feed->incoming);
    for (; incoming >= 0 && *archives; archives++) {
        g_auto(Fd) archive = folder_open(*archives, feed->incoming, FOLDER_EXISTING, NULL);
        if (archive >= 0 && !folder_same_mount(incoming, archive))
            finding_advice("%s: %s is on another mount, so files are copied there, which is slower",
                           feed->name, *archives);
    }
}

void check_feed_folders(const FeedScope *scope, const char *service_user, Findings *findings)
{
    const Feed *feed = scope->feed;
    const char *const paths[] = {feed->incoming, feed->processed, feed->rejected, feed->failed,
                                 NULL};
    check(&(Folders){feed->name, feed, paths}, service_user, findings);
    advise_on_mounts(feed, paths + 1);
    g_autoptr(GPtrArray) orphans = spool_find_orphans(scope);
    for (guint i = 0; i < orphans->len; i++)
        finding_advice("%s: %s", feed->name, (char *)orphans->pdata[i]);
}

void check_metrics_folder(const Config *config, const char *service_user, Findings *findings)
{
    g_autofree char *folder = g_path_get_dirname(config->metrics_file);
    check(&(Folders){"metrics_file", NULL, (const char *const[]){folder, NULL}}, service_user,
          findings);
}
