#include "input/content.h"

#include "base/fd.h"
#include "base/name.h"
#include "base/program.h"
#include "input/encoding.h"
#include "input/extract.h"

#define HEAD_BYTES 256

Content content_of(const Feed *feed, int fd, uint64_t size, const char *name, int stop_fd)
{
    return (Content){{fd, size, name, feed->max_file_bytes, stop_fd}};
}

void content_clear(Content *content)
{
    while (content->scratch_count)
        close(content->scratch_fds[--content->scratch_count]);
    g_clear_pointer(&content->name, g_free);
}

static bool open_sink(Content *content, const char *what, Sink *sink, GError **error)
{
    *sink = (Sink){scratch_open(error), content->input.max_bytes, what};
    if (sink->fd < 0)
        return false;
    content->scratch_fds[content->scratch_count++] = sink->fd;
    return true;
}

/* Takes over `name`. */
static void move_on(Content *content, const Sink *sink, char *name)
{
    g_free(content->name);
    content->input.fd = sink->fd;
    content->input.size = sink->size;
    content->input.name = content->name = name;
}

static bool read_head(int fd, char room[static HEAD_BYTES], Text *head, GError **error)
{
    ssize_t length = fd_read_at(fd, room, HEAD_BYTES, 0, error);
    *head = (Text){room, (size_t)MAX(length, 0)};
    return length >= 0;
}

static bool unwrap(Content *content, Keyring *keyring, Protection *protection, GError **error)
{
    Sink sink;
    if (!open_sink(content, "decrypted", &sink, error) ||
        !openpgp_unwrap(keyring, &content->input, &sink, protection, error))
        return false;
    move_on(content, &sink, name_decrypted(content->input.name));
    return true;
}

static bool check_protection(const Feed *feed, Protection protection, GError **error)
{
    if (feed->decrypt_key && !protection.encrypted)
        return error_fail(error, FAILURE_UNPROTECTED,
                          "the file is not encrypted, and `decrypt_key` is set. Have it sent "
                          "encrypted");
    if (!feed->verify_key || protection.verified)
        return true;
    if (protection.known_signer)
        return error_fail(error, FAILURE_SIGNATURE,
                          "its signature by `verify_key` is not good: the file has changed since, "
                          "the key has expired or is revoked, or the hash is a weak one");
    if (protection.any_signature)
        return error_fail(error, FAILURE_SIGNATURE,
                          "the file is signed, but by no key of `verify_key`. If the sender has a "
                          "new key, add it to that file");
    return error_fail(error, FAILURE_UNPROTECTED,
                      "the file is not signed, and `verify_key` is set. Have it sent signed");
}

bool content_decrypt(Content *content, const Feed *feed, Keyring **keyring, GError **error)
{
    if (!feed_has_keys(feed))
        return true;
    if (!*keyring && !(*keyring = keyring_open(feed, error)))
        return false;

    /* Some senders sign in one step and encrypt in another, which makes a message of a message. */
    Protection protection = {0};
    char room[HEAD_BYTES];
    Text head;
    return unwrap(content, *keyring, &protection, error) &&
           read_head(content->input.fd, room, &head, error) &&
           (!signature_is_openpgp(head) || unwrap(content, *keyring, &protection, error)) &&
           check_protection(feed, protection, error);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

static const char *ending_for(Text head)
{
    const char *end = head.data + head.length;
    bool marked = head.length >= 3 && memcmp(head.data, BYTE_ORDER_MARK, 3) == 0;
    const char *first = skip_blanks(head.data + (marked ? 3 : 0), end);
    const char *second = first < end ? skip_blanks(first + 1, end) : end;
    if (second == end)
        return ".csv";
    if (*first == '{' || (*first == '[' && strchr("{[]", *second)))
        return ".json";
    return *first == '<' ? ".xml" : ".csv";
}

bool content_guess_ending(int fd, const char **ending, GError **error)
{
    char room[HEAD_BYTES];
    Text head;
    bool readable = read_head(fd, room, &head, error);
    *ending = ending_for(head);
    return readable;
}

static bool take_output(void *sink, Text output, GError **error)
{
    return sink_write(sink, output, error);
}

static bool run_converter(Content *content, const Feed *feed, Sink *sink, GError **error)
{
    const Input *input = &content->input;
    Program program = {feed->convert,  input->fd,   feed->convert_timeout_usec,
                       input->stop_fd, take_output, sink};
    g_autofree char *complaint = NULL;
    if (lseek(input->fd, 0, SEEK_SET) < 0)
        return error_set_errno(error, "cannot rewind the file");
    return program_run(&program, &complaint, error) &&
           (!complaint || error_fail(error, FAILURE_CONVERTER, "`convert` failed: %s", complaint));
}

bool content_convert(Content *content, const Feed *feed, GError **error)
{
    if (!feed->convert || name_is_of_rejects(content->input.name))
        return true;
    Sink sink = {0};
    if (!open_sink(content, "converted", &sink, error) ||
        !run_converter(content, feed, &sink, error))
        return false;
    /* The name says what went into the converter, and not what came out. */
    const char *ending = NULL;
    if (!content_guess_ending(sink.fd, &ending, error))
        return false;
    move_on(content, &sink, g_strconcat(content->input.name, ending, NULL));
    return true;
}

bool content_decompress(Content *content, const Feed *feed, GError **error)
{
    size_t readers = 0;
    for (size_t i = 0; i < feed->target_count; i++)
        readers += feed->targets[i].dialect.only_lines != NULL;
    if (readers < 2)
        return true;
    char room[HEAD_BYTES];
    Text head;
    if (!read_head(content->input.fd, room, &head, error))
        return false;
    Compression compression = signature_compression(head);
    if (compression == COMPRESSION_NONE || compression == COMPRESSION_ZIP)
        return true;
    int fd = -1;
    bool extracted = input_extract(&content->input, &fd, error);
    if (fd >= 0)
        content->scratch_fds[content->scratch_count++] = fd;
    return extracted;
}

bool content_open(Content *content, const Feed *feed, GError **error)
{
    g_autoptr(Keyring) keyring = NULL;
    return content_decrypt(content, feed, &keyring, error) && content_convert(content, feed, error);
}

bool content_check_feed(const Feed *feed, GError **error)
{
    if (!feed_has_keys(feed) && !feed->convert)
        return true;
    g_auto(Fd) scratch = scratch_open(error);
    if (scratch < 0 || (feed->convert && !program_check(feed->convert, error)))
        return false;
    g_autoptr(Keyring) keyring = feed_has_keys(feed) ? keyring_open(feed, error) : NULL;
    return keyring || !feed_has_keys(feed);
}
