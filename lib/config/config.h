/* The configuration: pgchute.conf and conf.d/ beside it, read into one immutable structure. */
#pragma once

#include "base/error.h"
#include "model/feed.h"

#define CONFIG_DEFAULT_PATH "/etc/pgchute/pgchute.conf"

/* Returns NULL with FAULT_USAGE, whose message begins with `FILE:LINE:`. */
Config *config_load(const char *path, GError **error);

/* Any thread may take or drop a reference. Everything in the Config lives until the last goes. */
Config *config_ref(Config *config);
void config_unref(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_unref)

/* Returns NULL with FAULT_USAGE, naming the nearest feed. */
const Feed *config_find_feed(const Config *config, const char *name, GError **error);

/* How files are read when a feed says nothing about it. */
const Dialect *config_default_dialect(void);
