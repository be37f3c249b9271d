/* The events of files that `notify` is still owed. Each is committed together with its file's
 * status row and deleted once it is delivered, so that no crash can lose one. */
#pragma once

#include "ledger/status.h"

typedef struct {
    int64_t id;
    int64_t file_id;
    char *name; /* one of NOTIFY_EVENT_NAMES */
    char *message;
} OwedEvent;

/* After status_record: adds the events of these files that the feed's `notify_on` asks for. */
MUST_CHECK bool outbox_add(Db *db, const Feed *feed, const StatusRow *rows, size_t count,
                           GError **error);

/* Up to `limit` of the feed's OwedEvents, or all if that is 0, in the order in which to try
 * them. */
GArray *outbox_list(Db *db, const char *feed, int64_t limit, GError **error);

/* Deletes an event that was delivered, and counts a failure against any other. */
MUST_CHECK bool outbox_record_attempt(Db *db, const OwedEvent *event, bool delivered,
                                      GError **error);
