/* The feed that `load --table` makes for itself, and the table that `--create` makes. */
#pragma once

#include "config/config.h"
#include "load/loader.h"

typedef struct {
    const char *table;
    bool create;
    const SettingList *settings;
    const Feed *feed;       /* made of those alone */
    const Delivery *sample; /* the first file */
} TableRequest;

/* Returns a configuration of one feed, which is named after the table. */
Config *table_feed_prepare(Db *db, const TableRequest *request, GError **error);
