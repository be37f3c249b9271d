/* What identifies a file: the keys of its name and content, and its SHA-256. */
#pragma once

#include "base/text.h"
#include "ledger/status.h"

#include <pthread.h>
#include <stdatomic.h>

/* A large file is hashed on a thread of its own, while it loads. All zeros is a valid, empty
 * one. */
typedef struct {
    FileKeys keys;

    int fd;
    uint64_t size;
    int stop_fd;
    bool hashing;
    pthread_t thread;
    atomic_bool abandoned;
    char sha256[SHA256_HEX_SIZE];
    GError *error;
} Fingerprint;

/* Sets the keys that come from the name. */
void fingerprint_name(Fingerprint *fingerprint, const char *name);

/* Appends a Variant for the file's name and for its log's, without a compression suffix and, if
 * `compressed`, with each. */
void fingerprint_list_variants(const FileKeys *keys, const char *name, size_t file, bool compressed,
                               GArray *variants);

/* A key for a record's text. It is stored, and never 0. */
int64_t fingerprint_record(Text raw);

/* Sets keys.content_key, and keys.sha256 too unless the file is large. Do not move it after
 * this. */
MUST_CHECK bool fingerprint_start(Fingerprint *fingerprint, int fd, uint64_t size, int stop_fd,
                                  GError **error);

/* Waits until keys.sha256 is set, if the fingerprint was started. */
MUST_CHECK bool fingerprint_wait(Fingerprint *fingerprint, GError **error);

/* Whether the file's first `size` bytes are the file that had this key and hash. */
MUST_CHECK bool fingerprint_begins_with(Fingerprint *fingerprint, uint64_t size,
                                        int64_t content_key, const char *sha256, bool *answer,
                                        GError **error);

/* Whether the file has this MD5, SHA-1, SHA-256 or SHA-512. */
MUST_CHECK bool fingerprint_verify(Fingerprint *fingerprint, const char *hex, bool *matches,
                                   GError **error);

void fingerprint_clear(Fingerprint *fingerprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fingerprint, fingerprint_clear)
