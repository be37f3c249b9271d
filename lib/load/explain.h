/* A dry run's account of how a file is read. */
#pragma once

#include "load/session.h"

/* Both do nothing unless the session's hooks have `explain`. */
void explain_layout(const Session *session, const Delivery *delivery, const Layout *layout);
void explain_values(const Session *session, const Delivery *delivery);
