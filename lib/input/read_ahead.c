#include "input/read_ahead.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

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
    sem_t empty; /* these two count the blocks of the ring that each side may take next */
    sem_t full;
    atomic_bool stopping;
    size_t taken; /* how many blocks the reader has begun */
    size_t used;  /* of the latest */
    Block blocks[BLOCK_COUNT];
} ReadAhead;

static void wait_for_block(sem_t *blocks)
{
    while (sem_wait(blocks) != 0)
        continue;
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

static void *fill_blocks(void *data)
{
    ReadAhead *ahead = data;
    for (size_t filled = 0;; filled++) {
        wait_for_block(&ahead->empty);
        if (ahead->stopping)
            return NULL;
        Block *block = &ahead->blocks[filled % BLOCK_COUNT];
        block_fill(block, ahead->inner);
        bool ended = block->is_last;
        sem_post(&ahead->full);
        if (ended)
            return NULL;
    }
}

static ssize_t ahead_read(Decompressor *base, char *data, size_t length, GError **error)
{
    ReadAhead *ahead = (ReadAhead *)base;
    Block *block = ahead->taken ? &ahead->blocks[(ahead->taken - 1) % BLOCK_COUNT] : NULL;
    if (!block || (ahead->used == block->length && !block->is_last)) {
        if (block)
            sem_post(&ahead->empty);
        wait_for_block(&ahead->full);
        block = &ahead->blocks[ahead->taken++ % BLOCK_COUNT];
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
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        g_clear_error(&ahead->blocks[i].error);
    sem_destroy(&ahead->empty);
    sem_destroy(&ahead->full);
    g_free(ahead);
}

static void ahead_free(Decompressor *base)
{
    ReadAhead *ahead = (ReadAhead *)base;
    ahead->stopping = true;
    sem_post(&ahead->empty);
    pthread_join(ahead->thread, NULL);
    ahead->inner->free(ahead->inner);
    release(ahead);
}

bool read_ahead_start(Decompressor **decompressor, GError **error)
{
    ReadAhead *ahead = g_new0(ReadAhead, 1);
    ahead->base = (Decompressor){ahead_read, ahead_free, (*decompressor)->file};
    ahead->inner = *decompressor;
    sem_init(&ahead->empty, 0, BLOCK_COUNT);
    sem_init(&ahead->full, 0, 0);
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
