#include "spool/ready.h"

#include "spool/folder.h"
#include "spool/marker.h"
#include "spool/name.h"

#include <errno.h>
#include <fcntl.h>

#define UNFINISHED_FACTOR 10

/* A file is visible a moment before its creator counts as a writer. */
#define CREATION_USEC 50000

/* A rename by link and unlink leaves two links for a moment. */
#define LINK_GRACE_USEC 1000000

typedef enum {
    WRITERS_NONE,
    WRITERS_SOME,
    WRITERS_UNKNOWN,
} Writers;

typedef struct {
    const Feed *feed;
    bool remote;
    PathAt place;
    Candidate *candidate;
    Opened *opened;
    int64_t now_usec;
} Look;

void opened_clear(Opened *opened)
{
    if (opened->fd >= 0)
        close(opened->fd);
    g_free(opened->marker);
    *opened = (Opened){.fd = -1};
}

bool opened_is_disturbed(const Opened *opened)
{
    return opened->leased && fcntl(opened->fd, F_GETLEASE) != F_RDLCK;
}

/* A share refuses leases for reasons of its own, and so does another user's file. */
static Writers take_lease(const Look *look, int fd)
{
    if (look->remote)
        return WRITERS_UNKNOWN;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0)
        return WRITERS_NONE;
    return errno == EAGAIN ? WRITERS_SOME : WRITERS_UNKNOWN;
}

static int64_t change_time_usec(const struct stat *status)
{
    return status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
}

/* No sender can set a change time, but on a share it comes from another machine's clock. */
static int64_t quiet_usec(const Look *look)
{
    int64_t watched = look->now_usec - look->candidate->stamp_usec;
    if (look->remote)
        return watched;
    return MAX(watched, g_get_real_time() - change_time_usec(&look->opened->status));
}

static bool ends_a_line(const Look *look)
{
    const char *row_end = look->feed->targets->dialect.row_end;
    const char *name = look->candidate->name;
    char tail[4] = "";
    uint64_t size = (uint64_t)look->opened->status.st_size;
    size_t length = MIN(size, sizeof tail);
    if (name_length_uncompressed(name) < strlen(name))
        return true;
    if (fd_read_at(look->opened->fd, tail, length, size - length, NULL) < 0)
        return false;
    /* In UTF-16 and UTF-32, zero bytes follow the line end. */
    while (length > 1 && !tail[length - 1])
        length--;
    char last = tail[length - 1];
    return last == '\n' || last == '\r' || last == '\x1a' ||
           (row_end && *row_end && last == row_end[strlen(row_end) - 1]);
}

static int64_t settle_usec(const Look *look)
{
    int64_t settle = (int64_t)look->feed->settle_usec;
    if (look->opened->status.st_size == 0)
        return MAX(settle * UNFINISHED_FACTOR, CREATION_USEC);
    return settle == 0 || ends_a_line(look) ? settle : settle * UNFINISHED_FACTOR;
}

static void settle(const Look *look, int64_t needed_usec, int64_t quiet)
{
    look->candidate->verdict = quiet < needed_usec ? VERDICT_SETTLING : VERDICT_READY;
    look->candidate->again_usec = look->now_usec + needed_usec - quiet;
}

static int open_marker(const Look *look)
{
    char **name = &look->opened->marker;
    *name = marker_name(look->place.name, look->feed->done_file);
    int fd = openat(look->place.folder, *name, OPEN_UNTRUSTED);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    g_free(*name);
    *name = marker_short_name(look->place.name, look->feed->done_file);
    return openat(look->place.folder, *name, OPEN_UNTRUSTED);
}

/* The marker is a file too, and must be finished before its checksum is read. */
static void settle_marker(const Look *look, const struct stat *marker, Writers writers)
{
    int64_t usual = (int64_t)look->feed->settle_usec;
    int64_t needed = writers == WRITERS_UNKNOWN && marker->st_size > 0 ? usual : 0;
    if (marker->st_size == 0)
        needed = marker_needs_checksum(look->feed->done_file)
                     ? MAX(usual * UNFINISHED_FACTOR, CREATION_USEC)
                     : MAX(writers == WRITERS_UNKNOWN ? usual : 0, CREATION_USEC);
    settle(look, needed, ABS(g_get_real_time() - change_time_usec(marker)));
}

/* Returns whether the marker is younger than the file's last change, and so speaks for it. */
static bool examine_marker(const Look *look)
{
    g_auto(Fd) fd = open_marker(look);
    struct stat status = {0};
    if (fd < 0 && (errno == ENOENT || errno == ENAMETOOLONG || errno == EWOULDBLOCK)) {
        candidate_defer(look->candidate, VERDICT_NO_MARKER);
    } else if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        candidate_block(look->candidate, "its marker %s must be a regular file that %s can read",
                        look->opened->marker, g_get_user_name());
    } else {
        Writers writers = take_lease(look, fd);
        if (writers == WRITERS_SOME || status.st_nlink > 1)
            candidate_defer(look->candidate, VERDICT_NO_MARKER);
        else
            settle_marker(look, &status, writers);
    }
    return change_time_usec(&status) >= change_time_usec(&look->opened->status);
}

static void judge(const Look *look, Writers writers)
{
    Candidate *candidate = look->candidate;
    look->opened->leased = writers == WRITERS_NONE;
    candidate->writers_unknown = writers == WRITERS_UNKNOWN;
    candidate->verdict = VERDICT_READY;
    bool whole = candidate->whole && writers == WRITERS_NONE;
    bool linked = look->opened->status.st_nlink > 1;
    if (writers == WRITERS_SOME)
        candidate_defer(candidate, VERDICT_WRITTEN);
    else if (linked && quiet_usec(look) < LINK_GRACE_USEC)
        candidate_defer(candidate, VERDICT_SETTLING);
    else if (linked)
        candidate_block(candidate, "it has another hard link, so it could be any file on this "
                                   "machine; remove the other link, or deliver a copy");
    else if (look->feed->done_file && !candidate->claim)
        whole = examine_marker(look);
    if (candidate->verdict == VERDICT_READY && !whole)
        settle(look, settle_usec(look), quiet_usec(look));
}

static void note_stamp(const Look *look)
{
    Candidate *candidate = look->candidate;
    const struct stat *status = &look->opened->status;
    uint64_t stamp = file_stamp(status);
    candidate->changed =
        candidate->stamp && (candidate->size != (uint64_t)status->st_size ||
                             candidate->modified_nsec != file_modified_nsec(status));
    if (stamp != candidate->stamp)
        candidate->stamp_usec = look->now_usec;
    candidate->stamp = stamp;
    candidate->size = (uint64_t)status->st_size;
    candidate->modified_nsec = file_modified_nsec(status);
}

/* What took a file's place just as it was claimed cannot stay in the work folder: it fails. */
static void judge_irregular(const Look *look)
{
    opened_clear(look->opened);
    look->candidate->verdict = look->candidate->claim ? VERDICT_READY : VERDICT_GONE;
}

static bool judge_unopened(const Look *look, GError **error)
{
    if (errno == ENOENT)
        look->candidate->verdict = VERDICT_GONE;
    else if (errno == ELOOP || errno == ENXIO)
        judge_irregular(look);
    else if (errno == EWOULDBLOCK)
        candidate_defer(look->candidate, VERDICT_WRITTEN);
    else if (errno == EACCES || errno == EPERM)
        candidate_block(look->candidate,
                        "the user %s may not read it; run chmod g+r on it, and have the sender "
                        "create files that pgchute's group can read",
                        g_get_user_name());
    else
        return error_set_errno(error, "cannot open %s", look->candidate->name);
    return true;
}

bool ready_examine(const Feed *feed, bool remote, PathAt place, Candidate *candidate,
                   Opened *opened, GError **error)
{
    Look look = {feed, remote, place, candidate, opened, g_get_monotonic_time()};
    *opened = (Opened){.fd = openat(place.folder, place.name, OPEN_UNTRUSTED)};
    if (opened->fd < 0)
        return judge_unopened(&look, error);
    /* The lease comes first, so that no write can follow the look unnoticed. */
    Writers writers = take_lease(&look, opened->fd);
    if (fstat(opened->fd, &opened->status) < 0) {
        error_set_errno(error, "cannot examine %s", candidate->name);
        opened_clear(opened);
        return false;
    }
    if (S_ISREG(opened->status.st_mode)) {
        note_stamp(&look);
        judge(&look, writers);
    } else {
        judge_irregular(&look);
    }
    if (candidate->verdict != VERDICT_READY)
        opened_clear(opened);
    return true;
}
