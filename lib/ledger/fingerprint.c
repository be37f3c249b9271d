#include "ledger/fingerprint.h"

#include "base/fd.h"
#include "base/name.h"

#include <endian.h>
#include <string.h>

/* The EVP interface would load OpenSSL's providers: 2 ms of every start, and 2 MB for good. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#define BLOCK_BYTES ((size_t)128 << 10)
#define STOP_CHECK_BYTES ((uint64_t)8 << 20)
#define THREAD_FROM_BYTES ((uint64_t)2 << 20)

typedef struct {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
} Digest;

typedef void Absorb(void *hash, const unsigned char *data, size_t length);

static void absorb_sha256(void *hash, const unsigned char *data, size_t length)
{
    SHA256_Update(hash, data, length);
}

static void absorb_checksum(void *hash, const unsigned char *data, size_t length)
{
    g_checksum_update(hash, data, (gssize)length);
}

static void to_hex(const Digest *digest, char *hex, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        hex[2 * i] = "0123456789abcdef"[digest->bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[digest->bytes[i] & 15];
    }
    hex[size - 1] = '\0';
}

static Digest sha256_of(const void *data, size_t length)
{
    Digest digest;
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, data, length);
    SHA256_Final(digest.bytes, &hash);
    return digest;
}

static int64_t key_of(const Digest *digest, uint64_t size)
{
    uint64_t key = 0;
    memcpy(&key, digest->bytes, sizeof key);
    return (int64_t)(((be64toh(key) ^ size) << 1) | 1);
}

int64_t fingerprint_record(Text raw)
{
    Digest digest = sha256_of(raw.data, raw.length);
    return key_of(&digest, raw.length);
}

static void set_name_key(char key[static NAME_KEY_SIZE], const char *folded)
{
    Digest digest = sha256_of(folded, strlen(folded));
    to_hex(&digest, key, NAME_KEY_SIZE);
}

static void set_plain_key(char key[static NAME_KEY_SIZE], const char *name)
{
    g_autofree char *plain = name_fold_with_compression(name, "");
    set_name_key(key, plain);
}

void fingerprint_name(Fingerprint *fingerprint, const char *name)
{
    g_autofree char *folded = name_fold(name);
    g_autofree char *log = name_before_rotation(name);
    set_name_key(fingerprint->keys.name_key, folded);
    set_plain_key(fingerprint->keys.plain_key, name);
    if (log)
        set_plain_key(fingerprint->keys.log_key, log);
}

static void add_compressions(const char *name, Variant variant, GArray *variants)
{
    for (const char *const *suffix = COMPRESSION_SUFFIXES; name && *suffix; suffix++) {
        g_autofree char *compressed = name_fold_with_compression(name, *suffix);
        set_name_key(variant.name_key, compressed);
        g_array_append_val(variants, variant);
    }
}

void fingerprint_list_variants(const FileKeys *keys, const char *name, size_t file, bool compressed,
                               GArray *variants)
{
    Variant plain = {file};
    Variant log = {file, .by_rotation = true};
    memcpy(plain.name_key, keys->plain_key, NAME_KEY_SIZE);
    memcpy(log.name_key, keys->log_key, NAME_KEY_SIZE);
    g_array_append_val(variants, plain);
    if (*keys->log_key)
        g_array_append_val(variants, log);
    if (!compressed)
        return;
    g_autofree char *log_name = name_before_rotation(name);
    add_compressions(name, plain, variants);
    add_compressions(log_name, log, variants);
}

static bool read_exactly(int fd, char *data, size_t length, uint64_t offset, GError **error)
{
    ssize_t count = fd_read_at(fd, data, length, offset, error);
    return count >= 0 && ((size_t)count == length ||
                          error_set(error, FAULT_BUSY, "the file shrank while it was being read"));
}

static bool read_through(Fingerprint *file, uint64_t size, Absorb *absorb, void *hash,
                         GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    for (uint64_t at = 0; at < size && !file->abandoned; at += BLOCK_BYTES) {
        size_t length = MIN(BLOCK_BYTES, size - at);
        if (!read_exactly(file->fd, block, length, at, error) ||
            (at % STOP_CHECK_BYTES == 0 && !fd_check_stop(file->stop_fd, error)))
            return false;
        absorb(hash, (const unsigned char *)block, length);
    }
    return true;
}

static bool sha256_of_file(Fingerprint *file, uint64_t size, char hex[static SHA256_HEX_SIZE],
                           GError **error)
{
    Digest digest;
    SHA256_CTX hash;
    SHA256_Init(&hash);
    if (!read_through(file, size, absorb_sha256, &hash, error))
        return false;
    SHA256_Final(digest.bytes, &hash);
    to_hex(&digest, hex, SHA256_HEX_SIZE);
    return true;
}

static void *hash_whole(void *context)
{
    Fingerprint *file = context;
    sha256_of_file(file, file->size, file->sha256, &file->error);
    return NULL;
}

/* The content key comes from the size and the two ends, so that a large file can be locked and
 * known to be new before all of it is hashed. */
static bool sample(int fd, uint64_t size, int64_t *content_key, Digest *digest, GError **error)
{
    size_t length = MIN(size, BLOCK_BYTES);
    size_t head = MIN(length, BLOCK_BYTES / 2);
    g_autofree char *ends = g_malloc(length + 1);
    if (!read_exactly(fd, ends, head, 0, error) ||
        !read_exactly(fd, ends + head, length - head, size - (length - head), error))
        return false;

    *digest = sha256_of(ends, length);
    *content_key = key_of(digest, size);
    return true;
}

bool fingerprint_start(Fingerprint *fingerprint, int fd, uint64_t size, int stop_fd, GError **error)
{
    fingerprint->fd = fd;
    fingerprint->size = size;
    fingerprint->stop_fd = stop_fd;
    Digest ends;
    if (!sample(fd, size, &fingerprint->keys.content_key, &ends, error))
        return false;
    if (size <= BLOCK_BYTES)
        to_hex(&ends, fingerprint->sha256, sizeof fingerprint->sha256);

    fingerprint->hashing = size >= THREAD_FROM_BYTES &&
                           pthread_create(&fingerprint->thread, NULL, hash_whole, fingerprint) == 0;
    if (fingerprint->hashing)
        return true;
    if (!fingerprint->sha256[0])
        hash_whole(fingerprint);
    return fingerprint_wait(fingerprint, error);
}

static void join(Fingerprint *fingerprint)
{
    if (fingerprint->hashing)
        pthread_join(fingerprint->thread, NULL);
    fingerprint->hashing = false;
}

bool fingerprint_wait(Fingerprint *fingerprint, GError **error)
{
    join(fingerprint);
    memcpy(fingerprint->keys.sha256, fingerprint->sha256, SHA256_HEX_SIZE);
    if (fingerprint->error)
        g_propagate_error(error, g_error_copy(fingerprint->error));
    return !fingerprint->error;
}

bool fingerprint_begins_with(Fingerprint *fingerprint, uint64_t size, int64_t content_key,
                             const char *sha256, bool *answer, GError **error)
{
    int64_t key = 0;
    Digest ends;
    char found[SHA256_HEX_SIZE] = "";
    if (!sample(fingerprint->fd, size, &key, &ends, error) ||
        (key == content_key && !sha256_of_file(fingerprint, size, found, error)))
        return false;
    *answer = g_str_equal(found, sha256);
    return true;
}

bool fingerprint_verify(Fingerprint *fingerprint, const char *hex, bool *matches, GError **error)
{
    size_t digits = strlen(hex);
    if (digits == SHA256_HEX_SIZE - 1) {
        bool hashed = fingerprint_wait(fingerprint, error);
        *matches = g_ascii_strcasecmp(fingerprint->sha256, hex) == 0;
        return hashed;
    }

    g_autoptr(GChecksum) hash = g_checksum_new(digits == 32   ? G_CHECKSUM_MD5
                                               : digits == 40 ? G_CHECKSUM_SHA1
                                                              : G_CHECKSUM_SHA512);
    bool hashed = read_through(fingerprint, fingerprint->size, absorb_checksum, hash, error);
    *matches = g_ascii_strcasecmp(g_checksum_get_string(hash), hex) == 0;
    return hashed;
}

void fingerprint_clear(Fingerprint *fingerprint)
{
    fingerprint->abandoned = true;
    join(fingerprint);
    g_clear_error(&fingerprint->error);
}
