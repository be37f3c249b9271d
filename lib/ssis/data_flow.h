/* A Data Flow Task: each path from a file to a table becomes a load. */
#pragma once

#include "ssis/translation.h"

/* Adds the feeds of the task's file sources, or adds loads to those that the package has. */
void data_flow_translate(const Import *import, const Element *task);

/* Remarks on its other sources, once every feed of the package is known. */
void data_flow_list_other_sources(const Import *import, const Element *task);
