/* The daemon's log: journal records under systemd, and lines on standard error anywhere else.
 * For the loop's thread only. */
#pragma once

#include "model/outcome.h"

/* Each has an entry in systemd/pgchute.catalog. */
typedef enum {
    EVENT_LOADED,
    EVENT_DUPLICATE,
    EVENT_CONFLICT,
    EVENT_FAILED,
    EVENT_DRIFT,
    EVENT_STARTED,
    EVENT_STOPPED,
    EVENT_RELOADED,
    EVENT_RELOAD_FAILED,
    EVENT_PAUSED,
    EVENT_HELD,
    EVENT_RESUMED,
    EVENT_STANDBY,
    EVENT_RECOVERED,
    EVENT_POSTPONED,
    EVENT_DYING,
    EVENT_WAITING,
    EVENT_IGNORED,
    EVENT_OVERDUE,
    EVENT_NOTIFY_FAILED,
    EVENT_ADVICE,
    EVENT_ERROR,
} Event;

void journal_open(void);

/* The message is escaped, and follows the feed's name. `feed` and `file` may be NULL. */
void journal_write(Event event, const char *feed, const char *file, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The file's record, and another if its layout has changed. */
void journal_outcome(const Outcome *outcome);

/* Lines for standard error are held until this is called. */
void journal_flush(void);
