/* The systemd unit that would run a configuration: its file and its drop-ins, as they are on
 * disk. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name;
    bool installed;       /* if not, the settings are those that pgchute comes with */
    GHashTable *settings; /* name > its words, with a list's assignments joined */
} SystemdUnit;

/* SYSTEMD_UNIT_PATH, if set, is where it looks. */
SystemdUnit *unit_read(const char *config_path);
void unit_free(SystemdUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SystemdUnit, unit_free)

/* The last value of a setting, or "". */
const char *unit_value(const SystemdUnit *unit, const char *name);

/* Whether a path in one of the unit's lists is `path` or a folder above it. */
bool unit_lists(const SystemdUnit *unit, const char *name, const char *path);
