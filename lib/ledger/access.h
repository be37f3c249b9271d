/* Whether the role can keep the status tables. */
#pragma once

#include "db/db.h"

/* Connects, and returns words for the server and the role, to free. NULL with FAULT_SETUP gives the
 * fix. It leaves nothing behind. */
char *access_check(Db *db, GError **error);
