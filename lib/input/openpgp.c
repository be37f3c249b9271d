#include "input/openpgp.h"

#include "base/fd.h"
#include "input/decompress.h"
#include "input/rnp.h"

#include <inttypes.h>

#define SCAN_BYTES ((size_t)64 << 10)

struct Keyring {
    rnp_ffi_t ffi;
    GPtrArray *signers;    /* the fingerprints of the keys and subkeys of `verify_key` */
    GPtrArray *recipients; /* the handles of the keys of `decrypt_key` that decrypt */
};

/* The keys. */

static bool read_file(const char *setting, const char *path, char **bytes, size_t *length,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    return g_file_get_contents(path, bytes, length, &cause) ||
           error_set(error, FAULT_SETUP, "cannot read `%s`: %s", setting, cause->message);
}

static bool import(const Keyring *keyring, const char *bytes, size_t length, uint32_t flags)
{
    g_auto(rnp_input_t) input = NULL;
    return rnp.input_from_memory(&input, (const uint8_t *)bytes, length, false) == RNP_SUCCESS &&
           rnp.import_keys(keyring->ffi, input, flags, NULL) == RNP_SUCCESS;
}

static GPtrArray *list_fingerprints(const Keyring *keyring)
{
    GPtrArray *fingerprints = g_ptr_array_new_with_free_func(g_free);
    g_auto(rnp_identifier_iterator_t) keys = NULL;
    const char *fingerprint = NULL;
    rnp.identifier_iterator_create(keyring->ffi, &keys, "fingerprint");
    while (rnp.identifier_iterator_next(keys, &fingerprint) == RNP_SUCCESS && fingerprint)
        g_ptr_array_add(fingerprints, g_strdup(fingerprint));
    return fingerprints;
}

/* These come first, since librnp verifies with any key that it has, our own too. */
static bool add_signers(Keyring *keyring, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!read_file("verify_key", path, &bytes, &length, error))
        return false;
    bool imported = import(keyring, bytes, length, RNP_LOAD_SAVE_PUBLIC_KEYS);
    keyring->signers = list_fingerprints(keyring);
    return (imported && keyring->signers->len) ||
           error_set(error, FAULT_SETUP,
                     "`verify_key`, %s, holds no OpenPGP key. Write it with `gpg --export`", path);
}

static bool unlock(rnp_key_handle_t key, const char *passphrase_file, GError **error)
{
    bool locked = false;
    rnp.key_is_locked(key, &locked);
    if (!locked)
        return true;
    if (!passphrase_file)
        return error_set(error, FAULT_SETUP,
                         "`decrypt_key` has a passphrase. Name a file that holds it in "
                         "`passphrase_file`");
    g_autofree char *passphrase = NULL;
    if (!read_file("passphrase_file", passphrase_file, &passphrase, NULL, error))
        return false;
    passphrase[strcspn(passphrase, "\r\n")] = '\0';
    return rnp.key_unlock(key, passphrase) == RNP_SUCCESS ||
           error_set(error, FAULT_SETUP,
                     "the first line of `passphrase_file` is not the passphrase of `decrypt_key`");
}

static bool can_decrypt(rnp_key_handle_t key)
{
    bool secret = false;
    bool for_encryption = false;
    rnp.key_have_secret(key, &secret);
    rnp.key_allows_usage(key, "encrypt", &for_encryption);
    return secret && for_encryption;
}

static bool add_recipients(Keyring *keyring, const Feed *feed, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!read_file("decrypt_key", feed->decrypt_key, &bytes, &length, error))
        return false;
    bool imported =
        import(keyring, bytes, length, RNP_LOAD_SAVE_PUBLIC_KEYS | RNP_LOAD_SAVE_SECRET_KEYS);
    g_autoptr(GPtrArray) fingerprints = list_fingerprints(keyring);
    for (guint i = 0; imported && i < fingerprints->len; i++) {
        g_auto(rnp_key_handle_t) key = NULL;
        rnp.locate_key(keyring->ffi, "fingerprint", fingerprints->pdata[i], &key);
        if (!can_decrypt(key))
            continue;
        if (!unlock(key, feed->passphrase_file, error))
            return false;
        g_ptr_array_add(keyring->recipients, g_steal_pointer(&key));
    }
    return keyring->recipients->len ||
           error_set(error, FAULT_SETUP,
                     "`decrypt_key`, %s, holds no secret OpenPGP key for encryption. Write it with "
                     "`gpg --export-secret-keys`",
                     feed->decrypt_key);
}

Keyring *keyring_open(const Feed *feed, GError **error)
{
    if (!rnp_library_load(error))
        return NULL;
    g_autoptr(Keyring) keyring = g_new0(Keyring, 1);
    keyring->recipients = g_ptr_array_new();
    rnp.ffi_create(&keyring->ffi, RNP_KEYSTORE_GPG, RNP_KEYSTORE_GPG);
    if ((feed->verify_key && !add_signers(keyring, feed->verify_key, error)) ||
        (feed->decrypt_key && !add_recipients(keyring, feed, error)))
        return NULL;
    return g_steal_pointer(&keyring);
}

void keyring_free(Keyring *keyring)
{
    for (guint i = 0; i < keyring->recipients->len; i++)
        rnp.key_handle_destroy(keyring->recipients->pdata[i]);
    g_ptr_array_unref(keyring->recipients);
    g_clear_pointer(&keyring->signers, g_ptr_array_unref);
    rnp.ffi_destroy(keyring->ffi);
    g_free(keyring);
}

/* librnp pulls from one file and pushes to another. It reports our own errors as damage. */

typedef struct {
    StoredFile from;
    Sink *to;
    rnp_input_t input;
    rnp_output_t output;
    GError *error;
} Passage;

static bool pull(void *context, void *data, size_t length, size_t *count)
{
    Passage *passage = context;
    ssize_t got = passage->error ? -1 : stored_read(&passage->from, data, length, &passage->error);
    *count = (size_t)MAX(got, 0);
    return got >= 0;
}

static bool push(void *context, const void *data, size_t length)
{
    Passage *passage = context;
    return !passage->error && fd_check_stop(passage->from.input.stop_fd, &passage->error) &&
           sink_write(passage->to, (Text){data, length}, &passage->error);
}

static void passage_start(Passage *passage)
{
    rnp.input_from_callback(&passage->input, pull, NULL, passage);
    rnp.output_to_callback(&passage->output, push, NULL, passage);
}

static void passage_clear(Passage *passage)
{
    rnp.input_destroy(passage->input);
    rnp.output_destroy(passage->output);
    g_clear_error(&passage->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Passage, passage_clear)

static bool passage_check(const Passage *passage, GError **error)
{
    if (passage->error)
        g_propagate_error(error, g_error_copy(passage->error));
    return !passage->error;
}

/* Messages. */

static size_t count_in(Text text, size_t before, const char *wanted)
{
    size_t count = 0;
    const char *end = text.data + text.length;
    for (const char *at = text.data;
         (at = memmem(at, (size_t)(end - at), wanted, strlen(wanted))) && at < text.data + before;
         at++)
        count++;
    return count;
}

/* Of several armoured messages, librnp reads the first and reports success. */
static bool check_one_message(const Input *message, GError **error)
{
    size_t room = SCAN_BYTES + strlen(ARMOUR_OF_MESSAGE) + strlen(ARMOUR_OF_SIGNED_TEXT);
    g_autofree char *block = g_malloc(room);
    size_t armours = 0;
    for (uint64_t at = 0; at < message->size; at += SCAN_BYTES) {
        ssize_t length = fd_read_at(message->fd, block, room, at, error);
        if (length < 0 || !fd_check_stop(message->stop_fd, error))
            return false;
        Text text = {block, (size_t)length};
        if (at == 0 && signature_is_openpgp_packet(text))
            return true;
        armours += count_in(text, SCAN_BYTES, ARMOUR_OF_MESSAGE) +
                   count_in(text, SCAN_BYTES, ARMOUR_OF_SIGNED_TEXT);
    }
    if (armours == 0)
        return error_fail(
            error, FAILURE_UNPROTECTED,
            "the file is not an OpenPGP message, and this feed takes nothing else. "
            "Have it sent encrypted or signed, as `decrypt_key` and `verify_key` ask");
    return armours == 1 ||
           error_fail(error, FAILURE_DECRYPTION,
                      "the file holds %zu OpenPGP messages. Have each sent as a file of its own",
                      armours);
}

static bool check_result(const Keyring *keyring, rnp_result_t result, GError **error)
{
    /* Signatures are judged one by one, and only if `verify_key` asks. */
    if (result == RNP_SUCCESS || result == RNP_ERROR_SIGNATURE_INVALID)
        return true;
    if (result != RNP_ERROR_NO_SUITABLE_KEY && result != RNP_ERROR_BAD_PASSWORD)
        return error_fail(error, FAILURE_DECRYPTION,
                          "the OpenPGP message is damaged: it was cut short or changed on the way. "
                          "Send it again");
    if (keyring->recipients->len == 0)
        return error_fail(error, FAILURE_DECRYPTION, "the file is encrypted: set `decrypt_key`");
    return error_fail(error, FAILURE_DECRYPTION,
                      "the file was not encrypted for `decrypt_key`, but for another key, for a "
                      "hidden recipient (`gpg -R`) or with a password. `gpg --list-packets` shows "
                      "which");
}

static bool note_encryption(rnp_op_verify_t operation, Protection *protection, GError **error)
{
    g_auto(RnpString) mode = NULL;
    bool intact = false;
    rnp.op_verify_get_protection_info(operation, &mode, NULL, &intact);
    protection->encrypted |= intact;
    return intact || g_strcmp0(mode, "none") == 0 ||
           error_fail(error, FAILURE_DECRYPTION,
                      "the encrypted file has no good integrity check (MDC), so it may have been "
                      "changed on the way. Have it sent again, with one");
}

static void note_signature(const Keyring *keyring, rnp_op_verify_signature_t signature,
                           Protection *protection)
{
    g_auto(rnp_key_handle_t) key = NULL;
    g_auto(RnpString) fingerprint = NULL;
    protection->any_signature = true;
    if (!keyring->signers || rnp.op_verify_signature_get_key(signature, &key) != RNP_SUCCESS ||
        rnp.key_get_fprint(key, &fingerprint) != RNP_SUCCESS ||
        !g_ptr_array_find_with_equal_func(keyring->signers, fingerprint, g_str_equal, NULL))
        return;
    protection->known_signer = true;
    protection->verified |= rnp.op_verify_signature_get_status(signature) == RNP_SUCCESS;
}

bool openpgp_unwrap(Keyring *keyring, const Input *message, Sink *out, Protection *protection,
                    GError **error)
{
    if (!check_one_message(message, error))
        return false;
    g_auto(Passage) passage = {.from.input = *message, .to = out};
    g_auto(rnp_op_verify_t) operation = NULL;
    passage_start(&passage);
    rnp.op_verify_create(&operation, keyring->ffi, passage.input, passage.output);
    rnp_result_t result = rnp.op_verify_execute(operation);
    if (!passage_check(&passage, error) || !check_result(keyring, result, error) ||
        !note_encryption(operation, protection, error))
        return false;

    size_t count = 0;
    rnp.op_verify_get_signature_count(operation, &count);
    for (size_t i = 0; i < count; i++) {
        rnp_op_verify_signature_t signature = NULL;
        rnp.op_verify_get_signature_at(operation, i, &signature);
        note_signature(keyring, signature, protection);
    }
    return true;
}

bool openpgp_encrypt(Keyring *keyring, const Input *plaintext, int out, GError **error)
{
    g_auto(Passage) passage = {.from.input = *plaintext, .to = &(Sink){out, UINT64_MAX}};
    g_auto(rnp_op_encrypt_t) operation = NULL;
    passage_start(&passage);
    rnp.op_encrypt_create(&operation, keyring->ffi, passage.input, passage.output);
    for (guint i = 0; i < keyring->recipients->len; i++)
        rnp.op_encrypt_add_recipient(operation, keyring->recipients->pdata[i]);
    rnp_result_t result = rnp.op_encrypt_execute(operation);
    return passage_check(&passage, error) &&
           (result == RNP_SUCCESS ||
            error_set(error, FAULT_SETUP,
                      "cannot encrypt the rejected lines for `decrypt_key`: %s. If the key has "
                      "expired, extend it and export it again",
                      rnp.result_to_string(result)));
}
