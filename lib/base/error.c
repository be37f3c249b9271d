#include "base/error.h"

#include <errno.h>

/* A code holds the Fault in its low bits, and the Failure above them. */
#define FAULT_BITS 8

G_DEFINE_QUARK(pgchute, error)

bool error_set(GError **error, Fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PGCHUTE_ERROR, (int)fault, format, arguments));
    va_end(arguments);
    return false;
}

bool error_fail(GError **error, Failure failure, const char *format, ...)
{
    int code = (int)(failure << FAULT_BITS | FAULT_FILE);
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PGCHUTE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

/* No errno is the file's fault: a sick disk must never send a good file to failed/. */
static Fault fault_of_errno(int number)
{
    switch (number) {
    case EACCES:
    case EEXIST:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOENT:
    case ENOTDIR:
    case EPERM:
    case EROFS:
    case EXDEV:
        return FAULT_SETUP;
    default:
        return FAULT_PASSING;
    }
}

bool error_set_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, fault_of_errno(number), "%s: %s", action, g_strerror(number));
}

bool error_pass(GError **error, GError **cause)
{
    g_propagate_error(error, g_steal_pointer(cause));
    return false;
}

bool error_pass_as(GError **error, GError **cause, Fault instead)
{
    if (error_is(*cause, FAULT_FILE))
        (*cause)->code = (int)instead;
    return error_pass(error, cause);
}

Fault error_fault(const GError *error)
{
    return (Fault)(error->code & ((1 << FAULT_BITS) - 1));
}

Failure error_failure(const GError *error)
{
    return (Failure)(error->code >> FAULT_BITS);
}

bool error_is(const GError *error, Fault fault)
{
    return error && error->domain == PGCHUTE_ERROR && error_fault(error) == fault;
}
