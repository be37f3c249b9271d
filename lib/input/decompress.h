/* The decompressors behind a Stream. */
#pragma once

#include "input/input.h"
#include "input/signature.h"

#include <sys/types.h>

/* The file as it lies on the disk, and how far it has been read. */
typedef struct {
    Input input;
    uint64_t position;
} StoredFile;

/* Reads `length` bytes, fewer only at the end of the file. Returns -1 on error. */
MUST_CHECK ssize_t stored_read(StoredFile *file, char *data, size_t length, GError **error);

/* The start of each decompressor's own state. */
typedef struct Decompressor Decompressor;
struct Decompressor {
    /* Returns some bytes; 0 at the end, once every checksum has been verified; or -1. */
    ssize_t (*read)(Decompressor *decompressor, char *data, size_t length, GError **error);
    void (*free)(Decompressor *decompressor);
    StoredFile file;
};

#define DECOMPRESS_STEP_BYTES 65536

/* How many threads one file may use, where its compression allows several. */
unsigned decompress_threads(void);

/* libarchive does not verify gzip's checksum, and lets an xz file ask for any amount of memory. */
Decompressor *decompress_gzip(const Input *input);
Decompressor *decompress_xz(const Input *input);

/* Fails with FAULT_FILE: the file is corrupt or cut. `detail` may be NULL. */
bool decompress_refuse(Compression compression, const char *detail, GError **error);
