/* `metrics_file`, in Prometheus's text format. */
#pragma once

#include "service/runner.h"

/* The caller frees it. */
char *metrics_format(const GPtrArray *runners, bool running);

/* Replaces the file in one step, and lets everyone read it. */
MUST_CHECK bool metrics_write(const char *path, const char *text, GError **error);
