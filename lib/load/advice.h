/* What would make a feed that works faster or safer. */
#pragma once

#include "load/session.h"

/* Adds strings, to free, about the session's target and plan. */
MUST_CHECK bool advice_gather(const Session *session, GPtrArray *advice, GError **error);
