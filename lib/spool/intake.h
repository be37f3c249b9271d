/* The files of one batch, from `incoming` to the archive: take each, start, secure, then finish. */
#pragma once

#include "model/outcome.h"
#include "spool/archiver.h"
#include "spool/candidate.h"
#include "spool/spool.h"

/* A claimed file that is ready to load. */
typedef struct {
    Candidate *candidate;
    OpenFile opened;
    char *checksum;  /* from its marker, or NULL */
    GError *refusal; /* why it must fail unread, or NULL */
} ClaimedFile;

/* For one thread. It owns every ClaimedFile. */
typedef struct Intake Intake;

/* Borrows its arguments. */
Intake *intake_new(Spool *spool, const Feed *feed, Archiver *archiver);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* Looks at a file, and claims it if it is ready. If not, *file is NULL and the readiness says why:
 * READINESS_UNSEEN for a file of more than `room_bytes`. */
MUST_CHECK bool intake_take(Intake *intake, Candidate *candidate, uint64_t room_bytes,
                            ClaimedFile **file, GError **error);

/* After the last take: begins to make the files and their claims durable. */
void intake_start(Intake *intake);

/* Before COMMIT: waits for that, and confirms that the file is as it was taken. If it is not, the
 * fault is FAULT_BUSY and its candidate must settle again. */
MUST_CHECK bool intake_secure(Intake *intake, ClaimedFile *file, GError **error);

/* After COMMIT: archives the file and ends its claim. Safe to repeat. */
MUST_CHECK bool intake_finish(Intake *intake, ClaimedFile *file, Outcome *outcome, GError **error);

/* After the last finish: makes the moves durable. */
MUST_CHECK bool intake_sync(Intake *intake, GError **error);
