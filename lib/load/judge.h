/* Asks the status table about files whose locks are held, and applies the dedupe decision. */
#pragma once

#include "load/job.h"
#include "load/session.h"

/* Sets each job's action, and for a duplicate or a conflict its outcome's status and reason. No two
 * jobs may share a name or content. A retry that would do harm is FAULT_REFUSED. */
MUST_CHECK bool judge_jobs(Session *session, Job *const *jobs, size_t count, GError **error);
