/* Decompressors: a stored file's bytes > the bytes that were packed into it. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

#define UNPACK_INPUT_BYTES 65536

typedef enum {
    PACKING_NONE,
    PACKING_GZIP,
    PACKING_ZSTD,
    PACKING_BZIP2,
    PACKING_XZ,
    PACKING_ZIP,
} Packing;

/* The file as it lies on the disk. */
typedef struct {
    int fd;
    uint64_t size;
    uint64_t position;
} Stored;

/* Reads `length` bytes, fewer only at the end of the file. Returns -1 on error. */
MUST_CHECK ssize_t stored_read(Stored *stored, char *data, size_t length, GError **error);

/* Each decompressor keeps its own state after this. */
typedef struct Unpacker Unpacker;
struct Unpacker {
    /* Returns some bytes; 0 at the end, once every checksum has been verified; or -1. */
    ssize_t (*read)(Unpacker *unpacker, char *data, size_t length, GError **error);
    void (*free)(Unpacker *unpacker);
};

/* All borrow `stored`, and read it from its start. */
Unpacker *unpack_gzip(Stored *stored);
Unpacker *unpack_xz(Stored *stored);
Unpacker *unpack_archive(Stored *stored, Packing packing, GError **error);

/* "gzip" and so on; NULL for PACKING_NONE. */
const char *packing_name(Packing packing);

/* Fails with FAULT_FILE: the file is corrupt or cut. `detail` may be NULL. */
bool packing_refuse(Packing packing, const char *detail, GError **error);
