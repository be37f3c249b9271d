#include "load/fingerprint.h"

#include "base/fd.h"

#include <endian.h>
#include <openssl/evp.h>
#include <string.h>

#define BLOCK_BYTES ((size_t)128 << 10)
#define STOP_CHECK_BYTES ((uint64_t)8 << 20)
#define THREAD_FROM_BYTES ((uint64_t)2 << 20)
#define HEX_SIZE (2 * EVP_MAX_MD_SIZE + 1)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

typedef struct {
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length;
} Digest;

static void to_hex(const Digest *digest, char *hex, size_t size)
{
    size_t length = MIN(digest->length, size / 2);
    for (size_t i = 0; i < length; i++) {
        hex[2 * i] = "0123456789abcdef"[digest->bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[digest->bytes[i] & 15];
    }
    hex[2 * length] = '\0';
}

static Digest sha256_of(const void *data, size_t length)
{
    Digest digest = {0};
    if (!EVP_Digest(data, length, digest.bytes, &digest.length, EVP_sha256(), NULL))
        g_error("libcrypto cannot compute SHA-256");
    return digest;
}

void fingerprint_name(Fingerprint *fingerprint, const char *name)
{
    g_autofree char *folded = NULL;
    if (!g_str_is_ascii(name) && g_utf8_validate(name, -1, NULL)) {
        g_autofree char *lower = g_utf8_casefold(name, -1);
        folded = g_utf8_normalize(lower, -1, G_NORMALIZE_NFC);
    } else {
        folded = g_ascii_strdown(name, -1);
    }
    Digest digest = sha256_of(folded, strlen(folded));
    to_hex(&digest, fingerprint->keys.name_key, NAME_KEY_SIZE);
}

static bool read_exactly(int fd, char *data, size_t length, uint64_t offset, GError **error)
{
    ssize_t count = fd_read_at(fd, data, length, offset, error);
    return count >= 0 && ((size_t)count == length ||
                          error_set(error, FAULT_BUSY, "the file shrank while it was being read"));
}

static bool hash_file(Fingerprint *file, uint64_t size, const EVP_MD *method, Digest *digest,
                      GError **error)
{
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    bool computed = EVP_DigestInit_ex(context, method, NULL);
    for (uint64_t at = 0; computed && at < size && !file->abandoned; at += BLOCK_BYTES) {
        size_t length = MIN(BLOCK_BYTES, size - at);
        if (!read_exactly(file->fd, block, length, at, error) ||
            (at % STOP_CHECK_BYTES == 0 && !fd_check_stop(file->stop_fd, error)))
            return false;
        computed = EVP_DigestUpdate(context, block, length);
    }
    return (computed && EVP_DigestFinal_ex(context, digest->bytes, &digest->length)) ||
           error_set(error, FAULT_SETUP, "libcrypto cannot compute %s", EVP_MD_get0_name(method));
}

static void *hash_whole(void *context)
{
    Fingerprint *file = context;
    Digest digest = {0};
    if (hash_file(file, file->size, EVP_sha256(), &digest, &file->error))
        to_hex(&digest, file->sha256, sizeof file->sha256);
    return NULL;
}

/* The content key comes from the size and the two ends, so that a large file can be locked and
 * known to be new before all of it is hashed. */
static bool sample(Fingerprint *file, GError **error)
{
    size_t length = MIN(file->size, BLOCK_BYTES);
    size_t head = MIN(length, BLOCK_BYTES / 2);
    g_autofree char *ends = g_malloc(length + 1);
    if (!read_exactly(file->fd, ends, head, 0, error) ||
        !read_exactly(file->fd, ends + head, length - head, file->size - (length - head), error))
        return false;

    Digest digest = sha256_of(ends, length);
    uint64_t key = 0;
    memcpy(&key, digest.bytes, sizeof key);
    file->keys.content_key = (int64_t)(((be64toh(key) ^ file->size) << 1) | 1);
    if (length == file->size)
        to_hex(&digest, file->sha256, sizeof file->sha256);
    return true;
}

bool fingerprint_start(Fingerprint *fingerprint, int fd, uint64_t size, int stop_fd, GError **error)
{
    fingerprint->fd = fd;
    fingerprint->size = size;
    fingerprint->stop_fd = stop_fd;
    if (!sample(fingerprint, error))
        return false;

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

static const EVP_MD *method_for(const char *hex)
{
    switch (strlen(hex)) {
    case 32:
        return EVP_md5();
    case 40:
        return EVP_sha1();
    case 128:
        return EVP_sha512();
    default:
        return EVP_sha256();
    }
}

bool fingerprint_compare(Fingerprint *fingerprint, uint64_t size, const char *hex, bool *matches,
                         GError **error)
{
    char found[HEX_SIZE];
    if (size == fingerprint->size && method_for(hex) == EVP_sha256()) {
        if (!fingerprint_wait(fingerprint, error))
            return false;
        g_strlcpy(found, fingerprint->sha256, sizeof found);
    } else {
        Digest digest = {0};
        if (!hash_file(fingerprint, size, method_for(hex), &digest, error))
            return false;
        to_hex(&digest, found, sizeof found);
    }
    *matches = g_ascii_strcasecmp(found, hex) == 0;
    return true;
}

void fingerprint_clear(Fingerprint *fingerprint)
{
    fingerprint->abandoned = true;
    join(fingerprint);
    g_clear_error(&fingerprint->error);
}
