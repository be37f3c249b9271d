/* Whether the role can keep the status tables. */
#pragma once

#include "db/db.h"

/* Connects, and returns words for the server and the role, to free. NULL with FAULT_SETUP gives the
 * fix. It leaves nothing behind. Sets *needs_owner if another role must first migrate the tables.
 */
char *access_check(Db *db, bool *needs_owner, GError **error);
