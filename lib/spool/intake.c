#include "spool/intake.h"

#include "base/name.h"
#include "spool/folder.h"
#include "spool/marker.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>

/* One syncfs costs about as much as this many fsyncs, each of which flushes the disk's cache. */
#define SYNCFS_MIN_FILES 8

/* But it also writes what other programs have left unwritten. If that is slow, it gets a rest. */
#define SYNCFS_SLOW_USEC 250000
#define SYNCFS_REST_FACTOR 20
static atomic_int_fast64_t syncfs_rests_until_usec;

/* Makes a batch's files and folders durable on a thread of its own, while the rows are loading. */
typedef struct {
    int *files;
    size_t count;
    int work;           /* the folder of the claims */
    FolderSet *sources; /* the folders that they came from */
    bool remote;
    pthread_t thread;
    bool running;
    GError *error;
} Flush;

static bool sync_each(const Flush *flush)
{
    for (size_t i = 0; flush->count > 1 && i < flush->count; i++)
        sync_file_range(flush->files[i], 0, 0, SYNC_FILE_RANGE_WRITE);
    for (size_t i = 0; i < flush->count; i++)
        if (fsync(flush->files[i]) < 0)
            return false;
    return true;
}

static bool sync_files(const Flush *flush)
{
    int64_t start = g_get_monotonic_time();
    if (flush->count < SYNCFS_MIN_FILES || flush->remote || start < syncfs_rests_until_usec)
        return sync_each(flush);
    if (syncfs(flush->work) < 0)
        return false;
    int64_t took = g_get_monotonic_time() - start;
    if (took > SYNCFS_SLOW_USEC)
        syncfs_rests_until_usec = start + took * SYNCFS_REST_FACTOR;
    return true;
}

static bool sync_all(const Flush *flush, GError **error)
{
    if (!sync_files(flush))
        return error_set_errno(error, "cannot sync a delivered file");
    return folder_sync(flush->work, "for work", error) && folder_set_sync(flush->sources, error);
}

static void *flush_run(void *context)
{
    Flush *flush = context;
    sync_all(flush, &flush->error);
    return NULL;
}

/* May be called again, and gives the same answer. */
static bool flush_wait(Flush *flush, GError **error)
{
    if (flush->running)
        pthread_join(flush->thread, NULL);
    flush->running = false;
    if (flush->error)
        g_propagate_error(error, g_error_copy(flush->error));
    return !flush->error;
}

struct Intake {
    Spool *spool;
    const Feed *feed;
    GPtrArray *files;
    Flush flush;
    Archiver *archiver;
};

static void claimed_file_free(ClaimedFile *file)
{
    open_file_clear(&file->opened);
    g_free(file->checksum);
    g_clear_error(&file->refusal);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClaimedFile, claimed_file_free)

Intake *intake_new(Spool *spool, const Feed *feed, Archiver *archiver)
{
    Intake intake = {
        .spool = spool,
        .feed = feed,
        .flush = {.sources = folder_set_new(), .remote = spool_is_remote(spool)},
        .files = g_ptr_array_new_with_free_func((GDestroyNotify)claimed_file_free),
        .archiver = archiver,
    };
    return g_memdup2(&intake, sizeof intake);
}

void intake_free(Intake *intake)
{
    if (!flush_wait(&intake->flush, NULL))
        g_error_free(intake->flush.error);
    g_free(intake->flush.files);
    g_ptr_array_unref(intake->files);
    g_hash_table_unref(intake->flush.sources);
    g_free(intake);
}

static bool examine(const Intake *intake, FolderEntry place, ClaimedFile *file, GError **error)
{
    return candidate_examine(intake->feed, spool_is_remote(intake->spool), place, file->candidate,
                             &file->opened, error);
}

/* A rename acts on a name, which may have passed to another file since the look. */
static void confirm_claim(ClaimedFile *file)
{
    Candidate *candidate = file->candidate;
    g_autofree char *entry = claim_entry(candidate->claim, PART_FILE);
    const struct stat *before = &file->opened.status;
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

static bool explain_unclaimed(const Intake *intake, FolderEntry place, ClaimedFile *file,
                              GError **error)
{
    int number = errno;
    Candidate *candidate = file->candidate;
    if (number == ENOENT && !file_exists(place)) {
        candidate->readiness = READINESS_GONE;
    } else if (number == ENOENT && file->opened.marker &&
               !file_exists((FolderEntry){place.folder, file->opened.marker})) {
        candidate_defer(candidate, READINESS_NO_MARKER);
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
        candidate->readiness = READINESS_GONE;
        return true;
    }
    g_propagate_error(error, g_error_copy(problem));
    return false;
}

/* Where the file arrived. The flush syncs every folder that is opened here. */
static FolderEntry open_source(const Intake *intake, const char *name, GError **error)
{
    const char *incoming = intake->feed->incoming;
    g_autofree char *path = g_strconcat(incoming, "/", name, NULL);
    *strrchr(path, '/') = '\0';
    return (FolderEntry){
        folder_set_open(intake->flush.sources, path, incoming, FOLDER_EXISTING, error),
        name_base(name)};
}

static bool claim_if_ready(Intake *intake, ClaimedFile *file, uint64_t room_bytes, GError **error)
{
    Candidate *candidate = file->candidate;
    g_autoptr(GError) problem = NULL;
    FolderEntry place = open_source(intake, candidate->name, &problem);
    if (place.folder < 0)
        return explain_no_folder(candidate, problem, error);
    if (!examine(intake, place, file, error))
        return false;
    if (candidate->readiness != READINESS_READY || candidate->size > room_bytes)
        return true;
    g_autoptr(Claim) claim = spool_new_claim(intake->spool, candidate->name);
    if (!claim_take(claim, place, (FolderEntry){place.folder, file->opened.marker}))
        return explain_unclaimed(intake, place, file, error);
    candidate->claim = g_steal_pointer(&claim);
    confirm_claim(file);
    return true;
}

static bool reopen_claim(const Intake *intake, ClaimedFile *file, GError **error)
{
    const Claim *claim = file->candidate->claim;
    g_autofree char *entry = claim_entry(claim, PART_FILE);
    /* The rename that claimed it may not be durable yet. Its folder may be gone, which is fine. */
    open_source(intake, claim->name, NULL);
    return examine(intake, (FolderEntry){claim->folder, entry}, file, error);
}

static bool read_marker(const Intake *intake, ClaimedFile *file, GError **error)
{
    const Claim *claim = file->candidate->claim;
    g_autofree char *entry = claim_entry(claim, PART_MARKER);
    g_autoptr(GString) content = file_read((FolderEntry){claim->folder, entry}, MARKER_MAX_BYTES);
    if (!content && errno != ELOOP && errno != EACCES && errno != EISDIR && errno != ESPIPE)
        return error_set_errno(error, "cannot read the marker of %s", claim->name);
    const char *suffix = intake->feed->done_file;
    if (!content)
        error_fail(&file->refusal, FAILURE_BAD_MARKER,
                   "its marker is not a readable, regular file");
    else
        file->checksum = marker_checksum((Text){content->str, content->len});
    if (content && !file->checksum && suffix && marker_needs_checksum(suffix))
        error_fail(&file->refusal, FAILURE_BAD_MARKER,
                   "its %s marker holds no checksum; write one in hex, as sha256sum does", suffix);
    return true;
}

bool intake_take(Intake *intake, Candidate *candidate, uint64_t room_bytes, ClaimedFile **result,
                 GError **error)
{
    g_autoptr(ClaimedFile) file = g_new(ClaimedFile, 1);
    *file = (ClaimedFile){.candidate = candidate, .opened.fd = -1};
    *result = NULL;
    if (candidate->claim ? !reopen_claim(intake, file, error)
                         : !claim_if_ready(intake, file, room_bytes, error))
        return false;
    if (candidate->readiness != READINESS_READY)
        return true;
    /* One flush covers one work folder. */
    if (!candidate->claim || candidate->size > room_bytes ||
        (intake->files->len && candidate->claim->folder != intake->flush.work)) {
        candidate->readiness = READINESS_UNSEEN;
        return true;
    }
    if (file->opened.fd < 0)
        error_fail(&file->refusal, FAILURE_NOT_A_FILE, "it is not a regular file");
    else if (claim_has(candidate->claim, PART_MARKER) && !read_marker(intake, file, error))
        return false;
    intake->flush.work = candidate->claim->folder;
    *result = file;
    g_ptr_array_add(intake->files, g_steal_pointer(&file));
    return true;
}

void intake_start(Intake *intake)
{
    Flush *flush = &intake->flush;
    flush->files = g_new(int, intake->files->len);
    for (guint i = 0; i < intake->files->len; i++) {
        const ClaimedFile *file = intake->files->pdata[i];
        if (file->opened.fd >= 0)
            flush->files[flush->count++] = file->opened.fd;
    }
    flush->running = pthread_create(&flush->thread, NULL, flush_run, flush) == 0;
    if (!flush->running)
        flush_run(flush);
}

static WaitingRejects list_rejects(const Claim *claim)
{
    WaitingRejects rejects = {claim->folder, g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < claim->rejects_count; i++)
        g_ptr_array_add(rejects.names, claim_rejects_entry(claim, i));
    return rejects;
}

static bool sync_rejects(const Claim *claim, GError **error)
{
    g_auto(WaitingRejects) rejects = list_rejects(claim);
    g_autofree char *what = g_strconcat("the rejected lines of ", claim->name, NULL);
    return waiting_rejects_sync(&rejects, what, error);
}

bool intake_secure(Intake *intake, ClaimedFile *file, GError **error)
{
    Candidate *candidate = file->candidate;
    if (!flush_wait(&intake->flush, error) ||
        (candidate->claim->rejects_count && !sync_rejects(candidate->claim, error)))
        return false;
    if (file->opened.fd < 0)
        return true;
    struct stat status;
    if (fstat(file->opened.fd, &status) < 0)
        return error_set_errno(error, "cannot examine %s", candidate->name);
    if (file_stamp(&status) == candidate->stamp && !open_file_is_disturbed(&file->opened))
        return true;
    candidate_unsettle(candidate);
    return error_set(error, FAULT_BUSY, "%s changed while it was loading", candidate->name);
}

bool intake_finish(Intake *intake, ClaimedFile *file, Outcome *outcome, GError **error)
{
    Claim *claim = file->candidate->claim;
    g_autofree char *entry = claim_entry(claim, PART_FILE);
    g_auto(WaitingRejects) rejects = list_rejects(claim);
    if (!claim_remove_part(claim, PART_MARKER, error) ||
        !archiver_store(intake->archiver, (FolderEntry){claim->folder, entry}, &rejects, outcome,
                        error))
        return false;
    claim_discard(claim);
    return true;
}

bool intake_sync(Intake *intake, GError **error)
{
    return archiver_sync(intake->archiver, error) &&
           folder_sync(intake->flush.work, "for work", error);
}
