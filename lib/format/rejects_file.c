#include "format/rejects_file.h"

#include "base/fd.h"

#define FLUSH_BYTES 65536

static bool encode(RejectsFile *file, bool last, GError **error)
{
    if (!file->converter && !transcode_open(&file->converter, file->encoding, "UTF-8", error))
        return false;
    char *input = file->text.data;
    size_t left = file->text.length;
    file->encoded.length = 0;
    if (transcode_run(file->converter, &input, &left, &file->encoded) != 0)
        return error_fail(error, FAILURE_ENCODING,
                          "the rejected rows cannot be written in `encoding` %s", file->encoding);
    if (last)
        transcode_run(file->converter, NULL, &left, &file->encoded);
    return true;
}

bool rejects_file_flush(RejectsFile *file, bool last, GError **error)
{
    if (!last && file->text.length < FLUSH_BYTES)
        return true;
    if (file->encoding && !encode(file, last, error))
        return false;
    Buffer bytes = file->encoding ? file->encoded : file->text;
    file->text.length = 0;
    return fd_write(file->fd, bytes.data, bytes.length, "the rejected rows", error);
}

void rejects_file_clear(RejectsFile *file)
{
    if (file->converter)
        iconv_close(file->converter);
    buffer_clear(&file->text);
    buffer_clear(&file->encoded);
}
