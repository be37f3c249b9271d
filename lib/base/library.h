/* Shared libraries that few feeds need. Linked in, they and theirs would slow every start. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; /* the function pointer to fill */
} LibraryFunction;

typedef struct {
    const char *soname;
    const char *purpose; /* begins "... needs SONAME" */
    const LibraryFunction *functions;
    size_t function_count;
    bool loaded;
} Library;

/* Fills the pointers, or fails with FAULT_SETUP. Any thread may call it, any number of times. */
MUST_CHECK bool library_load(Library *library, GError **error);
