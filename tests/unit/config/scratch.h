/* Configuration files in the test's own temporary folder. */
#pragma once

#include "config/config.h"

/* A main file whose one feed, on line 3, also has these settings, on line 4. */
#define WITH_FEED(settings)                                                                        \
    "database = \"\";\nfeeds = (\n{ name = \"a\"; folder = \"/a\"; table = \"t\";\n" settings      \
    "\n} );\n"

/* The path of a file in the folder. The caller frees it. */
char *scratch_path(const char *name);
void scratch_write(const char *name, const char *text);

/* Writes pgchute.conf and loads it, which must succeed. */
Config *scratch_load(const char *text);

/* The same, but it must fail at `place`, such as "pgchute.conf:4", with `words` in the message. */
void scratch_refuse(const char *text, const char *place, const char *words);
