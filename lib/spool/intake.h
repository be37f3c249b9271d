/* The files of one batch, from `incoming` to the archive: take each, start, secure, then finish. */
#pragma once

#include "model/outcome.h"
#include "spool/archiver.h"
#include "spool/ready.h"
#include "spool/spool.h"

/* A claimed file that is ready to load. */
typedef struct {
    Candidate *candidate;
    Opened opened;
    char *checksum;  /* from its marker, or NULL */
    GError *refusal; /* why it must fail unread, or NULL */
} Taken;

/* For one thread. It owns every Taken. */
typedef struct Intake Intake;

Intake *intake_new(Spool *spool, const Feed *feed, int stop_fd);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* Looks at a file, and claims it if it is ready. If not, *taken is NULL and the verdict says why:
 * VERDICT_UNSEEN for a file of more than `room_bytes`. */
MUST_CHECK bool intake_take(Intake *intake, Candidate *candidate, uint64_t room_bytes,
                            Taken **taken, GError **error);

/* After the last take: begins to make the files and their claims durable. */
void intake_start(Intake *intake);

/* Before COMMIT: waits for that, and confirms that the file is as it was taken. If it is not, the
 * fault is FAULT_BUSY and its candidate must settle again. */
MUST_CHECK bool intake_secure(Intake *intake, Taken *taken, GError **error);

Archiver *intake_archiver(Intake *intake);

/* After COMMIT: archives the file and ends its claim. Safe to repeat. As for archiver_store,
 * FAULT_BUSY says that another file has the outcome's path. */
MUST_CHECK bool intake_finish(Intake *intake, Taken *taken, const Outcome *outcome, GError **error);

/* After the last finish: makes the moves durable. */
MUST_CHECK bool intake_sync(Intake *intake, GError **error);
