/* What would make a feed that works faster or safer. */
#pragma once

#include "write/writer.h"

/* Both add strings to free. */
MUST_CHECK bool advice_on_table(const Feed *feed, const Writer *writer, GPtrArray *advice,
                                GError **error);
void advice_on_server(const Db *db, GPtrArray *advice);
