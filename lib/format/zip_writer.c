#include "format/zip_writer.h"

#include "input/libarchive.h"

#include <errno.h>

struct ZipWriter {
    struct archive *zip;
    bool failed;
};

ZipWriter *zip_writer_new(int fd)
{
    struct archive *zip = libarchive.archive_write_new();
    bool opened =
        libarchive.archive_write_set_format_zip(zip) == ARCHIVE_OK &&
        libarchive.archive_write_set_format_option(zip, "zip", "zip64", NULL) == ARCHIVE_OK &&
        libarchive.archive_write_open_fd(zip, fd) == ARCHIVE_OK;
    return g_memdup2(&(ZipWriter){zip, !opened}, sizeof(ZipWriter));
}

void zip_writer_free(ZipWriter *writer)
{
    libarchive.archive_write_free(writer->zip);
    g_free(writer);
}

void zip_writer_begin_file(ZipWriter *writer, const char *path)
{
    struct archive_entry *entry = libarchive.archive_entry_new();
    libarchive.archive_entry_set_pathname(entry, path);
    libarchive.archive_entry_set_mode(entry, AE_IFREG | 0644);
    writer->failed =
        writer->failed || libarchive.archive_write_header(writer->zip, entry) != ARCHIVE_OK;
    libarchive.archive_entry_free(entry);
}

void zip_writer_append(ZipWriter *writer, Text bytes)
{
    writer->failed = writer->failed ||
                     (bytes.length > 0 &&
                      libarchive.archive_write_data(writer->zip, bytes.data, bytes.length) < 0);
}

bool zip_writer_finish(ZipWriter *writer, GError **error)
{
    if (!writer->failed && libarchive.archive_write_close(writer->zip) == ARCHIVE_OK)
        return true;
    errno = libarchive.archive_errno(writer->zip);
    return error_set_errno(error, "cannot write the rejected rows");
}
