/* A dry run's account of how a file is read. */
#pragma once

#include "write/writer.h"

/* Lines of text for the `explain` hook, added to `lines` as strings to free. */
void explain_layout(const Writer *writer, const Layout *layout, GPtrArray *lines);
void explain_values(const Conventions *found, GPtrArray *lines);
