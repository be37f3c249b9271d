/* A package's tasks, and what each means for the feeds that its data flows become. */
#pragma once

#include "ssis/translation.h"

/* Adds what the package at `path` comes to. Fails only if it is no package that can be read. */
MUST_CHECK bool control_flow_translate(Translation *translation, const char *path, GError **error);
