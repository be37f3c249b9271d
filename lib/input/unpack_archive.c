/* zstd, bzip2 and zip, through libarchive. Only the format that the magic number names is
 * enabled: with more, a cut zip would be read as plain bytes. */
#include "input/signature.h"

#include <archive.h>
#include <archive_entry.h>

#define ZIP_MAX_ENTRIES 1000

typedef struct {
    Unpacker unpacker;
    Stored *stored;
    Packing packing;
    struct archive *archive;
    bool empty;
    GError *read_error; /* a failure of the disk, which is no fault of the file */
    char input[UNPACK_INPUT_BYTES];
} Archive;

static la_ssize_t on_read(struct archive *handle G_GNUC_UNUSED, void *context, const void **data)
{
    Archive *archive = context;
    *data = archive->input;
    if (archive->read_error)
        return -1;
    return stored_read(archive->stored, archive->input, sizeof archive->input,
                       &archive->read_error);
}

static la_int64_t on_seek(struct archive *handle G_GNUC_UNUSED, void *context, la_int64_t offset,
                          int whence)
{
    Stored *stored = ((Archive *)context)->stored;
    uint64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? stored->position : stored->size;
    uint64_t position = base + (uint64_t)offset;
    if (position > stored->size)
        return ARCHIVE_FATAL;
    stored->position = position;
    return (la_int64_t)position;
}

static bool fail(Archive *archive, GError **error)
{
    if (!archive->read_error)
        return packing_refuse(archive->packing, archive_error_string(archive->archive), error);
    g_propagate_error(error, g_steal_pointer(&archive->read_error));
    return false;
}

/* Anything but ARCHIVE_OK means that libarchive would run another program. */
static int enable_format(struct archive *handle, Packing packing)
{
    if (packing == PACKING_ZIP) {
        archive_read_set_seek_callback(handle, on_seek);
        return archive_read_support_format_zip_seekable(handle);
    }
    archive_read_support_format_raw(handle);
    archive_read_support_format_empty(handle);
    return packing == PACKING_ZSTD ? archive_read_support_filter_zstd(handle)
                                   : archive_read_support_filter_bzip2(handle);
}

static bool start(Archive *archive, GError **error)
{
    archive_read_free(archive->archive);
    archive->archive = archive_read_new();
    archive->stored->position = 0;
    if (enable_format(archive->archive, archive->packing) != ARCHIVE_OK)
        return error_set(error, FAULT_SETUP, "this system's libarchive was built without %s",
                         packing_name(archive->packing));
    return archive_read_open(archive->archive, archive, NULL, on_read, NULL) == ARCHIVE_OK ||
           fail(archive, error);
}

static bool is_data(struct archive_entry *entry, const char *name)
{
    return archive_entry_filetype(entry) == AE_IFREG && !g_str_has_prefix(name, "__MACOSX/") &&
           !g_str_has_suffix(name, ".DS_Store");
}

/* Moves to the next member that holds data; *entry is NULL if there is none. */
static bool next_member(Archive *archive, struct archive_entry **entry, GError **error)
{
    for (int passed = 0; passed < ZIP_MAX_ENTRIES; passed++) {
        /* A warning here is about the spelling of a name, which does not matter. */
        int result = archive_read_next_header(archive->archive, entry);
        if (result == ARCHIVE_EOF)
            break;
        if (result < ARCHIVE_WARN)
            return fail(archive, error);
        const char *name = archive_entry_pathname(*entry);
        if (name && !signature_check_member(name, error))
            return false;
        if (archive_entry_is_encrypted(*entry))
            return error_fail(error, FAILURE_UNSUPPORTED_FORMAT,
                              "the zip file has a password: send it without one");
        if (is_data(*entry, name ? name : ""))
            return true;
    }
    *entry = NULL;
    return true;
}

static bool check_one_member(Archive *archive, GError **error)
{
    struct archive_entry *entry = NULL;
    int count = 0;
    if (!start(archive, error))
        return false;
    do {
        if (!next_member(archive, &entry, error))
            return false;
    } while (entry && ++count < ZIP_MAX_ENTRIES);
    return count == 1 || error_fail(error, FAILURE_ZIP_MEMBERS,
                                    "the zip file holds %s%d files: it must hold exactly one",
                                    entry ? "at least " : "", count);
}

static bool open_member(Archive *archive, GError **error)
{
    struct archive_entry *entry = NULL;
    bool zip = archive->packing == PACKING_ZIP;
    if ((zip && !check_one_member(archive, error)) || !start(archive, error) ||
        !next_member(archive, &entry, error))
        return false;
    archive->empty = !entry;
    bool unpacks = zip || archive_filter_code(archive->archive, 0) != ARCHIVE_FILTER_NONE;
    return unpacks || packing_refuse(archive->packing, NULL, error);
}

/* libarchive stops without a word at a second stream whose start is damaged. */
static bool check_all_used(const Archive *archive, GError **error)
{
    return archive->packing == PACKING_ZIP ||
           (uint64_t)archive_filter_bytes(archive->archive, -1) == archive->stored->size ||
           packing_refuse(archive->packing, "other bytes follow its end", error);
}

static ssize_t archive_unpack(Unpacker *unpacker, char *data, size_t length, GError **error)
{
    Archive *archive = (Archive *)unpacker;
    la_ssize_t count = archive->empty ? 0 : archive_read_data(archive->archive, data, length);
    if (count < 0) {
        fail(archive, error);
        return -1;
    }
    return count > 0 || check_all_used(archive, error) ? count : -1;
}

static void archive_release(Unpacker *unpacker)
{
    Archive *archive = (Archive *)unpacker;
    archive_read_free(archive->archive);
    g_clear_error(&archive->read_error);
    g_free(archive);
}

Unpacker *unpack_archive(Stored *stored, Packing packing, GError **error)
{
    Archive *archive = g_new0(Archive, 1);
    archive->unpacker = (Unpacker){archive_unpack, archive_release};
    archive->stored = stored;
    archive->packing = packing;
    if (open_member(archive, error))
        return &archive->unpacker;
    archive_release(&archive->unpacker);
    return NULL;
}
