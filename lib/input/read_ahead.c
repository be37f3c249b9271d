#include "input/read_ahead.h"

#define BLOCK_BYTES (128 << 10)
#define BLOCK_COUNT 8

typedef struct {
    ssize_t length; /* less than BLOCK_BYTES in the last block; -1 with `error` */
    GError *error;
    uint64_t position;
    char data[BLOCK_BYTES];
} Block;

struct ReadAhead {
    Stream *stream;
    Block *lent;     /* NULL before the first */
    GThread *thread; /* started for the second block, which most streams do not have */
    GAsyncQueue *empty;
    GAsyncQueue *full;
};

static Block *block_new(void)
{
    Block *block = g_new(Block, 1);
    block->error = NULL;
    return block;
}

static void block_free(void *block)
{
    g_clear_error(&((Block *)block)->error);
    g_free(block);
}

static void block_fill(Block *block, Stream *stream)
{
    block->length = stream_read(stream, block->data, BLOCK_BYTES, &block->error);
    block->position = stream_position(stream);
}

/* Being handed the ReadAhead itself in place of a block is the sign to stop. */
static void *fill_blocks(void *data)
{
    ReadAhead *ahead = data;
    bool ended = false;
    for (void *item; (item = g_async_queue_pop(ahead->empty)) != ahead;) {
        Block *block = item;
        if (!ended)
            block_fill(block, ahead->stream);
        ended = ended || block->length < BLOCK_BYTES;
        g_async_queue_push(ahead->full, block);
    }
    return NULL;
}

ReadAhead *read_ahead_open(const Input *input, GError **error)
{
    ReadAhead ahead = {.stream = stream_open(input, error)};
    if (!ahead.stream)
        return NULL;
    ahead.empty = g_async_queue_new_full(block_free);
    ahead.full = g_async_queue_new_full(block_free);
    return g_memdup2(&ahead, sizeof ahead);
}

void read_ahead_free(ReadAhead *ahead)
{
    if (ahead->thread) {
        g_async_queue_push_front(ahead->empty, ahead);
        g_thread_join(ahead->thread);
    }
    g_async_queue_unref(ahead->empty);
    g_async_queue_unref(ahead->full);
    g_clear_pointer(&ahead->lent, block_free);
    stream_free(ahead->stream);
    g_free(ahead);
}

static bool start_thread(ReadAhead *ahead, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ahead->thread = g_thread_try_new("read-ahead", fill_blocks, ahead, &cause);
    if (!ahead->thread)
        return error_set(error, FAULT_PASSING, "%s", cause->message);
    for (int i = 1; i < BLOCK_COUNT; i++)
        g_async_queue_push(ahead->empty, block_new());
    return true;
}

bool read_ahead_next(ReadAhead *ahead, Text *bytes, GError **error)
{
    if (!ahead->lent) {
        ahead->lent = block_new();
        block_fill(ahead->lent, ahead->stream);
    } else if (ahead->lent->length < BLOCK_BYTES) {
        ahead->lent->length = 0;
    } else {
        if (!ahead->thread && !start_thread(ahead, error))
            return false;
        g_async_queue_push(ahead->empty, ahead->lent);
        ahead->lent = g_async_queue_pop(ahead->full);
    }
    if (ahead->lent->error) {
        g_propagate_error(error, g_error_copy(ahead->lent->error));
        return false;
    }
    *bytes = (Text){ahead->lent->data, (size_t)ahead->lent->length};
    return true;
}

uint64_t read_ahead_position(const ReadAhead *ahead)
{
    return ahead->lent ? ahead->lent->position : 0;
}
