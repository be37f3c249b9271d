/* A feed's OpenPGP keys, and the opening and making of messages with them. */
#pragma once

#include "base/error.h"
#include "input/input.h"
#include "input/scratch.h"
#include "model/feed.h"

/* It belongs to one thread. */
typedef struct Keyring Keyring;

/* Reads and unlocks the feed's keys, or fails with FAULT_SETUP. */
Keyring *keyring_open(const Feed *feed, GError **error);
void keyring_free(Keyring *keyring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyring, keyring_free)

/* What is known of a message once all of it has been read. */
typedef struct {
    bool encrypted;     /* and unchanged since */
    bool any_signature; /* good or not, by anyone */
    bool known_signer;  /* one of them is by a key of `verify_key` */
    bool verified;      /* and that one is good */
} Protection;

/* Writes what a message holds to `out`, and turns on the members of *protection that it proves.
 * What was written must not be used if this fails. The fault is FAULT_FILE if the message is
 * damaged, is for another key, is no message at all, or holds more than `max_file`. */
MUST_CHECK bool openpgp_unwrap(Keyring *keyring, const Input *message, Sink *out,
                               Protection *protection, GError **error);

/* Writes `plaintext` to `out`, encrypted for the keys of `decrypt_key`. */
MUST_CHECK bool openpgp_encrypt(Keyring *keyring, const Input *plaintext, int out, GError **error);
