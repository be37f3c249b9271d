/* A growing run of bytes whose common case, there being room, costs no call. */
#pragma once

#include <endian.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t room);
void buffer_clear(Buffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

/* Returns the end of the buffer, with `room` bytes free there. The caller advances `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t room)
{
    if (G_UNLIKELY(buffer->capacity - buffer->length <= room))
        buffer_grow(buffer, room);
    return buffer->data + buffer->length;
}

static inline void buffer_append(Buffer *buffer, const void *data, size_t length)
{
    memcpy(buffer_reserve(buffer, length), data, length);
    buffer->length += length;
}

static inline void buffer_append_string(Buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

/* Puts `count` zeros after the bytes, and leaves their length as it is. */
static inline void buffer_pad(Buffer *buffer, size_t count)
{
    memset(buffer_reserve(buffer, count), 0, count);
}

/* Integers are big-endian, as PostgreSQL's binary format has them. */

static inline void buffer_append_16(Buffer *buffer, uint16_t value)
{
    value = htobe16(value);
    buffer_append(buffer, &value, sizeof value);
}

static inline void buffer_append_32(Buffer *buffer, uint32_t value)
{
    value = htobe32(value);
    buffer_append(buffer, &value, sizeof value);
}

static inline void buffer_append_64(Buffer *buffer, uint64_t value)
{
    value = htobe64(value);
    buffer_append(buffer, &value, sizeof value);
}
