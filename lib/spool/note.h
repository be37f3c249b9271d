/* Notes in a feed's home that name other folders where it may have claims. */
#pragma once

#include "base/error.h"

/* Durable when it returns. */
MUST_CHECK bool note_write(int home, const char *path, GError **error);

/* Each note's name -> the path that it holds. */
GHashTable *note_read_all(int home, GError **error);
