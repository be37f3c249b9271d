#include "format/text/window.h"

#include "base/fd.h"

#include <inttypes.h>

#define BLANK_MAX_MB 64
#define CONTROL_Z '\x1a'
#define TAIL_BYTES (1 + TEXT_PADDING)

int64_t line_break_count(Text text)
{
    int64_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += line_break_length(text.data + i, text.data + text.length) == 1;
    return count;
}

/* DOS ended a text file with Ctrl-Z, and some exports still do. */
static void drop_control_z(Buffer *text)
{
    size_t length = text->length;
    for (int i = 0; i < 2 && length > 0 && strchr("\r\n", text->data[length - 1]); i++)
        length--;
    if (length > 0 && text->data[length - 1] == CONTROL_Z)
        text->length = length - 1;
}

static void publish(Window *window)
{
    char *end = buffer_reserve(&window->text, TAIL_BYTES);
    memset(end, '\n', TAIL_BYTES);
    window->at = window->text.data;
    window->end = end;
    window->starved = false;
}

void window_open(Window *window, Decoder *decoder, size_t step_bytes, int stop_fd)
{
    *window = (Window){.line = 1, .step_bytes = step_bytes, .decoder = decoder, .stop_fd = stop_fd};
    buffer_reserve(&window->text, step_bytes);
    publish(window);
}

void window_close(Window *window)
{
    buffer_clear(&window->text);
}

bool window_extend(Window *window, GError **error)
{
    Text held = {window->at, (size_t)(window->end - window->at)};
    if (window->decoder->state == DECODER_STUCK)
        return decoder_refuse(window->decoder, window->line + line_break_count(held), error);
    /* Any number of lines may be passed over in the search for one row. */
    if (window->line > 1 && !fd_check_stop(window->stop_fd, error))
        return false;

    memmove(window->text.data, held.data, held.length);
    window->text.length = held.length;
    /* Growing by a share of what is held keeps the rereading of a long record linear. */
    bool read = decoder_read(window->decoder, MAX(window->step_bytes, held.length / 2),
                             &window->text, error);
    window->final = window->decoder->state == DECODER_ENDED;
    if (window->final)
        drop_control_z(&window->text);
    publish(window);
    return read;
}

bool window_count_blank(Window *window, size_t bytes, GError **error)
{
    window->blank_bytes += bytes;
    return window->blank_bytes <= BLANK_MAX_MB << 20 ||
           error_fail(error, FAILURE_TOO_LARGE,
                      "line %" PRId64 ": more than %d MB of lines with no data", window->line,
                      BLANK_MAX_MB);
}
