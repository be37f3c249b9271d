#include "base/failure.h"

#include <glib.h>

#define FAILURE_NAME(constant, name) name,
static const char *const NAMES[] = {NULL, FAILURES(FAILURE_NAME)};

const char *failure_name(Failure failure)
{
    return NAMES[failure];
}

Failure failure_from_name(const char *name)
{
    for (Failure failure = FAILURE_NONE; failure < G_N_ELEMENTS(NAMES); failure++)
        if (g_strcmp0(name, NAMES[failure]) == 0)
            return failure;
    return FAILURE_NONE;
}
