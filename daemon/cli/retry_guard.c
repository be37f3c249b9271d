#include "cli/retry_guard.h"

#include "ledger/fingerprint.h"
#include "ledger/history.h"
#include "spool/folder.h"

#include <fcntl.h>
#include <inttypes.h>

#define EDITED "edited in the archive before its retry"
#define NAMESAKES_COMPARED 1000
#define COMPARE_BYTES ((size_t)16 << 10)

bool retry_guard_row(const Outcome *row, bool force, GError **error)
{
    if (row->status == STATUS_LOADED)
        return error_set(error, FAULT_REFUSED, "file %" PRId64 " is loaded already", row->id);
    if (!row->archive_path)
        return error_set(
            error, FAULT_REFUSED,
            "file %" PRId64 " was recorded by mark-loaded, so it is not in the archive", row->id);
    /* The marker is gone, so the loader would take the file for whole. */
    return force || !row->reason || !g_str_has_prefix(row->reason, "its checksum") ||
           error_set(error, FAULT_REFUSED,
                     "file %" PRId64
                     " did not have the checksum that its sender gave. Have it sent "
                     "again, or use --force to load it as it is",
                     row->id);
}

/* Mending a failed file where it lies is a fair way to fix it, if the file is still that one. */
static bool guard_bytes(Db *db, const Outcome *row, bool force, Outcome *outcome, GError **error)
{
    int64_t holder = 0;
    if (!row->sha256[0] || g_str_equal(row->sha256, outcome->sha256))
        return true;
    if (!history_find_holder(db, row->archive_path, row->id, row->finished_usec, &holder, error))
        return false;
    if (holder)
        return error_set(error, FAULT_REFUSED,
                         "file %" PRId64 " is no longer in the archive: %s is now file %" PRId64,
                         row->id, row->archive_path, holder);
    if (row->status != STATUS_FAILED && !force)
        return error_set(error, FAULT_REFUSED,
                         "%s has changed since it arrived as file %" PRId64
                         ". Use --force to load it as it is now",
                         row->archive_path, row->id);
    if (!outcome->notes || !strstr(outcome->notes, EDITED))
        outcome_add_note(outcome, EDITED);
    return true;
}

static bool begins_with(const char *path, int fd, uint64_t size)
{
    g_auto(Fd) other = open(path, OPEN_UNTRUSTED);
    char ours[COMPARE_BYTES];
    char theirs[COMPARE_BYTES];
    for (uint64_t at = 0; at < size; at += COMPARE_BYTES) {
        size_t length = MIN(COMPARE_BYTES, size - at);
        if (fd_read_at(fd, ours, length, at, NULL) != (ssize_t)length ||
            fd_read_at(other, theirs, length, at, NULL) != (ssize_t)length ||
            memcmp(ours, theirs, length) != 0)
            return false;
    }
    return true;
}

/* The file may have been loaded since, as the first part of a longer one. If it is to load all the
 * same, the longer one must stay the latest of the name: the next is held against that. */
static bool guard_growth(Db *db, int fd, bool force, Outcome *outcome, GError **error)
{
    Fingerprint name = {0};
    fingerprint_name(&name, outcome->file_name);
    HistoryFilter filter = {.feed = outcome->feed,
                            .status = status_name(STATUS_LOADED),
                            .name_key = name.keys.name_key,
                            .limit = NAMESAKES_COMPARED};
    g_autoptr(GPtrArray) namesakes = history_list(db, &filter, error);
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const Outcome *longer = namesakes->pdata[i];
        if (longer->size_bytes <= outcome->size_bytes || !longer->archive_path ||
            !begins_with(longer->archive_path, fd, (uint64_t)outcome->size_bytes))
            continue;
        outcome->started_usec = outcome->finished_usec = longer->finished_usec - 1;
        return force || error_set(error, FAULT_REFUSED,
                                  "file %" PRId64 " could double rows of file %" PRId64
                                  ", which begins with it. Undo that file first, or use --force",
                                  outcome->id, longer->id);
    }
    return namesakes != NULL;
}

bool retry_guard_outcome(Db *db, const Feed *feed, const Outcome *row, int fd, bool force,
                         Outcome *outcome, GError **error)
{
    if (!guard_bytes(db, row, force, outcome, error))
        return false;
    if (outcome->status == STATUS_LOADED)
        return !feed_rules(feed).accumulates || outcome->rows_loaded == 0 ||
               guard_growth(db, fd, force, outcome, error);
    /* As a failed file, it would no longer keep its copies out. */
    return (row->status != STATUS_UNDONE && row->status != STATUS_REPLACED) ||
           error_set(error, FAULT_REFUSED, "file %" PRId64 " no longer loads, and stays %s: %s",
                     row->id, status_name(row->status), outcome->reason);
}
