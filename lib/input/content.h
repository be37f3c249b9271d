/* A delivery, and what `decrypt_key`, `verify_key` and `convert` make of it. Each step runs to its
 * end, into a file with no name, so no row is read from a message that turns out to be forged.
 *
 * as delivered > content_decrypt > the plaintext, by which it is known > content_convert > read */
#pragma once

#include "input/openpgp.h"

/* All zeros is a valid, empty one. */
typedef struct {
    Input input; /* the result of the latest step; earlier ones stay open until the clearing */
    int scratch_fds[4]; /* for two layers of OpenPGP, a converter, and decompression */
    size_t scratch_count;
    char *name;
} Content;

/* A file as it was delivered. The arguments are borrowed, and are those of an Input. */
Content content_of(const Feed *feed, int fd, uint64_t size, const char *name, int stop_fd);
void content_clear(Content *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Content, content_clear)

/* Each does nothing for a feed without its settings. The file's own faults are FAULT_FILE. */

/* *keyring is opened if it is NULL. The caller frees it, and may use it for the feed's next
 * file. */
MUST_CHECK bool content_decrypt(Content *content, const Feed *feed, Keyring **keyring,
                                GError **error);

/* A rejects file is left as it is, since its rows have been converted once. */
MUST_CHECK bool content_convert(Content *content, const Feed *feed, GError **error);

/* Decompresses a file of several types of record, which each of its tables reads whole. */
MUST_CHECK bool content_decompress(Content *content, const Feed *feed, GError **error);

/* Decrypts and converts. */
MUST_CHECK bool content_open(Content *content, const Feed *feed, GError **error);

/* For bytes that came with no name: ".json", ".xml" or ".csv", by how they begin. */
MUST_CHECK bool content_guess_ending(int fd, const char **ending, GError **error);

/* Fails, with no file at hand, if the feed's keys or its converter cannot be used. */
MUST_CHECK bool content_check_feed(const Feed *feed, GError **error);
