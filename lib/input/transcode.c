#include "input/transcode.h"

#include <errno.h>

#define SPARE_BYTES 64

bool transcode_open(iconv_t *converter, const char *to, const char *from, GError **error)
{
    iconv_t opened = iconv_open(to, from);
    if ((intptr_t)opened == -1)
        return error_set(error, FAULT_SETUP,
                         "cannot convert %s to %s: `encoding` must be a name that `iconv -l` lists",
                         from, to);
    *converter = opened;
    return true;
}

int transcode_run(iconv_t converter, char **input, size_t *left, Buffer *out)
{
    int result = E2BIG;
    while (result == E2BIG) {
        size_t room = *left * 2 + SPARE_BYTES;
        char *to = buffer_reserve(out, room);
        result = iconv(converter, input, left, &to, &room) == (size_t)-1 ? errno : 0;
        out->length = (size_t)(to - out->data);
    }
    return result;
}
