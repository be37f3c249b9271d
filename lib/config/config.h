/* The configuration: pgchute.conf and conf.d/ beside it, read into one immutable structure. */
#pragma once

#include "config/setting_list.h"
#include "model/feed.h"

#define CONFIG_DEFAULT_PATH "/etc/pgchute/pgchute.conf"

/* Returns NULL with FAULT_USAGE, whose message begins with `FILE:LINE:`. */
Config *config_load(const char *path, GError **error);

/* One feed from a command line, with no `path`. Whatever is required has a stand-in, and relative
 * paths start at the current folder. `feed_name`, if given, may be any text. */
Config *config_from_settings(const SettingList *given, const char *feed_name, GError **error);

/* Any thread may take or drop a reference. Everything in the Config lives until the last goes. */
Config *config_ref(Config *config);
void config_unref(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_unref)

/* Returns NULL with FAULT_USAGE, naming the nearest feed. */
const Feed *config_find_feed(const Config *config, const char *name, GError **error);
