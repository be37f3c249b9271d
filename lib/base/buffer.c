#include "base/buffer.h"

void buffer_grow(Buffer *buffer, size_t room)
{
    buffer->capacity = MAX(buffer->capacity * 2, buffer->length + room + 256);
    buffer->data = g_realloc(buffer->data, buffer->capacity);
}

void buffer_clear(Buffer *buffer)
{
    g_free(buffer->data);
    *buffer = (Buffer){0};
}
