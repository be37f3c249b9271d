/* bench_throughput FILE OID:TYPMOD...: splits a CSV file and encodes every field, with no database,
 * and prints the rows and the seconds of CPU that it took, reading included. */
#include "base/fd.h"
#include "format/open.h"
#include "value/types.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SEND_BYTES (256 * 1024)

static const Dialect dialect = {
    .encoding = "UTF-8",
    .delimiter = ",",
    .quote = "\"",
    .header = true,
    .trim = true,
    .max_record_bytes = 16 << 20,
};

static Encoder *encoder_of(const char *argument, Conventions *conventions)
{
    char *colon = NULL;
    ValueType type = {.oid = (uint32_t)g_ascii_strtoull(argument, &colon, 10)};
    type.typmod = (int32_t)g_ascii_strtoll(colon + 1, NULL, 10);
    return encoder_new(&type, NULL, conventions, NULL);
}

static bool encode_record(const Record *record, const GPtrArray *encoders, Buffer *out)
{
    if (out->length >= SEND_BYTES)
        out->length = 0;
    buffer_append_16(out, (uint16_t)encoders->len);
    for (guint i = 0; i < encoders->len; i++) {
        Encoder *encoder = encoders->pdata[i];
        if (encoder->encode(encoder, record->fields[i].text, out) != VALUE_OK)
            return false;
    }
    return true;
}

static bool encode_file(int fd, const GPtrArray *encoders, size_t *rows, GError **error)
{
    ReadOptions options = {.dialect = &dialect, .field_count = encoders->len};
    Input input = {fd, (uint64_t)lseek(fd, 0, SEEK_END), "file", UINT64_MAX, -1};
    g_autoptr(Reader) reader = reader_open(&input, &options, error);
    g_auto(Buffer) out = {0};
    Record record;
    ReadStep step = READ_ERROR;
    for (; reader && (step = reader_next(reader, &record, error)) == READ_RECORD; ++*rows)
        if (record.problem || !encode_record(&record, encoders, &out))
            return error_fail(error, FAILURE_BAD_ROWS, "line %" G_GINT64_FORMAT " is bad",
                              record.place);
    return step == READ_END;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Zone) zone = zone_open("UTC", NULL);
    Conventions conventions;
    conventions_start(&conventions, &(Target){0}, zone);
    g_autoptr(GPtrArray) encoders = g_ptr_array_new_with_free_func((GDestroyNotify)encoder_free);
    for (int i = 2; i < argc; i++)
        g_ptr_array_add(encoders, encoder_of(argv[i], &conventions));

    g_auto(Fd) fd = argc > 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
    size_t rows = 0;
    clock_t start = clock();
    if (fd < 0 || !encode_file(fd, encoders, &rows, &error)) {
        g_printerr("%s\n", error ? error->message : "usage: bench_throughput FILE OID:TYPMOD...");
        return 1;
    }
    printf("%zu %f\n", rows, (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
