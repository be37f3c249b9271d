#include "input/zip.h"

#include "input/libarchive.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>

#define ZIP_MAX_ENTRIES 100000

typedef struct {
    Decompressor base;
    Compression compression;
    struct archive *handle;
    struct archive_entry *entry; /* NULL at the end */
    size_t entry_count;
    size_t file_count; /* `entry` is the file of this number */
    bool failed;
    GError *read_error; /* a failure of the disk, which is no fault of the file */
    char compressed[DECOMPRESS_STEP_BYTES];
} Libarchive;

static la_ssize_t on_read(struct archive *handle G_GNUC_UNUSED, void *context, const void **data)
{
    Libarchive *archive = context;
    *data = archive->compressed;
    if (archive->read_error)
        return -1;
    return stored_read(&archive->base.file, archive->compressed, sizeof archive->compressed,
                       &archive->read_error);
}

static la_int64_t on_seek(struct archive *handle G_GNUC_UNUSED, void *context, la_int64_t offset,
                          int whence)
{
    StoredFile *file = &((Libarchive *)context)->base.file;
    uint64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->position : file->input.size;
    uint64_t position = base + (uint64_t)offset;
    if (position > file->input.size)
        return ARCHIVE_FATAL;
    file->position = position;
    return (la_int64_t)position;
}

static bool refuse(Libarchive *archive, la_ssize_t result, GError **error)
{
    archive->failed = true;
    if (archive->read_error) {
        g_propagate_error(error, g_steal_pointer(&archive->read_error));
        return false;
    }
    /* Only a method that libarchive lacks spoils one entry and leaves the rest readable. */
    if (result == ARCHIVE_FAILED && libarchive.archive_errno(archive->handle) == EILSEQ)
        return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                          "the zip file uses a method that cannot be read, such as Deflate64, "
                          "which Windows picks for large files: have it zipped with plain Deflate, "
                          "or sent as gzip");
    return decompress_refuse(archive->compression, libarchive.archive_error_string(archive->handle),
                             error);
}

/* libarchive stops without a word at a second stream whose start is damaged. */
static bool check_all_used(const Libarchive *archive, GError **error)
{
    return archive->compression == COMPRESSION_ZIP ||
           (uint64_t)libarchive.archive_filter_bytes(archive->handle, -1) ==
               archive->base.file.input.size ||
           decompress_refuse(archive->compression, "other bytes follow its end", error);
}

static ssize_t libarchive_read(Decompressor *base, char *data, size_t length, GError **error)
{
    Libarchive *archive = (Libarchive *)base;
    la_ssize_t count =
        archive->entry ? libarchive.archive_read_data(archive->handle, data, length) : 0;
    if (count < 0) {
        refuse(archive, count, error);
        return -1;
    }
    return count > 0 || check_all_used(archive, error) ? count : -1;
}

static void libarchive_close(Libarchive *archive)
{
    libarchive.archive_read_free(archive->handle);
    g_clear_error(&archive->read_error);
    g_free(archive);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Libarchive, libarchive_close)

void zip_cursor_clear(ZipCursor *cursor)
{
    if (cursor->parked)
        libarchive_close(g_steal_pointer(&cursor->parked));
}

static void libarchive_free(Decompressor *base)
{
    Libarchive *archive = (Libarchive *)base;
    ZipCursor *cursor = base->file.input.cursor;
    if (cursor && !archive->failed) {
        zip_cursor_clear(cursor);
        cursor->parked = archive;
    } else {
        libarchive_close(archive);
    }
}

/* Only the format that the first bytes name is enabled: with more, a cut zip would be read as plain
 * bytes. Anything but ARCHIVE_OK means that libarchive would run another program. */
static int enable_format(struct archive *handle, Compression compression)
{
    if (compression == COMPRESSION_ZIP) {
        libarchive.archive_read_set_seek_callback(handle, on_seek);
        return libarchive.archive_read_support_format_zip_seekable(handle);
    }
    libarchive.archive_read_support_format_raw(handle);
    libarchive.archive_read_support_format_empty(handle);
    return compression == COMPRESSION_ZSTD ? libarchive.archive_read_support_filter_zstd(handle)
                                           : libarchive.archive_read_support_filter_bzip2(handle);
}

static Libarchive *libarchive_open(const Input *input, Compression compression, GError **error)
{
    if (!libarchive_load(error))
        return NULL;
    g_autoptr(Libarchive) archive = g_new0(Libarchive, 1);
    archive->base = (Decompressor){libarchive_read, libarchive_free, {*input}};
    archive->compression = compression;
    archive->handle = libarchive.archive_read_new();
    if (enable_format(archive->handle, compression) != ARCHIVE_OK) {
        error_set(error, FAULT_SETUP, "this system's libarchive was built without %s",
                  compression_name(compression));
        return NULL;
    }
    int result = libarchive.archive_read_open(archive->handle, archive, NULL, on_read, NULL);
    return result == ARCHIVE_OK || refuse(archive, result, error) ? g_steal_pointer(&archive)
                                                                  : NULL;
}

/* A path that is not UTF-8 is in the zip format's own code page. */
static char *path_of(struct archive_entry *entry)
{
    const char *written =
        libarchive.archive_entry_pathname(entry) ? libarchive.archive_entry_pathname(entry) : "";
    char *path = g_utf8_validate(written, -1, NULL)
                     ? g_utf8_normalize(written, -1, G_NORMALIZE_NFC)
                     : g_convert(written, -1, "UTF-8", "CP437", NULL, NULL, NULL);
    return g_strdelimit(path ? path : g_utf8_make_valid(written, -1), "\\", '/');
}

static void *make_utf8_locale(void *unused G_GNUC_UNUSED)
{
    return newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* libarchive converts paths to the thread's locale, and loses those that it cannot. */
static int next_entry(Libarchive *archive, char **path)
{
    static GOnce utf8 = G_ONCE_INIT;
    locale_t before = uselocale(g_once(&utf8, make_utf8_locale, NULL));
    int result = libarchive.archive_read_next_header(archive->handle, &archive->entry);
    /* A warning is about the spelling of a path. */
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
        *path = path_of(archive->entry);
    uselocale(before);
    return result;
}

static bool is_senders_file(struct archive_entry *entry, const char *path)
{
    static const char *const CLUTTER[] = {".DS_Store", "Thumbs.db", "desktop.ini", NULL};
    g_autofree char *name = g_path_get_basename(path);
    return libarchive.archive_entry_filetype(entry) == AE_IFREG &&
           !g_str_has_prefix(path, "__MACOSX/") && !g_str_has_prefix(name, "._") &&
           !g_strv_contains(CLUTTER, name);
}

/* Moves `entry` to the next file, and adds its path to `paths` unless that is NULL. */
static bool next_file(Libarchive *archive, GPtrArray *paths, GError **error)
{
    while (archive->entry_count++ <= ZIP_MAX_ENTRIES) {
        g_autofree char *path = NULL;
        int result = next_entry(archive, &path);
        if (!path) {
            archive->entry = NULL;
            return result == ARCHIVE_EOF || refuse(archive, result, error);
        }
        if (libarchive.archive_entry_is_encrypted(archive->entry))
            return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                              "the zip file has a password: send it without one");
        if (!is_senders_file(archive->entry, path))
            continue;
        archive->file_count++;
        if (paths)
            g_ptr_array_add(paths, g_steal_pointer(&path));
        return true;
    }
    return error_fail(error, FAILURE_ZIP_MEMBERS,
                      "the zip file has more than %d entries: have it sent in parts",
                      ZIP_MAX_ENTRIES);
}

bool zip_recognizes(const Input *input, GError **error)
{
    char head[4];
    ssize_t count =
        input->member ? 0 : stored_read(&(StoredFile){*input}, head, sizeof head, error);
    return count > 0 && signature_compression((Text){head, (size_t)count}) == COMPRESSION_ZIP;
}

GPtrArray *zip_list(const Input *zip, GError **error)
{
    g_autoptr(Libarchive) archive = libarchive_open(zip, COMPRESSION_ZIP, error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (uint64_t room = zip->max_bytes; archive && next_file(archive, paths, error);) {
        if (!archive->entry)
            return g_steal_pointer(&paths);
        /* A file that turns out to have another size than it declares is corrupt. */
        uint64_t size = (uint64_t)libarchive.archive_entry_size(archive->entry);
        if (size > room) {
            error_fail(error, FAILURE_TOO_LARGE,
                       "the file is larger than `max_file` (%" PRIu64 " bytes) once decompressed",
                       zip->max_bytes);
            break;
        }
        room -= size;
    }
    return NULL;
}

static gboolean is_same_path(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

bool zip_find(GPtrArray *paths, const char *path, guint *index)
{
    return g_ptr_array_find_with_equal_func(paths, path, is_same_path, index);
}

Input zip_member(const Input *zip, const GPtrArray *paths, guint index)
{
    Input member = *zip;
    member.name = paths->pdata[index];
    member.member = index + 1;
    return member;
}

static bool check_one_file(const Input *zip, GError **error)
{
    g_autoptr(GPtrArray) paths = zip_list(zip, error);
    if (!paths || !signature_check_zip(paths, error))
        return false;
    return paths->len == 1 ||
           error_fail(error, FAILURE_ZIP_MEMBERS,
                      "the zip file holds %u files: it must hold exactly one", paths->len);
}

Decompressor *decompress_with_libarchive(const Input *input, Compression compression,
                                         GError **error)
{
    bool zip = compression == COMPRESSION_ZIP;
    if (zip && input->member == 0 && !check_one_file(input, error))
        return NULL;
    const Libarchive *parked = input->cursor ? input->cursor->parked : NULL;
    g_autoptr(Libarchive) archive = parked && parked->file_count < input->member
                                        ? g_steal_pointer(&input->cursor->parked)
                                        : libarchive_open(input, compression, error);
    for (size_t i = archive ? archive->file_count : 0; i < MAX(input->member, 1); i++)
        if (!archive || !next_file(archive, NULL, error))
            return NULL;
    if (!zip && libarchive.archive_filter_code(archive->handle, 0) == ARCHIVE_FILTER_NONE) {
        decompress_refuse(compression, NULL, error);
        return NULL;
    }
    return &g_steal_pointer(&archive)->base;
}
