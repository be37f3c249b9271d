/* A progress bar on standard error, if that is a terminal. For one thread at a time. */
#pragma once

#include "load/loader.h"

/* Draws it, at most ten times a second. `label` is escaped and cut to fit. */
void progress_show(const char *label, uint64_t done, uint64_t total, int64_t rows);

/* The same as the `progress` of LoadHooks. */
void progress_of_delivery(void *context, const Delivery *delivery, uint64_t bytes, int64_t rows);

/* Takes it off the screen: call this before printing anything else. */
void progress_clear(void);

/* From 0 to 100. */
unsigned progress_percent(uint64_t done, uint64_t total);
