/* All that loading one file does to the database: `before_sql`, deleting the rows that it takes the
 * place of, its own rows, `after_sql`. */
#pragma once

#include "load/job.h"
#include "load/session.h"

MUST_CHECK bool effect_apply(Session *session, Job *job, GError **error);
