#include "spool/intake.h"

#include "spool/flush.h"
#include "spool/marker.h"
#include "spool/name.h"

#include <errno.h>
#include <fcntl.h>

struct Intake {
    Spool *spool;
    const Feed *feed;
    FolderSet *sources;
    GPtrArray *taken;
    int work; /* the folder of the last claim taken */
    Flush *flush;
    Archiver *archiver;
};

static void taken_free(Taken *taken)
{
    opened_clear(&taken->opened);
    g_free(taken->checksum);
    g_clear_error(&taken->refusal);
    g_free(taken);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Taken, taken_free)

Intake *intake_new(Spool *spool, const Feed *feed, int stop_fd)
{
    Intake intake = {
        .spool = spool,
        .feed = feed,
        .sources = folder_set_new(),
        .taken = g_ptr_array_new_with_free_func((GDestroyNotify)taken_free),
        .archiver = archiver_new(feed, stop_fd),
    };
    return g_memdup2(&intake, sizeof intake);
}

void intake_free(Intake *intake)
{
    g_clear_pointer(&intake->flush, flush_free);
    archiver_free(intake->archiver);
    g_ptr_array_unref(intake->taken);
    g_hash_table_unref(intake->sources);
    g_free(intake);
}

Archiver *intake_archiver(Intake *intake)
{
    return intake->archiver;
}

static bool examine(const Intake *intake, PathAt place, Taken *taken, GError **error)
{
    return ready_examine(intake->feed, spool_is_remote(intake->spool), place, taken->candidate,
                         &taken->opened, error);
}

/* A rename acts on a name, which may have passed to another file since the look. */
static void confirm_claim(Taken *taken)
{
    Candidate *candidate = taken->candidate;
    g_autofree char *entry = claim_entry(candidate->claim, PART_FILE);
    const struct stat *before = &taken->opened.status;
    struct stat now;
    if (fstatat(candidate->claim->folder, entry, &now, AT_SYMLINK_NOFOLLOW) < 0 ||
        now.st_ino != before->st_ino || now.st_size != before->st_size ||
        file_modified_nsec(&now) != file_modified_nsec(before)) {
        candidate_unsettle(candidate);
        return;
    }
    candidate->stamp = file_stamp(&now);
    candidate->whole = true;
}

static bool explain_unclaimed(const Intake *intake, PathAt place, Taken *taken, GError **error)
{
    int number = errno;
    Candidate *candidate = taken->candidate;
    if (number == ENOENT && !file_exists(place)) {
        candidate->verdict = VERDICT_GONE;
    } else if (number == ENOENT && taken->opened.marker &&
               !file_exists((PathAt){place.folder, taken->opened.marker})) {
        candidate_defer(candidate, VERDICT_NO_MARKER);
    } else if (number == EPERM || (strchr(candidate->name, '/') &&
                                   (number == EACCES || number == EXDEV || number == EROFS))) {
        candidate_block(candidate,
                        "it cannot be moved (%s); its folder must belong to the user %s, or be "
                        "writable and not sticky, on the same mount as %s",
                        g_strerror(number), g_get_user_name(), intake->feed->incoming);
    } else {
        errno = number;
        return error_set_errno(error, "cannot move %s from %s to the work folder", candidate->name,
                               intake->feed->incoming);
    }
    return true;
}

static bool explain_no_folder(Candidate *candidate, GError *problem, GError **error)
{
    bool senders = strchr(candidate->name, '/');
    if (senders && error_is(problem, FAULT_SETUP)) {
        candidate->verdict = VERDICT_GONE;
        return true;
    }
    g_propagate_error(error, g_error_copy(problem));
    return false;
}

/* Where the file arrived. The flush syncs every folder that is opened here. */
static PathAt open_source(const Intake *intake, const char *name, GError **error)
{
    const char *incoming = intake->feed->incoming;
    g_autofree char *path = g_strconcat(incoming, "/", name, NULL);
    *strrchr(path, '/') = '\0';
    return (PathAt){folder_set_open(intake->sources, path, incoming, FOLDER_EXISTING, error),
                    name_base(name)};
}

static bool claim_if_ready(Intake *intake, Taken *taken, uint64_t room_bytes, GError **error)
{
    Candidate *candidate = taken->candidate;
    g_autoptr(GError) problem = NULL;
    PathAt place = open_source(intake, candidate->name, &problem);
    if (place.folder < 0)
        return explain_no_folder(candidate, problem, error);
    if (!examine(intake, place, taken, error))
        return false;
    if (candidate->verdict != VERDICT_READY || candidate->size > room_bytes)
        return true;
    g_autoptr(Claim) claim = spool_new_claim(intake->spool, candidate->name);
    if (!claim_take(claim, place, (PathAt){place.folder, taken->opened.marker}))
        return explain_unclaimed(intake, place, taken, error);
    candidate->claim = g_steal_pointer(&claim);
    confirm_claim(taken);
    return true;
}

static bool reopen_claim(const Intake *intake, Taken *taken, GError **error)
{
    const Claim *claim = taken->candidate->claim;
    g_autofree char *entry = claim_entry(claim, PART_FILE);
    /* The rename that claimed it may not be durable yet. Its folder may be gone, which is fine. */
    open_source(intake, claim->name, NULL);
    return examine(intake, (PathAt){claim->folder, entry}, taken, error);
}

static bool read_marker(const Intake *intake, Taken *taken, GError **error)
{
    const Claim *claim = taken->candidate->claim;
    g_autofree char *entry = claim_entry(claim, PART_MARKER);
    g_autoptr(GString) content = file_read((PathAt){claim->folder, entry}, MARKER_MAX_BYTES);
    if (!content && errno != ELOOP && errno != EACCES && errno != EISDIR && errno != ESPIPE)
        return error_set_errno(error, "cannot read the marker of %s", claim->name);
    const char *suffix = intake->feed->done_file;
    if (!content)
        error_fail(&taken->refusal, FAILURE_BAD_MARKER,
                   "its marker is not a readable, regular file");
    else
        taken->checksum = marker_checksum((Text){content->str, content->len});
    if (content && !taken->checksum && suffix && marker_needs_checksum(suffix))
        error_fail(&taken->refusal, FAILURE_BAD_MARKER,
                   "its %s marker holds no checksum; write one in hex, as sha256sum does", suffix);
    return true;
}

bool intake_take(Intake *intake, Candidate *candidate, uint64_t room_bytes, Taken **result,
                 GError **error)
{
    g_autoptr(Taken) taken = g_new(Taken, 1);
    *taken = (Taken){.candidate = candidate, .opened.fd = -1};
    *result = NULL;
    if (candidate->claim ? !reopen_claim(intake, taken, error)
                         : !claim_if_ready(intake, taken, room_bytes, error))
        return false;
    if (candidate->verdict != VERDICT_READY)
        return true;
    /* One flush covers one work folder. */
    if (!candidate->claim || candidate->size > room_bytes ||
        (intake->taken->len && candidate->claim->folder != intake->work)) {
        candidate->verdict = VERDICT_UNSEEN;
        return true;
    }
    if (taken->opened.fd < 0)
        error_fail(&taken->refusal, FAILURE_NOT_A_FILE, "it is not a regular file");
    else if (claim_has(candidate->claim, PART_MARKER) && !read_marker(intake, taken, error))
        return false;
    intake->work = candidate->claim->folder;
    *result = taken;
    g_ptr_array_add(intake->taken, g_steal_pointer(&taken));
    return true;
}

void intake_start(Intake *intake)
{
    g_autofree int *files = g_new(int, intake->taken->len);
    size_t count = 0;
    for (guint i = 0; i < intake->taken->len; i++) {
        const Taken *taken = intake->taken->pdata[i];
        if (taken->opened.fd >= 0)
            files[count++] = taken->opened.fd;
    }
    intake->flush =
        flush_start(files, count, intake->work, intake->sources, spool_is_remote(intake->spool));
}

static bool sync_rejects(const Claim *claim, GError **error)
{
    g_autofree char *entry = claim_entry(claim, PART_REJECTS);
    g_autofree char *what = g_strconcat("the rejected lines of ", claim->name, NULL);
    return file_sync_in_work((PathAt){claim->folder, entry}, what, error);
}

bool intake_secure(Intake *intake, Taken *taken, GError **error)
{
    Candidate *candidate = taken->candidate;
    if (!flush_wait(intake->flush, error) ||
        (claim_has(candidate->claim, PART_REJECTS) && !sync_rejects(candidate->claim, error)))
        return false;
    if (taken->opened.fd < 0)
        return true;
    struct stat status;
    if (fstat(taken->opened.fd, &status) < 0)
        return error_set_errno(error, "cannot examine %s", candidate->name);
    if (file_stamp(&status) == candidate->stamp && !opened_is_disturbed(&taken->opened))
        return true;
    candidate_unsettle(candidate);
    return error_set(error, FAULT_BUSY, "%s changed while it was loading", candidate->name);
}

bool intake_finish(Intake *intake, Taken *taken, const Outcome *outcome, GError **error)
{
    Claim *claim = taken->candidate->claim;
    g_autofree char *file = claim_entry(claim, PART_FILE);
    g_autofree char *rejects =
        claim_has(claim, PART_REJECTS) ? claim_entry(claim, PART_REJECTS) : NULL;
    if (!claim_remove_part(claim, PART_MARKER, error) ||
        !archiver_store(intake->archiver, (PathAt){claim->folder, file},
                        (PathAt){claim->folder, rejects}, outcome, error))
        return false;
    claim_discard(claim);
    return true;
}

bool intake_sync(Intake *intake, GError **error)
{
    return archiver_sync(intake->archiver, error) && folder_sync(intake->work, "for work", error);
}
