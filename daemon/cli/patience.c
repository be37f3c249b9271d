#include "cli/patience.h"

#include "base/text.h"

#include <stdio.h>

#define PAUSE_USEC 20000
#define ANNOUNCE_USEC G_USEC_PER_SEC

bool patience_wait(Patience *patience, GError **error)
{
    if (!error_is(*error, FAULT_BUSY))
        return false;
    patience->waited_usec += PAUSE_USEC;
    if (patience->waited_usec == ANNOUNCE_USEC) {
        g_autofree char *cause = text_escape(text_of((*error)->message), ESCAPE_CONTROLS);
        (void)fprintf(stderr, "pgchute: waiting: %s\n", cause);
    }
    g_clear_error(error);
    g_usleep(PAUSE_USEC);
    return true;
}
