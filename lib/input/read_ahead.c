#include "input/read_ahead.h"

#include <pthread.h>

#define STACK_BYTES (512 << 10)
#define BLOCK_BYTES (128 << 10)
#define BLOCK_COUNT 8

typedef struct {
    size_t length;
    bool is_last;
    GError *error; /* what follows its bytes */
    uint64_t position;
    char data[BLOCK_BYTES];
} Block;

typedef struct {
    Decompressor base;
    Decompressor *inner; /* the thread's alone, until it is joined */
    pthread_t thread;
    GAsyncQueue *empty;
    GAsyncQueue *full;
    Block *current; /* NULL before the first */
    size_t used;
} ReadAhead;

static void block_free(void *block)
{
    g_clear_error(&((Block *)block)->error);
    g_free(block);
}

static void block_fill(Block *block, Decompressor *inner)
{
    for (block->length = 0; block->length < BLOCK_BYTES && !block->is_last;) {
        ssize_t count = inner->read(inner, block->data + block->length, BLOCK_BYTES - block->length,
                                    &block->error);
        block->length += (size_t)MAX(count, 0);
        block->is_last = count <= 0;
    }
    block->position = inner->file.position;
}

/* Being handed the ReadAhead itself in place of a block is the sign to stop. */
static void *fill_blocks(void *data)
{
    ReadAhead *ahead = data;
    bool ended = false;
    for (void *item; (item = g_async_queue_pop(ahead->empty)) != ahead;) {
        Block *block = item;
        if (!ended)
            block_fill(block, ahead->inner);
        ended |= block->is_last;
        g_async_queue_push(ahead->full, block);
    }
    return NULL;
}

static ssize_t ahead_read(Decompressor *base, char *data, size_t length, GError **error)
{
    ReadAhead *ahead = (ReadAhead *)base;
    Block *block = ahead->current;
    if (!block || (ahead->used == block->length && !block->is_last)) {
        if (block)
            g_async_queue_push(ahead->empty, block);
        block = ahead->current = g_async_queue_pop(ahead->full);
        ahead->used = 0;
        base->file.position = block->position;
    }
    length = MIN(length, block->length - ahead->used);
    if (length == 0 && block->error) {
        g_propagate_error(error, g_error_copy(block->error));
        return -1;
    }
    memcpy(data, block->data + ahead->used, length);
    ahead->used += length;
    return (ssize_t)length;
}

static void release(ReadAhead *ahead)
{
    g_async_queue_unref(ahead->empty);
    g_async_queue_unref(ahead->full);
    g_clear_pointer(&ahead->current, block_free);
    g_free(ahead);
}

static void ahead_free(Decompressor *base)
{
    ReadAhead *ahead = (ReadAhead *)base;
    g_async_queue_push_front(ahead->empty, ahead);
    pthread_join(ahead->thread, NULL);
    ahead->inner->free(ahead->inner);
    release(ahead);
}

bool read_ahead_start(Decompressor **decompressor, GError **error)
{
    ReadAhead *ahead = g_new(ReadAhead, 1);
    *ahead = (ReadAhead){
        .base = {ahead_read, ahead_free, (*decompressor)->file},
        .inner = *decompressor,
        .empty = g_async_queue_new_full(block_free),
        .full = g_async_queue_new_full(block_free),
    };
    for (int i = 0; i < BLOCK_COUNT; i++)
        g_async_queue_push(ahead->empty, g_new0(Block, 1));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int result = pthread_create(&ahead->thread, &attributes, fill_blocks, ahead);
    pthread_attr_destroy(&attributes);
    if (result != 0) {
        release(ahead);
        return error_set(error, FAULT_PASSING, "cannot start a thread: %s", g_strerror(result));
    }
    *decompressor = &ahead->base;
    return true;
}
