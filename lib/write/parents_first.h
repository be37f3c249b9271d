/* Orders rows that refer to each other by foreign key, so that they can be written a few at a
 * time. */
#pragma once

#include "write/chunk.h"
#include "write/writer.h"

/* Fills `ordered` with the chunk's rows in their own order, but that a row is preceded by those it
 * refers to. `references` is an array of SelfReference. If some refer to each other in a circle, it
 * sets *tied, to free, to say of each ordered row whether it must share a statement with the next.
 */
MUST_CHECK bool parents_first(Writer *writer, const GPtrArray *references, const Chunk *chunk,
                              Chunk *ordered, bool **tied, GError **error);
