/* Errors are GErrors of one domain, whose code says who can put the matter right and, if that is
 * the sender, what kind of failure it is. */
#pragma once

#include "base/failure.h"

#include <glib.h>
#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define ALWAYS_INLINE __attribute__((always_inline))

typedef enum {
    FAULT_FILE,    /* the file fails; set by error_fail */
    FAULT_SETUP,   /* the feed pauses until someone mends a table, a privilege or a folder */
    FAULT_PASSING, /* the same work is tried again, with backoff */
    FAULT_BUSY,    /* someone else has this file's name or bytes just now: try it again shortly */
    FAULT_LOCKED,  /* someone else has locked a table: the whole feed tries again shortly */
    FAULT_USAGE,   /* the command line or the configuration is wrong */
    FAULT_REFUSED, /* a command would do harm, and did nothing */
    FAULT_STOPPED, /* the process was asked to stop */
} Fault;

#define PGCHUTE_ERROR (error_quark())
GQuark error_quark(void);

/* Sets *error. Always returns false, for `return error_set(...)`. */
bool error_set(GError **error, Fault fault, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for FAULT_FILE. */
bool error_fail(GError **error, Failure failure, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a failed system call: errno picks the fault, and its text follows the message. */
bool error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves *cause, which is set, to *error. Always returns false. */
bool error_pass(GError **error, GError **cause);

/* The same where no file can be to blame: FAULT_FILE becomes `instead`. */
bool error_pass_as(GError **error, GError **cause, Fault instead);

Fault error_fault(const GError *error);

/* FAILURE_NONE unless the fault is FAULT_FILE. */
Failure error_failure(const GError *error);

/* Whether `error`, which may be NULL, is of this kind. */
bool error_is(const GError *error, Fault fault);
