#include "input/extract.h"

#include "base/fd.h"
#include "input/scratch.h"
#include "input/stream.h"

#define EXTRACT_STEP_BYTES 65536

bool input_extract(Input *input, int *scratch_fd, GError **error)
{
    *scratch_fd = scratch_open(error);
    g_autoptr(Stream) stream = *scratch_fd < 0 ? NULL : stream_open(input, error);
    g_autofree char *bytes = g_malloc(EXTRACT_STEP_BYTES);
    Sink sink = {*scratch_fd, input->max_bytes, "decompressed"};
    for (ssize_t count = EXTRACT_STEP_BYTES; count == EXTRACT_STEP_BYTES;)
        if (!stream || (count = stream_read(stream, bytes, EXTRACT_STEP_BYTES, error)) < 0 ||
            !sink_write(&sink, (Text){bytes, (size_t)count}, error) ||
            !fd_check_stop(input->stop_fd, error))
            return false;
    *input = (Input){sink.fd, sink.size, input->name, input->max_bytes, input->stop_fd};
    return true;
}
