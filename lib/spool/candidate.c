#include "spool/candidate.h"

#include "base/name.h"
#include "spool/folder.h"
#include "spool/marker.h"

#include <errno.h>
#include <fcntl.h>

#define RECHECK_MIN_USEC 2000
#define RECHECK_DOUBLINGS 10

/* The event for a close can come before the kernel has let go of the writer. This many looks span
 * a little over a tenth of a second. */
#define CLOSING_DEFERRALS 6

/* More than the longest that a file which no longer changes can need. */
#define SETTLING_FACTOR 11
#define SETTLING_MARGIN_USEC 1000000

#define UNFINISHED_FACTOR 10

/* A file is visible a moment before its creator counts as a writer. */
#define CREATION_USEC 50000

/* A rename by link and unlink leaves two links for a moment. */
#define LINK_GRACE_USEC 1000000

void candidate_clear(Candidate *candidate)
{
    g_free(candidate->name);
    g_free(candidate->obstacle);
    g_clear_pointer(&candidate->claim, claim_free);
}

void candidate_defer(Candidate *candidate, Readiness readiness)
{
    candidate->readiness = readiness;
    candidate->again_usec =
        g_get_monotonic_time() + (RECHECK_MIN_USEC << MIN(candidate->deferrals, RECHECK_DOUBLINGS));
    candidate->deferrals++;
}

void candidate_block(Candidate *candidate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(candidate->obstacle);
    candidate->obstacle = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    candidate_defer(candidate, READINESS_BLOCKED);
}

void candidate_unsettle(Candidate *candidate)
{
    candidate->whole = false;
    candidate->stamp = 0;
    candidate->stamp_usec = g_get_monotonic_time();
    candidate_defer(candidate, READINESS_SETTLING);
}

bool candidate_holds_place(const Candidate *candidate)
{
    if (candidate->readiness == READINESS_GONE)
        return false;
    if (candidate->claim)
        return true;
    if (candidate->changed || candidate->readiness == READINESS_NO_MARKER ||
        candidate->readiness == READINESS_MARKER_WRITTEN)
        return false;
    return candidate->readiness != READINESS_WRITTEN || candidate->deferrals <= CLOSING_DEFERRALS;
}

bool candidate_is_futile(const Candidate *candidate, const Feed *feed, int64_t elapsed_usec)
{
    int64_t settle = (int64_t)feed->settle_usec;
    switch (candidate->readiness) {
    case READINESS_SETTLING:
        return candidate->changed && elapsed_usec > settle * SETTLING_FACTOR + SETTLING_MARGIN_USEC;
    case READINESS_WRITTEN:
        return candidate->deferrals > CLOSING_DEFERRALS && elapsed_usec > settle;
    case READINESS_MARKER_WRITTEN:
    case READINESS_NO_MARKER:
        return candidate->deferrals > CLOSING_DEFERRALS;
    default:
        return candidate->readiness == READINESS_BLOCKED;
    }
}

const char *candidate_reason(const Candidate *candidate)
{
    switch (candidate->readiness) {
    case READINESS_WRITTEN:
        return "it is open for writing";
    case READINESS_MARKER_WRITTEN:
    case READINESS_NO_MARKER:
        return "its `done_file` has not come";
    case READINESS_BLOCKED:
        return candidate->obstacle;
    case READINESS_READY:
        return "its load will be tried again";
    default:
        return "it has not been unchanged for `settle`";
    }
}

typedef enum {
    WRITERS_NONE,
    WRITERS_SOME,
    WRITERS_UNKNOWN,
} Writers;

typedef struct {
    const Feed *feed;
    bool remote;
    FolderEntry place;
    Candidate *candidate;
    OpenFile *opened;
    int64_t now_usec;
} Inspection;

void open_file_clear(OpenFile *opened)
{
    if (opened->fd >= 0)
        close(opened->fd);
    g_free(opened->marker);
    *opened = (OpenFile){.fd = -1};
}

bool open_file_is_disturbed(const OpenFile *opened)
{
    return opened->leased && fcntl(opened->fd, F_GETLEASE) != F_RDLCK;
}

/* A share refuses leases for reasons of its own, and so does another user's file. */
static Writers take_lease(const Inspection *inspection, int fd)
{
    if (inspection->remote)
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
static int64_t quiet_usec(const Inspection *inspection)
{
    int64_t watched = inspection->now_usec - inspection->candidate->stamp_usec;
    if (inspection->remote)
        return watched;
    return MAX(watched, g_get_real_time() - change_time_usec(&inspection->opened->status));
}

static bool ends_a_line(const Inspection *inspection)
{
    const char *row_end = inspection->feed->targets->dialect.row_end;
    char tail[4] = "";
    uint64_t size = (uint64_t)inspection->opened->status.st_size;
    size_t length = MIN(size, sizeof tail);
    if (fd_read_at(inspection->opened->fd, tail, length, size - length, NULL) < 0)
        return false;
    /* In UTF-16 and UTF-32, zero bytes follow the line end. */
    while (length > 1 && !tail[length - 1])
        length--;
    char last = tail[length - 1];
    return last == '\n' || last == '\r' || last == '\x1a' ||
           (row_end && *row_end && last == row_end[strlen(row_end) - 1]);
}

static int64_t settle_usec(const Inspection *inspection)
{
    int64_t settle = (int64_t)inspection->feed->settle_usec;
    if (inspection->opened->status.st_size == 0)
        return MAX(settle * UNFINISHED_FACTOR, CREATION_USEC);
    /* Such a file never loads if it is cut short. */
    bool has_no_lines =
        name_is_packed(inspection->candidate->name) || feed_has_keys(inspection->feed);
    return settle == 0 || has_no_lines || ends_a_line(inspection) ? settle
                                                                  : settle * UNFINISHED_FACTOR;
}

static void settle(const Inspection *inspection, int64_t needed_usec, int64_t quiet)
{
    inspection->candidate->readiness = quiet < needed_usec ? READINESS_SETTLING : READINESS_READY;
    inspection->candidate->again_usec = inspection->now_usec + needed_usec - quiet;
}

static int open_marker(const Inspection *inspection)
{
    char **name = &inspection->opened->marker;
    *name = marker_name(inspection->place.name, inspection->feed->done_file);
    int fd = openat(inspection->place.folder, *name, OPEN_UNTRUSTED);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    g_free(*name);
    *name = marker_short_name(inspection->place.name, inspection->feed->done_file);
    return openat(inspection->place.folder, *name, OPEN_UNTRUSTED);
}

/* The marker is a file too, and must be finished before its checksum is read. */
static void settle_marker(const Inspection *inspection, const struct stat *marker, Writers writers)
{
    int64_t usual = (int64_t)inspection->feed->settle_usec;
    int64_t needed = writers == WRITERS_UNKNOWN && marker->st_size > 0 ? usual : 0;
    if (marker->st_size == 0)
        needed = marker_needs_checksum(inspection->feed->done_file)
                     ? MAX(usual * UNFINISHED_FACTOR, CREATION_USEC)
                     : MAX(writers == WRITERS_UNKNOWN ? usual : 0, CREATION_USEC);
    settle(inspection, needed, ABS(g_get_real_time() - change_time_usec(marker)));
}

/* Returns whether the marker is younger than the file's last change, and so speaks for it. */
static bool examine_marker(const Inspection *inspection)
{
    g_auto(Fd) fd = open_marker(inspection);
    struct stat status = {0};
    if (fd < 0 && (errno == ENOENT || errno == ENAMETOOLONG || errno == EWOULDBLOCK)) {
        candidate_defer(inspection->candidate, READINESS_NO_MARKER);
    } else if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)) {
        candidate_block(inspection->candidate,
                        "its marker %s must be a regular file that %s can read",
                        inspection->opened->marker, g_get_user_name());
    } else {
        Writers writers = take_lease(inspection, fd);
        if (writers == WRITERS_SOME || status.st_nlink > 1)
            candidate_defer(inspection->candidate, READINESS_MARKER_WRITTEN);
        else
            settle_marker(inspection, &status, writers);
    }
    return change_time_usec(&status) >= change_time_usec(&inspection->opened->status);
}

static void decide(const Inspection *inspection, Writers writers)
{
    Candidate *candidate = inspection->candidate;
    inspection->opened->leased = writers == WRITERS_NONE;
    candidate->writers_unknown = writers == WRITERS_UNKNOWN;
    candidate->readiness = READINESS_READY;
    bool whole = candidate->whole && writers == WRITERS_NONE;
    bool linked = inspection->opened->status.st_nlink > 1;
    if (writers == WRITERS_SOME)
        candidate_defer(candidate, READINESS_WRITTEN);
    else if (linked && quiet_usec(inspection) < LINK_GRACE_USEC)
        candidate_defer(candidate, READINESS_SETTLING);
    else if (linked)
        candidate_block(candidate, "it has another hard link, so it could be any file on this "
                                   "machine; remove the other link, or deliver a copy");
    else if (inspection->feed->done_file && !candidate->claim)
        whole = examine_marker(inspection);
    if (candidate->readiness == READINESS_READY && !whole)
        settle(inspection, settle_usec(inspection), quiet_usec(inspection));
}

static void note_stamp(const Inspection *inspection)
{
    Candidate *candidate = inspection->candidate;
    const struct stat *status = &inspection->opened->status;
    uint64_t stamp = file_stamp(status);
    candidate->changed =
        candidate->stamp && (candidate->size != (uint64_t)status->st_size ||
                             candidate->modified_nsec != file_modified_nsec(status));
    if (stamp != candidate->stamp)
        candidate->stamp_usec = inspection->now_usec;
    candidate->stamp = stamp;
    candidate->size = (uint64_t)status->st_size;
    candidate->modified_nsec = file_modified_nsec(status);
}

/* What took a file's place just as it was claimed cannot stay in the work folder: it fails. */
static void decide_irregular(const Inspection *inspection)
{
    open_file_clear(inspection->opened);
    inspection->candidate->readiness =
        inspection->candidate->claim ? READINESS_READY : READINESS_GONE;
}

static bool decide_unopened(const Inspection *inspection, GError **error)
{
    if (errno == ENOENT)
        inspection->candidate->readiness = READINESS_GONE;
    else if (errno == ELOOP || errno == ENXIO)
        decide_irregular(inspection);
    else if (errno == EWOULDBLOCK)
        candidate_defer(inspection->candidate, READINESS_WRITTEN);
    else if (errno == EACCES || errno == EPERM)
        candidate_block(inspection->candidate,
                        "the user %s may not read it; run chmod g+r on it, and have the sender "
                        "create files that pgchute's group can read",
                        g_get_user_name());
    else
        return error_set_errno(error, "cannot open %s", inspection->candidate->name);
    return true;
}

bool candidate_examine(const Feed *feed, bool remote, FolderEntry place, Candidate *candidate,
                       OpenFile *opened, GError **error)
{
    Inspection inspection = {feed, remote, place, candidate, opened, g_get_monotonic_time()};
    *opened = (OpenFile){.fd = openat(place.folder, place.name, OPEN_UNTRUSTED)};
    if (opened->fd < 0)
        return decide_unopened(&inspection, error);
    /* The lease comes first, so that no write can follow the look unnoticed. */
    Writers writers = take_lease(&inspection, opened->fd);
    if (fstat(opened->fd, &opened->status) < 0) {
        error_set_errno(error, "cannot examine %s", candidate->name);
        open_file_clear(opened);
        return false;
    }
    if (S_ISREG(opened->status.st_mode)) {
        note_stamp(&inspection);
        decide(&inspection, writers);
    } else {
        decide_irregular(&inspection);
    }
    if (candidate->readiness != READINESS_READY)
        open_file_clear(opened);
    return true;
}
