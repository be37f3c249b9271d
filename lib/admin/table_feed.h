/* The feed that `load --table` makes for itself, and the table that `--create` makes. */
#pragma once

#include "config/config.h"
#include "db/db.h"
#include "load/delivery.h"

typedef struct {
    const char *table;
    const SettingList *settings;
    const Feed *feed;       /* made of those alone */
    const Delivery *sample; /* the first file */
    GString *created;       /* receives the CREATE TABLE that was run; NULL if none may be */
} TableRequest;

/* Returns a configuration of one feed, which is named after the table. A table's name that SQL
 * could not read is FAULT_USAGE. */
Config *table_feed_prepare(Db *db, const TableRequest *request, GError **error);
